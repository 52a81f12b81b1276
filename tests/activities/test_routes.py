"""The routes, on a real API, worker and database."""

import io

import polars as pl
import pytest
from PIL import Image
from sqlalchemy import insert, select, update

from app.store import shared
from app.store.database import transaction
from app.store.tables import users, visits
from tests.activities.builders import at
from tests.support.service import ok

ROUTE = [("museum", "10:00"), ("trattoria", "13:00"), ("bar", "23:00")]
POIS = pl.DataFrame(
    [
        ("museum", "Uffizi", "museum", 11.25, 43.77),
        ("trattoria", "Mario", None, 11.26, 43.77),
        ("bar", "Volume", None, 11.27, 43.77),
    ],
    ["place", "name", "category", "lon", "lat"],
    orient="row",
)


@pytest.fixture
def florence(service):
    """Six people walk one route, each on a day of their own. `ids` holds the places' ids."""
    rows = [
        {
            "user": f"walker{day}",
            "time": at(f"2024-07-0{day} {clock}", "Europe/Rome"),
            "place": place,
            "text": f"Pasta, day {day}" if place == "trattoria" else None,
        }
        for day in range(1, 7)
        for place, clock in ROUTE
    ]
    service.import_frame(POIS)
    service.import_frame(pl.DataFrame(rows), "--share")
    service.recompute()
    features = ok(service.client.get("/locations"))["features"]
    service.ids = {feature["properties"]["place"]: feature["id"] for feature in features}
    return service


def get(service, place, part="", **params):
    return ok(service.client.get(f"/locations/{service.ids[place]}{part}", params=params))


def listed(answer, *names):
    return [tuple(map(feature["properties"].get, names)) for feature in answer["features"]]


def add_visit(connection, **columns):
    connection.execute(insert(visits).values({"shared": True} | columns))


def test_lookups_by_activity_time_and_correlation(florence):
    def top(**params):
        return listed(ok(florence.client.get("/locations", params=params)), "place", "evidence")

    assert top(activity="food") == [("trattoria", "observed")]
    assert top(activity="sightseeing") == [("museum", "inferred")]
    assert top(when="night,summer") == [("bar", None)]
    assert get(florence, "bar")["properties"]["popular_hours"]["hours"][23] == 5

    food = {"name": "food", "score": 1, "evidence": "observed"}
    assert get(florence, "trattoria", "/activities") == {"activities": [food]}
    assert "nothing to go on" in get(florence, "bar", "/activities")["note"]

    def related(place, **params):
        return listed(get(florence, place, "/related", **params), "place", "next", "previous")

    assert related("museum") == [("trattoria", 1, None), ("bar", 0.5, None)]
    assert related("trattoria", direction="previous") == [("museum", None, 1)]
    assert "Fewer than 5" in get(florence, "bar", "/related", direction="next")["note"]
    ok(florence.admin.patch(f"/admin/locations/{florence.ids['trattoria']}", json={"hidden": True}))
    assert related("museum") == [("bar", 1, None)]


def test_tips_and_photos_act_at_once_and_name_nobody(florence):
    def tips(place, **params):
        return [tip["text"] for tip in get(florence, place, "/tips", **params)["tips"]]

    assert get(florence, "trattoria", "/tips", limit=1) == {
        "tips": [{"text": "Pasta, day 6", "month": "2024-07"}]
    }
    florence.ids["area"] = get(florence, "trattoria")["properties"]["parent"]
    assert tips("area") == tips("trattoria")

    with florence.transaction() as connection:
        author = connection.scalar(select(users.c.id).where(users.c.name == "walker6"))
        add_visit(connection, place="museum", text="Bare tip")
        for _ in range(2):
            add_visit(connection, user_id=author, lon=11.2503, lat=43.77, text="By position")
        add_visit(connection, user_id=author, place="museum", text="Diary", shared=False)
        add_visit(connection, user_id=author, place="next door", lon=11.25, lat=43.77, text="No")
        add_visit(connection, user_id=author, place="museum", thumbnail=b"jpeg")
        add_visit(connection, user_id=author, place="museum", photo_url="https://x.example/1.jpg")
    assert tips("museum") == ["By position", "Bare tip"]
    (photo,) = get(florence, "museum", "/photos")["photos"]
    assert florence.client.get(photo["url"]).content == b"jpeg"

    with florence.transaction() as connection:
        zones = [{"lon": 11.25, "lat": 43.77, "radius_m": 100}]
        connection.execute(update(users).where(users.c.id == author).values(private_zones=zones))
    assert tips("museum") == ["Bare tip"]
    assert len(tips("trattoria")) == 6
    assert get(florence, "museum", "/photos")["photos"] == []
    assert florence.client.get(photo["url"]).status_code == 404


def test_links_are_shown_only_from_listed_hosts(database):
    listed_links = ["https://Photos.example/1", "https://a.b.cdn.example/1"]
    others = ["https://photos.example.other.example/1", "https://photos.example@other.example/1"]
    others += ["https://photosxexample/1", "https://other.example/.cdn.example/"]
    with transaction() as connection:
        for link in listed_links + others:
            add_visit(connection, lon=-179.9999, lat=0, photo_url=link)
        spots = [shared.Spot(None, 179.9999, 0, 100)]
        found = shared.photos(connection, spots, ["photos.example", "*.cdn.example"], 10)
    assert {photo.link for photo in found} == set(listed_links)


def test_without_a_build_the_words_are_known_and_tiles_are_clear(service):
    assert {"name": "food"} in ok(service.client.get("/activities"))["activities"]
    for name, valid in [("activity", "nightlife"), ("when", "weekend")]:
        refusal = service.client.get("/locations", params={name: "knitting"})
        assert refusal.status_code == 422
        assert valid in refusal.json()["detail"]
    for part in ("activities", "related", "tips", "photos"):
        assert service.client.get(f"/locations/1/{part}").status_code == 404
    tile = Image.open(io.BytesIO(service.client.get("/tiles/paths/0/0/0.png").content))
    assert tile.convert("RGBA").getchannel("A").getbbox() is None
    assert service.client.get("/tiles/paths/1/2/0.png").status_code == 404
    assert service.client.get("/tiles/paths/99/0/0.png").status_code == 422


def test_the_simulated_city_has_paths(city):
    tile = Image.open(io.BytesIO(city.client.get("/tiles/paths/12/2190/1522.png").content))
    assert tile.convert("RGBA").getchannel("A").getbbox()
