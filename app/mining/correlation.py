"""Directed correlation between locations (equation 9.21)."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from app.arrays import Floats, Ints, kernel
from app.mining.interest import Ranking
from app.mining.levels import on_each_level
from app.mining.rules import Rules

KEPT = 50  # for each location, each way
MAX_STEPS = 12  # visits further apart in a trip would count less than 1/2000 of neighbours


@dataclass(frozen=True)
class Correlations:
    """Each location's strongest correlations with others on its level, over location rows."""

    following: sparse.csr_array
    """[a, b] is Cor(a, b): people go to b after a."""

    preceding: sparse.csr_array
    """[b, a] is Cor(a, b): people came to b from a."""


def correlate(
    locations: pl.DataFrame, history: pl.DataFrame, ranking: Ranking, rules: Rules
) -> Correlations:
    """Cor(a, b): over the users who went to a before b, their experience, halved for each
    location between the two. Each user counts once, by the trip with fewest locations between.

    A pair needs `rules.min_visitors` users who took it in that order.
    """
    experience = ranking.user_weights.filter(pl.col("region") == -1).select("user", "experience")
    visits = (
        history.select("user", "trip", "location")
        .join(experience, on="user", how="left", maintain_order="left")
        .with_columns(pl.col("experience").fill_null(strategy="min").fill_null(1).cast(pl.Float64))
    )
    found = pl.concat(
        _pairs(on, locations.height, rules) for on in on_each_level(locations, visits)
    )
    return Correlations(
        following=_strongest(found, "source", "target", locations.height),
        preceding=_strongest(found, "target", "source", locations.height),
    )


def _pairs(visits: pl.DataFrame, count: int, rules: Rules) -> pl.DataFrame:
    moved = (pl.col("trip").diff() != 0) | (pl.col("location").diff() != 0)
    visits = visits.filter(moved.fill_null(True))
    by_location = visits.select(pl.arg_sort_by("location", maintain_order=True)).to_series()
    source, target, score = _sum_pairs(
        by_location.to_numpy(writable=True),
        visits["user"].to_numpy(writable=True),
        visits["trip"].to_numpy(writable=True),
        visits["location"].to_numpy(writable=True),
        visits["experience"].to_numpy(writable=True),
        count,
        rules.min_visitors,
    )
    return pl.DataFrame({"source": source, "target": target, "score": score})


def _strongest(pairs: pl.DataFrame, row: str, column: str, count: int) -> sparse.csr_array:
    kept = pairs.filter(pl.col("score").rank("ordinal", descending=True).over(row) <= KEPT)
    cells = kept[row].to_numpy(), kept[column].to_numpy()
    return sparse.csr_array((kept["score"].to_numpy(), cells), shape=(count, count))


@kernel
def _sum_pairs(
    by_location: Ints,
    user: Ints,
    trip: Ints,
    location: Ints,
    experience: Floats,
    count: int,
    min_people: int,
) -> tuple[Ints, Ints, Floats]:
    """Sum one source at a time, so that pairs with too few people never take up memory."""
    sources, targets, scores = [], [], []
    score = np.zeros(count)
    people = np.zeros(count, np.int32)
    last_user = np.zeros(count, np.int32)
    user_share = np.zeros(count)  # what `last_user` has added to `score`
    reached = []
    for position, visit in enumerate(by_location):
        source = location[visit]
        share = experience[visit]
        for later in range(visit + 1, min(visit + 1 + MAX_STEPS, len(trip))):
            if trip[later] != trip[visit]:
                break
            target = location[later]
            if not people[target]:
                reached.append(target)
            if not people[target] or last_user[target] != user[visit]:
                people[target] += 1
                last_user[target], user_share[target] = user[visit], 0.0
            if share > user_share[target]:
                score[target] += share - user_share[target]
                user_share[target] = share
            share /= 2
        if position + 1 == len(trip) or location[by_location[position + 1]] != source:
            for target in reached:
                if people[target] >= min_people and target != source:
                    sources.append(source)
                    targets.append(target)
                    scores.append(score[target])
                score[target] = people[target] = 0
            reached.clear()
    return np.array(sources), np.array(targets), np.array(scores)
