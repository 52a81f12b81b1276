"""The steps that are left of each job's current stage.

A worker leases a step by holding an advisory lock on its id. The lease ends with the worker's
connection, so a dead worker's step is free at once, and a slow worker's is never run twice.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from app.store.database import Record, after_commit
from app.store.tables import steps

OPENING = -1  # the stage of a job's first step, which only starts it


def add(
    connection: Connection, job_id: int, stage: int, parts: Sequence[Any], share: float
) -> None:
    """Queue a step for each part. Together they make `share` of the job's progress."""
    rows = [
        {"job_id": job_id, "stage": stage, "part": part, "share": share / len(parts)}
        for part in parts
    ]
    connection.execute(insert(steps), rows)
    resend(connection, job_id)


def resend(connection: Connection, job_id: int) -> None:
    _send(connection, steps.c.job_id == job_id)


def resend_abandoned(connection: Connection, quiet_for: timedelta) -> None:
    """Send again each step that was sent that long ago and that no worker holds."""
    overdue = select(steps.c.id).where(steps.c.sent_at < func.now() - quiet_for)
    for step_id in connection.scalars(overdue.with_for_update(skip_locked=True)).all():
        if connection.scalar(select(func.pg_try_advisory_xact_lock(step_id))):
            _send(connection, steps.c.id == step_id)


def lease(connection: Connection, step_id: int) -> Record | None:
    """The step, held until `release`; None if it is done or another worker holds it."""
    if not connection.scalar(select(func.pg_try_advisory_lock(step_id))):
        return None
    return connection.execute(select(steps).where(steps.c.id == step_id)).first()


def release(connection: Connection) -> None:
    connection.execute(select(func.pg_advisory_unlock_all()))


def count_attempt(connection: Connection, step_id: int, change: int = 1) -> None:
    connection.execute(
        update(steps).where(steps.c.id == step_id).values(attempts=steps.c.attempts + change)
    )


def finish(connection: Connection, step: Record) -> float | None:
    """Drop the step. Gives the share of progress left in its stage, or None if it was the last."""
    connection.execute(delete(steps).where(steps.c.id == step.id))
    rest = select(func.sum(steps.c.share)).where(steps.c.job_id == step.job_id)
    left: float | None = connection.scalar(rest)
    return left


def drop_all(connection: Connection, job_id: int) -> None:
    connection.execute(delete(steps).where(steps.c.job_id == job_id))


def _send(connection: Connection, which: ColumnElement[bool]) -> None:
    from app.store import queue  # Celery is slow to load, and most commands send nothing

    sent = update(steps).where(which).values(sent_at=func.now()).returning(steps.c.id)
    step_ids = sorted(connection.scalars(sent))
    after_commit(connection, lambda: queue.send(step_ids))
