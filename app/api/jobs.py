"""Jobs: starting a recompute, and following or cancelling any job."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.api.access import Admin, AnyCaller, Caller
from app.api.parameters import MAX_ID, Limit, PathId, library_of
from app.api.routing import make_router
from app.errors import Forbidden
from app.store import jobs, people
from app.store.database import Record, transaction

router = make_router("jobs")


class Job(BaseModel, from_attributes=True):
    id: int
    kind: jobs.Kind
    status: jobs.Status
    stage: str | None
    progress: float = Field(description="From 0 to 1.")
    result: dict[str, Any] | None
    error: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Jobs(BaseModel):
    jobs: list[Job]


def accepted(connection: Connection, job_id: int, response: Response) -> Job:
    """The answer of a route that queues a job."""
    response.headers["Location"] = f"/jobs/{job_id}"
    return Job.model_validate(jobs.get(connection, job_id))


@router.post("/admin/recompute", status_code=202)
def recompute(_: Admin, response: Response) -> Job:
    """Make a new build and serve it. If a recompute is already waiting, this is that one."""
    with transaction() as connection:
        return accepted(connection, jobs.request_recompute(connection), response)


@router.get("/jobs/{id}")
def job(request: Request, caller: AnyCaller, id: PathId) -> Job:
    """A job, for its owner or an admin."""
    with transaction() as connection:
        found = Job.model_validate(_own_job(connection, caller, id))
    if (found.kind, found.status) == ("recompute", "succeeded"):
        library_of(request).refresh()  # the job cannot wait for a process that is reconnecting
    return found


@router.post("/jobs/{id}/cancel")
def cancel(caller: AnyCaller, id: PathId) -> Job:
    """Stop a job. An import then stores nothing, and a recompute leaves the last build served."""
    with transaction() as connection:
        jobs.cancel(connection, _own_job(connection, caller, id).id)
        return Job.model_validate(jobs.get(connection, id))


@router.get("/admin/jobs")
def latest_jobs(
    _: Admin,
    kind: jobs.Kind | None = None,
    before: Annotated[int | None, Query(ge=1, le=MAX_ID, description="A job's id.")] = None,
    limit: Limit = 10,
) -> Jobs:
    """Jobs, the latest first."""
    with transaction() as connection:
        return Jobs.model_validate({"jobs": jobs.latest(connection, limit, kind, before)})


def _own_job(connection: Connection, caller: Caller, job_id: int) -> Record:
    caller.require("user", "app", "admin")
    found = jobs.get(connection, job_id)
    app_key_id = found.user_id and people.get(connection, found.user_id).app_key_id
    if not caller.may_act_for(found.user_id, app_key_id):
        raise Forbidden(f"Job {job_id} is somebody else's.")
    return found
