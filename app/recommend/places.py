"""What the methods know of the mined places: where they are, and of what kind."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.arrays import Bools, Floats, Ints
from app.geo import to_cartesian
from app.mining.frames import PLACE_LEVEL, ROOT_LEVEL
from app.mining.locator import Locator
from app.recommend.matrices import Matrix, entry_rows, strongest, tally

LEVELS = PLACE_LEVEL - ROOT_LEVEL
_CITY_REACH_M = 50_000


@dataclass(frozen=True)
class Categories:
    """The categories in use, in lower case, the commonest first."""

    names: list[str]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    def encode(self, cells: Sequence[str]) -> Matrix:
        """Unit vectors for cells such as "Museum|Park". Unknown words are left out."""
        known = self._columns
        rows = [sorted(known[word] for word in _words(cell) if word in known) for cell in cells]
        sizes = np.fromiter(map(len, rows), np.int32)
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        values = np.repeat(sizes, sizes).astype(np.float32) ** -0.5
        starts = np.append(0, sizes).cumsum(dtype=np.int32)
        return Matrix((values, columns, starts), (len(cells), len(self.names)))


@dataclass(frozen=True)
class Places:
    """Row for row the first run of a build's locations."""

    points: Floats
    """Earth-centred metres."""

    ancestors: Ints
    """[level, place]: the location row of its city, district and neighbourhood, and its own."""

    is_sight: Bools
    cells: list[str]
    """Each place's categories, split by "|"."""

    categories: Categories
    locator: Locator

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def kinds(self) -> Matrix:
        """Places by categories, in unit rows."""
        return self.categories.encode(self.cells)

    @cached_property
    def city(self) -> Ints:
        """Each place's city, numbered from zero."""
        return np.unique(self.ancestors[0], return_inverse=True)[1]

    @cached_property
    def city_count(self) -> int:
        return int(self.city.max(initial=-1)) + 1

    def city_near(self, place: Ints, points: Floats) -> Ints:
        """The city of each place. For -1, that of the place nearest to the point, or -1 if far."""
        nearest, off = place.copy(), place < 0
        nearest[off] = self._tree.query(points[off], distance_upper_bound=_CITY_REACH_M)[1]
        return np.append(self.city, -1).take(nearest)

    def cities_at(self, history: pl.DataFrame) -> Ints:
        """The city of each visit."""
        points = to_cartesian(history["lon"].to_numpy(), history["lat"].to_numpy())
        return self.city_near(history["location"].fill_null(-1).to_numpy(), points)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points)

    def alike(self, kinds: Matrix, points: Floats, count: int) -> Matrix:
        """For each row of `kinds`, its category cosine with the `count` most similar sights.

        Only the nearest sights of each of its categories are compared, never all pairs.
        """
        members, seekers = self.kinds.T.tocsr(), kinds.T.tocsr()
        rows, columns = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        for category in np.flatnonzero(np.diff(members.indptr) * np.diff(seekers.indptr) != 0):
            own = members.indices[members.indptr[category] : members.indptr[category + 1]]
            own = own[self.is_sight[own]]
            seeking = seekers.indices[seekers.indptr[category] : seekers.indptr[category + 1]]
            if nearest := min(count, len(own)):
                rows.append(np.repeat(seeking, nearest))
                columns.append(
                    own[np.ravel(KDTree(self.points[own]).query(points[seeking], nearest)[1])]
                )
        shape = (len(points), len(self))
        pairs = tally(np.concatenate(rows), np.concatenate(columns), 1.0, shape)
        cosines = kinds[entry_rows(pairs)].multiply(self.kinds[pairs.indices]).sum(axis=1)
        return strongest(tally(entry_rows(pairs), pairs.indices, cosines, shape), count)


def gather_places(locations: pl.DataFrame, history: pl.DataFrame) -> Places:
    mined = locations.filter((pl.col("level") == PLACE_LEVEL) & (pl.col("visitors") > 0))
    cells = pl.concat([category_cells(locations), history["category"].drop_nulls().unique()])
    uses: Counter[str] = Counter()
    for cell, count in cells.value_counts().iter_rows():
        uses.update(dict.fromkeys(_words(cell), count))
    return Places(
        points=to_cartesian(mined["lon"].to_numpy(), mined["lat"].to_numpy()),
        ancestors=_ancestors(locations, mined.height),
        is_sight=(mined["role"] == "sight").to_numpy(),
        cells=category_cells(mined).to_list(),
        categories=Categories(sorted(uses, key=lambda name: (-uses[name], name))),
        locator=locator_over(mined),
    )


def locator_over(rows: pl.DataFrame) -> Locator:
    """It answers with row numbers in this frame, and keeps only the columns that it needs."""
    return Locator(rows.select("level", "lon", "lat", "radius_m", "place").with_columns(visitors=1))


def category_cells(locations: pl.DataFrame) -> pl.Series:
    listed = pl.col("categories").list.join("|")
    cell = pl.concat_str("category", listed, separator="|", ignore_nulls=True)
    return locations.select(cell.alias("category")).to_series()


def _words(cell: str) -> set[str]:
    return {word.strip() for word in cell.casefold().split("|")} - {""}


def _ancestors(locations: pl.DataFrame, count: int) -> Ints:
    """A place with no area on some level stands for itself there."""
    parents = locations["parent"].to_numpy()
    levels = [np.arange(count, dtype=np.int32)]
    while len(levels) < LEVELS:
        above = parents[levels[-1]]
        levels.append(np.where(above >= 0, above, levels[-1]))
    return np.array(levels[::-1], np.int32)
