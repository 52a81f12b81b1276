"""What must hold after any fault."""

import threading
from contextlib import contextmanager

import httpx
from sqlalchemy import func, select

from app.store import tables
from tests.support.service import Client, ok


def stored(service):
    """How much of each kind of data there is."""
    with service.transaction() as connection:
        counts = {
            table.name: connection.scalar(select(func.count()).select_from(table))
            for table in (tables.users, tables.visits, tables.pois, tables.stays, tables.live_fixes)
        }
        return {**counts, "fixes": connection.scalar(select(func.sum(tables.tracks.c.fixes)))}


def ranking(client):
    """The served build's places, without the ids, which differ between installs."""
    features = ok(client.get("/locations?limit=1000"))["features"]
    return sorted(
        (*f["geometry"]["coordinates"], f["properties"]["visitors"], f["properties"]["visits"])
        for f in features
    )


def upload(service, path, **form):
    with path.open("rb") as file:
        return service.admin.post("/imports", files={"file": file}, data=form)


@contextmanager
def reader(url):
    """Someone who reads all the while. Gives the list of rankings, or errors, that they saw."""
    seen, done = [], threading.Event()

    def read():
        with Client(url) as client:
            while not done.wait(0.05):
                try:
                    seen.append(ranking(client))
                except (AssertionError, httpx.HTTPError) as error:
                    seen.append(error)

    thread = threading.Thread(target=read)
    thread.start()
    try:
        yield seen
    finally:
        done.set()
        thread.join()
