"""The error of estimated leg times on GeoLife, with a fifth of the people held out at a time.

The estimate knows only the two positions. Its rival is the one speed that scores best, on the
held-out legs too. Errors are given with each user counting once, and with each leg counting once.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from app import formats
from app.mining.rules import Rules
from app.mining.stays import find_stays
from app.planning.legs import find_legs
from app.planning.pace import fit_pace
from app.planning.travel import timed_legs, whole_minutes
from app.records import Track
from benchmarks.common import data_path, print_table

FOLDS = 5


def geolife_legs() -> Iterator[pl.DataFrame]:
    for folder in sorted(data_path("geolife/Data").iterdir()):
        with formats.members(folder / "Trajectory", formats.Limits()) as files:
            batches = [batch for file in files for batch in formats.read(file, formats.Options())]
        fixes = pl.concat(batch.frame for batch in batches).filter(pl.col("lat").abs() <= 90)
        fixes = fixes.unique("time", keep="first").sort("time")
        track = Track(*(fixes[name].to_numpy(writable=True) for name in Track._fields))
        yield find_legs(track, find_stays(track)).with_columns(user=int(folder.name))


def estimated(legs: pl.DataFrame) -> Iterator[pl.DataFrame]:
    fold_of = pl.col("user") % FOLDS
    for fold in range(FOLDS):
        pace = fit_pace(legs.filter(fold_of != fold), Rules().min_visitors)
        held_out = legs.filter(fold_of == fold)
        minutes = whole_minutes(pace.estimate(held_out["direct_m"].to_numpy(), "auto"))
        yield held_out.with_columns(estimate=minutes)


def measure_errors(legs: pl.DataFrame, estimate: pl.Expr) -> tuple[float, float]:
    """In minutes: the mean over users of their median absolute error, and the median of all."""
    errors = legs.select("user", error=(estimate - pl.col("minutes")).abs())
    by_user = errors.group_by("user").agg(pl.median("error"))
    return by_user["error"].mean(), errors["error"].median()


def compare(legs: pl.DataFrame, shortest_m: int) -> list[object]:
    legs = legs.filter(pl.col("direct_m") > shortest_m)
    speeds = range(50, 1000, 2)  # metres a minute
    fixed = np.min([measure_errors(legs, pl.col("direct_m") / speed) for speed in speeds], axis=0)
    ours = measure_errors(legs, pl.col("estimate"))
    errors = (f"{error:.2f}" for pair in zip(fixed, ours, strict=True) for error in pair)
    return [f"{shortest_m:,} m", f"{len(legs):,}", *errors]


def main() -> None:
    legs = pl.concat(estimated(timed_legs(pl.concat(geolife_legs()))))
    methods = [
        f"By {unit}: {name}" for unit in ("user", "leg") for name in ("fixed speed", "Trodden")
    ]
    print_table(
        ["Legs longer than", "Legs", *methods],
        (compare(legs, shortest_m) for shortest_m in (0, 250, 500, 1000, 5000)),
    )


if __name__ == "__main__":
    main()
