"""Similar sequences in two people's histories (Li et al. 2008; Zheng et al. 2011).

A run is a stretch of consecutive visits with one label: an area, a place or a category. A similar
sequence pairs runs of equal label, in order on both sides and with skips allowed, such that each
step took both people about as long. A sequence of m pairs that lies in no other scores 2^(m-1)
times the sum, over its pairs, of the label's weight times the smaller run's visits.

Scores double with every pair, so trips are matched one against one, in pieces of `MAX_RUNS`.
"""

from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Ints, kernel
from app.recommend.histories import Trails

MAX_RUNS = 11  # two pieces then have at most 61 pairs, and a set of pairs fits one integer
_LABEL, _VISITS, _ARRIVE, _LEAVE = range(4)


class Tolerance(NamedTuple):
    """Two steps took about as long if they differ by no more than either of these."""

    minutes: float = 0.0
    share: float = 0.0  # of the longer step


class Runs(NamedTuple):
    people: Ints  # where each person's pieces start
    pieces: Ints  # where each piece's runs start
    runs: Ints  # label, visits, arrival and departure


def find_runs(trails: Trails, people: Ints, visit_keys: Ints, labels: Ints) -> Runs:
    """Some people's runs. A visit's label is `labels[key]`; one with key -1 is passed over."""
    return Runs(
        *_find_runs(
            people.astype(np.int64),
            trails.starts,
            visit_keys,
            labels,
            trails.trip,
            trails.arrive_minute,
            trails.leave_minute,
        )
    )


def match(one: Runs, others: Runs, weights: Floats, tolerance: Tolerance) -> Floats:
    """For each of the others, the summed scores of their maximal similar sequences with one."""
    by_piece = _match(one.pieces, one.runs, others.pieces, others.runs, weights, *tolerance)
    owners = np.repeat(np.arange(len(others.people) - 1), np.diff(others.people))
    return np.bincount(owners, by_piece, len(others.people) - 1).astype(np.float64)


@kernel
def _find_runs(
    people: Ints, starts: Ints, keys: Ints, labels: Ints, trip: Ints, arrive: Ints, leave: Ints
) -> tuple[Ints, Ints, Ints]:
    most = 0
    for person in people:
        most += starts[person + 1] - starts[person]
    firsts, pieces = np.zeros(len(people) + 1, np.int64), np.zeros(most + 1, np.int64)
    runs = np.zeros((most, 4), np.int64)
    run = piece = 0  # how many there are so far
    for n, person in enumerate(people):
        previous = -1
        for visit in range(starts[person], starts[person + 1]):
            if keys[visit] < 0:
                continue
            label = labels[keys[visit]]
            sets_out = previous < 0 or trip[visit] != trip[previous]
            if sets_out or label != runs[run - 1, _LABEL]:
                if sets_out or run - pieces[piece - 1] == MAX_RUNS:
                    piece += 1
                runs[run, _LABEL], runs[run, _ARRIVE] = label, arrive[visit]
                run += 1
                pieces[piece] = run
            runs[run - 1, _VISITS] += 1
            runs[run - 1, _LEAVE] = leave[visit]
            previous = visit
        firsts[n + 1] = piece
    return firsts, pieces[: piece + 1], runs[:run]


@kernel
def _match(
    pieces: Ints,
    runs: Ints,
    their_pieces: Ints,
    their_runs: Ints,
    weights: Floats,
    minutes: float,
    share: float,
) -> Floats:
    """Pairs are the nodes of a graph whose edges are the permitted steps. Maximal sequences are
    the paths from source to sink once shortcuts are removed, and are summed without listing them:
    `paths` sums 2^(m-1) over those that end at a pair, and `scores` sums their scores.
    """
    totals = np.zeros(len(their_pieces) - 1)
    mine, theirs, behind = np.zeros(64, np.int64), np.zeros(64, np.int64), np.zeros(64, np.int64)
    paths, scores = np.zeros(64), np.zeros(64)
    for their_piece in range(len(totals)):
        for piece in range(len(pieces) - 1):
            count = continued = 0
            for i in range(pieces[piece], pieces[piece + 1]):
                for j in range(their_pieces[their_piece], their_pieces[their_piece + 1]):
                    if runs[i, _LABEL] != their_runs[j, _LABEL]:
                        continue
                    reached, path_sum, score_sum = 0, 0.0, 0.0
                    for k in range(count - 1, -1, -1):
                        if mine[k] >= i or theirs[k] >= j or (reached >> k) & 1:
                            continue
                        step = runs[i, _ARRIVE] - runs[mine[k], _LEAVE]
                        their_step = their_runs[j, _ARRIVE] - their_runs[theirs[k], _LEAVE]
                        if abs(step - their_step) <= max(minutes, share * max(step, their_step)):
                            reached |= behind[k] | (1 << k)
                            path_sum += 2 * paths[k]
                            score_sum += 2 * scores[k]
                    weight = weights[runs[i, _LABEL]] * min(
                        runs[i, _VISITS], their_runs[j, _VISITS]
                    )
                    mine[count], theirs[count], behind[count] = i, j, reached
                    paths[count] = max(path_sum, 1.0)
                    scores[count] = score_sum + weight * paths[count]
                    continued |= reached
                    count += 1
            for k in range(count):
                if not (continued >> k) & 1:
                    totals[their_piece] += scores[k]
    return totals
