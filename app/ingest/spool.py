"""A temporary file for what an import has read, so that its memory does not grow with its size."""

import io
import multiprocessing
import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile, gettempdir
from typing import IO, NamedTuple

import polars as pl

from app.errors import Unavailable


class Slot(NamedTuple):
    start: int
    size: int


class Spool:
    """Any thread or forked process may put and get."""

    def __init__(self, file: IO[bytes]) -> None:
        self._descriptor = file.fileno()
        self._size = multiprocessing.get_context("fork").Value("q")

    def put(self, data: bytes | memoryview) -> Slot:
        data = memoryview(data).cast("B")
        with self._size.get_lock():
            size = self._size.get_obj()
            slot = Slot(size.value, len(data))
            size.value += len(data)
        written = 0
        try:
            while written < slot.size:
                written += os.pwrite(self._descriptor, data[written:], slot.start + written)
        except OSError as error:
            raise Unavailable(f"Cannot write to {gettempdir()}: {error.strerror}") from error
        return slot

    def get(self, slot: Slot) -> bytes:
        return os.pread(self._descriptor, slot.size, slot.start)

    def put_frame(self, frame: pl.DataFrame) -> Slot:
        stream = io.BytesIO()
        frame.write_ipc(stream, compression="lz4")
        return self.put(stream.getbuffer())

    def get_frame(self, slot: Slot) -> pl.DataFrame:
        return pl.read_ipc(self.get(slot))


@contextmanager
def temporary_spool() -> Iterator[Spool]:
    """The file has no name, so not even a killed process leaves it behind."""
    with TemporaryFile() as file:
        yield Spool(file)
