"""The shared hierarchy: places in neighbourhoods, in districts, in cities, under one root.

The chapter splits stays top-down by density. Here areas are gathered bottom-up from published
places and their rounded counts, so an area's shape tells nothing that its places do not.
"""

import numpy as np
import polars as pl

from app.arrays import Floats, Ints
from app.geo import distance_m, from_cartesian, to_cartesian
from app.mining.clustering import close_pairs, gather, join_peaks, means, totals
from app.mining.frames import PLACE_LEVEL, ROOT_LEVEL, snapped

CITY_LEVEL = ROOT_LEVEL + 1
REACH_M = {4: 1000, 3: 5000, CITY_LEVEL: 30_000}
DAY_TRIP_M = 90_000
OUTLYING_SHARE = 0.15  # a town with less than this of a city's visitors is a day trip from it


def add_areas(places: pl.DataFrame) -> pl.DataFrame:
    """The places, then the areas of each level, all with `level` and `parent`."""
    lon, lat = places["lon"].to_numpy(), places["lat"].to_numpy()
    points, weights = to_cartesian(lon, lat), places["visitors"].to_numpy().astype(np.float64)
    runs = [places.with_columns(level=PLACE_LEVEL)]
    area: Ints = np.arange(len(places))  # of each place, on the level last made
    for level, reach_m in REACH_M.items():
        above = gather(means(points, weights, area), totals(area, weights), reach_m)
        area = above[area]
        if level == CITY_LEVEL:
            city = _join_outlying(means(points, weights, area), totals(area, weights))
            above, area = city[above], city[area]
        runs[-1] = runs[-1].with_columns(parent=above + sum(map(len, runs)))
        runs.append(_describe(places, area, means(points, weights, area)).with_columns(level=level))
    runs[-1] = runs[-1].with_columns(parent=-1)
    return pl.concat(runs, how="diagonal_relaxed")


def ancestors(locations: pl.DataFrame) -> Ints:
    """At [level - ROOT_LEVEL, row]: the row's ancestor on that level, or itself on its own.

    -1 stands for the root, and for none: below the row's level, or anywhere for a POI.
    """
    level, parent = locations["level"].to_numpy(), locations["parent"].to_numpy()
    mined = np.flatnonzero(locations["visitors"].to_numpy() > 0)
    table = np.full((PLACE_LEVEL - ROOT_LEVEL + 1, len(locations)), -1, np.int32)
    table[level[mined] - ROOT_LEVEL, mined] = mined
    for depth in range(len(table) - 1, 1, -1):
        rows = np.flatnonzero(table[depth] >= 0)
        table[depth - 1, rows] = parent[table[depth, rows]]
    return table


def _join_outlying(centres: Floats, weights: Floats) -> Ints:
    one, other, apart = close_pairs(centres, DAY_TRIP_M)
    ratio = weights[one] / weights[other]
    outlying = np.minimum(ratio, 1 / ratio) < OUTLYING_SHARE
    joined = outlying | (apart < REACH_M[CITY_LEVEL])
    return join_peaks(weights, one[joined], other[joined], apart[joined])


def _describe(places: pl.DataFrame, area: Ints, centres: Floats) -> pl.DataFrame:
    """Each area's circle, and a name, role and time zone after its leading place."""
    lon, lat = from_cartesian(centres)
    areas = pl.DataFrame({"lon": lon, "lat": lat}).select(snapped(pl.all()))
    positions = (
        frame[axis].to_numpy() for frame in (places, areas[area]) for axis in ("lon", "lat")
    )
    members = places.with_columns(area=area, reach_m=pl.col("radius_m") + distance_m(*positions))
    name = pl.col("name").drop_nulls().first()
    described = (
        members.sort(pl.col("role") == "sight", "visitors", descending=True, maintain_order=True)
        .group_by("area")
        .agg(
            pl.first("role", "timezone"),
            radius_m=(pl.max("reach_m") / 50).ceil() * 50,
            name=pl.when(pl.len() > 1).then("Around " + name).otherwise(name),
        )
        .sort("area")
    )
    return areas.hstack(described.drop("area"))
