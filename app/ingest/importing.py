"""An import, the same for the command and for a worker's job.

Each file is read to its end before any of it is written. All are written in one transaction, many
to a COPY, so an import that fails or is killed leaves nothing behind.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import polars as pl
from sqlalchemy import Connection

from app.errors import Conflict
from app.ingest import screening
from app.ingest.batching import batches
from app.ingest.contents import Content, SpooledFrame, SpooledRun
from app.ingest.meter import Advance, Progress
from app.ingest.place_ids import check_place_ids
from app.ingest.reading import Paths, read_files
from app.ingest.report import Report
from app.ingest.spool import Spool
from app.ingest.terms import Terms
from app.records import HAS_CONTENT, SAME_VISIT
from app.store import directory, imports, install, people, pois, sharing, tracks, visits
from app.store.deleted_users import load_deleted_names
from app.store.sharing import Authority

DELETED_USER_MESSAGE = (
    "The import is for a deleted user. To store data under that name again, sign it up first, "
    "with `POST /users` or `trodden keys create --user NAME`."
)

_FIXES_PER_COPY = 2_000_000
_ROWS_PER_COPY = 50_000


def import_files(
    connection: Connection,
    import_id: int,
    paths: Paths,
    terms: Terms,
    progress: Progress,
    *,
    may_fork: bool = False,
) -> Report:
    """Store, in the caller's transaction, each file that is not stored yet."""
    storage = _Storage(connection, import_id, ", ".join(paths.values()), terms)
    report = read_files(paths, terms, progress, storage, may_fork=may_fork)
    storage.finish(report)
    return report


