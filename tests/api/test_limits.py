"""Rates, body sizes, CORS, logs and metrics."""

import asyncio
import json

import httpx

from app.api.main import create_app
from app.api.middleware import MAX_BODY_BYTES
from app.embedded.servers import configured
from tests.support.processes import eventually

ORIGIN = {"Origin": "https://app.example"}


def answers(settings, count=1, address="192.0.2.1"):
    """From an application in this process, to a client that claims that address."""

    async def ask(app):
        transport = httpx.ASGITransport(app, client=(address, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://trodden") as client:
            return [await client.get("/healthz", headers=ORIGIN) for _ in range(count)]

    with configured(settings):
        return asyncio.run(ask(create_app()))


def test_a_client_past_the_rate_is_told_to_wait():
    responses = answers({"TRODDEN_REQUESTS_PER_MINUTE": "3"}, count=7)
    assert responses[0].status_code == 200
    refused = next(response for response in responses if response.status_code == 429)
    assert refused.headers["retry-after"]
    assert "3 requests a minute" in refused.json()["detail"]


def test_cors_is_closed_until_an_origin_is_listed(service):
    assert "access-control-allow-origin" not in service.client.get("/about", headers=ORIGIN).headers
    (response,) = answers({"TRODDEN_CORS_ORIGINS": ORIGIN["Origin"]})
    assert response.headers["access-control-allow-origin"] == ORIGIN["Origin"]


def test_a_body_past_the_limit_is_refused_with_or_without_its_length(service):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):
        headers = {"Content-Type": "application/json"}
        response = service.admin.post("/users", content=content, headers=headers)
        assert response.status_code == 413
        assert "8 MB" in response.json()["detail"]


def test_a_log_line_has_the_requests_id_and_route_but_not_its_query(service):
    request_id = service.client.get("/locations/nearby?at=2.123456,99").headers["x-request-id"]
    eventually(lambda: request_id in service.log.read_text())
    (line,) = (line for line in service.log.read_text().splitlines() if request_id in line)
    assert json.loads(line)["route"] == "/locations/nearby"
    assert "2.123456" not in service.log.read_text()


def test_metrics_cover_requests_jobs_the_queue_and_the_build(city):
    city.client.get("/experts")
    text = city.admin.get("/metrics").text
    assert 'trodden_request_seconds_count{method="GET",route="/experts",status="200"}' in text
    assert 'trodden_jobs{kind="recompute",status="succeeded"}' in text
    assert "\ntrodden_queue_depth " in text
    assert "\ntrodden_build_age_seconds " in text
