"""Check-ins, photos and tips."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import polars as pl
from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Row,
    Text,
    case,
    cast,
    exists,
    func,
    insert,
    or_,
    select,
    true,
    union_all,
    update,
)

from app.errors import InvalidInput, NotFound
from app.mining.routine import is_own_label
from app.mining.sensitivity import classify_sensitivity
from app.records import CONTENT, HAS_CONTENT, SAME_VISIT, VISITS
from app.store import sharing
from app.store.bulk import copy_in, epoch, read_frame
from app.store.database import among
from app.store.tables import builds, locations, pois, sources, users, visits

_OWN = pl.Schema({name: kind for name, kind in VISITS.items() if name not in ("user", "private")})
_LISTED = [visits.c[name] for name in ("id", *_OWN, "shared", "withheld") if name != "thumbnail"]
_POSITIONS = pl.Schema({"place": pl.String, "lon": pl.Float64, "lat": pl.Float64})
_CATEGORIES = pl.Schema({"place": pl.String, "category": pl.String})

IS_ORIGINAL = visits.c.duplicate_of.is_(None)


def write(connection: Connection, rows: pl.DataFrame) -> None:
    """Store VISITS rows that have a `user_id` and a `source_id` instead of a `user`, unshared."""
    # Rows with an author are screened again, with the rest of the author's data, when shared.
    withheld = HAS_CONTENT & is_own_label(pl.col("name"), pl.col("category"))
    if rows["user_id"].has_nulls():
        withheld |= pl.col("place").is_null() & classify_sensitivity(rows)["is_sensitive"]
    copy_in(connection, visits, rows.drop("private").with_columns(withheld=withheld))


def add(connection: Connection, user_id: int, visit: Mapping[str, Any], *, shared: bool) -> int:
    """Store one visit that came in no file, and return its id."""
    new = insert(visits).values(user_id=user_id, **visit).returning(visits.c.id)
    visit_id: int = connection.execute(new).scalar_one()
    if any(visit.get(name) for name in CONTENT):
        sharing.set_visit_shared(connection, visit_id, shared=shared)
    return visit_id


def get_visit(connection: Connection, visit_id: int) -> Row[Any]:
    return connection.execute(select(*_LISTED).where(visits.c.id == visit_id)).one()


def newest(
    connection: Connection, user_id: int, limit: int, before: int | None
) -> Sequence[Row[Any]]:
    """A person's visits, the last stored first."""
    query = select(*_LISTED).where(visits.c.user_id == user_id, IS_ORIGINAL)
    if before is not None:
        query = query.where(visits.c.id < before)
    return connection.execute(query.order_by(visits.c.id.desc()).limit(limit)).all()


def all_of(connection: Connection, user_id: int) -> pl.DataFrame:
    """A person's VISITS without `user`. What was withdrawn is marked `private`.

    A duplicate is included only if it has details that its original lacks.
    """
    original = visits.alias()
    columns = (epoch(visits.c[n]) if n in ("time", "end_time") else visits.c[n] for n in _OWN)
    details = ("end_time", "name", "category", "activity", "photos")
    has_details = or_(
        *(visits.c[n].is_not(None) & visits.c[n].is_distinct_from(original.c[n]) for n in details)
    )
    query = (
        select(visits.c.id, *columns)
        .outerjoin_from(visits, original, original.c.id == visits.c.duplicate_of)
        .where(visits.c.user_id == user_id, IS_ORIGINAL | has_details)
        .order_by(visits.c.time, visits.c.id)
    )
    rows = read_frame(connection, query, pl.Schema({"id": pl.Int64(), **_OWN}))
    withdrawn_ids = sharing.list_withdrawn(connection, user_id)
    return rows.with_columns(private=pl.col("id").is_in(withdrawn_ids)).drop("id")


