"""POIs from the Overpass API's JSON and XML, whose elements come in any order."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import shapely

from app.errors import UnreadableFile
from app.formats import osm_tags
from app.formats.batches import Batch, Options
from app.formats.json_stream import items
from app.formats.outlines import centre_and_radius
from app.formats.rows import Row, gather
from app.formats.values import dig, listed, number, text
from app.formats.xml_stream import Element, elements

_TYPES = ("node", "way", "relation")
_MOST_ELEMENTS = 3_000_000  # any of them may be part of an outline, so all are held in memory

_Position = tuple[float | None, float | None]


def read_json(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(items(stream, ("elements",))))


def read_xml(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    found = elements(stream, "osm", _TYPES, whole=_TYPES)
    return gather(_rows(_as_json(kind, element) for kind, element in found))


def _as_json(kind: str, element: Element) -> dict[str, Any]:
    def children(name: str, parent: Element = element) -> list[dict[str, str]]:
        return [dict(child.attrib) for child in parent.iterchildren(name)]

    return {
        **element.attrib,
        "type": kind,
        "center": next(iter(children("center")), None),
        "tags": {tag.get("k"): tag.get("v") for tag in children("tag")},
        "nodes": [node.get("ref") for node in children("nd")],
        "geometry": [node for node in children("nd") if "lat" in node],
        "members": [
            {**member.attrib, "geometry": children("nd", member)}
            for member in element.iterchildren("member")
        ],
    }


def _rows(found: Iterable[Any]) -> Iterator[Row]:
    nodes: dict[str, _Position] = {}
    ways: dict[str, Any] = {}
    wanted = {}
    for count, element in enumerate(found):
        if count > _MOST_ELEMENTS:
            raise UnreadableFile(f"it has over {_MOST_ELEMENTS:,} elements: use a PBF extract")
        kind, id, given = dig(element, "type"), str(dig(element, "id")), dig(element, "tags")
        if kind == "node":
            nodes[id] = _position(element)
        elif kind == "way":
            ways[id] = element
        if kind in _TYPES and isinstance(given, dict):
            tags = {key: text(value) or "" for key, value in given.items()}
            if osm_tags.name(tags) and osm_tags.category(tags):
                wanted[f"osm:{kind[0]}{text(id)}"] = element, tags
    for place, (element, tags) in wanted.items():
        members = (one for one in listed(element, "members") if dig(one, "type") == "way")
        parts = [one if one.get("geometry") else ways.get(str(one.get("ref"))) for one in members]
        outline = _outline([_line(part, nodes) for part in parts or [element]])
        if outline.is_empty:
            yield osm_tags.poi(place, tags, *_position(element.get("center") or element))
        else:
            yield osm_tags.poi(place, tags, *centre_and_radius(outline))


def _line(way: Any, nodes: dict[str, _Position]) -> list[_Position]:
    drawn = [_position(point) for point in listed(way, "geometry")]
    return drawn or [nodes.get(str(node), (None, None)) for node in listed(way, "nodes")]


def _outline(lines: list[list[Any]]) -> Any:
    """The area that the whole lines enclose, which may be empty."""
    whole = [line for line in lines if len(line) > 1 and (None, None) not in line]
    return shapely.build_area(shapely.MultiLineString(whole))


def _position(point: Any) -> _Position:
    lon, lat = number(dig(point, "lon")), number(dig(point, "lat"))
    is_real = lon is not None and lat is not None and abs(lon) <= 180 and abs(lat) <= 90
    return (lon, lat) if is_real else (None, None)
