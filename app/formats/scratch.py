"""Temporary copies of files. They have no name, so not even a killed process leaves one behind."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any


@dataclass(frozen=True)
class Copy:
    """A file's bytes within a scratch file. Each `open` reads on its own."""

    descriptor: int
    start: int
    size: int

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Reader(self))


Keep = Callable[[Iterable[bytes]], Copy]


@contextmanager
def scratch() -> Iterator[Keep]:
    """Gives a function that stores chunks as one file, until the block ends."""
    with TemporaryFile() as file:

        def keep(chunks: Iterable[bytes]) -> Copy:
            start = file.tell()
            file.writelines(chunks)
            file.flush()
            return Copy(file.fileno(), start, file.tell() - start)

        yield keep


class _Reader(io.RawIOBase):
    def __init__(self, copy: Copy) -> None:
        self._copy = copy
        self._at = 0

    def readinto(self, buffer: Any) -> int:
        wanted = memoryview(buffer)[: max(self._copy.size - self._at, 0)]
        count = os.preadv(self._copy.descriptor, [wanted], self._copy.start + self._at)
        self._at += count
        return count

    def readall(self) -> bytes:
        return self.read(max(self._copy.size - self._at, 0)) or b""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        at = offset + (0, self._at, self._copy.size)[whence]
        if at < 0:
            raise OSError("an offset lies before the start of the file")
        self._at = at
        return at

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
