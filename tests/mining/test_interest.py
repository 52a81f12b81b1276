import numpy as np
import polars as pl
import pytest
from scipy import sparse

from app.mining.hierarchy import ancestors
from app.mining.hits import experience, hits
from tests.mining.worlds import at, build, check_in, crowd, places, row_of, stay

MATRIX_9_1 = np.array([[1, 1, 0, 0, 0], [1, 1, 2, 0, 0], [0, 0, 1, 2, 0], [0, 0, 0, 1, 1]])


def close_to(values):
    return pytest.approx(values, abs=1e-6)


def hits_of(matrix):
    links = sparse.csr_array(np.array(matrix, float))
    person_region, location_region = (np.zeros(size, int) for size in links.shape)
    interest = hits(links, location_region)
    return interest, experience(links, interest, person_region)


def best_first(found, ranking, column="place"):
    mined = places(found)
    return mined[np.argsort(-ranking.interest[0, mined["row"]])][column].to_list()


def visited(place, where, users, **more):
    return [check_in(user, place, where, **more) for user in users]


def test_the_chapters_example_in_every_region():
    east_m = [0, 400, 8000, 8300, 8600]
    visits = [
        check_in(user, f"c3{n + 1}", at(east_m[n]), day=2 * n + repeat)
        for (user, n), count in np.ndenumerate(MATRIX_9_1)
        for repeat in range(count)
    ]
    found, ranking, _ = build(visits=visits, min_visitors=1, interest="visits")
    rows = [row_of(found, f"c3{n}") for n in range(1, 6)]
    c21, c22 = ancestors(found.locations)[2, rows[1:3]]

    def experience(region):
        return (
            ranking.experts.filter(pl.col("region") == region).sort("user")["experience"].to_list()
        )

    for c11 in ranking.interest[:2]:
        assert c11[rows] == close_to([0.176535, 0.176535, 0.371261, 0.242076, 0.033593])
        assert c11[[c21, c22]] == close_to([0.275467, 0.724533])
    assert ranking.interest[2, rows] == close_to([0.5, 0.5, 0.451835, 0.470783, 0.077382])
    assert experience(-1) == close_to([0.136863, 0.424690, 0.331588, 0.106859])
    assert experience(c21) == close_to([0.5, 0.5])
    assert experience(c22) == close_to([0.317608, 0.489731, 0.192661])


def test_experience_among_areas():
    by_area = np.add.reduceat(MATRIX_9_1, [0, 2], axis=1)
    assert hits_of(by_area)[1] == close_to([0.089240, 0.323960, 0.352080, 0.234720])


def test_plain_hits_keeps_only_the_strongest_component():
    assert hits_of([[3, 0, 0], [0, 1, 1], [0, 1, 1]])[0] == close_to([1, 0, 0])


def test_plain_hits_rewards_a_home():
    matrix = np.vstack([np.pad(MATRIX_9_1, ((0, 0), (0, 1))), [0, 0, 0, 0, 1, 10]])
    assert hits_of(matrix)[0][-1] == close_to(0.907370)


@pytest.mark.parametrize("interest", ["effort", "visits"])
def test_no_city_and_no_place_is_left_at_zero(interest):
    visits = visited("a", at(), range(30)) + visited("b", at(3000), range(30, 35))
    visits += visited("far", at(origin=(151.2, -33.9)), range(40, 55))
    found, ranking, _ = build(visits=visits, interest=interest)
    assert (ranking.interest[0] > 0).all()
    assert ranking.interest[0, row_of(found, "far")] == pytest.approx(15 / 50)
    assert best_first(found, ranking) == ["a", "far", "b"]


def test_a_sight_that_people_travel_to_beats_the_busier_canteen_next_door():
    homes = [stay(user, at(), day, 22, 9) for user in range(20) for day in range(0, 35, 7)]
    visits = [v for day in range(3) for v in visited("canteen", at(600), range(20), day=day)]
    visits += visited("falls", at(12_000), range(6), day=5)
    assert best_first(*build(homes, visits)[:2]) == ["falls", "canteen"]
    assert best_first(*build(homes, visits, interest="visits")[:2]) == ["canteen", "falls"]


def test_hubs_and_lodging_rank_below_every_sight():
    visits = visited("airport", at(), range(90), category="airport")
    visits += visited("hotel", at(900), range(30), day=1, category="hotel")
    visits += visited("chapel", at(2000), range(5), day=2)
    assert best_first(*build(visits=visits)[:2]) == ["chapel", "airport", "hotel"]
    assert best_first(*build(visits=visits, interest="visits")[:2])[0] == "airport"


def test_a_place_that_people_walk_about_in_beats_one_where_they_sit():
    stays = crowd(at(), range(15), on_foot=0.0) + crowd(at(3000), range(10), day=1, on_foot=0.6)
    assert best_first(*build(stays)[:2], "visitors") == [10, 15]


def test_the_far_end_of_a_large_sight_ranks_below_another_sight():
    def strewn(east_m, people, hour):
        return [stay(n, at(east_m, 45 * n - 22 * people), hour=hour) for n in range(people)]

    stays = strewn(0, 12, 10) + strewn(1100, 10, 12) + crowd(at(6000), range(6), day=1)
    assert best_first(*build(stays)[:2], "visitors") == [10, 5, 10]


@pytest.mark.parametrize("absurd", [[], [check_in(0, "old", at(), day=30_000)]])
def test_a_new_sight_overtakes_an_old_one(absurd):
    visits = visited("old", at(), range(15)) + visited("new", at(900), range(15, 25), day=1500)
    assert best_first(*build(visits=visits + absurd)[:2]) == ["new", "old"]
    assert best_first(*build(visits=visits + absurd, half_life_days=0)[:2]) == ["old", "new"]


def test_a_visit_one_half_life_older_counts_half():
    visits = visited("old", at(), range(5)) + visited("new", at(900), range(5), day=730)
    found, ranking, _ = build(visits=visits, interest="visits")
    assert ranking.interest[0, row_of(found, "old")] == close_to(1 / 3)


def test_experts_are_those_who_have_seen_more():
    visits = [check_in(user, str(n), at(900 * n), n) for user in range(9) for n in range(user + 1)]
    experts = build(visits=visits)[1].experts.filter(pl.col("region") == -1)
    assert experts["user"].to_list() == [4, 5, 6, 7, 8, 3, 2, 1, 0]
