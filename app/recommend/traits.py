"""What a place's visitors, taken together, say about it."""

from dataclasses import dataclass

import numpy as np

from app.arrays import Floats, Ints
from app.recommend.histories import Histories
from app.recommend.matrices import entry_rows, tally

_PERIODS = 32
_MIN_IN_VOGUE = 3
_PRIOR_VISITORS = 4.0  # who behave like everybody, so that a few real ones say little


@dataclass(frozen=True)
class Traits:
    guests: Floats
    """How many of each place's visitors spend most of their time in another city."""

    devotion: Floats
    """The mean logarithm of its visitors' visits."""

    effort: Floats
    """The mean effort that they made to get there."""

    period_starts: Floats
    """Times that cut the install's visits into equal parts."""

    vogue: Floats
    """[place, period]: the share of its visitors who found it about then, over the usual share."""

    def periods(self, times: Floats) -> Ints:
        return np.searchsorted(self.period_starts, times)


def fit_traits(histories: Histories, min_people: int) -> Traits:
    places, ratings, spots = histories.places, histories.ratings, histories.spots
    people, city = entry_rows(ratings), places.city[ratings.indices]
    visitors = np.bincount(ratings.indices, minlength=len(places))

    def total(values: Floats) -> Floats:
        return np.bincount(ratings.indices, values, len(places)).astype(np.float32)

    def mean(values: Floats) -> Floats:
        usual = float(values.sum()) / max(len(values), 1)
        return (total(values) + _PRIOR_VISITORS * usual) / (visitors + _PRIOR_VISITORS)

    home = tally(people, city, 1.0, (ratings.shape[0], places.city_count + 1)).argmax(axis=1)
    times = np.sort(spots["first"])
    starts = times[np.arange(1, _PERIODS) * len(times) // _PERIODS] if len(times) else times
    period = np.searchsorted(starts, spots["first"])
    found = tally(spots["place"], period, 1.0, (len(places), _PERIODS)).toarray()
    return Traits(
        guests=total((city != home[people]) * 1.0),
        devotion=mean(np.log(ratings.data)),
        effort=mean(histories.by_place(spots["effort"]).data),
        period_starts=starts,
        vogue=_vogue(found, max(min_people, _MIN_IN_VOGUE)),
    )


def _vogue(found: Floats, min_people: int) -> Floats:
    """Each period is widened until it holds `min_people` of the place's visitors, which steadies
    the figure and keeps one person's dates from showing in it. With too few, it is 1 throughout."""
    everywhere = found.sum(axis=0) + 1
    visitors = np.maximum(found.sum(axis=1, keepdims=True), 1)
    vogue = np.ones_like(found)
    apart = np.abs(np.subtract.outer(np.arange(_PERIODS), np.arange(_PERIODS)))
    for reach in range(_PERIODS, 0, -1):
        window = (apart <= reach).astype(np.float32)
        people, usual = found @ window, everywhere @ window / everywhere.sum()
        np.copyto(vogue, people / visitors / usual, where=people >= min_people)
    return vogue
