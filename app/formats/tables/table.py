"""From a table's columns, named for their roles, to fixes, visits or POIs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from app.arrays import Bools
from app.formats.batches import (
    BAD_TIME,
    Batch,
    Column,
    Kind,
    NoZone,
    Options,
    local_time_note,
)
from app.formats.rows import complete, is_filled, only
from app.formats.tables import cells, times
from app.formats.tables.columns import Roles, says_utc
from app.formats.tables.dates import Ambiguous, Calendar

_MOST_WAITING_ROWS = 3_000_000
_MARKS_OF_A_VISIT = ("place", "end_time", "text", "photo_url", "photos")
_FALSE, _TRUE = ["false", "f", "no", "n", "0"], ["true", "t", "yes", "y", "1"]
# For each column about privacy, the values that leave a row public. "" is an empty cell.
_PUBLIC_VALUES = {
    "private": ["", "public", *_FALSE],
    "hidden": ["", *_FALSE],
    "shared": ["public", "shared", *_TRUE],
    "public": ["public", *_TRUE],
    "visibility": ["", "public", "everyone"],
}

_Given = dict[str, pl.Series]  # cells as the file has them, by role
_Rows = dict[str, Any]  # numbers as arrays and all else as Series, by name in the schemas


class Table:
    """Takes one table's rows a frame at a time. Call `finish` after the last."""

    def __init__(self, options: Options, in_utc: bool = False) -> None:
        self._options = options
        self._timezone = "UTC" if in_utc else options.timezone
        self._notes = () if in_utc else (local_time_note(options.timezone),)
        self._calendar = Calendar(options.date_order)
        self._waiting: list[pl.DataFrame] = []
        self._ambiguity: Ambiguous | None = None
        self._ids_count_rows: bool | None = None

    @classmethod
    def with_header(cls, header: Sequence[str], roles: Roles, options: Options) -> Table:
        names = [header[roles[role]] for role in ("time", "date") if role in roles]
        return cls(options, in_utc=any(map(says_utc, names)))

    def add(self, given: pl.DataFrame) -> Iterator[Batch]:
        """Rows whose dates read two ways wait for a later row to settle them."""
        if given.is_empty():
            return
        try:
            batches = list(self._convert(given))
        except Ambiguous as ambiguity:
            self._ambiguity = self._ambiguity or ambiguity
            self._waiting.append(given)
            if sum(map(len, self._waiting)) > _MOST_WAITING_ROWS:
                raise self._ambiguity from None
            return
        if self._calendar.is_settled:
            while self._waiting:
                yield from self._convert(self._waiting.pop(0))
        yield from batches

    def finish(self) -> None:
        if self._waiting and self._ambiguity:
            raise self._ambiguity

    def _convert(self, frame: pl.DataFrame) -> Iterator[Batch]:
        given = frame.to_dict()
        kind = self._options.kind or _kind_of(frame.columns)
        rows = dict(_described(given, len(frame), kind))
        if kind == "pois":
            yield complete(kind, rows | self._ids(given))
            return
        notes, unreadable = self._add_times(rows, given)
        is_visit = np.full(len(frame), kind == "visits")
        for name in () if kind else rows.keys() & _MARKS_OF_A_VISIT:
            is_visit |= is_filled(rows[name])
        skipped = {BAD_TIME: int(unreadable.sum())} if unreadable.any() else {}
        yield Batch("fixes", skipped=skipped, notes=notes)
        parts: dict[Kind, Bools] = {"fixes": ~is_visit, "visits": is_visit}
        for part_kind, is_of_kind in parts.items():
            if (wanted := is_of_kind & ~unreadable).any():
                # A person's export lists the further photos of a burst without times.
                yield complete(part_kind, only(rows, wanted), loose_tips="photos" in given)

    def _ids(self, given: _Given) -> _Rows:
        """A POI's `id` is its place, unless it only numbers the rows from 0."""
        if "place" in given or "id" not in given:
            return {}
        ids = cells.ids(given["id"])
        if self._ids_count_rows is None:
            self._ids_count_rows = ids.head(3).to_list() == ["0", "1", "2"]
        return {} if self._ids_count_rows else {"place": ids}

    def _add_times(self, rows: _Rows, given: _Given) -> tuple[tuple[str, ...], Bools]:
        """Gives notes, and which rows have a time that cannot be read."""
        notes: tuple[str, ...] = ()
        unreadable = np.zeros(len(rows["lon"]), bool)
        for role, written in _time_columns(given):
            seconds, is_local = times.parse(written, self._calendar)
            if (is_local := is_local & np.isfinite(seconds)).any():
                zones = self._zones(rows).set(pl.Series(~is_local), "UTC")
                seconds, notes = times.to_utc(seconds, zones, rows.get("user")), self._notes
                if "place" in rows:
                    seconds = np.where(is_filled(zones) | is_filled(rows["lon"]), seconds, np.nan)
            if role == "time" and np.isnan(seconds).any():
                unreadable = np.isnan(seconds) & is_filled(cells.words(written))
            rows[role] = seconds
        return notes, unreadable

    def _zones(self, rows: _Rows) -> pl.Series:
        """The zone of each row's clock: the one given, or that of its position or its place."""
        if self._timezone:
            return pl.repeat(self._timezone, len(rows["lon"]), eager=True)
        zones = times.zones_of(rows["lon"], rows["lat"])
        if "place" not in rows:
            return zones
        at_place = pl.col("zone").fill_null(pl.col("zone").max().over("place"))
        zones = pl.DataFrame({"place": rows["place"], "zone": zones}).select(at_place).to_series()
        if is_filled(rows["lon"]).any():
            return zones
        if locate := self._options.locate:
            known = locate(rows["place"].drop_nulls().unique().to_list())
            found = times.zones_of(known["lon"].to_numpy(), known["lat"].to_numpy())
            zones = rows["place"].replace_strict(known["place"], found, default=None)
        unzoned = rows["place"].filter(zones.is_null()).drop_nulls()
        if len(unzoned):
            raise NoZone(
                f"its times have no zone, and its place {unzoned[0][:40]!r} has no position to "
                "take one from: import the POIs with it, or give --timezone, such as Europe/Paris"
            )
        return zones


