from itertools import combinations, pairwise

import numpy as np
import pytest

from app.recommend.histories import Trails
from app.recommend.matching import MAX_RUNS, Tolerance, find_runs, match
from tests.recommend.worlds import NEWCOMER, World

A, B, C = range(3)


def runs(*stops, trips=None):
    """From (label, visits, minutes since the run before)."""
    minutes = np.cumsum([stop[2] for stop in stops])
    repeats = [stop[1] for stop in stops]
    columns = [stop[0] for stop in stops], trips or [0] * len(stops), minutes
    labels, trip, times = (np.repeat(column, repeats).astype(np.int32) for column in columns)
    trails = Trails(np.array([0, len(labels)]), labels, None, trip, times, times)
    return find_runs(trails, np.zeros(1, int), labels, np.arange(3, dtype=np.int32))


def score(one, other, weights=(1, 1, 1), **tolerance):
    tolerance = Tolerance(**{name: float(value) for name, value in tolerance.items()})
    return match(one, other, np.array(weights, float), tolerance).item()


def by_enumeration(one, other, minutes):
    one, other = one.runs.tolist(), other.runs.tolist()
    pairs = [(i, j) for i, a in enumerate(one) for j, b in enumerate(other) if a[0] == b[0]]
    similar = [
        set(chain)
        for length in range(1, min(len(one), len(other)) + 1)
        for chain in combinations(pairs, length)
        if all(
            i < k and j < m and abs(one[k][2] - one[i][3] - other[m][2] + other[j][3]) <= minutes
            for (i, j), (k, m) in pairwise(chain)
        )
    ]
    return sum(
        2 ** (len(chain) - 1) * sum(min(one[i][1], other[j][1]) for i, j in chain)
        for chain in similar
        if not any(chain < longer for longer in similar)
    )


def test_one_similar_sequence():
    one = runs((A, 1, 0), (B, 2, 90), (C, 3, 120))
    other = runs((A, 2, 0), (B, 3, 120), (C, 2, 192))
    assert score(one, other, minutes=180) == 20
    assert score(one, other, weights=(0, 1, 0.5), minutes=180) == 12
    assert score(one, other, share=0.3) == 2 * 3 + 2


def test_every_maximal_sequence_counts():
    one = runs((A, 1, 0), (B, 1, 60), (C, 1, 120), (A, 1, 90))
    other = runs((C, 1, 0), (A, 1, 120), (B, 1, 150), (C, 1, 138), (B, 1, 60))
    assert score(one, other, minutes=120) == 17


def test_scores_agree_with_enumeration():
    random = np.random.default_rng(0)
    for _ in range(150):
        one, other = (runs(*random.integers((0, 1, 0), (3, 4, 200), (5, 3))) for _ in range(2))
        assert score(one, other, minutes=90) == by_enumeration(one, other, 90)


def test_sequences_do_not_span_trips():
    stops = (A, 1, 0), (B, 1, 60)
    assert score(runs(*stops), runs(*stops)) == 4
    assert score(runs(*stops, trips=[0, 1]), runs(*stops)) == 2


def test_a_long_trip_is_matched_in_pieces():
    shuttle = runs(*[(n % 2, 1, 10) for n in range(3 * MAX_RUNS)])
    piece = runs(*[(n % 2, 1, 10) for n in range(MAX_RUNS)])
    assert np.diff(shuttle.pieces).tolist() == [MAX_RUNS] * 3
    assert score(piece, piece, minutes=1000) >= 2 ** (MAX_RUNS - 1) * MAX_RUNS


@pytest.fixture(scope="module")
def few():
    tour = ["north museum 0", "north park 4", "north bar 8"]
    histories = {
        0: tour,
        1: tour[::-1],
        2: ["north park 0", "north bar 4"],
        3: [place.replace("north", "south") for place in tour],
        4: ["south bar 1", "south bar 5"],
    }
    return World(histories, min_visitors=1)


def alike(world, places, measure):
    model, profile = world.model, world.request(places).profile
    among = model.crowd.users != NEWCOMER
    peers = model.similarity.peers(measure, profile, among, model.places, model.crowd)
    return model.crowd.users[peers.people].tolist()


def test_the_same_order_beats_the_same_places_which_beat_the_same_city(few):
    assert alike(few, few.histories[0], "places") == [0, 1, 2]
    assert alike(few, few.histories[1], "places") == [1, 0, 2]


def test_categories_find_people_in_other_cities(few):
    assert set(alike(few, few.histories[0], "categories")[:2]) == {0, 3}
