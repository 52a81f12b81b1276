"""The tips and photos that people chose to share.

They are read live, so that sharing, hiding and a new private zone all act at once. Nothing that
is returned tells who shared what, or links two things to one person.
"""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Row,
    Select,
    and_,
    case,
    column,
    exists,
    false,
    func,
    or_,
    select,
    true,
)

from app.geo import METRES_PER_DEGREE
from app.mining.events import MAX_VENUE_DISTANCE_M
from app.mining.frames import MAX_VISITS_PER_USER
from app.store.tables import install, users, visits
from app.store.visits import IS_ORIGINAL


class Spot(NamedTuple):
    """A place. Visits belong to it by its `place` id or, if they have none, by its circle."""

    place: str | None
    lon: float
    lat: float
    radius_m: float
    """0 for a POI without visitors, which has only the check-ins that were posted for it."""


def tips(connection: Connection, spots: Sequence[Spot], limit: int) -> Sequence[Row[Any]]:
    """Newest first: `text`, with `time`, `place`, `lon` and `lat`."""
    query = select(visits.c.text).where(visits.c.text != "")
    return _newest(connection, query, spots, limit)


def photos(
    connection: Connection, spots: Sequence[Spot], hosts: Sequence[str], limit: int
) -> Sequence[Row[Any]]:
    """The same, with a stored thumbnail's `key` or a `link` to one of `hosts`."""
    stored, listed = visits.c.thumbnail.is_not(None), _is_on(hosts)
    query = select(
        case((stored, _key())).label("key"),
        case((listed, visits.c.photo_url)).label("link"),
        visits.c.text,
    )
    return _newest(connection, query.where(stored | listed), spots, limit)


def thumbnail(connection: Connection, spots: Sequence[Spot], key: str) -> bytes | None:
    query = select(visits.c.thumbnail).where(visits.c.thumbnail.is_not(None), _key() == key)
    return next((row.thumbnail for row in _newest(connection, query, spots, 1)), None)


def _newest(
    connection: Connection, query: Select[*tuple[Any, ...]], spots: Sequence[Spot], limit: int
) -> Sequence[Row[Any]]:
    """What is shared at the spots, unless it or a spot is in one of its author's private zones.

    An author's items after their newest few come last, so that no one author fills a page.
    """
    newest_first = visits.c.time.desc().nulls_last(), visits.c.id.desc()
    author_rank = func.row_number().over(partition_by=visits.c.user_id, order_by=newest_first)
    is_surplus = (visits.c.user_id.is_not(None) & (author_rank > MAX_VISITS_PER_USER)).label(
        "surplus"
    )
    there = (
        query.add_columns(*visits.c["time", "place", "lon", "lat", "position", "user_id", "id"])
        .add_columns(is_surplus)
        .where(visits.c.shared, ~visits.c.withheld, IS_ORIGINAL, or_(false(), *map(_is_at, spots)))
        .order_by(is_surplus, *newest_first)
        .offset(0)  # so that zones are checked after the sort, and only until the limit
        .subquery()
    )
    zone = (
        func.jsonb_to_recordset(users.c.private_zones)
        .table_valued(*(column(name, Double) for name in ("lon", "lat", "radius_m")))
        .render_derived(with_types=True)
    )
    centre = func.ST_Point(zone.c.lon, zone.c.lat, 4326)
    points = [there.c.position, *(func.ST_Point(spot.lon, spot.lat, 4326) for spot in spots)]
    apart_m = func.least(*(func.ST_DistanceSphere(centre, point) for point in points))
    private = (
        exists()
        .select_from(users.join(zone, true()))
        .where(users.c.id == there.c.user_id, apart_m <= zone.c.radius_m)
    )
    public = select(*(c for c in there.c if c.name not in ("position", "user_id", "id", "surplus")))
    newest = public.where(~private).order_by(
        there.c.surplus, there.c.time.desc().nulls_last(), there.c.id.desc()
    )
    return connection.execute(newest.limit(limit)).all()


def _is_at(spot: Spot) -> ColumnElement[bool]:
    north = spot.radius_m / METRES_PER_DEGREE
    east = north / math.cos(math.radians(spot.lat))
    wrapped = [lon for lon in (spot.lon - 360, spot.lon, spot.lon + 360) if abs(lon) < 180 + east]
    boxes = [func.ST_Expand(func.ST_Point(lon, spot.lat, 4326), east, north) for lon in wrapped]
    near = and_(visits.c.place.is_(None), or_(*map(visits.c.position.bool_op("&&"), boxes)))
    if not spot.radius_m:
        near &= visits.c.source_id.is_(None) if spot.place is None else false()
    if spot.place is None:
        return near
    offset_m = func.ST_DistanceSphere(visits.c.position, func.ST_Point(spot.lon, spot.lat, 4326))
    return near | (
        (visits.c.place == spot.place) & (func.coalesce(offset_m, 0) <= MAX_VENUE_DISTANCE_M)
    )


def _key() -> ColumnElement[str]:
    """Visits' own ids run in sequence, and would link one person's photos across places."""
    return func.md5(func.concat(select(install.c.secret).scalar_subquery(), visits.c.id))


def _is_on(hosts: Sequence[str]) -> ColumnElement[bool]:
    """The photo's link is to one of the hosts, where "*.example.com" is any host under that one."""
    bare = (host.split("://")[-1].rstrip("/") for host in hosts)
    names = "|".join(re.escape(host).replace(r"\*", "[a-z0-9.-]+") for host in bare)
    return visits.c.photo_url.regexp_match(f"^https?://({names})/", "i") if hosts else false()
