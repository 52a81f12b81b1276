"""Removes the sites that stay unpublished even with enough visitors: sensitive ones and homes."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.spatial import KDTree

from app.arrays import Bools
from app.geo import to_cartesian
from app.mining.categories import ERRAND_WORTH, SIGHT_WORTH, worth
from app.mining.rules import Rules
from app.mining.sensitivity import classify_sensitivity

MAX_STAY_OFFSET_M = 200  # the center of a stay can lie this far from the door that the user entered
SENSITIVE_RADIUS_M = 150  # a small cluster this close to a sensitive POI may be its visitors
SITE_CORE_M = 100  # an event this close to the center of a site is at that site
POPULAR_MULTIPLE = 4  # of `min_visitors`: more visitors than a household or a congregation has
ONE_TIME_DAYS = 6  # visits within this many days are one trip, and not weekly attendance
ONE_TIME_FRACTION = 0.75  # of the visitors of a place of worship that is a sight


class Suppression(NamedTuple):
    events: pl.DataFrame
    """The remaining events. `is_at_home` marks those that may be at another user's door."""

    is_sensitive: pl.Series
    """For each site."""


def suppress_sites(
    events: pl.DataFrame, sites: pl.DataFrame, homes: pl.DataFrame, rules: Rules
) -> Suppression:
    """Drop the `events` at sensitive sites and at `homes`, which are ZONES."""
    sites = _count_visitors(sites, events)
    is_sensitive = _find_sensitive_sites(sites, rules)
    is_sensitive |= _find_clusters_near(sites.filter(is_sensitive, "listed"), sites, rules)
    is_popular, is_home = _classify_sites_near_homes(sites, homes, rules)

    def get_site_flag(flags: pl.Series) -> pl.Expr:
        return pl.lit(flags.gather(events["site"]).fill_null(False))

    # A user's own label also counts where too few gave it for it to become the site's.
    labels = classify_sensitivity(events)
    is_at_public_site = get_site_flag(sites["visitor_count"] >= rules.min_visitors)
    is_at_poi = pl.col("venue").is_not_null() & get_site_flag(sites["listed"])
    has_sensitive_label = ~is_at_poi & (
        pl.lit(labels["is_sensitive"]) | (pl.lit(labels["is_worship"]) & ~is_at_public_site)
    )

    is_at_popular_site = get_site_flag(is_popular) & (pl.col("off_m") <= SITE_CORE_M)
    is_near_home = _count_nearby(homes, events) > 0
    events = events.with_columns(is_at_home=~is_at_popular_site & is_near_home)
    remaining = events.remove(get_site_flag(is_sensitive | is_home) | has_sensitive_label)
    return Suppression(remaining, is_sensitive)


def _count_visitors(sites: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """Add `visitor_count`, `one_time_count`, `photographer_count` and `day_count`."""
    counts = (
        events.group_by("site", "user")
        .agg(
            pl.min("day"),
            is_one_time=pl.max("day") - pl.min("day") < ONE_TIME_DAYS,
            photos=pl.sum("photos"),
        )
        .group_by("site")
        .agg(
            visitor_count=pl.len(),
            one_time_count=pl.sum("is_one_time"),
            photographer_count=(pl.col("photos") > 0).sum(),
            day_count=pl.n_unique("day"),  # of first visits, so that each user adds at most one
        )
    )
    sites = sites.join(counts, "site", "left", maintain_order="left")
    return sites.with_columns(pl.col("^.*_count$").fill_null(0))


def _find_sensitive_sites(sites: pl.DataFrame, rules: Rules) -> pl.Series:
    """A place of worship is a sight if it is notable, or if its visitors behave as tourists."""
    has_tourists = (pl.col("one_time_count") >= ONE_TIME_FRACTION * pl.col("visitor_count")) & (
        (pl.col("visitor_count") >= POPULAR_MULTIPLE * rules.min_visitors)
        | (pl.col("photographer_count") >= rules.min_visitors)
    )
    is_sight = pl.col("notable").fill_null(False) | has_tourists
    classified = sites.hstack(classify_sensitivity(sites))
    return classified.select(
        pl.col("is_sensitive") | (pl.col("is_worship") & ~is_sight)
    ).to_series()


def _find_clusters_near(pois: pl.DataFrame, sites: pl.DataFrame, rules: Rules) -> pl.Series:
    """The small clusters that fit no venue and lie beside one of `pois`."""
    is_unexplained = (
        ~pl.col("listed")
        & pl.col("place").is_null()
        & pl.col("category").is_null()
        & (pl.col("visitor_count") < POPULAR_MULTIPLE * rules.min_visitors)
    )
    return sites.select(
        is_unexplained & (_count_nearby(pois, sites, SENSITIVE_RADIUS_M) > 0)
    ).to_series()


def _classify_sites_near_homes(
    sites: pl.DataFrame, homes: pl.DataFrame, rules: Rules
) -> tuple[pl.Series, pl.Series]:
    """For each site: whether it has more visitors than guests could explain, and whether it is
    taken to be a home. A popular site or a venue never is, so no account can hide a sight."""
    visitor_count = pl.col("visitor_count")
    resident_count = _count_nearby(homes, sites)
    is_popular = (visitor_count >= POPULAR_MULTIPLE * rules.min_visitors) | (
        (visitor_count >= rules.min_visitors * (1 + resident_count))
        & (pl.col("day_count") >= rules.min_travellers)  # a party is one day
    )
    is_described = pl.col("category").is_not_null() | (worth(pl.col("name")) == SIGHT_WORTH)
    # Guests' stays can be matched to a bank or a hairdresser next door, which nobody visited.
    is_neighbor = (worth(pl.col("category")) == ERRAND_WORTH) & (pl.col("people") == 0)
    is_public_venue = (pl.col("listed") & ~is_neighbor) | (
        ~pl.col("listed") & pl.col("place").is_not_null() & is_described
    )
    flags = sites.select(
        is_popular=is_popular, is_home=~is_popular & ~is_public_venue & (resident_count > 0)
    )
    return flags["is_popular"], flags["is_home"]


def _count_nearby(
    targets: pl.DataFrame, rows: pl.DataFrame, radius_m: float = MAX_STAY_OFFSET_M
) -> pl.Series:
    """The number of `targets` within `radius_m` of each row; 0 for a row without a position."""
    counts = np.zeros(len(rows), np.int64)
    if targets.is_empty():
        return pl.Series(counts)
    has_position: Bools = rows["lon"].is_not_null().to_numpy()
    centers, points = (
        to_cartesian(frame["lon"].to_numpy(), frame["lat"].to_numpy()) for frame in (targets, rows)
    )
    counts[has_position] = KDTree(centers).query_ball_point(
        points[has_position], radius_m, return_length=True
    )
    return pl.Series(counts)
