"""KML. Timed tracks and points are fixes; a point with a time span is a visit."""

import re
from collections import deque
from collections.abc import Iterator
from typing import IO

from app.formats.batches import NO_POSITION, NO_TIME, SAVED_PLACE, Batch, Options
from app.formats.rows import Fix, Poi, Row, Skipped, Visit, gather
from app.formats.values import instant, number, text
from app.formats.xml_stream import Element, elements, local_name

_Position = tuple[float | None, float | None]

_TAGS = ("Placemark", "Track", "when", "coord", "coordinates", "name", "begin", "end")
_SPACED_COMMA = re.compile(r"\s*,\s*")


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream, options))


def _rows(stream: IO[bytes], options: Options) -> Iterator[Row]:
    """One track can fill a whole file, so it is read time by time and position by position."""
    times: deque[float | None] = deque()
    positions: deque[_Position] = deque()
    facts: dict[str, str] = {}
    shapes: list[tuple[str, list[str]]] = []
    for tag, element in elements(stream, "kml", _TAGS):
        if tag == "coord":
            positions.append(_position((element.text or "").replace(",", " ").split()))
        elif tag == "when" and _above(element) == "Track":
            times.append(instant(element.text))
        elif tag == "Track":
            yield from (Skipped(NO_POSITION, len(times)), Skipped(NO_TIME, len(positions)))
            times.clear()
            positions.clear()
        elif tag == "coordinates":
            shapes.append((_above(element), _SPACED_COMMA.sub(",", element.text or "").split()))
        elif tag == "Placemark":
            for shape, vertices in shapes:
                yield from _shape(shape, vertices, facts, options)
            facts, shapes = {}, []
        elif _above(element, 1 if tag == "name" else 2) == "Placemark":
            facts[tag] = element.text
        if times and positions:
            yield Fix(times.popleft(), *positions.popleft())


def _shape(
    shape: str, vertices: list[str], facts: dict[str, str], options: Options
) -> Iterator[Row]:
    if not vertices:
        return
    first, last = _position(vertices[0].split(",")), _position(vertices[-1].split(","))
    when, begin, end = (instant(facts.get(key)) for key in ("when", "begin", "end"))
    name = text(facts.get("name"))
    if shape == "LineString" and begin and end and len(vertices) > 1:
        # The span dates the line's two ends, and nothing between them.
        yield from (Fix(begin, *first), Fix(end, *last), Skipped(NO_TIME, len(vertices) - 2))
    elif shape != "Point":
        yield Skipped(NO_TIME, len(vertices))
    elif options.kind == "pois":
        yield Poi(*first, name)
    elif not (when or begin):
        yield Skipped(SAVED_PLACE)
    elif options.kind == "visits" or (end and options.kind != "fixes"):
        yield Visit(when or begin, *first, end, name)
    else:
        yield Fix(when or begin, *first)


def _position(parts: list[str]) -> _Position:
    return (number(parts[0]), number(parts[1])) if len(parts) > 1 else (None, None)


def _above(element: Element, steps: int = 1) -> str:
    for _ in range(steps):
        if (element := element.getparent()) is None:
            return ""
    return local_name(element)
