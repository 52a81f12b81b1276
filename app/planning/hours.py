"""When a stay may begin: inside opening hours or, lacking those, at hours when people go."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from opening_hours import OpeningHours, State, validate

from app.arrays import Bools, Floats, Ints
from app.mining.rhythms import Rhythms
from app.mining.slices import PART_OF_HOUR, PARTS
from app.planning.query import MAX_MINUTES
from app.planning.search import NEVER
from app.planning.travel import sights

_SMALL_HOURS = (22, 23, *range(7))
_DAY_S = 86_400
_Timetable = tuple[str, str, float, float]  # OpenStreetMap's syntax, the zone, lat and lon


@dataclass(frozen=True)
class Hours:
    locations: pl.DataFrame
    visited: Bools  # [row, local hour]: whether anybody goes then

    def warm(self) -> None:
        """Load the calendars of public holidays."""
        _open_spans(next(iter(self._timetables), ("24/7", "UTC", 0, 0)), 0, 1)

    def windows(
        self, rows: Ints, stay: Ints, clock: datetime | None, horizon: int, backwards: bool = False
    ) -> tuple[Ints, Ints]:
        """The first and last minute at which each stay may begin, as `Problem` takes them.

        Minutes count from `clock`, for `horizon` minutes or a week. `backwards`, they count into
        the past, and a stay begins at its end. Without a clock, everything is always open.
        """
        if clock is None:
            return np.zeros((len(rows), 1), np.int32), np.full((len(rows), 1), NEVER, np.int32)
        zero, horizon = clock.timestamp(), min(horizon, MAX_MINUTES)
        since = zero - 60 * horizon * backwards
        days = int(since // _DAY_S), int((since + 60 * horizon) // _DAY_S) + 1
        spans = [_open_spans(self._timetables[row], *days) for row in rows.tolist()]
        counts = np.array([len(span) for span in spans], np.int64)
        seconds = np.full((len(rows), counts.max(initial=1), 2), np.nan)
        if spans:
            seconds[np.arange(seconds.shape[1]) < counts[:, None]] = np.concatenate(spans)
        minutes = (zero - seconds[:, ::-1, ::-1] if backwards else seconds - zero) / 60
        opens = np.ceil(minutes[..., 0]).clip(0)
        closes = np.floor(minutes[..., 1]) - stay[:, None]
        usable = opens <= closes
        return (
            np.where(usable, opens, NEVER).astype(np.int32),
            np.where(usable, closes, -NEVER).astype(np.int32),
        )

    @cached_property
    def _timetables(self) -> list[_Timetable]:
        """One for each row. Holidays and sunsets need only a rough position, and usual hours none,
        so that many rows share a cached answer."""
        written = self.locations["opening_hours"]
        readable = [text for text in written.drop_nulls().unique() if validate(text)]
        masks = pl.Series(self.visited @ (1 << np.arange(24)))
        usual = masks.replace_strict(
            {mask: _written(mask) for mask in masks.unique()}, default=None
        )
        hours = pl.when(written.is_in(readable)).then(written).otherwise(usual)
        zone = pl.col("timezone").fill_null("UTC")
        near = pl.col("lat", "lon").round(1) * written.is_in(readable).fill_null(False)
        return self.locations.select(hours, zone, near).rows()


NO_HOURS = Hours(pl.DataFrame(), np.empty((0, 24), bool))  # enough for queries without a clock


def usual_hours(locations: pl.DataFrame, rhythms: Rhythms) -> Bools:
    """[row, local hour]: when people go. Too little evidence against it is enough by day, but
    between 22:00 and 07:00 a sight must be known to have visitors."""
    visited = rhythms.visited_hours.copy()
    for hour in _SMALL_HOURS:
        visited[sights(locations) & (rhythms.weights(PARTS[PART_OF_HOUR[hour]]) == 0), hour] = False
    return visited


def _written(mask: int) -> str:
    """The hours whose bits are set, in OpenStreetMap's syntax."""
    hours = [f"{hour:02}:00-{hour + 1:02}:00" for hour in range(24) if mask >> hour & 1]
    return ",".join(hours) if 0 < len(hours) < 24 else "24/7"


@lru_cache(maxsize=1 << 16)
def _open_spans(timetable: _Timetable, first_day: int, end_day: int) -> Floats:
    """Opening and closing times between two days, all counted from 1970 in UTC.

    Hours that are marked unknown, such as an open end, count as open.
    """
    text, zone_name, lat, lon = timetable
    zone = ZoneInfo(zone_name)
    since, until = (datetime.fromtimestamp(day * _DAY_S, zone) for day in (first_day, end_day))
    hours = OpeningHours(text, timezone=zone, coords=(lat, lon), max_interval_days=31)
    spans: list[list[float]] = []
    for begin, end, state, _comment in hours.intervals(since, until):
        if state != State.CLOSED:
            if not spans or spans[-1][1] < begin.timestamp():
                spans.append([begin.timestamp(), 0.0])
            spans[-1][1] = (end or until).timestamp()
    return np.array(spans).reshape(-1, 2)
