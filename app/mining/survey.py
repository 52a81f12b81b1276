"""From stays, visits and POIs to locations and histories, without what is private."""

from dataclasses import dataclass

import polars as pl

from app.mining.categories import SIGHT_WORTH, category_from_name, split_categories, worth
from app.mining.events import gather_events, keep_public, merge_visits
from app.mining.frames import (
    ENDPOINT,
    HISTORY,
    LOCATIONS,
    MAX_VISITS_PER_USER,
    PLACE_LEVEL,
    ZONES,
    rounded_down,
)
from app.mining.gateways import gateways, mark_passages
from app.mining.hierarchy import add_areas, ancestors
from app.mining.naming import has_namesake, worth_a_visit
from app.mining.paths import enclose_stops
from app.mining.places import MAX_RADIUS_M, find_places
from app.mining.remarks import gather_remarks
from app.mining.roles import extend_hubs, role_of
from app.mining.routine import mark_private
from app.mining.rules import Rules
from app.mining.suppression import suppress_sites
from app.mining.venues import describe_venues, list_venues
from app.records import POIS, conform
from app.timezones import zones_at

RADIUS_STEP_M = 50
MIN_TIMED_S = 120  # a few photos in a row do not time a visit


@dataclass(frozen=True)
class Survey:
    locations: pl.DataFrame
    """LOCATIONS, with null ids. The only part that may be published."""

    history: pl.DataFrame
    remarks: pl.DataFrame

    private: pl.DataFrame
    """ZONES: people's own, and their routine and overnight places."""

    stops: pl.DataFrame
    """ZONES around tracked users' unpublished stops and endpoints, which no path may lead to."""

    pois: pl.DataFrame
    """POIS that are not sensitive."""

    people: int
    """How many have a stay or a visit."""


def survey(
    stays: pl.DataFrame, visits: pl.DataFrame, pois: pl.DataFrame, zones: pl.DataFrame, rules: Rules
) -> Survey:
    """Mine STAYS, STORED_VISITS and POIS, leaving out ZONES and everybody's routine."""
    venues = list_venues(visits, pois)
    all_events = gather_events(stays, visits, venues).with_row_index("event")
    private = mark_private(all_events, zones)
    people = all_events.filter(pl.col("kind") != ENDPOINT)["user"].n_unique()
    events = keep_public(mark_passages(private.events))
    events, sites = find_places(events, describe_venues(venues, events, rules), rules)
    events, is_sensitive = suppress_sites(events, sites, private.homes, rules)
    venues = venues.filter(~is_sensitive.head(len(venues)))
    history = merge_visits(events)

    counts = _sum_visits(_count_visits(history, "site"), "site")
    published = counts.filter(pl.col("visitors") >= rules.min_visitors)
    places = sites.join(_rounded(published, rules), on="site")
    # Rows are in the order of published figures alone, since ties are later broken by row.
    places = places.sort("visitors", "lon", "lat", "site", descending=True)
    rows = places.select("site", location=pl.int_range(pl.len(), dtype=pl.Int32))
    events, history = (
        f.join(rows, "site", "left", maintain_order="left") for f in (events, history)
    )
    site_category = sites["category"].gather(history["site"])
    history = history.with_columns(pl.col("category").fill_null(site_category))

    mined = add_areas(extend_hubs(_describe_places(places, events, history, rules)))
    mined = _as_locations(_count_areas(mined, history, rules))
    return Survey(
        locations=pl.concat([mined, _as_locations(_leftover_pois(venues, places))]),
        history=conform(history, HISTORY),
        remarks=gather_remarks(visits, events, mined, private.zones),
        private=private.zones,
        stops=_find_private_stops(all_events, events, rules),
        pois=conform(venues.filter("listed"), POIS),
        people=people,
    )


def _find_private_stops(
    all_events: pl.DataFrame, public_events: pl.DataFrame, rules: Rules
) -> pl.DataFrame:
    """Enclose every endpoint, and every stop that is at no published place or at a user's door."""
    if rules.min_visitors == 1:
        return ZONES.to_frame()
    published = public_events.filter(pl.col("location").is_not_null(), ~pl.col("is_at_home"))
    tracked = all_events.filter(pl.col("kind") != "visit").select("user").unique()
    stops = all_events.join(tracked, "user", "semi").join(published, "event", "anti")
    return enclose_stops(stops.filter(pl.col("kind") != "stroll"))


