"""The best trip from here to there in the time one has."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager
from typing import Annotated, Any, cast
from zoneinfo import ZoneInfo

import fastapi
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api.access import Bearer, authenticate
from app.api.itinerary_forms import Answer
from app.api.itinerary_models import MAX_ITINERARIES, Itineraries, ItineraryQuery
from app.api.parameters import Published
from app.arrays import Floats
from app.errors import InvalidInput
from app.geo import Circle, distance_m
from app.ingest import tracing
from app.planning.query import Query
from app.published import itineraries
from app.published.catalogue import Catalogue
from app.published.personal import personal_weights
from app.published.routing import Router
from app.settings import settings
from app.store.database import transaction
from app.timezones import zone_at

SEARCH_THREADS = 2  # further requests queue, and leave the interpreter to the other routes
DAY_TRIP_M = 100_000  # taste is worked out for the places this far around a trip


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
    zone_at(0, 0)  # loads the map of zones
    with ThreadPoolExecutor(SEARCH_THREADS, "search") as pool:
        async with aclosing(Router(settings().routing_urls)) as streets:
            yield {"search_pool": pool, "streets": streets}


# ItineraryQuery itself refuses unknown parameters.
router = APIRouter(tags=["itineraries"], lifespan=_lifespan)

_FILES = ("application/geo+json", "application/gpx+xml", "text/calendar")
_ROUTE: dict[str, Any] = {
    "response_model": Itineraries,
    "responses": {200: {"content": {media_type: {} for media_type in _FILES}}},
    "openapi_extra": {"security": [{}]},  # only `personal` needs a key
}


@router.get("/itinerary", **_ROUTE)
async def plan_itinerary(
    request: Request,
    catalogue: Published,
    bearer: Bearer,
    asked: Annotated[ItineraryQuery, fastapi.Query()],
) -> Response:
    """The best trips that fit, best first; each shares at most half of its stops with a better one.

    A request that cannot be met is a 422, with `minimum_minutes` where time is the cause.
    """
    zone, query = _query(catalogue, asked)
    weights = [catalogue.build.activities.weights(asked.activity)] if asked.activity else []
    if asked.personal:
        weights.append(await run_in_threadpool(_taste, catalogue, bearer, query))
    exclude = itineraries.place_rows(catalogue, asked.exclude, "exclude")
    planner = itineraries.planner_for(catalogue, query, exclude, weights)
    trips = await itineraries.plan(planner, request.state.streets, request.state.search_pool)
    if asked.choice:
        if asked.choice > len(trips):
            raise InvalidInput(f"choice is {asked.choice}, but the last itinerary is {len(trips)}.")
        trips = [trips[asked.choice - 1]]
    forms = {"json": Answer.json, "geojson": Answer.geojson, "gpx": Answer.gpx, "ics": Answer.ics}
    return forms[asked.format](Answer(catalogue, query, zone, trips))


@router.post("/itinerary", **_ROUTE)
async def plan_itinerary_from_body(
    request: Request, catalogue: Published, bearer: Bearer, asked: ItineraryQuery
) -> Response:
    """The same, from a JSON object, which keeps positions out of the URL."""
    if request.query_params:
        raise InvalidInput("A POST takes its parameters in the JSON body, not in the URL.")
    return await plan_itinerary(request, catalogue, bearer, asked)


def _query(catalogue: Catalogue, asked: ItineraryQuery) -> tuple[ZoneInfo, Query]:
    start = destination = itineraries.end_at(catalogue, asked.start, "start")
    if asked.destination is not None:
        destination = itineraries.end_at(catalogue, asked.destination, "destination")
    zone, clock = ZoneInfo(zone_at(*start.position)), asked.depart_at or asked.arrive_by
    if asked.depart_at and asked.arrive_by:
        raise InvalidInput("Give `depart_at` or `arrive_by`, not both.")
    if asked.format == "ics" and not clock:
        raise InvalidInput("A calendar needs clock times. Give `depart_at` or `arrive_by`.")
    return zone, Query(
        start,
        destination,
        int(asked.duration_minutes),
        asked.mode,
        asked.objective,
        asked.stops,
        itineraries.place_rows(catalogue, asked.include, "include"),
        min(max(asked.limit, asked.choice or 0), MAX_ITINERARIES),
        clock and clock.replace(tzinfo=clock.tzinfo or zone),
        arriving=asked.arrive_by is not None,
    )


def _taste(catalogue: Catalogue, bearer: Bearer, query: Query) -> Floats:
    caller = authenticate(bearer.credentials if bearer else None).require("user")
    start, destination = query.start.position, query.destination.position
    around = Circle(*start, distance_m(*start, *destination) + DAY_TRIP_M)
    user_id = cast(int, caller.user_id)
    with transaction() as connection:
        tracing.refresh(connection, user_id)
        return personal_weights(catalogue, connection, user_id, around.box)
