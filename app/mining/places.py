"""The leaves of the hierarchy: venues, and clusters of the stays and photos that name none."""

import numpy as np
import polars as pl

from app.arrays import Floats, Ints
from app.geo import distance_m, from_cartesian, to_cartesian
from app.mining.categories import category_from_name
from app.mining.clustering import close_pairs, gather, join_peaks, means, totals
from app.mining.events import MAX_VENUE_DISTANCE_M
from app.mining.frames import snapped
from app.mining.naming import best_venues
from app.mining.rules import Rules
from app.mining.venues import agreed_labels, fill_nulls

MAX_RADIUS_M = 500
CORE_M = 40
BLEND_M = 450  # cores further apart than this never merge...
BLEND_SPREADS = 2  # ...nor those further apart than this many times their two spreads
DOUBT_M = 50  # the least spread of a core that just reaches the threshold
SURROUNDINGS_M = 150
SPILL_M = 3  # added to a core's spread for each crowd of its own size in its surroundings


def find_places(
    events: pl.DataFrame, venues: pl.DataFrame, rules: Rules
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The events with the `site` of each, and the sites: the venues, then the clusters at none.

    A cluster at a venue joins it, with every other cluster there: one sight is one location.
    In the outer parts of a POI too large for one leaf, it takes only the name and category.
    """
    loose = events.with_row_index().filter(pl.col("venue").is_null())
    points = to_cartesian(loose["lon"].to_numpy(), loose["lat"].to_numpy())
    cluster = _cluster(points, loose["user"], rules)
    weights = _one_say_each(loose["user"], cluster)
    centres = means(points, weights, cluster)
    spread_m = _spread_m(points, weights, cluster)

    lon, lat = from_cartesian(centres)
    clusters = (
        pl.DataFrame({"lon": lon, "lat": lat, "spread_m": spread_m})
        .with_columns(snapped(pl.col("lon", "lat")), cluster=pl.int_range(pl.len()))
        .join(
            best_venues(centres, spread_m, venues, rules), "cluster", "left", maintain_order="left"
        )
        .join(venues.select("venue", "name", "category"), "venue", "left", maintain_order="left")
    )
    for told in agreed_labels(loose.with_columns(cluster=cluster), "cluster", rules):
        clusters = fill_nulls(clusters, told, "cluster")
    joins = pl.col("apart_m") + pl.col("spread_m") <= MAX_RADIUS_M
    clusters = clusters.with_columns(
        site=pl.when(joins).then("venue").otherwise(pl.col("cluster") + len(venues)).cast(pl.Int32),
        category=pl.coalesce("category", category_from_name(pl.col("name"))),
    )
    own_sites = clusters.select("lon", "lat", "name", "category", listed=False)
    sites = pl.concat([venues.drop("venue"), own_sites], how="diagonal")

    site = events["venue"].clone().scatter(loose["index"], clusters["site"].gather(cluster))
    at = sites.select("lon", "lat")[site]
    off_m = distance_m(
        *(frame[axis].to_numpy() for frame in (events, at) for axis in ("lon", "lat"))
    )
    events = events.with_columns(site=site, off_m=off_m)
    # A check-in can be made far from its venue; anything else must lie inside the leaf.
    has_venue = pl.col("venue").is_not_null()
    inside = pl.col("off_m") <= pl.when(has_venue).then(MAX_VENUE_DISTANCE_M).otherwise(
        MAX_RADIUS_M
    )
    return (
        events.with_columns(site=pl.when(inside).then("site")),
        sites.with_columns(site=pl.int_range(pl.len(), dtype=pl.Int32)),
    )


def _cluster(points: Floats, users: pl.Series, rules: Rules) -> Ints:
    """The cluster of each point, made of small cores.

    Neighbouring cores merge unless they are tight for the distance between them. So two
    crowded doorways stay apart, while stays strewn along a lake or a street come together.
    """
    core = gather(points, np.ones(len(points)), CORE_M)
    weights = _one_say_each(users, core)
    people = totals(core, weights)
    one, other, apart = close_pairs(means(points, weights, core), BLEND_M)
    ends = np.concatenate([one, other])

    # A core is taken to be wider if it has few people, or holds little of the crowd around it.
    close = np.tile(apart <= SURROUNDINGS_M, 2)
    crowd = totals(ends, people[np.concatenate([other, one])] * close, len(people))
    doubt_m = (DOUBT_M * rules.min_visitors + SPILL_M * crowd) / people
    spread_m = np.hypot(_spread_m(points, weights, core), doubt_m)
    blend = apart <= BLEND_SPREADS * (spread_m[one] + spread_m[other])

    # Of like cores the most central leads, but a stray never leads, and so joins, two crowds.
    support = totals(ends, np.tile(np.minimum(people[one], people[other]) * blend, 2), len(people))
    height = people * (1 + support / (support + 10 * people))
    return join_peaks(height, one[blend], other[blend], apart[blend])[core]


def _one_say_each(users: pl.Series, cluster: Ints) -> Floats:
    """Weights by which each person's points in a cluster sum to 1."""
    says = pl.DataFrame({"user": users, "cluster": cluster})
    return says.select(1 / pl.len().over("user", "cluster")).to_series().to_numpy()


def _spread_m(points: Floats, weights: Floats, cluster: Ints) -> Floats:
    """The root mean square distance of each cluster's points from its centre."""
    squares = ((points - means(points, weights, cluster)[cluster]) ** 2).sum(axis=1)
    return np.sqrt(means(squares[:, None], weights, cluster)[:, 0])
