"""The whole service on one machine: the servers, a worker and the API, kept running."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from app.embedded import processes, web
from app.embedded.children import Child
from app.embedded.servers import available, make_home, try_lock
from app.errors import Conflict, Unavailable
from app.settings import settings
from app.store.schema import migrate


class Stack:
    def __init__(self, listener: socket.socket, cleanup: ExitStack) -> None:
        self.url = web.url_of(listener)
        self._listener, self._cleanup = listener, cleanup
        self._children: list[Child] = [cleanup.enter_context(processes.worker())]

    def start_api(self) -> None:
        """Return once it answers."""
        api = self._cleanup.enter_context(processes.api(self._listener))
        self.run_until(lambda: not api.running or web.is_ready(self.url))
        if not api.running:
            raise Unavailable("The API stopped as it started. Its log is above.")
        self._children.append(api)

    def run_until(self, done: Callable[[], bool]) -> None:
        """Meanwhile, start again whichever child dies."""
        while not done():
            time.sleep(0.1)
            for child in self._children:
                child.revive()


@contextmanager
def running(host: str, port: int) -> Iterator[Stack]:
    """Claim the home and the address, and start all but the API."""
    with ExitStack() as cleanup:
        if not (settings().database_url and settings().redis_url):
            cleanup.enter_context(_only_one_on_home())
        listener = cleanup.enter_context(web.bind(host, port))
        cleanup.enter_context(available())
        migrate()
        processes.require_redis()
        yield Stack(listener, cleanup)


@contextmanager
def _only_one_on_home() -> Iterator[None]:
    home = make_home(settings().home)
    with (home / "up.lock").open("a") as lock:
        if not try_lock(lock):
            raise Conflict(
                f"Trodden is already running on {home}. Stop it, or set another TRODDEN_HOME."
            )
        yield
