"""What people's data becomes once it is read: fixes, visits and POIs.

Times are seconds since 1970 in UTC. Any cell may be null unless its comment says otherwise.
"""

from typing import NamedTuple

import polars as pl

from app.arrays import Floats

FIXES = pl.Schema(
    {
        "user": pl.String,  # null: the file does not say whose it is
        "device": pl.String,
        "time": pl.Float64,
        "lon": pl.Float64,
        "lat": pl.Float64,
        "accuracy_m": pl.Float32,
    }
)

# A check-in, a photo, or a visit that an app recorded. A row with text and a place but no time
# is a bare tip: it tells what people do there, and counts as nobody's visit.
VISITS = pl.Schema(
    {
        "user": pl.String,
        "time": pl.Float64,
        "end_time": pl.Float64,
        "lon": pl.Float64,  # null: at the POI with the same `place`
        "lat": pl.Float64,
        "place": pl.String,  # the source's own id for the venue
        "name": pl.String,
        "category": pl.String,  # one or more, split by "|"
        "activity": pl.String,
        "text": pl.String,
        "photo_url": pl.String,
        "photos": pl.Int32,  # how many were taken
        "thumbnail": pl.Binary,  # a small JPEG without metadata
        "private": pl.Boolean,  # the source marks it as not public
    }
)

# Rows of one person that agree in these are one visit, however many files held it.
SAME_VISIT = ("time", "lon", "lat", "place", "text", "photo_url")

CONTENT = ("text", "photo_url", "thumbnail")  # the columns that sharing a visit publishes
HAS_CONTENT = pl.any_horizontal(pl.col(CONTENT).is_not_null())

POIS = pl.Schema(
    {
        "place": pl.String,  # the id that visits use for it; OpenStreetMap's look like "osm:w123"
        "name": pl.String,
        "category": pl.String,  # one or more, split by "|", the most telling first
        "lon": pl.Float64,
        "lat": pl.Float64,
        "radius_m": pl.Float32,  # of a circle with the same area; null for a point
        "opening_hours": pl.String,  # in OpenStreetMap's syntax
        "notable": pl.Boolean,  # it has an encyclopedia entry or a heritage listing
    }
)

# Of the POIs with one `place`, in the order of import, only the last counts.
IS_CURRENT_POI = pl.col("place").is_null() | pl.col("place").is_last_distinct()


class Track(NamedTuple):
    """One person's fixes. Those that are mined have been merged, cleaned and sorted by time."""

    time: Floats
    lon: Floats
    lat: Floats


def frame_of(schema: pl.Schema, *columns: Floats | list[str]) -> pl.DataFrame:
    """From columns in the schema's order, in half the time that passing Polars the schema takes."""
    pairs = zip(schema.items(), columns, strict=True)
    return pl.DataFrame([pl.Series(name, column, kind) for (name, kind), column in pairs])


def conform(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """The frame with exactly the schema's columns and types; missing columns are null."""
    missing = [pl.lit(None).alias(name) for name in schema if name not in frame.columns]
    if not frame.width:
        return schema.to_frame()
    return frame.with_columns(missing).select(pl.col(n).cast(kind) for n, kind in schema.items())
