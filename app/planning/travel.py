"""The chapter's location-interest graph: stays, interest, and the time between any two spots."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import cdist

from app.arrays import Bools, Floats, Ints
from app.geo import Position, distance_m, to_cartesian
from app.mining.frames import PLACE_LEVEL
from app.mining.interest import Ranking
from app.mining.moves import Moves
from app.mining.rules import Rules
from app.planning import search
from app.planning.durations import stay_minutes
from app.planning.legs import BRISK_M_PER_MINUTE
from app.planning.likelihood import Likelihood, fit_likelihood
from app.planning.pace import CHOICES, Choice, Pace, fit_pace, under_each_choice
from app.planning.query import NOWHERE, Leg, Spot

_IS_PLACE = (pl.col("level") == PLACE_LEVEL) & (pl.col("visitors") > 0)
_ROUNDED_M = 50  # an observed path's length, so that it matches no one recording


@dataclass(frozen=True)
class TravelModel:
    """Arrays run over all location rows. Everything here is fit to publish."""

    lon: Floats
    lat: Floats
    radius_m: Floats
    places: int  # the mined places come first
    namesake: Ints  # the first row with the same name
    stay: Ints  # minutes
    interest: Floats
    pace: Pace
    observed: pl.DataFrame  # choice, source, target; the median minutes, path_m; the usual mode
    popularity: sparse.csr_array  # the score of each move between places (Equation 9.8)
    likelihood: Likelihood

    def warm(self) -> None:
        search.warm()
        self.nearest(Position(0, 0))
        self._observed_minutes  # noqa: B018
        self._observed_legs  # noqa: B018
        self.longest_observed_m  # noqa: B018

    def spot(self, row: int) -> Spot:
        return Spot(Position(float(self.lon[row]), float(self.lat[row])), row)

    def nearest(self, position: Position) -> tuple[int, float]:
        """The nearest place's row and its distance in metres."""
        if not self.places:
            return NOWHERE, np.inf
        metres = cdist(_points([position]), self.points[: self.places])[0]
        return int(metres.argmin()), float(metres.min())

    def spot_at(self, position: Position) -> Spot:
        """The position, and the place that it lies in if there is one."""
        row, metres = self.nearest(position)
        return Spot(position, row if row >= 0 and metres <= self.radius_m[row] else NOWHERE)

    def nodes(self, ends: Sequence[Spot], rows: Ints) -> tuple[Ints, Floats]:
        """The row and earth-centred point of each end, then of each of `rows`."""
        every_row = np.concatenate([[end.row for end in ends], rows]).astype(np.int64)
        return every_row, np.vstack([_points([end.position for end in ends]), self.points[rows]])

    def observed_minutes(self, origins: Ints, targets: Ints, choice: Choice) -> Ints:
        """At [origin, target]; 0 where too few people made the move."""
        return block(self._observed_minutes[choice], origins, targets)

    def leg(self, origin: Spot, target: Spot, choice: Choice, minutes: int) -> Leg:
        """Describe a way that takes `minutes`, by observation or by estimate."""
        direct_m = float(distance_m(*origin.position, *target.position))
        if seen := self._observed_legs.get((choice, origin.row, target.row)):
            _, path_m, mode = seen
            return Leg(origin, target, minutes, round(max(path_m, direct_m)), mode, "observed")
        path_m, mode = round(direct_m * self.pace.winding), self.pace.mode(direct_m, choice)
        return Leg(origin, target, minutes, path_m, mode, "estimated")

    @cached_property
    def points(self) -> Floats:
        return to_cartesian(self.lon, self.lat)

    @cached_property
    def longest_observed_m(self) -> float:
        """The straight line of the longest timed move, from anywhere within its two places."""
        source, target = (self.observed[end].to_numpy() for end in ("source", "target"))
        metres = np.linalg.norm(self.points[source] - self.points[target], axis=1)
        return float(np.max(metres + self.radius_m[source] + self.radius_m[target], initial=0))

    @cached_property
    def _observed_minutes(self) -> dict[Choice, sparse.csr_array]:
        moves = {choice: self.observed.filter(choice=choice) for choice in CHOICES}
        return {
            choice: _moves_matrix(self.places, *part["minutes", "source", "target"].to_numpy().T)
            for choice, part in moves.items()
        }

    @cached_property
    def _observed_legs(self) -> dict[tuple[str, int, int], tuple[Any, ...]]:
        return self.observed.rows_by_key(["choice", "source", "target"], unique=True)


