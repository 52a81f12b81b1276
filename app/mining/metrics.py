"""How good a ranking is. Each function takes the judgements of the ranked items, best first."""

import numpy as np

from app.arrays import Bools, Floats


def ndcg(
    gains: Floats, k: int | None = None, *, possible: Floats | None = None, original: bool = False
) -> float:
    """Normalised discounted cumulative gain of the first `k` items; 0 if nothing has a gain.

    `possible` holds the gains of all items, in any order, when the ranking lacks some of them.
    Rank i is discounted by log₂(i + 1), as is usual today. The GeoLife papers use the `original`
    log₂(i), under which the first two ranks count alike.
    """

    def total(ranked: Floats) -> float:
        ranks = np.arange(1, len(ranked) + 1)
        return float((ranked / np.log2(np.maximum(ranks, 2) if original else ranks + 1)).sum())

    best = total(np.sort(gains if possible is None else possible)[::-1][:k])
    return total(gains[:k]) / best if best else 0.0


def average_precision(relevant: Bools, total: int | None = None) -> float:
    """The mean precision at each relevant item; 0 if there is none.

    `total` is how many items are relevant, when the ranking lacks some of them.
    """
    ranks = np.flatnonzero(relevant) + 1
    precisions = np.arange(1, len(ranks) + 1) / ranks
    return float(precisions.sum() / (total or len(ranks) or 1))
