"""What no record may be: off the globe, at 0,0, or dated when it cannot have been made."""

import time as clock
from collections import Counter

import numpy as np
import polars as pl
from numba.extending import register_jitable

from app.arrays import Bools, Bytes, Floats, kernel

# Devices without a clock start in 1970, 1980 or on the last day of 1989.
EARLIEST = 631_238_400.0  # 2 January 1990
CLOCK_SLACK_S = 86_400.0

_REASONS = ("", "position out of range", "position 0,0", "impossible date")


def fault(time: float, lon: float, lat: float) -> str:
    """Why one record cannot be true, or else "". NaN stands for a value that is not needed."""
    return _REASONS[_fault(time, lon, lat, _latest())]


def sift(time: Floats, lon: Floats, lat: Floats, skipped: Counter[str]) -> Bools | slice:
    """The rows with no `fault`. Counts the others."""
    faults, count = _faults(time, lon, lat, _latest())
    if not count:
        return slice(None)
    skipped.update(_REASONS[fault] for fault in faults[faults > 0].tolist())
    return np.asarray(faults == 0)


def clean_frame(frame: pl.DataFrame, skipped: Counter[str]) -> pl.DataFrame:
    """The sound rows of visits or POIs. A visit that ends before it began loses its end."""
    times = frame["time"] if "time" in frame.columns else pl.repeat(np.nan, len(frame), eager=True)
    time, lon, lat = (
        column.to_numpy(writable=True) for column in (times, frame["lon"], frame["lat"])
    )
    frame = frame[np.arange(len(frame))[sift(time, lon, lat, skipped)]]
    if "end_time" in frame.columns:
        end_time = pl.col("end_time")
        frame = frame.with_columns(pl.when(end_time.is_between("time", _latest())).then(end_time))
    return frame


def _latest() -> float:
    return clock.time() + CLOCK_SLACK_S


@register_jitable
def _fault(time: float, lon: float, lat: float, latest: float) -> int:
    if abs(lat) > 90 or abs(lon) > 180:
        return 1
    if lon == 0 and lat == 0:
        return 2
    return 3 if time < EARLIEST or time > latest else 0


@kernel
def _faults(time: Floats, lon: Floats, lat: Floats, latest: float) -> tuple[Bytes, int]:
    faults = np.empty(len(time), np.uint8)
    for row in range(len(time)):
        faults[row] = _fault(time[row], lon[row], lat[row], latest)
    return faults, int(np.count_nonzero(faults))
