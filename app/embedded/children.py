"""Child processes that never outlive their parent."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

_PR_SET_PDEATHSIG = 1
_RESTART_PAUSE_SECONDS = 1.0


def python(module: str, *arguments: object) -> list[str]:
    """The command that runs a module. `-P` keeps a user's own `app.py` from shadowing ours."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def spawn(
    command: Sequence[str], orphaned: signal.Signals = signal.SIGKILL, **options: Any
) -> subprocess.Popen[Any]:
    """Start a process out of reach of the terminal's Ctrl-C.

    On Linux it is sent `orphaned` when the thread that started it ends, even by `kill -9`.
    """
    if sys.platform == "linux":
        options["preexec_fn"] = partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(orphaned))
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)


class Child:
    """A process that runs for the length of a `with` block, and can be revived if it dies.

    At the end it is sent `stop` and given time to obey. Then it is killed, with its own children.
    """

    def __init__(
        self,
        start: Callable[[], subprocess.Popen[Any]],
        stop: signal.Signals | None = signal.SIGTERM,
        grace_seconds: float = 5,
    ) -> None:
        self._start, self._stop, self._grace_seconds = start, stop, grace_seconds

    def __enter__(self) -> Self:
        self.process = self._start()
        self._started = time.monotonic()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._stop:
                self.process.send_signal(self._stop)
                with suppress(subprocess.TimeoutExpired):
                    self.process.wait(self._grace_seconds)
        finally:
            if self.running:
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def revive(self) -> None:
        """Start it again if it has died, at most once a second."""
        if not self.running and time.monotonic() - self._started > _RESTART_PAUSE_SECONDS:
            self.__enter__()
