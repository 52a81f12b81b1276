"""Slope One (equations 9.22 to 9.25)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from app.arrays import Floats
from app.recommend.histories import Profile
from app.recommend.matrices import Matrix, combine, entry_rows, tally, with_values
from app.recommend.pairs import rating_differences

Weighting = Literal["plain", "raters", "correlation"]


@dataclass(frozen=True)
class SlopeOne:
    """Three matrices with the same entries, [visited place, candidate]."""

    deviations: Matrix
    raters: Matrix
    correlations: Matrix

    def score(self, profile: Profile, weighting: Weighting = "correlation") -> Floats:
        """The weighted mean, over the person's places, of their rating plus the deviation.

        The weights are 1 (9.23), the number of co-raters (9.24), or the correlation from the
        visited place to the candidate (9.25). Where all correlations are zero, 9.24 stands in.
        """
        weights, weighted_deviations = self._terms[weighting]
        total = combine(weights, profile.places)
        sums = combine(weighted_deviations, profile.places)
        sums += combine(weights, profile.places, profile.visits)
        ratings = sums / np.where(total > 0, total, np.nan)
        if weighting == "correlation":
            return np.where(total > 0, ratings, self.score(profile, "raters"))
        return ratings

    @cached_property
    def _terms(self) -> dict[Weighting, tuple[Matrix, Matrix]]:
        weights: dict[Weighting, Matrix] = {
            "plain": with_values(self.raters, 1.0),
            "raters": self.raters,
            "correlation": self.correlations,
        }
        return {
            name: (matrix, with_values(matrix, matrix.data * self.deviations.data))
            for name, matrix in weights.items()
        }


def fit_slope_one(
    ratings: Matrix, together: Matrix, correlations: Matrix, min_people: int
) -> SlopeOne:
    """Deviations (9.22) for the pairs that are correlated, or most often visited together."""
    pairs = together + correlations
    raters, differences = rating_differences(ratings, pairs)
    kept = raters.data >= min_people
    rows, columns = entry_rows(pairs)[kept], pairs.indices[kept]
    values = (
        differences.data[kept] / raters.data[kept],
        raters.data[kept],
        correlations[rows, columns] if kept.any() else 0.0,
    )
    return SlopeOne(*(tally(rows, columns, value, pairs.shape) for value in values))
