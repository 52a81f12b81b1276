"""What a traveller asks for, and the trips that answer it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from app.geo import Position
from app.planning.legs import Mode
from app.planning.pace import Choice

Objective = Literal["balanced", "interest", "popular"]

MAX_MINUTES = 7 * 24 * 60
MAX_STOPS = 40
NOWHERE = -1


class Spot(NamedTuple):
    """An end or a stop."""

    position: Position
    row: int = NOWHERE  # the location there


@dataclass(frozen=True)
class Query:
    start: Spot
    destination: Spot
    duration_minutes: int
    mode: Choice = "auto"
    objective: Objective = "balanced"
    stops: int | None = None  # exactly this many, `include` among them
    include: tuple[int, ...] = ()  # distinct rows, neither of them an end
    limit: int = 3
    clock: datetime | None = None  # of departure; without it, opening hours play no part
    arriving: bool = False  # `clock` is the latest arrival instead

    @property
    def taken(self) -> list[int]:
        """The rows that are on the trip in any case."""
        rows = [self.start.row, self.destination.row, *self.include]
        return [row for row in rows if row != NOWHERE]


class Leg(NamedTuple):
    origin: Spot
    target: Spot
    minutes: int
    distance_m: int
    mode: Mode
    source: Literal["observed", "routed", "estimated"]
    line: tuple[Position, ...] = ()  # along the streets, where a router gave it


class Stop(NamedTuple):
    row: int
    arrive_minute: int
    wait_minutes: int
    stay_minutes: int

    @property
    def begin_minute(self) -> int:
        return self.arrive_minute + self.wait_minutes

    @property
    def leave_minute(self) -> int:
        return self.begin_minute + self.stay_minutes


class Scores(NamedTuple):
    """The chapter's measures (Equation 9.11); app.planning.ranking defines them."""

    etr: float
    str: float
    idr: float
    ed: float
    interest: float
    popularity: float


@dataclass(frozen=True)
class Trip:
    depart_at: datetime | None  # in UTC
    stops: list[Stop]
    legs: list[Leg]
    scores: Scores

    @property
    def stay_minutes(self) -> int:
        return sum(stop.stay_minutes for stop in self.stops)

    @property
    def wait_minutes(self) -> int:
        return sum(stop.wait_minutes for stop in self.stops)

    @property
    def travel_minutes(self) -> int:
        return sum(leg.minutes for leg in self.legs)

    @property
    def total_minutes(self) -> int:
        return self.stay_minutes + self.wait_minutes + self.travel_minutes
