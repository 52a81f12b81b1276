"""Connections to PostGIS."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import IO, Any

import psycopg2
from psycopg2 import sql
from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Engine,
    Row,
    Select,
    any_,
    cast,
    create_engine,
    exc,
    func,
    make_url,
    select,
)

from app.errors import Unavailable
from app.settings import settings

Record = Row[*tuple[Any, ...]]

# What is raised while the database is away or full. COPY raises the driver's own errors.
OUTAGES = (
    exc.OperationalError,
    exc.InterfaceError,
    exc.TimeoutError,
    psycopg2.OperationalError,
    psycopg2.InterfaceError,
)


class Lock(IntEnum):
    """Advisory locks. Positive numbers are the ids of running steps."""

    MIGRATION = -1
    RECOMPUTE = -2
    BUILDS = -3
    REGISTRY = -4


@cache
def engine() -> Engine:
    url = settings().database_url
    if url is None:
        raise Unavailable("TRODDEN_DATABASE_URL is not set. `trodden up` runs a database for you.")
    return create_engine(
        make_url(url).set(drivername="postgresql+psycopg2"),
        pool_size=20,
        max_overflow=20,
        pool_pre_ping=True,
        hide_parameters=True,  # they hold positions, which must stay out of logs
        connect_args={"connect_timeout": 3, "options": "-c timezone=UTC -c jit=off"},
    )


@contextmanager
def transaction() -> Iterator[Connection]:
    """One transaction: committed if the block ends well, and then its follow-ups are run."""
    with engine().connect() as connection, begin(connection):
        yield connection


@contextmanager
def snapshot() -> Iterator[Connection]:
    """A connection whose every read sees the database as it was at the first."""
    with engine().connect() as connection:
        yield connection.execution_options(isolation_level="REPEATABLE READ")


@contextmanager
def begin(connection: Connection) -> Iterator[None]:
    """The same, on a connection that the caller holds."""
    follow_ups: list[Callable[[], object]] = []
    connection.info["follow_ups"] = follow_ups
    with connection.begin():
        yield
    for follow_up in follow_ups:
        follow_up()


def after_commit(connection: Connection, follow_up: Callable[[], object]) -> None:
    connection.info["follow_ups"].append(follow_up)


def lock(connection: Connection, which: Lock) -> None:
    """Wait for the lock, and hold it until the transaction ends."""
    connection.execute(select(func.pg_advisory_xact_lock(int(which))))


def among(column: ColumnElement[Any], values: Iterable[Any]) -> ColumnElement[bool]:
    """Like `in_`, with one parameter however many the values."""
    return column == any_(cast(list(values), ARRAY(column.type)))


def copy_from(
    connection: Connection, table: str, columns: Iterable[str], form: str, file: IO[bytes]
) -> None:
    """Append the rows of a file in one of COPY's formats."""
    names = sql.SQL(", ").join(map(sql.Identifier, columns))
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT {})").format(
        sql.Identifier(table), names, sql.SQL(form)
    )
    with connection.connection.cursor() as cursor:  # type: ignore[attr-defined]
        cursor.copy_expert(statement, file, 1 << 20)


def copy_to(
    connection: Connection, query: Select[*tuple[Any, ...]], form: str, file: IO[bytes]
) -> int:
    """Write a query's rows in one of COPY's formats, and count them."""
    compiled = query.compile(connection, compile_kwargs={"render_postcompile": True})
    with connection.connection.cursor() as cursor:  # type: ignore[attr-defined]
        rows = cursor.mogrify(str(compiled), compiled.params)
        cursor.copy_expert(b"COPY (%b) TO STDOUT (FORMAT %b)" % (rows, form.encode()), file)
        return int(cursor.rowcount)


def cause_of(error: Exception) -> Exception:
    """The driver's own error, where SQLAlchemy has wrapped one."""
    return getattr(error, "orig", None) or error


def explain_failure(error: Exception) -> str | None:
    """What an operator can do about a database error, if it is of a usual kind."""
    cause = cause_of(error)
    if isinstance(cause, psycopg2.errors.UndefinedTable):
        return "The database has no tables yet. Run `trodden migrate`."
    if isinstance(error, exc.ArgumentError):
        return "TRODDEN_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE."
    if isinstance(cause, (psycopg2.Error, *OUTAGES)):
        return f"The database cannot be used: {' '.join(str(cause).split())}"
    return None


def _leave_connections_to_parent() -> None:
    if engine.cache_info().currsize:
        engine().dispose(close=False)


os.register_at_fork(after_in_child=_leave_connections_to_parent)
