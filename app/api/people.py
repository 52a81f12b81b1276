"""Signing up, and a person's own profile and data."""

from collections.abc import Iterator
from datetime import datetime
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import Query, Request
from fastapi.responses import StreamingResponse
from pydantic import AwareDatetime, BaseModel, Field, field_validator

from app.api.access import AnyCaller, NamedPerson
from app.api.parameters import Limit, Line, library_of
from app.api.routing import make_router
from app.api.visits import Latitude, Longitude
from app.ingest import exporting, tracing
from app.store import imports, install, keys, people, traces
from app.store.database import transaction

router = make_router("people")

_ZIP = "application/zip"


class Zone(BaseModel, extra="forbid", frozen=True):
    lon: Longitude
    lat: Latitude
    radius_m: float = Field(gt=0, le=100_000, allow_inf_nan=False)


class Choices(BaseModel, extra="forbid"):
    public_name: Line | None = Field(None, description="Shown instead of a pseudonym.")
    interests: list[Line] = Field([], max_length=100, description="Activities or categories.")
    private_zones: list[Zone] = Field(
        [], max_length=100, description="Circles in which nothing of theirs feeds anything public."
    )


class SignUp(Choices):
    name: Line

    @field_validator("name")
    @classmethod
    def _fits_in_a_path(cls, name: str) -> str:
        if "/" in name or name in ("me", ".", ".."):
            raise ValueError('a name cannot hold a slash, or be "me", "." or ".."')
        return name


class Profile(Choices, from_attributes=True, extra="ignore"):
    name: str
    created_at: datetime


class NewProfile(Profile):
    key: str = Field(description="The person's own key. It cannot be shown again.")


class Stay(BaseModel, from_attributes=True):
    arrive: datetime
    leave: datetime
    lon: float
    lat: float


class Stays(BaseModel):
    stays: list[Stay]


@router.post("/users", status_code=201)
def sign_up(caller: AnyCaller, wanted: SignUp) -> NewProfile:
    """Make an account. An app that does so may act for that person from then on."""
    app_key_id = caller.key_id if caller.require("app", "admin").role == "app" else None
    with transaction() as connection:
        user_id = people.create(connection, app_key_id=app_key_id, **wanted.model_dump())
        key = keys.create(connection, "user", user_id)
        if wanted.public_name:
            install.touch_overlay(connection)
        return NewProfile(key=key, **people.get(connection, user_id)._asdict())


@router.get("/users/{name}")
def profile(person: NamedPerson) -> Profile:
    with transaction() as connection:
        return Profile.model_validate(people.get(connection, person.id))


@router.patch("/users/{name}")
def change_profile(person: NamedPerson, wanted: Choices, request: Request) -> Profile:
    """Replace the fields that are given. A new private zone queues a recompute."""
    with transaction() as connection:
        old = Profile.model_validate(people.get(connection, person.id, to_change=True))
        new = old.model_copy(
            update={name: getattr(wanted, name) for name in wanted.model_fields_set}
        )
        people.change(connection, person.id, **new.model_dump(include=set(Choices.model_fields)))
        if set(new.private_zones) != set(old.private_zones):
            people.touch(connection, [person.id])
        if set(new.private_zones) - set(old.private_zones):
            install.mark_erased(connection)
        elif new.public_name != old.public_name:
            install.touch_overlay(connection)
    library_of(request).refresh()
    return new


@router.delete("/users/{name}", status_code=204)
def delete_account(person: NamedPerson, request: Request) -> None:
    """Delete a person and all their data, and queue the recompute that drops older builds."""
    with transaction() as connection:
        people.remove(connection, person.id)
        imports.forget_particulars(connection)
        install.mark_erased(connection)
    library_of(request).refresh()


@router.get("/users/{name}/stays")
def own_stays(
    person: NamedPerson,
    before: Annotated[AwareDatetime | None, Query(description="Only earlier arrivals.")] = None,
    limit: Limit = 10,
) -> Stays:
    """A person's stays, the latest first, up to their latest fix."""
    with transaction() as connection:
        tracing.refresh(connection, person.id)
        return Stays.model_validate(
            {"stays": traces.stays_of(connection, person.id, limit, before)}
        )


@router.get(
    "/users/{name}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {_ZIP: {}}}},
)
def export_own_data(person: NamedPerson) -> StreamingResponse:
    """A person's fixes, visits and profile, as a zip that can be imported again."""
    file = TemporaryFile()  # noqa: SIM115 (the answer closes it)
    with transaction() as connection:
        exporting.export(connection, person.id, file)
    headers = {
        "Content-Disposition": 'attachment; filename="trodden-export.zip"',
        "Content-Length": str(file.tell()),
    }
    return StreamingResponse(_drain(file), headers=headers, media_type=_ZIP)


def _drain(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")
