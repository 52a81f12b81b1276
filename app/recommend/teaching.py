"""Teaching `auto` how to weigh its signals, from visits that are hidden for the purpose."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np
import polars as pl

from app.arrays import Bools, Floats, Ints
from app.recommend.auto import ABROAD_PRIORS, HOME_PRIORS, PRIORS, Blends, tabulate
from app.recommend.blend import Blend, Lesson, beats, fit_blend
from app.recommend.crowd import gather_crowd
from app.recommend.histories import Histories
from app.recommend.holdout import (
    Split,
    has_real_times,
    hide_at_random,
    hide_city,
    hide_latest,
    republished,
    travellers,
)
from app.recommend.matrices import Matrix
from app.recommend.places import Places
from app.recommend.question import Question
from app.recommend.signals import fit_signals

# At most half the people have something hidden at a time, or the signals would be too poor.
FOLDS = range(2)

_LESSONS = 6000  # people whose visits are held out, at most
_MIN_PEOPLE = 50  # with fewer, the priors are used as they are
_MIN_TRIAL = 30  # lessons, to tell whether a blend is any good
_UNDATED_VOTE = 0.3

Correlate = Callable[[pl.DataFrame], Matrix]


@dataclass(frozen=True)
class Course:
    """One fold's lessons, end to end, so that they can be stored."""

    signals: Floats
    visited: Bools
    ends: Ints
    is_abroad: Bools
    is_dated: bool

    @classmethod
    def of(cls, lessons: Sequence[tuple[bool, Lesson]], *, is_dated: bool = True) -> Course:
        nothing = np.empty((0, len(PRIORS)), np.float32)
        return cls(
            signals=np.concatenate([nothing, *(lesson.signals for _, lesson in lessons)]),
            visited=np.concatenate([np.empty(0, bool), *(lesson.visited for _, lesson in lessons)]),
            ends=np.cumsum([len(lesson.visited) for _, lesson in lessons], dtype=np.int64),
            is_abroad=np.array([is_abroad for is_abroad, _ in lessons], bool),
            is_dated=is_dated,
        )

    def lessons(self, *, abroad: bool) -> Iterator[Lesson]:
        signals, visited = np.split(self.signals, self.ends), np.split(self.visited, self.ends)
        return compress(map(Lesson, signals, visited, strict=True), self.is_abroad == abroad)


def set_course(
    fold: int, history: pl.DataFrame, places: Places, correlate: Correlate, min_people: int
) -> Course:
    """It is empty where the people are too few, or so many that the first fold has enough."""
    random = np.random.default_rng(0)
    users = random.permutation(history.drop_nulls("location")["user"].unique().sort().to_numpy())
    groups = np.array_split(users[:_LESSONS], 1 if len(users) >= 2 * _LESSONS else len(FOLDS))
    if len(users) < _MIN_PEOPLE or fold >= len(groups):
        return Course.of([])
    is_dated = has_real_times(history, users[:_LESSONS], random)
    (split,) = islice(_splits(history, groups, places, is_dated, random), fold, fold + 1)
    return Course.of(list(_lessons(split, places, correlate, min_people)), is_dated=is_dated)


def fit_blends(courses: Sequence[Course]) -> Blends:
    def lessons(*, abroad: bool) -> list[Lesson]:
        return [lesson for course in courses for lesson in course.lessons(abroad=abroad)]

    at_home = fit_blend(lessons(abroad=False), HOME_PRIORS)
    if not courses[0].is_dated:  # it only imitates the future, so the plain vote has more of a say
        at_home = replace(at_home, weights=at_home.weights + _UNDATED_VOTE * _only("promise"))
    return Blends(at_home, _fit_cautiously(lessons(abroad=True), ABROAD_PRIORS))


def _splits(
    history: pl.DataFrame,
    groups: Sequence[Ints],
    places: Places,
    is_dated: bool,
    random: np.random.Generator,
) -> Iterator[Split]:
    """For each group: up to a third have a city hidden, and the rest their latest places."""
    cities = places.cities_at(history)
    far_travelled = travellers(history, cities)
    for group in groups:
        away = group[np.isin(group, far_travelled)][: len(group) // 3]
        by_city = hide_city(history, away, cities, random)
        rest = group[~np.isin(group, away)]
        if is_dated:
            by_time = hide_latest(by_city.known, rest, random)
        else:
            by_time = hide_at_random(by_city.known, rest, places.ancestors[-2], random)
        yield Split(by_time.known, pl.concat([by_city.hidden, by_time.hidden]))


def _lessons(
    split: Split, places: Places, correlate: Correlate, min_people: int
) -> Iterator[tuple[bool, Lesson]]:
    """Each person's lesson, from signals fitted without what is hidden, and if it is abroad."""
    known = republished(split.known, min_people)
    histories = Histories(known, places)
    crowd = gather_crowd(histories, min_people)
    signals = fit_signals(histories, correlate(known), min_people)
    for user, city, targets in split.by_person():
        profile = histories.profile(user)
        allowed = places.is_sight & (crowd.visitors > 0)
        if city is not None:
            allowed &= places.city == city
        allowed[profile.places] = False
        if allowed[targets].any() and len(profile.spots):
            question = Question(profile, allowed, crowd.users != user, places, crowd)
            rows, table = tabulate(signals, question)
            if (visited := np.isin(rows, targets)).any():
                yield question.is_abroad, Lesson(table, visited)


def _fit_cautiously(lessons: list[Lesson], priors: Floats) -> Blend:
    """In a strange city popularity is hard to beat: where everyone sees the same sights, any
    personal touch is noise. So a blend taught on half the lessons must beat it on the rest."""
    if len(lessons) >= _MIN_TRIAL:
        popularity = fit_blend([], _only("fame"))
        if not beats(fit_blend(lessons[::2], priors), popularity, lessons[1::2]):
            return popularity
    return fit_blend(lessons, priors)


def _only(signal: str) -> Floats:
    return np.array([name == signal for name in PRIORS], np.float32)
