"""Slices of time: the words for them, and which slices a moment falls in.

A slice picks one value, or "any", in each of three dimensions: part of the day, day, and season.
A day runs from 05:00 to 05:00, so that Saturday night includes the small hours of Sunday.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from app.arrays import Ints
from app.errors import InvalidInput

DAY_STARTS = 5
PARTS = ["morning", "afternoon", "evening", "night"]
PART_OF_HOUR = np.repeat([3, 0, 1, 2, 3], [5, 7, 5, 5, 2])  # from 00, 05, 12, 17 and 22 o'clock
DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEK = {"weekday": DAYS[:5], "weekend": DAYS[5:]}
SEASONS = ["spring", "summer", "autumn", "winter"]
WORDS = [*PARTS, *WEEK, *DAYS, *SEASONS]
_ALIASES = {"fall": "autumn"} | {f"{word}s": word for word in WORDS}


class Slice(NamedTuple):
    """None means any."""

    part: str | None = None
    day: str | None = None
    season: str | None = None

    @property
    def words(self) -> list[str]:
        return [word for word in self if word]


_DIMENSIONS = (PARTS, [*WEEK, *DAYS], SEASONS)
NUMBERS = {
    Slice(*words): number
    for number, words in enumerate(product(*([None, *words] for words in _DIMENSIONS)))
}
ANY_TIME = NUMBERS[Slice()]
FIRST_HOUR = len(NUMBERS)  # the 24 hours of the day are numbered after the slices
COUNT = FIRST_HOUR + 24


def parse(when: str) -> tuple[Slice, ...]:
    """The slices that `when` names. Words of one dimension are alternatives."""
    given = {_ALIASES.get(word, word) for word in when.lower().replace(",", " ").split()}
    if unknown := sorted(given - set(WORDS)):
        message = f"Unknown time {unknown[0]!r}. `when` lists any of: {', '.join(WORDS)}."
        raise InvalidInput(message, valid=WORDS)
    for name, days in WEEK.items():
        if name in given or given.issuperset(days):
            given = given - set(days) | {name}
    chosen: list[list[str | None]] = [[w for w in words if w in given] for words in _DIMENSIONS]
    return tuple(Slice(*words) for words in product(*(words or [None] for words in chosen)))


def memberships() -> Ints:
    """[season, hour since Monday 00:00]: the numbers of its hour and of every slice it is in."""

    def numbers(season: str, hour: int) -> list[int]:
        day = DAYS[(hour - DAY_STARTS) // 24 % 7]
        half = next(name for name, days in WEEK.items() if day in days)
        words = product((None, PARTS[PART_OF_HOUR[hour % 24]]), (None, half, day), (None, season))
        return [FIRST_HOUR + hour % 24, *(NUMBERS[Slice(*choice)] for choice in words)]

    return np.array([[numbers(season, hour) for hour in range(7 * 24)] for season in SEASONS])
