"""Sharing an import's work among the cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

from app.errors import Unavailable
from app.settings import settings

_inherited: Any = None  # the work, in a forked process


class Crew[Work]:
    """Calls methods of `work` side by side, in threads or in processes.

    Only processes read small files side by side, since that is mostly Python's work. They are
    forked, so that they inherit open archives. That is safe only until Polars starts its threads,
    and so in a command, but not in a worker.
    """

    def __init__(self, work: Work, *, forked: bool) -> None:
        size = settings().worker_processes
        self._work = work
        self._pool: Executor
        if forked and size > 1:
            context = multiprocessing.get_context("fork")
            self._pool = ProcessPoolExecutor(size, context, _inherit, (work,))
        else:
            self._pool = ThreadPoolExecutor(size)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, *__: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        if isinstance(error, BrokenExecutor):
            raise Unavailable("A reading process was killed, perhaps for lack of memory.")

    def map[Task, Result](
        self, method: Callable[[Work, Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """Start all the tasks, and give their results in order."""
        if isinstance(self._pool, ProcessPoolExecutor):
            with _ctrl_c_put_off():  # the first task forks
                return self._pool.map(partial(_call_on_inherited, method), tasks)
        return self._pool.map(partial(method, self._work), tasks)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Python loses an interrupt that comes during a fork, and may be left holding a lock."""
    heard: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if heard:
        signal.raise_signal(signal.SIGINT)


def _inherit(work: object) -> None:
    global _inherited
    _inherited = work
    gc.freeze()  # a collection would touch, and so copy, all of the parent's memory
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends the work
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or else a killed import's transaction would stay open, on the connection that we share."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call_on_inherited[Task, Result](method: Callable[[Any, Task], Result], task: Task) -> Result:
    return method(_inherited, task)
