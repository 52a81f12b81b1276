from itertools import pairwise, permutations

import numpy as np
import polars as pl
import pytest

from app.mining.interest import EXPERTS, Ranking
from app.mining.moves import Moves, find_moves
from app.mining.rules import Rules
from app.mining.sequences import top_sequences
from app.packing import pack, unpack
from tests.mining.worlds import at, build, check_in, mine, row_of


def trips(*routes, east_m=700):
    """One person for each route, whose letters are places."""
    return [
        check_in(user, place, at(east_m * (ord(place) - ord("A"))), hour=8 + 2 * step)
        for user, route in enumerate(routes)
        for step, place in enumerate(route)
    ]


def graph(scores):
    source, target = (ends.astype(np.int32) for ends in np.nonzero(scores))
    return Moves(source, target, source + target, np.tile(scores[source, target], (4, 1)))


def test_the_chapters_example():
    """Figure 9.7: A has 7 moves out, C has 8 in and 7 out, D has 7 in."""
    found = mine(
        visits=trips(*["AC"] * 5, *["AB"] * 2, "CD", *["EC"] * 3, *["CF", "GD"] * 6), min_visitors=1
    )
    a, c, d = (row_of(found, place) for place in "ACD")
    interest = np.full((4, len(found.locations)), 0.01)
    interest[:, [a, c, d]] = 0.3, 0.4, 0.1
    experts = pl.DataFrame({"region": -1, "user": range(23), "experience": 0.1}, EXPERTS)
    moves = find_moves(found.locations, found.history, Ranking(interest, experts), Rules(1))

    allowed = np.isin(np.arange(len(found.locations)), [a, c, d])
    best = top_sequences(moves, allowed, 2, 9) + top_sequences(moves, allowed, 3, 9)
    assert [(s.rows, s.travellers) for s in best] == [([a, c], 5), ([c, d], 1), ([a, c, d], 1)]
    assert [s.score for s in best] == pytest.approx([2.821429, 0.171429, 2.992857], abs=1e-6)


def test_a_move_needs_distinct_travellers_and_their_count_is_rounded():
    found, _, moves = build(visits=trips(*["AB"] * 5, *["BCBCBC"] * 2, *"CCC"))
    among_places = (found.locations["level"] == 5).to_numpy()
    (only,) = top_sequences(unpack(Moves, pack(moves)), among_places, 2, 9)
    assert (only.rows, only.travellers) == ([row_of(found, "A"), row_of(found, "B")], 3)


def test_areas_have_moves_too_and_a_region_scores_only_its_own():
    found, _, moves = build(visits=trips(*["ABZ"] * 5, east_m=500))
    level = found.locations["level"].to_numpy()
    assert [len(top_sequences(moves, level == n, 2, 9)) for n in (5, 4, 3, 2)] == [2, 1, 1, 0]
    assert len(top_sequences(moves, level == 5, 2, 9, region_level=4)) == 1


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_brute_force(seed):
    random = np.random.default_rng(seed)
    length, limit = 2 + seed % 4, int(random.choice([1, 5, 1000]))
    scores = np.ceil(random.lognormal(0, 2, (9, 9))) * (
        random.random((9, 9)) < random.uniform(0.3, 1)
    )
    np.fill_diagonal(scores, 0)
    allowed, start = random.random(9) < 0.85, None if seed % 3 else int(random.integers(9))

    expected = {
        path: sum(scores[move] for move in pairwise(path))
        for path in permutations(range(9), length)
        if (allowed[path[0]] if start is None else path[0] == start)
        and all(allowed[b] and scores[a, b] for a, b in pairwise(path))
    }
    found = top_sequences(graph(scores), allowed, length, limit, start=start)
    assert [s.score for s in found] == sorted(expected.values(), reverse=True)[:limit]
    assert all(expected.pop(tuple(s.rows)) == s.score for s in found)


def test_a_dense_graph_of_ties_is_answered():
    moves = graph(0.1 - 0.1 * np.eye(300))
    assert len(top_sequences(moves, np.ones(300, bool), 5, 1000)) == 1000


def test_a_dense_graph_gives_its_planted_best():
    scores = np.random.default_rng(0).random((300, 300)) * (1 - np.eye(300))
    for move in pairwise([299, 7, 150, 3, 298]):
        scores[move] = 5
    assert top_sequences(graph(scores), np.ones(300, bool), 5, 10)[0].rows == [299, 7, 150, 3, 298]


def test_no_moves_and_a_start_without_any():
    moves = graph(np.zeros((3, 3)))
    moves.warm()
    assert top_sequences(moves, np.ones(3, bool), 2, 5) == []
    assert top_sequences(moves, np.ones(3, bool), 2, 5, start=2) == []
