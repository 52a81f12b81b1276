"""Frames into and out of tables by COPY. Instants are epoch seconds on the Python side."""

import io
from typing import Any

import polars as pl
from sqlalchemy import ColumnElement, Connection, DateTime, Select, Table, func, select

from app.store.database import copy_from, copy_to

_ROWS_PER_COPY = 500_000


def epoch(instant: ColumnElement[Any]) -> ColumnElement[float]:
    return func.date_part("epoch", instant)


def next_ids(connection: Connection, table: Table, count: int) -> list[int]:
    """Ids for rows that are yet to be copied in."""
    next_id = func.nextval(func.pg_get_serial_sequence(table.name, "id"))
    return list(connection.scalars(select(next_id).select_from(func.generate_series(1, count))))


def copy_in(connection: Connection, table: Table, frame: pl.DataFrame) -> None:
    """Append rows. The frame's columns are named as the table's."""
    cells = [_as_cell(table, name, kind) for name, kind in frame.schema.items()]
    for rows in frame.iter_slices(_ROWS_PER_COPY):
        rows.select(cells).write_csv(text := io.BytesIO(), include_header=False)
        text.seek(0)
        copy_from(connection, table.name, frame.columns, "csv", text)


def read_frame(
    connection: Connection, query: Select[*tuple[Any, ...]], schema: pl.Schema
) -> pl.DataFrame:
    """The query's rows. Its columns are the schema's, in order; wrap instants in `epoch`."""
    copy_to(connection, query, "csv, HEADER", text := io.BytesIO())
    as_text = [name for name, kind in schema.items() if kind in (pl.Boolean, pl.Binary)]
    kinds = [pl.String() if name in as_text else kind for name, kind in schema.items()]
    frame = pl.read_csv(text.getvalue(), new_columns=schema.names(), schema_overrides=kinds)
    return frame.with_columns(
        pl.col(name) == "t"
        if schema[name] == pl.Boolean
        else pl.col(name).str.slice(2).str.decode("hex")
        for name in as_text
    )


def _as_cell(table: Table, name: str, kind: pl.DataType) -> pl.Expr:
    cell = pl.col(name)
    if isinstance(table.c[name].type, DateTime):
        return (cell * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us"))
    if kind == pl.Binary:
        return ("\\x" + cell.bin.encode("hex")).alias(name)
    return cell
