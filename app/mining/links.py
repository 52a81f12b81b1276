"""What the link between a person and a place is worth: the entries of matrix 9.1."""

import numpy as np
import polars as pl

from app.arrays import Bools, Floats
from app.geo import to_cartesian
from app.mining.categories import ERRAND_WORTH, SIGHT_WORTH, worth
from app.mining.clustering import close_pairs, totals
from app.mining.frames import weigh_visits
from app.mining.routine import NEUTRAL_EFFORT
from app.mining.rules import Rules

AGE_STEPS = 24  # in a half-life
MAX_HALVINGS = 20

DOUBT = 2  # a place's means are taken as if this many average people had also been there
SEATED = 0.05  # added to the share of a visit that was spent on foot
ERRAND_DRAW = 0.4

LOOSE_RADIUS_M = 250
TOUCHING_M, SAME_OUTING_M = 600, 1500
PART_DRAW = 0.15


def weigh_links(locations: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The `weight` between each `user` and `location`, and how well the place is `known` to them.

    The chapter counts visits, which rewards canteens. Under "effort" a link is worth the effort
    of getting there, less for each return, times the place's draw. Only sights have such links.
    Knowing a place takes no effort, or locals could never be experts.
    """
    visits = history.select("user", "location", "arrive", "trip", "effort", "on_foot")
    visits = visits.drop_nulls("location")
    visits = visits.with_columns(fresh=_freshness(visits, rules))
    if rules.interest == "visits":
        return visits.group_by("user", "location").agg(
            weight=pl.sum("fresh"), known=pl.sum("fresh")
        )

    visits = visits.filter((locations["role"] == "sight").gather(visits["location"]))
    links = (
        visits.with_columns(weight=pl.col("effort") * pl.col("fresh"))
        .group_by("user", "location", maintain_order=True)
        .agg(pl.mean("effort", "on_foot"), pl.max("weight"), known=pl.max("fresh"), visits=pl.len())
    )
    place = links["location"].to_numpy()
    weight = (links["weight"] / links["visits"].sqrt()).to_numpy() * _draw(locations, links)[place]
    parts = _lesser_parts(locations, visits, totals(place, weight, len(locations)))
    weight = weight * np.where(parts, PART_DRAW, 1)[place]
    return links.select("user", "location", "known", weight=weight)


def _freshness(visits: pl.DataFrame, rules: Rules) -> Floats:
    """What each visit still counts for. It falls in steps, so that a score tells no exact time.

    Age runs from the newest time that enough people reach, not from one wrongly set clock.
    """
    if not rules.half_life_days or visits.is_empty():
        return np.ones(len(visits))
    times = visits["arrive"].to_numpy()
    latest = visits.group_by("user").agg(pl.max("arrive"))["arrive"]
    newest = latest.top_k(max(rules.min_visitors, len(latest) // 100)).to_numpy().min()
    halvings = np.clip((newest - times) / (rules.half_life_days * 86_400), 0, MAX_HALVINGS)
    return np.asarray(0.5 ** (np.floor(halvings * AGE_STEPS) / AGE_STEPS))


def _draw(locations: pl.DataFrame, links: pl.DataFrame) -> Floats:
    """How far people come to each place, times how much they walk about in it. 1 is usual.

    People for whom either is unknown count as usual, so a few locals do not speak for many
    tourists. A known sight loses nothing by being one where people sit. An errand draws less.
    """
    place, count = links["location"].to_numpy(), len(locations)

    def against_usual(values: pl.Expr) -> Floats:
        value = links.select((values / values.mean()).fill_null(1)).to_series().to_numpy()
        sums, counts = totals(place, value, count), np.bincount(place, minlength=count)
        return np.asarray((sums + DOUBT) / (counts + DOUBT))

    reach = against_usual(pl.when(pl.col("effort") != NEUTRAL_EFFORT).then("effort"))
    walking = against_usual(pl.col("on_foot") + SEATED)
    kind = locations.select(worth(pl.col("category"))).to_series().to_numpy()
    walking = np.where(kind == SIGHT_WORTH, np.maximum(walking, 1), walking)
    return np.asarray(reach * walking * np.where(kind == ERRAND_WORTH, ERRAND_DRAW, 1))


def _lesser_parts(locations: pl.DataFrame, visits: pl.DataFrame, strength: Floats) -> Bools:
    """The clusters that seem parts of a stronger one, in a sight too large for one leaf.

    One of the two is loose, and they either touch or share half of the weaker one's trips.
    """
    rows = np.flatnonzero((strength > 0) & locations["place"].is_null().to_numpy())
    rows = rows[np.argsort(-strength[rows], kind="stable")].astype(np.int32)
    lon, lat, radius_m = (locations[name].to_numpy()[rows] for name in ("lon", "lat", "radius_m"))
    stronger, weaker, apart_m = close_pairs(to_cartesian(lon, lat), SAME_OUTING_M)
    pairs = pl.DataFrame({"location": rows[weaker], "main": rows[stronger], "apart_m": apart_m})
    pairs = pairs.filter(np.maximum(radius_m[stronger], radius_m[weaker]) >= LOOSE_RADIUS_M)

    # Stops of one trip are paired by day, or one endless trip would pair all with all.
    stops = visits.select("user", "trip", "location", day=pl.col("arrive") // 86_400)
    stops = stops.filter(pl.col("location").is_in(pl.Series(rows).implode())).unique()
    stops = stops.with_columns(weight=weigh_visits("location"))
    shared = (
        stops.join(stops.select("trip", "day", main="location"), on=["trip", "day"])
        .join(pairs, on=["location", "main"], how="semi")
        .unique(["trip", "day", "location"])
    )
    together, in_all = (
        totals(frame["location"].to_numpy(), frame["weight"].to_numpy(), len(locations))
        for frame in (shared, stops)
    )
    lesser = (2 * together).round(6) >= np.maximum(in_all, 1).round(6)
    lesser[pairs.filter(pl.col("apart_m") <= TOUCHING_M)["location"].to_numpy()] = True
    return np.asarray(lesser)
