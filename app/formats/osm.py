"""Named POIs from OpenStreetMap's PBF and XML files: nodes, closed ways and multipolygons."""

import shutil
from collections.abc import Iterator
from itertools import islice
from tempfile import NamedTemporaryFile
from typing import IO, Any

import osmium
import shapely

from app.errors import UnreadableFile
from app.formats import osm_tags
from app.formats.batches import Batch, Options
from app.formats.outlines import centre_and_radius
from app.formats.rows import Row, Skipped, gather


def read_pbf(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream, ".osm.pbf"))


def read_xml(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream, ".osm"))


def _rows(stream: IO[bytes], suffix: str) -> Iterator[Row]:
    # Osmium reads twice, and so needs a path. A map is nobody's personal data.
    with NamedTemporaryFile(prefix="trodden-", suffix=suffix) as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        things = (
            osmium.FileProcessor(copy.name)
            .with_areas(osmium.filter.KeyFilter(*osm_tags.KEYS))
            .with_filter(osmium.filter.EntityFilter(osmium.osm.NODE | osmium.osm.AREA))
            .with_filter(osmium.filter.KeyFilter("name", "name:en"))
            .with_filter(osmium.filter.KeyFilter(*osm_tags.KEYS))
        )
        outlines = osmium.geom.WKBFactory()
        try:
            for thing in things:
                # Running off the end of the tags would throw a C++ exception, which is slow.
                tags = dict(islice(thing.tags, len(thing.tags)))
                if osm_tags.category(tags):
                    yield _poi(thing, tags, outlines)
        except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
            raise UnreadableFile(f"the OpenStreetMap data cannot be read: {error}") from None


def _poi(thing: Any, tags: dict[str, str], outlines: Any) -> Row:
    if isinstance(thing, osmium.osm.Node):
        location = thing.location
        lon, lat = (location.lon, location.lat) if location.valid() else (None, None)
        return osm_tags.poi(f"osm:n{thing.id}", tags, lon, lat)
    if not thing.num_rings()[0]:
        return Skipped("broken outline")
    place = f"osm:{'w' if thing.from_way() else 'r'}{thing.orig_id()}"
    outline = shapely.from_wkb(outlines.create_multipolygon(thing))
    return osm_tags.poi(place, tags, *centre_and_radius(outline))
