"""How long one caller waits for the other routes, on Gowalla's New York."""

from collections.abc import Iterator
from typing import get_args

import httpx
import numpy as np

from app.planning.query import Objective
from app.recommend.model import Method
from benchmarks.common import Row, duration
from benchmarks.installs import Install, new_york
from benchmarks.load import places, waits

_REQUESTS = 200


def requests(install: Install) -> Iterator[tuple[str, list[str]]]:
    random = np.random.default_rng(0)
    ids = random.choice([place["id"] for place in places(install.url)], (_REQUESTS, 2))
    minutes = random.integers(120, 721, _REQUESTS)
    trips = [
        f"/itinerary?start={start}&destination={end}&duration_minutes={budget}"
        for (start, end), budget in zip(ids, minutes, strict=True)
    ]
    for extra in (*(f"objective={name}" for name in get_args(Objective)), "stops=3"):
        yield f"/itinerary?{extra}", [f"{trip}&{extra}" for trip in trips]
    yield "/itinerary?depart_at", [f"{trip}&depart_at=2027-05-04T09:00" for trip in trips]

    listed = httpx.get(f"{install.url}/admin/users?limit=1000", headers=install.admin).json()
    people = random.choice([person["name"] for person in listed["users"]], _REQUESTS)
    for route in (*(f"recommendations?method={name}" for name in get_args(Method)), "similar"):
        yield f"/users/…/{route}", [f"/users/{name}/{route}" for name in people]
    for part in ("", "/tips"):
        yield f"/locations/…{part}", [f"/locations/{id}{part}" for id, _ in ids]
    yield "/locations?q", [f"/locations?q={word}" for word in ("park", "st", "museum of")] * 50
    yield (
        "/tiles/paths",
        [f"/tiles/paths/12/{1200 + n % 15}/{1530 + n // 15}.png" for n in range(200)],
    )


def rows() -> Iterator[Row]:
    yield Row("**Other routes, one caller**", "**First; median; 95th percentile**")
    with new_york() as install, httpx.Client(base_url=install.url, headers=install.admin) as client:
        for name, paths in requests(install):
            seconds = waits(client, paths)
            figures = seconds[0], *np.percentile(seconds, [50, 95])
            yield Row(f"`{name}`", "; ".join(map(duration, figures)))