def share(connection: Connection, user_id: int, visit_id: int, *, shared: bool) -> None:
    """Share or withdraw the tip and photo of one of the user's visits."""
    query = select(sharing.HAS_CONTENT).where(visits.c.user_id == user_id, visits.c.id == visit_id)
    has_content = connection.scalar(query)
    if has_content is None:
        raise NotFound(f"There is no visit {visit_id} of this person's.")
    if shared and not has_content:
        raise InvalidInput("This visit has no tip or photo to share.")
    sharing.set_visit_shared(connection, visit_id, shared=shared)


def mark_duplicates(connection: Connection, user_ids: Collection[int]) -> None:
    """Set `duplicate_of` on each of these users' rows that repeats another.

    Every file keeps its own rows, so that any import can be undone alone.
    """
    key: list[ColumnElement[Any]] = [
        *visits.c["user_id", *(name for name in SAME_VISIT if name not in ("time", "text"))],
        func.canonical_tip(visits.c.text),
        visits.c.thumbnail.is_(None),
    ]
    is_untimed = visits.c.time.is_(None)
    order = is_untimed, visits.c.shared.desc(), visits.c.share_authority.desc(), visits.c.id
    first_id = func.first_value(visits.c.id)
    # An import strips the time from the later photos of a burst, so such a row matches any time.
    original_id = case(
        (is_untimed, first_id.over(partition_by=key, order_by=order)),
        else_=first_id.over(partition_by=[*key, visits.c.time], order_by=order),
    )
    rows = select(visits.c.id, func.nullif(original_id, visits.c.id).label("duplicate_of"))
    marked = rows.where(among(visits.c.user_id, user_ids)).subquery()
    is_changed = visits.c.duplicate_of.is_distinct_from(marked.c.duplicate_of)
    statement = update(visits).where(visits.c.id == marked.c.id, is_changed)
    connection.execute(statement.values(duplicate_of=marked.c.duplicate_of))


def find_users_with_visits(connection: Connection, user_ids: Collection[int]) -> set[int]:
    has_visits = exists().where(visits.c.user_id == users.c.id)
    return set(
        connection.scalars(select(users.c.id).where(among(users.c.id, user_ids), has_visits))
    )


def read_unpositioned_categories(connection: Connection, places: Sequence[str]) -> pl.DataFrame:
    """`place` and `category` of admins' stored visits that have these ids and no position."""
    query = (
        select(visits.c.place, func.max(visits.c.category))
        .join(sources)
        .where(among(visits.c.place, places), visits.c.lon.is_(None), sources.c.by_admin)
        .group_by(visits.c.place)
    )
    return read_frame(connection, query, _CATEGORIES)


def place_positions(
    connection: Connection, places: Sequence[str], owner: int | None, *, by_admin: bool
) -> pl.DataFrame:
    """Where each known place is: at its POI, or else at one of the owner's visits.

    For an admin, admins' imports count too, and for a user, published locations. Nothing else does,
    so no user can block an import, or probe for the position of an unpublished place.
    """
    wanted = func.unnest(cast(list(places), ARRAY(Text))).table_valued("place").render_derived()
    poi = select(pois.c.lon, pois.c.lat).where(pois.c.place == wanted.c.place)
    is_visible = visits.c.user_id == (owner or 0)
    if by_admin:
        is_visible |= exists().where(sources.c.id == visits.c.source_id, sources.c.by_admin)
    visit = select(visits.c.lon, visits.c.lat).where(
        visits.c.place == wanted.c.place, visits.c.lon.is_not(None), is_visible
    )
    either = poi.order_by(pois.c.id.desc()).limit(1), visit.limit(1)
    found = union_all(*(part.correlate(wanted) for part in either)).limit(1).lateral()
    query = select(wanted.c.place, found.c.lon, found.c.lat).join_from(wanted, found, true())
    positions = read_frame(connection, query, _POSITIONS)
    if by_admin:
        return positions
    published = select(*locations.c[*_POSITIONS]).join(builds)
    published = published.where(builds.c.active, among(locations.c.place, places))
    positions = pl.concat([positions, read_frame(connection, published, _POSITIONS)])
    return positions.unique("place", keep="first")
