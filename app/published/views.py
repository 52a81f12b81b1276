"""What a map view holds, and the lowest region that holds all of that (figure 9.6)."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from app.arrays import Bools, Floats, Ints, kernel
from app.geo import Box, Circle, distance_m
from app.mining.frames import PLACE_LEVEL, ROOT_LEVEL
from app.mining.hierarchy import ancestors
from app.published.catalogue import Catalogue

ROOT = -1  # the root's "row"


class View(NamedTuple):
    rows: Ints
    """The visible mined locations of one level."""

    region: int
    """The row of their lowest common ancestor."""

    region_level: int


class _Layer(NamedTuple):
    """One level's visible locations, from west to east."""

    rows: Ints
    lon: Floats
    lat: Floats


class Views:
    def __init__(self, locations: pl.DataFrame, interest: Floats) -> None:
        self._locations, self._interest = locations, interest
        self.lineage = ancestors(locations)
        # The first and last of any rows in the tree's order share what all of them share.
        self._in_tree_order = np.lexsort(self.lineage[::-1])
        self._tree_rank = np.argsort(self._in_tree_order)
        self._lon, self._lat = (locations[axis].to_numpy(writable=True) for axis in ("lon", "lat"))
        listed = locations.with_row_index("row").filter(pl.col("visitors") > 0, ~pl.col("hidden"))
        self._layers = {
            level: _layer(listed.filter(level=level))
            for level in range(ROOT_LEVEL + 1, PLACE_LEVEL + 1)
        }
        self.of_category = lru_cache(64)(self._of_category)

    def view(self, area: Box | Circle, level: int = PLACE_LEVEL, also: int | None = None) -> View:
        """What lies in the area. The region holds the row `also` as well."""
        rows = _within(*self._layers[level], *(area if isinstance(area, Box) else area.box))
        if isinstance(area, Circle):
            rows = rows[self.metres_from(area, rows) <= area.radius_m]
        held = rows if also is None else np.append(rows, also)
        region, depth = _region(held, self._tree_rank, self._in_tree_order, self.lineage, level)
        return View(rows, region, ROOT_LEVEL + depth)

    def best(
        self, view: View, limit: int, weights: Iterable[Floats | Bools] = ()
    ) -> tuple[list[int], list[float]]:
        """The top rows and their scores: interest in the view's region, times each weight."""
        scores = self._interest[view.region_level - ROOT_LEVEL].take(view.rows)
        for weight in weights:
            scores *= weight.take(view.rows)
        rows, top = _top(view.rows, scores, limit)
        return rows.tolist(), top.tolist()

    def metres_from(self, centre: Circle, rows: Ints | list[int]) -> Floats:
        return _metres(centre.lon, centre.lat, self._lon[rows], self._lat[rows])

    def named(self, words: str) -> Bools:
        """The rows whose name has all these words in it, whatever the case and accents."""
        found = pl.repeat(True, len(self._names), eager=True)
        for word in _folded(pl.Series([words])).item().split():
            found &= self._names.str.contains(word, literal=True)
        return found.fill_null(False).to_numpy()

    @cached_property
    def categories(self) -> pl.DataFrame:
        """The listed places' categories in lower case, with their `rows`; the commonest first."""
        rows = self._layers[PLACE_LEVEL].rows
        return (
            self._locations[rows]
            .select(name=pl.col("categories"), rows=rows)
            .explode("name", empty_as_null=False)
            .drop_nulls()
            .group_by(pl.col("name").str.to_lowercase())
            .agg("rows")
            .sort(-pl.col("rows").list.len().cast(pl.Int64), "name")
        )

    @cached_property
    def home(self) -> Box | None:
        """Where a map should open: around the best places of the most interesting city."""
        cities, _ = self.best(self.view(Box(), ROOT_LEVEL + 1)._replace(region_level=ROOT_LEVEL), 1)
        places = self._layers[PLACE_LEVEL].rows
        places = places[np.isin(self.lineage[1, places], cities)]
        rows, _ = self.best(View(places, ROOT, ROOT_LEVEL), 20)
        if not rows:
            return None
        lon, lat = np.unwrap(self._lon[rows], period=360), self._lat[rows]
        (west, east), (south, north) = np.percentile([lon, lat], [10, 90], 1, method="nearest").T
        margin = 0.003
        return Box.wrapped(west - margin, south - margin, east + margin, north + margin)

    def warm(self) -> None:
        self.best(self.view(Circle(0.0, 0.0, 1.0)), 1)
        self.named("a")
        self.of_category("")
        self.home  # noqa: B018

    def _of_category(self, category: str) -> Bools:
        """The places of a category, and the areas that hold one."""
        found = self.categories.filter(pl.col("name") == category.strip().lower())
        rows = np.concatenate([np.empty(0, int), *found["rows"].to_list()])
        mask = np.zeros(len(self._locations), bool)
        mask[self.lineage[1:, rows]] = True
        return mask

    @cached_property
    def _names(self) -> pl.Series:
        return _folded(self._locations["name"])


