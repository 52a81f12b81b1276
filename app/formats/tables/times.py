"""A table's times: epoch numbers, spreadsheet serials, and text with or without a zone."""

import re
from functools import partial

import numpy as np
import polars as pl

from app.arrays import Bools, Floats
from app.errors import UnreadableFile
from app.formats.tables import cells
from app.formats.tables.dates import Calendar
from app.formats.values import FINER_THAN_SECONDS
from app.timezones import zones_at

_DAY_S = 86_400
_SERIAL_OF_1970 = 25_569  # spreadsheets count days from 1899-12-30
_PER_SECOND = np.array([1, 1e3, 1e6, 1e9, np.nan])  # the units of epoch times, and none
# Those of a fixed width come first, since Polars reads them several times as fast.
_LAYOUTS = {
    r"\d{4}-.....T..:..:..Z": ("%Y-%m-%dT%H:%M:%SZ", False),
    r"\d{4}-.....T..:..:..\....Z": ("%Y-%m-%dT%H:%M:%S.%3fZ", False),
    r"\d{4}-.....T..:..:..": ("%Y-%m-%dT%H:%M:%S", True),
    r"\d{4}-..... ..:..:..": ("%Y-%m-%d %H:%M:%S", True),
    r"\d{4}-.....T.*[Z+-].*": ("%Y-%m-%dT%H:%M:%S%.f%#z", False),
    r"\d{4}-..... .*[Z+-].*": ("%Y-%m-%d %H:%M:%S%.f%#z", False),
    r"... ... .. ..:..:.. [+-]\d{4} \d{4}": ("%a %b %d %H:%M:%S %z %Y", False),
}
_SPELLING = (
    r"(?i)^(?<date>.*?)(?:(?:^|[T\s,_-])(?<hour>\d{1,2})[:h](?<minute>\d\d)"
    r"(?::(?<second>\d\d(?:[.,]\d+)?))?\s*(?:(?<half>[ap])\.?m\.?)?\s*(?<zone>[a-z]{1,4})?"
    r"\s*(?:(?<sign>[+-])(?<east_hours>\d\d?):?(?<east_minutes>\d\d)?)?(?<year>\s+\d{4})?"
    r"(?:\s*[(\[].*)?)?$"
)
_PACKED = r"^((?:19|20)\d\d[01]\d[0-3]\d)T?([0-2]\d)([0-5]\d)([0-5]\d)(Z|[+-]\d{4})?$"
_DOTTED_CLOCK = r"(\d[\sT]+\d\d?)\.(\d\d)\.(\d\d)$"
# Hours east of UTC. Abbreviations with several meanings, such as CST and IST, are left out.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2}
_ZONES |= {"EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_ZONES |= {"EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}


def joined(date: pl.Series, time: pl.Series) -> pl.Series:
    """One column from a date and a time of day. A time that has its own date stays as it is."""
    if not (time.dtype == pl.String or time.dtype == pl.Time):
        return time
    day = cells.words(date).str.replace(r"[ T]00:00:00(\.0+)?$", "")
    clock = cells.words(time).str.replace(r"^1899-12-3[01][ T]", "")  # as spreadsheets store it
    return (day + " " + clock).zip_with(clock.str.contains(r"^\d\d?[:h]\d\d"), clock)


def parse(column: pl.Series, calendar: Calendar) -> tuple[Floats, Bools]:
    """Seconds since 1970 on each cell's own clock, and whether that clock is local, not UTC."""
    if isinstance(column.dtype, pl.Datetime | pl.Date):
        is_local = getattr(column.dtype, "time_zone", None) is None
        return column.dt.epoch("us").to_numpy() / 1e6, np.full(len(column), is_local)
    if column.dtype.is_numeric():
        return _from_numbers(column)
    column = column if column.dtype == pl.String else cells.words(column)
    seconds, local = np.full(len(column), np.nan), np.zeros(len(column), bool)
    # The first cell's layout is usually that of nearly all, so each way reads what is still left.
    left, written = np.arange(len(column)), column
    for read in (_like_the_first, _like_the_first, partial(_any_spelling, calendar=calendar)):
        seconds[left], local[left] = read(written)
        if np.isnan(seconds).sum() == column.null_count():
            break
        left = np.flatnonzero(np.isnan(seconds))
        written = column.gather(left)
    return seconds, local


def _like_the_first(column: pl.Series) -> tuple[Floats, Bools]:
    first = column.drop_nulls()[0] if column.count() else ""
    for pattern, (layout, is_local) in _LAYOUTS.items():
        if re.fullmatch(pattern, first):
            moments = column.str.to_datetime(layout, strict=False, time_unit="us", cache=False)
            return moments.to_physical().to_numpy() / 1e6, np.full(len(column), is_local)
    return _from_numbers(column)


