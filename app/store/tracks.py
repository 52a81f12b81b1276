"""People's fixes: immutable runs, and live fixes that wait to join them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, delete, select, text

from app.records import Track
from app.store.blobs import read_rows, write_rows
from app.store.bulk import epoch
from app.store.database import among
from app.store.runs import Run
from app.store.tables import live_fixes, tracks

_RUN = ("device", "fixes", "points", "accuracy_m")

# One statement, since a phone waits for it.
_ADD_LIVE = text("""
    WITH person AS (
        UPDATE users SET data_version = data_version + 1, fixes_version = fixes_version + 1
        WHERE id = :user_id RETURNING id
    )
    INSERT INTO live_fixes (user_id, time, lon, lat, accuracy_m, device)
    SELECT person.id, to_timestamp(time), lon, lat, accuracy_m, device
    FROM person, unnest(
        CAST(:time AS float8[]), CAST(:lon AS float8[]), CAST(:lat AS float8[]),
        CAST(:accuracy_m AS real[]), CAST(:device AS text[])
    ) AS fix (time, lon, lat, accuracy_m, device)
""")


class LiveFix(NamedTuple):
    time: float
    lon: float
    lat: float
    accuracy_m: float | None
    device: str | None


def write(connection: Connection, runs: Iterable[tuple[int, int | None, Run]]) -> None:
    """Store runs, each with the ids of its person and its source."""
    rows = ((user_id, source_id, *run) for user_id, source_id, run in runs)
    write_rows(connection, tracks, ("user_id", "source_id", *_RUN), rows)


def read(connection: Connection, user_ids: Collection[int]) -> dict[int, list[Run]]:
    """Each person's runs, oldest import first. Live fixes are among them after `compact`."""
    query = select(*tracks.c["user_id", *_RUN]).where(among(tracks.c.user_id, user_ids))
    runs: dict[int, list[Run]] = {user_id: [] for user_id in user_ids}
    for user_id, *run in read_rows(connection, query.order_by(tracks.c.user_id, tracks.c.id)):
        runs[user_id].append(Run(*run))
    return runs


def add_live(connection: Connection, user_id: int, fixes: Sequence[LiveFix]) -> None:
    """Store a tracker's fixes, and raise the person's versions."""
    columns = {name: [getattr(fix, name) for fix in fixes] for name in LiveFix._fields}
    connection.execute(_ADD_LIVE, {"user_id": user_id, **columns})


def compact(connection: Connection, user_ids: Collection[int]) -> None:
    """Turn these people's live fixes into runs."""
    fix = live_fixes.c
    fields = fix.id, fix.user_id, fix.device, epoch(fix.time), fix.lon, fix.lat, fix.accuracy_m
    taken = delete(live_fixes).where(among(fix.user_id, user_ids)).returning(*fields)
    by_device: dict[tuple[Any, Any], list[Any]] = defaultdict(list)
    for _, user_id, device, *values in sorted(map(tuple, connection.execute(taken))):
        by_device[user_id, device].append(values)
    runs = []
    for (user_id, device), rows in by_device.items():
        *columns, accuracy_m = np.array(rows, np.float64).T.copy()
        runs.append((user_id, None, Run.of(device, Track(*columns), accuracy_m)))
    if runs:
        write(connection, runs)