def views_of(catalogue: Catalogue) -> Views:
    return catalogue.derived(_views)


def why_nothing(catalogue: Catalogue, view: View, otherwise: str) -> str:
    """Why an answer about this view is empty."""
    if why := catalogue.build.atlas.why_empty:
        return why
    if len(view.rows):
        return otherwise
    people = catalogue.build.rules.min_visitors
    return f"No place here has {people} or more visitors yet. Try a wider area."


def _views(catalogue: Catalogue) -> Views:
    return Views(catalogue.locations, catalogue.build.ranking.interest)


def _layer(locations: pl.DataFrame) -> _Layer:
    ordered = locations.select(pl.col("row").cast(pl.Int64), "lon", "lat").sort("lon")
    return _Layer(*(column.to_numpy(writable=True) for column in ordered))


def _folded(text: pl.Series) -> pl.Series:
    return text.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase()


@kernel
def _within(
    rows: Ints, lon: Floats, lat: Floats, west: float, south: float, east: float, north: float
) -> Ints:
    first, end = np.searchsorted(lon, west), np.searchsorted(lon, east, "right")
    if west > east:
        first -= len(rows)  # negative indexes run up to the antimeridian
    found, count = np.empty(end - first, np.int64), 0
    for at in range(first, end):
        found[count] = rows[at]
        count += (lat[at] >= south) & (lat[at] <= north)
    return found[:count]


@kernel
def _metres(lon: float, lat: float, lons: Floats, lats: Floats) -> Floats:
    metres = np.empty(len(lons))
    for at in range(len(lons)):
        metres[at] = distance_m(lon, lat, lons[at], lats[at])
    return metres


@kernel
def _region(
    rows: Ints, tree_rank: Ints, in_tree_order: Ints, lineage: Ints, level: int
) -> tuple[int, int]:
    """The lowest ancestor that the rows share above their level, and its depth under the root."""
    low, high = len(tree_rank), -1
    for row in rows:
        low, high = min(low, tree_rank[row]), max(high, tree_rank[row])
    for depth in range(level - ROOT_LEVEL - 1 if len(rows) else 0, 0, -1):
        if lineage[depth, in_tree_order[low]] == lineage[depth, in_tree_order[high]]:
            return lineage[depth, in_tree_order[low]], depth
    return ROOT, 0


@kernel
def _top(rows: Ints, scores: Floats, limit: int) -> tuple[Ints, Floats]:
    """The best scores above zero. Ties go to the lower row, which has more visitors."""
    best, top, count = np.empty(limit + 1, np.int64), np.empty(limit + 1), 0
    floor = 0.0
    for at in range(len(rows)):
        score, row = scores[at], rows[at]
        if score < floor or score == 0:
            continue
        to = count
        while to and (top[to - 1] < score or (top[to - 1] == score and best[to - 1] > row)):
            best[to], top[to] = best[to - 1], top[to - 1]
            to -= 1
        best[to], top[to] = row, score
        count = min(count + 1, limit)
        if count == limit:
            floor = top[limit - 1]
    return best[:count], top[:count]
