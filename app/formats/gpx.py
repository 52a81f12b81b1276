"""GPX 1.0 and 1.1. Track points are fixes; routes are plans; waypoints count only on request."""

import re
from collections.abc import Iterator
from typing import IO

from app.formats.batches import PLANNED, SAVED_PLACE, Batch, Options
from app.formats.rows import Poi, Row, Skipped, Visit, gather, remark
from app.formats.values import instant, number, text
from app.formats.xml_stream import Unclosed, child_text, elements, namespace

_POINTS = ("trkpt", "rtept", "wpt")
_AFTER_A_POINT = re.compile(rb"</(trkpt|trkseg|trk)>\s*$")


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream, options))


def _rows(stream: IO[bytes], options: Options) -> Iterator[Row | Batch]:
    try:
        for tag, point in elements(stream, "gpx", _POINTS, whole=_POINTS):
            if tag == "gpx":
                continue
            lon, lat = number(point.get("lon")), number(point.get("lat"))
            prefix = namespace(point)
            time = instant(child_text(point, prefix + "time"))
            if tag == "rtept":
                yield Skipped(PLANNED)
            elif tag == "trkpt" or options.kind == "fixes":
                yield time, lon, lat, None, None
            elif options.kind == "visits":
                yield Visit(time, lon, lat, name=text(child_text(point, prefix + "name")))
            elif options.kind == "pois":
                name, category = (text(child_text(point, prefix + key)) for key in ("name", "type"))
                yield Poi(lon, lat, name, category=category)
            else:
                yield Skipped(SAVED_PLACE)
    except Unclosed as error:
        # A logger that dies stops between two points; a broken download stops anywhere.
        if not _AFTER_A_POINT.search(error.tail):
            raise
        yield remark("A GPX recording was never closed; all its points were read.")
