"""Reading a file to its end, cleaned and into the spool, before any of it is stored."""

import hashlib
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
import polars as pl

from app import formats
from app.arrays import Floats, Ints
from app.errors import UnreadableFile
from app.formats import Member, Options
from app.formats.batches import Batch, Column, Locate
from app.ingest import cleaning, collisions
from app.ingest.bursts import IS_PHOTO, merge_bursts
from app.ingest.spool import Slot, Spool
from app.ingest.terms import MAX_ID_LENGTH, Terms
from app.records import CONTENT, Track
from app.store.runs import Run

NO_OWNER = "no user"
NOT_ADMIN = "POI, which only an admin may import"
OWN_PLACE = "a person's saved place; --kind pois would publish it"
DELETED_USER = "deleted user"
_BURSTS_PER_PIECE = 2000


class Ownerless(UnreadableFile):
    """A file would be imported if it were known whose it is."""


class DeletedUserError(UnreadableFile):
    """Every usable row of a file is a deleted user's."""

    def __init__(self, row_count: int) -> None:
        super().__init__(
            f"every row was skipped: {DELETED_USER} ({row_count:,}). "
            "To import for that name again, sign it up first"
        )
        self.row_count = row_count

    def __reduce__(self) -> tuple[type[Self], tuple[int]]:
        return type(self), (self.row_count,)  # it is pickled by the processes that read files


class SpooledRun(NamedTuple):
    user: str
    device: str | None
    rows: int
    points: Slot
    accuracies: Slot | None

    @classmethod
    def of(cls, user: str, run: Run, spool: Spool) -> SpooledRun:
        accuracies = spool.put(run.accuracies) if run.accuracies else None
        return cls(user, run.device, run.fixes, spool.put(run.points), accuracies)

    def load(self, spool: Spool) -> Run:
        accuracies = self.accuracies and spool.get(self.accuracies)
        return Run(self.device, self.rows, spool.get(self.points), accuracies)


class SpooledFrame(NamedTuple):
    kind: Literal["visits", "pois"]
    rows: int
    slot: Slot
    is_public: bool  # it holds POIs, or tips that are nobody's
    has_content: bool  # it holds a tip or a photo


@dataclass
class Content:
    """What one file gave."""

    name: str
    digests: tuple[bytes, ...]  # of its bytes and its owner, under each of `Terms.fingerprints`
    format: str = ""
    files: int = 1
    users: dict[str, None] = field(default_factory=dict)  # in order of appearance
    overruled: set[str] = field(default_factory=set)  # users that it names, against the terms
    runs: list[SpooledRun] = field(default_factory=list)
    frames: list[SpooledFrame] = field(default_factory=list)
    photos: list[pl.DataFrame] = field(default_factory=list)  # waiting to be merged into bursts
    places: list[pl.DataFrame] = field(default_factory=list)  # where `frames` put their places
    skipped: Counter[str] = field(default_factory=Counter)
    notes: dict[str, None] = field(default_factory=dict)

    @property
    def digest(self) -> bytes:
        return self.digests[0]


