import numpy as np
import polars as pl
import pytest
from opening_hours import OpeningHours
from polars.testing import assert_frame_equal
from scipy.stats import spearmanr

from app import records
from app.errors import InvalidInput
from app.geo import distance_m
from app.simulation import simulate
from app.simulation.days import SPEEDS_M_PER_S
from app.timezones import local_clocks


@pytest.fixture(scope="module")
def rome():
    return simulate(3, visitors=150, residents=12)


@pytest.fixture(scope="module")
def outings(rome):
    stops = rome.stops.join(rome.places.drop("lon", "lat"), on="place")
    zones = pl.repeat("Europe/Rome", len(stops), eager=True)
    return stops.with_columns(clock=local_clocks(stops["arrive"], zones))


def test_a_seed_gives_one_city():
    first, again, other = (simulate(seed, visitors=8, residents=2) for seed in (1, 1, 2))
    assert_frame_equal(first.fixes, again.fixes)
    assert_frame_equal(first.visits, again.visits)
    assert not first.fixes.equals(other.fixes)


def test_recordings_are_ordinary_records(rome):
    assert rome.fixes.schema == records.FIXES
    assert rome.visits.schema == records.VISITS
    assert rome.pois.schema == records.POIS
    assert rome.fixes.select((pl.col("time").diff().over("user") > 0).all()).item()
    assert set(rome.fixes["user"]) == set(rome.people.filter("tracked")["user"])


def test_more_people_go_where_the_appeal_is(outings):
    sights = outings.filter(kind="history").group_by("appeal", "place").len()
    assert spearmanr(sights["appeal"], sights["len"]).statistic > 0.85


def test_people_come_when_places_are_open(outings):
    leisure = outings.drop_nulls("stay_minutes")
    rules = {text: OpeningHours(text) for text in leisure["opening_hours"].unique()}
    is_open = [rules[text].is_open(at) for text, at in leisure["opening_hours", "clock"].rows()]
    assert np.mean(is_open) > 0.98


def test_days_and_seasons_have_rhythms(outings):
    hour = dict(outings.group_by("kind").agg(pl.col("clock").dt.hour().median()).rows())
    assert hour["art"] < 16 < 19 < hour["nightlife"]
    summer = pl.col("clock").dt.month().is_between(5, 9).mean()
    share = dict(outings.group_by("kind").agg(summer).rows())
    assert share["outdoors"] > share["art"] + 0.15


def test_tracks_move_at_the_speed_of_their_mode(rome):
    fixes = rome.fixes.filter(pl.col("accuracy_m") < 30)
    lon, lat, time = fixes["lon", "lat", "time"].to_numpy().T
    speed = distance_m(lon[:-1], lat[:-1], lon[1:], lat[1:]) / np.diff(time)
    steps = fixes[:-1].with_columns(speed=speed).sort("time")
    journeys = rome.stops.sort("depart")
    moving = steps.join_asof(
        journeys, left_on="time", right_on="depart", by="user", check_sortedness=False
    ).filter(pl.col("time") < pl.col("arrive"))
    medians = dict(moving.drop_nulls("mode").group_by("mode").agg(pl.median("speed")).rows())
    assert medians == pytest.approx(SPEEDS_M_PER_S, rel=0.15)


@pytest.mark.parametrize(("visitors", "residents"), [(0, 0), (1, 0), (0, 1)])
def test_tiny_cities(visitors, residents):
    city = simulate(visitors=visitors, residents=residents)
    assert city.fixes["user"].n_unique() == len(city.people) == visitors + residents


def test_other_pois_across_the_antimeridian():
    pois = pl.DataFrame(
        {
            "name": ["Museum", "Beach", "Unsorted", "Bank"],
            "category": ["museum", "beach", None, "bank"],
            "lon": [179.995, -179.995, 179.99, 179.98],
            "lat": [-16.8, -16.8, -16.81, -16.8],
            "opening_hours": ["ask next door", None, None, None],
        }
    )
    city = simulate(visitors=20, residents=2, pois=pois)
    assert set(city.visits["name"]) == {"Museum", "Beach", "Unsorted"}
    assert city.fixes["lon"].abs().is_between(179.9, 180).all()
    with pytest.raises(InvalidInput, match="visitor would go to"):
        simulate(pois=pois.tail(1))
