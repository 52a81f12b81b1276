"""Running a job, one step at a time.

A job is a list of stages, and a stage is one or more steps that may run side by side. What a step
writes commits together with the news that it is done, so a step that is delivered twice, or whose
worker dies, still takes effect exactly once. The last step of a stage queues the next stage.
"""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from psycopg2.errors import DiskFull
from sqlalchemy import Connection

from app import logs
from app.errors import TroddenError
from app.store import jobs, steps
from app.store.database import OUTAGES, Record, begin, cause_of, engine, transaction

MAX_ATTEMPTS = 4

log = logging.getLogger(__name__)


class JobEnded(Exception):
    """The job was cancelled, or failed in another step."""


@dataclass(frozen=True)
class Step:
    connection: Connection
    """In the transaction that commits when the step returns."""

    job: Record
    part: Any

    progress: tuple[float, float]
    """How far the job is when this stage begins, and when it ends."""

    def report(self, done: float) -> None:
        """Show how much of a one-step stage is done, from any thread. Raises if the job ended."""
        before, after = self.progress
        with transaction() as connection:
            if not jobs.advance(connection, self.job.id, progress=before + done * (after - before)):
                raise JobEnded


@dataclass(frozen=True)
class Stage:
    name: str

    run: Callable[[Step], dict[str, Any] | None]
    """What it returns, if anything, becomes the job's result."""

    split: Callable[[Connection], Sequence[Any]] = lambda _: [None]
    """A JSON value for each step, which it gets as `part`."""

    weight: float = 1
    """Its share of the progress bar, against the other stages'."""


def run_step(step_id: int, kinds: Mapping[str, Sequence[Stage]]) -> None:
    try:
        with engine().connect() as connection:
            try:
                _run_if_free(connection, step_id, kinds)
            finally:
                with begin(connection):
                    steps.release(connection)
    except OUTAGES:
        log.warning("The database is away or full; the step will be sent again", exc_info=True)
    finally:
        logs.job_id.set(None)


def _run_if_free(
    connection: Connection, step_id: int, kinds: Mapping[str, Sequence[Stage]]
) -> None:
    with begin(connection):
        step = steps.lease(connection, step_id)
        if step is None:
            return
        job = jobs.get(connection, step.job_id)
        if job.status == "queued" and not jobs.start(connection, job):
            return
        steps.count_attempt(connection, step_id)
    logs.job_id.set(job.id)

    try:
        with begin(connection):
            _attempt(connection, step, job, kinds[job.kind])
    except JobEnded:
        log.info("The job has ended; its step was rolled back")
    except OUTAGES as error:
        if isinstance(cause_of(error), DiskFull):  # no fault of the step's: it waits for room
            with begin(connection):
                steps.count_attempt(connection, step_id, -1)
        raise
    except Exception as error:
        known = isinstance(error, TroddenError)
        log.error("The job failed", exc_info=not known)
        unknown = f"An internal error in the stage {job.stage!r}. The worker's log has more."
        with begin(connection):
            jobs.end(connection, job.id, "failed", str(error) if known else unknown)


def _attempt(connection: Connection, step: Record, job: Record, stages: Sequence[Stage]) -> None:
    if step.attempts >= MAX_ATTEMPTS:
        raise TroddenError(
            f"The stage {job.stage!r} was cut short {MAX_ATTEMPTS} times. "
            "Check the workers' memory, and the database's log."
        )
    result, started = None, time.perf_counter()
    before, after = _progress(stages, step.stage), _progress(stages, step.stage + 1)
    if step.stage != steps.OPENING:
        result = stages[step.stage].run(Step(connection, job, step.part, (before, after)))
        fields = {"stage": job.stage, "seconds": round(time.perf_counter() - started, 2)}
        log.info("Step done", extra={"fields": fields})

    # The job's row is held from here on, so that exactly one step finds itself the last.
    if not jobs.advance(connection, job.id, **({"result": result} if result else {"error": None})):
        raise JobEnded
    left = steps.finish(connection, step)
    jobs.advance(connection, job.id, progress=after - (left or 0))
    if left is None:
        _open_stage(connection, job.id, stages, step.stage + 1)


def _open_stage(connection: Connection, job_id: int, stages: Sequence[Stage], first: int) -> None:
    """Queue the next stage that has anything to do, or else end the job."""
    for number, stage in enumerate(stages[first:], first):
        if parts := stage.split(connection):
            before, after = _progress(stages, number), _progress(stages, number + 1)
            jobs.advance(connection, job_id, stage=stage.name, progress=before)
            steps.add(connection, job_id, number, parts, after - before)
            return
    jobs.advance(connection, job_id, stage=None, progress=1)
    jobs.end(connection, job_id, "succeeded")


def _progress(stages: Sequence[Stage], done: int) -> float:
    weights = [stage.weight for stage in stages]
    return sum(weights[: max(done, 0)]) / sum(weights)
