"""Clusters of bounded size. Density clustering alone chains through a whole city.

Points are rows of earth-centred metres, so nothing here minds the poles or the antimeridian.
"""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.arrays import Floats, Ints, kernel, offsets

_CELLS_IN_REACH = 3


def gather(points: Floats, weights: Floats, reach_m: float) -> Ints:
    """Number the points by cluster. None lies much further than `reach_m` from its peak.

    Points are pooled in small cells first, so that a crowd on one spot costs no more than one.
    """
    cell = row_numbers(np.floor(points * (_CELLS_IN_REACH / reach_m)).astype(np.int64))
    centres, mass = means(points, weights, cell), totals(cell, weights)
    one, other, apart = close_pairs(centres, reach_m)
    closeness = 1 - apart / reach_m
    density = mass.copy()
    density += totals(one, mass[other] * closeness, len(mass))
    density += totals(other, mass[one] * closeness, len(mass))
    return join_peaks(density, one, other, apart)[cell]


def join_peaks(height: Floats, one: Ints, other: Ints, apart: Floats) -> Ints:
    """Number the nodes of a graph by cluster, given its edges and their lengths.

    From the highest down, a node with no peak among its neighbours becomes a peak. Every other
    node joins the nearest peak among them, so clusters never chain.
    """
    order = np.argsort(-height, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    upper, lower = np.minimum(rank[one], rank[other]), np.maximum(rank[one], rank[other])
    by_upper = np.argsort(upper, kind="stable")
    starts = offsets(upper[by_upper], len(order))
    return _claim(starts, lower[by_upper], apart[by_upper])[rank]


@kernel
def _claim(starts: Ints, lower: Ints, apart: Floats) -> Ints:
    cluster = np.full(len(starts) - 1, -1)
    shortest = np.full(len(cluster), np.inf)
    peaks = 0
    for node in range(len(cluster)):
        if cluster[node] < 0:
            cluster[node] = peaks
            for edge in range(starts[node], starts[node + 1]):
                if apart[edge] < shortest[lower[edge]]:
                    cluster[lower[edge]], shortest[lower[edge]] = peaks, apart[edge]
            peaks += 1
    return cluster


def close_pairs(points: Floats, reach_m: float) -> tuple[Ints, Ints, Floats]:
    """Each pair of points within `reach_m` of one another, and how far apart they are."""
    one, other = KDTree(points, balanced_tree=False).query_pairs(reach_m, output_type="ndarray").T
    squares = np.zeros(len(one))
    for axis in points.T:
        squares += (axis[one] - axis[other]) ** 2
    return one, other, np.sqrt(squares)


def nearest(tree: KDTree, points: Floats, count: int, reach_m: float) -> tuple[Floats, Ints]:
    """Distances and indexes of each point's nearest in reach; then infinity and `tree.n`."""
    apart_m, index = tree.query(points, range(1, count + 1), distance_upper_bound=reach_m)
    return np.asarray(apart_m), np.asarray(index)


def totals(groups: Ints, values: Floats, count: int = 0) -> Floats:
    """The sum of the values in each group, for at least `count` groups."""
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


def means(points: Floats, weights: Floats, cluster: Ints) -> Floats:
    """The weighted mean point of each cluster."""
    sums = np.column_stack([totals(cluster, axis * weights) for axis in points.T])
    return np.asarray(sums / totals(cluster, weights)[:, None])


def row_numbers(table: Ints) -> Ints:
    """Number the distinct rows of a table from 0, in sorted order."""
    rows = pl.DataFrame(table, orient="row").with_row_index()
    rows = rows.sort(rows.columns[1:])
    changed = pl.any_horizontal(pl.exclude("index").diff().fill_null(0) != 0)
    numbers = np.empty(len(table), np.int64)
    numbers[rows["index"].to_numpy()] = rows.select(changed.cum_sum()).to_series().to_numpy()
    return numbers
