from collections import defaultdict
from itertools import combinations, groupby

import numpy as np
import pytest

from app.mining import correlation
from app.mining.correlation import correlate
from app.mining.rules import Rules
from tests.activities.builders import history, locations, ranking


def fit(places, trips, experience=None, min_visitors=1):
    """Each trip is a person and the locations they went to."""
    visits = [
        {"user": user, "trip": trip, "location": location, "arrive": 100.0 * trip + step}
        for trip, (user, route) in enumerate(trips)
        for step, location in enumerate(route)
    ]
    experts = ranking(experience or {})
    return correlate(locations(*places), history(visits), experts, Rules(min_visitors))


def test_figure_9_12():
    trips = [(1, [0, 1, 2]), (2, [0, 2, 1]), (3, [1, 0, 2])]
    found = fit([{}] * 3, trips, {1: 0.5, 2: 0.3, 3: 0.2})
    expected = np.array([[0, 0.65, 0.75], [0.2, 0, 0.6], [0, 0.3, 0]])
    assert found.following.toarray() == pytest.approx(expected)
    assert found.preceding.toarray() == pytest.approx(expected.T)


@pytest.mark.parametrize("seed", range(5))
def test_correlate_sums_each_users_closest_pair(seed):
    random = np.random.default_rng(seed)
    experience = dict(enumerate((1 + random.random(8)).tolist()))
    trips = [(int(random.integers(8)), random.integers(9, size=5).tolist()) for _ in range(20)]
    expected, people = np.zeros((9, 9)), defaultdict(dict)
    for user, route in trips:
        for (i, a), (j, b) in combinations(enumerate(place for place, _ in groupby(route)), 2):
            share = experience[user] * 2.0 ** -(j - i - 1)
            people[a, b][user] = max(share, people[a, b].get(user, 0))
    for (a, b), shares in people.items():
        expected[a, b] = sum(shares.values()) * (a != b and len(shares) >= 3)
    assert fit([{}] * 9, trips, experience, 3).following.toarray() == pytest.approx(expected)


def test_one_persons_many_trips_are_not_a_crowd():
    assert fit([{}, {}], [(1, [0, 1])] * 9, min_visitors=2).following.nnz == 0


def test_areas_are_correlated_where_their_places_are_too_thin():
    places = [
        {"parent": 4},
        {"parent": 4},
        {"parent": 5},
        {"parent": 5},
        {"level": 4},
        {"level": 4},
    ]
    found = fit(places, [(1, [0, None, 2]), (2, [1, 3])], min_visitors=2)
    assert dict(found.following.todok()) == {(4, 5): 2}


def test_each_direction_keeps_its_own_strongest(monkeypatch):
    monkeypatch.setattr(correlation, "KEPT", 1)
    found = fit([{}] * 3, [(1, [0, 1]), (2, [0, 1]), (3, [0, 2])])
    assert dict(found.following.todok()) == {(0, 1): 2}
    assert dict(found.preceding.todok()) == {(1, 0): 2, (2, 0): 1}


def test_no_history():
    assert fit([], []).following.shape == (0, 0)
