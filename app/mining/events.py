"""Stays and visits as one table of events, from their raw form to people's histories."""

import polars as pl

from app.geo import distance_m
from app.mining.gateways import PASSAGES
from app.mining.routine import is_own_label

TRIP_GAP_S = 15 * 3600
MAX_VENUE_DISTANCE_M = 20_000  # a visit further from a venue with its `place` id is somewhere else
SAME_VISIT_S = 3600  # a shorter break between two events at one site does not end the visit


def gather_events(stays: pl.DataFrame, visits: pl.DataFrame, venues: pl.DataFrame) -> pl.DataFrame:
    """Every stay, and every visit with a person, a time and a position, by person and time.

    Visits have the `kind` "visit", and keep their own row as `visit`. One at a POI is moved to it.
    """
    at_venue = venues.select("place", "venue", venue_lon="lon", venue_lat="lat")
    visits = visits.with_row_index("visit").join(at_venue, "place", "left", maintain_order="left")
    offset_m = distance_m(*(visits[c].to_numpy() for c in ("lon", "lat", "venue_lon", "venue_lat")))
    is_near = pl.Series(~(offset_m > MAX_VENUE_DISTANCE_M))  # NaN without a position
    visits = (
        visits.with_columns(pl.when(is_near).then(pl.col("venue", "venue_lon", "venue_lat")))
        .select(
            "user",
            "visit",
            "venue",
            "name",
            "category",
            "photos",
            "source_id",
            arrive="time",
            leave=pl.max_horizontal("time", "end_time"),
            lon=pl.coalesce("venue_lon", "lon"),
            lat=pl.coalesce("venue_lat", "lat"),
            kind=pl.lit("visit"),
            on_foot=pl.lit(None, pl.Float32),
            own_label=is_own_label(pl.col("name"), pl.col("category")),
        )
        .drop_nulls(["user", "arrive", "lon", "lat"])
    )
    events = pl.concat([visits, stays.with_columns(own_label=False)], how="diagonal")
    return events.sort("user", "arrive", "leave", "venue", "lon", "lat", maintain_order=True)


def keep_public(events: pl.DataFrame) -> pl.DataFrame:
    """Leave out what is private, and number each person's `night`s so that trips end at them.

    A recording filed under several people counts for the first, and only if private to none.
    """
    hidden = events["private"].clone().scatter(_find_copies(events), True)
    events = events.with_columns(night=pl.col("overnight").cum_sum())
    return events.filter(~hidden).drop("private", "overnight", "own_label", "source_id")


def _find_copies(events: pl.DataFrame) -> pl.Series:
    """The indexes of the events that repeat another user's times and position.

    Two sensors never agree on both the times and the position of a stay. Companions can check in
    at one venue at one time, so such a row is a copy only in a file of one user that mostly
    repeats other users' rows.
    """
    recording = ["arrive", "leave", pl.col("lon").round(6), pl.col("lat").round(6), "venue"]
    is_sensed = (pl.col("kind") != "visit") | (
        pl.col("venue").is_null() & (pl.col("leave") > pl.col("arrive"))
    )
    candidates = events.with_row_index().filter(pl.col("arrive").is_duplicated())
    candidates = candidates.filter(pl.n_unique("user").over(recording) > 1)
    copied_sources = (
        events.group_by("source_id")
        .agg(row_count=pl.len(), is_personal=pl.min("user") == pl.max("user"))
        .join(candidates.group_by("source_id").len("repeat_count"), "source_id")
        .filter("is_personal", 2 * pl.col("repeat_count") > pl.col("row_count"))
    )
    is_from_copy = pl.col("source_id").is_in(copied_sources["source_id"].implode()).fill_null(False)
    candidates = candidates.with_columns(
        origin=pl.when(is_sensed | is_from_copy).then("user").otherwise(-1)
    )
    is_foreign = pl.col("origin") != pl.first("origin").over(recording)
    is_copied = pl.n_unique("origin").over(recording) > 1
    is_private = is_copied & pl.col("private").any().over(recording)
    return candidates.filter(is_foreign | is_private)["index"]


def merge_visits(events: pl.DataFrame) -> pl.DataFrame:
    """One row a visit, with its `trip`. A stay and the check-in made during it are one visit."""
    new_person = pl.col("user").diff() != 0
    gap_s = pl.col("arrive") - pl.col("leave").cum_max().over("user").shift()
    timed = (pl.col("leave") > pl.col("arrive")) | (pl.col("photos").fill_null(0) > 0)
    events = events.with_columns(gap_s=gap_s, timed=timed)
    new_trip = (
        new_person | (pl.col("gap_s") > TRIP_GAP_S) | (pl.col("night").diff() > 0)
    ).fill_null(True)
    new_visit = (
        new_trip | (pl.col("site").diff() != 0) | (pl.col("gap_s") > SAME_VISIT_S)
    ).fill_null(True)
    return (
        events.with_columns(trip=new_trip.cum_sum() - 1, number=new_visit.cum_sum())
        .group_by("number", maintain_order=True)
        .agg(
            pl.first("user", "site", "arrive", "lon", "lat", "trip", "effort"),
            pl.max("leave"),
            pl.mean("on_foot"),
            pl.max("timed", *PASSAGES),
            pl.sum("photos"),
            pl.col("category").first(ignore_nulls=True),
        )
        # Checking in twice says nothing of how long one stayed.
        .with_columns(leave=pl.when("timed").then("leave").otherwise("arrive"))
        .drop("number", "timed")
    )
