"""Google Takeout's location history: Records, Semantic Location History and Timeline Edits."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import numpy as np
import polars as pl

from app.arrays import Floats
from app.formats.batches import BAD_ITEM, BATCH_ROWS, Batch, NoLocationData, Options
from app.formats.json_stream import Shape, shaped_items
from app.formats.rows import Skipped, complete, gather
from app.formats.tables import times
from app.formats.tables.dates import PlainCalendar
from app.formats.timeline import routine_category
from app.formats.values import dig, number, text

_ARRAYS = ("locations", "timelineObjects", "timelineEdits")
_LARGEST_E7 = 1_800_000_000  # some exports write negative values as unsigned 32-bit numbers
_TIMELINE_MOVED = (
    "Google now keeps Timeline on the phone, so export it from there "
    "(Android: Settings > Location > Timeline; iPhone: Google Maps > Settings)"
)


class _Location(Shape):
    longitude_e7: Any = None
    latitude_e7: Any = None
    name: Any = None
    semantic_type: Any = None


class _Duration(Shape):
    start_timestamp: Any = None
    start_timestamp_ms: Any = None
    end_timestamp: Any = None
    end_timestamp_ms: Any = None


class _Visit(Shape):
    duration: _Duration | None = None
    location: _Location | None = None
    center_lng_e7: Any = None
    center_lat_e7: Any = None


class _Point(Shape):
    lng_e7: Any = None
    lat_e7: Any = None
    timestamp: Any = None
    timestamp_ms: Any = None
    accuracy_meters: Any = None


class _Path(Shape):
    points: list[_Point | None] | None = None


class _Journey(Shape):
    duration: _Duration | None = None
    start_location: _Location | None = None
    end_location: _Location | None = None
    simplified_raw_path: _Path | None = None


class _Item(Shape):
    """A record, or what holds a visit, a journey or a raw signal."""

    longitude_e7: Any = None
    latitude_e7: Any = None
    timestamp: Any = None
    timestamp_ms: Any = None
    accuracy: Any = None
    device_tag: Any = None
    place_visit: _Visit | None = None
    activity_segment: _Journey | None = None
    raw_signal: Any = None
    device_id: Any = None


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream))


def read_settings(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    raise NoLocationData(f"it holds only settings: {_TIMELINE_MOVED}", advice=_TIMELINE_MOVED)


def read_saved_places(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    raise NoLocationData("it holds places saved or reviewed in Google Maps, not visits")


def _rows(stream: IO[bytes]) -> Iterator[Skipped | Batch]:
    """Everything becomes a record or a visit, and those are converted a column at a time."""
    records: list[_Item] = []
    visits: list[_Visit] = []
    for item in shaped_items(stream, _ARRAYS, _Item):
        if item is None:
            yield Skipped(BAD_ITEM)
        elif item.place_visit:
            visits.append(item.place_visit)
        elif item.activity_segment:
            records += _journey(item.activity_segment)
        elif item.raw_signal:
            records += _signal(item)
        elif item.timestamp or item.timestamp_ms or item.latitude_e7 is not None:
            records.append(item)
        if len(records) + len(visits) >= BATCH_ROWS:
            yield from chain(_records(records), _visits(visits))
            records, visits = [], []
    yield from chain(_records(records), _visits(visits))


def _records(records: list[_Item]) -> Iterator[Batch]:
    if not records:
        return
    accuracy_m = pl.Series([one.accuracy for one in records], dtype=pl.Float32, strict=False)
    columns: dict[str, Any] = {
        "time": _times([one.timestamp or one.timestamp_ms for one in records]),
        "lon": _degrees([one.longitude_e7 for one in records]),
        "lat": _degrees([one.latitude_e7 for one in records]),
        "accuracy_m": accuracy_m,
        "device": pl.Series([one.device_tag for one in records], dtype=pl.String, strict=False),
    }
    yield complete("fixes", columns)


def _visits(visits: list[_Visit]) -> Iterator[Batch]:
    """Google's place id is left out: such a visit then joins the GPS stays at the same spot."""
    if not visits:
        return
    spans = [visit.duration or _Duration() for visit in visits]
    places = [visit.location or _Location() for visit in visits]
    lon = _degrees([place.longitude_e7 for place in places])
    lat = _degrees([place.latitude_e7 for place in places])
    unplaced = np.flatnonzero(np.isnan(lon + lat))
    lon[unplaced] = _degrees([visits[index].center_lng_e7 for index in unplaced])
    lat[unplaced] = _degrees([visits[index].center_lat_e7 for index in unplaced])
    categories = [routine_category(place.semantic_type) for place in places]
    names = [text(place.name) for place in places]
    columns: dict[str, Any] = {
        "time": _times([span.start_timestamp or span.start_timestamp_ms for span in spans]),
        "end_time": _times([span.end_timestamp or span.end_timestamp_ms for span in spans]),
        "lon": lon,
        "lat": lat,
        "name": [
            None if private else name for name, private in zip(names, categories, strict=True)
        ],
        "category": categories,
    }
    yield complete("visits", columns)


def _journey(journey: _Journey) -> Iterator[_Item]:
    span, path = journey.duration or _Duration(), journey.simplified_raw_path or _Path()
    start, end = journey.start_location or _Location(), journey.end_location or _Location()
    yield _Item(
        start.longitude_e7, start.latitude_e7, span.start_timestamp, span.start_timestamp_ms
    )
    for point in filter(None, path.points or ()):
        yield _Item(
            point.lng_e7, point.lat_e7, point.timestamp, point.timestamp_ms, point.accuracy_meters
        )
    yield _Item(end.longitude_e7, end.latitude_e7, span.end_timestamp, span.end_timestamp_ms)


def _signal(item: _Item) -> Iterator[_Item]:
    if signal := dig(item.raw_signal, "signal", "position"):
        lon, lat = (dig(signal, "point", key) for key in ("lngE7", "latE7"))
        time = dig(signal, "timestamp") or dig(signal, "timestampMs")
        millimetres = number(dig(signal, "accuracyMm"))
        accuracy_m = millimetres and millimetres / 1000
        yield _Item(lon, lat, time, None, accuracy_m, item.device_id)


def _times(written: list[Any]) -> Floats:
    return times.parse(pl.Series(written, dtype=pl.String, strict=False), PlainCalendar())[0]


def _degrees(written: list[Any]) -> Floats:
    e7: Floats = pl.Series(written, dtype=pl.Float64, strict=False).to_numpy()
    return np.where(e7 > _LARGEST_E7, e7 - 2**32, e7) / 1e7
