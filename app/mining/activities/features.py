"""The location-feature matrix Y: the categories of what stands at each location."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.spatial import KDTree

from app.arrays import Floats
from app.geo import to_cartesian
from app.mining.frames import PLACE_LEVEL
from app.mining.levels import on_each_level

MIN_REACH_M = 50  # a place's centre is only this exact


def count_categories(
    locations: pl.DataFrame, history: pl.DataFrame, pois: pl.DataFrame
) -> tuple[pl.Series, sparse.csr_array]:
    """The categories, and how many POIs of each stand at each location.

    A venue or POI has its own categories only. A place mined from GPS also has the POIs within it,
    and its own categories count as much as those together. An area holds what its places do.
    """
    places = locations.with_columns(location=pl.int_range(pl.len(), dtype=pl.Int32)).filter(
        pl.col("level") == PLACE_LEVEL
    )
    # People who check in at a venue all stand on the same spot; people who stay near one do not.
    on_one_spot = (pl.col("lon") == pl.median("lon")).mean() > 0.5
    by_user = history.group_by("location", "user").agg(pl.col("lon").quantile(0.5, "lower"))
    spots = by_user.group_by("location").agg(on_one_spot=on_one_spot)
    mined = places.join(spots, on="location")
    within = _pois_within(mined.filter(pl.col("place").is_null() | ~pl.col("on_one_spot")), pois)
    own = (
        places.select("location", category="categories")
        .explode("category")
        .drop_nulls()
        .join(within.group_by("location").len(), on="location", how="left")
        .select("location", "category", count=(pl.col("len") / pl.len().over("location")))
    )
    found = pl.concat([own, within], how="diagonal").with_columns(
        pl.col("category").str.strip_chars().str.to_lowercase(), pl.col("count").fill_null(1)
    )
    names = found["category"].unique().sort()
    numbered = found.with_columns(pl.col("category").rank("dense") - 1)
    cells = pl.concat(on_each_level(locations, numbered)).sort("location", "category", "count")
    where = cells["location"].to_numpy(), cells["category"].to_numpy()
    shape = locations.height, len(names)
    return names, sparse.csr_array((cells["count"].to_numpy(), where), shape=shape)


def shares(counts: sparse.csr_array) -> sparse.csr_array:
    """Each row as fractions of its sum."""
    return _divide_rows(counts, counts.sum(axis=1))


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """Equation 8.7: a category's share of a location's POIs, times the log of its rarity."""
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    weighted = shares(counts)
    weighted.data *= np.log(counts.shape[0] / holders[weighted.indices])
    return weighted


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Each row scaled to length one, so that λ₁ means the same in any data."""
    return _divide_rows(matrix, np.sqrt(matrix.power(2).sum(axis=1)))


def _divide_rows(matrix: sparse.csr_array, divisors: Floats) -> sparse.csr_array:
    divided: sparse.csr_array = matrix.astype(np.float64)
    divided.data /= np.repeat(divisors.clip(min=1e-12), np.diff(matrix.indptr))
    return divided


def _pois_within(places: pl.DataFrame, pois: pl.DataFrame) -> pl.DataFrame:
    """`location` and `category`, once for each category of each POI inside a place."""
    pois = pois.drop_nulls("category")
    tree = KDTree(to_cartesian(pois["lon"].to_numpy(), pois["lat"].to_numpy()))
    centres = to_cartesian(places["lon"].to_numpy(), places["lat"].to_numpy())
    inside = tree.query_ball_point(centres, places["radius_m"].clip(MIN_REACH_M).to_numpy())
    pairs = places.select("location", poi=pl.Series(inside.tolist(), dtype=pl.List(pl.Int64)))
    pairs = pairs.explode("poi").drop_nulls()
    categories = pois["category"].gather(pairs["poi"]).str.split("|")
    return pairs.select("location", categories).explode("category")
