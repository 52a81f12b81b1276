"""Collective matrix factorisation: the one loss behind CLAR (equation 9.12) and CRMF.

    L = ½‖I∘(X - UVᵀ)‖² + λ₁/2 ‖Y - UWᵀ‖² + λ₂/2 ‖J∘(Z - VVᵀ)‖² + λ₃/2 (‖U‖² + ‖V‖² + ‖W‖²)

The masks I and J are the entries that X and Z store, so a stored zero is a known zero. CLAR
stores all of Z; CRMF has no Y. No product of two factors is ever formed in full.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from threadpoolctl import ThreadpoolController

from app.arrays import Floats, Ints, arrays_of, kernel


class Factors(NamedTuple):
    rows: Floats  # U
    columns: Floats  # V
    features: Floats  # W


@dataclass(frozen=True)
class Objective:
    """The matrices to explain, and the weight of each."""

    ratings: sparse.csr_array
    """X, rows by columns."""

    similarity: sparse.csr_array
    """Z, columns by columns."""

    features: sparse.csr_array | None = None
    """Y, rows by features. Unlike X and Z it has no mask: what it does not store is zero."""

    feature_weight: float = 0.0  # λ₁
    similarity_weight: float = 0.0  # λ₂, and CRMF's alpha
    penalty: float = 0.0  # λ₃, and CRMF's λ

    def evaluate(self, factors: Factors) -> tuple[float, Factors]:
        """The loss and its gradients (equations 9.13 to 9.15).

        Each entry of Z pulls on both its columns, which gives 9.14's factor of two when Z is
        symmetric, and stays right when it is not.
        """
        u, v, w = factors
        du, dv, dw = (self.penalty * factor for factor in factors)
        loss = self.penalty / 2 * sum(np.vdot(factor, factor) for factor in factors)
        loss += _masked_term(*arrays_of(self.ratings, np.float64), 1.0, u, v, du, dv)
        loss += _masked_term(
            *arrays_of(self.similarity, np.float64), self.similarity_weight, v, v, dv, dv
        )
        if (y := self.features) is not None:
            yw, uu, ww = y @ w, u.T @ u, w.T @ w
            error = np.vdot(y.data, y.data) - 2 * np.vdot(u, yw) + np.vdot(uu, ww)
            loss += self.feature_weight / 2 * error
            du += self.feature_weight * (u @ ww - yw)
            dw += self.feature_weight * (w @ uu - y.T @ u)
        return float(loss), Factors(du, dv, dw)


def factorise(objective: Objective, rank: int, *, seed: int = 0, steps: int = 60) -> Factors:
    """Minimise the loss from a small random start.

    The papers descend the plain gradient. L-BFGS on the same gradients needs far fewer steps,
    once each row of a factor is scaled by how many entries pull on it.
    """
    pulls = _pulls(objective)
    scale = np.concatenate(pulls)[:, None] ** -0.5
    cuts = np.cumsum([len(pull) for pull in pulls[:2]])

    def unscaled(point: Floats) -> Factors:
        return Factors(*np.split(point.reshape(-1, rank) * scale, cuts))

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        loss, gradients = objective.evaluate(unscaled(point))
        return loss, (np.concatenate(gradients) * scale).ravel()

    start = (np.random.default_rng(seed).uniform(0, rank**-0.5, (len(scale), rank)) / scale).ravel()
    if not start.size:
        return unscaled(start)
    # The products here are so thin that BLAS threads would only wait for one another.
    with _thread_pools().limit(limits=1, user_api="blas"):
        found = optimize.minimize(
            loss_and_gradient,
            start,
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": steps, "maxcor": 5, "ftol": 1e-6},
        )
    return unscaled(found.x)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _pulls(objective: Objective) -> list[Floats]:
    """A rough curvature of the loss along each row of U, V and W."""
    height, width = objective.ratings.shape
    features = 0 if objective.features is None else objective.features.shape[1]
    on_rows = np.diff(objective.ratings.indptr) + objective.feature_weight
    on_columns = np.bincount(objective.ratings.indices, minlength=width)
    between = 2 * objective.similarity_weight * np.diff(objective.similarity.indptr)
    on_features = np.full(features, objective.feature_weight * height)
    return [1 + objective.penalty + pull for pull in (on_rows, on_columns + between, on_features)]


@kernel
def _masked_term(
    starts: Ints,
    columns: Ints,
    values: Floats,
    weight: float,
    left: Floats,
    right: Floats,
    left_gradient: Floats,
    right_gradient: Floats,
) -> float:
    """Half the weighted squared error over stored entries. Adds to both gradients in place."""
    total = 0.0
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            column = columns[entry]
            error = -values[entry]
            for k in range(left.shape[1]):
                error += left[row, k] * right[column, k]
            total += error * error
            for k in range(left.shape[1]):
                left_gradient[row, k] += weight * error * right[column, k]
                right_gradient[column, k] += weight * error * left[row, k]
    return weight * total / 2
