"""The interest of every location, and the experience of every person, in every region."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from app.arrays import Floats, Ints
from app.geo import to_cartesian
from app.mining.frames import PLACE_LEVEL, ROOT_LEVEL
from app.mining.hierarchy import ancestors
from app.mining.hits import cap_hub_scores, experience, hits, shares
from app.mining.links import weigh_links
from app.mining.rules import Rules

DAMPING = {"effort": 0.5, "visits": 1e-9}  # the chapter has none; a trace keeps scores off zero
SINGLE_PLACE_M = 200
SINGLE_PLACE_SHARE = 0.9

EXPERTS = pl.Schema({"region": pl.Int32, "user": pl.Int32, "experience": pl.Float64})
_CITY, _PLACE = 1, PLACE_LEVEL - ROOT_LEVEL  # depths: levels counted from the root


@dataclass(frozen=True)
class Ranking:
    interest: Floats
    """At [region level - ROOT_LEVEL, row]: the row's score within its ancestor on that level."""

    experts: pl.DataFrame
    """EXPERTS by region, best first. A region is an area's row, or -1 for the root."""

    @cached_property
    def user_weights(self) -> pl.DataFrame:
        """EXPERTS with capped `experience`: each user's weight in moves and correlations."""
        regions, scores = (self.experts[name].to_numpy() for name in ("region", "experience"))
        return self.experts.with_columns(experience=cap_hub_scores(scores, regions + 1))


def rank(locations: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> Ranking:
    """Run HITS for each region and each level below it (figure 9.6).

    On the whole world HITS would give one city everything, so the root's scores are each city's
    own, scaled by its share of all links between people and places.
    """
    lineage = ancestors(locations)
    # In the tree's order, each person's links in any one region lie side by side.
    tree_order = pl.Series(np.argsort(np.lexsort(lineage[::-1])))
    links = weigh_links(locations, history, rules)
    links = links.sort("user", tree_order.gather(links["location"]))
    place, weight = links["location"].to_numpy(), links["weight"].to_numpy()
    count = len(locations)
    city_share = np.bincount(lineage[_CITY, place], weight, count) / (weight.sum() or 1)

    interest = np.zeros((_PLACE, count))
    experts = []
    for depth in range(_CITY, _PLACE):
        pairs = links.select("user", region=lineage[depth, place])
        person = pairs.select(pl.struct("region", "user").rle_id()).to_series().to_numpy()
        people = pairs.filter(np.diff(person, prepend=-1) > 0)
        user_region = people["region"].to_numpy()
        capped_region = user_region if rules.interest == "effort" else None
        for below in range(depth + 1, _PLACE + 1):
            matrix = sparse.csr_array(
                (weight, (person, lineage[below, place])), (len(people), count)
            )
            region = np.where(lineage[below] == np.arange(count), lineage[depth], count)
            interest[depth] += hits(matrix, region, DAMPING[rules.interest], capped_region)
        known = sparse.csr_array((links["known"].to_numpy(), (person, place)), (len(people), count))
        hubs = experience(known, interest[depth], user_region)
        experts.append(people.with_columns(experience=hubs))

    interest[0] = city_share + interest[_CITY] * city_share[lineage[_CITY]]
    in_cities = experts[0].with_columns(
        pl.col("experience") * city_share[experts[0]["region"].to_numpy()]
    )
    in_world = in_cities.group_by("user").agg(pl.sum("experience")).with_columns(region=-1)
    everywhere = pl.concat(
        [frame.select(EXPERTS.names()).cast(EXPERTS) for frame in (in_world, *experts)]
    )
    shown = pl.col("region").is_in(_broad_regions(locations, lineage).implode())
    return Ranking(
        _rank_the_rest(interest, locations, lineage),
        everywhere.filter(shown).sort("region", -pl.col("experience"), "user"),
    )


def _rank_the_rest(interest: Floats, locations: pl.DataFrame, lineage: Ints) -> Floats:
    """Put the locations that have no links below all others in their region, by visitors."""
    level, visitors = locations["level"].to_numpy(), locations["visitors"].to_numpy()
    for depth, scores in enumerate(interest):
        rows = np.flatnonzero((visitors > 0) & (level - ROOT_LEVEL > depth))
        peers = (lineage[depth, rows] + 1) * (PLACE_LEVEL + 1) + level[rows]
        linked = scores[rows] > 0
        lowest = np.ones(peers.max(initial=0) + 1)
        np.minimum.at(lowest, peers[linked], scores[rows[linked]])
        floor = lowest[peers] * shares(visitors[rows].astype(float), peers) / 100
        scores[rows] = shares(np.where(linked, scores[rows], floor), peers)
    return interest


def _broad_regions(locations: pl.DataFrame, lineage: Ints) -> pl.Series:
    """The regions that are more than one place. An expert on any other would be seen there."""
    rows = np.flatnonzero((lineage[_PLACE] >= 0) & (locations["role"] == "sight").to_numpy())
    places = locations[rows]
    points = pl.DataFrame(
        to_cartesian(places["lon"].to_numpy(), places["lat"].to_numpy()),
        ["x", "y", "z"],
        orient="row",
    )
    points = points.with_columns(places["visitors"])
    extent = sum((pl.max(axis) - pl.min(axis)) ** 2 for axis in "xyz")
    broad = (extent > SINGLE_PLACE_M**2) & (
        pl.max("visitors") < SINGLE_PLACE_SHARE * pl.sum("visitors")
    )
    members = pl.concat([points.with_columns(region=level[rows]) for level in lineage[:_PLACE]])
    return members.group_by("region").agg(broad=broad).filter("broad")["region"]
