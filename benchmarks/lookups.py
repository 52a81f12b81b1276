"""The map's lookups on one API process, beside a plain PostGIS route, idle and under other work."""

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx

from app.embedded.servers import available, configured
from app.settings import settings
from benchmarks.common import Row
from benchmarks.installs import Install, free_port, new_york
from benchmarks.load import load, places, random_views


@contextmanager
def peer(install: Install) -> Iterator[str]:
    with configured({"TRODDEN_HOME": install.env["TRODDEN_HOME"]}), available():
        env = {**install.env, "TRODDEN_DATABASE_URL": str(settings().database_url)}
    port = free_port()
    options = ["--port", str(port), "--no-access-log", "--log-level", "warning"]
    command = [sys.executable, "-m", "uvicorn", "benchmarks.peer_api:app", *options]
    with subprocess.Popen(command, env=env) as server:
        try:
            for _ in range(100):
                with suppress(httpx.ConnectError):
                    httpx.get(f"http://127.0.0.1:{port}/")
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def rows() -> Iterator[Row]:
    yield Row("**Lookups**", "**Rate; 99th percentile; answer**")
    with new_york() as install:
        url, views = install.url, random_views(install.url)
        ids = [place["id"] for place in places(url)]
        locations = [f"/locations?bbox={view}" for view in views]
        with peer(install) as peer_url:
            plain = load(peer_url, locations)
        routes = {"/locations": locations}
        for extra in ("activity=food", "when=evening"):
            routes[f"/locations?{extra}"] = [f"{path}&{extra}" for path in locations]
        for route in ("/experts", "/sequences"):
            routes[route] = [f"{route}?bbox={view}" for view in views]
        for part in ("activities", "related"):
            routes[f"/locations/{{id}}/{part}"] = [f"/locations/{id}/{part}" for id in ids]
        idle = {route: load(url, paths) for route, paths in routes.items()}
        for route, found in idle.items():
            yield found.beside(f"`{route}`", "one box query", plain)

        trips = [f"/itinerary?start={id}&duration_minutes=480" for id in ids]
        with ThreadPoolExecutor() as pool:
            planning = pool.submit(load, url, trips, 15, 4)
            recomputing = pool.submit(install.run, "recompute")
            busy = load(url, locations, 15)
            recomputing.result()
        work = (
            f"`/locations`, with a recompute and {planning.result().per_second:.0f} itineraries/s"
        )
        yield busy.beside(work, "itself, idle", idle["/locations"])
