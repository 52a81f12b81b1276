"""Fitting the recommender's implicit factors, beside the `implicit` library. The crowd is invented.

Both fit 128 factors by conjugate gradients on one core, each for its usual number of sweeps.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

from app.recommend.factors import RANK, confidence_in, fit_factors
from app.recommend.matrices import Matrix, tally, with_values
from benchmarks.common import Row, best_seconds

_VISITS_A_PERSON = 50


def invented_ratings(people: int) -> Matrix:
    """Half as many places as people. Activity and fame both have long tails."""
    random = np.random.default_rng(0)
    tails = random.lognormal(0, 1, people), np.arange(1, people // 2 + 1) ** -0.8
    who, where = (random.choice(len(p), people * _VISITS_A_PERSON, p=p / p.sum()) for p in tails)
    return tally(who, where, 1.0, (people, people // 2))


def implicit(ratings: Matrix) -> None:
    weights = sparse.csr_matrix(with_values(ratings, 1 + confidence_in(ratings.data)))
    AlternatingLeastSquares(RANK, num_threads=1).fit(weights, show_progress=False)


def rows() -> Iterator[Row]:
    yield Row("**Fitting factors**")
    fit_factors(invented_ratings(300))
    for people in (1000, 30_000):
        ratings = invented_ratings(people)
        with threadpool_limits(1, "blas"):
            ours, theirs = (best_seconds(partial(f, ratings), 1) for f in (fit_factors, implicit))
        yield Row.of_times(f"{people:,} people, 8 sweeps", ours, "implicit, 15 sweeps", theirs)