class _Storage:
    def __init__(self, connection: Connection, import_id: int, name: str, terms: Terms) -> None:
        self._connection, self._id, self._name, self._terms = connection, import_id, name, terms
        self.deleted_names: Container[str] = load_deleted_names(connection)
        self._ids: dict[str, int] = {}
        self._new: list[Content] = []
        self._notes: list[str] = []
        self._duplicated_user_ids: set[int] = set()  # those whose visits may now be stored twice
        self._already_stored = 0
        self._has_content = False

    def locate(self, places: Sequence[str]) -> pl.DataFrame:
        account = directory.find(self._connection, self._terms.user) if self._terms.user else None
        return visits.place_positions(
            self._connection, places, account.id if account else None, by_admin=self._terms.by_admin
        )

    def add(self, contents: Sequence[Content], spool: Spool, advance: Advance) -> None:
        connection, owner = self._connection, self._owner
        digests = [digest for file in contents for digest in file.digests]
        known = imports.link_known(connection, self._id, digests)
        new = [file for file in contents if known.keys().isdisjoint(file.digests)]
        self._notes += check_place_ids(connection, new, contents, self.locate, self._terms)
        self._ids |= self._ensure_users([user for file in new for user in file.users])
        owners = {file.digest: owner or _sole_owner(file, self._ids) for file in new}
        sources = imports.add_sources(connection, self._id, owners, by_admin=self._terms.by_admin)
        for file in contents if self._terms.merge_users else ():
            source_id = next(filter(None, map(known.get, file.digests)), None)
            if source_id and (omitted := self._find_omitted_rows(file, source_id, spool)).users:
                self._ids |= self._ensure_users(list(omitted.users))
                sources[file.digest] = source_id
                new.append(omitted)
        runs = [(sources[file.digest], run) for file in new for run in file.runs]
        frames = [(sources[file.digest], frame) for file in new for frame in file.frames]
        total = sum(run.rows for _, run in runs) + sum(frame.rows for _, frame in frames)
        for rows in chain(self._write_runs(runs, spool), self._write_frames(frames, spool)):
            advance(rows / total)
        self._record_privacy_marks(contents, spool)
        self._new += new
        self._already_stored += sum(file.files for file in contents)
        self._already_stored -= sum(file.files for file in new)

    def finish(self, report: Report) -> None:
        connection = self._connection
        # Last, since from here until the commit these people's trackers have to wait.
        author_ids = sharing.list_authors(connection, self._id) if self._has_content else []
        user_ids = {*self._ids.values(), *author_ids}
        people.lock_users(connection, user_ids)
        tracked = {self._ids[run.user] for file in self._new for run in file.runs}
        people.touch(connection, self._ids.values(), tracked)
        if any(frame.is_public for file in self._new for frame in file.frames):
            install.touch_data(connection)
        visits.mark_duplicates(connection, self._duplicated_user_ids)
        if self._has_content:
            self._apply_sharing()
        screening.screen_authors(connection, user_ids)
        report.id, report.already_stored = self._id, self._already_stored
        report.notes += self._notes
        imports.finish(connection, self._id, report.model_dump(mode="json"))

    @cached_property
    def _owner(self) -> int | None:
        """Starts the import, which waits for the owner's turn, at the first thing to store."""
        name = self._terms.user
        owner = None if name is None else self._ensure_users([name])[name]
        imports.start(self._connection, self._id, owner, self._name, shared=self._terms.shared)
        return owner

    def _ensure_users(self, names: Sequence[str]) -> dict[str, int]:
        """The id of each name. Refuses names that are deleted, or that may be somebody else's."""
        ids = people.ensure(self._connection, names)
        # Loaded again, since a user can be deleted while the files are read.
        deleted_names = load_deleted_names(self._connection)
        if any(name in deleted_names for name in ids):
            raise Conflict(DELETED_USER_MESSAGE)
        if self._terms.user or self._terms.merge_users:
            return ids
        if taken := people.find_signed_up(self._connection, ids.values()):
            raise Conflict(
                f"User ids in the files match signed-up accounts ({len(taken):,}, such as "
                f"{taken[0]!r}), whose key holders could then read this data. If they are other "
                "people, give --user-prefix; if they are the same people, give --merge-users."
            )
        return ids

    def _record_privacy_marks(self, contents: Sequence[Content], spool: Spool) -> None:
        for frame in (frame for file in contents for frame in file.frames if frame.has_content):
            self._has_content = True
            if len(marked := spool.get_frame(frame.slot).filter("private", HAS_CONTENT)):
                sharing.record_privacy_marks(self._connection, self._id, marked)

    def _apply_sharing(self) -> None:
        shared = self._terms.shared
        authority = Authority.ADMIN if self._terms.by_admin else Authority.OWNER
        result = sharing.apply_import_sharing(self._connection, self._id, authority, shared=shared)
        if count := result.private_count:
            cause = "withdrawn, or marked private in the file" if shared else "not shared"
            self._notes.append(f"Tips and photos that stay private ({cause}): {count:,}.")
        if count := result.unshared_count:
            self._notes.append(f"Tips and photos that were public, and are now private: {count:,}.")

    def _find_omitted_rows(self, file: Content, source_id: int, spool: Spool) -> Content:
        """The part of a stored file that is of users who were deleted and have signed up again."""
        names = imports.find_users_without_rows(self._connection, source_id, file.users)
        frames = []
        for frame in (frame for frame in file.frames if names and frame.kind == "visits"):
            if len(rows := spool.get_frame(frame.slot).filter(pl.col("user").is_in(names))):
                frames.append(frame._replace(rows=len(rows), slot=spool.put_frame(rows)))
        runs = [run for run in file.runs if run.user in names]
        return replace(file, users=dict.fromkeys(names), runs=runs, frames=frames)

    def _write_runs(self, runs: Sequence[tuple[int, SpooledRun]], spool: Spool) -> Iterator[int]:
        """Gives the number of rows after each COPY."""
        for some in batches(runs, (run.rows for _, run in runs), _FIXES_PER_COPY):
            loaded = ((self._ids[run.user], source, run.load(spool)) for source, run in some)
            tracks.write(self._connection, loaded)
            yield sum(run.rows for _, run in some)

    def _write_frames(
        self, frames: Sequence[tuple[int, SpooledFrame]], spool: Spool
    ) -> Iterator[int]:
        columns = [list(self._ids), list(self._ids.values())]
        users = pl.DataFrame(columns, {"user": pl.String, "user_id": pl.Int32}, orient="col")
        if frames:
            self._duplicated_user_ids |= visits.find_users_with_visits(
                self._connection, self._ids.values()
            )
        hashes = [pl.DataFrame(schema={"user_id": pl.Int32, "hash": pl.UInt64})]
        for kind in ("pois", "visits"):
            of_kind = [(source, frame) for source, frame in frames if frame.kind == kind]
            for group in batches(of_kind, (frame.rows for _, frame in of_kind), _ROWS_PER_COPY):
                rows = pl.concat(
                    spool.get_frame(frame.slot).with_columns(source_id=pl.lit(source, pl.Int64))
                    for source, frame in group
                )
                if kind == "pois":
                    pois.write(self._connection, rows)
                else:
                    rows = rows.join(users, on="user", how="left", maintain_order="left")
                    visits.write(self._connection, rows.drop("user"))
                    hashes.append(
                        rows.select("user_id", hash=pl.struct("user", *SAME_VISIT).hash())
                    )
                yield len(rows)
        repeated = pl.concat(hashes).filter(pl.col("hash").is_duplicated())
        self._duplicated_user_ids.update(repeated["user_id"].drop_nulls().unique())


def _sole_owner(content: Content, ids: Mapping[str, int]) -> int | None:
    is_personal = len(content.users) == 1 and not any(frame.is_public for frame in content.frames)
    return ids[next(iter(content.users))] if is_personal else None
