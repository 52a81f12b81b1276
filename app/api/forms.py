"""Forms with a file. A route reads its own, since FastAPI would do so before it checked the key."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import Request
from pydantic import BaseModel

from app.api.routing import validated


def described(model: type[BaseModel]) -> dict[str, Any]:
    """For a route's `openapi_extra`."""
    content = {"multipart/form-data": {"schema": model.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


@asynccontextmanager
async def form_of[Model: BaseModel](request: Request, model: type[Model]) -> AsyncIterator[Model]:
    """The request's form, with its file open inside the block. An empty field counts as absent."""
    async with request.form(max_files=1) as form:
        yield validated(model, {name: cell for name, cell in form.items() if cell != ""}, "body")
