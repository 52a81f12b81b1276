"""How far an import is, as its threads or processes tell it."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import CancelledError

Progress = Callable[[float], None]
"""Told the share done, from 0 to 1, by one caller at a time. It may raise to stop the work."""

Advance = Callable[[float], None]
"""Told how much more of some work is done."""


class Meter:
    """Adds up their progress, and is where they learn to stop, once it is closed."""

    def __init__(self, progress: Progress, total: float) -> None:
        self._progress, self._total = progress, total
        self._done = multiprocessing.RawValue("d")
        self._is_over = multiprocessing.RawValue("b")
        self._lock = multiprocessing.get_context("fork").Lock()

    def close(self) -> None:
        self._is_over.value = True

    def part(self, weight: float) -> Advance:
        def advance(amount: float) -> None:
            if self._is_over.value:
                raise CancelledError
            with self._lock:
                self._done.value += amount * weight / self._total
                self._progress(min(self._done.value, 1.0))

        return advance
