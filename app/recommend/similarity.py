"""How alike two people are: by their location histories, or by their ratings as a baseline."""

from dataclasses import dataclass
from itertools import repeat
from typing import Literal

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.recommend.crowd import Crowd, Peers, rarity
from app.recommend.histories import Histories, Profile, Trails
from app.recommend.matching import Tolerance, find_runs, match
from app.recommend.matrices import Matrix, best, entry_rows, row_sums, tally
from app.recommend.places import LEVELS, Places

Measure = Literal["places", "categories", "cosine", "pearson"]

COMPARED = 100  # people, found through the crowd's indexes, whose histories are matched in full
_PLACE_MINUTES = 120.0  # how far steps between places may differ; as much again on each level up
_THEME_TOLERANCE = Tolerance(share=0.2)
_ONLY = np.zeros(1, np.int64)


@dataclass(frozen=True)
class Similarity:
    trails: Trails
    location_rarity: Floats
    """Over location rows: the popularity weighting of Zheng et al. (2011)."""

    def peers(
        self,
        measure: Measure,
        profile: Profile,
        among: Bools,
        places: Places,
        crowd: Crowd,
        count: int = COMPARED,
    ) -> Peers:
        """Those with a similarity above zero, out of the `count` likeliest."""
        if measure == "categories":
            people = crowd.sharing_taste(profile, among, count).people
            scores = self.by_categories(profile.trail, people, crowd.category_rarity**2)
        else:
            people = crowd.sharing_places(profile.places, 1.0, among, count).people
            if measure == "places":
                nearby = np.flatnonzero(among & crowd.went_to(profile.cities))
                people = np.append(people, nearby[:count][~np.isin(nearby[:count], people)])[:count]
                scores = self.by_places(profile.trail, people, places)
            else:
                compare = cosine if measure == "cosine" else pearson
                scores = compare(profile, crowd.ratings[people])
        order = best(scores, count)
        return Peers(people[order], scores[order])

    def by_places(self, trail: Trails, people: Ints, places: Places) -> Floats:
        """The hierarchical-graph-based measure: each level counts twice the one above it."""
        total = np.zeros(len(people))
        for level, labels in enumerate(places.ancestors):
            total += 2**level * match(
                find_runs(trail, _ONLY, trail.place, labels),
                find_runs(self.trails, people, self.trails.place, labels),
                self.location_rarity,
                Tolerance(minutes=(LEVELS - level) * _PLACE_MINUTES),
            )
        return total / self._visit_pairs(trail, people)

    def by_categories(self, trail: Trails, people: Ints, weights: Floats) -> Floats:
        """The same on kinds of place (Xiao et al. 2010), for people who share no city.

        The paper clusters category vectors into a hierarchy. Here its two levels are a visit's
        commonest category and its rarest, which need no clustering and have names.
        """
        labels = np.arange(len(weights), dtype=np.int32)
        total = np.zeros(len(people))
        for level, (own, theirs) in enumerate(zip(trail.themes, self.trails.themes, strict=True)):
            total += 2**level * match(
                find_runs(trail, _ONLY, own, labels),
                find_runs(self.trails, people, theirs, labels),
                weights,
                _THEME_TOLERANCE,
            )
        return total / self._visit_pairs(trail, people)

    def _visit_pairs(self, trail: Trails, people: Ints) -> Ints:
        starts = self.trails.starts
        return np.maximum(len(trail.place) * (starts[people + 1] - starts[people]), 1)


def most_alike(
    similarity: Similarity,
    measure: Measure,
    profile: Profile,
    among: Bools,
    places: Places,
    crowd: Crowd,
    limit: int,
    min_common: int = 0,
) -> list[tuple[int, float, Measure]]:
    """People, their similarity as a share of the first one's, and the measure that gave it.

    When "places" finds too few, those found by "categories" follow, below the last of them.
    Each has at least `min_common` places in common with `profile`, or categories for that measure.
    """
    found: list[tuple[int, float, Measure]] = []
    among = among.copy()
    measures: list[Measure] = [measure, "categories"] if measure == "places" else [measure]
    for used in measures:
        if len(found) < limit:
            eligible = among & (_count_common(used, profile, crowd) >= min_common)
            peers = similarity.peers(used, profile, eligible, places, crowd, max(limit, COMPARED))
            shares = peers.likeness / peers.likeness.max(initial=0) * (found[-1][1] if found else 1)
            found += zip(peers.people.tolist(), shares.tolist(), repeat(used))
            among[peers.people] = False
    return found[:limit]


def _count_common(measure: Measure, profile: Profile, crowd: Crowd) -> Ints:
    """For each user, the number of categories or of places that they share with `profile`."""
    if measure == "categories":
        holders = crowd.by_category[np.flatnonzero(profile.taste)]
    else:
        holders = crowd.by_place[profile.places]
    return np.bincount(holders.indices, minlength=len(crowd.users))


def fit_similarity(histories: Histories) -> Similarity:
    ratings, ancestors = histories.ratings, histories.places.ancestors
    shape = int(ancestors.max(initial=-1)) + 1, len(histories.users)
    visitors = np.zeros(shape[0], np.int64)
    for labels in ancestors:
        went = tally(labels[ratings.indices], entry_rows(ratings), 1.0, shape)
        visitors = np.maximum(visitors, np.diff(went.indptr))
    return Similarity(histories.trails, rarity(visitors, len(histories.users)))


def cosine(profile: Profile, ratings: Matrix) -> Floats:
    """The cosine of the person's ratings with each row's."""
    lengths = np.sqrt(row_sums(ratings, ratings.data**2)) * np.linalg.norm(profile.visits)
    return _ratio(row_sums(ratings, ratings.data * _beside(profile, ratings)), lengths)


def pearson(profile: Profile, ratings: Matrix) -> Floats:
    """Equation 9.17, over places that both rated; zero where they share fewer than two."""
    own = _beside(profile, ratings)
    shared = own > 0
    rows = entry_rows(ratings)
    means = row_sums(ratings, ratings.data)[rows] / np.diff(ratings.indptr)[rows]
    own = shared * (own - profile.visits.sum() / max(len(profile.visits), 1))
    theirs = shared * (ratings.data - means)
    spread = np.sqrt(row_sums(ratings, own**2) * row_sums(ratings, theirs**2))
    return _ratio(row_sums(ratings, own * theirs), spread * (row_sums(ratings, shared * 1.0) >= 2))


def _beside(profile: Profile, ratings: Matrix) -> Floats:
    """The person's own rating of the place in each stored entry."""
    own = np.zeros(ratings.shape[1])
    own[profile.places] = profile.visits
    return own[ratings.indices]


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)
