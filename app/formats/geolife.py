"""GeoLife's PLT files: six header lines, then `lat,lon,0,altitude,days,YYYY-MM-DD,HH:MM:SS` in UTC.

The data set is 18,000 small files. Setting up a CSV parser for each costs more than parsing it, so
a kernel reads the bytes.
"""

from collections.abc import Iterator
from typing import IO

import numpy as np
from numba.extending import register_jitable

from app.arrays import Bytes, Floats, kernel
from app.errors import UnreadableFile
from app.formats.batches import BAD_LINE, Batch, Options
from app.formats.streams import whole_lines

_HEADER_LINES = 6
_SHORTEST_ROW = len("0,0,0,0,0,2000-01-01,00:00:00")
_STAMP = len(",2000-01-01,00:00:00")
_NEWLINE, _SPACE, _COMMA, _MINUS, _POINT, _ZERO, _NINE = b"\n ,-.09"
_DAYS_IN_MONTH = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    for _ in range(_HEADER_LINES):
        if b"\r" in stream.readline(1024).rstrip():
            raise UnreadableFile("its lines end in a bare CR: save it with LF or CRLF line ends")
    for chunk in whole_lines(stream):
        text = np.frombuffer(chunk if chunk.endswith(b"\n") else chunk + b"\n", np.uint8)
        time, lon, lat, unreadable = _parse(text)
        columns = {"time": time, "lon": lon, "lat": lat}
        yield Batch("fixes", columns, {BAD_LINE: unreadable} if unreadable else {})


@kernel
def _parse(text: Bytes) -> tuple[Floats, Floats, Floats, int]:
    """Times, longitudes, latitudes and the count of bad lines. `text` ends in a newline."""
    most = len(text) // _SHORTEST_ROW + 1
    time, lon, lat = np.empty(most), np.empty(most), np.empty(most)
    rows = unreadable = start = 0
    while start < len(text):
        lat[rows], at = _decimal(text, start)
        lon[rows], at = _decimal(text, at)
        while text[np.uint64(at)] != _NEWLINE:
            at += 1
        end = at
        while end > start and text[end - 1] <= _SPACE:
            end -= 1
        time[rows] = _instant(text, end - _STAMP) if end - start >= _SHORTEST_ROW else np.nan
        if np.isfinite(time[rows] + lon[rows] + lat[rows]):
            rows += 1
        elif end > start:
            unreadable += 1
        start = at + 1
    return time[:rows].copy(), lon[:rows].copy(), lat[:rows].copy(), unreadable


@register_jitable(forceinline=True, _nrt=False)
def _decimal(text: Bytes, at: int) -> tuple[float, int]:
    """The number at `at` and where the next cell starts, or NaN and a place in the same line."""
    is_negative = text[at] == _MINUS
    at += is_negative
    first, digits, scale = at, 0, 1
    while _ZERO <= text[np.uint64(at)] <= _NINE and at - first < 3:
        digits = digits * 10 + text[np.uint64(at)] - _ZERO
        at += 1
    if text[at] == _POINT:
        at += 1
        while _ZERO <= text[np.uint64(at)] <= _NINE:
            if scale < 10**15:
                digits = digits * 10 + text[np.uint64(at)] - _ZERO
                scale *= 10
            at += 1
    if at == first or text[at] != _COMMA:
        return np.nan, at
    return (-digits if is_negative else digits) / scale, at + 1


@register_jitable(forceinline=True, _nrt=False)
def _pair(text: Bytes, at: int) -> int:
    """Two digits as a number; other characters give one too large for any part of a time."""
    tens, ones = text[np.uint64(at)] - _ZERO, text[np.uint64(at + 1)] - _ZERO
    return int(tens * 10 + ones) if 0 <= tens <= 9 and 0 <= ones <= 9 else 10_000


@register_jitable(forceinline=True, _nrt=False)
def _instant(text: Bytes, at: int) -> float:
    """Epoch seconds of `,YYYY-MM-DD,HH:MM:SS`, or NaN."""
    year = _pair(text, at + 1) * 100 + _pair(text, at + 3)
    month, day = _pair(text, at + 6), _pair(text, at + 9)
    hour, minute, second = _pair(text, at + 12), _pair(text, at + 15), _pair(text, at + 18)
    if text[at] != _COMMA or year > 9999 or hour > 23 or minute > 59 or second > 60:
        return np.nan
    if not (1 <= month <= 12 and 1 <= day <= _DAYS_IN_MONTH[month - 1]):
        return np.nan
    # Years that start in March have their leap day last.
    year -= month < 3
    day_of_year = (153 * (month + 9 if month < 3 else month - 3) + 2) // 5 + day - 1
    days = year * 365 + year // 4 - year // 100 + year // 400 + day_of_year - 719_468
    return float(days * 86_400 + hour * 3600 + minute * 60 + second)
