"""Sharing and withdrawing tips and photos, one at a time or by import.

Several files can hold one visit, so a withdrawal is recorded by the item's content and not on its
row. The SQL function `content_keys` gives the keys that identify an item.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import polars as pl
from sqlalchemy import ColumnElement, Connection, delete, exists, func, select, text, update

from app.records import CONTENT
from app.store import people
from app.store.bulk import copy_in, epoch, read_frame
from app.store.database import among
from app.store.tables import import_sources, imports, sources, visits, withdrawals


class Authority(IntEnum):
    """Who shared or withdrew an item. A decision overrides those of equal or lower authority."""

    ADMIN = 0  # for a whole import
    OWNER = 1  # the author or their app, for a whole import
    ITEM = 2  # for this item alone


class SharingResult(NamedTuple):
    private_count: int
    """The import's items that are private afterwards."""

    unshared_count: int
    """The items that were public before."""


HAS_CONTENT = func.num_nonnulls(*visits.c[*CONTENT]) > 0

# One row for each key of each visit. Keys are matched in Polars, since PostgreSQL has no
# statistics on the rows of a running import, and would then compare every pair.
_ITEMS = pl.Schema(
    {
        "id": pl.Int64,
        "duplicate_of": pl.Int64,
        "user_id": pl.Int32,
        "time": pl.Float64,
        "end_time": pl.Float64,
        "is_photo": pl.Boolean,
        "content_key": pl.String,
    }
)
_KEYS_PER_QUERY = 100_000

_RECORD_PRIVACY_MARKS = text(f"""
    INSERT INTO withdrawals (content_key, authority, user_id, import_id)
    SELECT DISTINCT key, {Authority.ITEM}, users.id, :import_id
    FROM unnest(
        CAST(:user AS text[]), CAST(:time AS float8[]), CAST(:lon AS float8[]),
        CAST(:lat AS float8[]), CAST(:place AS text[]), CAST(:text AS text[]),
        CAST(:photo_url AS text[]), CAST(:thumbnail AS bytea[])
    ) AS marked (name, time, lon, lat, place, tip, photo_url, thumbnail)
    LEFT JOIN users USING (name),
    content_keys(users.id, to_timestamp(time), lon, lat, place, tip, photo_url, thumbnail) AS key
""")


def set_visit_shared(connection: Connection, visit_id: int, *, shared: bool) -> None:
    """Share one visit's tip and photo, or withdraw them from every row that holds them."""
    items = _read_items(connection, visits.c.id == visit_id)
    if shared:
        _share_items(connection, items, Authority.ITEM)
    else:
        _withdraw_items(connection, items, Authority.ITEM)


def set_import_shared(
    connection: Connection, import_id: int, authority: Authority, *, shared: bool
) -> None:
    """Share or withdraw a stored import. Sharing lifts its withdrawals up to `authority`."""
    people.lock_users(connection, list_authors(connection, import_id))
    items = _read_items(connection, _is_in_import(import_id))
    if shared:
        for has_key in _match_withdrawals(items):
            connection.execute(
                delete(withdrawals).where(has_key, withdrawals.c.authority <= authority)
            )
        _share_unless_blocked(connection, items, _filter_withdrawn(connection, items), authority)
    else:
        _withdraw_items(connection, items, authority)
    connection.execute(update(imports).where(imports.c.id == import_id).values(shared=shared))


def apply_import_sharing(
    connection: Connection, import_id: int, authority: Authority, *, shared: bool
) -> SharingResult:
    """Give `shared` to a new import's items, also where earlier imports stored them.

    Withdrawn items stay private, and items that were shared with a higher `authority` stay shared.
    """
    is_in_import = _is_in_import(import_id)
    items = _read_items(connection, is_in_import)
    # The files may mark as private what an earlier import has shared.
    withdrawn = _filter_withdrawn(connection, items)
    unshared_count = _unshare_copies(connection, withdrawn, Authority.OWNER)
    if shared:
        _share_unless_blocked(connection, items, withdrawn, authority)
    else:
        unshared_count += _unshare_copies(connection, items, authority)
    connection.execute(update(imports).where(imports.c.id == import_id).values(shared=shared))
    private_count = connection.scalar(select(func.count()).where(is_in_import, ~visits.c.shared))
    return SharingResult(private_count or 0, unshared_count)


def record_privacy_marks(connection: Connection, import_id: int, rows: pl.DataFrame) -> None:
    """Record as withdrawn the VISITS `rows` that the import's files mark as private."""
    columns = rows.select("user", "time", "lon", "lat", "place", *CONTENT).to_dict(as_series=False)
    connection.execute(_RECORD_PRIVACY_MARKS, {"import_id": import_id, **columns})


def revoke_import_sharing(connection: Connection, import_id: int) -> None:
    """Before an undo: unshare the import's items, except in the files of other shared imports."""
    other_sources = select(import_sources.c.source_id).join(imports)
    other_sources = other_sources.where(imports.c.shared, imports.c.id != import_id)
    items = _read_items(connection, _is_in_import(import_id))
    _unshare_copies(connection, items, Authority.OWNER, visits.c.source_id.not_in(other_sources))


def list_withdrawn(connection: Connection, user_id: int) -> list[int]:
    """The ids of the user's visits whose tip or photo is withdrawn or marked private."""
    items = _read_items(connection, visits.c.user_id == user_id, ~visits.c.shared)
    return _filter_withdrawn(connection, items)["id"].unique().to_list()


