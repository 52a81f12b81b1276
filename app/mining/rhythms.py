"""When people go to each location: rankings by time, and popular hours.

Everything derives from how many different people came in each slice of time, rounded down to a
multiple of the threshold. Fewer people than that leave no trace.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import mul
from typing import TypedDict

import numpy as np
import polars as pl
from scipy import sparse

from app.arrays import Bools, Floats, Ints
from app.mining import slices
from app.mining.attendance import attendance
from app.mining.frames import PLACE_LEVEL
from app.mining.rules import Rules
from app.mining.slices import Slice

SMOOTHING_PEOPLE = 30  # imagined visitors who behave as expected
THIN_PEOPLE = 5  # a slice with only this many people counts half
KNOWN_FOR_LIFT = 4  # a place with this many times the usual share is known for that time
WEIGHT_STEPS = 4  # for each doubling
LEVELS = 5
HOURLY_COVERAGE = 0.7  # the share of visitors that the publishable hours must account for

# With this many times the threshold of visitors, too few people to publish means hardly anybody.
TELLING_FOR_PARTS = 4
TELLING_FOR_HOURS = 20


class PopularHours(TypedDict):
    parts: dict[str, int]
    hours: list[int] | None


@dataclass(frozen=True)
class Rhythms:
    """It holds weights and coarse levels, and no counts."""

    slice_weights: sparse.csr_array
    """[slice, location row]"""

    part_levels: Ints
    """[location row, part of the day]: popularity from 1 to 5, or 0 for too few people to say."""

    hour_levels: Ints
    """[location row, local hour]: the same, but all 0 unless enough of the hours are known."""

    visited_hours: Bools
    """[location row, local hour]: False only where the data shows that hardly anybody goes."""

    def weights(self, when: str) -> Floats:
        """What to multiply each location row's interest by; 0 where too few people came then."""
        return self._weights_of(slices.parse(when))

    def popular_hours(self, row: int) -> PopularHours | None:
        parts, hours = self.part_levels[row].tolist(), self.hour_levels[row].tolist()
        if not any(parts):
            return None
        return {
            "parts": dict(zip(slices.PARTS, parts, strict=True)),
            "hours": hours if any(hours) else None,
        }

    def warm(self) -> None:
        self.weights("")

    @cached_property
    def _weights_of(self) -> Callable[[tuple[Slice, ...]], Floats]:
        @lru_cache(maxsize=32)
        def weights_of(chosen: tuple[Slice, ...]) -> Floats:
            return self.slice_weights[[slices.NUMBERS[one] for one in chosen]].sum(axis=0)

        return weights_of


def fit_rhythms(locations: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> Rhythms:
    people = attendance(locations, history, rules)
    parts = people[[slices.NUMBERS[Slice(part)] for part in slices.PARTS]].toarray().T
    hours = people[slices.FIRST_HOUR :].toarray().T
    hourly = hours.sum(axis=1) >= HOURLY_COVERAGE * parts.sum(axis=1)

    groups = people[[slices.ANY_TIME]].toarray().T / rules.min_visitors
    busy = hours > 0
    near_a_busy_hour = busy | np.roll(busy, 1, axis=1) | np.roll(busy, -1, axis=1)
    in_a_busy_part = (parts > 0)[:, slices.PART_OF_HOUR]
    return Rhythms(
        _weigh(people[: slices.FIRST_HOUR], (locations["level"] == PLACE_LEVEL).to_numpy()),
        part_levels=_levels(parts),
        hour_levels=_levels(hours) * hourly[:, None],
        visited_hours=(in_a_busy_part | (groups < TELLING_FOR_PARTS))
        & (near_a_busy_hour | (groups < TELLING_FOR_HOURS)),
    )


def _weigh(people: sparse.csr_array, is_place: Bools) -> sparse.csr_array:
    """The share of a location's visitors who come in each slice, smoothed.

    In a slice of one dimension it is drawn towards the share at all places, and in a slice of
    several towards the product of the location's own shares in each. It is raised for places that
    are known for the time: without that, the same landmarks would lead at every hour.
    """
    everyone = people[[slices.ANY_TIME]].toarray()[0]
    mined = everyone.nonzero()[0].max(initial=-1) + 1  # POIs come last
    at_places = (everyone * is_place)[:mined]
    weights: sparse.csr_array = people.astype(np.float32)
    shares: dict[str, Floats] = {}
    for chosen, number in sorted(slices.NUMBERS.items(), key=lambda item: len(item[0].words)):
        run = slice(*people.indptr[number : number + 2])
        rows, came = people.indices[run], people.data[run]
        visitors, total = everyone[rows], came[is_place[rows]].sum() or 1
        words = chosen.words
        prior = reduce(mul, [shares[word] for word in words]) if words[1:] else np.ones(mined)
        expected = prior[rows] * total / (at_places @ prior or 1)
        smoothed = (came + SMOOTHING_PEOPLE * expected) / (visitors + SMOOTHING_PEOPLE)
        if len(words) == 1:
            shares[words[0]] = np.zeros(mined)
            shares[words[0]][rows] = smoothed

        # Smoothing must not blur what is plain, so it stays in Wilson's interval of one deviation.
        spread = np.sqrt(came * (1 - came / visitors) + 0.25)
        low, high = (came + 0.5 - spread) / (visitors + 1), (came + 0.5 + spread) / (visitors + 1)
        lift = smoothed * at_places.sum() / total
        trust = came / (came + THIN_PEOPLE)
        weight = smoothed.clip(low, high) * trust * np.maximum(1, lift / KNOWN_FOR_LIFT) ** 2
        weights.data[run] = np.exp2(np.round(np.log2(weight) * WEIGHT_STEPS) / WEIGHT_STEPS)
    return weights


def _levels(people: Ints) -> Ints:
    """Each row as fifths of its peak, rounded up."""
    peak = people.max(axis=1, keepdims=True).clip(min=1)
    return np.asarray(-(-LEVELS * people // peak), np.uint8)
