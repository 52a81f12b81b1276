"""What `/itinerary` takes, by GET and POST alike, and the shape of its JSON answer."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, PlainValidator, model_validator

from app.api.parameters import MAX_ID, MAX_LIMIT, parse_position
from app.api.responses import Explained, Location
from app.api.routing import name_the_unknown
from app.geo import Position
from app.planning.legs import Mode
from app.planning.pace import Choice
from app.planning.query import MAX_MINUTES, MAX_STOPS, Objective

MAX_ITINERARIES = 20
MAX_EXCLUDED = 1000
YEARS = range(1971, 2200)


def _end(value: Any) -> Position | int:
    if re.fullmatch(r"\s*[0-9]{1,19}\s*", str(value)):
        return int(value)
    if isinstance(value, list) or (isinstance(value, str) and "," in value):
        return parse_position(value)
    raise ValueError("expected lon,lat or a location's id")


def _clock(value: Any) -> datetime | None:
    if value is None:
        return None
    # A "+" that was not escaped in a URL arrives as a space.
    text = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d(?::?\d\d)?)$", r"\1+\2", str(value).strip())
    if not re.match(r"\d{4}-\d\d-\d\d[T ]\d", text):
        raise ValueError("expected a date and time, such as 2030-05-01T09:00")
    clock = datetime.fromisoformat(text)
    if clock.year not in YEARS:
        raise ValueError(f"the year must lie between {YEARS[0]} and {YEARS[-1]}")
    return clock


def _split(value: Any) -> Any:
    """Ids come as a JSON array, as a repeated parameter, or split by commas."""
    items = value if isinstance(value, list) else [] if value is None else [value]
    return [word for item in items for word in str(item).replace(",", " ").split()]


_End = Annotated[Any, PlainValidator(_end, json_schema_input_type=str | int | tuple[float, float])]
_Clock = Annotated[datetime | None, PlainValidator(_clock, json_schema_input_type=str | None)]
_Ids = Annotated[list[Annotated[int, Field(ge=1, le=MAX_ID)]], BeforeValidator(_split)]
_CITY_TIME = "Without an offset, it is the time at the start."


class ItineraryQuery(BaseModel, extra="forbid"):
    start: _End = Field(description="lon,lat or a location's id.", examples=["12.4922,41.8902"])
    destination: _End | None = Field(None, description="Left out: back to the start.")
    duration_minutes: float = Field(ge=1, le=MAX_MINUTES, examples=[240])
    depart_at: _Clock = Field(None, description=f"Makes opening hours count. {_CITY_TIME}")
    arrive_by: _Clock = Field(None, description=f"Instead of `depart_at`. {_CITY_TIME}")
    mode: Choice = Field("auto", description="`auto`: what people do at each distance.")
    objective: Objective = Field(
        "balanced",
        description="`balanced`: a full day at places worth a visit. `interest`: the most "
        "interest for the time. `popular`: the trip that people most likely take.",
    )
    stops: int | None = Field(None, ge=0, le=MAX_STOPS, description="Exactly this many.")
    include: _Ids = Field([], max_length=MAX_STOPS, description="Ids that must be stops.")
    exclude: _Ids = Field([], max_length=MAX_EXCLUDED, description="Ids that must not.")
    activity: str | None = Field(None, max_length=200, description="One from `/activities`.")
    personal: bool = Field(False, description="Weigh places by the taste of the key's user.")
    limit: int = Field(3, ge=1, le=MAX_LIMIT, description=f"At most {MAX_ITINERARIES} are planned.")
    choice: int | None = Field(
        None, ge=1, le=MAX_ITINERARIES, description="Keep only this one of the itineraries."
    )
    format: Literal["json", "geojson", "gpx", "ics"] = Field(
        "json", description="`ics` holds one itinerary, and needs `depart_at` or `arrive_by`."
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_the_unknown(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.keys() - cls.model_fields.keys():
            raise ValueError(name_the_unknown(given, cls.model_fields))
        return given


class LineString(BaseModel):
    type: Literal["LineString"]
    coordinates: list[tuple[float, float]]


class ItineraryStop(BaseModel):
    location: Location
    arrive_minute: int = Field(description="Since departure, and before any waiting.")
    wait_minutes: int
    stay_minutes: int
    arrive_at: datetime | None
    leave_at: datetime | None


class ItineraryLeg(BaseModel):
    minutes: int
    distance_m: int
    mode: Mode
    source: Literal["observed", "routed", "estimated"]
    geometry: LineString = Field(description="Along the streets if routed, else straight.")


class ItineraryScores(BaseModel):
    etr: float = Field(description="Staying and travelling, over `duration_minutes`.")
    str: float = Field(description="Staying, over `duration_minutes`.")
    idr: float = Field(description="Interest, over the most that any candidate has.")
    ed: float = Field(description="The root of the sum of the squares of those three.")
    interest: float = Field(description="The sum over the stops.")
    popularity: float = Field(description="The sum of the scores of the moves.")


class Itinerary(BaseModel):
    depart_at: datetime | None
    arrive_at: datetime | None
    stops: list[ItineraryStop]
    legs: list[ItineraryLeg] = Field(description="One more than the stops.")
    total_minutes: int = Field(description="The sum of the next three.")
    stay_minutes: int
    travel_minutes: int
    wait_minutes: int
    scores: ItineraryScores


class Itineraries(Explained):
    start: tuple[float, float]
    destination: tuple[float, float]
    timezone: str
    duration_minutes: int
    objective: Objective
    itineraries: list[Itinerary]
