"""The ASGI application."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from prometheus_client import CollectorRegistry
from threadpoolctl import threadpool_limits

from app import logs
from app.api import (
    activities,
    admin,
    corrections,
    experts,
    health,
    imports,
    itineraries,
    jobs,
    keys,
    live,
    locations,
    metrics,
    pages,
    people,
    problems,
    recommendations,
    sequences,
    shared,
    tiles,
    visits,
)
from app.api.middleware import Guard
from app.ingest import screening, tracing
from app.published.library import Library
from app.settings import settings

# Routes are tried in order, so the busiest come first.
_MODULES = (
    locations,
    experts,
    sequences,
    activities,
    itineraries,
    tiles,
    live,
    shared,
    recommendations,
    visits,
    people,
    imports,
    admin,
    corrections,
    health,
    jobs,
    keys,
    metrics,
    pages,
)


def create_app() -> FastAPI:
    logs.configure()
    library, registry = Library(), CollectorRegistry()
    registry.register(metrics.StateMetrics(library))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        tracing.warm()
        screening.warm_up()
        # A request's matrices are small, and BLAS's idle threads would spin on the other cores.
        with library.following(), threadpool_limits(1, "blas"):
            gc.freeze()  # or each full collection walks every imported module, and stalls requests
            yield

    app = FastAPI(
        title="Trodden",
        version=version("trodden"),
        summary="Travel advice mined from GPS tracks, check-ins and geotagged photos.",
        description="Positions are `lon,lat` in WGS 84. Errors are RFC 9457 problem documents.",
        docs_url=None,
        redoc_url=None,
        responses=problems.RESPONSES,
        lifespan=lifespan,
        # Its spans would carry query strings, and so positions.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.library, app.state.metrics = library, registry
    for module in _MODULES:
        app.include_router(module.router)
    if pages.STATIC.exists():
        app.mount("/static", GZipMiddleware(StaticFiles(directory=pages.STATIC)))
    problems.handle_problems(app)
    app.add_middleware(Guard, metrics=metrics.RequestMetrics(registry))
    if origins := settings().cors_origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"]
        )
    return app
