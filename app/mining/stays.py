"""Stay points (Definition 8.3): where a track lingers."""

import numpy as np
import polars as pl

from app.arrays import Bools, Floats, Ints, kernel
from app.geo import METRES_PER_DEGREE, distance_m
from app.mining.frames import ENDPOINT, STAYS
from app.records import Track, frame_of

MAX_SILENCE_S = 12 * 3600.0
RECORDING_GAP_S = 3600.0  # a longer gap between two fixes ends a recording
KINDS = {"stay": (1.0, 1.0), "stroll": (2.5, 1.5)}  # in multiples of the radius and the minutes
HOP_S = (120, 600)  # long enough to outgrow GPS jitter, too short to hide a rest
WALKING_M_PER_S = (0.25, 1.8)
_BLOCK = 16  # fixes under one leaf of the tree of boxes
_SCHEMA = pl.Schema({name: kind for name, kind in STAYS.items() if name != "user"})


def find_stays(track: Track, radius_m: float = 200, minutes: float = 20) -> pl.DataFrame:
    """One person's stays in order of time, as STAYS without `user`.

    A stay is the longest run of fixes within `radius_m` of its first, if that lasts `minutes`.
    A silence of up to 12 hours counts towards it when both ends lie inside. This follows the
    definition, not the published pseudocode, which turns every gap in a log into a stay.

    Between stays, a wider and longer run is a "stroll": nobody stands still in a large park.
    """
    time, lon, lat = (np.require(column, np.float64, ["C", "W"]) for column in track)
    boxes = _box_tree(lon, lat)
    cut = np.ones(len(time) + 1, bool)
    cut[1:-1] = np.diff(time) > MAX_SILENCE_S
    found = [
        _take_runs(
            time,
            lon,
            lat,
            boxes,
            cut,
            wider * radius_m / METRES_PER_DEGREE,
            longer * minutes * 60.0,
        )
        for wider, longer in KINDS.values()
    ]
    runs, kinds = np.concatenate(found), np.repeat(list(KINDS), [len(runs) for runs in found])
    order = np.argsort(runs[:, 0])
    runs, kinds = runs[order], kinds[order].tolist()
    ends = time[runs[:, 0]], time[runs[:, 1] - 1]
    on_foot = _shares_on_foot(time, lon, lat, runs)
    return frame_of(_SCHEMA, *ends, *_centres(lon, lat, runs).T, kinds, on_foot)


def find_endpoints(track: Track) -> pl.DataFrame:
    """The first and last fix of each recording, as STAYS without `user`.

    A tracker is usually switched on and off at a door, even where it records no stay.
    """
    gaps = np.flatnonzero(np.diff(track.time, prepend=-np.inf, append=np.inf) > RECORDING_GAP_S)
    rows = np.union1d(gaps[:-1], gaps[1:] - 1)
    time, lon, lat = (column[rows] for column in track)
    return frame_of(_SCHEMA, time, time, lon, lat, [ENDPOINT] * len(rows), np.zeros(len(rows)))


