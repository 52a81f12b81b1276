"""CSV and TSV in UTF-8, and the research check-in files that have no header.

Real tables leave quotes and separators bare inside their texts, at which strict parsers stop or
swallow rows. Here a quote counts only if it wraps a whole cell; Polars does not see the others.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, cast

import polars as pl

from app.errors import UnreadableFile
from app.formats.batches import CHUNK_BYTES, Batch, Options
from app.formats.rows import Skipped, gather, remark
from app.formats.tables.cells import unguarded
from app.formats.tables.headers import SEARCHED_ROWS, Header, check_columns, find_header, no_header
from app.formats.tables.table import Table

_SNAP = ("user", "time", "lat", "lon", "place")
_TSMC = ("user", "place", "category id", "category", "lat", "lon", "offset", "time")
SEPARATORS = ",\t;|"
_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
_STRAY_QUOTE = "\ufffe"
_LONGEST_CELL_LINES = 1000
_HEAD_CHARACTERS = 120_000
_MOST_COLUMNS = 2000
_SPARE_COLUMNS = 2  # read past the header's last, to notice rows whose cells have slipped
# Stands for bytes that are not UTF-8. The usual U+FFFD will not do, as sound files contain it.
_UNDECODED = "\uffff"
codecs.register_error("mark", lambda error: (_UNDECODED, cast(UnicodeDecodeError, error).end))


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    check_columns(options.columns)
    chunks = _chunks(stream, "utf-8-sig")
    first = next(chunks, "")
    separator, header = _layout(first, options.columns)
    yield from _batches(first, chunks, separator, header, options)


def read_snap(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    """Gowalla and Brightkite, from the Stanford Network Analysis Project."""
    columns = options.columns if len(options.columns) == len(_SNAP) else _SNAP
    return _batches("", _chunks(stream, "utf-8-sig"), "\t", Header(columns, 0), options)


def read_tsmc(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    """Foursquare's check-ins in New York and Tokyo (Yang et al., IEEE TSMC 2015)."""
    options = replace(options, kind=options.kind or "visits")
    return _batches("", _chunks(stream, "latin-1"), "\t", Header(_TSMC, 0), options)


def _chunks(stream: IO[bytes], encoding: str) -> Iterator[str]:
    """Pieces of text that end where a row ends, with line ends of one kind."""
    text = io.TextIOWrapper(stream, encoding, errors="mark")
    try:
        while chunk := text.read(CHUNK_BYTES):
            lines = [chunk, text.readline(CHUNK_BYTES)]
            if len(lines[1]) == CHUNK_BYTES:
                raise UnreadableFile(f"a line is longer than the limit of {CHUNK_BYTES >> 20} MB")
            quotes = sum(line.count('"') for line in lines if '"' in line)
            while quotes % 2 and len(lines) < _LONGEST_CELL_LINES:
                lines.append(text.readline(64 << 10))
                quotes += lines[-1].count('"')
            yield "".join(lines)
    finally:
        if not stream.closed:
            text.detach()


def _well_quoted(text: str, separator: str) -> str:
    """The text with no spaces around its quoted cells, and a stand-in for every other quote."""
    edge = re.escape(separator)
    starts, ends = rf"(?<![^{edge}\n])", rf"(?![^{edge}\n])"
    sound = rf'(?:[^"]*+{starts}{_QUOTED}{ends})*+[^"]*+'
    padded = rf"(?:{starts}|(?<=[{edge}] ))({_QUOTED}) *+{ends}"

    def mended(found: re.Match[str]) -> str:
        before, cell, stray = found.groups()
        return before.removesuffix(" ") + cell if cell else before + _STRAY_QUOTE * len(stray)

    return re.sub(rf'({sound})(?:{padded}|("?))', mended, text) if '"' in text else text


def _with_last_cell_quoted(text: str, separator: str, width: int) -> str:
    """Well-quoted rows in which whatever follows the last column's start is one cell."""
    edge = re.escape(separator)
    cell = rf"(?:{_QUOTED}|[^{edge}\n]*+)"

    def mended(row: re.Match[str]) -> str:
        last = row[2].rstrip(separator + " ")
        if separator in last and not re.fullmatch(_QUOTED, last):
            last = '"' + last.replace('"', '""') + '"'
        return row[1] + last + row[3]

    leading, rest = f"(?:{cell}{edge}){{,{width - 1}}}+", f"{cell}(?:{edge}{cell})*+"
    return re.sub(rf"({leading})({rest})(\n?)", mended, text)


