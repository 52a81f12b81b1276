"""How long a way of a given length takes, by mode, and which mode people choose for it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from app.arrays import Floats
from app.planning.legs import BRISK_M_PER_MINUTE, MODES, Mode

Choice = Literal["walk", "bike", "drive", "auto"]  # "auto": what people do at that distance
CHOICES: tuple[Choice, ...] = (*MODES, "auto")

# Straight-line distances, half an octave apart, from next door to the far side of the globe.
KNOTS_M = np.append(0, 125 * 2 ** (np.arange(36) / 2))
_EDGES_M = (KNOTS_M[1:] + KNOTS_M[:-1]) / 2

# What stands where no tracks say otherwise. Engines get quicker as the way gets longer.
_KM = KNOTS_M / 1000
_WALK, _BIKE, _DRIVE = 16 * _KM, 1.5 * _KM**0.5 + 5 * _KM, 6 * _KM**0.5 + 0.8 * _KM
_RIDE = _DRIVE + 12  # with the time to find a bus or a parking space
_USUAL_MINUTES = np.array([_WALK, _BIKE, _DRIVE, np.minimum(_WALK, _RIDE)])
_USUAL_MODES = ["walk" if walked else "drive" for walked in _WALK <= _RIDE]
_USUAL_WINDING = 1.3

_SHORTEST_M = 400  # a shorter leg lies mostly inside its two stays
_MAX_USER_WEIGHT = 20  # legs
_MOST_WINDING = 2  # a longer path was a ramble or an errand, not the way there


@dataclass(frozen=True)
class Pace:
    """Medians at each of KNOTS_M."""

    minutes: Floats  # [choice, knot]
    usual_modes: list[Mode]
    winding: float  # a path's length over the straight line's

    def estimate(self, direct_m: Floats, choice: Choice) -> Floats:
        """Minutes for each straight-line distance."""
        return np.asarray(np.interp(direct_m, KNOTS_M, self.minutes[CHOICES.index(choice)]))

    def mode(self, direct_m: float, choice: Choice) -> Mode:
        return self.usual_modes[_EDGES_M.searchsorted(direct_m)] if choice == "auto" else choice


def under_each_choice(legs: pl.DataFrame) -> pl.DataFrame:
    """Each leg twice: with its own mode as `choice`, and with "auto"."""
    return pl.concat([legs.with_columns(choice="mode"), legs.with_columns(choice=pl.lit("auto"))])


def fit_pace(legs: pl.DataFrame, min_people: int) -> Pace:
    """Learn from legs with `user`, `mode`, `direct_m`, `path_m` and `minutes`.

    Each knot takes the median, over users, of how much slower than usual their legs of about its
    length were. A user weighs by their legs, but never more than a fifth of the knot's user count.
    A knot with fewer than `min_people` behind it follows its neighbours.
    """
    winding = pl.col("path_m") / pl.col("direct_m")
    legs = legs.filter(pl.col("direct_m") >= _SHORTEST_M, winding <= _MOST_WINDING)
    usual_mode = pl.col("mode").mode().max()
    weight = pl.col("leg_count").clip(upper_bound=(pl.len() // 5).clip(1, _MAX_USER_WEIGHT))
    weighted_slowness = pl.col("slowness").repeat_by(weight).list.explode()
    minutes, modes = _USUAL_MINUTES.copy(), np.array(_USUAL_MODES, object)
    for (choice,), part in under_each_choice(legs).group_by("choice"):
        direct_m, curve = part["direct_m"].to_numpy(), minutes[CHOICES.index(choice)]
        part = part.with_columns(
            knot=_EDGES_M.searchsorted(direct_m),
            slowness=pl.col("minutes") / np.interp(direct_m, KNOTS_M, curve),
        )
        known = (
            pl.concat(part.with_columns(pl.col("knot") + step) for step in (-1, 0, 1))
            .filter(pl.col("knot").is_in(part["knot"].unique().implode()))
            .group_by("knot", "user")
            .agg(pl.median("slowness"), usual_mode, leg_count=pl.len())
            .group_by("knot")
            .agg(weighted_slowness.median(), usual_mode, user_count=pl.len())
            .filter(pl.col("user_count") >= min_people)
            .sort("knot")
        )
        if len(known):
            knots = known["knot"].to_numpy()
            # Far from all evidence the usual pace returns: city traffic says little of highways.
            reach = [knots[0] - 4, *knots, knots[-1] + 8]
            curve *= np.interp(np.arange(len(curve)), reach, [1, *known["slowness"], 1])
            if choice == "auto":
                modes[knots] = known["mode"]
    for choice, curve in zip(CHOICES, minutes, strict=True):
        at_knots = modes if choice == "auto" else np.array([choice])
        np.maximum(curve, KNOTS_M / [BRISK_M_PER_MINUTE[mode] for mode in at_knots], out=curve)
    windings = legs.group_by("user").agg(winding=winding.median())["winding"].to_numpy()
    usual_winding = _USUAL_WINDING
    if len(windings) >= min_people:
        usual_winding = max(float(np.median(windings)), 1.0)
    return Pace(np.maximum.accumulate(minutes, axis=1), modes.tolist(), usual_winding)
