"""An invented street network that joins the places, so that tracks share their paths."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay, KDTree

from app.arrays import Floats, Ints

_BLOCKS_ACROSS = 72
_MARGIN_M = 1800
_AVENUE_EVERY = 6  # blocks
_AVENUE_COST = 0.7  # of a side street's, which draws long journeys onto avenues


@dataclass(frozen=True)
class Streets:
    """The first nodes are anchors: places, then offices. Every journey has one at an end."""

    points: Floats
    """[node, 2]: metres east and north of the centre."""

    towards: Ints
    """[anchor, node]: the next node on the way to the anchor."""

    metres: Floats
    """[anchor, node]: the length of that way."""

    @classmethod
    def around(cls, places: Floats, offices: int, random: np.random.Generator) -> Self:
        corners, on_avenue = _street_corners(places, random)
        quiet = np.flatnonzero(KDTree(places).query(corners)[0] > 400)
        central = quiet[np.argsort(np.hypot(*corners[quiet].T))[: len(quiet) // 4]]
        at_offices = corners[random.choice(central, offices, replace=False)] + 15
        anchors = len(places) + offices
        points = np.vstack([places, at_offices, corners])
        on_avenue = np.concatenate([np.zeros(anchors, bool), on_avenue])

        one, other = _streets_between(points)
        cost = np.hypot(*(points[one] - points[other]).T)
        cost *= np.where(on_avenue[one] & on_avenue[other], _AVENUE_COST, 1)
        graph = csr_array((cost, (one, other)), shape=(len(points), len(points)))
        _, towards = dijkstra(
            graph, directed=False, indices=np.arange(anchors), return_predecessors=True
        )
        towards = np.where(towards < 0, np.arange(anchors)[:, None], towards)
        return cls(points, towards, _lengths(points, towards))

    def length_m(self, origin: Ints, target: Ints) -> Floats:
        return self.metres[np.minimum(origin, target), np.maximum(origin, target)]

    def along(self, origin: Ints, target: Ints, journey: Ints, share: Floats) -> Floats:
        """The points that lie `share` (0 to 1) of the way along each numbered journey."""
        if not len(journey):
            return np.empty((0, 2))
        made, journey = np.unique(journey, return_inverse=True)
        origin, target = origin[made], target[made]
        ends = np.column_stack([np.minimum(origin, target), np.maximum(origin, target)])
        ways, way_of_journey = np.unique(ends, axis=0, return_inverse=True)
        anchor, steps = ways[:, 0], [ways[:, 1]]
        while (steps[-1] != anchor).any():
            steps.append(self.towards[anchor, steps[-1]])
        nodes = np.column_stack(steps[::-1])

        # Lay all ways on one axis, way k from 2k at its anchor to 2k + 1, and interpolate once.
        from_anchor = self.metres[anchor[:, None], nodes]
        axis = 2 * np.arange(len(ways))[:, None] + from_anchor / from_anchor[:, -1:].clip(1e-9)
        at = 2 * way_of_journey[journey] + np.where((origin < target)[journey], share, 1 - share)
        east, north = self.points[nodes.ravel()].T
        return np.column_stack([np.interp(at, axis.ravel(), side) for side in (east, north)])


def _street_corners(places: Floats, random: np.random.Generator) -> tuple[Floats, Ints]:
    """A turned, bent and shaken grid, finest in the centre, and which corners are on avenues."""
    reach = np.quantile(np.hypot(*places.T), 0.95) + _MARGIN_M
    column, row = np.indices((_BLOCKS_ACROSS, _BLOCKS_ACROSS)).reshape(2, -1)
    on_avenue = (column % _AVENUE_EVERY == 0) | (row % _AVENUE_EVERY == 0)
    shake = random.normal(0, 1, (len(row), 2)) @ [1, 1j] * np.where(on_avenue, 0.04, 0.14)
    grid = (column + 1j * row + shake) / (_BLOCKS_ACROSS / 2) - (1 + 1j)
    grid += 0.025 * (np.sin(5 * grid.imag) + 1j * np.cos(4 * grid.real))
    grid *= reach * (0.55 + 0.45 * abs(grid)) * np.exp(1j * random.uniform(0, np.pi))
    inside = abs(grid) < reach
    return np.column_stack([grid.real, grid.imag])[inside], on_avenue[inside]


def _streets_between(points: Floats) -> tuple[Ints, Ints]:
    """The Delaunay edges less each triangle's longest: blocks without diagonals, all connected."""
    triangles = np.sort(Delaunay(points, qhull_options="QJ").simplices, axis=1).astype(np.int64)
    one, other = triangles[:, [0, 0, 1]], triangles[:, [1, 2, 2]]
    edges = one * len(points) + other
    longest = np.linalg.norm(points[one] - points[other], axis=2).argmax(axis=1)
    return np.divmod(np.setdiff1d(edges, edges[np.arange(len(edges)), longest]), len(points))


def _lengths(points: Floats, towards: Ints) -> Floats:
    """Sum each way's steps, doubling the stride until every node has reached its anchor."""
    metres = np.linalg.norm(points[towards] - points, axis=2)
    for _ in range(len(points).bit_length()):
        metres = metres + np.take_along_axis(metres, towards, axis=1)
        towards = np.take_along_axis(towards, towards, axis=1)
    return np.asarray(metres)
