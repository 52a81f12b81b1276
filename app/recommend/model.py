"""Every recommendation method, fitted into one model and asked through one door."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from app.arrays import Floats
from app.mining.correlation import Correlations, correlate
from app.mining.frames import HISTORY
from app.mining.interest import Ranking
from app.mining.rules import Rules
from app.recommend.auto import Auto, Blends
from app.recommend.borrowing import NewPlaces, fit_new_places
from app.recommend.crmf import Crmf, fit_crmf
from app.recommend.crowd import Crowd, gather_crowd
from app.recommend.histories import Histories, Profile
from app.recommend.matrices import Matrix
from app.recommend.places import Places, gather_places
from app.recommend.question import Question
from app.recommend.signals import fit_signals
from app.recommend.similarity import Similarity, fit_similarity
from app.recommend.slope_one import SlopeOne, fit_slope_one
from app.recommend.teaching import FOLDS, Course, fit_blends, set_course
from app.recommend.user_cf import score_user_cf

Method = Literal["auto", "user_cf", "slope_one", "crmf", "popular"]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True)
class Recommender:
    places: Places
    crowd: Crowd
    similarity: Similarity
    slope_one: SlopeOne
    crmf: Crmf
    auto: Auto
    new_places: NewPlaces

    def taught(self, blends: Blends) -> Recommender:
        return replace(self, auto=Auto(self.auto.signals, blends))

    def profile(self, user: int, history: pl.DataFrame) -> Profile:
        """Fold in a person's history as it is now, whether or not the models were fitted on it."""
        return Histories(history, self.places).profile(user)

    def score(self, method: Method, question: Question) -> Floats:
        """A score for every mined place; NaN where the method has too little to go on."""
        profile = question.profile
        match method:
            case _ if not len(profile.spots):
                return np.full(len(self.places), np.nan)
            case "auto":
                return self.auto.score(question)
            case "user_cf":
                return score_user_cf(question, self.similarity)
            case "slope_one":
                return self.slope_one.score(profile)
            case "crmf":
                return np.where(question.backed, self.crmf.score(profile), np.nan)
            case "popular":
                return self.crowd.popularity

    def warm(self) -> None:
        """Build the derived indexes and run each kernel, for someone who went to one place."""
        self.places.locator.warm()
        self.new_places.locator.warm()
        if len(self.places):
            visit = dict.fromkeys(HISTORY, 0) | {"category": None}
            profile = self.profile(0, pl.DataFrame([visit], HISTORY))
            everyone = np.ones(len(self.crowd.users), bool)
            question = Question(profile, self.places.is_sight, everyone, self.places, self.crowd)
            for method in METHODS:
                self.score(method, question)


def fit_recommender(
    locations: pl.DataFrame,
    history: pl.DataFrame,
    ranking: Ranking,
    correlations: Correlations,
    rules: Rules,
) -> Recommender:
    """A recompute does the same in several steps, side by side."""
    blends = teach([course_of(fold, locations, history, ranking, rules) for fold in FOLDS])
    return fit_untaught(locations, history, correlations, rules).taught(blends)


def course_of(
    fold: int, locations: pl.DataFrame, history: pl.DataFrame, ranking: Ranking, rules: Rules
) -> Course:
    places = gather_places(locations, history)

    def correlate_part(part: pl.DataFrame) -> Matrix:
        return _between(places, correlate(locations, part, ranking, rules))

    with _one_thread():
        return set_course(fold, history, places, correlate_part, rules.min_visitors)


def teach(courses: Sequence[Course]) -> Blends:
    """How `auto` should weigh its signals, as held-out visits show."""
    with _one_thread():
        return fit_blends(courses)


def fit_untaught(
    locations: pl.DataFrame, history: pl.DataFrame, correlations: Correlations, rules: Rules
) -> Recommender:
    """Every method, with `auto` weighing its signals by the priors."""
    places = gather_places(locations, history)
    with _one_thread():
        histories = Histories(history, places)
        crowd = gather_crowd(histories, rules.min_visitors)
        following = _between(places, correlations)
        signals = fit_signals(histories, following, rules.min_visitors)
        return Recommender(
            places=places,
            crowd=crowd,
            similarity=fit_similarity(histories),
            slope_one=fit_slope_one(crowd.ratings, signals.together, following, rules.min_visitors),
            crmf=fit_crmf(histories),
            auto=Auto(signals, Blends.of_priors()),
            new_places=fit_new_places(locations, places, crowd.visitors),
        )


def _between(places: Places, correlations: Correlations) -> Matrix:
    return Matrix(correlations.following[: len(places), : len(places)])


def _one_thread() -> Any:
    return threadpool_limits(1, "blas")  # the products are too thin for threads to help
