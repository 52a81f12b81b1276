"""Answers as ready bytes, and the shapes that describe them in the OpenAPI schema.

A route names its shape as `response_model` and returns `json_response(...)`, which FastAPI passes
on untouched.
"""

from typing import Any, Literal

import orjson
from fastapi import Response
from pydantic import BaseModel, Field


def json_response(content: object, status_code: int = 200) -> Response:
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_UTC_Z)
    return Response(body, status_code, media_type="application/json")


def feature_collection(features: list[orjson.Fragment], **members: Any) -> Response:
    return json_response({"type": "FeatureCollection", "features": features, **members})


def download(content: bytes, name: str, media_type: str) -> Response:
    """`name` must be ours, not a user's."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)


class Point(BaseModel):
    type: Literal["Point"]
    coordinates: tuple[float, float]


class LocationProperties(BaseModel):
    name: str | None
    category: str | None
    categories: list[str]
    place: str | None = Field(description="The source's own id for the venue.")
    level: int = Field(description="5 a place, 4 a neighbourhood, 3 a district, 2 a city.")
    parent: int | None = Field(description="The id of the area that holds it.")
    role: Literal["sight", "hub", "lodging"]
    interest: float = Field(description="Its authority score within the answer's region.")
    visitors: int | None = Field(description="Rounded down. Null for a POI that is not mined.")
    visits: int | None
    typical_stay_minutes: float | None
    radius_m: float


class Location(BaseModel):
    type: Literal["Feature"]
    id: int
    geometry: Point
    properties: LocationProperties


class Explained(BaseModel):
    note: str | None = Field(None, description="Why the answer is empty, or is not as asked.")


class Locations(Explained):
    type: Literal["FeatureCollection"]
    features: list[Location]
