"""Who is calling, and whom they may act for. Every access rule is here."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import Connection

from app.errors import Forbidden, InvalidInput, NotFound, Unauthenticated
from app.settings import settings
from app.store import directory, keys
from app.store.database import transaction

_bearer = HTTPBearer(auto_error=False, scheme_name="key")
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


@dataclass(frozen=True)
class Caller:
    role: keys.Role
    key_id: int | None = None
    user_id: int | None = None
    user_name: str | None = None

    def require(self, *roles: keys.Role) -> Caller:
        if self.role not in roles:
            raise Forbidden(f"This needs a key of the kind {' or '.join(roles)}, not {self.role}.")
        return self

    def may_act_for(self, user_id: int | None, app_key_id: int | None) -> bool:
        """For the person with this id, whom the app with that key signed up."""
        match self.role:
            case "admin":
                return True
            case "app":
                return app_key_id == self.key_id
            case "user":
                return user_id == self.user_id
            case "tracker":
                return False


@dataclass(frozen=True)
class Person:
    """Somebody that `caller` may act for."""

    id: int
    name: str
    caller: Caller


def authenticate(key: str | None, connection: Connection | None = None) -> Caller:
    """The holder of a key. It may block on the database, so call it off the event loop."""
    if not key:
        raise Unauthenticated("This needs a key. Send it as `Authorization: Bearer KEY`.")
    admin_key = settings().admin_key
    if admin_key and hmac.compare_digest(
        keys.digest(key), keys.digest(admin_key.get_secret_value())
    ):
        return Caller("admin")
    if connection is None:
        with transaction() as connection:
            return authenticate(key, connection)
    found = keys.find(connection, key)
    if found is None:
        raise Unauthenticated("The key is unknown, or has been revoked.")
    return Caller(found.role, found.id, found.user_id, found.user)


def person_named(caller: Caller, name: str | None) -> Person:
    """The person of that name; `me` or None is the key's own. Only admins learn who exists."""
    caller.require("user", "app", "admin")
    is_own = name is None or name == "me"
    if is_own and caller.user_id and caller.user_name:
        return Person(caller.user_id, caller.user_name, caller)
    with transaction() as connection:
        # An imported name can be anything: "me", or one whose slash must be escaped twice.
        spellings = [name, name.replace("%2F", "/")] if name else []
        found = next(filter(None, (directory.find(connection, each) for each in spellings)), None)
    if found and caller.may_act_for(found.id, found.app_key_id):
        return Person(found.id, found.name, caller)
    if is_own:
        raise InvalidInput(f"This {caller.role} key is nobody's own, so name the user.")
    if caller.role == "admin":
        raise NotFound(f"There is no user named {name!r}.")
    raise Forbidden("This key cannot act for that user.")


def _caller(bearer: Bearer) -> Caller:
    return authenticate(bearer.credentials if bearer else None)


def _admin(bearer: Bearer) -> Caller:
    return _caller(bearer).require("admin")


def _person(
    bearer: Bearer,
    name: Annotated[str, Path(description="A user's name, or `me`. Write a slash as %252F.")],
) -> Person:
    return person_named(_caller(bearer), name)


AnyCaller = Annotated[Caller, Depends(_caller)]
Admin = Annotated[Caller, Depends(_admin)]
NamedPerson = Annotated[Person, Depends(_person)]
"""The `{name}` in the path."""
