"""The tables that pass between mining steps, and on to every model.

Times are seconds since 1970 in UTC. `user` is a person's number in the database. A `location` or
`parent` is a row number in the build's LOCATIONS table; only `id` lasts from build to build.
"""

import polars as pl

from app import records

ROOT_LEVEL = 1  # the world: a region, but not a location
PLACE_LEVEL = 5  # levels between are areas: 2 a city, 3 a district, 4 a neighbourhood

MAX_VISITS_PER_USER = 3  # that count in a public figure about one location

ENDPOINT = "endpoint"  # the kind of a STAYS row that is the first or last fix of a recording

STAYS = pl.Schema(
    {
        "user": pl.Int32,
        "arrive": pl.Float64,
        "leave": pl.Float64,
        "lon": pl.Float64,
        "lat": pl.Float64,
        "kind": pl.String,  # "stay" for the chapter's stay points, the wider "stroll", or ENDPOINT
        "on_foot": pl.Float32,  # 0 to 1: how much of it was spent walking about
    }
)

# Visits as stored. `user` is null only for a bare tip, and `source_id` for a posted check-in.
STORED_VISITS = pl.Schema(
    {
        name: pl.Int32() if name == "user" else kind
        for name, kind in records.VISITS.items()
        if name not in ("thumbnail", "private")
    }
    | {"source_id": pl.Int64()}
)

# Circles that feed nothing public: a person's own private zones, or their routine places.
ZONES = pl.Schema({"user": pl.Int32, "lon": pl.Float64, "lat": pl.Float64, "radius_m": pl.Float64})

# Everything here is fit to publish. Rows come in three runs: mined places, then areas, then POIs
# that no mined place took (`visitors` 0), which can be recommended but are never ranked.
LOCATIONS = pl.Schema(
    {  # type: ignore[arg-type]
        "id": pl.Int64,
        "level": pl.Int8,
        "parent": pl.Int32,  # -1 under the root, and for POIs
        "lon": pl.Float64,
        "lat": pl.Float64,
        "radius_m": pl.Float64,
        "name": pl.String,
        "category": pl.String,
        "categories": pl.List(pl.String),
        "place": pl.String,
        "role": pl.String,  # "sight", "hub" or "lodging"; only sights are advice
        "visitors": pl.Int32,  # rounded down to a multiple of the threshold
        "visits": pl.Int32,  # likewise, with at most MAX_VISITS_PER_USER from each user
        "typical_stay_minutes": pl.Float64,  # null unless enough people were timed there
        "opening_hours": pl.String,
        "timezone": pl.String,
    }
)

# Stays and visits together, by person and time, without what privacy leaves out. Never published.
HISTORY = pl.Schema(
    {
        "user": pl.Int32,
        "location": pl.Int32,  # a mined place; null where too few people went
        "arrive": pl.Float64,
        "leave": pl.Float64,  # equal to `arrive` when the length is unknown
        "lon": pl.Float64,
        "lat": pl.Float64,
        "category": pl.String,  # the visit's own or its POI's, split by "|"
        "photos": pl.Int32,  # 0 unless photos were taken
        "trip": pl.Int32,  # numbered across all people
        "effort": pl.Float32,  # 0 to 1: how far from the person's routine it was
        "on_foot": pl.Float32,  # as in STAYS; null without a track
    }
)

# What people wrote or declared at mined places, without what privacy leaves out. Never published.
REMARKS = pl.Schema(
    {
        "user": pl.Int32,  # null for a bare tip, which an admin imported
        "location": pl.Int32,
        "text": pl.String,
        "activity": pl.String,
        "category": pl.String,
    }
)


def snapped(degrees: pl.Expr) -> pl.Expr:
    """On a grid of about 50 m, so that two builds' positions do not differ by one person's stay."""
    return (degrees * 2000).round().truediv(2000).round(4)


def rounded_down(count: pl.Expr, step: int) -> pl.Expr:
    """A count that does not show one more person."""
    return count // step * step


def weigh_visits(*keys: str) -> pl.Expr:
    """Weights by which a user's rows with equal `keys` sum to at most MAX_VISITS_PER_USER."""
    return (MAX_VISITS_PER_USER / pl.len().over("user", *keys)).clip(upper_bound=1)