@dataclass(frozen=True)
class Reader:
    """Any thread or forked process may read a file."""

    terms: Terms
    spool: Spool
    stand_in: str | None
    """Who owns the rows that name nobody. None: they are skipped."""

    deleted_names: Container[str] = ()
    locate: Locate | None = None

    def read(self, member: Member, advance: Callable[[float], None]) -> Content:
        """Raises UnreadableFile if the file is broken or nothing in it is sound.

        `advance` is told how many more of its bytes have been read.
        """
        member = member.loaded()
        parts = member.digest(), member.owner, member.device
        content = Content(
            member.name, tuple(_hash_parts(f, *parts) for f in self.terms.fingerprints)
        )
        progress = 0.0
        for batch in formats.read(member, self._options):
            content.format = batch.format
            content.skipped.update(batch.skipped)
            content.notes.update(dict.fromkeys(batch.notes))
            if not batch.rows:
                continue
            if batch.kind == "fixes":
                self._add_fixes(content, batch.columns, member)
            elif batch.kind == "visits":
                self._add_visits(content, batch.frame, member)
            elif not self.terms.by_admin:
                content.skipped[NOT_ADMIN] += batch.rows
            elif self.terms.user and not self.terms.options.kind and _is_saved_places(batch):
                content.skipped[OWN_PLACE] += batch.rows  # such as "Home"; POIs are public
            else:
                self._add_frame(content, "pois", self._clean(content, batch.frame))
            advance((batch.progress - progress) * member.size)
            progress = batch.progress
        if not (content.runs or content.frames or content.photos):
            raise _why_nothing(content.skipped)
        return content

    def bursts(self, contents: Sequence[Content]) -> Content:
        """The visits that these files' photos add up to, as if they were a file of their own."""
        digests = tuple(
            _hash_parts(fingerprint, b"".join(sorted(file.digests[index] for file in contents)))
            for index, fingerprint in enumerate(self.terms.fingerprints)
        )
        merged = Content("photos", digests, files=len(contents))
        visits = merge_bursts(pl.concat(rows for content in contents for rows in content.photos))
        merged.users = dict.fromkeys(visits["user"].unique(maintain_order=True))
        for rows in visits.iter_slices(_BURSTS_PER_PIECE):
            thumbnails = [
                slot and self.spool.get(Slot(*slot)) for slot in rows["thumbnail"].to_list()
            ]
            restored = rows.with_columns(thumbnail=pl.Series(thumbnails, dtype=pl.Binary))
            self._add_frame(merged, "visits", restored)
        return merged

    @cached_property
    def _options(self) -> Options:
        return replace(self.terms.options, locate=self.locate)

    def _owner(self, content: Content, named: str | None) -> str | None:
        name = (named or "").strip()
        if self.terms.user:
            content.overruled.add(name)
            return self.terms.user
        if len(self.terms.user_prefix + name) > MAX_ID_LENGTH:
            raise UnreadableFile(f"a user's name is longer than {MAX_ID_LENGTH} characters")
        return self.terms.user_prefix + name if name else None

    def _add_fixes(self, content: Content, fixes: Mapping[str, Column], member: Member) -> None:
        names = [name for name in ("time", "lon", "lat", "accuracy_m") if name in fixes]
        columns = [_writable(fixes[name]) for name in names]
        for named, device, rows in _by_device(fixes):
            own = [column[rows] for column in columns]
            sound = cleaning.sift(own[0], own[1], own[2], content.skipped)
            time, lon, lat, *accuracy_m = (column[sound] for column in own)
            user = self._owner(content, named or member.owner) or self.stand_in
            if user is None:
                content.skipped[NO_OWNER] += len(time)
            elif user in self.deleted_names:
                content.skipped[DELETED_USER] += len(time)
            elif len(time):
                content.users[user] = None
                run = Run.of(device or member.device, Track(time, lon, lat), *accuracy_m)
                content.runs.append(SpooledRun.of(user, run, self.spool))

    def _add_visits(self, content: Content, frame: pl.DataFrame, member: Member) -> None:
        frame = self._clean(content, frame)
        named = frame["user"].unique()
        owners = pl.Series(
            [self._owner(content, name or member.owner) for name in named], dtype=pl.String
        )
        user = pl.col("user").replace_strict(named, owners, return_dtype=pl.String)
        is_timed = pl.col("time").is_not_null()
        visits = frame.with_columns(
            pl.coalesce(user, pl.when(is_timed).then(pl.lit(self.stand_in)))
        )
        visits = visits.remove(is_timed & pl.col("user").is_null())
        content.skipped[NO_OWNER] += len(frame) - len(visits)
        if deleted := [name for name in owners.drop_nulls() if name in self.deleted_names]:
            is_deleted = visits["user"].is_in(deleted).fill_null(False)
            content.skipped[DELETED_USER] += int(is_deleted.sum())
            visits = visits.filter(~is_deleted)
        content.users.update(dict.fromkeys(visits["user"].drop_nulls().unique(maintain_order=True)))
        self._add_frame(content, "visits", visits.remove(IS_PHOTO))
        if len(photos := visits.filter(IS_PHOTO)):
            slots = [
                list(self.spool.put(image)) if image else None for image in photos["thumbnail"]
            ]
            thumbnails = pl.Series(slots, dtype=pl.List(pl.Int64))
            content.photos.append(photos.with_columns(thumbnail=thumbnails))

    def _clean(self, content: Content, frame: pl.DataFrame) -> pl.DataFrame:
        frame = cleaning.clean_frame(frame, content.skipped)
        frame = frame.with_columns(place=self.terms.place_prefix + pl.col("place"))
        if (frame["place"].str.len_chars() > MAX_ID_LENGTH).any():
            raise UnreadableFile(f"a place's id is longer than {MAX_ID_LENGTH} characters")
        return frame

    def _add_frame(
        self, content: Content, kind: Literal["visits", "pois"], rows: pl.DataFrame
    ) -> None:
        if len(rows):
            is_public = kind == "pois" or rows["user"].has_nulls()
            has_content = kind == "visits" and any(rows[name].count() for name in CONTENT)
            slot = self.spool.put_frame(rows)
            content.frames.append(SpooledFrame(kind, len(rows), slot, is_public, has_content))
            content.places.append(collisions.positions(rows, is_poi=kind == "pois"))


def _hash_parts(fingerprint: bytes, *parts: object) -> bytes:
    return hashlib.sha256(fingerprint + repr(parts).encode()).digest()


def _is_saved_places(batch: Batch) -> bool:
    """Whether POIs look like a user's bookmarks: GeoJSON, or names with no id or category."""
    return batch.format == "GeoJSON" or batch.columns.keys().isdisjoint(("place", "category"))


def _writable(column: Column) -> Floats:
    """Kernels are compiled once for each type of array, and a read-only one is another type."""
    return column.to_numpy(writable=True) if isinstance(column, pl.Series) else column


def _by_device(
    fixes: Mapping[str, Column],
) -> Iterator[tuple[str | None, str | None, Ints | slice]]:
    """The rows of each device of each user."""
    if "user" not in fixes and "device" not in fixes:
        yield None, None, slice(None)
        return
    labels = pl.DataFrame({name: fixes.get(name) for name in ("user", "device")})
    groups = labels.with_row_index().group_by("user", "device", maintain_order=True).agg("index")
    ends = groups["index"].list.len().cum_sum().to_numpy()
    rows = np.split(groups["index"].explode().to_numpy(), ends[:-1])
    yield from zip(groups["user"], groups["device"], rows, strict=True)


def _why_nothing(skipped: Counter[str]) -> UnreadableFile:
    if skipped[NO_OWNER]:
        return Ownerless("it does not say whose data it is: name its owner with --user NAME")
    if skipped[DELETED_USER]:
        return DeletedUserError(skipped[DELETED_USER])
    if skipped[NOT_ADMIN]:
        return UnreadableFile("it holds POIs, which only an admin may import")
    counts = (f"{reason} ({count:,})" for reason, count in (+skipped).most_common())
    return UnreadableFile(f"every row was skipped: {', '.join(counts)}")
