"""Which shared tips and photos belong to a published location."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sqlalchemy import Row

from app.mining.frames import PLACE_LEVEL, ROOT_LEVEL
from app.mining.locator import MARGIN_M, Locator
from app.published.catalogue import Catalogue
from app.published.views import views_of
from app.store.shared import Spot

PLACES_IN_AREA = 10
_SPARE = (100, 2000, 40_000)


class Surroundings:
    """A place, or an area's most visited places."""

    def __init__(self, catalogue: Catalogue, row: int) -> None:
        self._catalogue = catalogue
        locations = catalogue.locations
        self._rows = [row]
        if (level := locations["level"][row]) < PLACE_LEVEL:
            lineage = views_of(catalogue).lineage
            inside = (lineage[level - ROOT_LEVEL] == row) & (lineage[-1] >= 0) & catalogue.visible
            self._rows = np.flatnonzero(inside)[:PLACES_IN_AREA].tolist()
        self.spots = [
            Spot(place, lon, lat, radius_m + MARGIN_M if visitors else 0)
            for place, lon, lat, radius_m, visitors in (
                locations[self._rows, [*Spot._fields, "visitors"]].rows()
            )
        ]

    def newest(self, read: Callable[[int], Sequence[Row[Any]]], limit: int) -> list[Row[Any]]:
        """Ask `read` for ever more visits, since some will be repeats or a neighbour's."""
        for spare in _SPARE:
            found = read(limit + spare)
            if len(own := self._own(found)) >= limit or len(found) < limit + spare:
                break
        return own[:limit]

    def _own(self, visits: Sequence[Row[Any]]) -> list[Row[Any]]:
        """Of the visits found at the `spots`, those that belong to no neighbour, each only once."""
        visits = list(dict.fromkeys(visits))
        lon, lat = np.array([(v.lon, v.lat) for v in visits], float).reshape(-1, 2).T
        nearest = self._catalogue.derived(_locator).locate(lon, lat)
        own = np.isin(nearest, self._rows)
        for spot in self.spots:  # a POI is no mined place, so the locator does not know it
            own |= (lon == spot.lon) & (lat == spot.lat) & (spot.radius_m == 0)
        return [visit for visit, near in zip(visits, own, strict=True) if near or visit.place]


def _locator(catalogue: Catalogue) -> Locator:
    return Locator(catalogue.build.locations)
