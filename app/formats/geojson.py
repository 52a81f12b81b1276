"""GeoJSON, and JSON objects that hold their own `lat` and `lon`.

A line's vertices are fixes. A point or an area is a row of a table whose columns are its
properties, so it can be a fix, a visit or a POI.
"""

from collections.abc import Iterator
from itertools import zip_longest
from types import NoneType
from typing import IO, Any

import polars as pl

from app.errors import UnreadableFile
from app.formats import osm_tags
from app.formats.batches import BATCH_ROWS, Batch, Options
from app.formats.json_stream import items
from app.formats.rows import Fix, Row, gather
from app.formats.tables.columns import is_usable, roles_of
from app.formats.tables.table import Table
from app.formats.values import dig, instant, keyed, listed, number, text

_ARRAYS = ("features", "locations", "points", "data")
_LINES = ("LineString", "MultiLineString", "MultiPoint")
_AREAS = ("Polygon", "MultiPolygon")
_VERTEX_TIMES = ("coordTimes", "times", "time", "timestamps")
_OSM_KEYS = frozenset(osm_tags.KEYS[:5])


def fix(feature: Any) -> Fix:
    """The fix in a Point Feature as Overland sends it."""
    properties = dig(feature, "properties")
    accuracy_m = number(dig(properties, "horizontal_accuracy"))
    return Fix(
        instant(dig(properties, "timestamp")),
        *_position(dig(feature, "geometry", "coordinates")),
        accuracy_m if accuracy_m and accuracy_m > 0 else None,
        text(dig(properties, "device_id")),
    )


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream, Table(options)))


def _rows(stream: IO[bytes], table: Table) -> Iterator[Row | Batch]:
    waiting: list[dict[str, Any]] = []
    for item in items(stream, _ARRAYS):
        if not isinstance(item, dict):
            continue
        if item.get("type") == "Feature" or "geometry" in item or "coordinates" in item:
            for geometry in _geometries(item.get("geometry", item)):
                if keyed(geometry).get("type") in _LINES:
                    yield from _vertices(geometry, item.get("properties"))
                else:
                    waiting.append(_feature_cells(item, geometry))
        elif is_usable(roles_of(tuple(item))):
            waiting.append(_cells(item))
        if len(waiting) >= BATCH_ROWS:
            yield from table.add(_frame(waiting))
            waiting.clear()
    yield from table.add(_frame(waiting))
    table.finish()


def _geometries(geometry: Any) -> list[Any]:
    parts = keyed(geometry).get("geometries")
    return parts if parts and type(parts) is list else [geometry]


def _vertices(geometry: Any, properties: Any) -> Iterator[Row]:
    holders = (dig(properties, "coordinateProperties"), properties)
    found = (listed(holder, key) for holder in holders for key in _VERTEX_TIMES)
    times: list[Any] = next(filter(None, found), [])
    positions = listed(geometry, "coordinates")
    if geometry["type"] == "MultiLineString":
        positions = [position for part in positions for position in listed(part)]
    times = [time for part in times for time in (part if isinstance(part, list) else [part])]
    if times and len(times) != len(positions):
        raise UnreadableFile(f"a line has {len(positions)} positions but {len(times)} times")
    for position, time in zip_longest(positions, times):
        # Some writers make the time a fourth coordinate.
        fourth = number(position[3]) if len(listed(position)) > 3 else None
        yield Fix(
            instant(time or (fourth if fourth and fourth > 1e8 else None)), *_position(position)
        )


def _feature_cells(feature: dict[str, Any], geometry: Any) -> dict[str, Any]:
    properties = keyed(feature.get("properties"))
    cells = _cells(properties)
    if "id" in feature:
        cells.setdefault("id", feature["id"])
    if not _OSM_KEYS.isdisjoint(properties):
        tags = {key: str(value) for key, value in properties.items() if value}
        cells |= {"category": osm_tags.category(tags), "notable": osm_tags.is_notable(tags)}
    if (shape := keyed(geometry)).get("type") in _AREAS:
        cells |= _area_cells(geometry)
    elif geometry:
        coordinates = geometry if isinstance(geometry, list) else shape.get("coordinates")
        cells["lon"], cells["lat"] = _position(coordinates)
    return cells


def _area_cells(geometry: dict[str, Any]) -> dict[str, float]:
    import orjson
    import shapely

    from app.formats.outlines import centre_and_radius

    outline = shapely.from_geojson(orjson.dumps(geometry), on_invalid="ignore")
    if outline is None or outline.is_empty or max(map(abs, outline.bounds)) > 360:
        return {}
    return dict(zip(("lon", "lat", "radius_m"), centre_and_radius(outline), strict=True))


def _cells(properties: dict[str, Any]) -> dict[str, Any]:
    values = list(properties.values())
    cells = {role: values[index] for role, index in roles_of(tuple(properties)).items()}
    if "date" in cells and "time" not in cells:
        cells["time"] = cells.pop("date")
    return cells


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    roles = sorted({"lon", "lat"}.union(*rows))
    return pl.DataFrame([_column(role, [row.get(role) for row in rows]) for role in roles])


def _column(role: str, values: list[Any]) -> pl.Series:
    if role in ("lon", "lat") and set(map(type, values)) <= {float, NoneType}:
        return pl.Series(role, values, pl.Float64)
    written = [
        "|".join(filter(None, map(text, value))) if isinstance(value, list) else text(value)
        for value in values
    ]
    return pl.Series(role, written, pl.String)


def _position(coordinates: Any) -> tuple[float | None, float | None]:
    if isinstance(coordinates, list) and len(coordinates) > 1:
        return number(coordinates[0]), number(coordinates[1])
    return None, None
