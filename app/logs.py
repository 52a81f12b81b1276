"""Logs as JSON lines on stderr, tagged with the request or job at hand."""

import logging
from contextvars import ContextVar
from datetime import UTC, datetime
from traceback import format_tb

import orjson

from app.settings import settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
job_id: ContextVar[int | None] = ContextVar("job_id", default=None)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            "job_id": job_id.get(),
            **getattr(record, "fields", {}),
            "traceback": _without_values(record.exc_info[1]) if record.exc_info else None,
        }
        return orjson.dumps({k: v for k, v in line.items() if v is not None}).decode()


def _without_values(error: BaseException | None) -> str:
    """Where it happened and of what kind it was. Its message may quote somebody's data."""
    if error is None:
        return ""
    kind = f"{type(error).__module__}.{type(error).__qualname__}"
    message = f": {error}" if settings().log_level == "debug" else ""
    return "".join(format_tb(error.__traceback__)) + kind + message


def configure() -> None:
    """Show Trodden's own lines from the set level up, and the libraries' warnings."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("app", "workers"):
        logging.getLogger(package).setLevel(settings().log_level.upper())
