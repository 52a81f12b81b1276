"""The best travel sequences (equation 9.10): chains of moves that return to no location."""

import heapq
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints, kernel
from app.mining.frames import ROOT_LEVEL

if TYPE_CHECKING:
    from app.mining.moves import Moves

MAX_STEPS = 5_000_000  # some tens of milliseconds; the best found by then is the answer


class Sequence(NamedTuple):
    rows: list[int]
    score: float
    travellers: int
    """Of its least travelled move."""


def top_sequences(
    moves: Moves,
    allowed: Bools,
    length: int,
    limit: int,
    region_level: int = ROOT_LEVEL,
    start: int | None = None,
) -> list[Sequence]:
    """The `limit` best sequences of `length` rows among those `allowed`, best first.

    A sequence scores the sum of its moves, within a region of `region_level`. With `start`, all
    begin at that row, whether it is allowed or not.
    """
    rows = moves.ends[allowed[moves.ends]]
    if start is not None:
        if start not in moves.ends:
            return []
        rows = np.concatenate(([start], rows[rows != start]), dtype=rows.dtype)
    scores = moves.score[region_level - ROOT_LEVEL]
    graph = _subgraph(moves.starts, moves.target, scores, rows)
    totals, paths = _search(*graph, len(rows) if start is None else 1, length - 1, limit)
    visited = np.column_stack((moves.source[paths[:, 0]], moves.target[paths]))
    travellers = moves.travellers[paths].min(axis=1)
    return list(map(Sequence, visited.tolist(), totals.tolist(), travellers.tolist(), strict=True))


@kernel
def _subgraph(
    starts: Ints, target: Ints, scores: Floats, rows: Ints
) -> tuple[Ints, Ints, Floats, Ints]:
    """The scored moves among `rows`, renumbered: their starts, targets, scores and old numbers."""
    node_of = np.full(len(starts), -1, np.int32)
    most = 0
    for node in range(len(rows)):
        node_of[rows[node]] = node
        most += starts[rows[node] + 1] - starts[rows[node]]
    first = np.zeros(len(rows) + 1, np.int64)
    to, gain, original = np.empty(most, np.int32), np.empty(most), np.empty(most, np.int32)
    edge = 0
    for node in range(len(rows)):
        for move in range(starts[rows[node]], starts[rows[node] + 1]):
            if node_of[target[move]] >= 0 and scores[move] > 0:
                to[edge], gain[edge], original[edge] = node_of[target[move]], scores[move], move
                edge += 1
        first[node + 1] = edge
    return first, to, gain, original


@kernel
def _bounds(first: Ints, to: Ints, gain: Floats, steps: int) -> tuple[Floats, Floats, Ints]:
    """At [s, node]: the best walk of s steps, the best by another node, and the best's next node.

    Walks never turn straight back, which keeps the bound close to the best true sequence.
    """
    shape = (steps + 1, len(first) - 1)
    best, other, via = np.zeros(shape), np.zeros(shape), np.full(shape, -1, np.int32)
    for left in range(1, steps + 1):
        for node in range(shape[1]):
            top, second, towards = -np.inf, -np.inf, -1
            for edge in range(first[node], first[node + 1]):
                onward = other if via[left - 1, to[edge]] == node else best
                total = gain[edge] + onward[left - 1, to[edge]]
                if total > top:
                    top, second, towards = total, top, to[edge]
                elif total > second:
                    second = total
            best[left, node], other[left, node], via[left, node] = top, second, towards
    return best, other, via


@kernel
def _search(
    first: Ints, to: Ints, gain: Floats, original: Ints, origins: int, steps: int, limit: int
) -> tuple[Floats, Ints]:
    """Branch and bound from the first `origins` nodes. Gives scores and moves, best first."""
    best, other, via = _bounds(first, to, gain, steps)
    queue = [(-best[steps, node], node) for node in range(origins)]
    heapq.heapify(queue)
    kept = [(0.0, slot) for slot in range(limit)]  # a heap, with the score to beat on top
    paths = np.empty((limit, steps), np.int32)
    nodes, edges, sums = np.empty(steps, np.int64), np.empty(steps, np.int64), np.zeros(steps)
    work = 0
    while queue and -queue[0][0] > kept[0][0] and work < MAX_STEPS:
        nodes[0] = heapq.heappop(queue)[1]
        edges[0], depth = first[nodes[0]] - 1, 0
        while depth >= 0 and work < MAX_STEPS:
            work += 1
            edges[depth] += 1
            if edges[depth] == first[nodes[depth] + 1]:
                depth -= 1
                continue
            node, total, left = (
                to[edges[depth]],
                sums[depth] + gain[edges[depth]],
                steps - depth - 1,
            )
            ahead = other[left, node] if via[left, node] == nodes[depth] else best[left, node]
            # The margin keeps rounding from reopening every one of many tied paths.
            viable = total + ahead > kept[0][0] * (1 + 1e-12)
            for earlier in range(depth):
                viable = viable and nodes[earlier] != node
            if viable and left:
                depth += 1
                nodes[depth], edges[depth], sums[depth] = node, first[node] - 1, total
            elif viable:
                slot = heapq.heappop(kept)[1]
                heapq.heappush(kept, (total, slot))
                for step in range(steps):
                    paths[slot, step] = original[edges[step]]

    while kept and kept[0][0] == 0:
        heapq.heappop(kept)
    totals, ordered = np.empty(len(kept)), np.empty((len(kept), steps), np.int32)
    for position in range(len(kept) - 1, -1, -1):
        totals[position], slot = heapq.heappop(kept)
        for step in range(steps):
            ordered[position, step] = paths[slot, step]
    return totals, ordered
