import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.mining.worlds import at, build, check_in, crowd, mine, places, stay

FIVE = range(5)


def test_a_place_needs_distinct_people_not_visits():
    found = mine([stay(user, at(), day) for user in range(4) for day in range(3)])
    assert found.locations.is_empty()
    assert found.people == 4
    assert found.history["location"].null_count() == 12


def test_one_recording_under_several_people_counts_once():
    copies = [stay(0, at()) | {"user": user} for user in range(10, 15)]
    found = mine(copies + crowd(at(), range(1, 4)))
    assert len(found.history) == 4


@pytest.mark.parametrize(
    ("hour", "hours", "published"),
    [(22, 9, 0), (27, 7, 0), (10, 30, 0), (21, 6, 1), (23, 4.5, 1), (29, 5, 1)],
)
def test_a_night_in_bed_is_private_and_a_night_out_is_not(hour, hours, published):
    assert len(places(mine(crowd(at(), hour=hour, hours=hours)))) == published


def test_night_is_told_by_the_local_clock():
    tokyo = at(origin=(139.7, 35.7))
    assert mine(crowd(tokyo, hour=13, hours=9)).locations.is_empty()
    assert len(places(mine(crowd(tokyo, hour=23, hours=8)))) == 1


def test_daytime_stays_where_one_sleeps_are_private_too():
    found = mine(crowd(at(), hour=22, hours=9) + crowd(at(60), day=5))
    assert found.history.is_empty()
    assert sorted(found.private["user"]) == list(FIVE)


@pytest.mark.parametrize(
    ("days", "hours", "published"),
    [(range(0, 35, 7), 1, 0), (range(4), 8, 0), (range(6), 1, 1), (range(0, 40, 10), 1, 1)],
    ids=["weekly habit", "new job", "tourist's square", "now and then"],
)
def test_routine_places_are_in_no_location_of_any_level(days, hours, published):
    found = mine([stay(user, at(), day, 9, hours) for user in FIVE for day in days])
    assert len(found.locations) == published * 4


def test_a_habit_at_one_venue_leaves_the_next_door_public():
    habit = [check_in(user, "gym", at(), day) for user in FIVE for day in range(0, 35, 7)]
    once = [check_in(user, "gallery", at(40), 3) for user in FIVE]
    assert places(mine(visits=habit + once))["place"].to_list() == ["gallery"]


@pytest.mark.parametrize("label", [{"category": "Home (private)"}, {"name": "Work"}])
def test_what_people_call_their_home_or_work_is_private(label):
    assert mine(visits=[check_in(user, "x", at(), **label) for user in FIVE]).history.is_empty()


def test_a_private_zone_hides_its_owner_alone_and_their_words():
    visits = [check_in(user, "park", at(), text=f"by {user}") for user in range(6)]
    tips = [{"user": user, "place": "park", "text": f"tip {user}"} for user in (0, 1, None)]
    found = mine(visits=visits + tips, zones=[{"user": 0, "radius_m": 900} | at(800)])
    assert sorted(found.history["user"]) == [1, 2, 3, 4, 5]
    assert set(found.remarks["text"]) == {f"by {n}" for n in range(1, 6)} | {"tip 1", "tip None"}


def test_one_more_stay_changes_no_published_location():
    stays = [stay(user, at(5 * user, -3 * user)) for user in range(7)]
    one_more = stay(7, at(55, 20), hours=3)
    assert_frame_equal(mine(stays).locations, mine([*stays, one_more]).locations)


def test_a_loner_leaves_no_trace_in_any_score():
    stays = crowd(at(), range(6)) + crowd(at(900), range(7), hour=15)
    loner = [stay(99, at(3000), day, 22, 9) for day in range(900, 940)] + [stay(99, at(500, 700))]
    (found, ranking, moves), (found_2, ranking_2, moves_2) = build(stays), build(stays + loner)
    assert_frame_equal(found.locations, found_2.locations)
    assert_frame_equal(ranking.experts, ranking_2.experts)
    assert (ranking.interest == ranking_2.interest).all()
    assert (moves.score == moves_2.score).all()


