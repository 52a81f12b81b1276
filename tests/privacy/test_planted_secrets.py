"""Seeded random cities with planted secrets, none of which any public route or tile reveals."""

import json
import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl
import pytest

from app.geo import distance_m
from tests.privacy.factories import (
    has_path,
    list_places,
    list_tips,
    make_poi,
    make_position,
    make_time,
    make_track,
)
from tests.support.service import ok

SECRET = "secret"  # in every name and text that must not be public
SECRET_RADIUS_M = 300


@dataclass
class RandomCity:
    rng: np.random.Generator
    tracks: list = field(default_factory=list)
    tips: list = field(default_factory=list)
    pois: list = field(default_factory=list)
    zones: dict = field(default_factory=dict)
    secret_positions: list = field(default_factory=list)
    user_count: int = 0

    def __post_init__(self):
        grid = self.rng.permutation(list(np.ndindex(4, 4))) * 1500 + self.rng.uniform(
            0, 300, (16, 2)
        )
        self._free_positions = [make_position(*point) for point in grid]
        self.sights = [self._free_positions.pop() for _ in range(3)]
        self.pois.append(make_poi("museum", self.sights[0], "museum"))
        for sight in self.sights:
            self.add_visitors(sight, 10)
        planters = [self.plant_home, self.plant_block, self.plant_zone, self.plant_sensitive_poi]
        for plant in [*planters, *self.rng.choice(planters, 2)]:
            self.secret_positions.append(self._free_positions.pop())
            plant(self.secret_positions[-1])

    def add_user(self):
        self.user_count += 1
        return f"{SECRET}-user-{self.user_count}"

    def draw_time(self, day, first_hour, last_hour):
        return make_time(day, self.rng.uniform(first_hour, last_hour))

    def add_visitors(self, position, user_count):
        """Each walks there from a sight on a random day, and shares a tip from there."""
        origin = self.sights[self.sights[0] == position]
        users = [self.add_user() for _ in range(user_count)]
        for user in users:
            time = self.draw_time(self.rng.integers(60), 8, 12)
            stops = (origin, 0.7), (position, self.rng.uniform(0.7, 2)), (origin, 0)
            self.tracks.append(make_track(user, time, *stops))
            self.add_tip(user, time, position, "public" if position in self.sights else SECRET)
        return users

    def add_tip(self, user, time, position, word):
        text = f"{word} tip {len(self.tips)}"
        self.tips.append(
            {"user": user, "time": time, "lon": position[0], "lat": position[1], "text": text}
        )

    def plant_home(self, door):
        host = self.add_user()
        for day in range(self.rng.integers(3, 30)):
            self.tracks.append(make_track(host, self.draw_time(day, 21, 23), (door, 9)))
        self.add_tip(host, make_time(1, 20), door, SECRET)
        self.add_visitors(door, self.rng.integers(5, 10))

    def plant_block(self, door):
        """Residents whose trackers are off at night."""
        for _ in range(self.rng.integers(5, 8)):
            user = self.add_user()
            for day in range(self.rng.integers(2, 6)):
                stops = (door, 0.5), (self.sights[1], 0), (door, 7)
                self.tracks.append(make_track(user, self.draw_time(day, 8, 9), *stops))

    def plant_zone(self, center):
        for user in self.add_visitors(center, self.rng.integers(5, 12))[4:]:
            radius_m = self.rng.uniform(50, 600)
            self.zones[user] = {"lon": center[0], "lat": center[1], "radius_m": radius_m}

    def plant_sensitive_poi(self, position):
        category = self.rng.choice(["clinic", "social facility", "school", "prison", "mosque"])
        self.pois.append(make_poi(f"{SECRET}-{len(self.pois)}", position, str(category)))
        self.add_visitors(position, self.rng.integers(5, 15))


