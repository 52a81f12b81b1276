"""What there is to do at each location (section 9.2.3)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
from scipy import sparse

from app.arrays import Bools, Floats
from app.errors import InvalidInput
from app.mining.activities.completion import complete
from app.mining.activities.features import count_categories, shares, tf_idf, unit_rows
from app.mining.activities.observations import count_people
from app.mining.activities.vocabulary import Vocabulary, containing
from app.mining.frames import PLACE_LEVEL
from app.mining.rules import Rules

MIN_SUPPORT = 0.05  # the share of a location's POIs that must speak for an inferred activity
INFERRED = 0.5  # the most that an inferred activity scores
RELATED = 0.25  # how much other sights appeal to someone who likes museums


@dataclass(frozen=True)
class Activities:
    vocabulary: Vocabulary

    scores: Floats
    """[activity, location row], from 0 (no sign of it) to 1 (every visitor does it)."""

    observed: Bools
    """[activity, location row]: enough people said so. Other scores are inferred."""

    categories: pl.Series
    category_shares: sparse.csr_array
    """[category, location row]: its share of the location's POIs."""

    @property
    def names(self) -> list[str]:
        return self.vocabulary.names

    def weights(self, activity: str) -> Floats:
        """Each location row's score for the activity."""
        return self.scores[self._number(activity)]  # type: ignore[no-any-return]

    def is_observed(self, row: int, activity: str) -> bool:
        return bool(self.observed[self._number(activity), row])

    def at(self, row: int) -> list[tuple[str, float, bool]]:
        """A location's activities with their scores and whether observed; those come first."""
        found = zip(
            self.names, self.scores[:, row].tolist(), self.observed[:, row].tolist(), strict=True
        )
        return sorted((item for item in found if item[1]), key=lambda item: (-item[2], -item[1]))

    def appeal(self, interests: Iterable[str]) -> Floats:
        """How well each location row suits someone's interests, from 0 to 1.

        An interest is an activity, another word for one, or part of a category's name.
        """
        appeal = np.zeros(self.scores.shape[1])
        for interest in interests:
            np.maximum(appeal, self._appeal_of(interest.strip().lower()), out=appeal)
        return appeal

    def warm(self) -> None:
        self.appeal(self.names)

    @cached_property
    def _appeal_of(self) -> Callable[[str], Floats]:
        @lru_cache(maxsize=32)
        def appeal_of(interest: str) -> Floats:
            if interest in self.names:
                return self.weights(interest)
            matching = np.flatnonzero(containing(self.categories, interest))
            appeal: Floats = np.sqrt(self.category_shares[matching].sum(axis=0))
            for activity in self.vocabulary.in_labels(pl.Series([interest]))["activity"]:
                appeal = np.maximum(
                    appeal, self.scores[activity] * (RELATED if appeal.any() else 1)
                )
            return appeal

        return appeal_of

    def _number(self, activity: str) -> int:
        try:
            return self.names.index(activity.strip().lower())
        except ValueError:
            message = f"Unknown activity {activity!r}. The activities are: {', '.join(self.names)}."
            raise InvalidInput(message, valid=self.names) from None


def fit_activities(
    locations: pl.DataFrame,
    history: pl.DataFrame,
    remarks: pl.DataFrame,
    pois: pl.DataFrame,
    vocabulary: Vocabulary,
    rules: Rules,
) -> Activities:
    """Score what people were seen to do, and infer the rest.

    The factorisation sees no entry that says "not here", so it gives every activity a value
    everywhere. Its estimate therefore only grades the activities that something speaks for.
    """
    people = count_people(locations, remarks, vocabulary, rules)
    categories, counts = count_categories(locations, history, pois)
    observed = people > 0
    at_places = observed & (locations["level"] == PLACE_LEVEL).to_numpy()[:, None]

    estimate = complete(np.log1p(people) * at_places, unit_rows(tf_idf(counts))).clip(min=1e-9)
    grade = (1 + estimate / estimate.max(axis=1, keepdims=True)) / 2

    category_shares, activity_shares = shares(counts), shares(sparse.csr_array(observed))
    meanings = _usually_with(category_shares, at_places)
    stated = vocabulary.in_labels(categories)
    meanings[stated["index"].to_numpy(), stated["activity"].to_numpy()] = 1
    support = np.maximum(
        category_shares @ meanings, activity_shares @ _usually_with(activity_shares, at_places)
    )
    inferred = np.where(support >= MIN_SUPPORT, INFERRED * np.sqrt(support) * grade, 0)

    visitors = locations["visitors"].to_numpy().clip(min=1)[:, None]
    seen = np.maximum(np.sqrt(people / visitors).clip(0.01, 1), inferred)
    return Activities(
        vocabulary,
        scores=np.ascontiguousarray(np.where(observed, seen, inferred).round(2).T),
        observed=np.ascontiguousarray(observed.T),
        categories=categories,
        category_shares=category_shares.T.tocsr(),
    )


def _usually_with(signs: sparse.csr_array, observed: Bools) -> Floats:
    """[sign, activity]: how often a place with the sign has the activity, where that is usual.

    Only places with something observed count, and one alone is not enough.
    """
    seen = observed.astype(float)
    rate = (signs.T @ seen) / (signs.T @ seen.max(axis=1, keepdims=True) + 1)
    return np.where(rate > 0.5, rate, 0)
