"""What was found in each person's fixes: their stays, legs, endpoints and crossed cells."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl
from sqlalchemy import Connection, Row, delete, func, literal, or_, select
from sqlalchemy.dialects.postgresql import insert

from app.arrays import Ints
from app.store.blobs import write_rows
from app.store.bulk import copy_in, epoch
from app.store.database import among
from app.store.tables import endpoints, legs, live_fixes, stays, traces, tracks, users


class Trace(NamedTuple):
    stays: pl.DataFrame
    legs: pl.DataFrame
    endpoints: pl.DataFrame
    cells: Ints


def stale(
    connection: Connection, method: str, user_ids: Sequence[int] | None = None
) -> dict[int, int]:
    """The id and number of fixes of everyone whose fixes or `method` changed since their trace."""
    stored = select(func.coalesce(func.sum(tracks.c.fixes), 0)).where(
        tracks.c.user_id == users.c.id
    )
    live = select(func.count()).where(live_fixes.c.user_id == users.c.id)
    query = (
        select(users.c.id, stored.scalar_subquery() + live.scalar_subquery())
        .outerjoin(traces)
        .where(
            or_(
                func.coalesce(traces.c.fixes_version, 0) < users.c.fixes_version,
                traces.c.method != method,
            )
        )
        .order_by(users.c.id)
    )
    if user_ids is not None:
        query = query.where(among(users.c.id, user_ids))
    return {user_id: int(fixes) for user_id, fixes in connection.execute(query)}


def claim(connection: Connection, user_ids: Collection[int], method: str) -> dict[int, int]:
    """Those whose trace is stale, with their versions. The caller must `write` before it commits.

    Until then a second claim, and a person's deletion, wait. A version is noted before any fix is
    read, so a fix that arrives meanwhile leaves the trace stale again.
    """
    people = (
        select(users.c.id, users.c.fixes_version, literal(method), literal(b""))
        .where(among(users.c.id, user_ids), users.c.fixes_version > 0)
        .order_by(users.c.id)  # so that two claims never wait for each other
        .with_for_update(read=True, key_share=True)
    )
    new = insert(traces).from_select(list(traces.c), people)
    claimed = new.on_conflict_do_update(
        index_elements=[traces.c.user_id],
        set_={"fixes_version": new.excluded.fixes_version},
        where=or_(traces.c.fixes_version < new.excluded.fixes_version, traces.c.method != method),
    )
    versions = claimed.returning(traces.c.user_id, traces.c.fixes_version)
    return dict(connection.execute(versions).all())


def write(
    connection: Connection, claimed: Mapping[int, int], method: str, found: Mapping[int, Trace]
) -> None:
    """Replace the traces of the claimed people."""
    for table in (stays, legs, endpoints, traces):
        connection.execute(delete(table).where(among(table.c.user_id, claimed)))
    for table in (stays, legs, endpoints):
        frames = [getattr(trace, table.name) for trace in found.values()]
        owners = np.repeat(list(found), [len(frame) for frame in frames])
        copy_in(connection, table, pl.concat(frames).with_columns(user_id=owners))
    rows = (
        (user, claimed[user], method, trace.cells.astype("<i8").tobytes())
        for user, trace in found.items()
    )
    write_rows(connection, traces, traces.c.keys(), rows)


def stays_of(
    connection: Connection, user_id: int, limit: int, before: datetime | None
) -> Sequence[Row[datetime, datetime, float, float]]:
    """A person's stay points, the latest first."""
    query = select(stays.c.arrive, stays.c.leave, stays.c.lon, stays.c.lat)
    query = query.where(stays.c.user_id == user_id, stays.c.kind == "stay")
    if before is not None:
        query = query.where(epoch(stays.c.arrive) < before.timestamp())
    return connection.execute(query.order_by(stays.c.arrive.desc()).limit(limit)).all()
