"""Taste, new places, sparse data and privacy."""

from functools import cache

import numpy as np
import pytest

from app.recommend.advice import Basis, advise
from app.recommend.model import METHODS
from app.recommend.reasons import explain, note_on_fallback
from tests.recommend.worlds import KINDS, World, tastes


def several(kind):
    return [f"north {kind} {number}" for number in (0, 2, 4, 6)]


@pytest.mark.parametrize("kind", KINDS[:3])
def test_auto_follows_taste_at_home_and_in_a_new_city(world, kind):
    assert all(name.startswith(f"north {kind}") for name in world.top(several(kind), limit=3))
    assert all(kind in name for name in world.top(several(kind), limit=5, within="south"))


@pytest.mark.parametrize("kind", KINDS[:3])
def test_the_priors_alone_follow_taste(kind):
    young = World(tastes(45), min_visitors=2)
    assert not young.model.auto.blends.abroad.outer.size
    assert all(kind in name for name in young.top(several(kind), limit=2))
    assert all(kind in name for name in young.top(several(kind), limit=3, within="south"))


def test_auto_keeps_to_popularity_abroad_where_nobody_has_a_taste():
    random = np.random.default_rng(0)
    places = [f"{kind} {number}" for number in range(6) for kind in KINDS[:3]]
    odds = 1 / np.arange(1, 19)
    histories = {
        user: [
            f"{city} {place}"
            for city in ("north", "south")
            for place in random.choice(places, 5, replace=False, p=odds / odds.sum())
        ]
        for user in range(150)
    }
    alike = World(histories)
    lists = (alike.top(several("bar"), method, within="south") for method in ("auto", "popular"))
    visitors = dict(zip(alike.names, alike.model.crowd.visitors, strict=False))
    auto, popular = ([visitors[name] for name in top] for top in lists)
    assert auto == popular


def test_visits_to_unpublished_places_still_show_taste(world):
    unpublished = [f"north park {number}" for number in range(20, 26)]
    request = world.request(unpublished, "slope_one")
    advice = advise(world.model, request)
    rows = advice.top(3)
    assert set(advice.basis[rows]) == {Basis.CATEGORIES}
    assert "slope_one had too little" in note_on_fallback(request, advice, rows)
    for method in ("auto", "slope_one"):
        assert all("north park" in name for name in world.top(unpublished, method, 3))


def test_user_cf_goes_by_categories_for_someone_who_shares_no_city():
    apart = World({user: places[:7] for user, places in tastes().items()})
    advice = advise(apart.model, apart.request(several("bar"), "user_cf", within="south"))
    assert set(advice.basis[advice.top(5)]) == {Basis.METHOD}


@pytest.mark.parametrize("kind", ["museum", "bar"])
def test_a_new_place_borrows_from_its_kind(world, kind):
    assert world.top(several(kind), within=" 11")[0] == f"north {kind} 11"
    advice = advise(world.model, world.request(several(kind)))
    assert advice.basis[world.holding(f"north {kind} 11")] == Basis.BORROWED
    assert Basis.BORROWED not in advice.basis[advice.top(3)]


def test_real_ratings_end_the_borrowing():
    visited = tastes(30) | {100 + n: ["north museum 11", "north museum 0"] for n in range(5)}
    later = World(visited, pois=["north museum 11"])
    advice = advise(later.model, later.request(several("museum")))
    assert advice.basis[later.holding("museum 11")] == Basis.METHOD


def test_a_stated_interest_lifts_its_places(world):
    def parks(**options):
        return sum("park" in name for name in world.top(several("bar"), limit=15, **options))

    assert parks(appeal=world.holding("park") * 1.0) > parks()


def test_a_reason_names_only_a_shown_place_of_ones_own(world):
    been = ["north museum 0", "north park 0", "north bar 0"]
    request = world.request(been)
    advice = advise(world.model, request)
    shown = ~world.holding("bar 0")
    reasons = " ".join(explain(world.model, request, advice, advice.top(50), world.names, shown))
    named = {name for name in world.names if name and f"{name} " in reasons}
    assert named
    assert named <= set(been[:2])


KNOWN = [f"north museum {number}" for number in (0, 2, 4)]
SECRET = [f"north museum {number}" for number in (11, 12, 13, 14, 15)]


@cache
def lonely_world(min_visitors, landmark):
    """All but one person saw a single museum, and maybe a landmark."""
    histories = [SECRET + KNOWN]
    histories += [[f"north museum {n}"] for n in range(16) for _ in range(10 if n < 11 else 4)]
    histories = {user: [*places, *landmark] for user, places in enumerate(histories)}
    return World(histories, min_visitors=min_visitors)


@pytest.mark.parametrize("landmark", [(), ("north park 0",)])
@pytest.mark.parametrize("method", METHODS)
def test_three_of_someones_places_do_not_reveal_their_others(method, landmark):
    top = lonely_world(5, landmark).top([*KNOWN, *landmark], method, 3)
    assert not set(top) & set(SECRET)


@pytest.mark.parametrize("method", ["auto", "slope_one", "crmf"])
def test_without_a_threshold_they_would(method):
    assert set(lonely_world(1, ()).top(KNOWN, method, 3)) < set(SECRET)


def test_deleted_people_back_nothing(world):
    request = world.request(several("bar"), "user_cf", gone=np.arange(4, 120))
    advice = advise(world.model, request)
    assert Basis.METHOD not in advice.basis[advice.top(1000)]
