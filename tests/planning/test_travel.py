"""Legs, speeds, stays and observed moves."""

import numpy as np
import polars as pl
import pytest

from app.geo import METRES_PER_DEGREE
from app.packing import pack, unpack
from app.planning.legs import LEGS, find_legs
from app.planning.pace import KNOTS_M, fit_pace
from app.planning.travel import TravelModel
from app.records import Track
from tests.planning.towns import town


def journey(metres_per_second, silence=(0, 0), kind="stay"):
    """Half an hour at rest, twenty minutes due north, and half an hour at rest."""
    time = np.arange(0.0, 4801, 5)
    time = time[(time <= silence[0]) | (time >= silence[1])]
    lat = (time - 1800).clip(0, 1200) * metres_per_second / METRES_PER_DEGREE
    stays = {"arrive": [0.0, 3000.0], "leave": [1800.0, 4800.0], "lon": 0.0, "lat": lat[[0, -1]]}
    stays = pl.DataFrame(stays | {"kind": ["stay", kind]})
    return Track(time, np.zeros(len(time)), lat), stays


@pytest.mark.parametrize(("speed", "mode"), [(1.3, "walk"), (4.5, "bike"), (12, "drive")])
def test_a_leg_has_its_times_length_and_mode(speed, mode):
    [leg] = find_legs(*journey(speed)).rows()
    assert leg == (1800, 3000, pytest.approx(1200 * speed), pytest.approx(1200 * speed), mode)


def test_a_silence_on_the_way_is_not_travel_time():
    assert find_legs(*journey(4, silence=(2000, 2700))).is_empty()
    assert len(find_legs(*journey(4, silence=(2000, 2200)))) == 1


def test_a_silence_inside_a_stay_does_no_harm():
    assert len(find_legs(*journey(4, silence=(100, 1700)))) == 1


def test_no_leg_ends_in_a_stroll():
    assert find_legs(*journey(4, kind="stroll")).is_empty()


@pytest.mark.parametrize("stays", [0, 1])
def test_too_few_stays_give_no_legs(stays):
    track, found = journey(4)
    assert find_legs(track, found.head(stays)).schema == LEGS
    assert find_legs(track, found.head(stays)).is_empty()


def rides(people, minutes=30.0, mode="bike", path_m=2400.0):
    leg = {"mode": mode, "direct_m": 2000.0, "path_m": path_m, "minutes": minutes}
    return pl.DataFrame({"user": range(people)}).with_columns(
        **{k: pl.lit(v) for k, v in leg.items()}
    )


def test_pace_is_learned_by_mode_and_distance():
    pace, usual = fit_pace(rides(5), 5), fit_pace(rides(0), 5)
    way = np.array(2000.0)
    assert pace.estimate(way, "bike") == pace.estimate(way, "auto") == pytest.approx(30)
    assert pace.estimate(way, "walk") == usual.estimate(way, "walk")
    assert (pace.mode(2000, "auto"), usual.mode(2000, "auto")) == ("bike", "drive")
    assert pace.mode(300, "auto") == "walk"
    assert pace.winding == pytest.approx(1.2)
    assert (np.diff(pace.estimate(KNOTS_M, "auto")) >= 0).all()


@pytest.mark.parametrize("legs", [pl.concat([rides(4)] * 50), rides(9, path_m=9000.0)])
def test_pace_learns_nothing_from_few_people_or_from_rambles(legs):
    assert pack(fit_pace(legs, 5)) == pack(fit_pace(rides(0), 5))


def moved(minutes_by_person, first_is_public=True, mode="bike"):
    """A town where people went from place 0 to place 1."""
    history, legs = [], []
    for user, times in enumerate(minutes_by_person):
        for day, minutes in enumerate(times):
            leave = day * 86_400 + 3600.0 + user
            arrive = leave + 60 * minutes
            if first_is_public:
                history.append(
                    {"user": user, "location": 0, "arrive": leave - 1800, "leave": leave}
                )
            history.append({"user": user, "location": 1, "arrive": arrive, "leave": arrive + 1800})
            legs.append((leave, arrive, 2000.0, 2512.0, mode, user))
    legs = pl.DataFrame(legs, [*LEGS, "user"], orient="row")
    return town(2, history=history, legs=legs, lon=[24.9, 24.936], lat=[60.17, 60.17])


def direct_leg(city, origin=0, target=1, **options):
    ends = city.travel.spot(origin), city.travel.spot(target)
    return city.plan(600, *ends, **options)[0].legs[0]


def test_an_observed_move_takes_the_median_of_people():
    city = moved([[40], [50], [90] * 20])
    assert direct_leg(city)[2:6] == (50, 2500, "bike", "observed")
    assert direct_leg(city, mode="bike").source == "observed"
    assert direct_leg(city, mode="walk").source == "estimated"
    assert direct_leg(city, 1, 0).source == "estimated"


def test_no_learned_time_beats_a_brisk_walk():
    city = moved([[2]] * 9, mode="walk")
    assert direct_leg(city).minutes == 31
    assert direct_leg(city, 1, 0)[2:5:2] == (25, "walk")


def test_a_move_of_too_few_people_is_not_published():
    city = moved([[50] * 20, [50] * 20])
    assert city.travel.observed.is_empty()
    assert direct_leg(city).source == "estimated"


def test_legs_from_home_teach_the_pace_but_time_no_move():
    city = moved([[50]] * 9, first_is_public=False)
    assert city.travel.observed.is_empty()
    assert city.travel.pace.estimate(np.array(2000.0), "bike") == pytest.approx(50)


def test_one_recording_under_many_names_is_one_person():
    leg = (0.0, 3000.0, 2000.0, 2512.0, "bike")
    legs = pl.DataFrame([(*leg, user) for user in range(9)], [*LEGS, "user"], orient="row")
    assert pack(town(2, legs=legs).travel.pace) == pack(town(2).travel.pace)


def test_a_stay_is_observed_or_else_follows_its_category():
    stays = [
        ("kiosk", 20.0, 20),
        ("kiosk", 24.0, 24),
        ("kiosk", 70.0, 70),
        ("kiosk", None, 24),
        ("Art Museum", None, 90),
        ("theme_park", None, 180),
        ("Parking", None, 45),
        (None, None, 45),
        ("museum", 1.0, 10),
    ]
    category, observed, expected = zip(*stays, strict=True)
    city = town(len(stays), category=category, typical_stay_minutes=observed)
    assert tuple(city.travel.stay) == expected


@pytest.mark.parametrize("city", [lambda: town(0), lambda: moved([[40], [50], [60]])])
def test_the_model_survives_packing(city):
    city = city()
    before = city.plan(300)
    city.travel = unpack(TravelModel, pack(city.travel))
    city.travel.warm()
    assert city.plan(300) == before


def test_fit_pace_is_not_steered_by_one_commuter():
    def make_legs(users, mode, minutes):
        columns = {"direct_m": 1000.0, "path_m": 1300.0, "mode": mode, "minutes": minutes}
        return pl.DataFrame({"user": users, **columns})

    walks = make_legs(list(range(6)), "walk", 15.0)
    pace = fit_pace(pl.concat([walks, make_legs([99] * 400, "drive", 3.0)]), 5)
    assert pace.mode(1000, "auto") == "walk"
    assert pace.estimate(np.array([1000.0]), "auto") == pytest.approx(15)
