"""Location ids, which outlive builds, and the corrections that admins attach to them."""

from typing import Any

import polars as pl
from sqlalchemy import (
    ARRAY,
    Connection,
    TableValuedAlias,
    cast,
    func,
    or_,
    select,
    update,
)

from app.errors import NotFound
from app.mining.identity import FOOTPRINTS, match_ids
from app.store import install
from app.store.bulk import copy_in, next_ids, read_frame
from app.store.database import Lock, lock
from app.store.tables import registry

CORRECTIONS = pl.Schema(
    {"id": pl.Int64, "name": pl.String, "category": pl.String, "hidden": pl.Boolean}
)
_CORRECTED = or_(registry.c.name.is_not(None), registry.c.category.is_not(None), registry.c.hidden)


def identify(connection: Connection, found: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give each of a survey's LOCATIONS its lasting id, and note where each is now.

    Also gives the ids that they took in, to `merge` once they are published.
    """
    lock(connection, Lock.REGISTRY)
    placed = select(*registry.c[*FOOTPRINTS]).where(registry.c.lon.is_not(None))
    known = read_frame(connection, placed, FOOTPRINTS).sort("id")
    ids, merged = match_ids(found, known)
    unseen = ids.is_null()
    ids = ids.scatter(unseen.arg_true(), next_ids(connection, registry, int(unseen.sum())))
    found = found.with_columns(id=ids)

    footprints = found.select(FOOTPRINTS.names())
    copy_in(connection, registry, footprints.filter(unseen))
    moved = footprints.filter(~unseen).join(known, FOOTPRINTS.names(), "anti", nulls_equal=True)
    _update(connection, moved)
    return found, merged.select("id", merged_into=ids.gather(merged["row"]))


def forget_unpublished(connection: Connection, published: pl.Series) -> None:
    """After an erasure: drop the footprint of every other id, unless an admin corrected it."""
    kept = _rows(published.to_frame("id"))
    gone = ~select(kept.c.id).where(kept.c.id == registry.c.id).exists()
    forgotten = update(registry).where(gone, ~_CORRECTED, registry.c.lon.is_not(None))
    connection.execute(forgotten.values(place=None, lon=None, lat=None, radius_m=None))


def corrections(connection: Connection) -> pl.DataFrame:
    query = select(*registry.c[*CORRECTIONS]).where(_CORRECTED).order_by(registry.c.id)
    return pl.DataFrame(list(map(tuple, connection.execute(query))), CORRECTIONS, orient="row")


def corrections_after(connection: Connection, merges: pl.DataFrame) -> pl.DataFrame:
    """As they would be after a `merge`, which must not show in the build that is still served."""
    with connection.begin_nested() as trial:
        merge(connection, merges)
        inherited = corrections(connection)
        trial.rollback()
    return inherited


def redirects(connection: Connection) -> dict[int, int]:
    query = select(registry.c.id, registry.c.merged_into).where(registry.c.merged_into.is_not(None))
    return dict(connection.execute(query).all())


def correct(connection: Connection, changes: dict[int, dict[str, Any]]) -> None:
    """Set `name`, `category` or `hidden` by location id. None goes back to what was mined."""
    for location_id, values in changes.items():
        changed = update(registry).where(registry.c.id == location_id).values(values)
        if not connection.execute(changed).rowcount:
            raise NotFound(f"There is no location {location_id}.")
    install.touch_overlay(connection)
    install.touch_data(connection)


def merge(connection: Connection, merges: pl.DataFrame) -> None:
    """Point old ids at the locations that took them in, which inherit their corrections."""
    rows, old = _rows(merges), registry.alias("old")
    connection.execute(
        update(registry)
        .where(registry.c.id == rows.c.merged_into, old.c.id == rows.c.id)
        .where(old.c.merged_into.is_distinct_from(rows.c.merged_into))
        .values(
            name=func.coalesce(registry.c.name, old.c.name),
            category=func.coalesce(registry.c.category, old.c.category),
            hidden=registry.c.hidden | old.c.hidden,
        )
    )
    _update(connection, merges)


def _update(connection: Connection, changes: pl.DataFrame) -> None:
    rows = _rows(changes)
    values = {name: rows.c[name] for name in changes.columns if name != "id"}
    connection.execute(update(registry).where(registry.c.id == rows.c.id).values(values))


def _rows(frame: pl.DataFrame) -> TableValuedAlias:
    """A frame with some of the registry's columns, as a table to join."""
    arrays = (cast(column.to_list(), ARRAY(registry.c[column.name].type)) for column in frame)
    return func.unnest(*arrays).table_valued(*frame.columns).render_derived()
