"""Filling in the location-activity matrix, on the data of the method's authors.

For each seed, 30% of the known entries are hidden, and each method ranks the hidden locations of
each activity and the hidden activities of each location. An entry's gain is log(1 + people).
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import io, sparse

from app.arrays import Bools, Floats
from app.mining.activities import completion
from app.mining.activities.completion import Weights
from app.mining.activities.features import unit_rows
from app.mining.metrics import ndcg
from benchmarks.common import data_path, print_table

HIDDEN_SHARE = 0.3
SEEDS = range(10)
X_ALONE = [Weights(0, 0, penalty) for penalty in (0.01, 0.03, 0.1, 0.3)]


def hide(known: Floats, seed: int) -> Bools:
    entries = np.flatnonzero(known)
    chosen = np.random.default_rng(seed).permutation(entries)[: round(HIDDEN_SHARE * len(entries))]
    return np.isin(np.arange(known.size), chosen).reshape(known.shape)


def along_rows(estimate: Floats, truth: Floats, hidden: Bools) -> float:
    """Mean nDCG over rows with two hidden entries or more. Tied entries share their gains."""
    scores = []
    for guess, gains, chosen in zip(estimate, truth, hidden, strict=True):
        if chosen.sum() > 1:
            _, tie = np.unique(-guess[chosen].round(9), return_inverse=True)
            shared = np.bincount(tie, gains[chosen]) / np.bincount(tie)
            scores.append(ndcg(shared[np.sort(tie)], possible=gains[chosen]))
    return float(np.mean(scores))


def plain_means(known: Floats) -> Floats:
    entries = np.ma.masked_equal(known, 0)
    by_column, by_row = (
        entries.mean(axis, keepdims=True).filled(entries.mean()) for axis in (0, 1)
    )
    return by_row + by_column - entries.mean()


def tuned(known: Floats, features: sparse.csr_array, grid: list[Weights]) -> Floats:
    return completion.collective(known, features, completion.best_weights(known, features, grid)[0])


def main() -> None:
    data = io.loadmat(data_path("activities") / "aaai10.uclaf.data.mat")
    known = np.log1p((data["UserLocAct"] > 0).sum(axis=0))
    features = unit_rows(sparse.csr_array(data["LocFea"][:, 1:]))  # the first column is an id

    def scores(method: Callable[[Floats], Floats]) -> list[str]:
        runs = []
        for hidden in (hide(known, seed) for seed in SEEDS):
            estimate = method(known * ~hidden)
            runs.append(
                [along_rows(estimate.T, known.T, hidden.T), along_rows(estimate, known, hidden)]
            )
        errors = np.std(runs, axis=0, ddof=1) / np.sqrt(len(runs))
        return [f"{m:.3f} ± {e:.3f}" for m, e in zip(np.mean(runs, axis=0), errors, strict=True)]

    methods: dict[str, Callable[[Floats], Floats]] = {
        "Random order": np.zeros_like,
        "Row and column means": plain_means,
        "X alone": partial(tuned, features=features, grid=X_ALONE),
        "Equation 9.12": partial(tuned, features=features, grid=completion.GRID),
        "Served": partial(completion.complete, features=features),
    }
    print_table(
        ["Method", "nDCG, locations for an activity", "nDCG, activities for a location"],
        ([name, *scores(method)] for name, method in methods.items()),
    )


if __name__ == "__main__":
    main()
