"""The evidence that `auto` weighs: a shortlist of places, and some numbers about each.

A signal that ends in `_lately` is its namesake with the person's latest places counting most.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from app.arrays import Floats, Ints
from app.recommend.crowd import Peers
from app.recommend.factors import ImplicitFactors, fit_factors
from app.recommend.histories import Histories
from app.recommend.matrices import Matrix, best, combine, entry_rows, row_sums, with_values
from app.recommend.pairs import visited_together
from app.recommend.question import Question
from app.recommend.surroundings import Surroundings, closeness, fit_surroundings
from app.recommend.traits import Traits, fit_traits

SHORTLIST = 300
_SHORTLISTING = ("factors", "peers", "peers_lately", "together", "next_door")
_FLOOR = 0.02  # under a logarithm, so that no support at all is only a little worse than little
_BROADLY = 4.0  # periods


@dataclass(frozen=True)
class Signals:
    factors: ImplicitFactors
    together: Matrix
    following: Matrix
    """[a, b]: b's share of the correlation from a."""

    surroundings: Surroundings
    traits: Traits

    def measure(self, question: Question) -> tuple[Ints, dict[str, Floats]]:
        """The shortlisted places, and each signal's values for them."""
        support = self._support(question)
        allowed = np.flatnonzero(question.allowed)
        is_local = question.profile.cities[question.places.city[allowed]]
        promise = 1e-3 * (is_local + _shares(question.crowd.popularity[allowed]))
        for name in _SHORTLISTING:
            promise += _shares(support[name][allowed])
        rows = allowed[best(promise + 1e-12, SHORTLIST)]
        return rows, {
            **{name: np.log(_shares(values[rows]) + _FLOOR) for name, values in support.items()},
            "factors_raw": support["factors"][rows],
            "next_door": np.log(support["next_door"][rows] + _FLOOR),
            "promise": -np.log(np.arange(len(rows)) + 3),
            "rivals": self.surroundings.rivals[rows],
            "elbow_room": self.surroundings.elbow_room[rows],
            **closeness(question.profile, question.places.points[rows]),
            **_taste(question, rows),
            **self._standing(question, rows),
            **self._vogue(question, rows),
        }

    def _support(self, question: Question) -> dict[str, Floats]:
        """For every place, the support of people and of places like the person's own."""
        profile, crowd = question.profile, question.crowd
        lately = crowd.sharing_places(profile.places, profile.recency, question.witnesses)

        def votes(peers: Peers, power: int) -> Floats:
            return crowd.pool(Peers(peers.people, _shares(peers.likeness) ** power))[0]

        emphases = np.column_stack([np.ones(len(profile.places)), profile.recency])
        own = self.factors.fold_in(profile.places, profile.visits, emphases)
        backed = np.flatnonzero(question.backed & question.allowed)
        affinity = np.zeros((2, len(question.places)), np.float32)
        affinity[:, backed] = (self.factors.places[backed] @ own).T
        return {
            "peers": votes(question.peers, 1),
            "close_peers": votes(question.peers, 3),
            "peers_lately": votes(lately, 2),
            "peers_by_taste": votes(crowd.sharing_taste(profile, question.witnesses), 2),
            "together": combine(self.together, profile.places),
            "together_lately": combine(self.together, profile.places, profile.recency),
            "following": combine(self.following, profile.places, profile.recency),
            "factors": affinity[0],
            "factors_lately": affinity[1],
            "next_door": combine(self.surroundings.nearest, profile.places),
        }

    def _standing(self, question: Question, rows: Ints) -> dict[str, Floats]:
        """How well known each place is, beside how well known the person's own are."""
        profile, visitors = question.profile, question.crowd.visitors
        fame = np.log1p(visitors[rows])
        own_fame = np.log1p(visitors[profile.places]).sum() / max(len(profile.places), 1)
        return {
            "fame": fame,
            "guests": np.log1p(self.traits.guests[rows]),
            "devotion": self.traits.devotion[rows],
            "effort": self.traits.effort[rows],
            "fame_gap": np.abs(fame - own_fame),
            "own_fame": np.full(len(rows), own_fame),
            "own_size": np.full(len(rows), np.log(len(profile.spots))),
        }

    def _vogue(self, question: Question, rows: Ints) -> dict[str, Floats]:
        """How much in fashion each place was while the person was out and about."""
        periods, vogue = self.traits.periods(question.profile.spot_times), self.traits.vogue[rows]
        active = np.bincount(periods, minlength=vogue.shape[1]) / len(periods)
        return {
            "vogue": np.log(vogue @ active),
            "vogue_broadly": np.log(vogue @ gaussian_filter1d(active, _BROADLY)),
            "vogue_lately": np.log(vogue[:, periods.max()]),
        }


def fit_signals(histories: Histories, correlations: Matrix, min_people: int) -> Signals:
    totals = row_sums(correlations, correlations.data)[entry_rows(correlations)]
    return Signals(
        factors=fit_factors(histories.ratings),
        together=visited_together(histories.ratings, min_people),
        following=with_values(correlations, correlations.data / totals),
        surroundings=fit_surroundings(histories),
        traits=fit_traits(histories, min_people),
    )


def _taste(question: Question, rows: Ints) -> dict[str, Floats]:
    profile, crowd, kinds = question.profile, question.crowd, question.places.kinds[rows]
    return {
        "taste": kinds @ crowd.taste_lift(profile),
        "taste_share": np.sqrt(kinds @ profile.taste / (1 + profile.taste.sum())),
        "taste_usual": np.sqrt(kinds @ crowd.usual_taste),
    }


def _shares(values: Floats) -> Floats:
    """Each value's share of the largest, so that no install's scale matters."""
    shares: Floats = np.maximum(values, 0) / max(values.max(initial=0), 1e-12)
    return shares
