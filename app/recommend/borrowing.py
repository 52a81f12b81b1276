"""New places borrow the ratings of similar ones (section 9.3.4.1).

A new place is an imported POI that too few people have visited. Once enough have, it is mined like
any other and borrows nothing.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from app.arrays import Floats, Ints
from app.geo import to_cartesian
from app.mining.locator import Locator
from app.recommend.matrices import Matrix, entry_rows, row_sums, with_values
from app.recommend.places import Places, category_cells, locator_over

_LENDERS = 3
_REACH_M = 2000.0  # a lender this far away counts half


@dataclass(frozen=True)
class NewPlaces:
    first_row: int
    """They are the locations from this row on."""

    kinds: Matrix
    loans: Matrix
    """[new place, mined place]: how much of the mined place's merit it gets."""

    locator: Locator

    def locate(self, lon: Floats, lat: Floats, place: pl.Series) -> Ints:
        """The location rows of the new places that any of these stays and visits were at."""
        found = self.locator.locate(lon, lat, place) if len(lon) else np.empty(0, np.int32)
        return self.first_row + found[found >= 0]

    def borrow(self, merit: Floats) -> Floats:
        return np.asarray(self.loans @ merit.astype(np.float32))


def fit_new_places(locations: pl.DataFrame, places: Places, visitors: Ints) -> NewPlaces:
    """Each takes the mean of its most similar places, less for the unlike and the distant.

    It gets one visitor's share of a lender's merit, so borrowed ratings cannot swamp real ones.
    """
    new = locations.filter(pl.col("visitors") == 0)
    points = to_cartesian(new["lon"].to_numpy(), new["lat"].to_numpy())
    cells, kind = np.unique(category_cells(new).fill_null("").to_numpy(), return_inverse=True)
    kinds = places.categories.encode(cells.tolist())[kind]
    alike = places.alike(kinds, points, _LENDERS)
    rows = entry_rows(alike)
    metres = np.linalg.norm(points[rows] - places.points[alike.indices], axis=1)
    shares = alike.data / (1 + metres / _REACH_M) / (1 + visitors[alike.indices])
    lenders = row_sums(alike, np.ones(alike.nnz))
    return NewPlaces(
        first_row=locations.height - new.height,
        kinds=kinds,
        locator=locator_over(new),
        loans=with_values(alike, shares / lenders[rows]),
    )