def test_counts_and_stay_times_are_rounded():
    found = mine(crowd(at(), range(13), hours=0.71) + crowd(at(), range(4), day=1, hours=0.71))
    assert found.locations.select("visitors", "visits").unique().rows() == [(10, 15)]
    assert places(found)["typical_stay_minutes"].item() == 45


def test_a_stay_time_needs_enough_people_who_were_timed():
    visits = [check_in(user, "inn", at()) for user in FIVE]
    assert places(mine(crowd(at(), range(4)), visits))["typical_stay_minutes"].item() is None


def test_one_person_cannot_move_or_name_a_place():
    visits = [check_in(user, "pier", at(3)) for user in FIVE]
    forged = [check_in(9, "pier", at(90_000), day, name="Mine", category="x") for day in range(4)]
    found = places(mine(visits=visits + forged))
    assert found.select("lon", "name", "category").row(0) == (at(3)["lon"], None, None)


def test_one_person_cannot_capture_a_cluster_with_their_own_place():
    found = places(mine(crowd(at()), [check_in(9, "secret", at(), name="Ana's flat")]))
    assert found.select("place", "name").rows() == [(None, None)]


def test_nobody_is_an_expert_on_what_is_in_effect_one_place():
    visits = [check_in(user, f"ward {n}", at(30 * n), n) for user in FIVE for n in range(2)]
    assert build(visits=visits)[1].experts.is_empty()

    found, ranking, _ = build(crowd(at(0, 4000), day=3), visits)
    regions = ranking.experts.filter(pl.col("region") >= 0)["region"].unique()
    assert sorted(found.locations["level"].gather(regions)) == [2, 3]


def test_one_user_who_goes_everywhere_has_a_bounded_weight():
    positions = [at(600 * (index % 8), 600 * (index // 8)) for index in range(40)]
    visits = [
        check_in(5 * index + n, str(index), position)
        for index, position in enumerate(positions)
        for n in range(5)
    ]
    visits += [check_in(user, "best", at(-900)) for user in range(300, 310)]
    visits += [check_in(999, str(index), positions[index], index) for index in range(40)]
    found, ranking, _ = build(visits=visits)
    assert found.locations["place"][int(ranking.interest[0][:41].argmax())] == "best"
    weights = ranking.user_weights.filter(region=-1)["experience"]
    assert weights.max() <= 4 * weights.mean()


@pytest.mark.parametrize("evidence", ["late first fix", "label", "stay", "endpoint"])
def test_home_without_a_tracked_night_is_unpublished_for_guests(evidence):
    stays, visits, zones = [stay(user, at(), user, 15) for user in FIVE], [], []
    for day in range(20):
        if evidence == "late first fix":
            stays += [stay(9, at(), day, 18), stay(9, at(300), day + 1, 8.5, 0, kind="endpoint")]
        elif evidence == "label":
            visits.append(check_in(9, "flat", at(), day, category="Home (private)"))
        else:
            stays.append(stay(9, at(), day, 17, kind=evidence))  # a habit inside their zone
            zones = [{"user": 9, "radius_m": 500} | at()]
    assert mine(stays, visits, zones=zones).locations.is_empty()


def test_guests_do_not_publish_the_errand_next_door():
    stays = [stay(9, at(), day, 22, 9) for day in range(5)] + crowd(at(), day=9)
    assert mine(
        stays, pois=[{"name": "Cuts", "category": "hairdresser"} | at(40)]
    ).history.is_empty()


def test_one_equal_check_in_does_not_make_files_copies():
    visits = [check_in(user, "festival", at(), source_id=user) for user in FIVE]
    visits += [check_in(u, f"own {u}", at(2000), day, source_id=u) for u in FIVE for day in (1, 2)]
    assert places(mine(visits=visits))["place"].to_list() == ["festival"]
