"""The default method: many signals, weighed as this install's own held-out visits suggest."""

from dataclasses import dataclass

import numpy as np

from app.arrays import Floats, Ints
from app.recommend.blend import Blend, fit_blend
from app.recommend.question import Question
from app.recommend.signals import Signals

# Each signal's prior weight in a city that the person knows, and in one that they do not.
PRIORS = {
    "peers": (0.0, 0.1),
    "close_peers": (0.1, 0.0),
    "peers_lately": (0.05, 0.0),
    "peers_by_taste": (0.0, 0.05),
    "together": (0.05, 0.0),
    "together_lately": (0.03, 0.0),
    "following": (0.05, 0.0),
    "factors": (0.2, 0.05),
    "factors_lately": (0.05, 0.0),
    "factors_raw": (0.0, 0.0),
    "promise": (0.25, 0.0),
    "next_door": (0.15, 0.0),
    "rivals": (-0.2, 0.0),
    "elbow_room": (0.1, 0.0),
    "distance": (-0.05, 0.0),
    "street": (0.0, 0.0),
    "street_lately": (0.03, 0.0),
    "walk": (0.1, 0.0),
    "walk_lately": (0.03, 0.0),
    "ride": (0.0, 0.05),
    "ride_lately": (0.05, 0.0),
    "taste": (0.7, 0.7),
    "taste_share": (0.2, 0.0),
    "taste_usual": (0.0, 0.0),
    "fame": (0.3, 0.9),
    "guests": (0.1, 0.1),
    "devotion": (0.0, 0.0),
    "effort": (0.0, 0.0),
    "vogue": (0.2, 0.1),
    "vogue_broadly": (0.2, 0.4),
    "vogue_lately": (0.2, 0.0),
    "fame_gap": (0.0, 0.0),
    "own_fame": (0.0, 0.0),
    "own_size": (0.0, 0.0),
}
HOME_PRIORS, ABROAD_PRIORS = np.array(list(PRIORS.values())).T


@dataclass(frozen=True)
class Blends:
    at_home: Blend
    abroad: Blend

    @classmethod
    def of_priors(cls) -> Blends:
        return cls(fit_blend([], HOME_PRIORS), fit_blend([], ABROAD_PRIORS))


@dataclass(frozen=True)
class Auto:
    signals: Signals
    blends: Blends

    def score(self, question: Question) -> Floats:
        """The chance that each shortlisted place is the next, relative to the likeliest."""
        scores = np.full(len(question.places), np.nan)
        if len(question.profile.spots) and question.allowed.any():
            rows, table = tabulate(self.signals, question)
            blend = self.blends.abroad if question.is_abroad else self.blends.at_home
            odds = blend.score(table)
            scores[rows] = np.exp(odds - odds.max())
        return scores


def tabulate(signals: Signals, question: Question) -> tuple[Ints, Floats]:
    """The shortlisted places, and their signals in the order of PRIORS."""
    rows, values = signals.measure(question)
    return rows, np.array([values[name] for name in PRIORS], np.float32).T
