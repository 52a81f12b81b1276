"""Street routes from OSRM, for the legs of the trips that the search proposes."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Iterable, Mapping

import httpx
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from app.geo import Position
from app.planning.legs import BRISK_M_PER_MINUTE, Mode
from app.planning.query import Leg

PATIENCE_S = 2.0  # for all of one request's routing
REST_S = 30.0  # how long a server that failed is left alone
SNAP_M = 1000  # a position further from any street is off the server's map
WALKING_M_PER_S = 1.3  # from a position to its street
CACHED_ROUTES = 10_000

log = logging.getLogger(__name__)
logging.getLogger("httpx").setLevel(logging.WARNING)  # it would log each URL, positions and all


class _Line(BaseModel):
    coordinates: list[tuple[FiniteFloat, FiniteFloat]]


class _Route(BaseModel):
    duration: float = Field(ge=0, lt=1e7)
    distance: float = Field(ge=0, lt=1e8)
    geometry: _Line


class _Waypoint(BaseModel):
    distance: float = Field(0, ge=0, lt=1e8)


class _Answer(BaseModel):
    code: str
    routes: list[_Route] = []
    waypoints: list[_Waypoint] = []


class Router:
    """Asks the server of each leg's mode. Belongs to one event loop."""

    def __init__(self, urls: Mapping[Mode, str]) -> None:
        self.urls = urls
        self._client = httpx.AsyncClient(trust_env=False, timeout=PATIENCE_S)
        self._turns = asyncio.Semaphore(8)
        self._answers: OrderedDict[str, _Answer] = OrderedDict()
        self._resting_until: dict[Mode, float] = {}

    async def aclose(self) -> None:
        await self._client.aclose()

    async def route(self, legs: Iterable[Leg], deadline: float) -> list[Leg]:
        """The legs along the streets, or as they were if that is not known by `deadline`.

        An observed leg gains a line but keeps its time, unless the streets are too long for that.
        """
        return await asyncio.gather(*(self._route(leg, deadline) for leg in legs))

    async def _route(self, leg: Leg, deadline: float) -> Leg:
        origin, target = leg.origin.position, leg.target.position
        answer = await self._ask(leg.mode, origin, target, deadline) if origin != target else None
        if not answer or not answer.routes:
            return leg
        route, off_street_m = answer.routes[0], sum(end.distance for end in answer.waypoints)
        line = (origin, *(Position(*point) for point in route.geometry.coordinates), target)
        leg = leg._replace(line=line, distance_m=round(route.distance + off_street_m))
        if (
            leg.source == "observed"
            and leg.minutes + 1 >= leg.distance_m / BRISK_M_PER_MINUTE[leg.mode]
        ):
            return leg
        minutes = (route.duration + off_street_m / WALKING_M_PER_S) / 60
        return leg._replace(minutes=max(round(minutes), 1), source="routed")

    async def _ask(
        self, mode: Mode, origin: Position, target: Position, deadline: float
    ) -> _Answer | None:
        if mode not in self.urls:
            return None
        ends = ";".join(f"{lon:.6f},{lat:.6f}" for lon, lat in (origin, target))
        url = (
            f"{self.urls[mode].rstrip('/')}/route/v1/{mode}/{ends}"
            f"?overview=full&geometries=geojson&radiuses={SNAP_M};{SNAP_M}"
        )
        if url in self._answers:
            self._answers.move_to_end(url)
            return self._answers[url]
        if time.monotonic() < self._resting_until.get(mode, 0) or time.monotonic() > deadline:
            return None
        try:
            async with asyncio.timeout(deadline - time.monotonic()), self._turns:
                response = await self._client.get(url)
            if response.status_code != httpx.codes.BAD_REQUEST:  # which is how OSRM says "no route"
                response.raise_for_status()
            answer = self._answers[url] = _Answer.model_validate_json(response.content)
        except (TimeoutError, httpx.HTTPError, ValidationError) as error:
            if time.monotonic() >= self._resting_until.get(mode, 0):
                log.warning("The %s router failed (%s); estimating.", mode, type(error).__name__)
            self._resting_until[mode] = time.monotonic() + REST_S
            return None
        if len(self._answers) > CACHED_ROUTES:
            self._answers.popitem(last=False)
        return answer
