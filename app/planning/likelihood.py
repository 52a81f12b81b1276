"""Which places people take in on a day out from one place to another."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from app.arrays import Floats, Ints
from app.mining.frames import MAX_VISITS_PER_USER, weigh_visits

NIGHT_S = 8 * 3600  # a longer break ends an outing
_REACH = 8  # places further apart in an outing are not paired, which keeps the work linear
_BATCH_PEOPLE = 1 << 14

# Weights of a conditional logit; docs/methods/itineraries.md says how they were found.
_SHARE, _DETOUR, _NEXT = 0.9, -1.5, 0.25
_NEXT_DOOR_M = 200.0


def outings(history: pl.DataFrame) -> pl.DataFrame:
    """`user`, `outing` and `location`: each outing's places in order of their first visit."""
    rested = pl.col("arrive") - pl.col("leave").shift() > NIGHT_S
    begins = (rested | (pl.col("user") != pl.col("user").shift())).fill_null(True)
    place = pl.col("outing").cast(pl.Int64) * 2**32 + pl.col("location")
    return (
        history.select("user", "location", outing=begins.cum_sum())
        .drop_nulls("location")
        .filter(place.is_first_distinct())
    )


@dataclass(frozen=True)
class Likelihood:
    """Only pairs of places that enough people joined in one outing are kept."""

    share: sparse.csr_array  # of the outings to the row's place, those that took in the column's
    neighbours: sparse.csr_array  # people who went straight from either to the other
    unseen: Floats  # the share of one more outing: what any other pair has
    fame: Floats  # visitors, over those of the most visited place

    def odds(self, ends: Ints, rows: Ints, detour_m: Floats, direct_m: float, stops: int) -> Floats:
        """How likely each of `rows` is to be among the stops, up to a common factor.

        `ends` are the places at or near the two ends, as far as there are any. `detour_m` is the
        length of the way by each row. The fewer the stops, the more it matters to be on the way.
        """
        share = self.share[ends].toarray()[:, rows].sum(axis=0)
        share += self.fame[rows] * (self.unseen[ends].sum() if len(ends) else 1.0)
        detour = np.log((detour_m + _NEXT_DOOR_M) / (direct_m + _NEXT_DOOR_M))
        neighbours = np.log1p(self.neighbours[ends].toarray()[:, rows]).sum(axis=0)
        return np.asarray(share**_SHARE * np.exp((_DETOUR * detour + _NEXT * neighbours) / stops))


def fit_likelihood(locations: pl.DataFrame, history: pl.DataFrame, min_people: int) -> Likelihood:
    """`locations` are the mined places."""
    visits, count = outings(history), len(locations)
    weights = visits.select(weigh_visits("location")).to_series()
    unseen = 1 / (1 + np.bincount(visits["location"], weights, count))
    _, together = _pairs(visits, count, _REACH, min_people)
    neighbours, _ = _pairs(visits, count, 1, min_people)
    visitors = locations["visitors"].to_numpy()
    return Likelihood(
        share=sparse.csr_array(together * unseen[:, None].astype(np.float32)),
        neighbours=neighbours,
        unseen=unseen,
        fame=visitors / visitors.max(initial=1),
    )


def _pairs(
    visits: pl.DataFrame, count: int, reach: int, min_people: int
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Symmetric counts of the people, and the outings, with two places at most `reach` apart."""
    people = together = sparse.csr_array((count, count), dtype=np.float32)
    numbered = visits.with_columns(pl.col("user").rle_id())
    for _, batch in numbered.group_by(pl.col("user") // _BATCH_PEOPLE):
        user, place, outing = batch["user", "location", "outing"].cast(pl.Int64).to_numpy().T
        keys = []
        for step in range(1, reach + 1):
            first = np.flatnonzero(outing[step:] == outing[:-step])
            one, other = place[first], place[first + step]
            pair = np.minimum(one, other) * count + np.maximum(one, other)
            keys.append(pair * _BATCH_PEOPLE + user[first] % _BATCH_PEOPLE)
        distinct, repeats = np.unique(np.concatenate(keys), return_counts=True)
        repeats = np.minimum(repeats, MAX_VISITS_PER_USER)
        cells = np.divmod(distinct // _BATCH_PEOPLE, count)
        people = people + sparse.csr_array((np.ones(len(repeats), np.float32), cells), people.shape)
        together = together + sparse.csr_array((repeats.astype(np.float32), cells), people.shape)
    enough = people >= min_people
    return _both_ways(sparse.csr_array(people * enough)), _both_ways(
        sparse.csr_array(together * enough)
    )


def _both_ways(upper: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(upper + upper.T)
