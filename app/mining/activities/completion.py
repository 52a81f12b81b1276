"""Filling in the location-activity matrix X, in which zero means unknown (equation 9.12)."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from app.arrays import Floats
from app.mining.factorisation import Objective, factorise

RANK = 3  # the chapter's k
FOLDS = 3
BLENDED = 4  # how many of the best settings are averaged
FACTORISED_SHARE = 1 / 3
TUNING_ROWS = 1000


class Weights(NamedTuple):
    features: float  # λ₁
    correlation: float  # λ₂
    penalty: float  # λ₃


GRID = [Weights(*weights) for weights in product((0.01, 0.1, 1.0), (0.1, 1.0), (0.03, 0.3))]


def complete(known: Floats, features: sparse.csr_array) -> Floats:
    """An estimate of every entry: the served model.

    One factorisation of a matrix this sparse is unsteady. So the settings that do best on held-out
    entries are averaged, and the result is blended with the row and column means.
    """
    if not known.any():
        return known
    best = best_weights(known, features, GRID)[:BLENDED]
    factorised = np.mean([collective(known, features, weights) for weights in best], axis=0)
    return np.asarray(FACTORISED_SHARE * factorised + (1 - FACTORISED_SHARE) * means(known))


def best_weights(known: Floats, features: sparse.csr_array, grid: list[Weights]) -> list[Weights]:
    """The grid, best first: by how its estimates correlate with entries held out in turn."""
    random = np.random.default_rng(0)
    rows = random.permutation(np.flatnonzero(known.any(axis=1)))[:TUNING_ROWS]
    known, features = known[rows], features[rows]
    folds = np.where(known > 0, random.integers(FOLDS, size=known.shape), -1)

    hidden = [folds == fold for fold in range(FOLDS)]
    truth = np.concatenate([known[entries] for entries in hidden])

    def agreement(weights: Weights) -> float:
        guesses = [collective(known * ~entries, features, weights)[entries] for entries in hidden]
        deviations = np.concatenate(guesses) - np.concatenate(guesses).mean()
        return float(deviations @ truth / (np.linalg.norm(deviations) or 1))

    return sorted(grid, key=agreement, reverse=True)


def collective(known: Floats, features: sparse.csr_array, weights: Weights) -> Floats:
    """UVᵀ, from the collective factorisation of X, the features Y and the correlations Z.

    It is fitted to the rows with a known entry. Any other row of U then has a closed form: the
    one at which equation 9.13 is zero.
    """
    rows = np.flatnonzero(known.any(axis=1))
    if not len(rows):
        return known
    fitted = features[rows]
    used = np.unique(fitted.indices)
    correlation = activity_correlation(known)
    every_pair = np.indices(correlation.shape).reshape(2, -1)
    objective = Objective(
        ratings=sparse.csr_array(known[rows] / known.max()),
        similarity=sparse.csr_array((correlation.ravel(), tuple(every_pair))),
        features=fitted[:, used],
        feature_weight=weights.features,
        similarity_weight=weights.correlation,
        penalty=weights.penalty,
    )
    u, v, w = factorise(objective, RANK)
    curvature = weights.features * w.T @ w + weights.penalty * np.eye(RANK)
    all_u = weights.features * features[:, used] @ w @ np.linalg.inv(curvature)
    all_u[rows] = u
    return np.asarray(all_u @ v.T * known.max())


def activity_correlation(known: Floats) -> Floats:
    """Z: the cosine between X's columns, which is high for activities done in the same places."""
    together = known.T @ known
    lengths = np.sqrt(together.diagonal()).clip(min=1e-12)
    correlation = together / np.outer(lengths, lengths)
    np.fill_diagonal(correlation, 1)
    return np.asarray(correlation)


def means(known: Floats) -> Floats:
    """The overall mean plus an offset for each row and column, shrunk as if by one more entry."""
    seen = known > 0
    overall = known[seen].mean()
    by_column = np.zeros(known.shape[1])
    for _ in range(5):
        by_row = ((known - overall - by_column) * seen).sum(axis=1) / (seen.sum(axis=1) + 1)
        by_column = ((known - overall - by_row[:, None]) * seen).sum(axis=0) / (seen.sum(0) + 1)
    return np.asarray(overall + by_row[:, None] + by_column)
