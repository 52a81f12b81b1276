"""Google's Timeline as Android phones and iPhones export it."""

from collections.abc import Iterator
from typing import IO, Any

from app.formats.batches import BAD_ITEM, Batch, Options
from app.formats.json_stream import Shape, shaped_items
from app.formats.rows import Fix, Row, Skipped, Visit, gather
from app.formats.values import dig, instant, number

_DEGREE_SIGNS = "Â°\ufffd "  # also as tools that mistake the encoding leave it


class _Step(Shape):
    point: Any = None
    time: Any = None
    duration_minutes_offset_from_start_time: Any = None


class _Segment(Shape):
    start_time: Any = None
    end_time: Any = None
    position: Any = None
    visit: Any = None
    activity: Any = None
    timeline_path: list[_Step | None] | None = None


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream))


def routine_category(semantic_type: Any) -> str | None:
    """Whether Google knows or infers a place as "home" or "work", which keeps it private."""
    ending = semantic_type and str(semantic_type)[-4:].lower()
    return ending if ending in ("home", "work") else None


def _rows(stream: IO[bytes]) -> Iterator[Row]:
    for segment in shaped_items(stream, ("semanticSegments", "rawSignals"), _Segment):
        if segment is None:
            yield Skipped(BAD_ITEM)
            continue
        start = instant(segment.start_time)
        if signal := segment.position:
            accuracy_m = number(dig(signal, "accuracyMeters"))
            yield Fix(instant(dig(signal, "timestamp")), *_position(signal), accuracy_m)
        if segment.visit:
            place = dig(segment.visit, "topCandidate")
            position = _position(dig(place, "placeLocation"))
            category = routine_category(dig(place, "semanticType"))
            yield Visit(start, *position, instant(segment.end_time), category=category)
        if segment.activity:
            yield Fix(start, *_position(dig(segment.activity, "start")))
            yield Fix(instant(segment.end_time), *_position(dig(segment.activity, "end")))
        for step in filter(None, segment.timeline_path or ()):
            minutes = number(step.duration_minutes_offset_from_start_time)
            time = instant(step.time) if minutes is None else start and start + 60 * minutes
            lon, lat = _position(step.point)
            yield time, lon, lat, None, None


def _position(value: Any) -> tuple[float | None, float | None]:
    """From "12.5°, 77.1°" or "geo:12.5,77.1", latitude first, bare or inside an object."""
    if type(value) is dict:
        value = value.get("latLng") or value.get("LatLng")
    try:
        parts = value.removeprefix("geo:").split(",")
        return float(parts[1].strip(_DEGREE_SIGNS)), float(parts[0].strip(_DEGREE_SIGNS))
    except AttributeError, IndexError, ValueError:
        return None, None