@kernel
def _take_runs(
    time: Floats, lon: Floats, lat: Floats, boxes: Floats, cut: Bools, reach: float, seconds: float
) -> Ints:
    """The start and stop index of each run within `reach`, in degrees of latitude.

    No run crosses a cut, which lies before its fix. Runs are cut up as they are taken.
    """
    count = len(time)
    runs = np.empty((count // 2, 2), np.int64)
    found = anchor = horizon = end = outside = 0
    while anchor < count:
        while end <= anchor or not cut[end]:
            end += 1
        while horizon < count and (horizon <= anchor or time[horizon] - time[anchor] < seconds):
            horizon += 1
        stop = anchor + 1
        # A run must hold the first fix that is late enough, and the one that undid the last try.
        suspect = outside if anchor < outside < horizon else anchor
        if (
            horizon < end
            and _within(lon[horizon] - lon[anchor], lat[horizon], lat[anchor], reach)
            and _within(lon[suspect] - lon[anchor], lat[suspect], lat[anchor], reach)
        ):
            outside = stop = min(_first_outside(lon, lat, boxes, anchor, reach), end)
        if stop > horizon:
            runs[found, 0], runs[found, 1] = anchor, stop
            cut[anchor : stop + 1] = True
            found += 1
            anchor = stop
        else:
            anchor += 1
    return runs[:found]


@kernel
def _within(east: float, lat: float, anchor_lat: float, reach: float) -> bool:
    """Whether a fix, `east` degrees from the anchor, is in reach of it.

    The globe is taken as flat here: over 200 m that is true to a millimetre, but for the poles.
    """
    north = lat - anchor_lat
    if abs(north) > reach:
        return False
    east = min(abs(east), 360 - abs(east))
    if east * east + north * north > reach * reach:  # else no need for the dear cosine
        east *= np.cos(np.radians(anchor_lat + north / 2))
    return bool(east * east + north * north <= reach * reach)


@kernel
def _box_tree(lon: Floats, lat: Floats) -> Floats:
    """West, south, east and north of each block of fixes, and of pairs of them, as a heap."""
    leaves = 1
    while leaves * _BLOCK < len(lon):
        leaves *= 2
    boxes = np.empty((2 * leaves, 4))
    for node in range(2 * leaves - 1, 0, -1):
        west, south, east, north = np.inf, np.inf, -np.inf, -np.inf
        if node >= leaves:
            start = (node - leaves) * _BLOCK
            for fix in range(start, min(start + _BLOCK, len(lon))):
                west, east = min(west, lon[fix]), max(east, lon[fix])
                south, north = min(south, lat[fix]), max(north, lat[fix])
        else:
            for child in (2 * node, 2 * node + 1):
                west, east = min(west, boxes[child, 0]), max(east, boxes[child, 2])
                south, north = min(south, boxes[child, 1]), max(north, boxes[child, 3])
        boxes[node, 0], boxes[node, 1], boxes[node, 2], boxes[node, 3] = west, south, east, north
    return boxes


@kernel
def _first_outside(lon: Floats, lat: Floats, boxes: Floats, anchor: int, reach: float) -> int:
    """The first fix after the anchor that is out of its reach.

    Whole boxes in reach are passed over, so that a dense log is not read again for each anchor.
    """
    fix = anchor + 1
    while fix < len(lon):
        passed, size, node = 0, _BLOCK, len(boxes) // 2 + fix // _BLOCK
        while fix % size == 0 and node > 0:
            widest = min(max(lon[anchor] - boxes[node, 0], boxes[node, 2] - lon[anchor]), 180.0)
            if not (
                _within(widest, boxes[node, 1], lat[anchor], reach)
                and _within(widest, boxes[node, 3], lat[anchor], reach)
            ):
                break
            passed, size, node = size, size * 2, node // 2
        if not passed and not _within(lon[fix] - lon[anchor], lat[fix], lat[anchor], reach):
            return fix
        fix += max(passed, 1)
    return len(lon)


@kernel
def _centres(lon: Floats, lat: Floats, runs: Ints) -> Floats:
    """The mean position of each run, across the antimeridian too."""
    centres = np.empty((len(runs), 2))
    for run in range(len(runs)):
        start, stop = runs[run, 0], runs[run, 1]
        east = north = 0.0
        for fix in range(start, stop):
            step = lon[fix] - lon[start]
            east += step - 360 * np.rint(step / 360)
            north += lat[fix]
        centres[run, 0] = (lon[start] + east / (stop - start) + 180) % 360 - 180
        centres[run, 1] = north / (stop - start)
    return centres


@kernel
def _shares_on_foot(time: Floats, lon: Floats, lat: Floats, runs: Ints) -> Floats:
    """How much of each run's time was spent walking about, judged in hops of a few minutes."""
    shares = np.zeros(len(runs))
    for run in range(len(runs)):
        start, stop = runs[run, 0], runs[run, 1]
        last = start
        for fix in range(start, stop):
            seconds = time[fix] - time[last]
            if seconds >= HOP_S[0]:
                speed = distance_m(lon[last], lat[last], lon[fix], lat[fix]) / seconds
                if seconds <= HOP_S[1] and WALKING_M_PER_S[0] <= speed <= WALKING_M_PER_S[1]:
                    shares[run] += seconds / (time[stop - 1] - time[start])
                last = fix
    return shares
