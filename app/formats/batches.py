"""What every reader takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, get_args
from zoneinfo import available_timezones

import polars as pl

from app.arrays import Floats
from app.errors import InvalidInput, UnreadableFile
from app.records import FIXES, POIS, VISITS

Kind = Literal["fixes", "visits", "pois"]
Datum = Literal["wgs84", "gcj02", "bd09"]
DateOrder = Literal["dmy", "mdy", "ymd"]
Column = pl.Series | Floats  # in an array, NaN is null

SCHEMAS: Mapping[Kind, pl.Schema] = {"fixes": FIXES, "visits": VISITS, "pois": POIS}
BATCH_ROWS = 50_000
CHUNK_BYTES = 8 << 20

NO_TIME = "no time"
BAD_TIME = "unreadable time"
NO_POSITION = "no position"
BAD_LINE = "unreadable line"
BAD_ITEM = "unreadable item"
PLANNED = "planned route"
SAVED_PLACE = "saved place"
NOT_LOCATION_DATA = "not location data"


class NoLocationData(UnreadableFile):
    """A sound file with nothing to import: a plan, an indoor workout, or another kind of file.

    `reason` is a few words to count such files under. `advice`, if any, also explains why a whole
    archive that holds this file gave nothing.
    """

    def __init__(self, message: str, reason: str = NOT_LOCATION_DATA, advice: str = "") -> None:
        super().__init__(message)
        self.reason = reason
        self.advice = advice


class NoZone(UnreadableFile):
    """A table's times are local to places whose positions it does not give."""


Locate = Callable[[Sequence[str]], pl.DataFrame]
"""From place ids to the `place`, `lon` and `lat` of those that are known."""


@dataclass(frozen=True)
class Options:
    """What a file cannot say about itself."""

    kind: Kind | None = None
    columns: tuple[str, ...] = ()  # of a table without a header
    datum: Datum = "wgs84"
    timezone: str | None = None  # of times without a zone; None: local to each position
    date_order: DateOrder | None = None  # of dates such as 07/09/2019
    locate: Locate | None = None  # for the zones of rows that have only a place

    def __post_init__(self) -> None:
        for name, words in (("kind", Kind), ("datum", Datum), ("date_order", DateOrder)):
            if getattr(self, name) not in (None, *get_args(words)):
                raise InvalidInput(f"{name} must be one of {', '.join(get_args(words))}")
        if self.timezone and self.timezone not in available_timezones():
            raise InvalidInput(
                f"unknown time zone {self.timezone!r}: use a name such as Europe/Paris or UTC"
            )


@dataclass
class Batch:
    """Some of a file's rows, in the schema of their kind and not yet cleaned."""

    kind: Kind

    columns: Mapping[str, Column] = field(default_factory=dict)
    """Those that the file has. Fixes go on as arrays: a frame costs more than a day's fixes do."""

    skipped: dict[str, int] = field(default_factory=dict)  # reason to count of rows left out
    notes: tuple[str, ...] = ()  # assumptions that the import's report should state
    format: str = ""
    progress: float = 0.0  # the share of the file read so far

    @property
    def rows(self) -> int:
        return len(self.columns["lon"]) if self.columns else 0

    @property
    def frame(self) -> pl.DataFrame:
        """Every column of the schema, with nulls for what the file lacks."""
        return pl.DataFrame(
            [
                pl.Series(name, self.columns[name], nan_to_null=True)
                if name in self.columns
                else null.new_from_index(0, self.rows)
                for name, null in _nulls(self.kind).items()
            ]
        )


def local_time_note(timezone: str | None) -> str:
    zone = f"{timezone} time" if timezone else "local time at their position"
    return f"Times without a zone were read as {zone}."


@cache
def _nulls(kind: Kind) -> dict[str, pl.Series]:
    return {name: pl.Series(name, [None], dtype) for name, dtype in SCHEMAS[kind].items()}