def _any_spelling(column: pl.Series, calendar: Calendar) -> tuple[Floats, Bools]:
    written = cells.words(column)
    counted, is_serial = _from_numbers(written)
    is_number = np.isfinite(counted)
    spelled, lacks_zone = _from_text(written.set(pl.Series(is_number), None), calendar)
    return np.where(is_number, counted, spelled), np.where(is_number, is_serial, lacks_zone)


def _from_numbers(column: pl.Series) -> tuple[Floats, Bools]:
    found = column.cast(pl.Float64, strict=False)
    if column.dtype == pl.String and found.count():
        rounded = column.filter(column.str.contains(r"^\d(\.\d{1,6})?[eE]\+?\d+$"))
        if len(rounded):
            raise UnreadableFile(
                f"a spreadsheet has rounded the time {rounded[0]}: save it with all its digits"
            )
    value = found.to_numpy()
    unit = np.searchsorted(FINER_THAN_SECONDS * _PER_SECOND[:-1], abs(value), "right")
    seconds = value / _PER_SECOND[unit]
    # Numbers such as 20240504 and 20240504103000 are dates, to be read as text.
    seconds[(abs(value - 20e6) <= 1e6) | (abs(value - 20e12) <= 1e12)] = np.nan
    is_serial = (value >= _SERIAL_OF_1970) & (value <= 100_000)
    seconds[is_serial] = ((value[is_serial] - _SERIAL_OF_1970) * _DAY_S).round(2)
    return seconds, is_serial


def _from_text(column: pl.Series, calendar: Calendar) -> tuple[Floats, Bools]:
    spaced = column.str.replace(_PACKED, "$1 $2:$3:$4$5").str.replace(_DOTTED_CLOCK, "$1:$2:$3")
    parts = spaced.str.extract_groups(_SPELLING).struct.unnest()
    written_dates = parts["date"] + parts["year"].fill_null("")
    spellings = written_dates.drop_nulls().unique(maintain_order=True).to_list()
    calendar.learn(spellings)
    dates = pl.Series([calendar.read(spelling) for spelling in spellings], dtype=pl.Date)
    days = written_dates.replace_strict(pl.Series(spellings, dtype=pl.String), dates, default=None)

    hour = cells.hour_of_day().fill_null(0)
    minute, second, east_hours, east_minutes = (
        pl.col(name).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_null(0)
        for name in ("minute", "second", "east_hours", "east_minutes")
    )
    zone, sign = pl.col("zone").str.to_uppercase(), pl.col("sign")
    east = (
        pl.when(sign.is_not_null())
        .then((east_hours + east_minutes / 60) * pl.when(sign == "-").then(-1).otherwise(1))
        .otherwise(zone.fill_null("Z").replace_strict(_ZONES, default=None))
    )
    clock = days.dt.epoch("s") + hour * 3600 + minute * 60 + second
    is_real = (hour <= 24) & (minute < 60) & (second < 61)
    read = parts.select(
        seconds=pl.when(is_real).then(clock - east * 3600), local=zone.is_null() & sign.is_null()
    )
    return read["seconds"].to_numpy(), read["local"].to_numpy()


def zones_of(lon: Floats, lat: Floats) -> pl.Series:
    """The zone at each position; null where there is no possible position."""
    possible = np.flatnonzero((abs(lon) <= 180) & (abs(lat) <= 90))
    zones = pl.repeat(None, len(lon), dtype=pl.String, eager=True)
    if not len(possible):
        return zones
    return zones.scatter(possible, zones_at(lon[possible], lat[possible]))


def to_utc(clock: Floats, zones: pl.Series, user: pl.Series | None) -> Floats:
    """Epoch seconds from what clocks in `zones` showed. A null zone leaves the clock as it is."""
    rows = pl.DataFrame(
        {"clock": clock, "zone": zones.fill_null("UTC"), "user": user}, nan_to_null=True
    )
    shown = (pl.col("clock") * 1e6).round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
    parts = []
    for (zone,), part in rows.with_row_index().group_by("zone"):

        def instant(shown: pl.Expr, which: str, zone: str = zone) -> pl.Expr:
            zoned = shown.dt.replace_time_zone(zone, ambiguous=pl.lit(which), non_existent="null")
            return zoned.dt.epoch("us") / 1e6

        # A time in the hour that spring skips is from a clock not yet put forward.
        unadjusted = instant(shown - pl.duration(hours=1), "earliest") + 3600
        first = pl.coalesce(instant(shown, "earliest"), unadjusted)
        parts.append(part.with_columns(first=first, second=instant(shown, "latest")))
    rows = pl.concat(parts).sort("index")
    # Autumn repeats an hour. Where someone's rows step back once in it, the repeat has begun.
    steps_back = pl.col("clock").diff().fill_null(0) < 0
    is_repeat = (steps_back.cum_sum() == 1) & (steps_back.sum() == 1) & (pl.len() > 2)
    twice = rows.filter(pl.col("first") < pl.col("second"))
    repeats = twice.filter(is_repeat.over("user", pl.col("clock") // _DAY_S))
    return rows["first"].scatter(repeats["index"], repeats["second"]).to_numpy()
