"""Everything that a build is made from, as frames. The data alone decides the rows' order."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from sqlalchemy import ColumnElement, Connection, DateTime, Table, select

from app.arrays import Ints
from app.mining.frames import ENDPOINT, STAYS, STORED_VISITS, ZONES
from app.planning.legs import OWNED_LEGS
from app.records import IS_CURRENT_POI, POIS, SAME_VISIT, conform
from app.store import tables
from app.store.blobs import read_rows
from app.store.bulk import epoch, read_frame
from app.store.database import among

_PEOPLE_AT_ONCE = 100
_ENDPOINTS = pl.Schema({"user": pl.Int32, "time": pl.Float64, "lon": pl.Float64, "lat": pl.Float64})


def stays(connection: Connection, user_ids: Sequence[int] | None = None) -> pl.DataFrame:
    """STAYS with the endpoints of recordings, of `user_ids` or else of everybody."""
    endpoints = _read(connection, tables.endpoints, _ENDPOINTS, user_ids)
    endpoints = endpoints.with_columns(arrive="time", leave="time", kind=pl.lit(ENDPOINT))
    found = [_read(connection, tables.stays, STAYS, user_ids), conform(endpoints, STAYS)]
    return pl.concat(found).sort("user", "arrive", "leave", "lon", "lat")


def legs(connection: Connection) -> pl.DataFrame:
    return _read(connection, tables.legs, OWNED_LEGS).sort("user", "depart")


def visits(connection: Connection) -> pl.DataFrame:
    """Once each, however many files held them."""
    same = ["user", *SAME_VISIT]
    details = [name for name in STORED_VISITS if name not in (*same, "source_id")]
    found = _read(connection, tables.visits, STORED_VISITS)
    found = found.sort(
        *same,
        "photos",
        *details,
        pl.col("source_id").fill_null(0),
        descending=[False] * len(same) + [True] * (len(details) + 1) + [False],
        nulls_last=True,
    )
    return found.filter(pl.struct(same).rle_id().diff().fill_null(1) > 0)


def read_visits_with_ids(connection: Connection, user_ids: Sequence[int]) -> pl.DataFrame:
    """STORED_VISITS with each row's `id`, duplicates included."""
    schema = pl.Schema({"id": pl.Int64(), **STORED_VISITS})
    return _read(connection, tables.visits, schema, user_ids).sort("id")


def pois(connection: Connection) -> pl.DataFrame:
    found = _read(connection, tables.pois, pl.Schema({"id": pl.Int64(), **POIS})).sort("id")
    return found.filter(IS_CURRENT_POI).drop("id").unique().sort(pl.all())


def own_zones(connection: Connection) -> pl.DataFrame:
    users = tables.users
    query = select(users.c.id, users.c.private_zones).where(users.c.private_zones != [])
    rows = [
        (user, zone["lon"], zone["lat"], zone["radius_m"])
        for user, zones in connection.execute(query.order_by(users.c.id))
        for zone in zones
    ]
    return pl.DataFrame(rows, ZONES, orient="row")


def traced_people(connection: Connection) -> list[int]:
    return sorted(connection.scalars(select(tables.traces.c.user_id)))


def cells(connection: Connection, people: Sequence[int]) -> Iterator[tuple[int, Ints]]:
    """The cells that each of these people crossed, a few people at a time."""
    traces = tables.traces.c
    for start in range(0, len(people), _PEOPLE_AT_ONCE):
        some = among(traces.user_id, people[start : start + _PEOPLE_AT_ONCE])
        query = select(traces.user_id, traces.cells).where(some).order_by(traces.user_id)
        for user, crossed in read_rows(connection, query):
            yield user, np.frombuffer(crossed, "<i8").astype(np.int64)


def _read(
    connection: Connection, table: Table, schema: pl.Schema, user_ids: Sequence[int] | None = None
) -> pl.DataFrame:
    def column(name: str) -> ColumnElement[object]:
        stored = table.c["user_id" if name == "user" else name]
        return epoch(stored) if isinstance(stored.type, DateTime) else stored  # type: ignore[return-value]

    query = select(*map(column, schema))
    if user_ids is not None:
        query = query.where(among(table.c.user_id, user_ids))
    return read_frame(connection, query, schema)
