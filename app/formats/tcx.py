"""Garmin's Training Center XML. An activity's track points are fixes; a course is a plan."""

from collections.abc import Iterator
from typing import IO

from app.formats.batches import NO_POSITION, PLANNED, Batch, Options
from app.formats.rows import Row, Skipped, gather
from app.formats.values import instant, number
from app.formats.xml_stream import child, child_text, elements, local_name, namespace

_PARTS = ("Time", "Position", "LongitudeDegrees", "LatitudeDegrees")


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream))


def _rows(stream: IO[bytes]) -> Iterator[Row]:
    track, points = None, ("Trackpoint",)
    for tag, point in elements(stream, "TrainingCenterDatabase", points, whole=points):
        if tag != "Trackpoint":
            continue
        if point.getparent() is not track:
            track = point.getparent()
            is_plan = any(local_name(outer) == "Course" for outer in track.iterancestors())
            time, position, lon, lat = (namespace(point) + name for name in _PARTS)
        if is_plan:
            yield Skipped(PLANNED)
        elif (degrees := child(point, position)) is None:
            yield Skipped(NO_POSITION)
        else:
            east, north = number(child_text(degrees, lon)), number(child_text(degrees, lat))
            yield instant(child_text(point, time)), east, north, None, None
