"""Waking the workers through Redis. A message holds only a step's id, and may be lost."""

import logging
from collections.abc import Iterable
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from kombu.exceptions import ChannelError, OperationalError
from redis import RedisError

from app.errors import Unavailable
from app.settings import settings

RUN_STEP = "trodden.run_step"
_QUEUE = "trodden"
_OUTAGES = (OperationalError, RedisError, OSError)

log = logging.getLogger(__name__)


def celery() -> Celery:
    url = settings().redis_url
    if url is None:
        raise Unavailable("TRODDEN_REDIS_URL is not set. `trodden up` runs a Redis for you.")
    return _celery(url)


@cache
def _celery(url: str) -> Celery:
    app = Celery("trodden", broker=_require_certificate(url), set_as_current=False)
    app.conf.update(
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5},
    )
    return app


def _require_certificate(url: str) -> str:
    """Kombu accepts any certificate for `rediss://` unless the URL's query says otherwise."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = dict(parse_qsl(parts.query))
    if options.setdefault("ssl_cert_reqs", "required") in ("required", "CERT_REQUIRED"):
        options.setdefault("ssl_check_hostname", "true")
    return parts._replace(query=urlencode(options)).geturl()


def send(step_ids: Iterable[int]) -> None:
    """Ask for these steps to be run. If Redis is away, the sweeper asks again later."""
    try:
        with celery().connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            for step_id in step_ids:
                celery().send_task(RUN_STEP, [step_id], connection=connection)
    except _OUTAGES:
        log.warning("Redis is away; steps will be sent again")


def depth() -> int | None:
    """How many messages wait for a worker; None if Redis is away."""
    try:
        with celery().connection_for_read() as connection:
            connection.ensure_connection(max_retries=0)
            return int(connection.default_channel.queue_declare(_QUEUE, passive=True).message_count)
    except ChannelError:  # Redis keeps no empty list
        return 0
    except _OUTAGES:
        return None


def count_workers(at_most: int | None = None) -> int:
    """How many answer a ping in time."""
    if depth() is None:
        return 0
    return len(celery().control.ping(timeout=0.3, limit=at_most))
