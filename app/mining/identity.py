"""Which location of a new build is which of the earlier ones, so that ids last."""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.geo import distance_m, to_cartesian

# Locations as the registry knows them. `place` is the source's id, if any.
FOOTPRINTS = pl.Schema(
    {
        "id": pl.Int64,
        "level": pl.Int8,
        "place": pl.String,
        "lon": pl.Float64,
        "lat": pl.Float64,
        "radius_m": pl.Float64,
    }
)
MAX_MOVE_M = 1000
_NEIGHBOURS = 4


def match_ids(locations: pl.DataFrame, known: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
    """The old id of each location, or null; and the old ids that merged, with the `row` of each.

    Ids follow a nearby `place`, then an unchanged footprint, then overlap. In a split, the part
    with most visitors keeps the id. Two different `place`s are never the same location.
    """
    new = locations.select(*FOOTPRINTS.names()[1:], "visitors").with_row_index("row")
    matches = pl.DataFrame(schema={"row": pl.UInt32, "id": pl.Int64})
    for pair_up in (_by_place, _by_footprint, _by_overlap):
        pairs = pair_up(new.join(matches, "row", "anti"), known.join(matches, "id", "anti"))
        pairs = pairs.unique("row", keep="first", maintain_order=True)
        best = pairs.sort("visitors", descending=True, maintain_order=True).unique(
            "id", keep="first"
        )
        matches = pl.concat([matches, best.select("row", "id")])
    merged = _by_overlap(new, known.join(matches, "id", "anti")).filter("inside")
    ids = new.join(matches, "row", "left", maintain_order="left")["id"]
    return ids, merged.unique("id", keep="first", maintain_order=True).select("id", "row")


def _by_place(new: pl.DataFrame, old: pl.DataFrame) -> pl.DataFrame:
    """Sources reuse one another's ids, so a `place` that has moved far is another location."""
    pairs = new.join(old, ["level", "place"])
    moved_m = distance_m(*(pairs[c].to_numpy() for c in ("lon", "lat", "lon_right", "lat_right")))
    return (
        pairs.with_columns(moved_m=moved_m)
        .filter(pl.col("moved_m") <= MAX_MOVE_M)
        .sort("row", "moved_m", "id")
    )


def _by_footprint(new: pl.DataFrame, old: pl.DataFrame) -> pl.DataFrame:
    return new.join(old, FOOTPRINTS.names()[1:], nulls_equal=True).sort("row", "id")


def _by_overlap(new: pl.DataFrame, old: pl.DataFrame) -> pl.DataFrame:
    """Mined locations and old ones on their level that hold one another's centre, nearest first."""
    new = new.filter(pl.col("visitors") > 0)
    if old.is_empty():
        new = new.clear()
    metres, nearest = map(np.asarray, KDTree(_points(old)).query(_points(new), _NEIGHBOURS))
    at, rank = np.nonzero(np.isfinite(metres))
    olds = old[nearest[at, rank]].select("id", old_place="place", old_radius_m="radius_m")
    return (
        new[at]
        .hstack(olds)
        .with_columns(metres=metres[at, rank])
        .with_columns(inside=pl.col("metres") <= pl.col("radius_m"))
        .filter(pl.col("inside") | (pl.col("metres") <= pl.col("old_radius_m")))
        .filter(pl.col("place").is_null() | pl.col("old_place").is_null())
        .sort("metres", "id")
    )


def _points(footprints: pl.DataFrame) -> np.ndarray:
    """On the globe, with a fourth axis that keeps the levels far apart."""
    on_globe = to_cartesian(footprints["lon"].to_numpy(), footprints["lat"].to_numpy())
    return np.column_stack([on_globe, footprints["level"].to_numpy() * 1e9])
