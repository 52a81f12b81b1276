"""The names of deleted users, stored as keyed hashes so that imports can skip their rows."""

import hmac
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert

from app.store.tables import deleted_users, install


@dataclass(frozen=True)
class DeletedNames:
    """Supports `name in deleted_names`."""

    secret: bytes
    digests: frozenset[bytes]

    def __contains__(self, name: object) -> bool:
        return bool(self.digests) and _hash_name(self.secret, str(name)) in self.digests


def load_deleted_names(connection: Connection) -> DeletedNames:
    digests = frozenset(connection.scalars(select(deleted_users.c.digest)))
    return DeletedNames(_get_secret(connection), digests)


def record_deletion(connection: Connection, name: str) -> None:
    digest = _hash_name(_get_secret(connection), name)
    connection.execute(insert(deleted_users).values(digest=digest).on_conflict_do_nothing())


def lift_deletion(connection: Connection, name: str) -> None:
    digest = _hash_name(_get_secret(connection), name)
    connection.execute(delete(deleted_users).where(deleted_users.c.digest == digest))


def _get_secret(connection: Connection) -> bytes:
    secret: bytes = connection.execute(select(install.c.secret)).scalar_one().bytes
    return secret


def _hash_name(secret: bytes, name: str) -> bytes:
    return hmac.digest(secret, b"deleted user " + name.encode(), "sha256")
