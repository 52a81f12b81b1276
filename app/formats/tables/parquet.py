"""Parquet files."""

import shutil
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO

import polars as pl

from app.errors import UnreadableFile
from app.formats.batches import Batch, Options
from app.formats.tables.headers import check_columns, find_header, no_header
from app.formats.tables.table import Table

_BATCH_ROWS = 250_000
_MOST_ROWS_PER_BYTE = 100  # Real tables stay below one; only repeats pack tighter.


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    check_columns(options.columns)
    with TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        try:
            source = pl.scan_parquet(copy)
            if source.select(pl.len()).collect().item() > _MOST_ROWS_PER_BYTE * stream.tell():
                raise UnreadableFile(f"it has over the limit of {_MOST_ROWS_PER_BYTE} rows a byte")
            yield from _batches(source, options)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise UnreadableFile(
                f"the Parquet file cannot be read: {error}".splitlines()[0]
            ) from None


def _batches(source: pl.LazyFrame, options: Options) -> Iterator[Batch]:
    names = [source.collect_schema().names()]
    if not (header := find_header(names, options.columns)):
        raise no_header(names, options.columns)
    table = Table.with_header(header.names, header.roles, options)
    given = source.select(pl.nth(index).alias(role) for role, index in header.roles.items())
    for rows in given.collect_batches(chunk_size=_BATCH_ROWS):
        yield from table.add(rows)
    table.finish()
