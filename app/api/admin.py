"""The operator's view: counts, builds, people, and the analysts' export."""

import io
import zipfile
from datetime import datetime
from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from app.api.access import Admin
from app.api.parameters import Limit, PathId, Published, library_of
from app.api.responses import download
from app.api.routing import make_router
from app.errors import NotFound
from app.published.export import NO_BUILD, export_files
from app.settings import settings
from app.store import builds, directory, install, queue
from app.store.database import transaction

router = make_router("operations")


class Status(BaseModel):
    counts: dict[str, int]
    queue_depth: int | None = Field(description="Null while Redis is away.")
    workers: int = Field(description="How many answered.")
    build: int | None
    changed: bool = Field(description="Data has changed since the served build was made.")
    recompute_minutes: float = Field(description="The schedule. 0: only on request.")


class Build(BaseModel, from_attributes=True):
    id: int
    active: bool
    created_at: datetime
    settings: dict[str, Any]
    summary: dict[str, Any]


class Builds(BaseModel):
    builds: list[Build]


class ListedUser(BaseModel, from_attributes=True):
    name: str
    public_name: str | None
    created_at: datetime
    fixes: int
    visits: int


class Users(BaseModel):
    users: list[ListedUser]


@router.get("/admin/status")
def status(_: Admin) -> Status:
    """How much is stored, and how the workers and the build stand."""
    with transaction() as connection:
        counts, active = directory.totals(connection), builds.active(connection)
        built_from = active.data_version if active else install.NO_DATA
        changed = install.data_version(connection) != built_from
    return Status(
        counts=counts,
        queue_depth=queue.depth(),
        workers=queue.count_workers(),
        build=active.id if active else None,
        changed=changed,
        recompute_minutes=settings().recompute_minutes,
    )


@router.get("/admin/builds")
def kept_builds(_: Admin, limit: Limit = 10) -> Builds:
    """The last three builds, the latest first."""
    with transaction() as connection:
        return Builds.model_validate({"builds": builds.newest_first(connection)[:limit]})


@router.post("/admin/builds/{id}/activate")
def activate_build(request: Request, _: Admin, id: PathId) -> Build:
    """Serve this build until the next recompute."""
    with transaction() as connection:
        builds.activate(connection, id)
        active = Build.model_validate(builds.active(connection))
    library_of(request).refresh()
    return active


@router.get("/admin/users")
def users(
    _: Admin,
    q: Annotated[str, Query(max_length=200, description="A part of the name.")] = "",
    after: Annotated[str, Query(max_length=200, description="The last name seen.")] = "",
    limit: Limit = 10,
) -> Users:
    """People, by name."""
    with transaction() as connection:
        return Users.model_validate({"users": directory.search(connection, q, after, limit)})


@router.get(
    "/admin/export", response_class=Response, responses={200: {"content": {"application/zip": {}}}}
)
def export(_: Admin, catalogue: Published) -> Response:
    """The files of `trodden export`, in a zip."""
    if catalogue.build_id is None:
        raise NotFound(NO_BUILD)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in export_files(catalogue):
            archive.writestr(name, content)
    return download(packed.getvalue(), "trodden.zip", "application/zip")
