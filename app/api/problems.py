"""Every failure as an RFC 9457 problem document."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app import errors
from app.api.responses import json_response
from app.store.database import OUTAGES

MEDIA_TYPE = "application/problem+json"

_STATUS: dict[type[Exception], int] = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.TooManyRequests: 429,
    errors.Unavailable: 503,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "60"},
    503: {"Retry-After": "5"},
}


class Problem(BaseModel, extra="allow"):
    type: str
    title: str
    status: int
    detail: str


_DESCRIBED = {"content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}}
RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is refused; `detail` says why.", **_DESCRIBED},
    "503": {"description": "A server that it needs is away.", **_DESCRIBED},
}


def problem(status: int, detail: str, **members: object) -> Response:
    document = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    detail = detail.encode(errors="replace").decode()  # it may quote a lone surrogate
    response = json_response({**document, "detail": detail, **members}, status)
    response.headers.update({"Content-Type": MEDIA_TYPE, **_HEADERS.get(status, {})})
    return response


def explain(error: errors.TroddenError) -> Response:
    status = next((_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS), 500)
    return problem(status, str(error), **error.details)


def handle_problems(app: FastAPI) -> None:
    @app.exception_handler(errors.TroddenError)
    async def known(_: Request, error: errors.TroddenError) -> Response:
        return explain(error)

    @app.exception_handler(errors.Moved)
    async def moved(request: Request, error: errors.Moved) -> Response:
        # Not permanent: a later split can bring the old id back.
        path = request.url.path.replace(f"/{error.old_id}", f"/{error.new_id}", 1)
        return RedirectResponse(f"{path}?{request.url.query}".rstrip("?"), 307)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return problem(422, "; ".join(map(_fault, error.errors()[:10])) + ".")

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, errors.TroddenError):  # raised while the body was read
            return explain(error.__cause__)
        response = problem(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(ClientDisconnect)
    async def gone(_: Request, __: ClientDisconnect) -> Response:
        return problem(400, "The request was cut short.")

    async def away(_: Request, __: Exception) -> Response:
        return problem(503, "The database is away or full. Try again shortly.")

    for outage in OUTAGES:
        app.add_exception_handler(outage, away)


def _fault(fault: dict[str, Any]) -> str:
    source, *path = fault["loc"]
    return f"{'.'.join(map(str, path)) or source}: {fault['msg'].removeprefix('Value error, ')}"
