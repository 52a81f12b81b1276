"""One person's runs, from all their files and devices, as one clean track.

This happens when fixes are read, not when they are stored, so that undoing an import brings back
whatever it had displaced.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints, kernel
from app.geo import METRES_PER_DEGREE, distance_m
from app.mining.stays import MAX_SILENCE_S
from app.records import Track
from app.store.runs import Run, unpack

REPEAT = "exact repeat"
POOR_ACCURACY = "poor accuracy"
OTHER_DEVICE = "device left behind"
SPIKE = "speed spike"

WORST_ACCURACY_M = 200.0  # a vaguer fix could lie either side of a stay's edge

SPIKE_M = 200.0
SPIKE_M_PER_S = 30.0
SPIKE_FIXES = 10
SPIKE_S = 300.0  # too short for a stay, so dropping a spike never loses one

DAY_S = 86_400
CELL_DEGREES = 0.002  # about 200 m
PARKED_CELLS = 4  # jitter around one spot can touch this many
CARRIED_SILENCE_S = 3600.0
MAX_DEVICES = 8  # that can displace others on one day, which bounds the work


class Merged(NamedTuple):
    track: Track

    dropped: dict[str, int]
    """How many fixes were left out, by reason."""

    bounds: Floats
    """The least and the greatest lon, lat and time, counting the fixes that were left out."""


def merge(runs: list[Run]) -> Merged:
    """The track without repeats, vague fixes, devices that were left behind, and spikes.

    One person can have tens of millions of fixes, so columns are changed in place, one at a time.
    """
    time, lon, lat = track = unpack(runs)
    is_vague, device = _labels(runs)
    bounds = np.array([[c.min(initial=np.inf), c.max(initial=-np.inf)] for c in (lon, lat, time)]).T
    if np.any(time[1:] < time[:-1]):
        order = np.argsort(time, kind="stable")
        for column in (*track, is_vague, device):
            column[:] = column[order]
        del order
    kept = np.ones(len(time), np.bool_)
    dropped = {}

    def drop(reason: str, faulty: Bools) -> None:
        if count := np.count_nonzero(faulty & kept):
            dropped[reason] = int(count)
            kept[faulty] = False

    drop(REPEAT, _repeats(track))
    drop(POOR_ACCURACY, is_vague)
    if device.any():
        drop(OTHER_DEVICE, _left_behind(track, device, kept))
    drop(SPIKE, _spikes(time, lon, lat, kept))
    fixes = np.count_nonzero(kept)
    for column in track:
        column[:fixes] = column[kept]
    return Merged(Track(time[:fixes], lon[:fixes], lat[:fixes]), dropped, bounds)


def _labels(runs: list[Run]) -> tuple[Bools, Ints]:
    """Whether each fix is vague, and the number of its device."""
    sizes = [run.fixes for run in runs]
    is_vague = np.zeros(sum(sizes), np.bool_)
    for run, stop in zip(runs, accumulate(sizes), strict=True):
        if (accuracy_m := run.accuracy_m) is not None:
            is_vague[stop - run.fixes : stop] = accuracy_m > WORST_ACCURACY_M
    devices: dict[str | None, int] = {}
    numbers = [devices.setdefault(run.device, len(devices)) for run in runs]
    return is_vague, np.array(numbers, np.min_scalar_type(len(devices))).repeat(sizes)


def _repeats(track: Track) -> Bools:
    """Fixes equal to an earlier one. Others that share a time keep their order, that of travel."""
    ties = np.flatnonzero(track.time[1:] == track.time[:-1])
    tied = np.zeros(len(track.time), np.bool_)
    tied[ties] = tied[ties + 1] = True
    rows = np.flatnonzero(tied)
    rows = rows[np.lexsort([column[rows] for column in reversed(track)])]
    is_repeat = np.logical_and.reduce([np.diff(column[rows]) == 0 for column in track])
    repeats = np.zeros_like(tied)
    repeats[rows[1:][is_repeat]] = True
    return repeats


def _left_behind(track: Track, device: Ints, kept: Bools) -> Bools:
    """Fixes from a device that was not with the person, such as a tablet at home.

    Each day, the device that got about most is taken to be the one carried. Another counts only
    while those ahead of it are silent: for over an hour, or half a day if it never moved.
    """
    behind = np.zeros_like(kept)
    days = np.arange(track.time[0] // DAY_S, track.time[-1] // DAY_S + 2) * DAY_S
    for start, stop in pairwise(np.unique(np.searchsorted(track.time, days))):
        today = start + np.flatnonzero(kept[start:stop])
        fixes = {number: today[device[today] == number] for number in np.unique(device[today])}
        if len(fixes) < 2:
            continue
        cells = {number: _cells_seen(track, rows) for number, rows in fixes.items()}
        ranked = sorted(fixes, key=lambda number: (cells[number], len(fixes[number])), reverse=True)
        margins = track.time[[start, stop - 1]] + [-MAX_SILENCE_S, MAX_SILENCE_S]
        around = slice(*np.searchsorted(track.time, margins))
        for rank, ahead in enumerate(ranked[:-1][:MAX_DEVICES]):
            reports = track.time[around][kept[around] & (device[around] == ahead)]
            silences_s = np.diff(reports, prepend=-np.inf, append=np.inf)
            for number in ranked[rank + 1 :]:
                is_parked = cells[number] == PARKED_CELLS < cells[ahead]
                silence_s = silences_s[np.searchsorted(reports, track.time[fixes[number]])]
                behind[fixes[number]] |= silence_s <= (
                    MAX_SILENCE_S if is_parked else CARRIED_SILENCE_S
                )
    return behind


def _cells_seen(track: Track, rows: Ints) -> int:
    cells = track.lon[rows] // CELL_DEGREES * 1e6 + track.lat[rows] // CELL_DEGREES
    return max(len(np.unique(cells)), PARKED_CELLS)


@kernel
def _spikes(time: Floats, lon: Floats, lat: Floats, kept: Bools) -> Bools:
    """Fixes that leap away and soon come back, faster one way or the other than a vehicle turns.

    A train or a plane is as fast but does not come back, so its fixes stay.
    """
    spikes = np.zeros(len(time), np.bool_)
    base = -1  # the last sound fix
    for first in range(len(time)):
        if not kept[first] or spikes[first]:
            continue
        degrees = abs(lon[first] - lon[base]) + abs(lat[first] - lat[base])
        if base >= 0 and degrees * METRES_PER_DEGREE > SPIKE_M:  # spares most fixes the sines
            spikes[first : _spike_end(time, lon, lat, kept, base, first)] = True
        if not spikes[first]:
            base = first
    return spikes


@kernel
def _spike_end(time: Floats, lon: Floats, lat: Floats, kept: Bools, base: int, first: int) -> int:
    """The fix that comes back from a spike that starts at `first`; `first` if there is no spike."""
    leap_m = distance_m(lon[base], lat[base], lon[first], lat[first])
    last, fixes = first, 1
    for back in range(first + 1, len(time)):
        if leap_m <= SPIKE_M or fixes > SPIKE_FIXES or time[last] - time[first] > SPIKE_S:
            break
        if kept[back]:
            if distance_m(lon[base], lat[base], lon[back], lat[back]) < leap_m / 2:
                seconds = min(time[first] - time[base], time[back] - time[last])
                return back if leap_m > SPIKE_M_PER_S * seconds else first
            last, fixes = back, fixes + 1
    return first
