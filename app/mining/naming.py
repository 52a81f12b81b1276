"""Which venue or POI a cluster of stays is at: the museum, not its kiosk."""

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.arrays import Bools, Floats
from app.geo import EARTH_RADIUS_M, to_cartesian
from app.mining.categories import ERRAND_WORTH, SIGHT_WORTH, worth
from app.mining.clustering import nearest
from app.mining.roles import role_of
from app.mining.rules import Rules
from app.mining.sensitivity import classify_sensitivity

BLUR_M = 30  # how far from its pin the middle of a crowd may lie
POINT_M = 15  # the radius taken for a POI that has none
LARGE_M = 100
_NEAREST = 24


def best_venues(
    centres: Floats, spread_m: Floats, venues: pl.DataFrame, rules: Rules
) -> pl.DataFrame:
    """The most fitting `venue` of each `cluster` that has one, and how far `apart_m` they are.

    Fit is a prior, from the venue's category, fame, size and check-ins, times the normal density
    of the cluster's centre around it. The density widens with both the venue and the cluster.
    """
    # A sensitive POI is often listed without a name, and must still claim its visitors.
    unnamed = venues.filter(pl.col("name").is_null(), "listed")
    sensitive = unnamed["venue"].filter(classify_sensitivity(unnamed)["is_sensitive"])
    is_identified = pl.col("name").is_not_null() | pl.col("venue").is_in(sensitive.implode())
    # One person's upload must not capture a cluster, and so move it or name it.
    venues = venues.filter(
        (pl.col("listed") & is_identified) | (pl.col("people") >= rules.min_travellers)
    )
    radius_m = venues["radius_m"].fill_null(POINT_M).clip(POINT_M).to_numpy().astype(np.float64)
    prior = venues.select(_prior()).to_series().to_numpy() * (radius_m / POINT_M) ** 1.25
    points = to_cartesian(venues["lon"].to_numpy(), venues["lat"].to_numpy())
    blur_m = np.hypot(BLUR_M, spread_m / 2)

    found = []
    # Searched apart, or a street of shops would hide the cathedral and the park behind them.
    sights = prior >= SIGHT_WORTH
    for rows in map(np.flatnonzero, (~sights, sights, radius_m > LARGE_M)):
        reach_m = radius_m[rows].max(initial=0) + 2.5 * blur_m.max(initial=0)
        apart, index = nearest(KDTree(points[rows]), centres, _NEAREST, reach_m)
        cluster, nth = np.nonzero(np.isfinite(apart))
        row, apart_m = rows[index[cluster, nth]], apart[cluster, nth]
        variance = blur_m[cluster] ** 2 + radius_m[row] ** 2 / 3
        fit = prior[row] / variance * np.exp(-(apart_m**2) / (2 * variance))
        pairs = {"cluster": cluster, "venue": venues["venue"].gather(row), "apart_m": apart_m}
        near = apart_m <= radius_m[row] + 2.5 * blur_m[cluster]
        found.append(pl.DataFrame({**pairs, "fit": fit}).filter(near))
    ranked = pl.concat(found).sort("cluster", "fit", "venue", descending=[False, True, False])
    return ranked.unique("cluster", keep="first", maintain_order=True).drop("fit")


def worth_a_visit() -> pl.Expr:
    """Whether a POI that nobody is known to visit may still be recommended."""
    role = role_of(pl.col("name"), pl.col("category")).fill_null("sight")
    appealing = worth(pl.col("category")) > ERRAND_WORTH
    return pl.col("listed") & pl.col("name").is_not_null() & (role == "sight") & appealing


def has_namesake(pois: pl.DataFrame, places: pl.DataFrame) -> Bools:
    """Whether a place of the same name lies in or by each POI, as when a map has it twice."""
    both = pl.concat([frame.select("name", "lon", "lat") for frame in (pois, places)])
    points = to_cartesian(both["lon"].to_numpy(), both["lat"].to_numpy())
    names = both["name"].rank("dense").fill_null(0).to_numpy()
    apart_by_name = np.column_stack([points, names * EARTH_RADIUS_M])
    apart_m, _ = KDTree(apart_by_name[len(pois) :]).query(apart_by_name[: len(pois)])
    return np.asarray(apart_m <= pois["radius_m"].fill_null(0).to_numpy() + LARGE_M)


def _prior() -> pl.Expr:
    plain = worth(pl.col("category"))
    hub = role_of(pl.col("name"), pl.col("category")) == "hub"
    draw = pl.when(hub & (plain > ERRAND_WORTH)).then(SIGHT_WORTH).otherwise(plain)
    fame = pl.when(pl.col("notable")).then(3).otherwise(1)
    return draw * fame * (1 + pl.col("people"))
