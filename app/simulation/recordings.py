"""What people's phones keep of their days: noisy fixes, and check-ins with tips and photos."""

import numpy as np
import polars as pl

from app.arrays import Floats, Ints
from app.simulation.kinds import LEISURE
from app.simulation.streets import Streets

_STILL_SECONDS = 180  # between fixes during a stop
_MOST_FIXES_A_STOP = 40  # a phone at rest reports ever less often
_WANDER_M = 12
_WILD_SHARE = 0.002
_CHECK_IN_SHARES = {True: 0.25, False: 0.85}  # of their stops, for people with and without a track
_TIP_SHARE = 0.3


def record_fixes(
    stops: pl.DataFrame, streets: Streets, fix_seconds: float, random: np.random.Generator
) -> pl.DataFrame:
    """`user`, `time`, `accuracy_m`, and `east` and `north` in metres, by person and time."""
    node, origin, depart, arrive, leave = (
        stops[name].to_numpy() for name in ("node", "origin", "depart", "arrive", "leave")
    )
    uneven = random.uniform(0.85, 1.15, len(stops))
    moving, way_share = _ticks(np.ceil((arrive - depart) / fix_seconds * uneven))
    still, stay_share = _ticks(
        np.ceil((leave - arrive) / _STILL_SECONDS).clip(2, _MOST_FIXES_A_STOP)
    )
    stop = np.concatenate([moving, still])
    time = np.concatenate(
        [
            depart[moving] + way_share * (arrive - depart)[moving],
            arrive[still] + stay_share * (leave - arrive)[still],
        ]
    )
    wander = random.normal(0, _WANDER_M, (len(still), 2))
    points = np.vstack(
        [streets.along(origin, node, moving, way_share), streets.points[node[still]] + wander]
    )
    accuracy = random.lognormal(np.log(7), 0.35, len(time))
    accuracy[random.random(len(time)) < _WILD_SHARE] *= 25
    points += random.normal(0, 0.7, points.shape) * accuracy[:, None]
    fixes = {"stop": stop, "time": time.round(), "accuracy_m": accuracy.round()}
    return (
        pl.DataFrame({**fixes, "east": points[:, 0], "north": points[:, 1]})
        .sort("stop", maintain_order=True)
        .filter(pl.col("time").diff().ne_missing(0))
        .with_columns(user=pl.lit(stops["user"]).gather(pl.col("stop")))
    )


def record_visits(
    stops: pl.DataFrame, places: pl.DataFrame, random: np.random.Generator
) -> pl.DataFrame:
    """Check-ins at some of the stops, each with its place's columns."""
    habits = pl.DataFrame(
        [{"kind": kind.name, "photos": float(kind.photos), "tips": kind.tips} for kind in LEISURE]
    )
    at_places = places.with_row_index("node").cast({"node": pl.Int64}).join(habits, on="kind")
    outings = stops.join(at_places, on="node", maintain_order="left")
    share = outings["tracked"].replace_strict(_CHECK_IN_SHARES, return_dtype=pl.Float64)
    visits = outings.filter(random.random(len(outings)) < share.to_numpy())
    count = len(visits)
    keenness = np.where(visits["taste"] == visits["kind"], 2, 1)
    tip = visits["tips"].list.get(pl.Series(random.integers(visits["tips"].list.len().to_numpy())))
    return visits.with_columns(
        time=(pl.col("arrive") + random.uniform(60, 900, count)).round(),
        photos=random.poisson(visits["photos"].to_numpy() * keenness),
        text=pl.when(pl.Series(random.random(count) < _TIP_SHARE)).then(tip),
    )


def _ticks(counts: Floats) -> tuple[Ints, Floats]:
    """For each row, that many even steps from 0 up to but without 1: the rows, and the steps."""
    row = np.repeat(np.arange(len(counts)), counts.astype(int))
    return row, (np.arange(len(row)) - (np.cumsum(counts) - counts)[row]) / counts[row]
