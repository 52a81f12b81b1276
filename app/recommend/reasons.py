"""Why a place was suggested, in words that speak only of the person asking and of crowds."""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.arrays import Bools, Ints
from app.recommend.advice import Advice, Basis, Request
from app.recommend.model import Recommender

_NEAR_M = 1000
_CLEAR_TASTE = 0.25  # the logarithm of how much more than others the person visits a category

_FALLBACKS = {
    Basis.BORROWED: "Little known so far, and like places that suit you",
    Basis.CATEGORIES: "The kind of place that you go to",
    Basis.INTERESTS: "Matches your interests",
    Basis.POPULAR: "Popular with visitors",
}
_METHODS = {
    "user_cf": "People with histories like yours went here",
    "slope_one": "Often visited along with places that you have been to",
    "crmf": "Fits the pattern of the places that you visit",
    "popular": _FALLBACKS[Basis.POPULAR],
}


def explain(
    model: Recommender, request: Request, advice: Advice, rows: Ints, names: pl.Series, shown: Bools
) -> list[str]:
    """A reason for each of `rows`. It may name one of the person's own places, if `shown`."""
    reasons = [_FALLBACKS.get(Basis(basis), "") for basis in advice.basis[rows]]
    for n in np.flatnonzero((advice.basis[rows] == Basis.POPULAR) & (rows >= len(model.places))):
        reasons[n] = "Little known so far"
    scored = np.flatnonzero(advice.basis[rows] == Basis.METHOD)
    if request.method == "auto" and len(scored):
        found = _strongest_signs(model, request, rows[scored], names, shown)
    else:
        found = [_METHODS[request.method] for _ in scored]
    for n, reason in zip(scored, found, strict=True):
        reasons[n] = reason
    return reasons


def note_on_fallback(request: Request, advice: Advice, rows: Ints) -> str | None:
    """A sentence on the suggestions that the method could not make itself, if there are any."""
    bases = advice.basis[rows]
    if not (filled := int((bases > Basis.BORROWED).sum())):
        return None
    if not len(request.profile.spots):
        suited = " in your interests" if (bases == Basis.INTERESTS).any() else ""
        return f"There are no visits to go on yet, so these are popular places{suited}."
    return (
        f"{request.method} had too little to go on for {filled} of these {len(rows)}, "
        "which go by popularity and the kinds of place that you like."
    )


def _strongest_signs(
    model: Recommender, request: Request, rows: Ints, names: pl.Series, shown: Bools
) -> list[str]:
    profile = request.profile
    own = profile.places[shown[profile.places]]
    together = model.auto.signals.together[own][:, rows].toarray()
    taste = model.places.kinds[rows] @ model.crowd.taste_lift(profile)
    metres = np.ravel(KDTree(profile.spots).query(model.places.points[rows])[0])
    reasons = []
    for n, row in enumerate(rows):
        if request.appeal is not None and request.appeal[row] >= 0.5:
            reasons.append(_FALLBACKS[Basis.INTERESTS])
        elif taste[n] > _CLEAR_TASTE:
            reasons.append(_FALLBACKS[Basis.CATEGORIES])
        elif together[:, n].any():
            name = names[int(own[together[:, n].argmax()])]
            reasons.append(
                f"People who went to {name} also went here" if name else _METHODS["slope_one"]
            )
        elif metres[n] < _NEAR_M:
            reasons.append("Near places where you have been")
        else:
            reasons.append(_FALLBACKS[Basis.POPULAR])
    return reasons
