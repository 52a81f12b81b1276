"""Parameters that several routes take. The parsers raise ValueError, as pydantic expects."""

import math
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from pydantic import Field, PlainValidator, StringConstraints

from app.geo import Box, Position
from app.mining.frames import PLACE_LEVEL, ROOT_LEVEL
from app.published.catalogue import Catalogue
from app.published.library import Library

MAX_LIMIT = 1000
MAX_ID = 2**63 - 1


def parse_position(value: Any) -> Position:
    lon, lat = _numbers(value, "lon,lat")
    if abs(lat) > 90:
        raise ValueError("latitude must lie between -90 and 90; a position is lon,lat")
    if abs(lon) > 180:
        raise ValueError("longitude must lie between -180 and 180")
    return Position(lon, lat)


def parse_box(value: Any) -> Box:
    west, south, east, north = _numbers(value, "west,south,east,north")
    if max(abs(south), abs(north)) > 90:
        raise ValueError("south and north must lie between -90 and 90; longitude comes first")
    if max(abs(west), abs(east)) > 180:
        raise ValueError("west and east must lie between -180 and 180")
    if south > north:
        raise ValueError("south must not be above north")
    return Box(west, south, east, north)


def _numbers(value: Any, shape: str) -> list[float]:
    """From text split by commas, or from a JSON array."""
    try:
        numbers = list(map(float, value.split(",") if isinstance(value, str) else value))
    except TypeError, ValueError, OverflowError:
        numbers = []
    if len(numbers) != shape.count(",") + 1 or not all(map(math.isfinite, numbers)):
        raise ValueError(f"expected {shape} as numbers")
    return numbers


def _parsed_query(parse: Any, description: str, example: str) -> tuple[Any, ...]:
    return (
        PlainValidator(parse, json_schema_input_type=str),
        Query(description=description, examples=[example]),
    )


# These are `Any` to FastAPI, which would take a tuple for a repeated parameter.
_BBOX = _parsed_query(
    parse_box,
    "west,south,east,north. West above east crosses the antimeridian. Left out: everywhere.",
    "12.45,41.87,12.52,41.92",
)
_AT = _parsed_query(parse_position, "lon,lat", "12.4922,41.8902")
Bbox = Annotated[Any, _BBOX[0], _BBOX[1]]
At = Annotated[Any, _AT[0], _AT[1]]
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT)]
Level = Annotated[
    int,
    Query(
        gt=ROOT_LEVEL,
        le=PLACE_LEVEL,
        description="5 places, 4 neighbourhoods, 3 districts, 2 cities.",
    ),
]
PathId = Annotated[int, Path(ge=1, le=MAX_ID)]
Radius = Annotated[float, Query(gt=0, le=1_000_000, allow_inf_nan=False)]

Line = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    Field(pattern=r"^[^\x00-\x1f\x7f]*$"),
]
"""A short text of one line, such as a name."""


def library_of(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


def catalogue_of(request: Request) -> Catalogue:
    return library_of(request).catalogue


async def _catalogue(request: Request) -> Catalogue:  # not a plain def, which would take a thread
    return catalogue_of(request)


Published = Annotated[Catalogue, Depends(_catalogue)]
