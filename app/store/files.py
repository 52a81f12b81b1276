"""A job's uploads and intermediate results, kept in chunked rows for any worker to use."""

import io
from collections.abc import Iterator
from typing import IO, Any

from sqlalchemy import Connection, Table, select

from app.packing import pack, unpack
from app.store.blobs import read_rows, write_rows
from app.store.tables import job_files

_CHUNK_BYTES = 8 << 20


def write(connection: Connection, job_id: int, name: str, stream: IO[bytes]) -> None:
    for number, chunk in enumerate(iter(lambda: stream.read(_CHUNK_BYTES), b"")):
        write_rows(connection, job_files, job_files.c.keys(), [(job_id, name, number, chunk)])


def read(
    connection: Connection, owner_id: int, name: str, table: Table = job_files
) -> Iterator[bytes]:
    """The chunks of a job's file, or of a build's, one query each."""
    owner = table.c[0]
    wanted = (owner == owner_id, table.c.name == name)
    for number in connection.scalars(select(table.c.chunk).where(*wanted).order_by("chunk")).all():
        chunk = select(table.c.data).where(*wanted, table.c.chunk == number)
        yield from (data for (data,) in read_rows(connection, chunk))


def save(connection: Connection, job_id: int, name: str, model: Any) -> None:
    write(connection, job_id, name, io.BytesIO(pack(model)))


def load[Model](
    connection: Connection, owner_id: int, name: str, model: type[Model], table: Table = job_files
) -> Model:
    return unpack(model, b"".join(read(connection, owner_id, name, table)))