def list_authors(connection: Connection, import_id: int) -> Sequence[int]:
    """The ids of the users with a tip or photo in the import."""
    query = select(visits.c.user_id).where(_is_in_import(import_id), visits.c.user_id.is_not(None))
    return connection.scalars(query.distinct()).all()


def _is_in_import(import_id: int) -> ColumnElement[bool]:
    source_ids = select(import_sources.c.source_id).where(import_sources.c.import_id == import_id)
    return visits.c.source_id.in_(source_ids) & HAS_CONTENT


def _is_by_authors_of(items: pl.DataFrame) -> ColumnElement[bool]:
    is_by_author = among(visits.c.user_id, items["user_id"].drop_nulls().unique())
    return (
        is_by_author | visits.c.user_id.is_(None) if items["user_id"].has_nulls() else is_by_author
    )


def _read_items(connection: Connection, *conditions: ColumnElement[bool]) -> pl.DataFrame:
    query = select(
        *visits.c["id", "duplicate_of", "user_id"],
        epoch(visits.c.time),
        epoch(visits.c.end_time),
        visits.c.thumbnail.is_not(None),
        func.content_keys(*visits.c["user_id", "time", "lon", "lat", "place", *CONTENT]),
    )
    return read_frame(connection, query.where(HAS_CONTENT, *conditions), _ITEMS)


def _match_withdrawals(items: pl.DataFrame) -> Iterator[ColumnElement[bool]]:
    """Conditions that together select the withdrawals with a key of `items`."""
    for batch in items.select("content_key").unique().iter_slices(_KEYS_PER_QUERY):
        yield among(withdrawals.c.content_key, batch.to_series())


def _filter_withdrawn(connection: Connection, items: pl.DataFrame) -> pl.DataFrame:
    query = select(withdrawals.c.content_key)
    keys = [
        key
        for has_key in _match_withdrawals(items)
        for key in connection.scalars(query.where(has_key))
    ]
    return items.filter(pl.col("content_key").is_in(keys).any().over("id"))


def _share_unless_blocked(
    connection: Connection, items: pl.DataFrame, withdrawn: pl.DataFrame, authority: Authority
) -> None:
    """Share `items` except `withdrawn` and, for an admin, their authors' private uploads."""
    blocked = withdrawn
    if authority == Authority.ADMIN:
        is_uploaded = visits.c.source_id.in_(select(sources.c.id).where(~sources.c.by_admin))
        uploaded = _read_items(connection, _is_by_authors_of(items), is_uploaded, ~visits.c.shared)
        blocked = pl.concat(
            [blocked, items.join(uploaded.join(items, "id", "anti"), "content_key", "semi")]
        )
    _share_items(connection, items.join(blocked, "id", "anti"), authority)


def _share_items(connection: Connection, items: pl.DataFrame, authority: Authority) -> None:
    visit_ids = pl.concat([items["id"], items["duplicate_of"].drop_nulls()]).unique()
    is_changed = ~visits.c.shared | (visits.c.share_authority < authority)
    statement = update(visits).where(among(visits.c.id, visit_ids), is_changed)
    connection.execute(statement.values(shared=True, share_authority=authority))


def _withdraw_items(connection: Connection, items: pl.DataFrame, authority: Authority) -> None:
    for has_key in _match_withdrawals(items):
        is_repeated = (withdrawals.c.authority == authority) & withdrawals.c.import_id.is_(None)
        connection.execute(delete(withdrawals).where(has_key, is_repeated))
    rows = items.select("content_key", "user_id", authority=authority.value).unique()
    copy_in(connection, withdrawals, rows)
    _unshare_copies(connection, items, Authority.ITEM)


def _unshare_copies(
    connection: Connection,
    items: pl.DataFrame,
    max_authority: Authority,
    *conditions: ColumnElement[bool],
) -> int:
    """Unshare every row that holds one of `items`, and return how many of them were shown."""
    if items.is_empty():
        return 0
    is_revocable = visits.c.shared & (visits.c.share_authority <= max_authority)
    candidates = _read_items(connection, _is_by_authors_of(items), is_revocable, *conditions)
    copies = pl.concat(
        [candidates.join(items, "content_key", "semi"), _find_in_bursts(candidates, items)]
    )
    statement = update(visits).where(among(visits.c.id, copies["id"].unique()))
    statement = statement.values(shared=False, share_authority=0).returning(visits.c.source_id)
    _clear_import_flags(connection, set(connection.scalars(statement)))
    return copies.filter(pl.col("duplicate_of").is_null())["id"].n_unique()


def _find_in_bursts(candidates: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """A burst has only its first photo's thumbnail, so its later photos are matched by time."""
    photos, bursts = (
        frame.filter("is_photo").drop_nulls("time").sort("time") for frame in (candidates, items)
    )
    bursts = bursts.select("user_id", "time", burst_end="end_time").drop_nulls()
    matched = photos.join_asof(bursts, on="time", by="user_id", check_sortedness=False)
    return matched.filter(pl.col("time") <= pl.col("burst_end")).drop("burst_end")


def _clear_import_flags(connection: Connection, source_ids: set[int | None]) -> None:
    """Mark as private the imports of these files that have no shared item left."""
    links = import_sources.c
    import_ids = select(links.import_id).where(among(links.source_id, source_ids))
    for import_id in connection.scalars(
        select(imports.c.id).where(imports.c.shared, imports.c.id.in_(import_ids))
    ).all():
        if not connection.scalar(select(exists().where(_is_in_import(import_id), visits.c.shared))):
            connection.execute(
                update(imports).where(imports.c.id == import_id).values(shared=False)
            )
