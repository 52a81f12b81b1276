"""Pairs of places that the same people visit. Only pairs that occur are ever looked at."""

import numpy as np

from app.arrays import Floats, Ints, arrays_of, kernel
from app.recommend.matrices import Arrays, Matrix, strongest, tally, with_values

KEPT = 100  # for each place
_PLACES_A_PERSON = 500  # their most visited: a person's pairs grow with the square of this
_POPULARITY_DAMPING = 0.3


def visited_together(ratings: Matrix, min_people: int) -> Matrix:
    """[a, b]: the people who went to both, each counting less the more places they visit, damped
    by a's popularity and a little by b's. A pair needs `min_people` who went to both."""
    ratings = strongest(ratings, _PLACES_A_PERSON)
    by_place = ratings.T.tocsr()
    visitors = np.maximum(np.diff(by_place.indptr), 1).astype(np.float64)
    partners, strengths = _strongest_partners(
        arrays_of(by_place),
        arrays_of(ratings),
        visitors**-_POPULARITY_DAMPING,
        min_people,
    )
    rows = np.repeat(np.arange(len(visitors)), KEPT)
    strengths = strengths.ravel() / visitors[rows] ** (1 - _POPULARITY_DAMPING)
    return tally(rows, partners.ravel(), strengths, (len(visitors), len(visitors)))


def rating_differences(ratings: Matrix, pairs: Matrix) -> tuple[Matrix, Matrix]:
    """For each stored [a, b]: how many rated both, and the sum of their rating of b less a's."""
    ratings = strongest(ratings, _PLACES_A_PERSON)
    raters, differences = _differences(
        arrays_of(pairs), arrays_of(ratings.T.tocsr()), arrays_of(ratings)
    )
    return with_values(pairs, raters), with_values(pairs, differences)


@kernel
def _strongest_partners(
    by_place: Arrays, by_person: Arrays, damping: Floats, min_people: int
) -> tuple[Ints, Floats]:
    place_starts, visitors, _ = by_place
    person_starts, places, _ = by_person
    count = len(damping)
    partners = np.full((count, KEPT), -1, np.int32)
    strengths = np.zeros((count, KEPT), np.float32)
    people, reached = np.zeros(count, np.int32), np.zeros(count, np.int32)
    walks = np.zeros(count)
    for place in range(count):
        found = 0
        for person in visitors[place_starts[place] : place_starts[place + 1]]:
            theirs = places[person_starts[person] : person_starts[person + 1]]
            share = len(theirs) ** -0.5
            for other in theirs:
                if not people[other]:
                    reached[found] = other
                    found += 1
                people[other] += 1
                walks[other] += share
        kept = strengths[place]  # strongest first
        for other in reached[:found]:
            strength = walks[other] * damping[other]
            if other != place and people[other] >= min_people and strength > kept[-1]:
                slot = KEPT - 1
                while slot and kept[slot - 1] < strength:
                    kept[slot], partners[place, slot] = kept[slot - 1], partners[place, slot - 1]
                    slot -= 1
                kept[slot], partners[place, slot] = strength, other
            people[other] = walks[other] = 0
    return partners, strengths


@kernel
def _differences(pairs: Arrays, by_place: Arrays, by_person: Arrays) -> tuple[Floats, Floats]:
    pair_starts, partners, _ = pairs
    place_starts, visitors, visitor_ratings = by_place
    person_starts, places, ratings = by_person
    raters, differences = np.zeros(len(partners)), np.zeros(len(partners))
    slots = np.full(len(pair_starts) - 1, -1, np.int32)
    for place in range(len(slots)):
        for slot in range(pair_starts[place], pair_starts[place + 1]):
            slots[partners[slot]] = slot
        for visitor in range(place_starts[place], place_starts[place + 1]):
            person = visitors[visitor]
            for entry in range(person_starts[person], person_starts[person + 1]):
                slot = slots[places[entry]]
                if slot >= pair_starts[place]:
                    raters[slot] += 1
                    differences[slot] += ratings[entry] - visitor_ratings[visitor]
    return raters, differences
