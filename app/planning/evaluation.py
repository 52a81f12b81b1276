"""How near planned trips come to the outings that held-out people really made."""

from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from itertools import combinations
from typing import NamedTuple, get_args

import numpy as np
import polars as pl

from app.arrays import Bools
from app.errors import InvalidInput
from app.mining.interest import rank
from app.mining.moves import find_moves
from app.mining.rules import Rules
from app.planning.hours import NO_HOURS
from app.planning.legs import LEGS
from app.planning.likelihood import outings
from app.planning.planner import Planner
from app.planning.query import MAX_MINUTES, MAX_STOPS, Objective, Query
from app.planning.travel import TravelModel, fit_travel, sights

FOLDS = 5
MAX_TRIPS = 500


class Agreement(NamedTuple):
    """The measures of Chen, Ong and Xie (CIKM 2016), and one that gives the ends no credit."""

    f1: float
    pairs_f1: float
    f1_without_ends: float


def agreement(truth: Sequence[int], planned: Sequence[int]) -> Agreement:
    """Compare two trips, ends included. Pairs are ordered, and need not be adjacent."""
    pairs = (set(combinations(trip, 2)) for trip in (truth, planned))
    return Agreement(
        _f1(set(truth), set(planned)), _f1(*pairs), _f1(set(truth[1:-1]), set(planned[1:-1]))
    )


def replay(
    travel: TravelModel, stops_at: Bools, truth: Sequence[int], objective: Objective
) -> Agreement:
    """Plan between the ends of a trip (as rows), with as many stops and all the time there is."""
    start, destination = travel.spot(truth[0]), travel.spot(truth[-1])
    query = Query(start, destination, MAX_MINUTES, "auto", objective, len(truth) - 2, limit=1)
    try:
        stops = Planner(travel, NO_HOURS, query, stops_at.astype(float)).plan()[0].stops
    except InvalidInput:
        stops = []
    return agreement(truth, [start.row, *(stop.row for stop in stops), destination.row])


def fit_without_tracks(locations: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> TravelModel:
    ranking = rank(locations, history, rules)
    legs = LEGS.to_frame().with_columns(user=0)
    moves = find_moves(locations, history, ranking, rules)
    return fit_travel(locations, history, legs, ranking, moves, rules)


def evaluate(locations: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """A row for each objective, over outings of three places or more, with a fifth of the people
    held out at a time. The scores are null if there is no such outing."""
    trips = (
        outings(history)
        .group_by("user", "outing", maintain_order=True)
        .agg("location")
        .filter(pl.col("location").list.len().is_between(3, MAX_STOPS + 2))
    )
    trips = trips.sample(min(len(trips), MAX_TRIPS), seed=0)
    scores: dict[Objective, list[Agreement]] = {name: [] for name in get_args(Objective)}
    fold_of, stops_at = pl.col("user") % FOLDS, sights(locations)
    for (fold,), held_out in trips.group_by(fold_of, maintain_order=True):
        known = history.filter(fold_of != fold)
        travel = fit_without_tracks(_recounted(locations, known), known, rules)
        for objective, found in scores.items():
            found += [
                replay(travel, stops_at, truth, objective)
                for truth in held_out["location"].to_list()
            ]
    rows = [
        (objective, len(found), *(np.mean(found, axis=0) if found else [None] * 3))
        for objective, found in scores.items()
    ]
    schema = {
        "method": pl.String,
        "trips": pl.Int64,
        **dict.fromkeys(Agreement._fields, pl.Float64),
    }
    return pl.DataFrame(rows, pl.Schema(schema), orient="row")


def _recounted(locations: pl.DataFrame, history: pl.DataFrame) -> pl.DataFrame:
    """Visitor counts that tell nothing of the people who are held out."""
    visited = history.select("user", "location").drop_nulls().unique()["location"]
    visitors = pl.Series(np.bincount(visited, minlength=len(locations)).clip(min=1))
    return locations.with_columns(visitors=visitors * (pl.col("visitors") > 0))


def _f1(truth: AbstractSet[object], planned: AbstractSet[object]) -> float:
    return 2 * len(truth & planned) / (len(truth) + len(planned))
