"""Uploading files, and listing, sharing or undoing imports."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from fastapi import Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.api.access import AnyCaller, Caller, person_named
from app.api.forms import described, form_of
from app.api.jobs import Job, accepted
from app.api.parameters import MAX_ID, Limit, Line, PathId, library_of
from app.api.routing import make_router
from app.api.visits import Sharing
from app.errors import Conflict, NotFound
from app.formats.batches import DateOrder, Datum, Kind
from app.ingest import screening
from app.ingest.importing import DELETED_USER_MESSAGE
from app.ingest.report import Report
from app.ingest.terms import MAX_ID_LENGTH, UPLOAD, Terms, reading_options
from app.store import directory, files, imports, install, jobs, sharing
from app.store.database import Record, transaction
from app.store.deleted_users import load_deleted_names
from app.store.sharing import Authority

router = make_router("imports")

_OPTIONS = {"kind", "columns", "datum", "timezone", "date_order"}


class Upload(BaseModel, extra="forbid"):
    file: UploadFile = Field(description="A file or an archive.")
    user: Line | None = Field(
        None, description="The owner of everything in it. An admin may leave that to the file."
    )
    share: bool = Field(False, description="Publish its tips and photos.")
    merge_users: bool = Field(
        False, description="Let its user ids join signed-up accounts of the same name."
    )
    kind: Kind | None = None
    columns: str = Field("", pattern=r"^[^\x00]*$", description="Of a table without a header.")
    datum: Datum = "wgs84"
    timezone: Line | None = Field(None, description="Of times without one.")
    date_order: DateOrder | None = None
    user_prefix: Line | None = None
    place_prefix: Line | None = None


class Import(BaseModel, from_attributes=True):
    id: int
    name: str
    created_at: datetime
    shared: bool = Field(description="Whether it shares its tips and photos, unless withdrawn.")
    report: Report


class Imports(BaseModel):
    imports: list[Import]


@router.post("/imports", status_code=202, openapi_extra=described(Upload))
async def upload(caller: AnyCaller, request: Request, response: Response) -> Job:
    """Queue a file's import. The job's result is the report, and its id is the import's."""
    caller.require("user", "app", "admin")
    async with form_of(request, Upload) as given:
        return await run_in_threadpool(_submit, caller, given, response)


@router.get("/imports")
def latest_imports(
    caller: AnyCaller,
    user: Annotated[Line | None, Query(description="Left out, an admin sees everyone's.")] = None,
    before: Annotated[int | None, Query(ge=1, le=MAX_ID, description="An import's id.")] = None,
    limit: Limit = 10,
) -> Imports:
    """The imports that can be undone, the latest first."""
    owner = None if caller.role == "admin" and user is None else person_named(caller, user).id
    with transaction() as connection:
        return Imports.model_validate({"imports": imports.newest(connection, owner, limit, before)})


@router.patch("/imports/{id}")
def share_import(caller: AnyCaller, id: PathId, request_body: Sharing) -> Import:
    """Publish or withdraw an import's tips and photos, at once.

    Items that were withdrawn singly or marked private in their file stay private. An admin cannot
    publish what the owner withdrew.
    """
    authority = Authority.ADMIN if caller.role == "admin" else Authority.OWNER
    with transaction() as connection:
        _get_own_import(connection, caller, id)
        sharing.set_import_shared(connection, id, authority, shared=request_body.shared)
        screening.screen_authors(connection, sharing.list_authors(connection, id))
        return Import.model_validate(_get_own_import(connection, caller, id))


@router.delete("/imports/{id}", status_code=204)
def undo_import(caller: AnyCaller, id: PathId, request: Request) -> None:
    """Delete the rows and accounts that only this import brought, and queue a recompute."""
    with transaction() as connection:
        imports.undo(connection, id, _get_own_import(connection, caller, id).user_id)
        install.mark_erased(connection)
    library_of(request).refresh()


def _get_own_import(connection: Connection, caller: Caller, import_id: int) -> Record:
    caller.require("user", "app", "admin")
    row = imports.get(connection, import_id)
    if row is None or not caller.may_act_for(row.user_id, row.app_key_id):
        raise NotFound(
            f"There is no import {import_id}. To stop one that is running, cancel its job."
        )
    return row


def _submit(caller: Caller, given: Upload, response: Response) -> Job:
    by_admin = caller.role == "admin"
    person = None if by_admin else person_named(caller, given.user)
    terms = Terms(
        reading_options(**given.model_dump(include=_OPTIONS)),
        person.name if person else given.user,
        given.user_prefix or "",
        given.place_prefix or "",
        by_admin,
        shared=given.share,
        merge_users=given.merge_users,
    )
    name = "".join(filter(str.isprintable, given.file.filename or ""))[-MAX_ID_LENGTH:] or "upload"
    with transaction() as connection:
        # The job creates a new owner's account, so that a failed import leaves none.
        account = directory.find(connection, terms.user) if terms.user else None
        if terms.user and terms.user in load_deleted_names(connection):
            raise Conflict(DELETED_USER_MESSAGE)
        owner = account.id if account else None
        job_id = jobs.submit(connection, "import", {"name": name, "terms": asdict(terms)}, owner)
        files.write(connection, job_id, UPLOAD, given.file.file)
        return accepted(connection, job_id, response)
