"""The process that runs a home's servers for as long as any command uses them.

A command holds a connection to the keeper's socket. The kernel closes it however the command ends,
so the servers stop with their last user: not sooner, and not later after a `kill -9`.
"""

import os
import select
import shutil
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

from app.embedded.children import Child
from app.embedded.daemons import Daemons
from app.errors import Unavailable


def keep(daemons: Daemons, listener: socket.socket) -> None:
    users: list[socket.socket] = []
    try:
        daemons.prepare()
        with daemons.redis() as redis, daemons.postgres() as postgres:
            while not daemons.ready():
                if not (redis.running and postgres.running):
                    raise Unavailable("A server stopped as it started.")
                time.sleep(0.01)
            _attend(listener, users, [redis, postgres])
    finally:
        shutil.rmtree(daemons.sockets, ignore_errors=True)
        # The lines close only as this process ends, which tells those who wait that all is over.
        for line in [listener, *users]:
            line.detach()


def _attend(listener: socket.socket, users: list[socket.socket], servers: list[Child]) -> None:
    """Greet new users and revive dead servers, until the last user leaves."""
    while True:
        for line in select.select([listener, *users], [], [], 0.2)[0]:
            if line is listener:
                users.append(listener.accept()[0])
                _greet(users[-1])
            elif len(users) == 1:
                return
            else:
                users.remove(line)
                line.close()
        for server in servers:
            server.revive()


def _greet(user: socket.socket) -> None:
    with suppress(ConnectionError):  # it gave up waiting, which the next look will show
        user.send(b"+")


def main(programs: str, home: str, sockets: str, lock: str, listener: str) -> None:
    if os.fork():  # the keeper may outlive the command that starts it
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    daemons = Daemons(Path(programs), Path(home), Path(sockets), int(lock))
    try:
        keep(daemons, socket.socket(fileno=int(listener)))
    except (Unavailable, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
