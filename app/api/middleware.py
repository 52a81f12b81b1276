"""What surrounds every request: limits, headers, a log line and metrics."""

import logging
import random
import time
from collections import Counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import logs
from app.api.metrics import RequestMetrics
from app.api.problems import explain, problem
from app.errors import InvalidInput, TooLarge, TooManyRequests, TroddenError
from app.settings import settings

MAX_BODY_BYTES = 8 << 20  # for all but uploads
_UPLOADS = "/imports"
_LOOPBACK = ("127.0.0.1", "::1")
_SLOW_SECONDS = 1

log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp, metrics: RequestMetrics) -> None:
        self._app, self._metrics = app, metrics
        self._rate = _RateLimit()
        self._max_upload_bytes = settings().max_upload_mb << 20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 0
        request_id = f"{random.getrandbits(48):012x}"
        logs.request_id.set(request_id)

        async def send_tagged(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self._app(scope, self._admit(scope, receive), send_tagged)
        except Exception as error:
            if isinstance(error, TroddenError):
                response = explain(error)
            else:
                log.exception("The request failed")
                response = problem(500, f"An internal error. The log has more, under {request_id}.")
            if not status:
                await response(scope, receive, send_tagged)
        self._record(scope, status, time.perf_counter() - started)

    def _admit(self, scope: Scope, receive: Receive) -> Receive:
        """Refuse what is past a limit, before or while its body is read."""
        self._rate.count(scope["client"][0] if scope.get("client") else "")
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            raise InvalidInput("The address holds a NUL character.")
        if scope["method"] == "GET":
            return receive
        limit = self._max_upload_bytes if scope["path"] == _UPLOADS else MAX_BODY_BYTES
        too_large = TooLarge(f"The request's body is over the limit of {limit >> 20} MB.")
        if int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
            raise too_large
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        return receive_within_limit

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's template: a real path or query may hold a position, a name or a key."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if route != "other" else "other"
        self._metrics.observe(method, route, status, seconds)
        routine = (
            status < 400 and seconds < _SLOW_SECONDS and (method == "GET" or "/ingest/" in route)
        )
        level = logging.DEBUG if routine else logging.INFO
        if log.isEnabledFor(level):
            fields = {
                "method": method,
                "route": route,
                "status": status,
                "ms": round(seconds * 1e3),
            }
            log.log(level, "Request", extra={"fields": fields})


class _RateLimit:
    """Requests a minute from each address. Unless a rate is set, this machine's own are free."""

    def __init__(self) -> None:
        self._limit = settings().requests_per_minute
        self._free = () if "requests_per_minute" in settings().model_fields_set else _LOOPBACK
        self._minute = 0
        self._counts: Counter[str] = Counter()

    def count(self, address: str) -> None:
        if not self._limit or address in self._free:
            return
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[address] += 1
        if self._counts[address] > self._limit:
            raise TooManyRequests(f"Over the limit of {self._limit} requests a minute.")
