"""Reading paths into a spool and a report: all of `inspect`, and an import but for its SQL."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Protocol

import polars as pl

from app import formats
from app.errors import UnreadableFile
from app.formats import Limits, Member
from app.formats.batches import Locate, NoZone
from app.formats.scratch import Copy
from app.ingest.batching import batches
from app.ingest.contents import Content, Ownerless, Reader, SpooledRun
from app.ingest.crew import Crew
from app.ingest.meter import Advance, Meter, Progress
from app.ingest.report import Person, Report, Tally, sum_up
from app.ingest.spool import Spool, temporary_spool
from app.ingest.terms import Terms
from app.records import POIS
from app.settings import settings

Paths = Mapping[Path, str] | Mapping[Copy, str]
"""What to read, each with its name for messages."""

Outcome = Content | UnreadableFile

_BYTES_PER_STORE = 32 << 20
_BYTES_PER_TASK = 4 << 20
_BYTES_LIKE_A_FILE = 16 << 10  # take as long as one more file does
_READING, _SUMMING, _STORING = 0.55, 0.1, 0.35  # rough shares of an import's time


class Storage(Protocol):
    """Where an import puts what is read."""

    deleted_names: Container[str]
    """The users whose rows are skipped."""

    def locate(self, places: Sequence[str]) -> pl.DataFrame:
        """The positions of those places that are stored."""

    def add(self, contents: Sequence[Content], spool: Spool, advance: Advance) -> None:
        """Store some files. Those with visits or POIs all come in the last call."""


def read_files(
    paths: Paths,
    terms: Terms,
    progress: Progress,
    storage: Storage | None = None,
    *,
    may_fork: bool = False,
) -> Report:
    """Read every file. Raises UnreadableFile if they give nothing.

    Without `storage` this only inspects them, so rows need no owner. `Crew` says who `may_fork`.
    """
    meter = Meter(progress, total=_READING + _SUMMING + _STORING * bool(storage))
    with temporary_spool() as spool, ExitStack() as stack:
        members = _list(paths, stack)
        reader = (
            Reader(terms, spool, None, storage.deleted_names)
            if storage
            else Reader(terms, spool, "")
        )
        size = max(sum(member.size for member in members), 1)
        work = _Work(members, reader, meter.part(_READING / size))
        efforts = [member.size + _BYTES_LIKE_A_FILE for member in members]
        tasks = list(batches(range(len(members)), efforts, _BYTES_PER_TASK))
        crew = stack.enter_context(Crew(work, forked=may_fork and sum(efforts) > _BYTES_PER_TASK))
        stack.enter_context(closing(meter))
        outcomes = _with_zones(chain.from_iterable(crew.map(_Work.read, tasks)), work, storage)
        tally = Tally(spool)

        # Tracks are stored while the crew reads on, which keeps the database busy too.
        tracks: list[Content] = []
        rest: list[Content] = []
        waiting = stored = 0
        for content, its_size in _distinct(outcomes, reader, tally):
            (rest if content.frames else tracks).append(content)
            waiting += 0 if content.frames else its_size
            if storage and waiting >= _BYTES_PER_STORE:
                storage.add(tracks, spool, meter.part(_STORING * waiting / size))
                tracks, waiting, stored = [], 0, stored + waiting
        groups = tally.batches_of_people()
        people = crew.map(_Work.sum_up, groups)
        if storage:
            storage.add(tracks + rest, spool, meter.part(_STORING * (1 - stored / size)))
        for some in people:
            tally.add_people(some)
            meter.part(_SUMMING)(1 / len(groups))
        return tally.finish()


@dataclass(frozen=True)
class _Work:
    """What the crew does."""

    members: list[Member]
    reader: Reader
    advance: Advance

    def read(self, numbers: Iterable[int]) -> list[Outcome]:
        return [self.attempt(self.members[number]) for number in numbers]

    def attempt(self, member: Member) -> Outcome:
        try:
            return self.reader.read(member, self.advance)
        except UnreadableFile as error:
            return error.with_traceback(None)

    def sum_up(self, people: Iterable[list[SpooledRun]]) -> list[Person]:
        return [sum_up([run.load(self.reader.spool) for run in runs]) for runs in people]


def _list(paths: Paths, archives: ExitStack) -> list[Member]:
    limits = Limits(unpacked_mb=settings().max_unpacked_mb)
    return [
        member
        for path, name in paths.items()
        for member in archives.enter_context(formats.members(path, limits, name))
    ]


def _with_zones(
    outcomes: Iterable[Outcome], work: _Work, storage: Storage | None
) -> Iterator[tuple[Member, Outcome]]:
    """Tables whose times are local to places are read again, once the others have placed them."""
    zoneless, places = [], []
    for member, outcome in zip(work.members, outcomes, strict=True):
        if isinstance(outcome, NoZone):
            zoneless.append(member)
        else:
            places += outcome.places if isinstance(outcome, Content) else []
            yield member, outcome
    locate = _locator(places, storage, work.reader.terms.place_prefix)
    informed = replace(work, reader=replace(work.reader, locate=locate))
    for member in zoneless:
        yield member, informed.attempt(member)


def _distinct(
    outcomes: Iterable[tuple[Member, Outcome]], reader: Reader, tally: Tally
) -> Iterator[tuple[Content, int]]:
    """The content and size of each distinct file that has any, and then of all their photos."""
    distinct: dict[bytes, Content] = {}
    for member, outcome in outcomes:
        if isinstance(outcome, UnreadableFile):
            tally.add_failure(member, outcome)
        elif distinct.setdefault(outcome.digest, outcome) is outcome:
            tally.add(outcome)
            if outcome.runs or outcome.frames:
                yield outcome, member.size
        else:
            tally.add_copy()
    if not distinct:
        ownerless = [failure for failure in tally.failures if isinstance(failure[1], Ownerless)]
        raise UnreadableFile(formats.why_empty(ownerless[:1] or tally.failures))
    if with_photos := [content for content in distinct.values() if content.photos]:
        bursts = reader.bursts(with_photos)
        tally.add(bursts)
        yield bursts, 0


def _locator(found: Sequence[pl.DataFrame], storage: Storage | None, prefix: str) -> Locate:
    """Finds a file's places, which lack their prefix, in the other files or else the database."""

    def locate(places: Sequence[str]) -> pl.DataFrame:
        ids = [prefix + place for place in places]
        nowhere = POIS.to_frame().select("place", "lon", "lat")
        positions = (frame.select(nowhere.columns) for frame in found)
        known = pl.concat([*positions, storage.locate(ids) if storage else nowhere])
        wanted = known.drop_nulls().filter(pl.col("place").is_in(ids)).unique("place", keep="first")
        return wanted.with_columns(pl.col("place").str.strip_prefix(prefix))

    return locate
