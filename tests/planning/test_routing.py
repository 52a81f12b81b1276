"""Routing the finalists, and what happens when the router disagrees or fails."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from app.errors import InvalidInput
from app.published import itineraries
from app.published.routing import Router
from tests.planning.osrm import mock_osrm
from tests.planning.test_travel import moved
from tests.planning.towns import stops_of, town


@pytest.fixture
def osrm():
    with mock_osrm() as server:
        yield server


def routed(osrm, *planners):
    """The answer to the last of several requests."""

    async def ask():
        with ThreadPoolExecutor(1) as pool:
            async with aclosing(Router({"walk": osrm.url})) as router:
                return [await itineraries.plan(planner, router, pool) for planner in planners][-1]

    return asyncio.run(ask())


@pytest.mark.parametrize("stops", [None, 3])
@pytest.mark.parametrize("speed", [0.5, 1.3, 4])
def test_routed_trips_fit_and_use_the_time(osrm, speed, stops):
    osrm.metres_per_second = speed
    planner = town(30).planner(300, mode="walk", include=(1,), stops=stops)
    trips = routed(osrm, planner)
    assert trips[0].total_minutes > (0 if stops else 250)
    for trip in trips:
        assert trip.total_minutes <= 300
        assert 1 in stops_of(trip)
        assert stops in (None, len(trip.stops))
        for leg in trip.legs:
            assert (leg.source, len(leg.line)) == ("routed", 5)
            assert leg.minutes == pytest.approx(leg.distance_m / speed / 60, abs=1)


@pytest.mark.parametrize("arriving", [False, True])
def test_opening_hours_are_checked_again_after_routing(osrm, arriving):
    osrm.metres_per_second = 0.7
    clock = datetime(2024, 5, 6, 15 if arriving else 9, tzinfo=ZoneInfo("Europe/Helsinki"))
    city = town(20, opening_hours=["10:00-14:00"] * 20)
    for trip in routed(osrm, city.planner(360, mode="walk", clock=clock, arriving=arriving)):
        nine = (clock.replace(hour=9) - trip.depart_at).total_seconds() / 60
        assert nine + 60 <= trip.stops[0].begin_minute < trip.stops[-1].leave_minute <= nine + 300


def test_the_streets_decide_whether_there_is_enough_time(osrm):
    city = town(2, lon=[24.9, 24.936], lat=[60.17, 60.17])
    planner = city.planner(20, city.travel.spot(0), city.travel.spot(1), mode="walk")
    osrm.metres_per_second = 0.5
    with pytest.raises(InvalidInput) as refusal:
        routed(osrm, planner)
    assert refusal.value.details == {"minimum_minutes": 66}
    osrm.metres_per_second = 3.3
    assert routed(osrm, planner)[0].total_minutes == 10


def test_a_mode_without_a_server_is_estimated(osrm):
    planner = town(10).planner(240, mode="drive")
    assert list(map(stops_of, routed(osrm, planner))) == list(map(stops_of, planner.plan()))
    assert not osrm.paths


def test_an_observed_leg_keeps_its_time_and_gains_streets(osrm):
    city = moved([[40], [50], [60]], mode="walk")
    [trip] = routed(osrm, city.planner(60, city.travel.spot(0), city.travel.spot(1)))
    assert (trip.legs[0].minutes, trip.legs[0].source) == (50, "observed")
    assert trip.legs[0].line


def test_a_route_is_asked_for_once(osrm):
    planner = town(10).planner(240, mode="walk")
    routed(osrm, planner, planner)
    assert len(osrm.paths) == len(set(osrm.paths)) > 0


@pytest.mark.parametrize(
    "fault",
    [
        (500, "oops"),
        (200, "<html>"),
        (200, '{"code": "Ok", "routes": [{"duration": -5}]}'),
        (400, '{"code": "NoSegment"}'),
    ],
)
def test_a_faulty_answer_leaves_the_estimates(osrm, fault, caplog):
    osrm.fault = fault
    planner = town(10).planner(240, mode="walk")
    with caplog.at_level(logging.INFO):
        trips = routed(osrm, planner)
    assert [trip.legs for trip in trips] == [trip.legs for trip in planner.plan()]
    assert "60.1" not in caplog.text


def test_a_stalled_server_is_given_up_on_and_then_left_alone(osrm, monkeypatch):
    monkeypatch.setattr(itineraries, "PATIENCE_S", 0.3)
    osrm.answering.clear()
    city = town(10)
    trips = routed(
        osrm, city.planner(240, mode="walk"), city.planner(240, city.travel.spot(0), mode="walk")
    )
    assert {leg.source for trip in trips for leg in trip.legs} == {"estimated"}
    assert len(osrm.paths) <= 8
