"""Legs: the moves from one stay to the next that a track recorded throughout.

The gap between two stays is not travel time, since anything may have happened in a silence.
"""

from typing import Literal, get_args

import numpy as np
import polars as pl

from app.arrays import Floats, kernel
from app.geo import distance_m
from app.records import Track, frame_of

Mode = Literal["walk", "bike", "drive"]  # "drive" is anything with an engine
MODES: tuple[Mode, ...] = get_args(Mode)

LEGS = pl.Schema(
    {
        "depart": pl.Float64,  # when the first stay was left
        "arrive": pl.Float64,  # when the second began
        "direct_m": pl.Float64,  # between the two stays
        "path_m": pl.Float64,
        "mode": pl.String,
    }
)
OWNED_LEGS = pl.Schema({**LEGS, "user": pl.Int32()})

LONGEST_SILENCE_S = 600.0  # too short to hide a stay
STRIDE_S = 30.0  # speed is measured over at least this long, which evens out GPS noise
TOP_WALKING_M_PER_S = 2.3
TOP_CYCLING_M_PER_S = 7.0
DRIVEN_SHARE = 0.25  # traffic is slow, so this much of the way above cycling speed is an engine

# A stay takes in the first and last stretch of a leg, so a short one seems quicker than anybody
# goes. No time that is learned from legs may beat these speeds.
BRISK_M_PER_MINUTE: dict[Mode, float] = {"walk": 80, "bike": 300, "drive": 2500}


def find_legs(track: Track, stays: pl.DataFrame) -> pl.DataFrame:
    """The LEGS between one person's sorted stays, each with the mode that its speeds suggest.

    A stroll is no travel, and too wide to say where a leg began, so no leg touches one.
    """
    arrive, leave, lon, lat = (
        stays.get_column(column).to_numpy(writable=True)
        for column in ("arrive", "leave", "lon", "lat")
    )
    fix_time, fix_lon, fix_lat = (np.require(column, np.float64, ["C", "W"]) for column in track)
    walked, cycled, driven = _metres_by_speed(fix_time, fix_lon, fix_lat, leave[:-1], arrive[1:]).T
    path_m = walked + cycled + driven
    mode = np.where(driven > DRIVEN_SHARE * path_m, 2, walked < path_m / 2)
    direct_m = distance_m(lon[:-1], lat[:-1], lon[1:], lat[1:])
    still = np.array([kind == "stay" for kind in stays.get_column("kind").to_list()], bool)
    kept = (path_m > 0) & still[:-1] & still[1:]
    columns = [column[kept] for column in (leave[:-1], arrive[1:], direct_m, path_m)]
    return frame_of(LEGS, *columns, [MODES[number] for number in mode[kept]])


@kernel
def _metres_by_speed(
    time: Floats, lon: Floats, lat: Floats, depart: Floats, arrive: Floats
) -> Floats:
    """Metres at walking, cycling and driving speed in each span; zeros if it has a silence."""
    metres = np.zeros((len(depart), 3))
    fix = 0
    for leg in range(len(depart)):
        while fix + 1 < len(time) and time[fix + 1] <= depart[leg]:
            fix += 1
        mark = fix
        while fix + 1 < len(time) and time[fix] < arrive[leg]:
            fix += 1
            if time[fix] - time[fix - 1] > LONGEST_SILENCE_S:
                metres[leg] = 0.0
                break
            seconds = time[fix] - time[mark]
            if seconds >= STRIDE_S or time[fix] >= arrive[leg]:
                stride_m = distance_m(lon[mark], lat[mark], lon[fix], lat[fix])
                cycling = stride_m > TOP_WALKING_M_PER_S * seconds
                driving = stride_m > TOP_CYCLING_M_PER_S * seconds
                metres[leg, int(cycling) + int(driving)] += stride_m
                mark = fix
    return metres
