"""Looking people up, and counting what is stored."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from app.store.database import Record
from app.store.tables import imports, live_fixes, pois, stays, tracks, users, visits
from app.store.visits import IS_ORIGINAL


def find(connection: Connection, name: str) -> Record | None:
    query = select(users.c.id, users.c.name, users.c.app_key_id).where(users.c.name == name)
    return connection.execute(query).first()


def public_names(connection: Connection) -> dict[int, str]:
    query = select(users.c.id, users.c.public_name).where(users.c.public_name.is_not(None))
    return dict(connection.execute(query).all())


def everybody(connection: Connection) -> frozenset[int]:
    return frozenset(connection.scalars(select(users.c.id)))


def search(connection: Connection, part: str, after: str, limit: int) -> Sequence[Record]:
    """People by name, with how much each has stored."""
    fixes = select(func.coalesce(func.sum(tracks.c.fixes), 0)).where(tracks.c.user_id == users.c.id)
    live = select(func.count()).where(live_fixes.c.user_id == users.c.id)
    visited = select(func.count()).where(visits.c.user_id == users.c.id, IS_ORIGINAL)
    query = select(
        *users.c["name", "public_name", "created_at"],
        (fixes.scalar_subquery() + live.scalar_subquery()).label("fixes"),
        visited.scalar_subquery().label("visits"),
    ).where(users.c.name.icontains(part, autoescape=True), users.c.name > after)
    return connection.execute(query.order_by(users.c.name).limit(limit)).all()


def totals(connection: Connection) -> dict[str, int]:
    counts = {
        table.name: connection.scalar(select(func.count()).select_from(table)) or 0
        for table in (users, imports, pois, live_fixes)
    }
    counts["visits"] = connection.scalar(select(func.count()).where(IS_ORIGINAL)) or 0
    stored = connection.scalar(select(func.sum(tracks.c.fixes))) or 0
    counts["stays"] = connection.scalar(select(func.count()).where(stays.c.kind == "stay")) or 0
    return {"fixes": stored + counts.pop("live_fixes"), **counts}
