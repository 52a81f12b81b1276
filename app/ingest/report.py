"""What an import took, what it left, and why."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

from app.arrays import Floats
from app.errors import UnreadableFile
from app.formats import Member, NoLocationData
from app.ingest.batching import people_in_batches
from app.ingest.contents import DELETED_USER, Content, DeletedUserError, SpooledRun
from app.ingest.merging import REPEAT, merge
from app.ingest.spool import Spool
from app.mining.stays import find_stays
from app.records import SAME_VISIT
from app.settings import settings
from app.store.runs import Run

MAX_PROBLEMS = 100
BROKEN_FILE = "unreadable file"
_SAME_VISIT = ("user", *SAME_VISIT)


class Problem(BaseModel):
    file: str
    reason: str


class Report(BaseModel):
    """The counts are of what the files hold, whether or not it was stored before."""

    id: int | None = Field(None, description="The import's id, with which it can be undone.")
    users: int = 0
    points: int = Field(0, description="Fixes that are timed, in range, not 0,0 and not repeats.")
    visits: int = 0
    stays: int = 0
    pois: int = 0
    tips: int = Field(0, description="Tips and photo links without a time.")
    first_time: datetime | None = None
    last_time: datetime | None = None
    bbox: tuple[float, float, float, float] | None = None
    skipped: dict[str, int] = Field({}, description="Rows and files left out, by reason.")
    unused: dict[str, int] = Field({}, description="Points that are kept but not mined, by reason.")
    files: dict[str, int] = Field({}, description="Files read, by format.")
    already_stored: int = Field(0, description="Files that added nothing, being stored already.")
    problems: list[Problem] = Field([], description=f"The first {MAX_PROBLEMS} broken files.")
    notes: list[str] = []


class Person(NamedTuple):
    points: int
    stays: int
    dropped: dict[str, int]
    bounds: Floats


class Tally:
    """Adds up a report, file by file."""

    def __init__(self, spool: Spool) -> None:
        self.failures: list[tuple[Member, UnreadableFile]] = []
        self._spool = spool
        self._report = Report()
        self._users: set[str] = set()
        self._overruled: set[str] = set()
        self._runs: defaultdict[str, list[SpooledRun]] = defaultdict(list)
        self._visits = [pl.Series(dtype=pl.UInt64)]  # a hash of each
        self._extremes = [np.full((1, 3), np.nan)]  # rows of lon, lat, time
        self._skipped: Counter[str] = Counter()
        self._unused: Counter[str] = Counter()
        self._formats: Counter[str] = Counter()
        self._notes: dict[str, None] = {}

    def add_failure(self, member: Member, error: UnreadableFile) -> None:
        self.failures.append((member, error))
        if isinstance(error, NoLocationData):
            self._skipped[f"file: {error.reason}"] += 1
        elif isinstance(error, DeletedUserError):  # the file's name may be the user's
            self._skipped[DELETED_USER] += error.row_count
        else:
            self._skipped[BROKEN_FILE] += 1
            self._report.problems.append(Problem(file=member.name, reason=str(error)))

    def add_copy(self) -> None:
        self._skipped["file: copy of another"] += 1

    def add(self, content: Content) -> None:
        self._users.update(content.users)
        self._overruled.update(content.overruled - {""})
        self._skipped.update(content.skipped)
        self._formats[content.format] += 1
        self._notes.update(content.notes)
        for run in content.runs:
            self._runs[run.user].append(run)
        for frame in content.frames:
            rows = self._spool.get_frame(frame.slot)
            if frame.kind == "pois":
                self._report.pois += len(rows)
                rows = rows.with_columns(time=np.nan, end_time=np.nan)
            else:
                self._report.tips += rows["time"].null_count()
                self._visits.append(rows.select(_SAME_VISIT).drop_nulls("time").hash_rows())
            for time in ("time", "end_time"):
                self._extremes.append(_extremes(rows.select("lon", "lat", time).to_numpy()))

    def batches_of_people(self) -> list[Sequence[list[SpooledRun]]]:
        """Each person's runs, to `sum_up`."""
        people = list(self._runs.values())
        return people_in_batches(people, [sum(run.rows for run in runs) for runs in people])

    def add_people(self, people: Iterable[Person]) -> None:
        for person in people:
            self._report.points += person.points
            self._report.stays += person.stays
            self._unused.update(person.dropped)
            self._extremes.append(person.bounds)

    def finish(self) -> Report:
        report, unused = self._report, self._unused
        visits = pl.concat(self._visits)
        report.visits = visits.n_unique()
        self._skipped[REPEAT] += unused.pop(REPEAT, 0) + len(visits) - report.visits
        (west, south, first), (east, north, last) = _extremes(np.vstack(self._extremes)).tolist()
        if not np.isnan(west):
            report.bbox = west, south, east, north
        if not np.isnan(first):
            report.first_time = datetime.fromtimestamp(first, UTC)
            report.last_time = datetime.fromtimestamp(last, UTC)
        report.users = len(self._users)
        report.skipped, report.unused = (
            dict((+self._skipped).most_common()),
            dict(unused.most_common()),
        )
        report.files = {name: count for name, count in self._formats.most_common() if name}
        report.problems = report.problems[:MAX_PROBLEMS]
        report.notes = list(self._notes)
        if (named := len(self._overruled)) > 1:
            report.notes.append(f"The files name {named:,} people, but all goes to one user.")
        return report


def sum_up(runs: list[Run]) -> Person:
    track, dropped, bounds = merge(runs)
    stays = find_stays(track, settings().stay_radius_m, settings().stay_minutes)
    points = len(track.time) + sum(dropped.values()) - dropped.get(REPEAT, 0)
    return Person(points, int((stays["kind"] == "stay").sum()), dropped, bounds)


def _extremes(rows: Floats) -> Floats:
    """The least and the greatest of each column, NaN aside."""
    return np.array(
        [[extreme.reduce(column) for column in rows.T] for extreme in (np.fmin, np.fmax)]
    )