def _count_visits(history: pl.DataFrame, place_column: str) -> pl.DataFrame:
    """Each user's `visits` to each place, up to MAX_VISITS_PER_USER."""
    by_user = history.drop_nulls(place_column).group_by(place_column, "user")
    return by_user.agg(visits=pl.len().clip(upper_bound=MAX_VISITS_PER_USER))


def _sum_visits(user_visits: pl.DataFrame, key: str) -> pl.DataFrame:
    return user_visits.group_by(key).agg(visitors=pl.n_unique("user"), visits=pl.sum("visits"))


def _rounded(counts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    return counts.with_columns(rounded_down(pl.col("visitors", "visits"), rules.min_visitors))


def _describe_places(
    places: pl.DataFrame, events: pl.DataFrame, history: pl.DataFrame, rules: Rules
) -> pl.DataFrame:
    """Add each place's radius, typical stay, role and time zone."""
    # A median, doubled, rather than the furthest stay, which would be one person's.
    reach = (
        events.filter(pl.col("venue").is_null())
        .group_by("location", "user")
        .agg(pl.median("off_m"))
        .group_by("location")
        .agg(reach_m=2 * pl.median("off_m"))
    )
    radius_m = (pl.max_horizontal("reach_m", "radius_m", 1) / RADIUS_STEP_M).ceil() * RADIUS_STEP_M
    gateway = pl.col("location").is_in(gateways(history).implode())
    places = places.with_columns(
        role=role_of(pl.col("name"), pl.col("category")).fill_null("sight")
    )
    hub = gateway & (pl.col("role") == "sight") & (worth(pl.col("category")) < SIGHT_WORTH)
    return (
        places.with_columns(location=pl.int_range(pl.len(), dtype=pl.Int32))
        .join(reach, "location", "left", maintain_order="left")
        .join(_typical_stays(history, rules), "location", "left", maintain_order="left")
        .with_columns(
            radius_m=radius_m.clip(upper_bound=MAX_RADIUS_M).cast(pl.Float64),
            role=pl.when(hub).then(pl.lit("hub")).otherwise("role"),
            timezone=zones_at(places["lon"].to_numpy(), places["lat"].to_numpy()),
        )
    )


def _typical_stays(history: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The median over people of their median stay, to 5 minutes, or to 15 from two hours up."""
    minutes = pl.col("seconds") / 60
    step = pl.when(minutes < 120).then(5).otherwise(15)
    return (
        history.select("location", "user", seconds=pl.col("leave") - pl.col("arrive"))
        .filter(pl.col("seconds") >= MIN_TIMED_S)
        .group_by("location", "user")
        .agg(pl.median("seconds"))
        .group_by("location")
        .agg(pl.median("seconds"), people=pl.len())
        .filter(pl.col("people") >= rules.min_visitors)
        .select("location", typical_stay_minutes=(minutes / step).round().clip(1) * step)
    )


def _count_areas(mined: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Fill in how many people visited any place in each area, and how often."""
    located = _count_visits(history, "location")
    lineage = ancestors(mined.with_columns(visitors=1))
    counts = [
        _sum_visits(
            located.with_columns(location=level[located["location"].to_numpy()]), "location"
        )
        for level in lineage[1:]
    ]
    return mined.with_columns(_rounded(pl.concat(counts), rules).sort("location").drop("location"))


def _leftover_pois(venues: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    """The POIs worth a visit that are no mined place, nor a second entry for one."""
    pois = venues.with_columns(category=pl.coalesce("category", category_from_name(pl.col("name"))))
    pois = pois.filter(worth_a_visit(), ~pl.col("venue").is_in(places["site"].implode()))
    pois = pois.filter(~has_namesake(pois, places))
    return pois.with_columns(
        level=PLACE_LEVEL,
        parent=-1,
        radius_m=pl.col("radius_m").fill_null(RADIUS_STEP_M).clip(upper_bound=MAX_RADIUS_M).round(),
        role=pl.lit("sight"),
        visitors=0,
        visits=0,
        timezone=zones_at(pois["lon"].to_numpy(), pois["lat"].to_numpy()),
    )


def _as_locations(frame: pl.DataFrame) -> pl.DataFrame:
    categories = split_categories(pl.col("category")).fill_null([])
    return conform(
        frame.with_columns(categories=categories, category=categories.list.first()), LOCATIONS
    )
