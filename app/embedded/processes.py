"""Running the API and the worker as children of a command."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from app.embedded.children import Child, python, spawn
from app.errors import Unavailable
from app.settings import settings
from app.store import queue

_LOOK_AGAIN_SECONDS = 5


def require_redis() -> None:
    """A running service waits for Redis to come back. At the start, its URL is likelier wrong."""
    if queue.depth() is None:
        raise Unavailable("Redis cannot be reached. Check TRODDEN_REDIS_URL.")


def quiet_logs() -> dict[str, str]:
    """The setting that keeps routine log lines off a user's terminal, unless they chose a level."""
    return {} if "log_level" in settings().model_fields_set else {"TRODDEN_LOG_LEVEL": "warning"}


def worker(**variables: str) -> Child:
    """It is stopped without notice: a step that is cut short rolls back and is sent again."""
    return Child(lambda: spawn(python("workers"), stdout=2, env=os.environ | variables), stop=None)


def api(listener: socket.socket) -> Child:
    command = python("app.embedded.web", listener.fileno())
    return Child(lambda: spawn(command, stdout=2, pass_fds=[listener.fileno()]))


@contextmanager
def worker_available() -> Iterator[None]:
    """Within this block some worker takes jobs: a running one, or else one of our own."""
    require_redis()
    done = threading.Event()
    thread = threading.Thread(target=_stand_in_for_absent_workers, args=[done])
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _stand_in_for_absent_workers(done: threading.Event) -> None:
    """Keep looking, since the worker that answered may be another short command's."""
    while queue.count_workers(at_most=1):
        if done.wait(_LOOK_AGAIN_SECONDS):
            return
    with worker(**quiet_logs()) as own:
        while not done.wait(1):
            own.revive()
