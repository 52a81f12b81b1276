"""Fit new stays and visits into a finished hierarchy, without mining it again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.arrays import Floats, Ints
from app.geo import to_cartesian
from app.mining.clustering import nearest
from app.mining.frames import PLACE_LEVEL
from app.mining.places import MAX_RADIUS_M

MARGIN_M = 75  # beyond a place's radius: for the snapping of its centre, and for GPS error
_NEAREST = 8


@dataclass(frozen=True)
class Locator:
    locations: pl.DataFrame

    def locate(self, lon: Floats, lat: Floats, place: pl.Series | None = None) -> Ints:
        """The row of the mined place that each stay or visit belongs to, or -1.

        One with a `place` belongs to that place alone, and needs no position. Any other belongs
        to the nearest place whose circle holds it.
        """
        rows = np.full(len(lon), -1, np.int32)
        named = np.zeros(len(lon), bool) if place is None else place.is_not_null().to_numpy()
        if place is not None:
            rows[named] = [self._row_of_place.get(key, -1) for key in place.drop_nulls()]
        loose = np.flatnonzero(~named & np.isfinite(lon) & np.isfinite(lat))
        points = to_cartesian(lon[loose], lat[loose])
        apart_m, near = nearest(self._tree, points, _NEAREST, MAX_RADIUS_M + MARGIN_M)
        inside = apart_m <= self._reach_m[near]
        chosen = near[np.arange(len(loose)), inside.argmax(axis=1)]
        rows[loose] = np.where(inside.any(axis=1), chosen, -1)
        return rows

    def warm(self) -> None:
        self.locate(np.zeros(2), np.zeros(2), pl.Series(["", None]))

    @cached_property
    def _places(self) -> pl.DataFrame:
        """The first run of rows, so that its row numbers are the locations' own."""
        return self.locations.filter(pl.col("level") == PLACE_LEVEL, pl.col("visitors") > 0)

    @cached_property
    def _row_of_place(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self._places["place"]) if key is not None}

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(to_cartesian(self._places["lon"].to_numpy(), self._places["lat"].to_numpy()))

    @cached_property
    def _reach_m(self) -> Floats:
        """With one more entry, for the index that the tree gives when it finds nothing."""
        return np.append(self._places["radius_m"].to_numpy() + MARGIN_M, 0)
