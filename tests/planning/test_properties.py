"""What holds for every answer, and agreement with brute force, on seeded random towns."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import combinations, pairwise, permutations
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from app.errors import InvalidInput
from app.geo import distance_m
from app.planning.graph import Routed, Terrain
from app.planning.query import Query
from app.planning.ranking import MOSTLY_TRAVEL
from app.planning.travel import whole_minutes
from tests.planning.towns import CENTRE, stops_of, town

ZONE = ZoneInfo("Europe/Helsinki")
HOURS = {
    None: [(0, 72)],
    "10:00-13:00": [(10, 13), (34, 37)],
    "12:00-18:00": [(12, 18), (36, 42)],
    "09:00-11:30,14:00-16:00": [(9, 11.5), (14, 16), (33, 35.5), (38, 40)],
}
MIDNIGHT = datetime(2024, 5, 6, tzinfo=ZONE)


def random_case(seed, count, objectives):
    luck = np.random.default_rng(seed)
    hours = [list(HOURS)[index] for index in luck.integers(len(HOURS), size=count)]
    city = town(count, seed, opening_hours=hours)
    rows = luck.permutation(count).tolist()
    include = tuple(rows[: luck.choice([0, 0, 1, 2])])
    arriving, clock = luck.random() < 0.5, None
    if luck.random() < 0.6:
        clock = MIDNIGHT + timedelta(minutes=int(luck.integers(480, 720)) + 420 * arriving)
    liking = np.ones(count)
    liking[rows[-1]] = 0
    return city, {
        "minutes": int(luck.integers(30, 420)),
        "start": CENTRE,
        "destination": city.travel.spot(rows[-2]) if luck.random() < 0.5 else CENTRE,
        "liking": liking,
        "mode": str(luck.choice(["walk", "bike", "auto"])),
        "objective": str(luck.choice(objectives)),
        "stops": int(luck.integers(2, 5)) if luck.random() < 0.4 else None,
        "include": include,
        "clock": clock,
        "arriving": bool(clock and arriving),
    }


def open_minutes(city, row):
    return [(60 * begin, 60 * end) for begin, end in HOURS[city.locations["opening_hours"][row]]]


def minute_of(clock):
    return (clock - MIDNIGHT) // timedelta(minutes=1)


def every_trip(city, case):
    """The stops and travel minutes of each trip that meets the query."""
    travel, budget, clock = city.travel, case["minutes"], case["clock"]
    spots = {row: travel.spot(row) for row in range(travel.places)}
    spots |= {"start": case["start"], "end": case["destination"]}
    way = {
        (a, b): whole_minutes(
            travel.pace.estimate(distance_m(*spots[a].position, *spots[b].position), case["mode"])
        ).item()
        for a in spots
        for b in spots
    }
    rows = [row for row in np.flatnonzero(case["liking"]).tolist() if row != spots["end"].row]
    windows = {row: open_minutes(city, row) if clock else [(0, 1e6)] for row in rows}
    leave = minute_of(clock) - budget * case["arriving"] if clock else 0
    for size in range(len(rows) + 1) if case["stops"] is None else [case["stops"]]:
        for order in permutations(rows, size):
            if set(case["include"]) <= set(order):
                ways, now = [way[leg] for leg in pairwise(["start", *order, "end"])], leave
                for row, minutes in zip(order, ways, strict=False):
                    stay, now = int(travel.stay[row]), now + minutes
                    ends = [max(now, a) + stay for a, b in windows[row] if max(now, a) + stay <= b]
                    now = min(ends, default=np.inf)
                if now + ways[-1] - leave <= budget:
                    yield list(order), sum(ways)


@pytest.mark.parametrize("seed", range(120))
def test_answers_obey_the_query(seed):
    city, case = random_case(seed, 8 + seed % 50, ["balanced", "interest", "popular"])
    try:
        trips = city.plan(**case)
    except InvalidInput as refusal:
        assert refusal.details["minimum_minutes"] > case["minutes"]
        case["minutes"] = refusal.details["minimum_minutes"]
        trips = city.plan(**case)

    assert 1 <= len(trips) <= 3
    assert trips == city.plan(**case)
    for trip in trips:
        rows = stops_of(trip)
        assert trip.total_minutes <= case["minutes"]
        assert len(set(rows)) == len(rows) == len(trip.legs) - 1
        assert set(case["include"]) <= set(rows)
        assert case["stops"] in (None, len(rows))
        assert case["liking"][rows].all()
        assert case["destination"].row not in rows
        assert [leg.target.row for leg in trip.legs[:-1]] == rows
        now = 0
        for leg, stop in zip(trip.legs, trip.stops, strict=False):
            assert stop.arrive_minute == now + leg.minutes
            now = stop.arrive_minute + stop.wait_minutes + stop.stay_minutes
            if case["clock"]:
                leave = (minute_of(trip.depart_at) + now - 1) % 1440 + 1
                begin = leave - stop.stay_minutes
                spans = open_minutes(city, stop.row)
                assert spans == [(0, 4320)] or any(a <= begin and leave <= b for a, b in spans)
        assert now + trip.legs[-1].minutes == trip.total_minutes
        if case["arriving"]:
            assert trip.depart_at + timedelta(minutes=trip.total_minutes) <= case["clock"]
        else:
            assert trip.depart_at == case["clock"]
    for earlier, later in combinations(trips, 2):
        own = set(stops_of(later)) - set(case["include"])
        assert own
        assert len(own & set(stops_of(earlier))) <= len(own) / 2


@pytest.mark.parametrize("seed", range(80))
def test_most_interest_equals_brute_force(seed):
    city, case = random_case(seed, 7, ["interest"])
    sums = [city.travel.interest[rows].sum() for rows, _ in every_trip(city, case)]
    if sums:
        assert city.plan(**case)[0].scores.interest == pytest.approx(max(sums))
    else:
        with pytest.raises(InvalidInput):
            city.plan(**case)


@pytest.mark.parametrize("seed", range(40))
def test_balanced_equals_the_chapters_ranking_by_brute_force(seed):
    city, case = random_case(seed, 7, ["balanced"])
    case |= {
        "minutes": 150 + 5 * seed,
        "clock": None,
        "arriving": False,
        "stops": None,
        "include": (),
    }
    quickest = {}
    for rows, minutes in every_trip(city, case):
        quickest[frozenset(rows)] = min(minutes, quickest.get(frozenset(rows), minutes))
    stay = np.array([city.travel.stay[list(rows)].sum() for rows in quickest])
    interest = np.array([city.travel.interest[list(rows)].sum() for rows in quickest])
    ratios = [(stay + list(quickest.values())) / case["minutes"], stay / case["minutes"]]
    distances = np.linalg.norm([*ratios, interest / interest.max()], axis=0)
    best = (distances * np.where(stay < list(quickest.values()), MOSTLY_TRAVEL, 1)).argmax()
    assert city.plan(**case)[0].scores.ed == pytest.approx(distances[best])


@pytest.mark.parametrize("seed", range(20))
def test_minimum_minutes_is_the_least_that_works(seed):
    city, case = random_case(seed, 7, ["interest"])
    case |= {"minutes": 1, "stops": 3}
    with pytest.raises(InvalidInput) as refusal:
        city.plan(**case)
    least = refusal.value.details["minimum_minutes"]
    assert any(every_trip(city, case | {"minutes": least}))
    assert not any(every_trip(city, case | {"minutes": least - 1}))


@pytest.mark.parametrize("seed", range(40))
def test_no_stop_that_fits_is_dropped_as_out_of_reach(seed):
    luck = np.random.default_rng(seed)
    spread = 10 ** luck.uniform(-2, 1.3, 200)
    lon, lat = (centre + spread * luck.uniform(-1, 1, 200) for centre in CENTRE.position)
    city, rows = town(200, lon=lon, lat=lat), np.arange(2, 200)
    mode, minutes = str(luck.choice(["walk", "drive", "auto"])), int(luck.integers(30, 600))
    # A move that is quicker than any estimate, as by a fast train.
    train = {"choice": mode, "source": [0, 2], "target": [2, 1], "minutes": 5}
    observed = pl.DataFrame(train).head(seed % 3)
    travel = replace(city.travel, observed=observed)
    query = Query(travel.spot(0), travel.spot(1), minutes, mode, arriving=seed % 2 == 0)
    terrain = Terrain(travel, query, city.hours, Routed(stretch=luck.uniform(0.5, 2)))
    fitting = rows[sum(terrain.access_minutes(rows)) <= minutes]
    assert set(fitting) <= set(terrain.within_reach(rows))


def test_another_city_is_out_of_reach():
    city = town(2, lon=[24.95, 2.35], lat=[60.17, 48.85])
    terrain = Terrain(city.travel, Query(CENTRE, CENTRE, 480), city.hours, Routed())
    assert terrain.within_reach(np.arange(2)).tolist() == [0]
