"""Keeping each person's stays, legs and crossed cells in step with their fixes."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from app.ingest.batching import people_in_batches
from app.ingest.merging import merge
from app.mining.paths import crossed_cells
from app.mining.stays import find_endpoints, find_stays
from app.planning.legs import find_legs
from app.records import Track
from app.settings import settings
from app.store import traces, tracks
from app.store.runs import Run

# Raise this with any change to what is found in a track, and everyone is traced again.
_CODE_VERSION = 2


def stale_batches(
    connection: Connection, user_ids: Sequence[int] | None = None
) -> list[Sequence[int]]:
    """Those of `user_ids`, or else of everybody, who need a `refresh`."""
    fixes = traces.stale(connection, _method(), user_ids)
    return people_in_batches(list(fixes), list(fixes.values()))


def refresh(connection: Connection, *user_ids: int) -> None:
    """Trace people again if their fixes, or the way that stays are found, have changed."""
    if claimed := traces.claim(connection, user_ids, _method()):
        tracks.compact(connection, claimed)
        found = {user: _trace(runs) for user, runs in tracks.read(connection, claimed).items()}
        traces.write(connection, claimed, _method(), found)


def warm() -> None:
    """Load the kernels, so that no request waits for them."""
    _trace([Run.of(None, Track(*np.ones((3, 1))))])


def _trace(runs: list[Run]) -> traces.Trace:
    track = merge(runs).track
    stays = find_stays(track, settings().stay_radius_m, settings().stay_minutes)
    endpoints = find_endpoints(track).select("lon", "lat", time="arrive")
    return traces.Trace(stays, find_legs(track, stays), endpoints, crossed_cells(track))


def _method() -> str:
    return f"{_CODE_VERSION}: {settings().stay_radius_m:g} m, {settings().stay_minutes:g} min"
