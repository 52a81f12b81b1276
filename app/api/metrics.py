"""Prometheus metrics. Requests are this process's; the rest are read when they are asked for."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache

from fastapi import Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from app.api.access import Admin
from app.api.routing import make_router
from app.published.library import Library
from app.store import jobs, queue
from app.store.database import OUTAGES, transaction

router = make_router("operations")


class RequestMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        seconds = Histogram(
            "trodden_request_seconds",
            "Requests, and the time that they took",
            ["method", "route", "status"],
            buckets=[0.001, 0.005, 0.02, 0.1, 0.5, 2, 10],
            registry=registry,
        )
        self._series = cache(seconds.labels)

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        self._series(method, route, status).observe(seconds)


class StateMetrics(Collector):
    def __init__(self, library: Library) -> None:
        self._library = library

    def collect(self) -> Iterator[GaugeMetricFamily]:
        if built_at := self._library.catalogue.built_at:
            age = (datetime.now(UTC) - built_at).total_seconds()
            yield GaugeMetricFamily("trodden_build_age_seconds", "Age of the served build", age)
        if (depth := queue.depth()) is not None:
            yield GaugeMetricFamily("trodden_queue_depth", "Steps that wait for a worker", depth)
        counts = GaugeMetricFamily("trodden_jobs", "Jobs on record", labels=["kind", "status"])
        with suppress(*OUTAGES), transaction() as connection:
            for kind, status, count in jobs.count_by_status(connection):
                counts.add_metric([kind, status], count)
        yield counts


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request, _: Admin) -> Response:
    """Requests, jobs, the queue's depth and the build's age, for Prometheus."""
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)
