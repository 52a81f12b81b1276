"""Jobs: asking for them, looking them up, and ending them."""

from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import Connection, delete, func, insert, select, update

from app.errors import Conflict, NotFound
from app.store import steps
from app.store.database import Lock, Record, lock
from app.store.tables import job_files, jobs

Kind = Literal["recompute", "import"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


def submit(
    connection: Connection,
    kind: Kind,
    params: dict[str, Any] | None = None,
    user_id: int | None = None,
) -> int:
    """Queue a job. The workers hear of it once the transaction commits."""
    new = insert(jobs).values(kind=kind, params=params or {}, user_id=user_id)
    job_id: int = connection.execute(new.returning(jobs.c.id)).scalar_one()
    steps.add(connection, job_id, steps.OPENING, [None], share=0)
    return job_id


def request_recompute(connection: Connection) -> int:
    """A recompute that will see what this transaction changes: the waiting one, or a new one."""
    lock(connection, Lock.RECOMPUTE)
    return _recompute(connection, "queued") or submit(connection, "recompute")


def start(connection: Connection, job: Record) -> bool:
    """Mark a queued job as running, unless it must wait: one recompute runs at a time."""
    if job.kind == "recompute":
        lock(connection, Lock.RECOMPUTE)
        if _recompute(connection, "running"):
            return False
    return advance(connection, job.id, "queued", status="running", started_at=func.now())


def advance(connection: Connection, job_id: int, during: Status = "running", **values: Any) -> bool:
    """Change a job, and hold its row to the transaction's end. False if it has moved on."""
    changed = update(jobs).where(jobs.c.id == job_id, jobs.c.status == during).values(**values)
    return bool(connection.execute(changed).rowcount)


def end(connection: Connection, job_id: int, status: Status, error: str | None = None) -> bool:
    """Close a job and drop its steps and files. False if it had already ended."""
    ended = (
        update(jobs)
        .where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED))
        .values(status=status, error=error, finished_at=func.now())
    )
    if not connection.execute(ended).rowcount:
        return False
    steps.drop_all(connection, job_id)
    connection.execute(delete(job_files).where(job_files.c.job_id == job_id))
    if waiting := _recompute(connection, "queued"):
        steps.resend(connection, waiting)
    return True


def cancel(connection: Connection, job_id: int) -> None:
    """What its running steps have done is rolled back when they next report or finish."""
    if not end(connection, job_id, "cancelled"):
        raise Conflict(f"Job {job_id} has already ended: it {get(connection, job_id).status}.")


def get(connection: Connection, job_id: int) -> Record:
    job = connection.execute(select(jobs).where(jobs.c.id == job_id)).first()
    if job is None:
        raise NotFound(f"There is no job {job_id}.")
    return job


def latest(
    connection: Connection, limit: int, kind: Kind | None = None, before: int | None = None
) -> Sequence[Record]:
    query = select(jobs).order_by(jobs.c.id.desc()).limit(limit)
    if kind:
        query = query.where(jobs.c.kind == kind)
    if before:
        query = query.where(jobs.c.id < before)
    return connection.execute(query).all()


def count_by_status(connection: Connection) -> Sequence[Record]:
    query = select(jobs.c.kind, jobs.c.status, func.count()).group_by(jobs.c.kind, jobs.c.status)
    return connection.execute(query).all()


def _recompute(connection: Connection, status: Status) -> int | None:
    query = select(func.min(jobs.c.id)).where(jobs.c.kind == "recompute", jobs.c.status == status)
    job_id: int | None = connection.scalar(query)
    return job_id
