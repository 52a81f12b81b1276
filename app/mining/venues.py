"""The places that are known before any clustering: POIs, and the `place`s that visits name."""

import polars as pl

from app.mining.categories import category_from_name
from app.mining.frames import snapped
from app.mining.rules import Rules
from app.records import IS_CURRENT_POI


def list_venues(visits: pl.DataFrame, pois: pl.DataFrame) -> pl.DataFrame:
    """POIS numbered by `venue`: the `listed` ones, then each `place` that only visits know.

    Those have no position or name yet, since private visits must have no say in either.
    """
    pois = pois.drop_nulls(["lon", "lat"])
    pois = pois.filter(IS_CURRENT_POI)
    pois = pois.sort("place", "name", "lon", "lat").with_columns(listed=True)
    unlisted = visits.select(pl.col("place").drop_nulls().unique().sort(), listed=False)
    unlisted = unlisted.join(pois, on="place", how="anti", maintain_order="left")
    venues = pl.concat([pois, unlisted], how="diagonal")
    return venues.with_columns(venue=pl.int_range(pl.len(), dtype=pl.Int32))


def describe_venues(venues: pl.DataFrame, events: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Fill what no POI says from what the public check-ins agree on, and count their `people`."""
    events = events.filter(pl.col("venue").is_not_null())
    people = events.group_by("venue").agg(people=pl.col("user").n_unique())
    unlisted = events.filter(~venues["listed"].gather(events["venue"]))
    # Each person has one say. A position that several give exactly is the venue's own.
    says = unlisted.select("venue", "user", "lon", "lat")
    says = says.unique(["venue", "user"], keep="last", maintain_order=True)
    middle = says.group_by("venue").agg(pl.col("lon", "lat").quantile(0.5, "lower"))
    exact = says.join(middle, on=["venue", "lon", "lat"]).group_by("venue").len("people")
    several = pl.col("people") >= max(rules.min_travellers, min(rules.min_visitors, 2))
    position = middle.join(exact, on="venue", how="left").select(
        "venue",
        *(pl.when(several).then(axis).otherwise(snapped(pl.col(axis))) for axis in ("lon", "lat")),
    )
    for told in (position, *agreed_labels(events, "venue", rules)):
        venues = fill_nulls(venues, told, "venue")
    return venues.join(people, on="venue", how="left", maintain_order="left").with_columns(
        pl.col("people").fill_null(0),
        category=pl.coalesce("category", category_from_name(pl.col("name"))),
    )


def agreed_labels(events: pl.DataFrame, key: str, rules: Rules) -> list[pl.DataFrame]:
    """For each `key`, the name and the category that most people give, if several do.

    So nobody's own label shows, and nobody can rename a place alone.
    """
    return [
        events.select(key, "user", label)
        .drop_nulls()
        .group_by(key, label)
        .agg(people=pl.col("user").n_unique())
        .filter(pl.col("people") >= rules.min_travellers)
        .sort("people", label, descending=True)
        .unique(key, keep="first")
        .drop("people")
        for label in ("name", "category")
    ]


def fill_nulls(frame: pl.DataFrame, source: pl.DataFrame, key: str) -> pl.DataFrame:
    """The frame with its empty cells filled from the row of `source` with the same key."""
    joined = frame.join(source, on=key, how="left", maintain_order="left")
    filled = [pl.coalesce(name, f"{name}_right") for name in source.columns if name != key]
    return joined.with_columns(filled).select(frame.columns)
