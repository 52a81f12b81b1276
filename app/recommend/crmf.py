"""Category-regularised matrix factorisation (Shi et al. 2011, equation 1)."""

from dataclasses import dataclass

import numpy as np

from app.arrays import Floats
from app.mining.factorisation import Objective, factorise
from app.recommend.histories import Histories, Profile
from app.recommend.matrices import Matrix, entry_rows

ALPHA = 0.001  # the paper's; 0 gives its plain factorisation
RANK = 10
_PENALTY = 1.0  # the paper's λ
_SIMILAR_PLACES = 20  # kept in each row of S, where the paper keeps all
_STEPS = 40


@dataclass(frozen=True)
class Crmf:
    factors: Floats
    """V: places by factors."""

    penalty: float

    def score(self, profile: Profile) -> Floats:
        """UVᵀ, for the row of U that minimises the loss on this history while V stays fixed."""
        if not len(profile.places):
            return np.full(len(self.factors), np.nan)
        visited = self.factors[profile.places]
        own = np.linalg.solve(
            visited.T @ visited + self.penalty * np.eye(RANK),
            visited.T @ (profile.photos / profile.photos.max()),
        )
        return np.asarray(self.factors @ own)


def fit_crmf(histories: Histories, alpha: float = ALPHA) -> Crmf:
    objective = crmf_objective(histories, alpha)
    return Crmf(factorise(objective, RANK, steps=_STEPS).columns, objective.penalty)


def crmf_objective(histories: Histories, alpha: float) -> Objective:
    """R holds each person's photos, or visits, as a share of those at their favourite place.

    All factors shrink to zero once λ reaches R's largest singular value, so on very little data
    λ is lowered to half a lower bound of that.
    """
    places = histories.places
    ratings = histories.by_place(histories.spots["photos"]).astype(np.float64)
    favourite = np.zeros(ratings.shape[0])
    np.maximum.at(favourite, entry_rows(ratings), ratings.data)
    ratings.data /= favourite[entry_rows(ratings)]
    longest_column = np.sqrt(np.bincount(ratings.indices, ratings.data**2).max(initial=1))
    similarity: Matrix = places.alike(places.kinds, places.points, _SIMILAR_PLACES)
    return Objective(
        ratings=ratings,
        similarity=similarity.astype(np.float64),
        similarity_weight=alpha,
        penalty=min(_PENALTY, float(longest_column) / 2),
    )
