"""Hubs told by behaviour: the places where people enter a city, and where they leave it."""

import numpy as np
import polars as pl
from scipy.special import gammainc

from app.geo import distance_m

FAR_M = 100_000
SAME_STOP_M = 50
ABSENCE_S = 3 * 86_400
MIN_SOJOURN_STOPS, MIN_SOJOURN_S = 5, 86_400
MIN_PEOPLE = 3
CHANCE = 0.01

PASSAGES = ["opens", "closes", "jumps", "end_odds", "jump_odds"]


def mark_passages(events: pl.DataFrame) -> pl.DataFrame:
    """Add whether each event `opens` or `closes` a sojourn, and whether it `jumps` to do so.

    A sojourn is a run of one person's events with no long absence and no long jump. The odds are
    those of any stop in it doing the same; they are null if it is too short to tell anything.
    """
    lon, lat = events["lon"].to_numpy(), events["lat"].to_numpy()
    step_m = pl.Series(distance_m(lon, lat, np.roll(lon, 1), np.roll(lat, 1)))
    far = step_m > FAR_M
    first = (pl.col("user").diff() != 0).fill_null(True)
    away = first | (pl.col("arrive") - pl.col("leave").shift() > ABSENCE_S)
    opens, lands = away | far, ~away & far
    events = events.with_columns(
        opens=opens,
        closes=opens.shift(-1, fill_value=True),
        jumps=lands | lands.shift(-1, fill_value=False),
    )
    stops = events.with_columns(stops=pl.col("opens") | (step_m > SAME_STOP_M))
    return events.with_columns(
        end_odds=_odds(stops, opens, pl.col("opens") | pl.col("closes")),
        # A resident who logs only now and then has still been in the city all along.
        jump_odds=_odds(stops, first | far, pl.col("jumps")),
    )


def _odds(events: pl.DataFrame, starts: pl.Expr, marked: pl.Expr) -> pl.Series:
    """For each event, the share of stops that are `marked` in its run, if that is long enough."""
    events = events.select("arrive", "stops", marked=marked, run=starts.cum_sum() - 1)
    runs = events.group_by("run", maintain_order=True).agg(
        pl.sum("marked", "stops"), seconds=pl.max("arrive") - pl.min("arrive")
    )
    telling = pl.when(pl.col("stops") >= MIN_SOJOURN_STOPS, pl.col("seconds") >= MIN_SOJOURN_S)
    odds = runs.select(telling.then(pl.col("marked") / pl.col("stops")).cast(pl.Float32))
    return odds.to_series().gather(events["run"])


def gateways(visits: pl.DataFrame) -> pl.Series:
    """The locations that are passages far more often than chance would have it.

    Either half of the visitors open or close a sojourn there, in both directions, or a fifth
    come or go by a jump.
    """
    both_ways = pl.min_horizontal("opens", "closes") >= pl.col("seen") / 4
    by_ends = _beyond_chance(visits, ["opens", "closes"], "end_odds", 1 / 2).filter(both_ways)
    by_jumps = _beyond_chance(visits, ["jumps"], "jump_odds", 1 / 5)
    return pl.concat([by_ends["location"], by_jumps["location"]])


def _beyond_chance(visits: pl.DataFrame, signs: list[str], odds: str, share: float) -> pl.DataFrame:
    """The locations where the `signs` are `seen` in that share of people, each with one say."""
    totals = (
        visits.select("location", "user", *signs, odds)
        .drop_nulls()
        .group_by("location", "user")
        .agg(pl.mean(*signs, odds))
        .group_by("location")
        .agg(pl.sum(*signs, odds), people=pl.len())
        .with_columns(seen=pl.sum_horizontal(signs))
    )
    poisson_tail = gammainc(totals["seen"].to_numpy(), totals[odds].to_numpy())
    least = pl.max_horizontal(share * pl.col("people"), 2 * pl.col(odds), MIN_PEOPLE)
    return totals.filter(pl.col("seen") >= least, pl.Series(poisson_tail < CHANCE))