def fit_travel(
    locations: pl.DataFrame,
    history: pl.DataFrame,
    legs: pl.DataFrame,
    ranking: Ranking,
    moves: Moves,
    rules: Rules,
) -> TravelModel:
    """Build the graph. `legs` are LEGS with a `user`, none of them in that person's private zones.

    All legs teach the pace, which holds no position. Only those between public stays time a move.
    """
    places = locations.select(_IS_PLACE).to_series().to_numpy()
    count, between_places = int(places.sum()), places[moves.source]
    legs = timed_legs(legs)
    name = pl.col("name").str.to_lowercase()
    namesake = pl.when(name.is_null()).then("index").otherwise(pl.first("index").over(name))
    source, target = moves.source[between_places], moves.target[between_places]
    return TravelModel(
        lon=locations["lon"].to_numpy(),
        lat=locations["lat"].to_numpy(),
        radius_m=locations["radius_m"].to_numpy(),
        places=count,
        namesake=locations.with_row_index().select(namesake).to_series().to_numpy(),
        stay=stay_minutes(locations),
        interest=pl.Series(ranking.interest[0]).round_sig_figs(rules.digits).to_numpy(),
        pace=fit_pace(legs, rules.min_visitors),
        observed=_observed(_public(legs, history), rules.min_travellers),
        popularity=_moves_matrix(count, moves.score[0, between_places], source, target),
        likelihood=fit_likelihood(locations.head(count), history, rules.min_travellers),
    )


def sights(locations: pl.DataFrame) -> Bools:
    """The rows that may be suggested as stops: mined places that are neither hubs nor lodging."""
    return locations.select(_IS_PLACE & pl.col("role").eq_missing("sight")).to_series().to_numpy()


def timed_legs(legs: pl.DataFrame) -> pl.DataFrame:
    """The legs with their `minutes`. A recording filed under several people counts once."""
    return (
        legs.sort("user", "depart")
        .unique(["depart", "arrive", "path_m"], keep="first", maintain_order=True)
        .with_columns(minutes=(pl.col("arrive") - pl.col("depart")) / 60)
    )


def _public(legs: pl.DataFrame, history: pl.DataFrame) -> pl.DataFrame:
    """The legs between two places, with their `source` and `target`.

    Stays at home, at work and overnight are not in the history, so their legs drop out.
    """
    stays = history.filter(pl.col("leave") > pl.col("arrive")).drop_nulls("location")
    left = stays.select("user", depart=pl.col("leave").round(), source="location")
    reached = stays.select("user", pl.col("arrive").round(), target="location")
    return (
        legs.with_columns(pl.col("user").cast(pl.Int32), pl.col("depart", "arrive").round())
        .join(left, on=["user", "depart"])
        .join(reached, on=["user", "arrive"])
    )


def _observed(legs: pl.DataFrame, min_people: int) -> pl.DataFrame:
    """Medians of each person's medians, so that a commuter counts once."""
    move = ["choice", "source", "target"]
    typical = pl.col("minutes", "path_m").median(), pl.col("mode").mode().max()
    frequent = pl.len().over("source", "target") >= min_people
    brisk = pl.col("path_m") / pl.col("mode").replace_strict(
        BRISK_M_PER_MINUTE, return_dtype=pl.Float64
    )
    legs = legs.with_columns(path_m=pl.max_horizontal("path_m", "direct_m"))
    return (
        under_each_choice(legs.filter(pl.col("source") != pl.col("target"), frequent))
        .group_by(*move, "user")
        .agg(*typical)
        .group_by(move)
        .agg(*typical, people=pl.len())
        .filter(pl.col("people") >= min_people)
        .select(
            *move,
            pl.max_horizontal("minutes", brisk).round().clip(1).cast(pl.Int32),
            (pl.col("path_m") / _ROUNDED_M).round() * _ROUNDED_M,
            "mode",
        )
        .sort(move)
    )


def whole_minutes(minutes: Floats) -> Ints:
    """To the nearest, but any way at all takes one. Whole minutes make totals add up exactly."""
    return np.asarray(np.maximum(np.rint(minutes), minutes > 0), np.int32)


def block(moves: sparse.csr_array, origins: Ints, targets: Ints) -> NDArray[Any]:
    """The dense block between rows, with zeros for those that are no mined place."""
    last = moves.shape[0] - 1
    return np.asarray(moves[np.minimum(origins, last)][:, np.minimum(targets, last)].toarray())


def _moves_matrix(
    places: int, values: NDArray[Any], source: Ints, target: Ints
) -> sparse.csr_array:
    """Its last row and column are empty, and stand for NOWHERE."""
    return sparse.csr_array((values, (source, target)), (places + 1, places + 1))


def _points(positions: Sequence[Position]) -> Floats:
    return to_cartesian(*np.array(positions, np.float64).T)
