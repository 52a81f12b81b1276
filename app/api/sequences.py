"""The most popular travel sequences in a view, near a position, or from a location."""

from fastapi import Request, Response
from pydantic import BaseModel, Field

from app.api.parameters import MAX_ID, At, Bbox, Level, Limit, Radius, catalogue_of
from app.api.responses import Explained, Location, json_response
from app.api.routing import QueryModel, make_router
from app.errors import InvalidInput
from app.geo import Box, Circle
from app.mining.frames import PLACE_LEVEL
from app.published.catalogue import Catalogue
from app.published.sequences import Found, finest_sequences, sequences_on_level
from app.published.views import views_of, why_nothing

router = make_router("locations")

_AREAS = "Too few people moved between single places here, so these are sequences of areas."


class SequencesQuery(QueryModel):
    bbox: Bbox = None
    at: At = None
    radius_m: Radius = 3000
    start: int | None = Field(None, alias="from", ge=1, le=MAX_ID, description="A location's id.")
    length: int = Field(2, ge=2, le=5)
    level: Level | None = None
    limit: Limit = 10

    @property
    def area(self) -> Box | Circle:
        if self.bbox and self.at:
            raise InvalidInput("Give `bbox` or `at`, not both.")
        return Circle(self.at.lon, self.at.lat, self.radius_m) if self.at else self.bbox or Box()


class TravelSequence(BaseModel):
    locations: list[Location]
    score: float
    travellers: int = Field(description="Of its least travelled move, rounded down.")


class TravelSequences(Explained):
    sequences: list[TravelSequence]
    level: int = Field(description="That of all their locations.")


@router.get("/sequences", response_model=TravelSequences, openapi_extra=SequencesQuery.described())
async def top_sequences(request: Request) -> Response:
    """Sequences within `bbox`, or within `radius_m` of `at`; with `from`, those that start there.

    They are of places or, where there are fewer than five of those, of areas. `level` fixes that.
    """
    catalogue, asked = catalogue_of(request), SequencesQuery.of(request)
    found = _find(catalogue, asked)
    note = None
    if not found.sequences:
        people = catalogue.build.rules.min_travellers
        too_few = f"No {asked.length} locations here are joined by moves that {people} people made."
        note = why_nothing(catalogue, views_of(catalogue).view(asked.area, found.level), too_few)
    elif found.level != PLACE_LEVEL and not (asked.level or asked.start):
        note = _AREAS

    rows = {row for sequence in found.sequences for row in sequence.rows}
    features = {row: catalogue.feature(row, found.region_level) for row in rows}
    sequences = [
        {
            "locations": [features[row] for row in sequence.rows],
            "score": catalogue.shown(sequence.score),
            "travellers": sequence.travellers,
        }
        for sequence in found.sequences
    ]
    return json_response({"sequences": sequences, "level": found.level, "note": note})


def _find(catalogue: Catalogue, asked: SequencesQuery) -> Found:
    level, row = asked.level, None
    if asked.start:
        row = catalogue.row_of(asked.start)
        level = catalogue.locations["level"][row]
        if asked.level not in (None, level):
            raise InvalidInput(f"Location {asked.start} is on level {level}, not {asked.level}.")
    if level is None:
        return finest_sequences(catalogue, asked.area, asked.length, asked.limit)
    return sequences_on_level(catalogue, asked.area, level, asked.length, asked.limit, row)
