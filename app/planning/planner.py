"""The chapter's three steps (section 9.2.2): verify a query, find candidates, rank them."""

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
from scipy.spatial.distance import cdist

from app.arrays import Floats, Ints
from app.errors import InvalidInput
from app.planning import ranking
from app.planning.graph import Graph, Routed, Terrain
from app.planning.hours import Hours
from app.planning.query import MAX_MINUTES, NOWHERE, Query, Spot, Trip
from app.planning.search import DESTINATION, NEVER, START, Routes, search
from app.planning.travel import TravelModel

MAX_CANDIDATES = 300
CHOICE = 3  # the places worth a visit are the best ones, enough of them to fill this many trips
NEAR_M = 1000  # an end takes after the nearest place, if that is within this distance
MAX_SEARCHES = 5

# Trial insertions for each node of the graph, and at least.
_WORK_PER_NODE, _LEAST_WORK = 30_000, 1_500_000
_ENDLESS = NEVER // 2  # a budget in which one could walk round the world
_DIRECT = np.array([START, DESTINATION])
_NO_ROWS = np.array([], np.int64)


@dataclass(frozen=True)
class Planner:
    travel: TravelModel
    hours: Hours
    query: Query
    liking: Floats
    """For each row, what its interest is multiplied by. 0 keeps it from being suggested."""

    def plan(self) -> list[Trip]:
        """The best trips, or InvalidInput with the reason why there is none."""
        return self.verified(self.propose(Routed()))

    def propose(self, routed: Routed) -> list[Trip]:
        """The best trips that fit or, if none does, the quickest that meets all else."""
        terrain = Terrain(self.travel, self.query, self.hours, routed)
        rows = terrain.within_reach(self._eligible())
        there, back = terrain.access_minutes(rows)
        candidates = self._candidates(terrain, rows, there, back)
        if trips := self._best(terrain, candidates, _NO_ROWS):
            return trips
        quickest = self.quickest(routed)
        if not self.fits(quickest):
            return [quickest]
        return self._best(terrain, candidates, self._stop_rows(quickest))

    def quickest(self, routed: Routed) -> Trip:
        """The least that meets the query. It ignores the budget, so its length is enough."""
        query, rows = self.query, self._eligible()
        terrain = Terrain(self.travel, query, self.hours, routed)
        there, back = terrain.access_minutes(rows)
        stops = query.stops or len(query.include)
        free = stops - len(query.include)
        near = _smallest(there + self.travel.stay[rows] + back, MAX_CANDIDATES if free else 0)
        alone = terrain.minutes_alone(rows[near], there[near], back[near], MAX_MINUTES)
        optional = rows[near[np.argsort(alone, kind="stable")[: 30 + 2 * free]]]
        graph = replace(terrain, query=replace(query, stops=stops)).graph(optional, _ENDLESS)
        found = search(graph.problem, np.zeros(len(graph.rows)), _DIRECT, _LEAST_WORK)
        return self._shortest(terrain, graph, [found])

    def retime(self, trips: list[Trip], routed: Routed) -> list[Trip]:
        """The best of these trips that still fit with the routed legs, or else the quickest."""
        terrain = Terrain(self.travel, self.query, self.hours, routed)
        orders = [self._stop_rows(trip) for trip in trips]
        optional = np.setdiff1d(np.concatenate(orders), self.query.include)
        graph = terrain.graph(optional, _ENDLESS)
        nothing = np.zeros(len(graph.rows))
        timed = [search(graph.problem, nothing, _path(graph, rows), work=1) for rows in orders]
        budget = self.query.duration_minutes
        if not (fitting := [routes for routes in timed if (routes.elapsed <= budget).any()]):
            return [self._shortest(terrain, graph, timed)]
        graph = graph._replace(problem=graph.problem._replace(budget=budget))
        return self._ranked(terrain, graph, fitting)

    def fits(self, trip: Trip) -> bool:
        return self._minutes_needed(trip) <= self.query.duration_minutes

    def verified(self, trips: list[Trip]) -> list[Trip]:
        """The trips, unless they are only the proof that there is too little time."""
        if self.fits(trips[0]):
            return trips
        needed, stops = self._minutes_needed(trips[0]), len(trips[0].stops)
        way = f"The quickest trip with {'this stop' if stops == 1 else f'these {stops} stops'}"
        hours = (
            ", given the opening hours,"
            if needed > trips[0].total_minutes - trips[0].wait_minutes
            else ""
        )
        raise InvalidInput(
            f"{way if stops else 'The direct way'}{hours} takes {needed} minutes, "
            f"but duration_minutes is {self.query.duration_minutes}.",
            minimum_minutes=needed,
        )

    def _eligible(self) -> Ints:
        """The rows that may be suggested: those that are liked, and not already on the trip."""
        query = self.query
        allowed = self.liking > 0
        allowed[query.taken] = False
        rows = np.flatnonzero(allowed)
        if query.stops is not None and query.stops > len(rows) + len(query.include):
            raise InvalidInput(
                f"stops is {query.stops}, but the number of locations that could be stops is "
                f"{len(rows) + len(query.include)}."
            )
        return rows

    def _candidates(self, terrain: Terrain, rows: Ints, there: Ints, back: Ints) -> Ints:
        """The rows that the search gets, best first. Each would fit if it were the only stop."""
        budget, stay = self.query.duration_minutes, self.travel.stay
        near = np.flatnonzero(there + stay[rows] + back <= budget)
        prize = self._prize(rows[near])
        promise = prize / np.sqrt((there + stay[rows] + back)[near])
        best = _smallest(-promise, MAX_CANDIDATES)
        best = best[np.argsort(-prize[best], kind="stable")]
        near = near[best]
        rows = rows[near]
        rows = rows[terrain.minutes_alone(rows, there[near], back[near], budget) <= budget]
        if self.query.objective == "interest":
            return rows
        if self.query.objective == "balanced":
            # Check-ins often list one sight under several ids.
            taken = self.query.taken
            _, firsts = np.unique(self.travel.namesake[[*taken, *rows]], return_index=True)
            rows = rows[np.sort(firsts[firsts >= len(taken)]) - len(taken)]
        # The chapter's STR rewards a stay anywhere, and so fills a day with one shopping street.
        worth_a_visit = np.searchsorted(stay[rows].cumsum(), CHOICE * budget) + 1
        return rows[: max(int(worth_a_visit), CHOICE * (self.query.stops or 0))]

    def _best(self, terrain: Terrain, candidates: Ints, first: Ints) -> list[Trip]:
        """Search from the trip through the rows `first`, then again away from what was found."""
        query = self.query
        extra = np.setdiff1d(first, [*candidates, *query.include])
        graph = terrain.graph(np.concatenate([candidates, extra]), query.duration_minutes)
        problem, path, prize = graph.problem, _path(graph, first), self._node_prizes(graph)
        work = max(_WORK_PER_NODE * len(prize), _LEAST_WORK)
        found = [search(problem, prize, path, work)]
        if not len(found[0].paths):
            return []
        if query.objective == "balanced":
            # Near a full day, ED grows about as interest and time at stops do, each as a ratio.
            most = prize[found[0].paths].sum(axis=1).max()
            prize = prize / (most or 1.0) + problem.stay / problem.budget
            found.append(search(problem, prize, path, work))

        for _ in range(min(query.limit, MAX_SEARCHES) - 1):
            # The best third of the last answer may come again; the rest must make way.
            paths = found[-1].paths
            last = paths[prize[paths].sum(axis=1).argmax()] if len(paths) else path
            stops = last[last >= 2 + problem.required]
            barred = stops[np.argsort(-prize[stops], kind="stable")][len(stops) // 3 :]
            prize[barred] = -np.abs(prize).max()
            found.append(search(problem, prize, _DIRECT, work // 4))
        return self._ranked(terrain, graph, found)

    def _ranked(self, terrain: Terrain, graph: Graph, found: list[Routes]) -> list[Trip]:
        pool = ranking.pool(graph, found, _at_stops(self._interest(graph.rows[2:])))
        prize = None if self.query.objective == "balanced" else self._node_prizes(graph)
        return [
            terrain.trip(graph, pool.paths[route], int(pool.elapsed[route]), pool.scores_of(route))
            for route in ranking.choose(pool, graph, prize, self.query.limit)
        ]

    def _shortest(self, terrain: Terrain, graph: Graph, found: list[Routes]) -> Trip:
        if not any(len(routes.paths) for routes in found):
            raise InvalidInput(
                "The stops cannot all be reached while they are open, even in a week."
            )
        pool = ranking.pool(graph, found, np.zeros(len(graph.rows)))
        return terrain.trip(graph, pool.paths[0], int(pool.elapsed[0]), pool.scores_of(0))

    def _minutes_needed(self, trip: Trip) -> int:
        if self.query.arriving and self.query.clock and trip.depart_at:
            return (self.query.clock - trip.depart_at) // timedelta(minutes=1)
        return trip.total_minutes

    def _stop_rows(self, trip: Trip) -> Ints:
        """In the order of the search."""
        rows = np.array([stop.row for stop in trip.stops], np.int64)
        return rows[::-1] if self.query.arriving else rows

    def _interest(self, rows: Ints) -> Floats:
        return self.travel.interest[rows] * self.liking[rows]

    def _node_prizes(self, graph: Graph) -> Floats:
        return _at_stops(self._prize(graph.rows[2:]))

    def _prize(self, rows: Ints) -> Floats:
        """What the objective gains by a stop at each row."""
        query, travel = self.query, self.travel
        if query.objective != "popular":
            return self._interest(rows)
        mined = rows < travel.places
        ends = [query.start, query.destination]
        _, points = travel.nodes(ends, rows[mined])
        metres = cdist(points[:2], points)
        anchors = np.array([row for end in ends if (row := self._anchor(end)) != NOWHERE], np.int64)
        stops = query.stops or max(query.duration_minutes // 90, 1)
        odds = np.zeros(len(rows))
        odds[mined] = travel.likelihood.odds(
            anchors, rows[mined], metres[:, 2:].sum(axis=0), metres[0, 1], stops
        )
        return odds * self.liking[rows]

    def _anchor(self, end: Spot) -> int:
        if 0 <= end.row < self.travel.places:
            return end.row
        row, metres = self.travel.nearest(end.position)
        return row if metres <= NEAR_M else NOWHERE


def _path(graph: Graph, rows: Ints) -> Ints:
    node_of = {row: node for node, row in enumerate(graph.rows.tolist()) if node > DESTINATION}
    return np.array([START, *(node_of[row] for row in rows.tolist()), DESTINATION])


def _at_stops(values: Floats) -> Floats:
    """A value for each node, from those of the stops."""
    return np.concatenate([[0.0, 0.0], values])


def _smallest(values: Floats | Ints, count: int) -> Ints:
    """Where the `count` smallest values are, in rising order of position."""
    return (
        np.sort(np.argpartition(values, count)[:count])
        if count < len(values)
        else np.arange(len(values))
    )
