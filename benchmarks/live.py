"""Live fixes: 50 phones post as fast as one API process stores and acknowledges them."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection
from itertools import chain

import httpx
import numpy as np

from benchmarks.common import Row, duration
from benchmarks.installs import fresh_install

PHONES = 50
SECONDS = 5

Post = tuple[str, str]  # a path and a body


def owntracks(now: float) -> Post:
    fix = {"_type": "location", "lat": 41.9, "lon": 12.5, "tst": now, "acc": 8}
    return "/ingest/owntracks", json.dumps(fix)


def osmand(now: float) -> Post:
    return f"/ingest/osmand?lat=41.9&lon=12.5&timestamp={now}&accuracy=8", ""


def overland(now: float) -> Post:
    point = {"type": "Point", "coordinates": [12.5, 41.9]}
    features = [{"geometry": point, "properties": {"timestamp": now - age}} for age in range(200)]
    return "/ingest/overland", json.dumps({"locations": features})


def rows() -> Iterator[Row]:
    yield Row(f"**Live fixes from {PHONES} phones**", "**Posts; 99th percentile**")
    apps = {"OwnTracks": owntracks, "OsmAnd": osmand, "Overland, 200 fixes a post": overland}
    with fresh_install() as install:
        with httpx.Client(base_url=install.url, headers=install.admin) as admin:
            keys = [admin.post("/users", json={"name": f"phone-{n}"}) for n in range(PHONES)]
        for name, post in apps.items():
            start = time.perf_counter()
            phone = partial(_phone, install.url, post, start + SECONDS)
            with ThreadPoolExecutor(PHONES) as pool:
                waits = list(chain(*pool.map(phone, (key.json()["key"] for key in keys))))
            rate = len(waits) / (time.perf_counter() - start)
            yield Row(name, f"{rate:,.0f}/s; {duration(np.percentile(waits, 99))}")


def _phone(url: str, post: Callable[[float], Post], until: float, key: str) -> list[float]:
    """Seconds to each reply."""
    waits = []
    path, body = post(time.time())
    with closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        while (sent := time.perf_counter()) < until:
            connection.request("POST", path, body.encode(), {"Authorization": f"Bearer {key}"})
            reply = connection.getresponse()
            text = reply.read()
            if reply.status != HTTPStatus.OK:
                raise SystemExit(f"{path}: {text.decode()}")
            waits.append(time.perf_counter() - sent)
    return waits
