"""Recommendations over HTTP, on a real build. The tests share one install, and add only people."""

import time

import numpy as np
import polars as pl
import pytest

from app.published.library import read_catalogue
from app.published.personal import personal_weights
from app.recommend.model import METHODS
from app.store import directory
from tests.recommend.worlds import START, described, position, tastes, visits_of
from tests.support.processes import eventually
from tests.support.service import ok

MINE = "/users/me/recommendations"
SOUTH = "13,40,15,42"
HISTORIES = tastes(48)


@pytest.fixture(scope="module")
def built(_shared_service):
    _shared_service.reset()
    _shared_service.import_frame(visits_of(HISTORIES).with_columns(user=pl.format("u{}", "user")))
    _shared_service.import_frame(pl.DataFrame([described("north museum 11")]), "--kind", "pois")
    _shared_service.recompute()
    return _shared_service


def features(client, path=MINE, **parameters):
    return ok(client.get(path, params=parameters))["features"]


def names(client, path=MINE, **parameters):
    return [feature["properties"]["place"] for feature in features(client, path, **parameters)]


def check_in(client, *places):
    for n, place in enumerate(places):
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(START + 7200 * n))
        ok(client.post("/visits", json={"time": when, **described(place)}))


@pytest.mark.parametrize("method", METHODS)
def test_unvisited_sights_best_first(built, method):
    answer = ok(built.admin.get(f"/users/u1/recommendations?method={method}&limit=1000"))
    found = [feature["properties"] for feature in answer["features"]]
    scores = [properties["score"] for properties in found]
    assert (answer["method"], found[0]["basis"], scores[0]) == (method, method, 1)
    assert scores == sorted(scores, reverse=True)
    assert all(properties["reason"] and properties["role"] == "sight" for properties in found)
    assert not {properties["place"] for properties in found} & set(HISTORIES[1])


def test_filters(built):
    built.sign_up("unseen")
    path = "/users/unseen/recommendations"
    parks = names(built.admin, path, bbox=SOUTH, category="Park", method="popular", limit=4)
    assert len(parks) == 4
    assert all(name.startswith("south park") for name in parks)
    assert not set(parks[:2]) & set(
        names(built.admin, path, bbox=SOUTH, category="park", skip_top=2)
    )
    assert ok(built.admin.get(path, params={"category": "zoo"}))["note"]


def test_from_interests_to_first_visits_with_no_recompute(built):
    newcomer = built.sign_up("newcomer")
    assert "popular places" in ok(newcomer.get(MINE))["fallback"]
    ok(newcomer.patch("/users/me", json={"interests": ["park"]}))
    assert all("park" in name for name in names(newcomer, limit=5))
    ok(newcomer.patch("/users/me", json={"interests": []}))

    assert "north museum 11" in names(newcomer, category="museum", limit=100)
    been = [f"north museum {number}" for number in (0, 1, 2, 3, 11)]
    check_in(newcomer, *been)
    assert ok(newcomer.get(MINE))["fallback"] is None
    assert not set(been) & set(names(newcomer, limit=100))
    assert all("museum" in name for name in names(newcomer, bbox=SOUTH, limit=3))

    with built.transaction() as connection:
        catalogue = read_catalogue(connection)
        weights = personal_weights(catalogue, connection, directory.find(connection, "newcomer").id)
    weight = dict(zip(catalogue.locations["place"], weights, strict=True))
    assert weight["south museum 0"] > weight["south bar 0"] > weight["north museum 0"]


def test_a_stay_in_a_fresh_track_counts_as_a_visit(built):
    walker = built.sign_up("walker")
    first = names(walker, limit=1)[0]
    lon, lat = position(first)
    fixes = pl.DataFrame({"time": START + np.arange(0, 3600, 60), "lon": lon, "lat": lat})
    built.import_frame(fixes, "--user", "walker")
    assert first not in names(walker, limit=100)
    assert ok(walker.get(MINE))["fallback"] is None


def test_a_hidden_location_drops_out_at_once(built):
    path = "/users/u3/recommendations"
    first = features(built.admin, path)[0]["id"]
    ok(built.admin.patch(f"/admin/locations/{first}", json={"hidden": True}))
    assert first not in [feature["id"] for feature in features(built.admin, path, limit=100)]
    ok(built.admin.patch(f"/admin/locations/{first}", json={"hidden": False}))


@pytest.mark.parametrize("route", ["recommendations", "similar"])
def test_only_the_person_or_an_admin_may_ask(built, route):
    assert built.client.get(f"/users/u1/{route}").status_code == 401
    assert built.sign_up(f"nosy-{route}").get(f"/users/u1/{route}").status_code == 403
    assert built.admin.get(f"/users/nobody/{route}").status_code == 404


@pytest.mark.parametrize("query", ["method=best", "skip_top=-1", "limit=0", "bbox=1,2", "top=3"])
def test_bad_parameters(built, query):
    assert built.admin.get(f"/users/u1/recommendations?{query}").status_code == 422


def test_similar_names_only_the_willing_and_the_living(built):
    def similar(client, name="me", **parameters):
        found = ok(client.get(f"/users/{name}/similar", params=parameters))["similar"]
        return [person["name"] for person in found]

    twin = built.sign_up("twin")
    check_in(twin, *HISTORIES[6])
    assert similar(twin) == []
    for measure in ("places", "categories", "cosine"):
        assert "u6" in similar(built.admin, "twin", measure=measure, limit=3)
    assert "u6" not in similar(built.admin, "u6", limit=1000)

    ok(built.admin.patch("/users/u6", json={"public_name": "Six"}))
    eventually(lambda: similar(twin))
    assert similar(twin, limit=1) == ["Six"]
    assert built.admin.delete("/users/u6").is_success
    assert similar(twin) == []
    assert "u6" not in similar(built.admin, "twin", limit=1000)
