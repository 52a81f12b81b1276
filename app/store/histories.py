"""One person's stays and visits, for their own recommendations, and their peers' names."""

from functools import cache
from typing import Any

import polars as pl
from sqlalchemy import (
    CompoundSelect,
    Connection,
    Row,
    Text,
    bindparam,
    cast,
    func,
    literal,
    null,
    select,
    true,
    union_all,
)

from app.recommend.folding import OWN_EVENTS
from app.store.bulk import epoch
from app.store.tables import pois, stays, users, visits
from app.store.visits import IS_ORIGINAL


def events_of(connection: Connection, user_id: int) -> pl.DataFrame:
    """OWN_EVENTS. A visit takes its POI's position, and its category if it has none."""
    rows = connection.execute(_events(), {"user_id": user_id})
    return pl.DataFrame(list(map(tuple, rows)), OWN_EVENTS, orient="row")


def accounts(connection: Connection, user_ids: list[int]) -> dict[int, Row[Any]]:
    """The `name` and `public_name` of those who still have an account."""
    query = select(users.c.id, users.c.name, users.c.public_name).where(users.c.id.in_(user_ids))
    return {row.id: row for row in connection.execute(query)}


@cache
def _events() -> CompoundSelect[*tuple[Any, ...]]:
    listed = select(*pois.c["lon", "lat", "name", "category"]).where(pois.c.place == visits.c.place)
    # By -id, or a planner without statistics walks the whole primary key for each visit.
    poi = listed.order_by(-pois.c.id).limit(1).lateral()
    lon = func.coalesce(poi.c.lon, visits.c.lon)
    visited = (
        select(
            epoch(visits.c.time).label("arrive"),
            epoch(func.greatest(visits.c.time, visits.c.end_time)).label("leave"),
            lon.label("lon"),
            func.coalesce(poi.c.lat, visits.c.lat),
            visits.c.place,
            func.coalesce(visits.c.category, poi.c.category),
            func.coalesce(visits.c.photos, 0),
            func.coalesce(visits.c.name, poi.c.name),
        )
        .outerjoin_from(visits, poi, true())
        .where(visits.c.user_id == bindparam("user_id"), visits.c.time.is_not(None))
        .where(lon.is_not(None), IS_ORIGINAL)
    )
    stayed = select(
        epoch(stays.c.arrive),
        epoch(stays.c.leave),
        stays.c.lon,
        stays.c.lat,
        cast(null(), Text),
        cast(null(), Text),
        literal(0),
        cast(null(), Text),
    ).where(stays.c.user_id == bindparam("user_id"))
    return union_all(visited, stayed).order_by("arrive", "leave", "lon")
