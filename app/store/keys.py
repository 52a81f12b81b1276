"""API keys. Only their digests are stored; being long and random, they need no slow hash."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import Connection, Select, bindparam, delete, exists, insert, select, update

from app.errors import NotFound
from app.store.database import Record
from app.store.tables import keys, users

Role = Literal["admin", "app", "user", "tracker"]

_LISTED: Select[*tuple[Any, ...]] = select(
    keys.c.id,
    keys.c.role,
    keys.c.hint,
    keys.c.created_at,
    keys.c.user_id,
    users.c.name.label("user"),
).outerjoin_from(keys, users)
_BY_DIGEST = _LISTED.where(keys.c.digest == bindparam("digest"))


def create(connection: Connection, role: Role, user_id: int | None = None) -> str:
    """A new key. It cannot be shown again."""
    key = f"trd_{secrets.token_hex(20)}"
    new = insert(keys).values(digest=digest(key), hint=key[-4:], role=role, user_id=user_id)
    connection.execute(new)
    connection.execute(update(users).where(users.c.id == user_id).values(signed_up=True))
    return key


def digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def find(connection: Connection, key: str) -> Record | None:
    return connection.execute(_BY_DIGEST, {"digest": digest(key)}).first()


def has_admin(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(keys.c.role == "admin"))))


def every(connection: Connection) -> Sequence[Record]:
    return connection.execute(_LISTED.order_by(keys.c.id)).all()


def held_by(connection: Connection, user_id: int | None) -> Sequence[Record]:
    """A person's keys or, for None, those of admins and apps."""
    return connection.execute(_LISTED.where(keys.c.user_id == user_id).order_by(keys.c.id)).all()


def revoke(connection: Connection, key_id: int, user_id: int | None) -> None:
    revoked = delete(keys).where(keys.c.id == key_id, keys.c.user_id == user_id)
    if not connection.execute(revoked).rowcount:
        raise NotFound(f"There is no such key: {key_id}.")
