"""From files to answers, do the models find what the simulator knows to be true?"""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from scipy.stats import spearmanr

from app.geo import distance_m
from app.simulation.days import SPEEDS_M_PER_S
from tests.support.service import ok

ROME = "12.35,41.80,12.60,42.00"


def located(city, route="/locations", **query):
    """The answer's locations in order, each with the truth about its place."""
    features = ok(city.admin.get(route, params={"bbox": ROME, **query}))["features"]
    rows = [
        {"id": f["id"], "at": f["geometry"]["coordinates"], **f["properties"]} for f in features
    ]
    truth = city.truth.places.select("place", "kind", "appeal", "stay_minutes")
    return pl.DataFrame(rows, infer_schema_length=None).join(
        truth, on="place", how="left", maintain_order="left"
    )


@pytest.fixture(scope="module")
def ranking(city):
    return located(city, limit=1000)


def test_interest_follows_appeal(ranking):
    sights = ranking.filter(pl.col("kind").is_in(["history", "art", "outdoors"]))
    assert spearmanr(sights["interest"], sights["appeal"]).statistic > 0.8
    most_appealing = sights.top_k(5, by="appeal")["place"]
    assert set(most_appealing) <= set(ranking["place"][:12])


def test_each_popular_place_is_one_location(city, ranking):
    visitors = city.truth.stops.join(city.truth.places, on="place").drop_nulls("stay_minutes")
    popular = visitors.group_by("place").agg(pl.n_unique("user")).filter(pl.col("user") >= 15)
    assert popular["place"].is_in(ranking["place"].to_list()).mean() > 0.9
    assert ranking["place"].drop_nulls().is_unique().all()
    assert ranking["place"].null_count() <= 0.1 * len(ranking)


def test_stations_and_hotels_are_no_advice(ranking):
    is_advice = ~ranking["kind"].is_in(["station", "hotel"])
    assert is_advice.is_sorted(descending=True)
    assert "hotel" not in ranking["kind"]


def test_no_home_or_office_is_published(city, ranking):
    lon, lat = np.array(ranking["at"].to_list()).T
    for person in city.truth.people.filter("resident").iter_rows(named=True):
        for place in ("home", "work"):
            assert distance_m(lon, lat, person[f"{place}_lon"], person[f"{place}_lat"]).min() > 200


def test_typical_stays_are_the_true_ones(ranking):
    timed = ranking.drop_nulls(["typical_stay_minutes", "stay_minutes"])
    assert len(timed) >= 30
    assert (timed["typical_stay_minutes"] / timed["stay_minutes"] - 1).abs().median() < 0.2


def test_experts_are_the_well_travelled(city):
    travelled = city.truth.people.filter("well_travelled")["user"]
    for name in travelled:
        ok(city.admin.patch(f"/users/{name}", json={"public_name": name}))
    try:
        experts = ok(city.client.get(f"/experts?bbox={ROME}"))["experts"]
    finally:
        for name in travelled:
            ok(city.admin.patch(f"/users/{name}", json={"public_name": None}))
    assert sum(expert["name"] in travelled for expert in experts) >= 8  # by chance: 1 of 10


def test_top_sequences_are_the_popular_routes(city):
    def top(length, limit):
        found = ok(city.client.get(f"/sequences?bbox={ROME}&length={length}&limit={limit}"))
        return {
            tuple(stop["properties"]["place"] for stop in sequence["locations"])
            for sequence in found["sequences"]
        }

    steps = {step for route in city.truth.routes for step in pairwise(route)}
    assert len(top(2, 8) & steps) >= 6
    assert top(3, 2) <= set(map(tuple, city.truth.routes))


def test_evenings_bring_up_nightlife_and_summers_parks(city):
    summer, winter = (located(city, when=when, limit=25)["kind"] for when in ("summer", "winter"))
    assert (summer == "outdoors").sum() > (winter == "outdoors").sum()
    evening = located(city, when="evening")["kind"]
    assert evening.is_in(["food", "nightlife"]).mean() >= 0.6


@pytest.mark.parametrize("mode", SPEEDS_M_PER_S)
def test_legs_take_as_long_as_the_true_journeys(city, ranking, mode):
    ids = dict(ranking["place", "id"].rows())
    journeys = (
        city.truth.stops.with_columns(origin=pl.col("place").shift())
        .filter(pl.col("mode") == mode, pl.col("origin", "place").is_in(list(ids)))
        .drop_nulls(["origin", "place"])
        .group_by("origin", "place")
        .agg(pl.len(), minutes=(pl.col("arrive") - pl.col("depart")).median() / 60)
        .sort("len", "origin", "place", descending=True)
    )
    errors = []
    for origin, place, _, minutes in journeys.head(12).rows():
        query = {"start": ids[origin], "destination": ids[place], "duration_minutes": 240}
        plan = ok(city.client.get("/itinerary", params={**query, "stops": 0, "mode": mode}))
        errors.append(plan["itineraries"][0]["travel_minutes"] - minutes)
    # The first and last 200 m of a journey lie inside stays, and count towards those.
    inside_stays = 2 * 200 / SPEEDS_M_PER_S[mode] / 60
    assert -inside_stays - 1 < np.median(errors) < 1.5


@pytest.mark.slow
def test_recommendations_follow_taste_more_than_popularity_does(city):
    people = city.truth.people.filter(~pl.col("resident"), ~pl.col("well_travelled"))
    kinds = dict(city.truth.places["place", "kind"].rows())

    def share_to_taste(method):
        hits = [
            kinds.get(feature["properties"]["place"]) == taste
            for name, taste in people["user", "taste"].rows()
            for feature in ok(
                city.admin.get(f"/users/{name}/recommendations", params={"method": method})
            )["features"]
        ]
        return np.mean(hits)

    assert share_to_taste("auto") > share_to_taste("popular")
