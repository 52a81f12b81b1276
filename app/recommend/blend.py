"""Weighing signals into one score: a weighted sum, plus a small network for their interplay.

Both are trained to give the places that people went on to visit the largest share of a softmax
over their shortlists. A penalty pulls the sum towards prior weights and the network towards
nothing, and counts for less with every lesson: a young install has the priors, an old one its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from app.arrays import Bools, Floats

_MIN_LESSONS = 20  # fewer would only put single people's marks on the priors
_HIDDEN = 64
_BATCH = 32
_EPOCHS = 12
_MIN_STEPS = 120
_LEARNING_RATE = 0.01
_PRIOR_LESSONS = 30.0
_NETWORK_PENALTY = 10.0


class Lesson(NamedTuple):
    signals: Floats  # shortlisted places by signals
    visited: Bools  # which of them the person went to


@dataclass(frozen=True)
class Blend:
    weights: Floats
    inner: Floats  # signals by hidden units
    bias: Floats
    outer: Floats

    def score(self, signals: Floats) -> Floats:
        return signals @ self.weights + self.hidden(signals) @ self.outer

    def hidden(self, signals: Floats) -> Floats:
        units = signals @ self.inner
        units += self.bias
        return np.maximum(units, 0, out=units)


def fit_blend(lessons: Sequence[Lesson], priors: Floats) -> Blend:
    """Adam on standardised signals, with a learning rate that falls to zero."""
    if len(lessons) < _MIN_LESSONS:
        return Blend(priors, np.zeros((len(priors), 0)), np.zeros(0), np.zeros(0))
    signals, wanted, present = _padded(lessons)
    centre, scale = _spread(signals[present])
    signals -= centre
    signals /= scale
    random = np.random.default_rng(0)
    anchor = (priors * scale).astype(np.float32)
    inner = random.normal(0, len(priors) ** -0.5, (len(priors), _HIDDEN)).astype(np.float32)
    blend = Blend(anchor.copy(), inner, *np.zeros((2, _HIDDEN), np.float32))
    parts = [blend.weights, blend.inner, blend.bias, blend.outer]
    means, squares = ([np.zeros_like(part) for part in parts] for _ in range(2))
    steps = max(_MIN_STEPS, _EPOCHS * len(lessons) // _BATCH)
    for step in range(1, steps + 1):
        batch = random.choice(len(lessons), min(_BATCH, len(lessons)), replace=False)
        slopes = gradients(blend, signals[batch], wanted[batch], present[batch])
        slopes[0] += _PRIOR_LESSONS / len(lessons) * (blend.weights - anchor)
        slopes[1] += _NETWORK_PENALTY / len(lessons) * blend.inner
        slopes[3] += _NETWORK_PENALTY / len(lessons) * blend.outer
        rate = _LEARNING_RATE * (1 - step / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for part, slope, mean, square in zip(parts, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            part -= rate * mean / (np.sqrt(square) + 1e-8)
    unscaled = blend.inner / scale[:, None]
    return Blend(blend.weights / scale, unscaled, blend.bias - centre @ unscaled, blend.outer)


def beats(one: Blend, other: Blend, lessons: Sequence[Lesson]) -> bool:
    """Whether one puts the visited places higher than the other, by two standard errors."""

    def depths(blend: Blend) -> Floats:
        ranks = (
            1 + np.argsort(np.argsort(-blend.score(signals)))[visited]
            for signals, visited in lessons
        )
        return np.array([np.log(rank).mean() for rank in ranks])

    gains = depths(other) - depths(one)
    return bool(gains.mean() > 2 * gains.std() / np.sqrt(len(gains)))


def gradients(blend: Blend, signals: Floats, wanted: Floats, present: Bools) -> list[Floats]:
    """Of the lessons' mean cross-entropy, for each of the blend's fields."""
    flat = signals.reshape(-1, signals.shape[-1])
    hidden = blend.hidden(flat)
    scores = (flat @ blend.weights + hidden @ blend.outer).reshape(wanted.shape)
    shares = softmax(np.where(present, scores, -np.inf), axis=1)
    errors = (shares * wanted.sum(axis=1, keepdims=True) - wanted).ravel() / len(wanted)
    active = (hidden > 0) * errors[:, None]
    return [
        errors @ flat,
        flat.T @ active * blend.outer,
        active.sum(axis=0) * blend.outer,
        errors @ hidden,
    ]


def _spread(signals: Floats) -> tuple[Floats, Floats]:
    return signals.mean(axis=0), signals.std(axis=0) + np.float32(0.05)


def _padded(lessons: Sequence[Lesson]) -> tuple[Floats, Floats, Bools]:
    """Lessons as arrays of one length. One with n visits counts √n, so no one person dominates."""
    shape = len(lessons), max(len(lesson.visited) for lesson in lessons)
    signals = np.zeros((*shape, lessons[0].signals.shape[1]), np.float32)
    wanted, present = np.zeros(shape, np.float32), np.zeros(shape, bool)
    for n, (values, visited) in enumerate(lessons):
        signals[n, : len(visited)] = values
        wanted[n, : len(visited)] = visited / np.sqrt(visited.sum())
        present[n, : len(visited)] = True
    return signals, wanted, present
