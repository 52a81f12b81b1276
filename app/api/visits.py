"""Checking in, and choosing which tips and photos are shown."""

import math
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from fastapi import Query
from pydantic import AwareDatetime, BaseModel, Field, StringConstraints, model_validator

from app.api.access import AnyCaller, NamedPerson, person_named
from app.api.parameters import MAX_ID, Limit, Line, PathId, Published
from app.api.routing import make_router
from app.errors import InvalidInput
from app.ingest import screening
from app.ingest.cleaning import fault
from app.mining.frames import PLACE_LEVEL
from app.store import people, visits
from app.store.database import transaction

router = make_router("visits")

Longitude = Annotated[float, Field(ge=-180, le=180, allow_inf_nan=False)]
Latitude = Annotated[float, Field(ge=-90, le=90, allow_inf_nan=False)]
_Tip = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=5000, pattern=r"^[^\x00]*$")
]
_Link = Annotated[str, StringConstraints(max_length=2000, pattern=r"^https?://[^\x00-\x20]+$")]


class CheckIn(BaseModel, extra="forbid"):
    """It needs a `location`, or else a `place` or a position."""

    user: Line | None = Field(None, description="Whose it is, unless it is the key's own.")
    location: int | None = Field(None, ge=1, le=MAX_ID, description="A published location's id.")
    lon: Longitude | None = None
    lat: Latitude | None = None
    place: Line | None = Field(None, description="A source's own id for the venue.")
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    end_time: AwareDatetime | None = None
    name: Line | None = None
    category: Line | None = None
    activity: Line | None = None
    text: _Tip | None = Field(None, description="A tip.")
    photo_url: _Link | None = None
    shared: bool = Field(True, description="Whether the tip and the photo are shown.")

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if (self.lon is None) != (self.lat is None):
            raise ValueError("give both lon and lat")
        if (self.location is None) == (self.lon is None and self.place is None):
            raise ValueError("give either a location's id, or else lon and lat or a place")
        if self.end_time and self.end_time < self.time:
            raise ValueError("end_time is before time")
        for moment in (self.time, self.end_time or self.time):
            lon, lat = (math.nan if value is None else value for value in (self.lon, self.lat))
            if reason := fault(moment.timestamp(), lon, lat):
                raise ValueError(reason)
        # The database takes fewer offsets than ISO 8601 allows.
        self.time = self.time.astimezone(UTC)
        self.end_time = self.end_time and self.end_time.astimezone(UTC)
        return self


class Visit(BaseModel, from_attributes=True):
    id: int
    time: datetime | None = Field(
        description="Null for a tip or photo that is no visit of its own."
    )
    end_time: datetime | None
    lon: float | None
    lat: float | None
    place: str | None
    name: str | None
    category: str | None
    activity: str | None
    text: str | None
    photo_url: str | None
    photos: int | None
    shared: bool
    withheld: bool = Field(
        description="It is not shown even if shared: it is from a sensitive place, or from where "
        "its author lives, works or sleeps."
    )


class Visits(BaseModel):
    visits: list[Visit]


class Sharing(BaseModel, extra="forbid"):
    shared: bool


@router.post("/visits", status_code=201)
def check_in(caller: AnyCaller, given: CheckIn, catalogue: Published) -> Visit:
    """Record a visit. Its tip and photo show at once; it is mined at the next recompute."""
    person = person_named(caller, given.user)
    visit: dict[str, Any] = given.model_dump(exclude={"user", "location", "shared"})
    if given.location is not None:
        location = catalogue.locations.row(catalogue.row_of(given.location), named=True)
        if location["level"] != PLACE_LEVEL:
            raise InvalidInput(f"Location {given.location} is an area. Check in at a place in it.")
        visit |= {name: location[name] for name in ("lon", "lat", "place")}
    visit["text"] = given.text or None
    visit["photos"] = 1 if given.photo_url else None
    with transaction() as connection:
        people.get(connection, person.id, to_change=True)  # not deleted meanwhile
        people.touch(connection, [person.id])
        visit_id = visits.add(connection, person.id, visit, shared=given.shared)
        if given.shared and (given.text or given.photo_url):
            screening.screen_authors(connection, [person.id])
        return Visit.model_validate(visits.get_visit(connection, visit_id))


@router.get("/users/{name}/visits")
def own_visits(
    person: NamedPerson,
    before: Annotated[int | None, Query(ge=1, le=MAX_ID, description="A visit's id.")] = None,
    limit: Limit = 10,
) -> Visits:
    """A person's visits and tips, the last stored first."""
    with transaction() as connection:
        return Visits.model_validate(
            {"visits": visits.newest(connection, person.id, limit, before)}
        )


@router.patch("/users/{name}/visits/{id}")
def share_visit(person: NamedPerson, id: PathId, wanted: Sharing) -> Visit:
    """Share or withdraw a visit's tip and photo, at once. No import reverses a withdrawal."""
    with transaction() as connection:
        people.lock_users(connection, [person.id])
        visits.share(connection, person.id, id, shared=wanted.shared)
        screening.screen_authors(connection, [person.id])
        return Visit.model_validate(visits.get_visit(connection, id))
