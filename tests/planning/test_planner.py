"""The planner's choices and refusals, case by case."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from app.errors import InvalidInput
from app.geo import Position
from app.mining.frames import HISTORY, LOCATIONS, STAYS, STORED_VISITS, ZONES
from app.mining.rhythms import fit_rhythms
from app.mining.rules import Rules
from app.mining.survey import survey
from app.planning.evaluation import agreement, evaluate
from app.planning.hours import usual_hours
from app.planning.query import Spot
from app.planning.ranking import chapter_ratios
from app.records import POIS, conform
from tests.planning.towns import CENTRE, stops_of, town

MONDAY = datetime(2024, 5, 6, tzinfo=ZoneInfo("Europe/Helsinki"))


def huddle(count, **columns):
    """Places a minute's walk from the centre, each good for an hour."""
    lon = CENTRE.position.lon + 0.001 + np.arange(count) * 1e-6
    usual = {"lon": lon, "lat": [CENTRE.position.lat] * count, "typical_stay_minutes": [60] * count}
    return town(count, **usual | columns)


def test_equation_9_11():
    *_, ed = chapter_ratios(np.array([360, 200]), np.array([90, 20]), np.array([0.9, 0.3]), 480)
    assert ed == pytest.approx([1.5625, 0.703414], abs=1e-6)


def test_f1_and_pairs_f1():
    assert agreement([1, 2, 3, 4], [1, 3, 5, 4]) == (0.75, 0.5, 0.5)


def test_a_popular_sequence_wins_among_near_equals():
    city = huddle(4, interest=[1, 1, 0.99, 0.99], moves=[(3, 2, 5.0)])
    best = city.plan(130)[0]
    assert (stops_of(best), best.scores.popularity) == ([3, 2], 5)


def test_a_popular_sequence_does_not_outweigh_the_first_ranking():
    city = huddle(4, interest=[1, 1, 0.2, 0.2], moves=[(3, 2, 5.0)])
    assert sorted(stops_of(city.plan(130)[0])) == [0, 1]


def test_a_round_trip_leaves_dull_shops_next_door_to_see_something():
    lon = [CENTRE.position.lon + 0.001] * 20 + [CENTRE.position.lon + 0.15] * 8
    city = huddle(28, lon=lon, interest=[0.6] * 20 + [1] * 8, typical_stay_minutes=[100] * 28)
    assert min(stops_of(city.plan(240)[0])) >= 20


def test_alternatives_are_found_where_a_few_sights_outshine_the_rest():
    trips = town(60, interest=0.7 ** np.arange(60)).plan(480, objective="interest", limit=4)
    interests = [trip.scores.interest for trip in trips]
    assert len(trips) == 4
    assert interests == sorted(interests, reverse=True)


def test_hubs_and_lodging_are_ends_but_stops_only_if_included():
    city = huddle(3, role=["hub", "lodging", "sight"])
    assert [stops_of(trip) for trip in city.plan(600)] == [[2]]
    assert stops_of(city.plan(600, city.travel.spot(0), city.travel.spot(1))[0]) == [2]
    assert sorted(stops_of(city.plan(600, include=(0,))[0])) == [0, 2]


def test_one_sight_under_two_ids_is_visited_once():
    city = huddle(4, name=["Old Fort", "old fort", None, None], interest=[1, 2, 1, 1])
    assert sorted(stops_of(city.plan(600)[0])) == [1, 2, 3]
    assert sorted(stops_of(city.plan(600, include=(0,))[0])) == [0, 2, 3]


def test_the_place_at_the_start_is_no_stop():
    city = town(2)
    start = city.travel.spot_at(city.travel.spot(0).position)
    assert stops_of(city.plan(600, start)[0]) == [1]


@pytest.mark.parametrize("objective", ["balanced", "interest", "popular"])
@pytest.mark.parametrize("places", [0, 20])
def test_far_from_any_location_the_answer_is_the_direct_way(places, objective):
    ends = Spot(Position(179.999, 0)), Spot(Position(-179.999, 0))
    [trip] = town(places).plan(120, *ends, objective=objective, clock=MONDAY)
    assert (trip.stops, trip.total_minutes, trip.legs[0].mode) == ([], 4, "walk")


def test_a_budget_for_the_direct_way_is_enough_and_less_is_refused():
    city, far = town(20), Spot(Position(-74, 40.7))
    with pytest.raises(InvalidInput, match="The direct way") as refusal:
        city.plan(60, CENTRE, far)
    [trip] = city.plan(refusal.value.details["minimum_minutes"], CENTRE, far)
    assert not trip.stops


def test_more_stops_than_places_are_refused():
    with pytest.raises(InvalidInput, match="could be stops is 3"):
        town(3).plan(600, stops=4)


def test_stops_in_little_time_fall_back_on_dull_short_ones():
    city = huddle(30, interest=[1] * 27 + [0.01] * 3, typical_stay_minutes=[35] * 27 + [10] * 3)
    assert sorted(stops_of(city.plan(40, stops=3)[0])) == [27, 28, 29]


