"""Builds: adding one, choosing the one that is served, and dropping old ones."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, column, delete, func, insert, select, table, update

from app.errors import Conflict, NotFound
from app.store.database import Lock, Record, lock
from app.store.tables import build_files, builds, job_files

FORMAT = 3  # raise it when a model's fields or a privacy rule change; older builds are made again
KEPT = 3

_SERVING = "trodden serving "
_sessions = table("pg_stat_activity", column("datname"), column("application_name"))


def add(connection: Connection, job_id: int, models: Sequence[str], **facts: Any) -> None:
    """Make a build of a job's files, serve it, and keep only the latest builds.

    Builds from before an erasure go at once, however few are left.
    """
    lock(connection, Lock.BUILDS)
    connection.execute(insert(builds).values(id=job_id, format=FORMAT, **facts))
    made = select(job_files).where(job_files.c.job_id == job_id, job_files.c.name.in_(models))
    connection.execute(insert(build_files).from_select(list(build_files.c), made))
    activate(connection, job_id)
    latest = select(builds.c.id).order_by(builds.c.id.desc()).limit(KEPT)
    outdated = (builds.c.erased_version < facts["erased_version"]) | (builds.c.format != FORMAT)
    connection.execute(delete(builds).where(outdated | builds.c.id.not_in(latest)))


def activate(connection: Connection, build_id: int) -> None:
    lock(connection, Lock.BUILDS)
    found = connection.scalar(select(builds.c.format).where(builds.c.id == build_id))
    if found is None:
        raise NotFound(f"There is no build {build_id}. Only the last {KEPT} are kept.")
    if found != FORMAT:
        raise Conflict(f"Build {build_id} was made by another version of Trodden. Recompute.")
    connection.execute(update(builds).where(builds.c.active).values(active=False))
    connection.execute(update(builds).where(builds.c.id == build_id).values(active=True))


def active(connection: Connection) -> Record | None:
    query = select(builds).where(builds.c.active, builds.c.format == FORMAT)
    return connection.execute(query).first()


def newest_first(connection: Connection) -> Sequence[Record]:
    return connection.execute(select(builds).order_by(builds.c.id.desc())).all()


def newest(connection: Connection) -> Record | None:
    """Whether or not it is the active one."""
    return next(iter(newest_first(connection)), None)


def announce(connection: Connection, build_id: int) -> None:
    """Tell others, for as long as this connection lasts, which build its process serves."""
    connection.execute(select(func.set_config("application_name", f"{_SERVING}{build_id}", False)))


def is_served(connection: Connection, build_id: int) -> bool:
    """Whether every API process that is running has announced this build."""
    name = _sessions.c.application_name
    behind = select(func.count()).where(
        _sessions.c.datname == func.current_database(),
        name.startswith(_SERVING),
        name != f"{_SERVING}{build_id}",
    )
    return not connection.scalar(behind)
