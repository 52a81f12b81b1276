"""Location histories as arrays: everyone's while fitting, and one person's in a request."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from app.arrays import Bools, Floats, Ints, offsets
from app.geo import to_cartesian
from app.recommend.matrices import Matrix, combine, tally
from app.recommend.places import Places

MAX_RATING = 10  # visits to one place, which bounds one user's effect on other users' scores
TRAIL_VISITS = 150  # a person's latest, which are compared as sequences
_CELLS_A_DEGREE = 1000  # visits off the published places are one spot if they share a cell
_COLUMNS = ("arrive", "leave", "lon", "lat", "photos", "trip", "effort")

_Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Trails:
    """People's visits in order. Person p has entries `starts[p]` to `starts[p + 1]`."""

    starts: Ints
    place: Ints  # -1: not published
    themes: Ints  # [its commonest category or its rarest, visit]; -1: it has none
    trip: Ints
    arrive_minute: Ints
    leave_minute: Ints


@dataclass(frozen=True)
class Profile:
    """One person's history. A spot is anywhere they went; places are the published spots."""

    user: int
    places: Ints
    visits: Floats  # to each place: the chapter's ratings
    photos: Floats  # at each place, counting a visit without photos as one
    recency: Floats  # of each place, from 0 to 1 for the latest
    spots: Floats  # earth-centred metres
    spot_recency: Floats
    spot_times: Floats  # of the latest visit to each
    cities: Bools  # which of them the person has been to
    taste: Floats  # over categories, by how many spots are of each
    trail: Trails


class Histories:
    """A HISTORY frame, summed up by person and spot. People are numbered in order of `users`."""

    def __init__(self, history: pl.DataFrame, places: Places) -> None:
        self.places = places
        visits = {name: history[name].to_numpy() for name in _COLUMNS}
        self.users, visits["person"] = np.unique(history["user"].to_numpy(), return_inverse=True)
        visits["place"] = np.nan_to_num(history["location"].to_numpy(), nan=-1).astype(np.int32)
        visits["kind"], self._kinds = _kinds(history["category"], visits["place"], places)
        self._visits, self.spots = visits, _spots(visits)
        self._starts = offsets(self.spots["person"], len(self.users))

    def by_place(self, values: Floats | float) -> Matrix:
        """People by places, holding one value for each spot."""
        shape = len(self.users), len(self.places)
        return tally(self.spots["person"], self.spots["place"], values, shape)

    @cached_property
    def ratings(self) -> Matrix:
        return self.by_place(self.spots["visits"])

    @cached_property
    def tastes(self) -> Matrix:
        """People by categories: the chapter's answer to sparse ratings (figure 9.13)."""
        shape = len(self.users), self._kinds.shape[0]
        return Matrix(tally(self.spots["person"], self.spots["kind"], 1.0, shape) @ self._kinds)

    @cached_property
    def trails(self) -> Trails:
        person = self._visits["person"]
        later = offsets(person, len(self.users))[person + 1] - np.arange(len(person))
        visits = {name: column[later <= TRAIL_VISITS] for name, column in self._visits.items()}
        themes = np.full((2, self._kinds.shape[0]), -1, np.int32)
        rows = np.flatnonzero(np.diff(self._kinds.indptr))
        themes[0, rows] = self._kinds.indices[self._kinds.indptr[rows]]
        themes[1, rows] = self._kinds.indices[self._kinds.indptr[rows + 1] - 1]
        return Trails(
            starts=offsets(visits["person"], len(self.users)),
            place=visits["place"],
            themes=themes.take(visits["kind"], axis=1),
            trip=visits["trip"].astype(np.int32),
            arrive_minute=(visits["arrive"] // 60).astype(np.int32),
            leave_minute=(visits["leave"] // 60).astype(np.int32),
        )

    def profile(self, user: int) -> Profile:
        """The person's profile, which is empty if they have no history."""
        first, end = np.searchsorted(self.users, [user, user + 1])
        own = {name: v[self._starts[first] : self._starts[end]] for name, v in self.spots.items()}
        published = own["place"] >= 0
        recency = _recency(own["last"])
        points = to_cartesian(own["lon"], own["lat"])
        cities = self.places.city_near(own["place"], points)
        trails = self.trails
        visits = slice(trails.starts[first], trails.starts[end])
        return Profile(
            user=user,
            places=own["place"][published].astype(np.int64),
            visits=own["visits"][published].astype(np.float64),
            photos=own["photos"][published].astype(np.float64),
            recency=recency[published],
            spots=points,
            spot_recency=recency,
            spot_times=own["last"],
            cities=np.bincount(cities[cities >= 0], minlength=self.places.city_count) > 0,
            taste=combine(self._kinds, own["kind"]),
            trail=Trails(
                starts=np.array([0, visits.stop - visits.start]),
                place=trails.place[visits],
                themes=trails.themes[:, visits].copy(),
                trip=trails.trip[visits],
                arrive_minute=trails.arrive_minute[visits],
                leave_minute=trails.leave_minute[visits],
            ),
        )


def _kinds(own_cells: pl.Series, place: Ints, places: Places) -> tuple[Ints, Matrix]:
    """Each visit's row in a matrix of category vectors: its place's, or else its own."""
    visited, kind = np.unique(place, return_inverse=True)
    cells = [places.cells[row] if row >= 0 else "" for row in visited.tolist()]
    numbers = {cell: number for number, cell in enumerate(cells)}
    unlabelled = np.flatnonzero(np.array([not cell for cell in cells], bool)[kind])
    for visit, cell in zip(unlabelled, own_cells.gather(unlabelled), strict=True):
        if cell:
            kind[visit] = numbers.setdefault(cell, len(cells))
            if kind[visit] == len(cells):
                cells.append(cell)
    return kind, places.categories.encode(cells)


def _spots(visits: _Columns) -> _Columns:
    """One row for each person and spot, in the order in which they found them."""
    place, person = visits["place"], visits["person"]
    east, north = (np.round(visits[axis] * _CELLS_A_DEGREE) for axis in ("lon", "lat"))
    cell = (east + 180 * _CELLS_A_DEGREE) * 200 * _CELLS_A_DEGREE + north + 90 * _CELLS_A_DEGREE
    key = person << 38 | np.where(place < 0, cell.astype(np.int64) + 2**31, place)
    _, firsts, spot = np.unique(key, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    firsts = firsts[order]
    last = np.full(len(order), -np.inf)
    np.maximum.at(last, spot, visits["arrive"])
    kept = ("person", "place", "lon", "lat", "kind", "effort")
    return {
        **{name: visits[name][firsts] for name in kept},
        "visits": np.bincount(spot)[order].clip(max=MAX_RATING),
        "photos": np.bincount(spot, np.maximum(visits["photos"], 1))[order],
        "first": visits["arrive"][firsts],
        "last": last[order],
    }


def _recency(times: Floats) -> Floats:
    """Fades with the number of spots visited since, so that it needs no clock and no calendar."""
    since = len(times) - np.searchsorted(np.sort(times), times, side="right")
    return np.asarray(np.exp(-since / (1 + np.sqrt(len(times)))))
