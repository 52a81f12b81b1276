"""An orienteering search: which stops, in which order, earn the most within a budget.

The chapter enumerates every path, which dies on real graphs. This is ruin and recreate under
simulated annealing: drop some stops, refill the free time greedily with a little noise, shorten
the order, and keep the result if it is not much worse. Work is counted, not timed, and the random
numbers are seeded, so one problem always gets one answer.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from app.arrays import Floats, Ints, kernel

START, DESTINATION = 0, 1
NEVER = 1 << 24  # a minute later than any other

_HEAT = 0.25  # the loss that is readily accepted at first, in prizes of an average stop
_HASTE = 0.3  # what saved time is worth at first, as a share of what used time has earned
_NOISE = 0.6
_ROUND_WORK = 1500  # the fixed cost of a round, in trial insertions


class Problem(NamedTuple):
    """Nodes are the two ends, the stops that are required, then the rest. Minutes are int32."""

    minutes: Ints  # [from, to]
    stay: Ints
    opens: Ints  # [node, window]: the first minute at which the stay may begin, in order
    closes: Ints  # and the last; an unused window opens NEVER and closes at -NEVER
    budget: int
    required: int  # how many stops are
    fewest: int  # stops, the required among them
    most: int


class Routes(NamedTuple):
    """Routes that fit, with repeats. A path holds both ends and is padded with DESTINATION."""

    paths: Ints  # [route, position]
    elapsed: Ints


def search(problem: Problem, prize: Floats, first: Ints, work: int) -> Routes:
    """The routes met on the way from the path `first` to the largest sum of prizes.

    With prizes of zero it looks for the quickest; a negative prize keeps a stop out. `work` is a
    number of trial insertions.
    """
    path = np.full(problem.most + 2, DESTINATION, np.int32)
    path[: len(first)] = first
    scaled = (prize / (np.abs(prize).max() or 1.0)).astype(np.float32)
    luck = np.random.default_rng(0)
    noise = np.exp(_NOISE * luck.uniform(-1, 1, 1024 + len(prize))).astype(np.float32)
    paths = np.empty((work // _ROUND_WORK + 2, len(path)), np.int32)
    elapsed = np.empty(len(paths), np.int32)
    inbound = np.ascontiguousarray(problem.minutes.T)
    found = _anneal(problem, inbound, scaled, noise, luck, path, work, paths, elapsed)
    return Routes(paths[:found], elapsed[:found])


def warm() -> None:
    """Compile the kernels, or load them."""
    zeros, windows = np.zeros((2, 2), np.int32), np.zeros((2, 1), np.int32)
    problem = Problem(zeros, zeros[0], windows, windows, budget=0, required=0, fewest=0, most=0)
    search(problem, np.zeros(2), np.array([START, DESTINATION]), work=1)


@kernel
def _anneal(
    problem: Problem,
    inbound: Ints,
    prize: Floats,
    noise: Floats,
    luck: Generator,
    current: Ints,
    work: int,
    paths: Ints,
    elapsed: Ints,
) -> int:
    """Fill `paths` and `elapsed` with the routes that fit, and return how many there are."""
    nodes = len(prize)
    path, appeal = current.copy(), prize.copy()
    clock = np.empty((2, len(path)), np.int32)
    spans = np.empty((3, nodes), np.int32)
    for node in range(nodes):
        spans[0, node], spans[1, node] = NEVER, -NEVER
        for window in range(problem.closes.shape[1]):
            spans[0, node] = min(spans[0, node], problem.opens[node, window])
            spans[1, node] = max(spans[1, node], problem.closes[node, window])

    found = spent = 0
    held_lacking, held_prize, held_minutes, held_stops = NEVER, 0.0, 1, 0
    while spent < work:
        cooling = 1 - spent / work
        for position in range(len(path)):
            path[position] = current[position]
        if spent:
            shift = int(luck.random() * (len(noise) - nodes))
            for node in range(nodes):
                appeal[node] = (prize[node] + np.float32(1e-12)) * noise[shift + node]
            for node in range(2, 2 + problem.required):
                appeal[node] = 1e12 * noise[shift + node]
            # A wild card goes in first, so that the search can move to another part of town.
            wild = 2 + int(luck.random() ** 2 * (nodes - 2))
            if luck.random() < 0.3 and 2 + problem.required <= wild < nodes and prize[wild] >= 0:
                appeal[wild] = 1e6
            _ruin(path, appeal, luck)
            # Rank by prize for the time, by prize alone, or by something between.
            patience = np.float32(1 + 200 * luck.random() ** 4)
            # Now and then stops go in anywhere: opening hours can make a detour the best order.
            whim = noise[shift:] if luck.random() < 0.2 else noise[:0]
            spent += _refill(problem, inbound, appeal, patience, whim, path, clock, spans)
            if _shorten(problem, path, clock):
                spent += _refill(problem, inbound, appeal, patience, whim, path, clock, spans)
        spent += _ROUND_WORK

        stops, minutes = _size(path) - 2, _time(problem, path, clock)
        earned, lacking = 0.0, problem.required + max(problem.fewest - stops, 0)
        for position in range(1, stops + 1):
            earned += prize[path[position]]
            lacking -= path[position] < 2 + problem.required
        if minutes > problem.budget:
            continue
        if not lacking:
            for position in range(len(path)):
                paths[found, position] = path[position]
            elapsed[found] = minutes
            found += 1

        worth = abs(held_prize) + 1e-9
        gain = earned - held_prize + _HASTE * cooling * worth * (1 - minutes / held_minutes)
        tolerance = _HEAT * cooling * worth / max(held_stops, 1) * (1.0 if held_prize else 0.1)
        if lacking < held_lacking or (
            lacking == held_lacking and gain >= tolerance * np.log(1 - luck.random())
        ):
            current, path = path, current
            held_lacking, held_prize, held_stops = lacking, earned, stops
            held_minutes = max(minutes, 1)
    return found


@kernel
def _ruin(path: Ints, appeal: Floats, luck: Generator) -> None:
    """Drop a run of stops, or scattered ones. One of them may not come back at once."""
    stops = _size(path) - 2
    dropped = 1 + int(luck.random() ** 2 * stops)
    run = luck.random() < 0.5
    first = 1 + int(luck.random() * (stops - dropped + 1))
    kept, ban = 1, luck.random() < 0.5
    for position in range(1, stops + 1):
        node, path[position] = path[position], DESTINATION
        if first <= position < first + dropped if run else luck.random() * stops < dropped:
            if ban and luck.random() * dropped < 1:
                appeal[node] *= 1e-3
        else:
            path[kept] = node
            kept += 1


@kernel
def _refill(
    problem: Problem,
    inbound: Ints,
    appeal: Floats,
    patience: np.float32,
    whim: Floats,
    path: Ints,
    clock: Ints,
    spans: Ints,
) -> int:
    """Insert the stop with the most appeal for its time until none fits. Return the work done."""
    minutes, stay = problem.minutes, problem.stay
    earliest, latest, cost = spans[0], spans[1], spans[2]
    size, work = _size(path), 0
    appeal[START] = appeal[DESTINATION] = 0.0
    while size < len(path) and _time(problem, path, clock) <= problem.budget:
        _set_deadlines(problem, path, size, clock)
        for node in range(len(stay)):
            cost[node] = NEVER
        for gap in range(size - 1):
            appeal[path[gap]] = 0.0
            there, onward = minutes[path[gap]], inbound[path[gap + 1]]
            leave, deadline = clock[0, gap], clock[1, gap + 1]
            due = leave + there[path[gap + 1]]
            for node in range(len(stay)):  # free of branches, so that it compiles to SIMD
                begin = max(np.int32(leave + there[node]), earliest[node])
                back = np.int32(begin + stay[node] + onward[node])
                fits = (begin <= latest[node]) & (back <= deadline)
                cost[node] = min(cost[node], np.int32(back - due if fits else NEVER))
        work += len(stay) * (size + 4)

        best, best_ratio = START, np.float32(0)
        for node in range(len(stay)):
            price = np.float32(max(cost[node], 0)) + patience
            if appeal[node] > best_ratio * price and cost[node] < NEVER:
                best, best_ratio = node, appeal[node] / price
        if best == START:
            break
        appeal[best] = 0.0
        size += _insert(problem, best, whim[size:], path, size, clock)
    return work


@kernel
def _insert(problem: Problem, node: int, whim: Floats, path: Ints, size: int, clock: Ints) -> bool:
    """Put the node where it fits and delays the next stop least, or where `whim` is least."""
    chosen, least = -1, np.inf
    for gap in range(size - 1):
        before, after, leave = path[gap], path[gap + 1], clock[0, gap]
        begin = _begin(problem.opens, problem.closes, node, leave + problem.minutes[before, node])
        back = begin + problem.stay[node] + problem.minutes[node, after]
        delay = back - leave - problem.minutes[before, after]
        price = whim[(node + gap) % len(whim)] if len(whim) else delay
        if back <= clock[1, gap + 1] and price < least:
            chosen, least = gap + 1, price
    if chosen > 0:
        _move(path, size, chosen)
        path[chosen] = node
    return chosen > 0


@kernel
def _shorten(problem: Problem, path: Ints, clock: Ints) -> bool:
    """Reverse runs of stops (2-opt) and move single ones, wherever the trip ends sooner for it."""
    minutes, last = problem.minutes, _size(path) - 2
    before = best = _time(problem, path, clock)
    for i in range(1, last):
        for j in range(i + 1, last + 1):
            for change in range(3):
                a, b, c, d = path[i - 1], path[i], path[j], path[j + 1]
                saved = minutes[a, b] + minutes[c, d]
                if change == 0:
                    saved -= minutes[a, c] + minutes[b, d]
                elif change == 1:
                    after = path[i + 1]
                    saved += minutes[b, after] - minutes[a, after] - minutes[c, b] - minutes[b, d]
                else:
                    ahead = path[j - 1]
                    saved += minutes[ahead, c] - minutes[ahead, d] - minutes[a, c] - minutes[c, b]
                if saved > 0:
                    _reorder(path, i, j, change)
                    now = _time(problem, path, clock)
                    if now < best:
                        best = now
                    else:
                        _reorder(path, i, j, (3 - change) % 3)
    return best < before


@kernel
def _reorder(path: Ints, i: int, j: int, change: int) -> None:
    """Between two positions: 0 reverses, 1 moves the first stop last, 2 moves the last first."""
    if change == 0:
        for step in range((j - i + 1) // 2):
            path[i + step], path[j - step] = path[j - step], path[i + step]
    elif change == 1:
        _move(path, i, j)
    else:
        _move(path, j, i)


@kernel
def _move(path: Ints, source: int, target: int) -> None:
    step = 1 if target > source else -1
    for position in range(source, target, step):
        path[position], path[position + step] = path[position + step], path[position]


@kernel
def _size(path: Ints) -> int:
    size = 1
    while path[size - 1] != DESTINATION:
        size += 1
    return size


@kernel
def _time(problem: Problem, path: Ints, clock: Ints) -> int:
    """The minute of arrival at the destination. `clock[0]` gets the minute each node is left."""
    minute = position = clock[0, 0] = 0
    while path[position] != DESTINATION:
        position += 1
        node = path[position]
        minute += problem.minutes[path[position - 1], node]
        minute = _begin(problem.opens, problem.closes, node, minute) + problem.stay[node]
        clock[0, position] = minute
    return minute


@kernel
def _set_deadlines(problem: Problem, path: Ints, size: int, clock: Ints) -> None:
    """`clock[1]` gets the last minute of arrival at each node that spoils nothing after it."""
    clock[1, size - 1] = problem.budget
    for position in range(size - 2, 0, -1):
        node = path[position]
        by = clock[1, position + 1] - problem.minutes[node, path[position + 1]] - problem.stay[node]
        for window in range(problem.opens.shape[1]):
            if problem.opens[node, window] <= by:
                clock[1, position] = min(by, problem.closes[node, window])


@kernel
def _begin(opens: Ints, closes: Ints, node: int, minute: int) -> int:
    """When a stay can begin, for someone who arrives at `minute`."""
    for window in range(opens.shape[1]):
        if minute <= closes[node, window]:
            return int(max(minute, opens[node, window]))
    return NEVER