def test_waiting_for_the_doors_to_open_is_shown_apart():
    city = huddle(1, opening_hours=["Mo-Fr 10:00-17:00"])
    [trip] = city.plan(180, clock=MONDAY.replace(hour=9))
    assert trip.stops == [(0, 1, 59, 60)]
    assert trip.scores.etr == pytest.approx(62 / 180)


@pytest.mark.parametrize(
    ("hours", "clock", "open"),
    [
        ("Tu-Su 10:00-17:00", MONDAY.replace(hour=12), False),
        ("10:00-12:30", MONDAY.replace(hour=12), False),  # it would close during the stay
        ("Su 22:00-03:00", MONDAY, True),
        ("10:00-17:00; PH off", MONDAY.replace(day=1, hour=12), False),
        ("ring the bell", MONDAY.replace(hour=12), True),
        ("10:00-11:05", MONDAY.replace(month=3, day=31, hour=10), True),  # the clocks went forward
    ],
)
def test_opening_hours(hours, clock, open):
    city = huddle(1, opening_hours=[hours])
    assert bool(city.plan(120, clock=clock)[0].stops) == open
    assert city.plan(120)[0].stops


def test_without_opening_hours_nobody_is_sent_at_an_hour_when_nobody_goes():
    by_day = np.tile((np.arange(24) >= 8) & (np.arange(24) < 20), (2, 1))
    city = huddle(2, opening_hours=[None, "24/7"], visited=by_day)
    assert stops_of(city.plan(180, clock=MONDAY)[0]) == [1]
    assert len(city.plan(180, clock=MONDAY.replace(hour=12))[0].stops) == 2


def test_at_night_a_sight_must_be_known_to_have_visitors():
    city = huddle(2, parent=[-1, -1])
    visits = [
        {"user": user, "location": row, "arrive": MONDAY.replace(hour=hour).timestamp()}
        for row, hour in enumerate([14, 1])
        for user in range(6)
    ]
    history = conform(pl.DataFrame(visits).with_columns(leave="arrive"), HISTORY)
    visited = usual_hours(city.locations, fit_rhythms(city.locations, history, Rules()))
    assert visited[:, [1, 10]].tolist() == [[False, True], [True, True]]


def test_arriving_by_a_time_leaves_as_late_as_the_hours_allow():
    city = huddle(1, opening_hours=["10:00-17:00"])
    [trip] = city.plan(300, clock=MONDAY.replace(hour=19), arriving=True)
    assert trip.depart_at == MONDAY.replace(hour=16) - timedelta(minutes=1)
    assert trip.wait_minutes == 0


def test_an_included_stop_that_is_closed_is_refused_with_the_cause():
    with pytest.raises(InvalidInput, match="opening hours") as refusal:
        huddle(1, opening_hours=["10:00-17:00"]).plan(
            90, clock=MONDAY.replace(hour=8), include=(0,)
        )
    assert refusal.value.details == {"minimum_minutes": 181}
    with pytest.raises(InvalidInput, match="while they are open"):
        huddle(1, opening_hours=["off"]).plan(90, clock=MONDAY, include=(0,))


def check_ins(people, *places):
    return [
        {"user": user, "location": place, "arrive": 3600.0 * hour, "leave": 3600.0 * hour}
        for user in people
        for hour, place in enumerate(places)
    ]


@pytest.mark.parametrize(("people", "likeliest"), [(3, 2), (2, 3)])
def test_popular_follows_what_enough_people_did_between_these_ends(people, likeliest):
    city = huddle(4, visitors=[10, 10, 10, 50], history=check_ins(range(people), 0, 2, 1))
    ends = city.travel.spot(0), city.travel.spot(1)
    assert stops_of(city.plan(600, *ends, objective="popular", stops=1)[0]) == [likeliest]


def test_evaluation_recovers_a_route_that_everybody_takes():
    visits = pl.DataFrame(check_ins(range(20), 0, 3, 1) + check_ins(range(20, 60), 6, 7))
    visits = visits.with_columns(
        time="arrive", place="location", lon=24.9 + pl.col("location") / 100, lat=60.17
    )
    frames = STAYS.to_frame(), conform(visits, STORED_VISITS), POIS.to_frame(), ZONES.to_frame()
    mined = survey(*frames, Rules())
    scores = evaluate(mined.locations, mined.history, Rules())
    assert scores.filter(method="popular").row(0) == ("popular", 20, 1, 1, 1)
    assert scores.filter(method="interest")["f1_without_ends"].item() == 0


def test_evaluation_without_outings_has_no_scores():
    scores = evaluate(LOCATIONS.to_frame(), HISTORY.to_frame(), Rules())
    assert scores["trips"].to_list() == [0, 0, 0]
    assert scores["f1"].is_null().all()
