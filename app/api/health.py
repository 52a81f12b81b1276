"""Whether the service is alive and ready, and what a client should know before it starts."""

from datetime import datetime
from typing import Literal

from fastapi import Request
from pydantic import BaseModel, Field

from app.api.parameters import Published, library_of
from app.api.routing import make_router
from app.errors import Unavailable
from app.published.views import views_of
from app.settings import settings
from app.store import install, queue
from app.store.database import transaction

router = make_router("operations")


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class About(BaseModel):
    build: int | None
    built_at: datetime | None
    bbox: list[float] | None = Field(description="Where a map should open.")
    note: str | None = Field(description="Why nothing is published, if so.")
    simulated: bool = Field(description="The people are simulated, as in the demo.")
    min_visitors: int
    tile_url: str
    tile_attribution: str


@router.get("/healthz")
async def alive() -> Health:
    return Health()


@router.get("/readyz")
def ready(request: Request) -> Health:
    """Able to serve and to take jobs, with or without a build."""
    if not library_of(request).is_loaded:
        raise Unavailable("The database is away, or `trodden migrate` has not been run.")
    with transaction() as connection:
        install.get(connection)
    if queue.depth() is None:
        raise Unavailable("Redis is away.")
    return Health()


@router.get("/about")
async def about(catalogue: Published) -> About:
    """The served build, where its data lies, and the base map."""
    home = views_of(catalogue).home
    return About(
        build=catalogue.build_id,
        built_at=catalogue.built_at,
        bbox=list(home) if home else None,
        note=catalogue.build.atlas.why_empty,
        simulated=catalogue.overlay.simulated,
        min_visitors=catalogue.build.rules.min_visitors,
        tile_url=settings().tile_url,
        tile_attribution=settings().tile_attribution,
    )
