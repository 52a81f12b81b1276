"""How much one import may unpack."""

import io
import multiprocessing
from dataclasses import dataclass
from typing import Any

from app.errors import TooLarge

# Below this size a high compression ratio costs too little to refuse.
_HARMLESS_BYTES = 256 << 20


@dataclass(frozen=True)
class Limits:
    unpacked_mb: int = 65_536
    nesting: int = 4  # archives within archives
    files: int = 1_000_000
    ratio: int = 500  # unpacked size over packed size; tracks reach about 50


class Allowance:
    """What is left of the limits, shared by the threads or forked processes that read one path."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._stored_bytes = 0
        self._unpacked_bytes = multiprocessing.RawValue("d")
        self._files = 0

    def add_stored(self, size: int) -> None:
        self._stored_bytes += size

    def spend(self, unpacked_bytes: int) -> None:
        # Without a lock, a rare race overlooks one chunk, which a limit can bear.
        self._unpacked_bytes.value = spent = self._unpacked_bytes.value + unpacked_bytes
        most_mb, ratio = self._limits.unpacked_mb, self._limits.ratio
        if spent > most_mb << 20:
            raise TooLarge(f"The import unpacks to more than the limit of {most_mb:,} MB.")
        if spent > max(_HARMLESS_BYTES, ratio * self._stored_bytes):
            raise TooLarge(f"The import unpacks to more than the limit of {ratio} times its size.")

    def count_file(self) -> None:
        self._files += 1
        if self._files > self._limits.files:
            raise TooLarge(f"The import has more than the limit of {self._limits.files:,} files.")

    def check_depth(self, depth: int) -> None:
        if depth > self._limits.nesting:
            raise TooLarge(f"Archives are nested deeper than the limit of {self._limits.nesting}.")


class Metered(io.RawIOBase):
    """A stream that does not declare its unpacked size, charged as it is read."""

    def __init__(self, stream: io.BufferedIOBase, allowance: Allowance) -> None:
        self._stream = stream
        self._allowance = allowance
        self._charged = 0

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        reached = max(self._charged, self._stream.tell())
        self._allowance.spend(reached - self._charged)
        self._charged = reached
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True
