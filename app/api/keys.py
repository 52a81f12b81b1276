"""Making, listing and revoking keys."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.api.access import Admin, AnyCaller, NamedPerson
from app.api.parameters import MAX_LIMIT, Limit, PathId
from app.api.routing import make_router
from app.store import keys, people
from app.store.database import transaction

router = make_router("keys")


class Key(BaseModel, from_attributes=True):
    id: int
    role: keys.Role
    hint: str = Field(description="The key's last characters.")
    created_at: datetime


class NewKey(Key):
    key: str = Field(description="It cannot be shown again.")


class Keys(BaseModel):
    keys: list[Key]


class PersonalKeyRequest(BaseModel, extra="forbid"):
    role: Literal["user", "tracker"] = Field("user", description="A tracker key only adds fixes.")


class ServiceKeyRequest(BaseModel, extra="forbid"):
    role: Literal["admin", "app"]


class Holder(BaseModel):
    role: keys.Role
    user: str | None


@router.get("/key")
def holder(caller: AnyCaller) -> Holder:
    """What kind of key was sent, and whose it is."""
    return Holder(role=caller.role, user=caller.user_name)


@router.post("/users/{name}/keys", status_code=201)
def create_personal_key(person: NamedPerson, wanted: PersonalKeyRequest | None = None) -> NewKey:
    return _create(wanted.role if wanted else "user", person.id)


@router.get("/users/{name}/keys")
def personal_keys(person: NamedPerson, limit: Limit = MAX_LIMIT) -> Keys:
    return _held_by(person.id, limit)


@router.delete("/users/{name}/keys/{id}", status_code=204)
def revoke_personal_key(person: NamedPerson, id: PathId) -> None:
    with transaction() as connection:
        keys.revoke(connection, id, person.id)


@router.post("/admin/keys", status_code=201)
def create_service_key(_: Admin, wanted: ServiceKeyRequest) -> NewKey:
    """A key for an admin, or for an app's backend."""
    return _create(wanted.role, None)


@router.get("/admin/keys")
def service_keys(_: Admin, limit: Limit = MAX_LIMIT) -> Keys:
    """The keys of admins and apps. `TRODDEN_ADMIN_KEY` is not among them."""
    return _held_by(None, limit)


@router.delete("/admin/keys/{id}", status_code=204)
def revoke_service_key(_: Admin, id: PathId) -> None:
    with transaction() as connection:
        keys.revoke(connection, id, None)


def _create(role: keys.Role, user_id: int | None) -> NewKey:
    with transaction() as connection:
        if user_id is not None:
            people.get(connection, user_id, to_change=True)  # not deleted meanwhile
        key = keys.create(connection, role, user_id)
        stored = Key.model_validate(keys.find(connection, key))
    return NewKey(key=key, **stored.model_dump())


def _held_by(user_id: int | None, limit: int) -> Keys:
    with transaction() as connection:
        return Keys.model_validate({"keys": keys.held_by(connection, user_id)[:limit]})
