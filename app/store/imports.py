"""Imports, and the files that they brought.

A file is stored once, as a source, however many of an owner's imports held it. It goes when the
last of them is undone. One owner's imports and undoings take turns, as do those that have none.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl
from sqlalchemy import (
    Connection,
    Row,
    delete,
    exists,
    func,
    insert,
    literal,
    or_,
    select,
    union,
    update,
)

from app.store import people, sharing
from app.store.bulk import copy_in, next_ids
from app.store.database import among
from app.store.tables import import_sources, imports, jobs, sources, tracks, users, visits
from app.store.visits import mark_duplicates

_TURNS = 1  # the first half of an advisory lock's key; the second is the owner


def new_id(connection: Connection) -> int:
    """An id for an import that no job runs. Any other has its job's."""
    return next_ids(connection, jobs, 1)[0]


def start(
    connection: Connection, import_id: int, owner: int | None, name: str, *, shared: bool
) -> None:
    _take_turn(connection, owner)
    connection.execute(
        insert(imports).values(id=import_id, user_id=owner, name=name, shared=shared)
    )


def finish(connection: Connection, import_id: int, report: Mapping[str, Any]) -> None:
    connection.execute(update(imports).where(imports.c.id == import_id).values(report=report))
    # The job of an upload that created its owner's account is deleted with that account.
    owner = select(imports.c.user_id).where(imports.c.id == import_id).scalar_subquery()
    is_ownerless = jobs.c.user_id.is_(None) & owner.is_not(None)
    connection.execute(
        update(jobs).where(jobs.c.id == import_id, is_ownerless).values(user_id=owner)
    )


def link_known(
    connection: Connection, import_id: int, digests: Sequence[bytes]
) -> dict[bytes, int]:
    """Link the import to those of its files that are stored already, and give their source ids."""
    query = select(sources.c.digest, sources.c.id).where(among(sources.c.digest, digests))
    known = dict(connection.execute(query.with_for_update(read=True, key_share=True)).all())
    _link(connection, import_id, list(known.values()))
    return known


def find_users_without_rows(
    connection: Connection, source_id: int, names: Iterable[str]
) -> set[str]:
    """The signed-up users among `names` who have no fix or visit from that source."""
    has_rows = (
        exists().where(table.c.user_id == users.c.id, table.c.source_id == source_id)
        for table in (tracks, visits)
    )
    query = select(users.c.name).where(among(users.c.name, names), users.c.signed_up)
    return set(connection.scalars(query.where(~or_(*has_rows))))


def add_sources(
    connection: Connection, import_id: int, owners: Mapping[bytes, int | None], *, by_admin: bool
) -> dict[bytes, int]:
    """Record new files, by digest and sole owner, and give each its id."""
    ids = next_ids(connection, sources, len(owners))
    columns = {"id": ids, "digest": list(owners), "user_id": list(owners.values())}
    rows = pl.DataFrame(columns, {"id": pl.Int64, "digest": pl.Binary, "user_id": pl.Int32})
    copy_in(connection, sources, rows.with_columns(by_admin=by_admin))
    _link(connection, import_id, ids)
    return dict(zip(owners, ids, strict=True))


def get(connection: Connection, import_id: int) -> Row[Any] | None:
    """The import, with the key of the app that signed its owner up."""
    query = select(imports, users.c.app_key_id).outerjoin(users)
    return connection.execute(query.where(imports.c.id == import_id)).first()


def newest(
    connection: Connection, owner: int | None, limit: int, before: int | None
) -> Sequence[Row[Any]]:
    """One owner's imports, or with None everyone's."""
    query = select(imports).order_by(imports.c.id.desc()).limit(limit)
    if owner is not None:
        query = query.where(imports.c.user_id == owner)
    if before is not None:
        query = query.where(imports.c.id < before)
    return connection.execute(query).all()


def undo(connection: Connection, import_id: int, owner: int | None) -> None:
    """Delete the import, and the rows and accounts that only it had brought."""
    _take_turn(connection, owner)
    links, others = import_sources.c, import_sources.alias()
    only_here = select(links.source_id).where(
        links.import_id == import_id,
        ~exists().where(others.c.source_id == links.source_id, others.c.import_id != import_id),
    )
    with_fixes, with_visits = (
        select(table.c.user_id).where(
            table.c.source_id.in_(only_here), table.c.user_id.is_not(None)
        )
        for table in (tracks, visits)
    )
    changed = connection.scalars(union(with_fixes, with_visits)).all()
    revisited = connection.scalars(with_visits.distinct()).all()
    imported_ids = people.lock_imported_accounts(
        connection, [*changed, owner] if owner else changed
    )
    people.lock_users(connection, [*changed, *sharing.list_authors(connection, import_id)])
    if connection.scalar(select(imports.c.shared).where(imports.c.id == import_id)):
        sharing.revoke_import_sharing(connection, import_id)
    people.touch(connection, changed, set(connection.scalars(with_fixes.distinct())))
    connection.execute(delete(sources).where(sources.c.id.in_(only_here)))
    connection.execute(delete(imports).where(imports.c.id == import_id))
    mark_duplicates(connection, revisited)
    people.remove_unused(connection, imported_ids)


def forget_particulars(connection: Connection) -> None:
    """After a deletion: drop the imports that held only that person, with their jobs, and strip
    the reports of many people's imports of what could point to one of them."""
    is_empty = ~exists().where(import_sources.c.import_id == imports.c.id)
    emptied = connection.scalars(delete(imports).where(is_empty).returning(imports.c.id)).all()
    connection.execute(delete(jobs).where(jobs.c.id.in_(emptied)))
    for table, report in ((imports, imports.c.report), (jobs, jobs.c.result)):
        stripped = report - literal("bbox") - literal("problems")
        is_wanted = table.c.user_id.is_(None) & report.has_key("bbox")
        connection.execute(update(table).where(is_wanted).values({report: stripped}))


def _take_turn(connection: Connection, owner: int | None) -> None:
    connection.execute(select(func.pg_advisory_xact_lock(_TURNS, owner or 0)))


def _link(connection: Connection, import_id: int, source_ids: Sequence[int]) -> None:
    links = pl.DataFrame({"source_id": source_ids}, {"source_id": pl.Int64})
    copy_in(connection, import_sources, links.with_columns(import_id=pl.lit(import_id, pl.Int64)))
