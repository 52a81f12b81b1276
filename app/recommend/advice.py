"""From a method's scores to a list: candidates, fallbacks, new places, and the top few."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.recommend.histories import Profile
from app.recommend.matrices import best
from app.recommend.model import Method, Recommender
from app.recommend.question import Question

_INTEREST_BOOST = 2.0  # a stated interest multiplies a place's merit by up to one more than this
_OTHER_INTERESTS = 1e-6  # what a place outside them is worth, while they are all that is known
_OWN_CITIES = 100.0  # how much more a fallback is worth in a city that the person has been to
_UNSEEN_VISITORS = 0.01  # the standing of a new place with nothing to borrow

Scorer = Callable[[Question], Floats]


class Basis(IntEnum):
    """What a suggestion rests on: the method that was asked for, or else a fallback."""

    METHOD = 0
    BORROWED = 1
    CATEGORIES = 2
    INTERESTS = 3
    POPULAR = 4


@dataclass(frozen=True)
class Request:
    profile: Profile
    allowed: Bools
    """Over location rows: the sights in view. Areas may be left in."""

    method: Method = "auto"
    skip_top: int = 0
    """Leave out this many of the most visited sights in view, visited by the person or not."""

    appeal: Floats | None = None
    """Over location rows, 0 to 1: how well each suits the person's stated interests."""

    been_to: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Location rows that the person visited. The profile lacks the new places among them."""

    gone: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Users who have been deleted since the build."""


class Advice(NamedTuple):
    """Arrays over location rows."""

    merit: Floats  # above 0 and up to 1 for a candidate, else 0
    basis: Ints

    def top(self, limit: int) -> Ints:
        return best(self.merit, limit)


def advise(model: Recommender, request: Request, scorer: Scorer | None = None) -> Advice:
    """Rank every unvisited sight in view. What the method cannot score follows what it can.

    A `scorer` takes the method's place, for comparing variants that are not served.
    """
    count, new, profile = len(model.places), model.new_places, request.profile
    question = ask(model, request)
    merit, basis = _fallback(model, request)
    scores = (scorer or partial(model.score, request.method))(question).astype(np.float64)
    if (scored := np.isfinite(scores) & question.allowed).any():
        floor = min(scores[scored].min(), 0)
        scores = scores[scored] - floor + 1e-9 * (1 + merit[:count][scored])  # it settles ties
        if request.method == "auto" and request.appeal is not None:
            scores *= 1 + _INTEREST_BOOST * request.appeal[:count][scored]
        merit *= scores.min() / scores.max() / 2
        merit[:count][scored] = scores / scores.max()
        basis[:count][scored] = Basis.METHOD
        if request.method != "popular":
            merit[profile.places] = 1  # as lenders, the person's own places count in full
    borrowed = new.borrow(merit[:count])
    merit[new.first_row :][borrowed > 0] = borrowed[borrowed > 0]
    basis[new.first_row :][borrowed > 0] = Basis.BORROWED
    merit[:count] *= question.allowed
    merit[count : new.first_row] = 0
    merit[new.first_row :] *= request.allowed[new.first_row :]
    merit[request.been_to] = 0
    return Advice(merit / (merit.max(initial=0) or 1), basis)


def ask(model: Recommender, request: Request) -> Question:
    allowed = request.allowed[: len(model.places)].copy()
    if request.skip_top:
        allowed[best(model.crowd.popularity * allowed, request.skip_top)] = False
    allowed[request.profile.places] = False
    others = model.crowd.others(request.profile.user, request.gone)
    return Question(request.profile, allowed, others, model.places, model.crowd)


def _fallback(model: Recommender, request: Request) -> tuple[Floats, Ints]:
    """Popularity, leaning towards the person's cities, categories and stated interests."""
    count, new, profile = len(model.places), model.new_places, request.profile
    merit = np.full(len(request.allowed), _UNSEEN_VISITORS)
    merit[:count] = np.maximum(model.crowd.popularity, _UNSEEN_VISITORS)
    merit[:count][profile.cities[model.places.city]] *= _OWN_CITIES
    basis = np.full(len(merit), Basis.POPULAR, np.int8)
    if profile.taste.any():
        lift = model.crowd.taste_lift(profile)
        leaning = np.zeros(len(merit))
        leaning[:count], leaning[new.first_row :] = model.places.kinds @ lift, new.kinds @ lift
        merit *= np.exp(leaning)
        basis[leaning > 0] = Basis.CATEGORIES
    if request.appeal is not None:
        others = 1 / _INTEREST_BOOST if len(profile.spots) else _OTHER_INTERESTS
        merit *= request.appeal + others
        basis[request.appeal > 0] = Basis.INTERESTS
    return merit / merit.max(initial=1e-12), basis
