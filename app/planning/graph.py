"""The part of the location-interest graph that one query can use, as a search problem."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, timedelta
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from app.arrays import Floats, Ints
from app.planning.hours import Hours
from app.planning.pace import KNOTS_M
from app.planning.query import MAX_STOPS, Leg, Query, Scores, Spot, Stop, Trip
from app.planning.search import DESTINATION, NEVER, Problem
from app.planning.travel import TravelModel, block, whole_minutes


@dataclass(frozen=True)
class Routed:
    """What a router has said so far."""

    legs: Mapping[tuple[Spot, Spot], Leg] = field(default_factory=dict)
    stretch: float = 1.0  # its times over the estimates, which is expected of other legs too


class Graph(NamedTuple):
    rows: Ints  # of each node
    problem: Problem
    popularity: Floats  # [from, to]


@dataclass(frozen=True)
class Terrain:
    """The travel model as one query sees it.

    A trip that must arrive by some time is planned backwards: START is then its destination, and
    minutes count into the past.
    """

    travel: TravelModel
    query: Query
    hours: Hours
    routed: Routed

    @property
    def ends(self) -> list[Spot]:
        ends = [self.query.start, self.query.destination]
        return ends[::-1] if self.query.arriving else ends

    def within_reach(self, rows: Ints) -> Ints:
        """Quickly drops the rows that are surely too far to visit, such as other cities'."""
        _, ends = self.travel.nodes(self.ends, rows[:0])
        apart_m = np.linalg.norm(ends[0] - ends[1])
        least = self._estimates(KNOTS_M) + self._estimates(np.maximum(KNOTS_M - apart_m, 0))
        estimated_m = KNOTS_M.min(initial=np.inf, where=least > self.query.duration_minutes)
        reach_m = max(estimated_m, self.travel.longest_observed_m + apart_m)
        return rows.compress(cdist(ends[:1], self.travel.points)[0][rows] <= reach_m)

    def access_minutes(self, rows: Ints) -> tuple[Ints, Ints]:
        """From START to each row, and from each row to DESTINATION."""
        every_row, points = self.travel.nodes([self.query.start, self.query.destination], rows)
        estimates = self._estimates(cdist(points[:2], points[2:]))
        observed, mode = self.travel.observed_minutes, self.query.mode
        seen = np.vstack(
            [observed(every_row[:1], rows, mode), observed(rows, every_row[1:2], mode).T]
        )
        there, back = np.where(seen > 0, seen, estimates)
        return (back, there) if self.query.arriving else (there, back)

    def minutes_alone(self, rows: Ints, there: Ints, back: Ints, horizon: int) -> Ints:
        """The length of the trip that stops at each row and nowhere else, waiting included."""
        opens, closes = self._windows(rows, horizon)
        begin = np.where(there[:, None] <= closes, np.maximum(there[:, None], opens), NEVER)
        return np.asarray(begin.min(axis=1) + self.travel.stay[rows] + back)

    def graph(self, optional: Ints, budget: int) -> Graph:
        """The ends, the stops that the query includes, and the `optional` rows."""
        query = self.query
        stops = np.concatenate([query.include, optional]).astype(np.int64)
        rows, points = self.travel.nodes(self.ends, stops)
        seen = self.travel.observed_minutes(rows, rows, query.mode)
        minutes = np.where(seen > 0, seen, squareform(self._estimates(pdist(points))))
        if self.routed.legs:
            self._put_routed(minutes, [self._spot(rows, node) for node in range(len(rows))])
        popularity = block(self.travel.popularity, rows, rows)
        if query.arriving:
            minutes, popularity = minutes.T, popularity.T

        opens, closes = self._windows(stops, budget)
        ends = np.zeros((2, opens.shape[1]), np.int32)
        problem = Problem(
            minutes=np.ascontiguousarray(minutes, np.int32),
            stay=np.concatenate([ends[:, 0], self.travel.stay[stops]]),
            opens=np.vstack([ends, opens]),
            closes=np.vstack([ends + NEVER, closes]),
            budget=budget,
            required=len(query.include),
            fewest=query.stops or 0,
            most=min(MAX_STOPS if query.stops is None else query.stops, len(stops)),
        )
        return Graph(rows, problem, popularity)

    def trip(self, graph: Graph, path: Ints, elapsed: int, scores: Scores) -> Trip:
        """The timetable of a path, in the order of travel."""
        nodes = [*path[path != DESTINATION].tolist(), DESTINATION]
        order = -1 if self.query.arriving else 1
        ways = graph.problem.minutes[nodes[:-1], nodes[1:]].tolist()[::order]
        spots = [self._spot(graph.rows, node) for node in nodes[::order]]
        legs = [
            self.routed.legs.get(ends) or self.travel.leg(*ends, self.query.mode, minutes)
            for ends, minutes in zip(pairwise(spots), ways, strict=True)
        ]
        depart_at = self.query.clock and self.query.clock.astimezone(UTC)
        if depart_at and self.query.arriving:
            depart_at -= timedelta(minutes=elapsed)

        rows = graph.rows[nodes[::order][1:-1]]
        stays = self.travel.stay[rows]
        opens, closes = self.hours.windows(rows, stays, depart_at, elapsed)
        stops, minute = [], 0
        for index, (row, stay) in enumerate(zip(rows.tolist(), stays.tolist(), strict=True)):
            minute += ways[index]
            wait = max(int(opens[index, np.argmax(minute <= closes[index])]) - minute, 0)
            stops.append(Stop(row, minute, wait, stay))
            minute += wait + stay
        return Trip(depart_at, stops, legs, scores)

    def _windows(self, rows: Ints, horizon: int) -> tuple[Ints, Ints]:
        stays, query = self.travel.stay[rows], self.query
        return self.hours.windows(rows, stays, query.clock, horizon, backwards=query.arriving)

    def _estimates(self, direct_m: Floats) -> Ints:
        minutes = self.travel.pace.estimate(direct_m, self.query.mode) * self.routed.stretch
        return whole_minutes(minutes)

    def _spot(self, rows: Ints, node: int) -> Spot:
        return self.ends[node] if node <= DESTINATION else self.travel.spot(int(rows[node]))

    def _put_routed(self, minutes: Ints, spots: list[Spot]) -> None:
        nodes = defaultdict(list)  # a round trip has one spot at both ends
        for node, spot in enumerate(spots):
            nodes[spot].append(node)
        for (origin, target), leg in self.routed.legs.items():
            for cell in product(nodes[origin], nodes[target]):
                minutes[cell] = leg.minutes
