"""The files inside folders and archives. No name from an archive is ever used as a path."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO

import xxhash

from app.errors import InvalidInput, UnreadableFile
from app.formats.batches import CHUNK_BYTES
from app.formats.limits import Allowance, Limits, Metered
from app.formats.scratch import Copy, Keep, scratch

_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\._|\.DS_Store$|Thumbs\.db$|~\$)")
_GEOLIFE_PATH = re.compile(r"(?<![^/])([^/]++)/Trajectory/[^/]+\.plt(?:\.gz)?$", re.IGNORECASE)
_OWNTRACKS_PATH = re.compile(r"(?:^|/)rec/([^/]+)/([^/]+)/[^/]+\.rec(?:\.gz)?$")
# These come by the thousand, so a look inside each one would hold up the start of an import.
_NEVER_ARCHIVES = (".plt", ".fit")


@dataclass(frozen=True)
class Member:
    """One file. Any thread or forked process may read it while its `members` block is open."""

    name: str  # such as "takeout.zip/Timeline/Records.json"
    size: int  # in bytes; of a gzip file, before unpacking
    open: Callable[[], IO[bytes]]
    allowance: Allowance
    owner: str | None = None  # as its path implies
    device: str | None = None

    def loaded(self) -> Member:
        """The same file, in memory if it is small, so that digesting and reading fetch it once."""
        if self.size > CHUNK_BYTES:
            return self
        with unpacking(), self.open() as stream:
            return replace(self, open=partial(io.BytesIO, stream.read()))

    def digest(self) -> bytes:
        """16 bytes that identify the content. The hash is fast, not cryptographic."""
        digest = xxhash.xxh3_128()
        with unpacking(), self.open() as stream:
            while chunk := stream.read(CHUNK_BYTES):
                digest.update(chunk)
        return digest.digest()

    def unpacked(self, stream: IO[bytes]) -> IO[bytes]:
        """The content of the opened file: its bytes, or what they hold in gzip or bzip2."""
        head = stream.read(10)
        stream.seek(0)
        if head.startswith(b"\x1f\x8b"):
            return io.BufferedReader(Metered(gzip.GzipFile(fileobj=stream), self.allowance))
        if head.startswith(b"BZh") and head.endswith(b"1AY&SY"):
            return io.BufferedReader(Metered(bz2.BZ2File(stream), self.allowance))
        return stream


@contextmanager
def unpacking() -> Iterator[None]:
    """Names the failures of fetching a file's bytes."""
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableFile(f"it cannot be read: {error.strerror}") from error
        raise UnreadableFile(f"the compressed data is damaged or cut short ({error})") from error


@contextmanager
def members(path: Path | Copy, limits: Limits, name: str | None = None) -> Iterator[list[Member]]:
    """The file at `path`, or all files in that folder or archive, nested archives included.

    `name` stands for the path in messages. Raises TooLarge past a limit.
    """
    if isinstance(path, Path) and not (path.is_file() or path.is_dir()):
        raise InvalidInput(f"{path}: no such file or folder")
    with ExitStack() as stack:
        listing = _Listing(Allowance(limits), stack)
        if isinstance(path, Copy):
            listing.allowance.add_stored(path.size)
            yield list(
                listing.expand(listing.member(name or "", path.size, path.open, ""), depth=0)
            )
            return
        path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
        if path.is_dir():
            yield list(listing.folder(str(path), name or path.name))
        else:
            yield list(listing.expand(listing.on_disk(str(path), name or path.name), depth=0))


@dataclass
class _Listing:
    allowance: Allowance
    stack: ExitStack

    def folder(self, path: str, name: str) -> Iterator[Member]:
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        except OSError as error:
            raise UnreadableFile(f"{name} cannot be read: {error.strerror}") from error
        for entry in entries:
            inner = f"{name}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                yield from self.folder(entry.path, inner)
            elif entry.is_file() and not _CLUTTER.search(inner):
                yield from self.inside(self.on_disk(entry.path, inner), depth=0)

    def on_disk(self, path: str, name: str) -> Member:
        size = os.path.getsize(path)  # noqa: PTH202 (a Path for each of many files is slow)
        self.allowance.add_stored(size)
        return self.member(name, size, partial(_open_stored, path), path)

    def member(self, name: str, size: int, opener: Callable[[], IO[bytes]], path: str) -> Member:
        self.allowance.count_file()
        implied = _GEOLIFE_PATH.search(path) or _OWNTRACKS_PATH.search(path)
        printable = name.encode(errors="replace").decode()
        return Member(printable, size, opener, self.allowance, *implied.groups() if implied else ())

    def inside(self, member: Member, depth: int) -> Iterator[Member]:
        if member.name.lower().endswith(_NEVER_ARCHIVES):
            yield member
        else:
            yield from self.expand(member, depth)

    def expand(self, member: Member, depth: int) -> Iterator[Member]:
        try:
            with unpacking():
                found = self.contents(member, depth)
        except (UnreadableFile, NotImplementedError, ValueError) as error:
            yield replace(member, open=partial(_refuse, str(error)))
            return
        if found is None:
            yield member
            return
        self.allowance.check_depth(depth + 1)
        for inner in found:
            if not _CLUTTER.search(inner.name):
                yield from self.inside(inner, depth + 1)

    def contents(self, member: Member, depth: int) -> list[Member] | None:
        """What an archive holds, or None for any other file."""
        with member.open() as stored:
            stream = member.unpacked(stored)
            head = stream.read(512)
            stream.seek(0)
            if head[257:262] == b"ustar":
                return list(self.tar(member.name, stream))
            if not head.startswith(_ZIP_MAGIC):
                return None
            seeks_quickly = depth == 0 and stream is stored
            file = member.open() if seeks_quickly else self.copy(stream).open()
        archive = self.stack.enter_context(zipfile.ZipFile(self.unshared(file, member.size)))
        is_workbook = {"[Content_Types].xml", "mimetype"} & archive.NameToInfo.keys()
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        self.allowance.spend(sum(entry.file_size for entry in entries))
        if is_workbook:
            return None
        names = ["/".join([member.name, *entry.filename.split("\\")]) for entry in entries]
        return [
            self.member(name, entry.file_size, partial(_open_zipped, archive, entry), name)
            for name, entry in zip(names, entries, strict=True)
        ]

    def unshared(self, file: IO[bytes], size: int) -> IO[bytes]:
        """The file with a position of its own, since forked processes share the system's."""
        self.stack.enter_context(file)
        is_on_disk = isinstance(getattr(file, "raw", None), io.FileIO)
        return Copy(file.fileno(), 0, size).open() if is_on_disk else file

    def tar(self, name: str, stream: IO[bytes]) -> Iterator[Member]:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for entry in archive:
                is_plain = entry.isfile() and not entry.issparse()
                if is_plain and (content := archive.extractfile(entry)):
                    inner = f"{name}/{entry.name}"
                    yield self.member(inner, entry.size, self.copy(content).open, inner)

    def copy(self, stream: IO[bytes]) -> Copy:
        return self.keep(iter(partial(stream.read, CHUNK_BYTES), b""))

    @cached_property
    def keep(self) -> Keep:
        return self.stack.enter_context(scratch())


def _open_stored(path: str) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123


def _refuse(cause: str) -> IO[bytes]:
    raise UnreadableFile(cause)


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise UnreadableFile("it is protected by a password: unpack it first")
    try:
        return archive.open(entry)
    except (NotImplementedError, ValueError) as error:
        raise UnreadableFile(f"it cannot be unpacked: {error}") from error
