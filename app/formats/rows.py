"""From rows, one at a time, to batches that have the times and positions their kind needs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from app.arrays import Bools, Floats
from app.errors import UnreadableFile
from app.formats.batches import (
    BATCH_ROWS,
    NO_POSITION,
    NO_TIME,
    SCHEMAS,
    Batch,
    Column,
    Kind,
)


class Fix(NamedTuple):
    time: float | None
    lon: float | None
    lat: float | None
    accuracy_m: float | None = None
    device: str | None = None


class Visit(NamedTuple):
    time: float | None
    lon: float | None
    lat: float | None
    end_time: float | None = None
    name: str | None = None
    place: str | None = None
    category: str | None = None
    text: str | None = None
    photos: int | None = None
    thumbnail: bytes | None = None
    private: bool | None = None


class Poi(NamedTuple):
    lon: float | None
    lat: float | None
    name: str | None
    place: str | None = None
    category: str | None = None
    radius_m: float | None = None
    opening_hours: str | None = None
    notable: bool | None = None


class Skipped(NamedTuple):
    reason: str
    rows: int = 1


# All of a Fix's cells, for readers that make millions: a plain tuple costs a tenth as much.
PlainFix = tuple[float | None, float | None, float | None, float | None, str | None]
Row = Fix | PlainFix | Visit | Poi | Skipped

_KINDS: dict[type, Kind] = {Fix: "fixes", Visit: "visits", Poi: "pois"}
_POSITION = ("lon", "lat")
_FLOATS: dict[type, type] = {pl.Float64: np.float64, pl.Float32: np.float32}


def gather(rows: Iterable[Row | Batch]) -> Iterator[Batch]:
    """Rows of any kinds as bounded batches. A ready batch passes through."""
    # Cells lie end to end, since the garbage collector would keep walking a list of rows.
    waiting: dict[type, list[Any]] = {shape: [] for shape in _KINDS}
    skipped: Counter[str] = Counter()
    runs: Iterator[tuple[Any, Iterator[Any]]] = groupby(rows, type)
    for shape, run in runs:
        if shape is Batch:
            yield from run
        elif shape is Skipped:
            for reason, count in run:
                skipped[reason] += count
        else:
            shape = Fix if shape is tuple else shape
            cells, more = waiting[shape], chain.from_iterable(run)
            most = BATCH_ROWS * len(shape._fields)
            cells += islice(more, most - len(cells))
            while len(cells) == most:
                yield _of_rows(shape, cells)
                cells[:] = islice(more, most)
    yield from (_of_rows(shape, cells) for shape, cells in waiting.items() if cells)
    if skipped.total():
        yield Batch("fixes", skipped=dict(+skipped))


def remark(note: str) -> Batch:
    """A batch that only adds a note to the report."""
    return Batch("fixes", notes=(note,))


def _of_rows(shape: Any, cells: list[Any]) -> Batch:
    names, nothing = shape._fields, [None] * (len(cells) // len(shape._fields))
    columns = {name: cells[index :: len(names)] for index, name in enumerate(names)}
    filled = {name: one for name, one in columns.items() if one != nothing or name in _POSITION}
    return complete(_KINDS[shape], filled)


def complete(
    kind: Kind, given: Mapping[str, Column | list[Any]], loose_tips: bool = False
) -> Batch:
    """The rows that have a position and a time, in the columns and types of their kind.

    A visit's place stands in for its position. A tip or photo link needs no time if it has a
    place, or with `loose_tips`.
    """
    schema = SCHEMAS[kind]
    columns = {name: _typed(one, schema[name]) for name, one in given.items() if name in schema}
    count = len(columns["lon"])

    def has(name: str) -> Bools:
        return is_filled(columns[name]) if name in columns else np.zeros(count, bool)

    placed = has("lon") & has("lat")
    timed = placed if kind == "pois" else has("time")
    if kind == "visits":
        placed |= has("place")
        timed |= (has("text") | has("photo_url")) & (has("place") | loose_tips)
    kept = Batch(kind, only(columns, placed & timed))
    _refuse_swapped(np.asarray(kept.columns["lon"]), np.asarray(kept.columns["lat"]))
    with_position = int(np.count_nonzero(placed))
    skipped = {NO_POSITION: count - with_position, NO_TIME: with_position - kept.rows}
    kept.skipped = {reason: rows for reason, rows in skipped.items() if rows}
    return kept


def is_filled(column: Column) -> Bools:
    if not isinstance(column, pl.Series):
        return np.isfinite(column)
    return column.is_not_null().to_numpy() if column.has_nulls() else np.ones(len(column), bool)


def only(columns: Mapping[str, Column], wanted: Bools) -> Mapping[str, Column]:
    """The wanted rows of each column."""
    if wanted.all():
        return columns
    mask = pl.Series(wanted)
    return {
        name: column.filter(mask) if isinstance(column, pl.Series) else column[wanted]
        for name, column in columns.items()
    }


def _typed(column: Column | list[Any], dtype: pl.DataType) -> Column:
    if floats := _FLOATS.get(type(dtype)):
        with np.errstate(over="ignore"):
            return np.asarray(column, floats)
    if isinstance(column, list):
        return pl.Series(column, dtype=dtype)
    return pl.Series(column, nan_to_null=True).cast(dtype)


def _refuse_swapped(lon: Floats, lat: Floats) -> None:
    """A stray impossible latitude is one bad row. Many that would do as longitudes are not."""
    beyond = np.flatnonzero(abs(lat) > 90)
    if not len(beyond):
        return
    suspects = lat[beyond][(abs(lat[beyond]) <= 180) & (abs(lon[beyond]) <= 90)]
    count = np.isfinite(lat).sum()
    if len(suspects) >= min(count, max(3, count / 5)) > 0:
        raise UnreadableFile(
            f"latitude {suspects[0]:.0f} is out of range: latitude and longitude look swapped"
        )
