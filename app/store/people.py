"""People: their names, profiles and data versions."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import (
    ARRAY,
    Connection,
    Integer,
    Row,
    Select,
    Text,
    cast,
    delete,
    exists,
    func,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from app.errors import Conflict, NotFound
from app.store import deleted_users
from app.store.database import among
from app.store.tables import imports, jobs, live_fixes, tracks, users, visits, withdrawals


def ensure(connection: Connection, names: Iterable[str]) -> dict[str, int]:
    """The id of each name, new or not. None of them can be deleted until the transaction ends."""
    wanted = list(dict.fromkeys(names))
    ids: dict[str, int] = {}
    while missing := [name for name in wanted if name not in ids]:
        found = select(users.c.name, users.c.id).where(among(users.c.name, missing))
        ids.update(connection.execute(found.with_for_update(read=True, key_share=True)).all())
        if missing := [name for name in missing if name not in ids]:
            new = insert(users).from_select(
                ["name"], select(func.unnest(cast(missing, ARRAY(Text))))
            )
            made = new.on_conflict_do_nothing().returning(users.c.name, users.c.id)
            ids.update(connection.execute(made).all())
    return ids


def create(connection: Connection, name: str, app_key_id: int | None, **profile: Any) -> int:
    new = insert(users).values(name=name, app_key_id=app_key_id, **profile)
    user_id = connection.scalar(new.on_conflict_do_nothing().returning(users.c.id))
    if user_id is None:
        raise Conflict(f"The name {name!r} is taken.")
    deleted_users.lift_deletion(connection, name)
    return int(user_id)


def find_or_create(connection: Connection, name: str) -> int:
    """The id of the account with this name, which is signed up if it is new."""
    user_id = connection.scalar(select(users.c.id).where(users.c.name == name))
    return create(connection, name, app_key_id=None) if user_id is None else int(user_id)


def find_signed_up(connection: Connection, user_ids: Iterable[int]) -> list[str]:
    """The names of those of these users who have been issued a key."""
    query = select(users.c.name).where(among(users.c.id, user_ids), users.c.signed_up)
    return sorted(connection.scalars(query))


def get(connection: Connection, user_id: int, *, to_change: bool = False) -> Row[Any]:
    query = select(users).where(users.c.id == user_id)
    person = connection.execute(
        query.with_for_update(key_share=True) if to_change else query
    ).first()
    if person is None:
        raise NotFound("This account has been deleted.")
    return person


def change(connection: Connection, user_id: int, **profile: Any) -> None:
    connection.execute(update(users).where(users.c.id == user_id).values(**profile))


def touch(
    connection: Connection, user_ids: Iterable[int], with_fixes: Collection[int] = ()
) -> None:
    """Note that these people's data changed, and whose fixes did."""
    locked = _select_for_update(user_ids)
    has_new_fixes = among(users.c.id, with_fixes)
    connection.execute(
        update(users)
        .where(users.c.id.in_(locked))
        .values(
            data_version=users.c.data_version + 1,
            fixes_version=users.c.fixes_version + cast(has_new_fixes, Integer),
        )
    )


def lock_users(connection: Connection, user_ids: Iterable[int]) -> None:
    """Lock users until the transaction ends. Whoever updates their visits does this first."""
    connection.execute(_select_for_update(user_ids))


def remove(connection: Connection, user_id: int) -> None:
    """Delete a person, and with them every row that is theirs. Imports then skip their name."""
    removed = delete(users).where(users.c.id == user_id).returning(users.c.name)
    if (name := connection.scalar(removed)) is not None:
        deleted_users.record_deletion(connection, name)


def lock_imported_accounts(connection: Connection, user_ids: Iterable[int]) -> Sequence[int]:
    """Lock for deletion those of `user_ids` that have never had a key or a profile.

    Call it before any weaker lock on them: upgrading one deadlocks with a concurrent import.
    """
    query = select(users.c.id).where(
        among(users.c.id, user_ids),
        ~users.c.signed_up,
        users.c.public_name.is_(None),
        users.c.interests == [],
        users.c.private_zones == [],
    )
    return connection.scalars(query.order_by(users.c.id).with_for_update()).all()


def remove_unused(connection: Connection, locked_ids: Iterable[int]) -> None:
    """Delete those accounts from `lock_imported_accounts` that hold nothing."""
    dependents = [
        exists().where(t.c.user_id == users.c.id) for t in (tracks, live_fixes, visits, imports)
    ]
    dependents += [
        exists().where(jobs.c.user_id == users.c.id, jobs.c.finished_at.is_(None)),
        # What an author withdrew (authority 0 is an admin's) must outlast the undo.
        exists().where(withdrawals.c.user_id == users.c.id, withdrawals.c.authority > 0),
    ]
    connection.execute(
        delete(users).where(among(users.c.id, locked_ids), *(~d for d in dependents))
    )


def _select_for_update(user_ids: Iterable[int]) -> Select[int]:
    """Rows are locked in order of id, so that two such statements never deadlock."""
    query = select(users.c.id).where(among(users.c.id, user_ids)).order_by(users.c.id)
    return query.with_for_update(key_share=True)
