"""Trodden paths: the small cells of the map that many people crossed.

A cell is one pixel of a zoom-12 web map tile: 38 m wide at the equator, 29 m in Beijing. Cells
are numbered along the Z-order curve, so those of any tile form one run of numbers.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numba.extending import register_jitable

from app.arrays import Bools, Floats, Ints, kernel
from app.geo import EARTH_RADIUS_M, METRES_PER_DEGREE
from app.mining.frames import ZONES
from app.mining.rules import Rules
from app.records import Track, conform

GRID_ZOOM = 20  # the world is 2**20 cells wide
_WIDTH = 1 << GRID_ZOOM
_EQUATOR_CELL_M = 2 * np.pi * EARTH_RADIUS_M / _WIDTH
_MAX_LATITUDE = 85.05  # where web maps end
_PARALLELS_A_DEGREE = 320

# Fixes further apart than either of these are a gap: nobody knows which way was taken.
MAX_STEP_SECONDS = 120
MAX_STEP_M = 250

STOP_RADIUS_M = 200  # around an unpublished stop, the user's crossings do not count
# Cells are excluded in squares this wide, or a circle's edge would reveal its center.
_BLOCK_CELLS = 4

# A crossing is a cell's number and then a fingerprint of the fix that led into it. One recording
# filed under two people gives both the same crossings, which therefore count once.
_FINGERPRINT_BITS = 23
_REGION_SHIFT = _FINGERPRINT_BITS + 2 * 11  # squares of 2**11 cells a side


@dataclass(frozen=True)
class Paths:
    cells: Ints
    """The published cells' numbers, ascending."""

    wear: Ints
    """For each: 1 from the threshold of people up, and one more each time that doubles."""


def crossed_cells(track: Track) -> Ints:
    """One crossing for each cell that the track passed through, in order of cell."""
    crossings = _trace(*(np.require(values, np.float64, ["C", "W"]) for values in track))
    crossings.sort()
    return crossings[_firsts(crossings >> _FINGERPRINT_BITS)]


def enclose_stops(stops: pl.DataFrame) -> pl.DataFrame:
    """ZONES for `fit_paths`, from rows with `user`, `lon` and `lat`."""
    return conform(stops.with_columns(radius_m=STOP_RADIUS_M), ZONES)


def fit_paths(
    cells_by_person: Iterable[tuple[int, Ints]], private: pl.DataFrame, rules: Rules
) -> Paths:
    """The cells that enough people crossed outside their own `private` circles."""
    zones = private.partition_by("user", as_dict=True)
    # Regions are counted one by one, so that sorting needs little more memory than the crossings.
    regions: defaultdict[int, list[Ints]] = defaultdict(list)
    for user, crossings in cells_by_person:
        if (own := zones.get((user,))) is not None:
            circles = own.select("lon", "lat", "radius_m").to_numpy(order="c", writable=True)
            crossings = crossings[_outside(crossings, circles)]
        region = crossings >> _REGION_SHIFT
        starts = np.flatnonzero(_firsts(region))
        for number, part in zip(region[starts], np.split(crossings, starts)[1:], strict=True):
            regions[number].append(part)

    published, people = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for number in sorted(regions):
        crossings = np.concatenate(regions.pop(number))
        crossings.sort()
        crossed = crossings[_firsts(crossings)] >> _FINGERPRINT_BITS
        starts = np.flatnonzero(_firsts(crossed))
        counts = np.diff(starts, append=len(crossed))
        published.append(crossed[starts[counts >= rules.min_visitors]])
        people.append(counts[counts >= rules.min_visitors])
    wear = 1 + np.log2(np.concatenate(people) / rules.min_visitors)
    return Paths(np.concatenate(published), wear.astype(np.uint8))


@register_jitable
def cell_number(x: int, y: int) -> int:
    """The bits of a cell's column and row, interleaved."""
    return _spread(x) | _spread(y) << 1


@register_jitable
def cell_position(numbers: Ints) -> tuple[Ints, Ints]:
    """The column and row of each cell."""
    return _gather(numbers), _gather(numbers >> 1)


@register_jitable
def _gather(bits: Ints) -> Ints:
    bits = bits & 0x5555555555555555
    bits = (bits | bits >> 1) & 0x3333333333333333
    bits = (bits | bits >> 2) & 0x0F0F0F0F0F0F0F0F
    bits = (bits | bits >> 4) & 0x00FF00FF00FF00FF
    bits = (bits | bits >> 8) & 0x0000FFFF0000FFFF
    return (bits | bits >> 16) & 0xFFFFFFFF