def withdraw_random_tips(service, city, tips):
    """Withdraw some public tips, and import them again in a longer file. Returns their texts."""
    withdrawn = tips.filter(pl.col("text").str.starts_with("public")).sample(
        6, seed=city.user_count
    )
    for user in withdrawn["user"]:
        (visit,) = ok(service.admin.get(f"/users/{user}/visits"))["visits"]
        ok(service.admin.patch(f"/users/{user}/visits/{visit['id']}", json={"shared": False}))
    service.import_frame(
        pl.concat([tips, tips.head(1).with_columns(text=pl.lit("more"))]), "--share"
    )
    return withdrawn["text"].to_list()


def crawl_public_routes(service, city):
    """The JSON of every keyless GET route, and of a newcomer's recommendations."""
    newcomer = service.sign_up("newcomer")
    ok(newcomer.post("/visits", json={"place": "museum"}))
    urls = ["/about", *(f"/locations?limit=1000&level={level}" for level in range(2, 6))]
    ids = [f["id"] for url in urls[1:] for f in ok(service.client.get(url))["features"]]
    for path, methods in ok(service.client.get("/openapi.json"))["paths"].items():
        is_keyless = "get" in methods and "security" not in methods["get"]
        if is_keyless and not re.search(r"^/(tiles|itinerary|ingest)|nearby|\.jpg", path):
            urls += {path.replace("{id}", str(location_id)) for location_id in ids}
    for lon, lat in city.secret_positions:
        urls.append(f"/locations/nearby?at={lon},{lat}&radius_m=5000")
        urls.append(f"/experts?bbox={lon - 0.02},{lat - 0.02},{lon + 0.02},{lat + 0.02}")
    urls += [f"/itinerary?start={lon},{lat}&duration_minutes=900" for lon, lat in city.sights]
    answers = {url: ok(service.client.get(url)) for url in urls}
    for method in ("auto", "user_cf", "slope_one", "crmf", "popular"):
        answers[method] = ok(newcomer.get(f"/users/me/recommendations?method={method}&limit=100"))
    return answers | {"similar": ok(newcomer.get("/users/me/similar"))}


def iter_place_positions(value):
    """The positions of the level 5 locations anywhere in a JSON value."""
    if isinstance(value, dict):
        if value.get("type") == "Feature" and value["properties"].get("level") == 5:
            yield value["geometry"]["coordinates"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from iter_place_positions(item)


@pytest.mark.parametrize("seed", range(4))
def test_public_routes_and_tiles_reveal_no_planted_secret(service, seed):
    city = RandomCity(np.random.default_rng(seed))
    tips = pl.DataFrame(city.tips)
    service.import_frame(pl.concat(city.pois))
    service.import_frame(pl.concat(city.tracks))
    service.import_frame(tips, "--share")
    for user, zone in city.zones.items():
        ok(service.admin.patch(f"/users/{user}", json={"private_zones": [zone]}))
    withdrawn_texts = withdraw_random_tips(service, city, tips)
    service.recompute()

    for url, answer in crawl_public_routes(service, city).items():
        text = json.dumps(answer)
        assert SECRET not in text.lower(), url
        assert not [tip for tip in withdrawn_texts if f'"{tip}"' in text], url
        for position in iter_place_positions(answer):
            distances_m = [distance_m(*position, *secret) for secret in city.secret_positions]
            assert min(distances_m) > SECRET_RADIUS_M, url
    assert not [position for position in city.secret_positions if is_path_end(service, position)]

    places = list_places(service)
    for place in places:
        assert min(distance_m(*place["position"], *sight) for sight in city.sights) < 250
    shown = [tip for place in places for tip in list_tips(service, place["id"])]
    assert sum(tip.startswith("public") for tip in shown) == 30 - len(withdrawn_texts)
    assert has_path(service, city.sights[2])


def is_path_end(service, position):
    """Whether a path comes up to `position` and does not go on: passers-by reveal nothing."""
    if not has_path(service, position):
        return False
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    ring = position + 0.005 * np.column_stack([np.cos(angles) * 1.28, np.sin(angles)])
    is_crossed = np.array([has_path(service, point, radius_m=90) for point in ring])
    return np.count_nonzero(is_crossed & ~np.roll(is_crossed, 1)) < 2