def rows_of(text: str, separator: str, most: int | None = None) -> list[list[str]]:
    """The cells of a short text's first rows."""
    lines = io.StringIO(_well_quoted(io.StringIO(text, None).read(), separator))
    try:
        rows = islice(csv.reader(lines, delimiter=separator), most)
        return [[cell.replace(_STRAY_QUOTE, '"') for cell in row] for row in rows]
    except csv.Error as error:
        raise UnreadableFile(f"the table cannot be read: {error}") from None


def _layout(text: str, columns: tuple[str, ...]) -> tuple[str, Header]:
    """The separator under which the first rows make the most sense, and their header."""
    found, seen = [], []
    head = "\n".join(text[:_HEAD_CHARACTERS].split("\n", 2 * SEARCHED_ROWS)[: 2 * SEARCHED_ROWS])
    for separator in [mark for mark in SEPARATORS if mark in head] or ",":
        rows = [row[:_MOST_COLUMNS] for row in rows_of(head, separator, SEARCHED_ROWS)]
        seen += rows
        if header := find_header(rows, columns):
            fitting = sum(len(row) == len(header.names) for row in rows)
            found.append(
                ((header.rows_above_data > 0, len(header.roles), fitting), separator, header)
            )
    if not found:
        raise no_header(seen, columns)
    return max(found)[1:]


def _batches(
    first: str, others: Iterator[str], separator: str, header: Header, options: Options
) -> Iterator[Batch]:
    table = Table.with_header(header.names, header.roles, options)
    skip = header.rows_above_data
    for chunk in filter(None, chain([first], others)):
        given, overlong = _cells(chunk, skip, separator, header)
        if _UNDECODED in chunk:
            yield from _check_encoding(given)
            given = given.with_columns(pl.all().str.replace_all(_UNDECODED, "\ufffd"))
        if "'" in chunk:
            given = given.with_columns(unguarded(pl.all()))
        yield from gather([Skipped("more cells than the header", overlong)])
        yield from table.add(given)
        skip = 0
    table.finish()


def _cells(chunk: str, skip: int, separator: str, header: Header) -> tuple[pl.DataFrame, int]:
    """The known columns, and how many rows were left out for having too many cells."""
    width, roles = len(header.names), header.roles
    text = _well_quoted(chunk, separator)
    if roles.get("text") == width - 1:
        text = _with_last_cell_quoted(text, separator, width)
    names = list(map(str, range(width + _SPARE_COLUMNS)))
    above = re.match(rf'(?:(?:[^"\n]++|{_QUOTED})*+\n?){{{skip}}}', text)
    # Polars takes the width from the first row, so it is given one.
    body = separator.join(names) + "\n" + text[above.end() if above else 0 :]
    rows = pl.read_csv(
        body.encode(), separator=separator, infer_schema=False, truncate_ragged_lines=True
    )
    if all(column.has_nulls() for column in rows[:, 1:]):
        rows = rows.filter(_is_filled(names))
    count = len(rows)
    if header.rows_above_data and any(rows[name].count() for name in names[width:]):
        rows = rows.remove(_is_filled(names[width:]))
    given = pl.DataFrame({role: rows.to_series(index) for role, index in roles.items()})
    if _STRAY_QUOTE in text:
        given = given.with_columns(pl.all().str.replace_all(_STRAY_QUOTE, '"', literal=True))
    return given, count - len(rows)


def _is_filled(names: list[str]) -> pl.Expr:
    return pl.any_horizontal(pl.col(names).str.strip_chars().ne("").fill_null(False))


def _check_encoding(given: pl.DataFrame) -> Iterator[Batch]:
    """A lost character spoils an id or a name, and hardly a long text."""
    for column in given:
        garbled = column.filter(column.str.contains(_UNDECODED))
        if len(garbled) and column.name == "text":
            yield remark("Characters that were not UTF-8 were replaced in some texts.")
        elif len(garbled):
            example = garbled[0][:40].replace(_UNDECODED, "?")
            raise UnreadableFile(f"the text is not UTF-8, as in {example!r}: save it as CSV UTF-8")
