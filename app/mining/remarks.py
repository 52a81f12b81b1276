"""What people wrote or declared at mined places, without what privacy leaves out."""

import polars as pl

from app.geo import to_cartesian
from app.mining.frames import REMARKS
from app.mining.locator import Locator
from app.mining.routine import is_own_label, metres_outside
from app.mining.sensitivity import classify_sensitivity
from app.records import conform

_SAID = ["text", "activity", "category"]


def gather_remarks(
    visits: pl.DataFrame, events: pl.DataFrame, locations: pl.DataFrame, private: pl.DataFrame
) -> pl.DataFrame:
    """REMARKS from the visits that became public `events`, and from bare tips."""
    is_bare = pl.col("time").is_null() | pl.col("user").is_null()
    visits = visits.with_row_index("visit")
    visits = visits.filter(pl.any_horizontal(pl.col(_SAID).is_not_null()))
    in_visits = visits.select("visit", "user", *_SAID).join(
        events.select("visit", "location").drop_nulls(), on="visit"
    )

    tips = visits.filter(
        is_bare,
        ~is_own_label(pl.col("name"), pl.col("category")),
    )
    rows = Locator(locations).locate(tips["lon"].to_numpy(), tips["lat"].to_numpy(), tips["place"])
    tips = tips.with_columns(location=rows).filter(pl.col("location") >= 0)
    # A tip has no time to show a routine by, so its author's private zones decide.
    at = locations[tips["location"]]
    lon, lat = (tips[axis].fill_null(at[axis]).to_numpy() for axis in ("lon", "lat"))
    outside = metres_outside(tips["user"].fill_null(-1).to_numpy(), to_cartesian(lon, lat), private)
    # A tip in several users' files is one file under several names.
    source = pl.col("source_id").fill_null(0)
    is_original = source == source.min().over("location", "text")
    is_sensitive = classify_sensitivity(tips)["is_sensitive"]
    tips = tips.filter(outside > 0, is_original, ~is_sensitive).select(in_visits.columns)
    return conform(pl.concat([in_visits, tips]).sort("visit"), REMARKS)
