"""Score every method on visits that were hidden from it, through the code that serves requests."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import polars as pl

from app.arrays import Ints
from app.mining.correlation import correlate
from app.mining.interest import rank
from app.mining.metrics import average_precision, ndcg
from app.mining.rules import Rules
from app.recommend.advice import Basis, Request, Scorer, advise, ask
from app.recommend.crmf import fit_crmf
from app.recommend.histories import Histories
from app.recommend.holdout import Split, hide_city, hide_latest, republished, travellers
from app.recommend.model import METHODS, Recommender, fit_recommender
from app.recommend.places import gather_places
from app.recommend.user_cf import score_user_cf

TOP = 10
_LISTED = 1000  # the longest list that can be asked for
_TESTED = 500  # people, at most, in each of `evaluate`'s trials
_SCORES = pl.Schema(
    {"method": pl.String, "ndcg": pl.Float64, "map": pl.Float64, "fallback": pl.Float64}
)


def fit_afresh(locations: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> Recommender:
    """The recommender, and all that it draws on, from this history alone."""
    ranking = rank(locations, history, rules)
    correlations = correlate(locations, history, ranking, rules)
    return fit_recommender(locations, history, ranking, correlations, rules)


class Trial:
    """The recommender fitted on a split's known part, and asked for its hidden part."""

    def __init__(self, locations: pl.DataFrame, split: Split, rules: Rules) -> None:
        known = republished(split.known, rules.min_visitors)
        model = fit_afresh(locations, known, rules)
        self.model, self._hidden, self._rows = model, split.by_person(), locations.height
        self._histories = Histories(known, model.places)
        plain = cache(lambda: fit_crmf(self._histories, alpha=0))
        self.scorers: dict[str, Scorer] = {
            **{method: partial(model.score, method) for method in METHODS},
            "user_cf, cosine": lambda asked: score_user_cf(asked, model.similarity, "cosine"),
            "user_cf, Pearson": lambda asked: score_user_cf(asked, model.similarity, "pearson"),
            "slope_one, plain": lambda asked: model.slope_one.score(asked.profile, "plain"),
            "slope_one, weighted": lambda asked: model.slope_one.score(asked.profile, "raters"),
            "crmf, as printed": lambda asked: model.crmf.score(asked.profile),
            "crmf, no categories": lambda asked: plain().score(asked.profile),
        }

    def score(
        self, methods: Iterable[str], skips: Sequence[int] = (0,), cities: Ints | None = None
    ) -> pl.DataFrame:
        """For each method and number of top sights skipped: mean nDCG@10, MAP, the share of the
        top ten that came from a fallback, and how many people had something left to find.

        `cities` holds each mined place's, if a hidden city is not one of the hierarchy's.
        """
        rows = []
        for request, hidden in self._requests(self.model.places.city if cities is None else cities):
            lefts = [ask(self.model, replace(request, skip_top=skip)).allowed for skip in skips]
            for method in methods:
                advice = advise(self.model, request, self.scorers[method])
                ranked = advice.top(_LISTED)
                for skip, left in zip(skips, lefts, strict=True):
                    if wanted := int(left[hidden].sum()):
                        listed = ranked[left[ranked]]
                        hits = np.isin(listed, hidden)
                        gain = ndcg(hits[:TOP] * 1.0, TOP, possible=np.ones(wanted))
                        fallback = float(np.mean(advice.basis[listed[:TOP]] != Basis.METHOD))
                        rows.append((method, gain, average_precision(hits), fallback, skip))
        scores = pl.DataFrame(rows, {**_SCORES, "skip": pl.Int32}, orient="row")
        return scores.group_by("method", "skip", maintain_order=True).agg(
            pl.all().mean(), people=pl.len()
        )

    def _requests(self, cities: Ints) -> Iterator[tuple[Request, Ints]]:
        published = self.model.places.is_sight & (self.model.crowd.visitors > 0)
        for user, city, hidden in self._hidden:
            allowed = np.zeros(self._rows, bool)
            allowed[: len(published)] = published if city is None else published & (cities == city)
            yield Request(self._histories.profile(user), allowed), np.array(hidden)


def evaluate(locations: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """A row for each method: how well it foretells people's latest places, and what they visited
    in a hidden city. A trial that nobody qualifies for has no columns."""
    random = np.random.default_rng(0)
    places = gather_places(locations, history)
    cities = places.cities_at(history)
    people = history.drop_nulls("location")["user"].unique().sort().to_numpy()
    table = pl.DataFrame(schema={"method": pl.String})

    latest = hide_latest(history, random.permutation(people)[:_TESTED], random)
    if latest.hidden.height:
        trial = Trial(locations, latest, rules)
        table = trial.score(trial.scorers).select(
            "method",
            pl.col("people").alias("latest: people"),
            pl.col("ndcg").alias("latest: nDCG@10"),
            pl.col("fallback").alias("latest: fallback share"),
        )

    tested = random.permutation(travellers(history, cities))[: min(_TESTED, len(people) // 5)]
    if len(tested):
        trial = Trial(locations, hide_city(history, tested, cities, random), rules)
        scores = trial.score(trial.scorers, (0, TOP))
        by_method = scores.group_by("method", maintain_order=True).agg(
            pl.max("people").alias("new city: people"),
            pl.col("map").filter(skip=0).first().alias("new city: MAP"),
            pl.col("map").filter(skip=TOP).first().alias("new city: MAP without top 10"),
        )
        table = table.join(by_method, "method", "full", coalesce=True, maintain_order="left_right")
    return table
