"""Who went where: finding a person's peers, and pooling what they did without exposing one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.arrays import Bools, Floats, Ints, arrays_of, kernel
from app.recommend.histories import Histories, Profile
from app.recommend.matrices import (
    Matrix,
    best,
    combine,
    entry_rows,
    strongest,
    tally,
    unit_rows,
    with_values,
)

PEERS = 600
_PRIOR_SPOTS = 2  # added in each category, so that one visit says little
_LISTED = 2000  # people under a place or category, which bounds a search however many there are


@dataclass(frozen=True)
class Peers:
    """People, the most alike first."""

    people: Ints
    likeness: Floats

    def __len__(self) -> int:
        return len(self.people)


@dataclass(frozen=True)
class Crowd:
    users: Ints
    ratings: Matrix
    """People by places: how often each went."""

    by_place: Matrix
    """Places by people: an inverted index of everyone's unit vectors."""

    by_category: Matrix
    by_city: Matrix
    place_rarity: Floats
    category_rarity: Floats
    usual_taste: Floats
    min_people: int

    @cached_property
    def visitors(self) -> Ints:
        return np.bincount(self.ratings.indices, minlength=self.ratings.shape[1])

    @cached_property
    def popularity(self) -> Floats:
        """In the order of `visitors`, but to three digits it shows only the published count."""
        unpublished = self.visitors % self.min_people
        return self.visitors - unpublished * (1 - 1e-6)

    def taste_lift(self, profile: Profile) -> Floats:
        """For each category, the logarithm of the person's spots over what is usual for so many."""
        usual = profile.taste.sum() * self.usual_taste
        return np.asarray(np.log((profile.taste + _PRIOR_SPOTS) / (usual + _PRIOR_SPOTS)))

    def others(self, user: int, gone: Ints) -> Bools:
        """Everyone but this user and those who have been deleted."""
        return ~np.isin(self.users, np.append(gone, user), kind="table")

    def went_to(self, cities: Bools) -> Bools:
        return combine(self.by_city, np.flatnonzero(cities)) > 0

    def sharing_places(
        self, places: Ints, weights: Floats | float, among: Bools, count: int = PEERS
    ) -> Peers:
        """Peers by the cosine of their places, in which a rarely visited one counts for more."""
        return _peers(self.by_place, places, self.place_rarity[places] * weights, among, count)

    def sharing_taste(self, profile: Profile, among: Bools, count: int = PEERS) -> Peers:
        liked = np.flatnonzero(profile.taste)
        weights = np.sqrt(profile.taste[liked]) * self.category_rarity[liked]
        return _peers(self.by_category, liked, weights, among, count)

    def pool(self, peers: Peers) -> tuple[Floats, Floats]:
        """For each place, the summed likeness of the peers who went, and the same sum weighted by
        how far each one's rating lies above their own mean.

        Among a place's visitors, the `min_people` closest peers all count as the last of them. So
        a place with fewer gets nothing, and copying one person's history does not single out the
        rest of it. With a threshold of 1 these are plain sums.
        """
        return _pool(
            *arrays_of(self.ratings),
            peers.people.astype(np.int64),
            peers.likeness.astype(np.float64),
            self.min_people,
            self.ratings.shape[1],
        )


def gather_crowd(histories: Histories, min_people: int) -> Crowd:
    ratings, places = histories.ratings, histories.places
    tastes = with_values(histories.tastes, np.sqrt(histories.tastes.data))
    by_place, place_rarity = _index(with_values(ratings, 1.0))
    by_category, category_rarity = _index(tastes)
    liked = histories.tastes.sum(axis=0) + 1
    shape = places.city_count, len(histories.users)
    return Crowd(
        users=histories.users,
        ratings=ratings,
        by_place=by_place,
        by_category=by_category,
        by_city=tally(places.city[ratings.indices], entry_rows(ratings), 1.0, shape),
        place_rarity=place_rarity,
        category_rarity=category_rarity,
        usual_taste=liked / liked.sum(),
        min_people=min_people,
    )


def rarity(holders: Ints, people: int) -> Floats:
    """Inverse document frequency. One more person keeps it above zero where everyone has been."""
    return np.log((people + 1) / np.maximum(holders, 1))


def _index(vectors: Matrix) -> tuple[Matrix, Floats]:
    people, columns = vectors.shape
    weights = np.sqrt(rarity(np.bincount(vectors.indices, minlength=columns), max(people, 1)))
    weighted = unit_rows(with_values(vectors, vectors.data * weights[vectors.indices]))
    return strongest(weighted.T.tocsr(), _LISTED), weights


def _peers(index: Matrix, columns: Ints, weights: Floats, among: Bools, count: int) -> Peers:
    cosines = combine(index, columns, weights / np.linalg.norm(weights)) * among
    people = best(cosines, count)
    return Peers(people, cosines[people])


@kernel
def _pool(
    starts: Ints,
    places: Ints,
    ratings: Floats,
    people: Ints,
    likeness: Floats,
    min_people: int,
    width: int,
) -> tuple[Floats, Floats]:
    backers = np.zeros(width, np.int32)
    waiting = np.zeros(width, np.float32)
    weights, deviations = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for n, person in enumerate(people):
        first, end = starts[person], starts[person + 1]
        mean = ratings[first:end].sum() / max(end - first, 1)
        for entry in range(first, end):
            place = places[entry]
            backers[place] += 1
            waiting[place] += ratings[entry] - mean
            if backers[place] >= min_people:
                weights[place] += likeness[n] * (min_people if backers[place] == min_people else 1)
                deviations[place] += likeness[n] * waiting[place]
                waiting[place] = 0
    return weights, deviations
