"""Live tracking, as the OwnTracks, Overland and OsmAnd apps speak it.

An app sends a refused fix again for ever, and everything behind it waits. So a fix that can never
be stored is acknowledged like any other, and counted.
"""

import base64
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, Literal
from urllib.parse import parse_qsl

import orjson
import prometheus_client
from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Request, Response
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import BaseModel

from app.api.access import authenticate
from app.errors import Forbidden, InvalidInput
from app.formats import geojson, owntracks
from app.formats.rows import Fix
from app.formats.values import dig, text
from app.ingest.live import osmand_fix, sound_fixes
from app.store import tracks
from app.store.database import transaction

router = APIRouter(prefix="/ingest", tags=["live tracking"])

# Fewer than the pool keeps open: a new connection costs the database as much as many posts.
_WRITERS = CapacityLimiter(8)

# The key can come in several ways, so these routes look for it themselves.
_KEYED: dict[str, Any] = {"security": [{"key": []}]}
_JSON = {**_KEYED, "requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}}}


class Acknowledgement(BaseModel):
    result: Literal["ok"] = "ok"


@router.post("/owntracks", openapi_extra=_JSON)
async def ingest_owntracks(request: Request) -> list[None]:
    """An OwnTracks message. The key is the password of HTTP Basic, or a bearer token."""
    body = _json(await request.body())
    device = request.headers.get("x-limit-d") or request.query_params.get("d")
    fixes = list(map(owntracks.fix, body if isinstance(body, list) else [body]))
    await _store(request, [fix._replace(device=device) for fix in fixes if fix])
    _fixes_total(request.app.state.metrics).labels(owntracks.OTHER_MESSAGE).inc(fixes.count(None))
    return []


@router.post("/overland", openapi_extra=_JSON)
async def ingest_overland(request: Request) -> Acknowledgement:
    """A batch from Overland: GeoJSON points in `locations`. The key is its access token."""
    features = dig(_json(await request.body()), "locations")
    is_batch = isinstance(features, list)
    await _store(request, list(map(geojson.fix, features)) if is_batch else [])
    if not is_batch:  # only now, so that a missing key is named first
        raise InvalidInput('The body must be JSON with a list under "locations".')
    return Acknowledgement()


@router.get("/osmand", response_class=Response, openapi_extra=_KEYED, name="ingest_osmand_query")
@router.post("/osmand", response_class=Response, openapi_extra=_KEYED)
async def ingest_osmand(request: Request) -> None:
    """A fix from OsmAnd or Traccar Client, as a query, a form or JSON.

    It has `lat`, `lon`, and optionally `timestamp` and `accuracy`. Its `id` is a tracker key.
    """
    body = await request.body() if request.method == "POST" else b""
    posted = _json(body)
    if not isinstance(posted, dict):
        posted = dict(parse_qsl(body.decode(errors="replace")))
    fix = osmand_fix({**request.query_params, **posted}, now=time.time())
    await _store(request, [fix], _device_id(posted))


async def _store(request: Request, fixes: Sequence[Fix], posted_key: str | None = None) -> None:
    key = _header_key(request) or posted_key
    url_key = _device_id(request.query_params)
    outcomes = await to_thread.run_sync(_add, key or url_key, key is None, fixes, limiter=_WRITERS)
    for outcome, count in outcomes.items():
        _fixes_total(request.app.state.metrics).labels(outcome).inc(count)


def _add(key: str | None, is_in_url: bool, fixes: Sequence[Fix]) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    with transaction() as connection:
        caller = authenticate(key, connection).require("tracker", "user")
        if caller.user_id is None or (is_in_url and caller.role != "tracker"):
            raise Forbidden("Only a tracker key may travel in a URL, where logs can catch it.")
        # A phone that gives no name is told from the person's others by its key's number.
        unnamed = f"tracker {caller.key_id}"
        named = (f._replace(device=unnamed) if f.device in (None, key) else f for f in fixes)
        if sound := sound_fixes(named, outcomes):
            tracks.add_live(connection, caller.user_id, sound)
    return outcomes + Counter(stored=len(sound))


def _header_key(request: Request) -> str | None:
    scheme, credentials = get_authorization_scheme_param(request.headers.get("authorization"))
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).decode().partition(":")[2] or None
    return credentials or None


def _device_id(fields: Any) -> str | None:
    return text(fields.get("id") or fields.get("deviceid") or fields.get("device_id"))


def _json(body: bytes) -> Any:
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        return None


@cache
def _fixes_total(registry: prometheus_client.CollectorRegistry) -> prometheus_client.Counter:
    description = "Fixes from live trackers: stored, or why not"
    return prometheus_client.Counter(
        "trodden_live_fixes", description, ["outcome"], registry=registry
    )
