"""Excel workbooks. Every sheet that has a usable header is read."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO

import fastexcel
import polars as pl

from app.errors import UnreadableFile
from app.formats.batches import BATCH_ROWS, Batch, NoLocationData, Options
from app.formats.streams import whole
from app.formats.tables.headers import SEARCHED_ROWS, check_columns, find_header, no_header
from app.formats.tables.table import Table

_LARGEST_MB = 512
_MOST_CELLS = 30_000_000
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d{1,10})["'][^<>]*(?<!/)>""")


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    check_columns(options.columns)
    content = whole(stream, _LARGEST_MB)
    seen, is_found = [], False
    for sheet in sheets(content):
        top = sheet.head(SEARCHED_ROWS).fill_null("").rows()
        seen += top
        if header := find_header(top, options.columns):
            is_found = True
            table = Table.with_header(header.names, header.roles, options)
            body = sheet[header.rows_above_data :].filter(pl.any_horizontal(pl.all().is_not_null()))
            given = body.select(pl.nth(index).alias(role) for role, index in header.roles.items())
            for rows in given.iter_slices(BATCH_ROWS):
                yield from table.add(rows)
            table.finish()
    if not is_found:
        raise no_header(seen, options.columns)


def sheets(content: bytes) -> Iterator[pl.DataFrame]:
    try:
        _check_extent(content)
        workbook = fastexcel.read_excel(content)
        for name in workbook.sheet_names:
            yield workbook.load_sheet(name, header_row=None, dtypes="string").to_polars()
    except (
        fastexcel.FastExcelError,
        pl.exceptions.PanicException,
        RuntimeError,
        ValueError,
    ) as error:
        raise UnreadableFile(f"the workbook cannot be read: {error}".splitlines()[0]) from None


def _check_extent(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-flung cell could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [name for name in archive.namelist() if name.lower().startswith("xl/")]
        if not parts:
            raise NoLocationData("this document is not an xlsx workbook: save it as xlsx or CSV")
        for name in parts:
            with archive.open(name) as part:
                letters, rows = set(), 0
                for cell in _FILLED_CELL.finditer(whole(part, _LARGEST_MB)):
                    letters.add(cell[1])
                    rows = max(rows, int(cell[2]))
            if rows * max(map(_column_number, letters), default=0) > _MOST_CELLS:
                raise UnreadableFile(f"a sheet spans more than the limit of {_MOST_CELLS:,} cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[:-9:-1]))
