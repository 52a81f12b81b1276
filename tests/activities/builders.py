"""Small frames for tests, from only the columns that matter to each."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from app.mining.frames import HISTORY, LOCATIONS, PLACE_LEVEL, REMARKS
from app.mining.interest import Ranking
from app.records import POIS


def frame(schema, rows, **defaults):
    return pl.DataFrame([dict.fromkeys(schema) | defaults | row for row in rows], schema)


def locations(*rows):
    """Places of ten visitors, a kilometre apart, unless a row says otherwise."""
    spread = [
        {"id": n + 1, "lon": n / 100, "categories": [row["category"]] if "category" in row else []}
        | row
        for n, row in enumerate(rows)
    ]
    common = {"level": PLACE_LEVEL, "parent": -1, "lat": 0.0, "radius_m": 100.0, "role": "sight"}
    return frame(LOCATIONS, spread, **common, visitors=10, timezone="UTC")


def history(rows):
    """Visits of no length, on one trip for each person, unless a row says otherwise."""
    visits = frame(HISTORY, rows, arrive=0.0, lon=0.0, lat=0.0, photos=0, effort=1.0)
    return visits.with_columns(
        pl.col("leave").fill_null(pl.col("arrive")), pl.col("trip").fill_null(pl.col("user"))
    ).sort("user", "arrive", maintain_order=True)


def remarks(rows):
    return frame(REMARKS, rows)


def pois(rows):
    return frame(POIS, rows, lat=0.0)


def crowd(people, first=0, **columns):
    """The same row for each of several people."""
    return [{"user": user, **columns} for user in range(first, first + people)]


def at(clock, zone="UTC"):
    return datetime.fromisoformat(clock).replace(tzinfo=ZoneInfo(zone)).timestamp()


def ranking(experience):
    rows = [(-1, user, value) for user, value in experience.items()]
    schema = {"region": pl.Int32, "user": pl.Int32, "experience": pl.Float64}
    return Ranking(np.empty((0, 0)), pl.DataFrame(rows, schema, orient="row"))
