"""How many different people came to each location in each slice of time."""

import numpy as np
import polars as pl
from scipy import sparse

from app.arrays import Ints, kernel
from app.mining import slices
from app.mining.levels import on_each_level
from app.mining.rules import Rules
from app.timezones import local_clocks


def attendance(locations: pl.DataFrame, history: pl.DataFrame, rules: Rules) -> sparse.csr_array:
    """[slice, location row]: people, rounded down to a multiple of the threshold.

    Each place keeps its own clock and seasons, and a stay is in every hour that it touches.
    """
    visits = _local_times(locations, history.drop_nulls("location"))
    memberships = slices.memberships()
    found = []
    for level in on_each_level(locations, visits):
        ordered = level.sort("location", maintain_order=True)  # and by person, as history is
        location, user, season, hour, hours = (c.to_numpy(writable=True) for c in ordered)
        found.append(_count(location, user, season, hour, hours, memberships, rules.min_visitors))
    number, row, people = np.concatenate(found).T
    return sparse.csr_array((people, (number, row)), shape=(slices.COUNT, locations.height))


def _local_times(locations: pl.DataFrame, visits: pl.DataFrame) -> pl.DataFrame:
    """Each visit's `season`, first `hour` since Monday 00:00, and how many `hours` it touches."""
    at = locations.select("timezone", "lat")[visits["location"]]
    clock = pl.lit(local_clocks(visits["arrive"], at["timezone"]))
    since_the_hour = clock.dt.epoch("s") % 3600 + pl.col("leave") - pl.col("arrive")
    months_since_spring = clock.dt.month() + pl.when(at["lat"] < 0).then(3).otherwise(9)
    return visits.select(
        "location",
        "user",
        season=(months_since_spring % 12 // 3).cast(pl.UInt8),
        hour=((clock.dt.weekday().cast(pl.Int16) - 1) * 24 + clock.dt.hour()).cast(pl.UInt8),
        hours=(since_the_hour / 3600).ceil().clip(1, 24).cast(pl.UInt8),
    )


@kernel
def _count(
    location: Ints,
    user: Ints,
    season: Ints,
    hour: Ints,
    hours: Ints,
    memberships: Ints,
    min_people: int,
) -> Ints:
    """Rows of slice, location and rounded people, from visits by location and then by person."""
    found = []
    people = np.zeros(memberships.max() + 1, np.int32)
    last_user = np.zeros_like(people)
    for visit in range(len(location)):
        for later in range(hours[visit]):
            for number in memberships[season[visit], (hour[visit] + later) % (7 * 24)]:
                if not people[number] or last_user[number] != user[visit]:
                    people[number] += 1
                    last_user[number] = user[visit]
        if visit + 1 == len(location) or location[visit + 1] != location[visit]:
            for number, count in enumerate(people):
                if count >= min_people:
                    found.extend([number, location[visit], count - count % min_people])
            people[:] = 0
    return np.array(found, np.int32).reshape(-1, 3)
