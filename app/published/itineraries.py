"""Itineraries on the served build: which locations a query may use, and routing the finalists."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor

from app.arrays import Floats
from app.errors import InvalidInput, NotFound
from app.geo import Position
from app.mining.frames import PLACE_LEVEL
from app.planning.graph import Routed
from app.planning.hours import Hours, usual_hours
from app.planning.planner import Planner
from app.planning.query import NOWHERE, Leg, Query, Spot, Trip
from app.planning.travel import sights
from app.published.catalogue import Catalogue
from app.published.routing import PATIENCE_S, Router

ROUNDS = 4  # of searching and routing
_MARGIN = 1.1  # each further round plans this much more warily
_QUICKER = 0.85  # if the streets take less than this share of the estimates, more stops may fit


def warm(catalogue: Catalogue) -> None:
    catalogue.derived(_stops_allowed)
    catalogue.derived(_hours).warm()


def end_at(catalogue: Catalogue, end: Position | int, parameter: str) -> Spot:
    """The spot that a position or a location's id stands for."""
    travel = catalogue.build.travel
    if isinstance(end, int):
        return travel.spot(_row(catalogue, end, parameter))
    spot = travel.spot_at(end)
    return spot if spot.row == NOWHERE or catalogue.visible[spot.row] else Spot(end)


def place_rows(catalogue: Catalogue, ids: Sequence[int], parameter: str) -> tuple[int, ...]:
    """The distinct rows of these places or POIs."""
    rows = tuple(dict.fromkeys(_row(catalogue, location_id, parameter) for location_id in ids))
    for row in rows:
        if catalogue.locations["level"][row] != PLACE_LEVEL:
            raise InvalidInput(f"{parameter}: {catalogue.ids[row]} is an area, not a single place.")
    return rows


def planner_for(
    catalogue: Catalogue, query: Query, exclude: Sequence[int], weights: Sequence[Floats]
) -> Planner:
    """`exclude` holds rows. Each of `weights` multiplies interest, and 0 leaves a row out."""
    for row in query.include:
        if row in (query.start.row, query.destination.row, *exclude):
            clash = "excluded too" if row in exclude else "an end, and the ends are not stops"
            raise InvalidInput(f"include: {catalogue.ids[row]} is {clash}.")
    if query.stops is not None and len(query.include) > query.stops:
        raise InvalidInput(f"stops is {query.stops}, but include names {len(query.include)}.")
    liking = catalogue.derived(_stops_allowed).copy()
    liking[list(exclude)] = 0
    for weight in weights:
        liking *= weight
    return Planner(catalogue.build.travel, catalogue.derived(_hours), query, liking)


async def plan(planner: Planner, router: Router, pool: Executor) -> list[Trip]:
    """Search on estimates, route the finalists, and check the budget again.

    Where the streets prove slower or much quicker, search again with what they have shown.
    """

    async def off_loop[Result](work: Callable[..., Result], *arguments: object) -> Result:
        return await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)

    if not router.urls:
        return await off_loop(planner.plan)

    legs: dict[tuple[Spot, Spot], Leg] = {}
    finalists: list[Trip] = []
    stretch, patience_s = 1.0, PATIENCE_S
    for attempt in range(ROUNDS):
        proposed = await off_loop(planner.propose, Routed(legs, stretch))
        if attempt == ROUNDS - 1:
            proposed.append(await off_loop(planner.quickest, Routed(legs, stretch)))
        finalists += proposed
        ends = {(leg.origin, leg.target): leg for trip in proposed for leg in trip.legs}
        guessed = [leg for key, leg in ends.items() if key not in legs]
        asked_at = time.monotonic()
        answers = await router.route(guessed, deadline=asked_at + patience_s)
        patience_s -= time.monotonic() - asked_at
        legs |= {(leg.origin, leg.target): leg for leg in answers}

        trips = await off_loop(planner.retime, finalists, Routed(legs, stretch))
        change = _change(guessed, answers)
        # Trips that only just fit on estimates are often lost to a minute or two.
        settled = planner.fits(trips[0]) and len(trips) >= len(proposed) and change >= _QUICKER
        if settled or not guessed:
            break
        stretch *= change * _MARGIN**attempt
    return planner.verified(trips)


def _change(guessed: Sequence[Leg], answers: Sequence[Leg]) -> float:
    """Routed minutes over estimated ones."""
    pairs = [pair for pair in zip(guessed, answers, strict=True) if pair[1].source == "routed"]
    estimated = sum(guess.minutes for guess, _ in pairs)
    return sum(answer.minutes for _, answer in pairs) / estimated if estimated else 1.0


def _row(catalogue: Catalogue, location_id: int, parameter: str) -> int:
    try:
        return catalogue.row_of(location_id)
    except NotFound as error:
        raise InvalidInput(f"{parameter}: {error}") from None


def _stops_allowed(catalogue: Catalogue) -> Floats:
    return (sights(catalogue.locations) & catalogue.visible).astype(float)


def _hours(catalogue: Catalogue) -> Hours:
    return Hours(catalogue.locations, usual_hours(catalogue.locations, catalogue.build.rhythms))
