"""Rank the routes that the search met, and pick a few that differ in earnest.

ETR is (stay + travel) / budget, IDR is interest over the most that any route has, and ED is their
length together with STR (Equation 9.11, all weights 1). The chapter's STR, stay / travel, has no
bound and would drown the other two, so it is stay / budget here. Waiting counts for nothing.
"""

from dataclasses import dataclass

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.planning.graph import Graph
from app.planning.query import Scores
from app.planning.search import DESTINATION, Routes

# The chapter re-ranks its best candidates by popularity. Unless they are also nearly as good as
# the best, one well-trodden move would outweigh the whole first ranking.
RERANKED = 200
NEARLY = 0.97

# ETR counts the road as time well used, so one far, famous sight would buy hours of driving.
MOSTLY_TRAVEL = 0.9  # what is left of the ED of a trip with more travel than stay

_KEYS = np.random.default_rng(0).integers(1 << 56, size=1 << 11)  # their sum names a set of nodes


@dataclass(frozen=True)
class Pool:
    """Sets of stops, each in the quickest order that was found, and from quick to slow."""

    paths: Ints
    elapsed: Ints
    scores: Floats  # [route, field of Scores]

    def scores_of(self, route: int) -> Scores:
        return Scores(*self.scores[route].tolist())


def pool(graph: Graph, found: list[Routes], interest: Floats) -> Pool:
    """Score the routes. `interest` is that of each node, and 0 at the ends.

    Only the quickest order of each set is a candidate, since ETR would reward a zigzag.
    """
    problem = graph.problem
    paths = np.vstack([routes.paths for routes in found])
    elapsed = np.concatenate([routes.elapsed for routes in found])
    paths = paths[:, : (paths != DESTINATION).any(axis=0).sum() + 1].astype(np.intp)
    legs = paths[:, :-1], paths[:, 1:]
    travel, popularity = problem.minutes[legs].sum(axis=1), graph.popularity[legs].sum(axis=1)
    order = np.lexsort((-popularity, travel, elapsed))
    _, firsts = np.unique(_KEYS[paths].sum(axis=1)[order], return_index=True)
    kept = order[np.sort(firsts)]

    paths = paths[kept]
    stay, earned = problem.stay[paths].sum(axis=1), interest[paths].sum(axis=1)
    ratios = chapter_ratios(stay, travel[kept], earned, problem.budget)
    return Pool(paths, elapsed[kept], np.column_stack([*ratios, earned, popularity[kept]]))


def chapter_ratios(
    stay: Ints, travel: Ints, interest: Floats, budget: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """ETR, STR, IDR and ED of each candidate."""
    elapsed_ratio, stay_ratio = (stay + travel) / budget, stay / budget
    density = interest / (interest.max(initial=0) or 1.0)
    return (
        elapsed_ratio,
        stay_ratio,
        density,
        np.sqrt(elapsed_ratio**2 + stay_ratio**2 + density**2),
    )


def choose(routes: Pool, graph: Graph, prize: Floats | None, limit: int) -> list[int]:
    """The best routes by their sum of prizes or, without those, by the chapter's two steps.

    Required stops aside, a route has at most half of its stops in common with any before it.
    """
    scores = dict(zip(Scores._fields, routes.scores.T, strict=True))
    is_mostly_travel = 2 * scores["str"] < scores["etr"] - 1e-9
    ed, popularity = (
        scores["ed"] * np.where(is_mostly_travel, MOSTLY_TRAVEL, 1),
        scores["popularity"],
    )
    free = routes.paths >= 2 + graph.problem.required
    value = (
        ed if prize is None else np.round(prize[routes.paths].sum(axis=1) / (prize.max() or 1), 12)
    )
    left = np.argsort(-value, kind="stable")
    chosen: list[int] = []
    while len(left) and len(chosen) < limit:
        best = left[0]
        if prize is None:
            rivals = left[:RERANKED]
            rivals = rivals[ed[rivals] >= NEARLY * ed[best]]
            best = rivals[popularity[rivals].argmax()]
        chosen.append(int(best))
        left = left[_differ(routes.paths[left], free[left], routes.paths[best], len(graph.rows))]
    return chosen


def _differ(paths: Ints, free: Bools, earlier: Ints, nodes: int) -> Bools:
    taken = np.zeros(nodes, bool)
    taken[earlier] = True
    stops = free.sum(axis=1)
    return np.asarray((stops > 0) & (2 * (taken[paths] & free).sum(axis=1) <= stops))
