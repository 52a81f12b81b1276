"""Runs of one device's fixes, packed as PostGIS's TWKB: each fix is a few bytes of differences.

A run is a MultiPoint whose M is the time, so `ST_GeomFromTWKB` reads it. It keeps positions to
seven decimals, which is a centimetre, and times to a microsecond.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from app.arrays import Bytes, Floats, kernel
from app.records import Track

_DECIMALS, _TIME_DECIMALS = 7, 6
_MULTIPOINT, _HAS_EXTRA_DIMENSIONS, _HAS_M = 4, 8, 2
_HEADER_BYTES = 3
_LONGEST_NUMBER = 10  # bytes


class Run(NamedTuple):
    """Some of one device's fixes, in the order that they were read."""

    device: str | None
    fixes: int
    points: bytes
    accuracies: bytes | None  # metres as little-endian float32; NaN where one is unknown

    @classmethod
    def of(cls, device: str | None, track: Track, accuracy_m: Floats | None = None) -> Run:
        is_known = accuracy_m is not None and not np.isnan(accuracy_m).all()
        accuracies = np.asarray(accuracy_m, "<f4").tobytes() if is_known else None
        return cls(device, len(track.time), _pack(*track).tobytes(), accuracies)

    @property
    def accuracy_m(self) -> Floats | None:
        return None if self.accuracies is None else np.frombuffer(self.accuracies, "<f4")


def unpack(runs: list[Run]) -> Track:
    """The fixes of these runs, end to end."""
    track = Track(*np.empty((3, sum(run.fixes for run in runs))))
    _unpack(np.frombuffer(b"".join(run.points for run in runs), np.uint8), *track)
    return track


@kernel
def _pack(time: Floats, lon: Floats, lat: Floats) -> Bytes:
    time_decimals = 0 if (time == np.floor(time)).all() else _TIME_DECIMALS
    packed = np.empty(_HEADER_BYTES + (1 + 3 * len(time)) * _LONGEST_NUMBER, np.uint8)
    packed[0] = _MULTIPOINT | 2 * _DECIMALS << 4
    packed[1] = _HAS_EXTRA_DIMENSIONS
    packed[2] = _HAS_M | time_decimals << 5
    at = _put(packed, _HEADER_BYTES, len(time))
    per_degree, per_second = 10.0**_DECIMALS, 10.0**time_decimals
    x = y = m = 0
    for fix in range(len(time)):
        x, at = _put_step(packed, at, x, lon[fix] * per_degree)
        y, at = _put_step(packed, at, y, lat[fix] * per_degree)
        m, at = _put_step(packed, at, m, time[fix] * per_second)
    return packed[:at]


@kernel
def _unpack(packed: Bytes, time: Floats, lon: Floats, lat: Floats) -> None:
    at = first = 0
    while at < len(packed):
        per_degree, per_second = 10.0**_DECIMALS, 10.0 ** (packed[at + 2] >> 5)
        count, at = _take(packed, at + _HEADER_BYTES)
        if first + count > len(time):
            raise ValueError("A run holds more fixes than its row says.")
        x = y = m = 0
        for fix in range(first, first + count):
            x, at = _take_step(packed, at, x)
            y, at = _take_step(packed, at, y)
            m, at = _take_step(packed, at, m)
            lon[fix], lat[fix], time[fix] = x / per_degree, y / per_degree, m / per_second
        first += count


@register_jitable(forceinline=True, _nrt=False)
def _put(packed: Bytes, at: int, number: int) -> int:
    """Write seven bits to a byte, the lowest first, and give the next place."""
    while number > 127:
        packed[np.uint64(at)] = number & 127 | 128
        number >>= 7
        at += 1
    packed[np.uint64(at)] = number
    return at + 1


@register_jitable(forceinline=True, _nrt=False)
def _put_step(packed: Bytes, at: int, before: int, value: float) -> tuple[int, int]:
    step = int(np.rint(value)) - before
    return before + step, _put(packed, at, step << 1 ^ step >> 63)  # the lowest bit is the sign


@register_jitable(forceinline=True, _nrt=False)
def _take(packed: Bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        byte = int(np.int64(packed[np.uint64(at)]))
        number |= (byte & 127) << shift
        at += 1
        shift += 7
        if byte < 128:
            return number, at


@register_jitable(forceinline=True, _nrt=False)
def _take_step(packed: Bytes, at: int, before: int) -> tuple[int, int]:
    number, at = _take(packed, at)
    return before + (number >> 1 ^ -(number & 1)), at
