"""Giving a command its PostGIS and Redis: the operator's own, or the embedded ones of its home."""

import fcntl
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from app.embedded import programs
from app.embedded.children import python
from app.embedded.daemons import database_url, redis_url
from app.errors import Unavailable
from app.settings import settings
from app.store.database import engine
from app.store.schema import migrate

_PATIENCE_SECONDS = 150  # for the home's previous servers to finish stopping


@contextmanager
def available() -> Iterator[None]:
    """Within this block the two URL settings name running servers, in child processes too.

    Where one is unset, the home's embedded server stands in, migrated to the current schema.
    """
    given = settings()
    with ExitStack() as stack:
        if not (given.database_url and given.redis_url):
            sockets = stack.enter_context(lease(given.home))
            urls = {
                "TRODDEN_DATABASE_URL": given.database_url or database_url(sockets),
                "TRODDEN_REDIS_URL": given.redis_url or redis_url(sockets),
            }
            stack.enter_context(configured(urls))
            if not given.database_url:
                migrate()
        yield


@contextmanager
def configured(variables: Mapping[str, str]) -> Iterator[None]:
    """Change settings for this process and its children, and then change them back."""
    before = dict(os.environ)
    os.environ.update(variables)
    _forget_settings()
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update({name: before[name] for name in variables if name in before})
        _forget_settings()


@contextmanager
def lease(home: Path) -> Iterator[Path]:
    """Keep the home's servers running, starting them if need be. Gives their sockets' folder."""
    home = make_home(home)
    try:
        line, sockets = _reach_keeper(home)
    except OSError as error:
        raise Unavailable(f"The servers in {home} cannot be started: {error}") from None
    with line:
        try:
            yield sockets
        finally:
            with suppress(OSError):
                line.shutdown(socket.SHUT_WR)
                line.recv(1)  # the keeper hangs up on its last user once the servers are down


def make_home(home: Path) -> Path:
    home = home.expanduser().absolute()
    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(f"TRODDEN_HOME cannot be {home}: {error.strerror}.") from None
    return home


def try_lock(file: IO[str]) -> bool:
    """Take the file's lock if it is free. It is held until every copy of the file is closed."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _reach_keeper(home: Path) -> tuple[socket.socket, Path]:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with (home / "servers.lock").open("a") as lock:
            if try_lock(lock):
                return _start_keeper(home, lock)
        # Another command's keeper is running, or on its way up or down.
        with socket.socket(socket.AF_UNIX) as line, suppress(FileNotFoundError, ConnectionError):
            sockets = (home / "sockets").readlink()
            line.connect(str(sockets / "keeper"))
            if line.recv(1):
                return line.dup(), sockets
        time.sleep(0.05)
    raise Unavailable(f"The servers in {home} are held by a process that does not answer.")


def _start_keeper(home: Path, lock: IO[str]) -> tuple[socket.socket, Path]:
    (home / "sockets").unlink(missing_ok=True)
    folder = programs.installed()
    sockets = Path(tempfile.mkdtemp(prefix="trodden-", dir="/tmp"))  # their paths must be short
    (home / "sockets").symlink_to(sockets)
    log = home / "servers.log"
    with socket.socket(socket.AF_UNIX) as line:
        with socket.socket(socket.AF_UNIX) as listener, log.open("w") as output:
            listener.bind(str(sockets / "keeper"))
            listener.listen()
            line.connect(str(sockets / "keeper"))
            inherited = (lock.fileno(), listener.fileno())
            subprocess.run(
                python("app.embedded.keeper", folder, home, sockets, *inherited),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=inherited,
                start_new_session=True,
            )
        with suppress(ConnectionError):
            if line.recv(1):
                return line.dup(), sockets
    last_words = [text for text in log.read_text().splitlines() if " LOG: " not in text][-3:]
    raise Unavailable(f"The servers did not start. From {log}: {' '.join(last_words)}")


def _forget_settings() -> None:
    if engine.cache_info().currsize:
        engine().dispose()
    engine.cache_clear()
    settings.cache_clear()
