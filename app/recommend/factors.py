"""Factors for implicit feedback, by alternating least squares.

Unlike CRMF, this learns from the places that people did not visit too, as weak zeros.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba.extending import register_jitable

from app.arrays import Floats, Ints, arrays_of, kernel
from app.recommend.matrices import Matrix, with_values

RANK = 128
_CONFIDENCE = 12.0  # in a visit, where an absence has 1
_PENALTY = 45.0
_SWEEPS = 8
_GRADIENT_STEPS = 3
_SOLVED = 1e-20  # a squared residual


@dataclass(frozen=True)
class ImplicitFactors:
    places: Floats

    @cached_property
    def _gram(self) -> Floats:
        return _gram(self.places)

    def fold_in(self, places: Ints, visits: Floats, emphases: Floats) -> Floats:
        """A person's factors, solved exactly: a column for each weighting of their places."""
        visited, confidence = self.places[places], confidence_in(visits)
        system = self._gram + (visited.T * confidence) @ visited
        own = np.linalg.solve(system, (visited.T * (1 + confidence)) @ emphases)
        return own.astype(np.float32)


def fit_factors(ratings: Matrix) -> ImplicitFactors:
    by_person = with_values(ratings, confidence_in(ratings.data))
    by_place = by_person.T.tocsr()
    rank = min(RANK, *ratings.shape)
    random = np.random.default_rng(0)
    people, places = (random.normal(0, 0.1, (n, rank)).astype(np.float32) for n in ratings.shape)
    for _ in range(_SWEEPS):
        improve(people, by_person, places)
        improve(places, by_place, people)
    return ImplicitFactors(places)


def improve(factors: Floats, confidence: Matrix, fixed: Floats) -> None:
    """A few steps of conjugate gradients on every row's least squares, in place."""
    _improve(*arrays_of(confidence), factors, fixed, _gram(fixed))


def confidence_in(visits: Floats) -> Floats:
    return _CONFIDENCE * np.log1p(visits)


def _gram(factors: Floats) -> Floats:
    return factors.T @ factors + _PENALTY * np.eye(factors.shape[1], dtype=np.float32)


@kernel
def _improve(
    starts: Ints, columns: Ints, confidence: Floats, factors: Floats, fixed: Floats, gram: Floats
) -> None:
    """A row at a time, so that what it visited is fetched from memory once for all its steps."""
    for row in range(len(factors)):
        own = factors[row]
        visited, trust = columns[starts[row] : starts[row + 1]], confidence[starts[row] :]
        residual = -(gram @ own)
        for n, column in enumerate(visited):
            _add(residual, 1 + trust[n] * (1 - _dot(fixed[column], own)), fixed[column])
        direction = residual.copy()
        size = _dot(residual, residual)
        for _ in range(_GRADIENT_STEPS):
            if size < _SOLVED:
                break
            applied = gram @ direction
            for n, column in enumerate(visited):
                _add(applied, trust[n] * _dot(fixed[column], direction), fixed[column])
            step = size / _dot(direction, applied)
            _add(own, step, direction)
            _add(residual, -step, applied)
            size, previous = _dot(residual, residual), size
            direction *= size / previous
            direction += residual


@register_jitable(fastmath=True, _nrt=False)  # any order of summing lets it use vector instructions
def _dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@register_jitable(fastmath=True, _nrt=False)
def _add(total: Floats, weight: float | np.floating, other: Floats) -> None:
    single = np.float32(weight)
    for k in range(len(total)):
        total[k] += single * other[k]
