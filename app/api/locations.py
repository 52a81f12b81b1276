"""The top locations in a view or around a position, and one location."""

from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from app.api.parameters import At, Bbox, Level, Limit, PathId, Published, Radius, catalogue_of
from app.api.responses import (
    Location,
    LocationProperties,
    Locations,
    feature_collection,
    json_response,
)
from app.api.routing import QueryModel, make_router
from app.arrays import Bools, Floats
from app.geo import Box, Circle
from app.mining.frames import PLACE_LEVEL
from app.published.catalogue import Catalogue
from app.published.views import views_of, why_nothing

router = make_router("locations")

Category = Annotated[str | None, Query(max_length=200, description="One from `/categories`.")]


class Filters(QueryModel):
    activity: str | None = Field(None, max_length=200, description="One from `/activities`.")
    category: Category = None
    when: str | None = Field(
        None,
        max_length=200,
        description="Parts of the day, days and seasons, split by commas.",
        examples=["evening,weekend"],
    )
    q: str | None = Field(None, max_length=200, description="Words in the name.")
    level: Level = PLACE_LEVEL
    limit: Limit = 10


class InView(Filters):
    bbox: Bbox = None


class Nearby(Filters):
    at: At
    radius_m: Radius = 2000


class PopularHours(BaseModel):
    parts: dict[str, int] = Field(description="By part of the day.")
    hours: list[int] | None = Field(description="By hour, where enough people came.")


class DetailProperties(LocationProperties):
    popular_hours: PopularHours | None = Field(description="Levels from 0 to 5, in local time.")
    opening_hours: str | None = Field(description="In OpenStreetMap's syntax.")
    timezone: str | None


class LocationDetail(Location):
    properties: DetailProperties


class CategoryCount(BaseModel):
    name: str
    places: int


class Categories(BaseModel):
    categories: list[CategoryCount]


@router.get("/locations", response_model=Locations, openapi_extra=InView.described())
async def top_locations(request: Request) -> Response:
    """The most interesting locations, by the scores of the lowest region that holds the view.

    With `activity` or `when`, the order follows each feature's `score`; with `activity`, its
    `evidence` is `observed` or `inferred`.
    """
    asked = InView.of(request)
    return _answer(catalogue_of(request), asked.bbox or Box(), asked)


@router.get("/locations/nearby", response_model=Locations, openapi_extra=Nearby.described())
async def nearby_locations(request: Request) -> Response:
    """The same around a position. Each feature also has its `distance_m`."""
    asked = Nearby.of(request)
    return _answer(catalogue_of(request), Circle(asked.at.lon, asked.at.lat, asked.radius_m), asked)


@router.get("/locations/{id}", response_model=LocationDetail)
async def location(catalogue: Published, id: PathId) -> Response:
    """One location. The id of one that was merged redirects."""
    row = catalogue.row_at_path(id)
    return json_response(
        catalogue.feature(
            row,
            popular_hours=catalogue.build.rhythms.popular_hours(row),
            opening_hours=catalogue.locations["opening_hours"][row],
            timezone=catalogue.locations["timezone"][row],
        )
    )


@router.get("/categories", response_model=Categories)
async def categories(catalogue: Published, limit: Limit = 10) -> Response:
    """The categories of published places, the commonest first."""
    found = views_of(catalogue).categories.head(limit).iter_rows()
    return json_response({"categories": [{"name": n, "places": len(rows)} for n, rows in found]})


def _answer(catalogue: Catalogue, area: Box | Circle, asked: Filters) -> Response:
    views, build = views_of(catalogue), catalogue.build
    weights: dict[str, Floats | Bools] = {}
    if asked.activity:
        weights["activity"] = build.activities.weights(asked.activity)
    if asked.when:
        weights["when"] = build.rhythms.weights(asked.when)
    if asked.category:
        weights["category"] = views.of_category(asked.category)
    if asked.q:
        weights["q"] = views.named(asked.q)

    view = views.view(area, asked.level)
    rows, scores = views.best(view, asked.limit, weights.values())
    if not rows:
        unmatched = f"No location here matches the {' and '.join(weights)} asked for."
        return feature_collection([], note=why_nothing(catalogue, view, unmatched))

    metres = views.metres_from(area, rows).tolist() if isinstance(area, Circle) else None
    features = []
    for rank, row in enumerate(rows):
        extra: dict[str, Any] = {"distance_m": round(metres[rank])} if metres else {}
        if asked.activity or asked.when:
            extra["score"] = catalogue.shown(scores[rank])
        if asked.activity:
            observed = build.activities.is_observed(row, asked.activity)
            extra["evidence"] = "observed" if observed else "inferred"
        features.append(catalogue.feature(row, view.region_level, **extra))
    return feature_collection(features)
