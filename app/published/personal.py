"""Answers for one person: their own data as it is now, folded into the served build."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np
import polars as pl
from sqlalchemy import Connection

from app.arrays import Bools, Floats, Ints
from app.geo import Box
from app.published.catalogue import Catalogue
from app.recommend.advice import Basis, Request, advise
from app.recommend.folding import fold_in
from app.recommend.model import Method
from app.recommend.reasons import explain, note_on_fallback
from app.recommend.similarity import Measure, most_alike
from app.store import histories, people

_MOST_LEANING = 3.0  # how far a person's taste may raise or lower a stop's interest
_SEEN_ALREADY = 0.25
_SIMILARITY_LEVELS, _ADMIN_SIMILARITY_LEVELS = 4, 100


class Suggestion(NamedTuple):
    row: int
    score: float
    reason: str
    basis: str


class Recommendations(NamedTuple):
    suggestions: list[Suggestion]
    fallback: str | None


@dataclass(frozen=True)
class Wish:
    """What a person asks for."""

    area: Box | None = None
    method: Method = "auto"
    category: str | None = None
    skip_top: int = 0


class Alike(NamedTuple):
    user_id: int
    similarity: float
    measure: Measure


def recommend(
    catalogue: Catalogue, connection: Connection, user_id: int, wish: Wish, limit: int
) -> Recommendations:
    model, request = catalogue.build.recommender, _request(catalogue, connection, user_id, wish)
    advice = advise(model, request)
    rows = advice.top(limit)
    reasons = explain(model, request, advice, rows, catalogue.locations["name"], catalogue.visible)
    bases = (Basis(basis) for basis in advice.basis[rows])
    suggestions = [
        Suggestion(
            row,
            catalogue.shown(advice.merit[row]),
            reason,
            wish.method if basis == Basis.METHOD else basis.name.lower(),
        )
        for row, reason, basis in zip(rows.tolist(), reasons, bases, strict=True)
    ]
    return Recommendations(suggestions, note_on_fallback(request, advice, rows))


def similar_people(
    catalogue: Catalogue,
    connection: Connection,
    user_id: int,
    measure: Measure,
    limit: int,
    *,
    anybody: bool,
) -> list[Alike]:
    """Among `anybody`, or else among those who chose a public name.

    The caller controls their own history, and could use it to ask whether a named user visited
    one place. So a named user must have several places in common with them, or several categories,
    and their similarity is only a level.
    """
    model, overlaid = catalogue.build.recommender, catalogue.derived(_Overlaid)
    profile = fold_in(model, user_id, histories.events_of(connection, user_id)).profile
    among = model.crowd.others(user_id, overlaid.gone) & (anybody or overlaid.is_named)
    min_common = 0 if anybody else catalogue.build.rules.min_travellers
    found = most_alike(
        model.similarity, measure, profile, among, model.places, model.crowd, limit, min_common
    )
    levels = _ADMIN_SIMILARITY_LEVELS if anybody else _SIMILARITY_LEVELS
    return [
        Alike(int(model.crowd.users[person]), max(ceil(similarity * levels), 1) / levels, used)
        for person, similarity, used in found
    ]


def personal_weights(
    catalogue: Catalogue, connection: Connection, user_id: int, area: Box | None = None
) -> Floats:
    """Over location rows, a factor around 1 for an itinerary's interest: how much better than its
    popularity each place in the area suits this person. Where they have been counts little."""
    model, request = (
        catalogue.build.recommender,
        _request(catalogue, connection, user_id, Wish(area)),
    )
    advice, weights = advise(model, request), np.ones(len(request.allowed))
    count = len(model.places)
    scored = advice.basis[:count] == Basis.METHOD
    for alike in (scored, ~scored):  # the two are on different scales
        if len(rows := np.flatnonzero(alike & (advice.merit[:count] > 0))):
            lift = advice.merit[rows] / np.maximum(model.crowd.popularity[rows], 1)
            weights[rows] = np.clip(lift / np.median(lift), 1 / _MOST_LEANING, _MOST_LEANING)
    weights[request.been_to] = _SEEN_ALREADY
    return weights


def _request(catalogue: Catalogue, connection: Connection, user_id: int, wish: Wish) -> Request:
    build, overlaid = catalogue.build, catalogue.derived(_Overlaid)
    interests = people.get(connection, user_id).interests
    profile, been_to = fold_in(build.recommender, user_id, histories.events_of(connection, user_id))
    allowed = overlaid.sights
    if wish.area:
        allowed = allowed & wish.area.contains(overlaid.lon, overlaid.lat)
    if wish.category:
        allowed = allowed & overlaid.of_category(wish.category.strip().lower())
    appeal = build.activities.appeal(interests) if interests else None
    return Request(profile, allowed, wish.method, wish.skip_top, appeal, been_to, overlaid.gone)


class _Overlaid:
    """What the overlay makes of the recommender's places and people."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._locations, self._overlay = catalogue.locations, catalogue.overlay
        self._users = catalogue.build.recommender.crowd.users
        self.lon, self.lat = (self._locations[axis].to_numpy() for axis in ("lon", "lat"))
        self.sights: Bools = catalogue.visible & (self._locations["role"] == "sight").to_numpy()
        self.of_category = lru_cache(64)(self._of_category)

    @cached_property
    def gone(self) -> Ints:
        remaining = self._overlay.remaining
        return self._users[:0] if remaining is None else np.setdiff1d(self._users, list(remaining))

    @cached_property
    def is_named(self) -> Bools:
        return np.isin(self._users, list(self._overlay.public_names))

    def _of_category(self, category: str) -> Bools:
        """POIs too, which the map's views leave out."""
        matches = pl.element().str.to_lowercase() == category
        return (
            self._locations["categories"].list.eval(matches).list.any().fill_null(False).to_numpy()
        )