def _kind_of(roles: Sequence[str]) -> Kind | None:
    """The kind that the columns alone imply. Otherwise each row has its own."""
    if "opening_hours" in roles and "user" not in roles:
        return "pois"
    if "time" in roles or "date" in roles:
        return "visits" if "photos" in roles else None
    if "user" in roles or "lat" not in roles:
        return None
    is_named = "name" in roles or "title" in roles
    return "pois" if is_named or ("place" in roles and "text" not in roles) else None


def _time_columns(column: _Given) -> Iterator[tuple[str, pl.Series]]:
    for role, date_role in (("time", "date"), ("end_time", "end_date")):
        date = column.get(date_role, column.get("date"))
        if role in column:
            yield role, column[role] if date is None else times.joined(date, column[role])
        elif date_role in column:
            yield role, column[date_role]


def _described(column: _Given, count: int, kind: Kind | None) -> Iterator[tuple[str, Column]]:
    """Every column but the times, under its name in the schemas."""
    nothing = pl.Series([None]).new_from_index(0, count)
    lon, lat = (cells.coordinates(column.get(role, nothing)) for role in ("lon", "lat"))
    yield "lon", np.where(np.isnan(lat), np.nan, lon)
    yield "lat", np.where(np.isnan(lon), np.nan, lat)
    for role in ("user", "device", "place"):
        if role in column:
            yield role, cells.ids(column[role], keep_placeholders=role == "user")
    for role in ("activity", "photo_url", "opening_hours"):
        if role in column:
            yield role, cells.words(column[role])
    for role in ("accuracy_m", "radius_m", "photos"):
        if role in column:
            yield role, cells.amounts(column[role], like=column.get("lat", nothing))
    if "photos" not in column and "photo_id" in column:
        is_photo = is_filled(cells.words(column["photo_id"]))
        yield "photos", np.where(is_photo, 1.0, np.nan)
    if "notable" in column:
        yield "notable", cells.words(column["notable"]).str.contains(r"(?i)^(true|yes|1)$")
    if "opens" in column and "closes" in column and "opening_hours" not in column:
        opens, closes = cells.time_of_day(column["opens"]), cells.time_of_day(column["closes"])
        yield "opening_hours", opens + "-" + closes
    if "thumbnail" in column:
        yield "thumbnail", cells.thumbnails(column["thumbnail"])
    if marks := list(_read_privacy_marks(column)):
        yield "private", pl.select(pl.any_horizontal(*marks)).to_series()
    yield from _wording(column, kind)


def _read_privacy_marks(column: _Given) -> Iterator[pl.Series]:
    """For each column about privacy, which rows it marks. An unrecognised value marks its row."""
    for role, public_values in _PUBLIC_VALUES.items():
        if role in column:
            yield ~cells.ids(column[role]).fill_null("").str.to_lowercase().is_in(public_values)


def _wording(column: _Given, kind: Kind | None) -> Iterator[tuple[str, pl.Series]]:
    """Name, category and text. Beside a text, a title is its headline; elsewhere it is a name."""
    has_text = "text" in column and kind != "pois"
    if "name" in column or ("title" in column and not has_text):
        yield "name", cells.names(column["name" if "name" in column else "title"])
    if has_text:
        parts = [cells.words(column[role]) for role in ("title", "text") if role in column]
        yield "text", _joined(parts, "\n").str.replace_all(r"(?i)<br\s*/?>", "\n")
    categories = [
        cells.words(column[role]) for role in ("subcategory", "category") if role in column
    ]
    if "cuisine" in column:
        cuisine = cells.words(column["cuisine"])
        categories.append(cuisine if categories else "restaurant|" + cuisine)
    if categories:
        yield "category", _joined(categories, "|")


def _joined(parts: list[pl.Series], separator: str) -> pl.Series:
    if len(parts) == 1:
        return parts[0]
    joined = pl.select(pl.concat_str(map(pl.lit, parts), separator=separator, ignore_nulls=True))
    return joined.to_series().replace("", None)