@register_jitable
def _spread(bits: int) -> int:
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F
    bits = (bits | bits << 2) & 0x3333333333333333
    return (bits | bits << 1) & 0x5555555555555555


@register_jitable
def _project(lon: float, lat: float) -> tuple[float, float, float]:
    """A position's column and row on the grid, and how many metres wide cells are there."""
    sine = np.sin(np.radians(min(max(lat, -_MAX_LATITUDE), _MAX_LATITUDE)))
    north = np.log((1 + sine) / (1 - sine)) / (4 * np.pi)
    return (
        (0.5 + lon / 360) * _WIDTH,
        (0.5 - north) * _WIDTH,
        np.sqrt(1 - sine**2) * _EQUATOR_CELL_M,
    )


@register_jitable
def _measure_to_block(position: float, cell: Ints) -> Floats:
    """The distance in cells, along one axis, from `position` to the block that holds `cell`."""
    center = (cell // _BLOCK_CELLS + 0.5) * _BLOCK_CELLS
    return np.maximum(np.abs(position - center) - _BLOCK_CELLS / 2, 0)


def _firsts(ascending: Ints) -> Bools:
    firsts = np.ones(len(ascending), bool)
    np.not_equal(ascending[1:], ascending[:-1], out=firsts[1:])
    return firsts


@kernel
def _trace(time: Floats, lon: Floats, lat: Floats) -> Ints:
    """A crossing each time the track enters a cell."""
    crossings = []
    last_x = last_y = 0.0
    last_cell = -1
    parallel = 0.0
    _, parallel_y, cell_m = _project(0.0, parallel)
    for fix in range(len(time)):
        if abs(lat[fix]) > _MAX_LATITUDE:
            continue
        # So near a parallel, the projection is a straight line to a hundredth of a cell.
        if abs(lat[fix] - parallel) >= 0.5 / _PARALLELS_A_DEGREE:
            parallel = np.rint(lat[fix] * _PARALLELS_A_DEGREE) / _PARALLELS_A_DEGREE
            _, parallel_y, cell_m = _project(0.0, parallel)
        x = (0.5 + lon[fix] * (1 / 360)) * _WIDTH
        y = parallel_y - (lat[fix] - parallel) * METRES_PER_DEGREE / cell_m
        east, south = x - last_x, y - last_y
        same_cell = int(x) == int(last_x) and int(y) == int(last_y)
        last_x, last_y = x, y
        if same_cell:
            continue
        step_m = np.sqrt(east**2 + south**2) * cell_m
        joined = fix > 0 and time[fix] - time[fix - 1] <= MAX_STEP_SECONDS and step_m <= MAX_STEP_M
        points = int(2 * max(abs(east), abs(south))) + 1 if joined else 1
        mixed = int(time[fix]) * 1_000_003 + int(lon[fix] * 1e7) * 8191 + int(lat[fix] * 1e7)
        fingerprint = mixed * 0x2545F4914F6CDD1D >> 32 & (1 << _FINGERPRINT_BITS) - 1
        for point in range(points - 1, -1, -1):
            back = point / points
            cell = cell_number(int(x - back * east) % _WIDTH, int(y - back * south))
            if cell != last_cell:
                crossings.append(cell << _FINGERPRINT_BITS | fingerprint)
                last_cell = cell
    return np.array(crossings)


@kernel
def _outside(crossings: Ints, circles: Floats) -> Bools:
    """Which crossings are in blocks that touch none of the circles (lon, lat, radius in metres)."""
    outside = np.ones(len(crossings), np.bool_)
    for circle in range(len(circles)):
        x, y, cell_m = _project(circles[circle, 0], circles[circle, 1])
        reach = circles[circle, 2] / cell_m
        # The circle lies within three by three tiles at least as wide as its radius.
        side = _BLOCK_CELLS
        while side < min(reach, _WIDTH):
            side *= 2
        for top in range(max(int(y) // side - 1, 0) * side, min(int(y) + side + 1, _WIDTH), side):
            for left in range((int(x) // side - 1) * side, int(x) + side + 1, side):
                first = cell_number(left % _WIDTH, top)
                index = np.searchsorted(crossings, first << _FINGERPRINT_BITS)
                while index < len(crossings):
                    within = (crossings[index] >> _FINGERPRINT_BITS) - first
                    if within >= side * side:
                        break
                    column, row = cell_position(within)
                    east, south = (
                        _measure_to_block(x, left + column),
                        _measure_to_block(y, top + row),
                    )
                    if east**2 + south**2 <= reach**2:
                        outside[index] = False
                    index += 1
    return outside
