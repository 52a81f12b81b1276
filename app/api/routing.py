"""Routers whose routes refuse what they do not understand."""

from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping
from typing import Any, Self

from fastapi import APIRouter, Request, Response, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError

from app.errors import InvalidInput


class StrictRoute(APIRoute):
    """An unknown query parameter is an error, so that a misspelt filter is not ignored."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        fields = get_flat_params(self.dependant)
        known = {field.alias for field in fields if isinstance(field.field_info, params.Query)}
        known |= {each["name"] for each in (self.openapi_extra or {}).get("parameters", [])}

        async def handle_strictly(request: Request) -> Response:
            if not known.issuperset(request.query_params):
                raise InvalidInput(f"{name_the_unknown(request.query_params, known)}.")
            if len(request.query_params.multi_items()) > len(request.query_params):
                raise InvalidInput("A parameter is given twice. Split several values by commas.")
            return await handle(request)

        return handle_strictly


def name_the_unknown(given: Iterable[str], known: Collection[str]) -> str:
    unknown, valid = ", ".join(sorted(set(given) - set(known))), ", ".join(sorted(known))
    return f"Unknown parameter: {unknown}. This route takes: {valid or 'none'}"


def validated[Model: BaseModel](model: type[Model], given: Mapping[str, Any], source: str) -> Model:
    """The model of a request's "query" or "body", refused as FastAPI itself would refuse it."""
    try:
        return model.model_validate(dict(given))
    except ValidationError as error:
        faults = [{**fault, "loc": (source, *fault["loc"])} for fault in error.errors()]
        raise RequestValidationError(faults) from None


class QueryModel(BaseModel):
    """The query of a busy route, validated in one call.

    FastAPI inspects every declared parameter anew on each request, which takes longer than a
    lookup does. Such a route reads `Model.of(request)`, and has `Model.described()` as its
    `openapi_extra`.
    """

    @classmethod
    def of(cls, request: Request) -> Self:
        return validated(cls, request.query_params, "query")

    @classmethod
    def described(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        required = schema.get("required", [])
        return {
            "parameters": [
                {"name": name, "in": "query", "required": name in required, "schema": each}
                | {"description": each.get("description", "")}
                for name, each in schema["properties"].items()
            ]
        }


def make_router(tag: str) -> APIRouter:
    return APIRouter(route_class=StrictRoute, tags=[tag])
