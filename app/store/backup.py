"""Everything stored, into one file and back.

A backup is a zip of a manifest and each table's binary COPY. It is made through an ordinary
connection, so it needs no `pg_dump`, and it moves between major versions of PostgreSQL.
"""

import io
import zipfile
import zlib
from pathlib import Path
from typing import IO

import psycopg2
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection, Table, exists, func, inspect, or_, select

from app.errors import Conflict, InvalidInput, UnreadableFile
from app.store.atomic_file import create_atomically
from app.store.database import copy_from, copy_to, snapshot, transaction
from app.store.schema import revision_of, revisions, upgrade
from app.store.tables import install, metadata, pois, users, visits

_MANIFEST = "manifest.json"
_BUFFER_BYTES = 1 << 20


class _Contents(BaseModel):
    table: str
    columns: list[str]
    rows: int
    last_id: int | None


class _Manifest(BaseModel):
    revision: str
    tables: list[_Contents]  # each after those that it refers to


def back_up(path: Path) -> dict[str, int]:
    """Save one consistent snapshot, and count its rows. The file appears whole or not at all."""
    path = path.resolve()
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InvalidInput(f"A backup needs a plain file in a folder that exists, not {path}.")
    with create_atomically(path) as file:
        manifest = _write(file)
    return {contents.table: contents.rows for contents in manifest.tables}


def restore(path: Path, *, replace: bool = False) -> dict[str, int]:
    """Make the database what the backup holds, in today's schema, or else leave it as it was."""
    try:
        with zipfile.ZipFile(path) as archive, transaction() as connection:
            if archive.testzip():
                raise zipfile.BadZipFile
            manifest = _Manifest.model_validate_json(archive.read(_MANIFEST))
            _start_afresh(connection, manifest.revision, replace)
            for contents in manifest.tables:
                _load(connection, archive, contents)
            upgrade(connection)
    except zipfile.BadZipFile, zlib.error, KeyError, ValidationError, psycopg2.DataError:
        raise UnreadableFile(f"{path} is damaged, or is not a backup made by Trodden.") from None
    return {contents.table: contents.rows for contents in manifest.tables}


def _write(file: IO[bytes]) -> _Manifest:
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        snapshot() as connection,
    ):
        revision = revisions()[-1]
        if revision_of(connection) != revision:
            raise Conflict(
                "The database does not have this version's schema. Back it up with the version "
                "that runs on it, or run `trodden migrate` first."
            )
        tables = [_save(connection, archive, table) for table in metadata.sorted_tables]
        manifest = _Manifest(revision=revision, tables=tables)
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _save(connection: Connection, archive: zipfile.ZipFile, table: Table) -> _Contents:
    columns = [column.name for column in table.columns if not column.computed]
    with (
        archive.open(table.name, "w", force_zip64=True) as member,
        io.BufferedWriter(member, _BUFFER_BYTES) as output,
    ):
        rows = copy_to(connection, select(*table.c[*columns]), "binary", output)
    # Ids are never used twice, not even those of deleted rows, so the counters are saved too.
    numbered = "id" in table.c and table.c.id.identity
    counter = select(func.pg_sequence_last_value(func.pg_get_serial_sequence(table.name, "id")))
    last_id = connection.scalar(counter) if numbered else None
    return _Contents(table=table.name, columns=columns, rows=rows, last_id=last_id)


def _start_afresh(connection: Connection, revision: str, replace: bool) -> None:
    """Leave empty tables, as they were at that revision."""
    if revision not in revisions():
        raise Conflict("This backup was made by a newer version of Trodden. Upgrade first.")
    upgrade(connection)
    tables = ", ".join(metadata.tables)
    connection.exec_driver_sql(f"LOCK TABLE {tables}")
    in_use = or_(*(exists(table.select()) for table in (users, visits, pois)))
    if connection.scalar(select(in_use)) and not replace:
        raise Conflict("The database holds data. Add --replace to lose it and restore over it.")
    connection.exec_driver_sql(f"DROP TABLE {tables}, alembic_version")
    upgrade(connection, revision)
    connection.execute(install.delete())


def _load(connection: Connection, archive: zipfile.ZipFile, contents: _Contents) -> None:
    if contents.table not in inspect(connection).get_table_names():
        raise KeyError(contents.table)
    with archive.open(contents.table) as member:
        copy_from(connection, contents.table, contents.columns, "binary", member)
    if contents.last_id is not None:
        counter = func.pg_get_serial_sequence(contents.table, "id")
        connection.execute(select(func.setval(counter, contents.last_id)))
