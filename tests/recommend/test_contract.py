"""What every method promises."""

import numpy as np
import pytest

from app.packing import pack, unpack
from app.recommend.advice import Basis, advise
from app.recommend.model import METHODS, Recommender
from app.recommend.reasons import explain, note_on_fallback
from tests.recommend.worlds import World, tastes

pytestmark = pytest.mark.parametrize("method", METHODS)
MUSEUMS = [f"north museum {number}" for number in (0, 2, 4, 6)]


def told(world, request, limit=10):
    advice = advise(world.model, request)
    rows = advice.top(limit)
    reasons = explain(world.model, request, advice, rows, world.names, request.allowed)
    return advice.basis[rows], reasons, note_on_fallback(request, advice, rows)


def test_lists_every_unvisited_sight_and_nothing_else(world, method):
    been = [*MUSEUMS, "north bar 11"]
    sights = {name for name in world.names if name and "hotel" not in name}
    assert sorted(world.top(been, method, 1000)) == sorted(sights - set(been))


def test_a_short_list_is_the_start_of_a_long_one(world, method):
    assert world.top(MUSEUMS, method, 5) == world.top(MUSEUMS, method, 50)[:5]


def test_keeps_to_the_view_and_still_fills_the_list(world, method):
    top = world.top(MUSEUMS, method, 8, within="south (park|bar)")
    assert len(top) == 8
    assert all(name.startswith(("south park", "south bar")) for name in top)


def test_an_empty_view_gives_an_empty_list(world, method):
    assert world.top(MUSEUMS, method, within="nowhere") == []


def test_skip_top_counts_the_sights_that_were_visited_too(world, method):
    famous = world.top([], "popular", 4, within="north")
    everything = world.top(famous[:1], method, 1000, within="north")
    rest = world.top(famous[:1], method, 1000, within="north", skip_top=4)
    assert set(everything) - set(rest) == set(famous[1:])


def test_a_newcomer_needs_no_recompute(world, method):
    bases, reasons, note = told(world, world.request(MUSEUMS, method))
    assert set(bases) == {Basis.METHOD}
    assert all(reasons)
    assert note is None


def test_no_history_gives_popular_places_and_says_so(world, method):
    assert world.top([], method) == world.top([], "popular")
    bases, _, note = told(world, world.request([], method))
    assert set(bases) == {Basis.POPULAR}
    assert "no visits" in note


def test_no_history_gives_popular_places_in_the_stated_interests(world, method):
    appeal = world.holding("park") * 1.0
    assert world.top([], method, appeal=appeal) == world.top([], "popular", within="park")


def test_answers_the_same_after_packing_and_after_fitting_again(world, method, refitted):
    request = world.request(world.histories[7], method, user=7)
    expected = advise(world.model, request).merit
    for model in (unpack(Recommender, pack(world.model)), refitted):
        model.warm()
        assert np.array_equal(advise(model, request).merit, expected)


@pytest.fixture(scope="module")
def refitted():
    return World(tastes(), pois=["north museum 11", "north bar 11"]).model


@pytest.mark.parametrize(
    ("histories", "pois", "min_visitors", "expected"),
    [
        ({}, [], 5, []),
        ({}, ["north park 1"], 5, ["north park 1"]),
        ({0: ["north bar 1"]}, [], 5, []),
        ({0: ["north bar 1"]}, [], 1, ["north bar 1"]),
        ({0: ["north museum 0"]}, [], 1, []),
        ({user: ["north hotel 1"] for user in range(60)}, [], 5, []),
    ],
)
def test_tiny_installs(method, histories, pois, min_visitors, expected):
    tiny = World(histories, pois, min_visitors)
    tiny.model = unpack(Recommender, pack(tiny.model))
    tiny.model.warm()
    for places in (MUSEUMS, ["south park 3", "north museum 0"]):
        assert tiny.top(places, method) == expected
        assert len(told(tiny, tiny.request(places, method))[1]) == len(expected)
