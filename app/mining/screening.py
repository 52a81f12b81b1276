"""Finds the visits whose tips and photos must not be shown, even if their author shared them."""

import polars as pl

from app.geo import to_cartesian
from app.mining.events import gather_events
from app.mining.frames import ZONES
from app.mining.routine import is_own_label, mark_private, metres_outside
from app.mining.sensitivity import classify_sensitivity
from app.mining.venues import fill_nulls, list_venues


def find_withheld_visits(
    stays: pl.DataFrame, visits: pl.DataFrame, pois: pl.DataFrame
) -> pl.Series:
    """For each of `visits`: whether it is at a sensitive place or its author's private location.

    `stays` and `visits` are the whole history of each author. A habit or a night away withholds
    only visits without a `place`, so that a regular's or a tourist's tip about a venue is shown.
    Users' own zones are not applied here, since they are checked on every read.
    """
    private = mark_private(
        gather_events(stays, visits, list_venues(visits, pois)), ZONES.to_frame()
    )
    positioned = fill_nulls(visits, pois.select("place", "lon", "lat"), "place")
    points = to_cartesian(positioned["lon"].to_numpy(), positioned["lat"].to_numpy())
    is_at_residence, is_at_habit = (
        pl.Series(metres_outside(visits["user"].to_numpy(), points, zones) <= 0)
        for zones in (private.residential_zones, private.zones)
    )
    is_at_poi = pl.col("place").is_in(pois["place"].implode()).fill_null(False)
    is_withheld = (
        is_own_label(pl.col("name"), pl.col("category"))
        | (~is_at_poi & classify_sensitivity(visits)["is_sensitive"])
        | is_at_residence
        | (pl.col("place").is_null() & is_at_habit)
    )
    return visits.select(is_withheld).to_series()
