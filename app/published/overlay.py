"""What must act at once, and so lies over the build rather than in it."""

from dataclasses import dataclass, field

import polars as pl
from sqlalchemy import Connection

from app.mining.categories import split_categories
from app.mining.frames import PLACE_LEVEL
from app.mining.hierarchy import ancestors
from app.mining.roles import role_of
from app.mining.sensitivity import classify_sensitivity
from app.store import directory, install, registry


@dataclass(frozen=True)
class Overlay:
    corrections: pl.DataFrame = field(default_factory=registry.CORRECTIONS.to_frame)
    redirects: dict[int, int] = field(default_factory=dict)
    public_names: dict[int, str] = field(default_factory=dict)

    remaining: frozenset[int] | None = None
    """Everybody who still has an account; None if nothing was erased since the build."""

    secret: bytes = b""
    simulated: bool = False

    def is_deleted(self, user_id: int) -> bool:
        return self.remaining is not None and user_id not in self.remaining


def load_overlay(connection: Connection, erased_version: int | None) -> Overlay:
    """The overlay for a build that was made at that `erased_version`."""
    state = install.get(connection)
    outdated = erased_version is not None and erased_version < state.erased_version
    return Overlay(
        registry.corrections(connection),
        registry.redirects(connection),
        directory.public_names(connection),
        directory.everybody(connection) if outdated else None,
        state.secret.bytes,
        state.simulated,
    )


def corrected(locations: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """LOCATIONS with admins' names and categories, and a column that says which are `hidden`.

    A correction to a sensitive category also hides the location.
    """
    kinds = classify_sensitivity(corrections.with_columns(name=pl.lit(None, pl.String)))
    corrections = corrections.with_columns(pl.col("hidden") | kinds["is_sensitive"])
    parts = split_categories(pl.col("category"))
    mined = locations.select("id", mined_category="category")
    # Only a new category, or a name where there is no category, says anew what kind of place it is.
    is_retold = pl.col("category").is_not_null() | pl.col("mined_category").is_null()
    changes = corrections.join(mined, "id").select(
        "id",
        "hidden",
        "name",
        category=parts.list.first(),
        categories=parts,
        role=pl.when(is_retold).then(role_of(pl.col("name"), pl.col("category"))),
    )
    shown = locations.with_columns(hidden=False)
    shown = shown.update(_passed_to_areas(locations, corrections), on="id", include_nulls=True)
    return shown.update(changes, on="id")


def _passed_to_areas(locations: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """An area named after a place follows its new name, and one of hidden places is hidden."""
    mined = (pl.col("level") == PLACE_LEVEL) & (pl.col("visitors") > 0)
    places = locations.filter(mined).select("id", old="name")
    places = places.join(corrections, "id", "left", maintain_order="left")
    members = pl.concat(
        places.with_columns(locations[rows[: len(places)]].select("id", area_name="name"))
        for rows in ancestors(locations)[1:-1]
    )
    hidden, old, area_name = pl.col("hidden").fill_null(False), pl.col("old"), pl.col("area_name")
    follows = area_name.str.ends_with(old) & (hidden | pl.col("name").is_not_null())
    new_name = pl.when(~hidden).then(area_name.str.strip_suffix(old) + pl.col("name"))
    return members.group_by("id").agg(
        hidden=hidden.all(),
        name=pl.when(follows.any())
        .then(new_name.filter(follows).first())
        .otherwise(area_name.first()),
    )
