"""Two sources that give the same ids to different places must not be mixed."""

from collections.abc import Sequence

import polars as pl

from app.errors import Conflict
from app.geo import distance_m
from app.mining.categories import split_categories

# A few places may have moved, and a check-in may be at the far end of an airport. Many may not.
_ANOTHER_CITY_M, _ANOTHER_CITY_SHARE = 20_000, 0.2
_MIN_COMPARED_CATEGORIES = 5
_ANOTHER_STREET_M, _ANOTHER_STREET_SHARE, _ANOTHER_STREET_PLACES = 500, 0.5, 5


def positions(rows: pl.DataFrame, *, is_poi: bool) -> pl.DataFrame:
    """Where visits or POIs put each of their places, or null if they only name it; and its
    `category`."""
    by_place = rows.drop_nulls("place").group_by("place")
    places = by_place.agg(pl.col("lon", "lat").quantile(0.5), pl.max("category"))
    return places.with_columns(is_poi=is_poi)


def refuse_collisions(files: Sequence[tuple[str, pl.DataFrame]], stored: pl.DataFrame) -> None:
    """Compare each named file's `positions` with the stored ones, or else an earlier file's."""
    claims = pl.concat(
        places.select("place", "lon", "lat", file=pl.lit(number))
        for number, (_, places) in enumerate(files)
    ).drop_nulls()
    known = pl.concat([stored.with_columns(file=pl.lit(-1)), claims]).unique("place", keep="first")
    both = claims.join(known, on="place", suffix="_known").filter(
        pl.col("file_known") < pl.col("file")
    )
    ends = (both[name].to_numpy() for name in ("lon", "lat", "lon_known", "lat_known"))
    apart_m = pl.col("apart_m")
    is_near, is_far = apart_m <= _ANOTHER_STREET_M, apart_m > _ANOTHER_CITY_M
    clashes = (
        both.with_columns(apart_m=distance_m(*ends))
        .group_by("file")
        .agg(
            shared=pl.len(),
            moved=(~is_near).sum(),
            far=is_far.sum(),
            example=pl.col("place").get(apart_m.arg_max()),
        )
        .filter(
            (pl.col("far") > _ANOTHER_CITY_SHARE * pl.col("shared"))
            | (pl.col("moved") > _ANOTHER_STREET_SHARE * pl.col("shared"))
            & (pl.col("moved") >= _ANOTHER_STREET_PLACES)
        )
        .sort("file")
    )
    if len(clashes):
        number, shared, moved, _, example = clashes.row(0)
        raise Conflict(
            f"{files[number][0]}: {moved:,} of the {shared:,} place ids that it shares with other "
            f"data, such as {example!r}, lie far from there. If the sources number their places "
            "separately, import each with its own --place-prefix."
        )


def check_id_matches(visited: pl.DataFrame, pois: pl.DataFrame) -> str | None:
    """Check places that visits give no position against another import's POIs of the same id.

    Both frames have `place` and `category`. Categories are compared where the two use the same
    words. Raises Conflict if most differ, and returns a warning if too few can be compared.
    """
    labels = split_categories(pl.col("category").str.to_lowercase())
    matched = pois.select("place", "lon", "lat", poi_labels=labels).join(
        visited.select("place", labels=labels).unique("place"), "place"
    )
    if matched.is_empty():
        return None
    vocabulary = matched["poi_labels"].explode().drop_nulls().implode()
    compared = matched.filter(
        pl.col("labels").list.set_intersection(pl.lit(vocabulary)).list.len() > 0,
        pl.col("poi_labels").is_not_null(),
    )
    different = compared.filter(
        pl.col("labels").list.set_intersection("poi_labels").list.len() == 0
    )
    lon, lat = matched.select(pl.col("lon", "lat").quantile(0.5)).row(0)
    where = f"separately imported POIs around {lon:.2f},{lat:.2f}"
    is_conclusive = len(compared) >= _MIN_COMPARED_CATEGORIES
    if is_conclusive and 2 * len(different) > len(compared):
        raise Conflict(
            f"Visits without positions share place ids with {where}, but {len(different):,} of "
            f"{len(compared):,} have another category, such as {different['place'].min()!r}. If "
            "the sources number their places separately, import each with its own --place-prefix."
        )
    if is_conclusive and different.is_empty():
        return None
    return (
        f"Warning: visits without positions were matched by place id alone to {len(matched):,} "
        f"{where}. If they belong elsewhere, undo this import, and import each source with its own "
        "--place-prefix."
    )
