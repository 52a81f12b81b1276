"""Signals from geography: what lies around a place, and how near it is to where a person goes."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from app.arrays import Floats
from app.recommend.histories import Histories, Profile
from app.recommend.matrices import Matrix, tally

_NEAREST = 40
_SPOTS = 200  # a person's latest, from which distances are taken
_REACH_M = {"street": 200.0, "walk": 1500.0, "ride": 12_000.0}


@dataclass(frozen=True)
class Surroundings:
    nearest: Matrix
    """[a, b] is 1 / (n + 1) if b is the nth nearest to a: as telling in a village as downtown."""

    rivals: Floats
    """The logarithm of the visitors of a place's nearest, weighted in the same way."""

    elbow_room: Floats
    """The logarithm of the metres within which half of those lie."""


def fit_surroundings(histories: Histories) -> Surroundings:
    points, count = histories.places.points, len(histories.places)
    ranks = np.arange(2, _NEAREST + 2)  # the first is the place itself
    metres, found = map(np.asarray, KDTree(points).query(points, ranks.tolist()))
    nearest = tally(
        np.repeat(np.arange(count), _NEAREST),
        np.where(found < count, found, -1).ravel(),
        np.tile(1 / ranks, count),
        (count, count),
    )
    return Surroundings(
        nearest=nearest,
        rivals=np.log1p(nearest @ np.bincount(histories.ratings.indices, minlength=count)),
        elbow_room=np.log(metres[:, _NEAREST // 2].clip(10, 100_000)),
    )


def closeness(profile: Profile, points: Floats) -> dict[str, Floats]:
    """Logarithms of the distance to the person's nearest spot, and of their spots' density."""
    latest = np.argsort(-profile.spot_recency, kind="stable")[:_SPOTS]
    squares = cdist(points, profile.spots[latest], "sqeuclidean").astype(np.float32)
    weights = np.column_stack([np.ones(len(latest)), profile.spot_recency[latest]])
    weights = (weights / weights.sum(axis=0)).astype(np.float32)
    signals: dict[str, Floats] = {"distance": np.log(squares.min(axis=1) + 100.0**2) / 2}
    for name, reach_m in _REACH_M.items():
        density = 1 / (1 + squares / reach_m**2) @ weights
        signals[name], signals[f"{name}_lately"] = np.log(density + 1e-4).T
    return signals
