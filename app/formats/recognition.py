"""Telling a file's format from its first bytes. Its name plays no part."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import IO, NamedTuple, cast

from app.errors import UnreadableFile
from app.formats.batches import Batch, NoLocationData, Options

HEAD_BYTES = 32 << 10

Reader = Callable[[IO[bytes], Options], Iterator[Batch]]


class Format(NamedTuple):
    name: str
    signature: bytes  # a regular expression, matched at the start of the file
    reader: str  # imported on first use, since most readers bring a heavy library

    def load(self) -> Reader:
        module, _, function = self.reader.rpartition(".")
        return cast(Reader, getattr(import_module(f"app.formats.{module}"), function))


def _xml(root: bytes) -> bytes:
    prolog = rb"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
    return prolog + rb"<(?:\w+:)?%b[\s>/]" % root


def _json(keys: bytes) -> bytes:
    return rb'[\s\x1e]*[\[{].*"(?:%b)"\s*:' % keys


_TIMELINE = b"semanticSegments|rawSignals|timelinePath|timelineMemory|topCandidate"
# Overpass also serves whole maps, which are sorted, can be huge, and say who edited each node.
_OVERPASS_QUERY = rb'[^>]*generator="Overpass(?:(?!.*changeset=)|.*<center )'
_REC_LINE = rb"\s*\d{4}-\d\d-\d\dT[\d:]+Z[ \t]+\S+[ \t]+\{"
_SNAP_LINE = rb"\s*\w+\t\d{4}-\d\d-\d\dT[\d:]+Z\t[-\d.e]*\t[-\d.e]*\t\w+ *(?:[\r\n]|\Z)"
_TSMC_LINE = rb"\s*+(?:[^\t\n]*+\t){6}-?\d+\t\w{3} \w{3} \d\d [\d:]+ \+0000 \d{4}"

# The first that matches wins: by a mark at the start, then a telling key, then a likeness.
_FORMATS = (
    Format("GeoLife", rb"(?i:geolife trajectory)", "geolife.read"),
    Format("FIT", rb"[\x0c\x0e].{7}\.FIT", "fit.read"),
    Format("JPEG", rb"\xff\xd8\xff", "photos.read_jpeg"),
    Format("HEIC", rb".{4}ftyp(?:hei[cxms]|hev[cx]|m[is]f1)", "photos.read_heic"),
    Format("Parquet", rb"PAR1", "tables.parquet.read"),
    Format("xlsx", rb"PK\x03\x04", "tables.workbooks.read"),
    Format("OpenStreetMap", rb".{6}OSMHeader", "osm.read_pbf"),
    Format("Overpass", _xml(b"osm") + _OVERPASS_QUERY, "overpass.read_xml"),
    Format("OpenStreetMap", _xml(b"osm"), "osm.read_xml"),
    Format("GPX", _xml(b"gpx"), "gpx.read"),
    Format("TCX", _xml(b"TrainingCenterDatabase"), "tcx.read"),
    Format("KML", _xml(b"(?:kml|Document|Folder|Placemark)"), "kml.read"),
    Format("Overpass", _json(b"osm3s"), "overpass.read_json"),
    Format("Google Maps", _json(b"google_maps_url|Google Maps URL"), "takeout.read_saved_places"),
    Format("GeoJSON", _json(b"geometry"), "geojson.read"),
    Format("Google Takeout", _json(b"latitudeE7|timelineObjects|timelineEdits"), "takeout.read"),
    Format("Google Takeout", _json(b"timelineEnabled|deviceSettings"), "takeout.read_settings"),
    Format("Google Timeline", _json(_TIMELINE), "timeline.read"),
    Format("Swarm", _json(b'timeZoneOffset|createdAt(?=.{,2000}"venue")'), "swarm.read"),
    Format("OwnTracks", _json(b"_type"), "owntracks.read_json"),
    Format("GeoJSON", _json(b"features|coordinates"), "geojson.read"),
    Format("JSON", _json(b"(?i:lat|latitude)"), "geojson.read"),
    Format("OwnTracks", _REC_LINE, "owntracks.read"),
    Format("SNAP", _SNAP_LINE, "tables.delimited.read_snap"),
    Format("TSMC", _TSMC_LINE, "tables.delimited.read_tsmc"),
)
_TABLE = Format("CSV", b"", "tables.delimited.read")


def recognise(head: bytes) -> Format:
    """Any text that is no other format is tried as a table."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    for known in _FORMATS:
        if re.match(known.signature, head, re.DOTALL):
            return known
    if not head.strip():
        raise NoLocationData("the file is empty", "empty file")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UnreadableFile("the text is in UTF-16: save the file as UTF-8")
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise NoLocationData("this is an old or encrypted Office file: save it as xlsx or CSV")
    if re.match(rb'\s*(\{\s*["}]|\[\s*[\[\]{])', head):
        raise NoLocationData("this JSON holds no location data of a known kind")
    if re.match(rb"\s*(```|//|/\*)[^\n]*\n\s*[\[{]", head):
        raise UnreadableFile("the JSON is malformed: remove the comment or code fence above it")
    if re.match(rb"\s*<[?!\w]", head):
        raise NoLocationData("this XML or HTML is not GPX, TCX, KML or OpenStreetMap data")
    if b"\0" in head[:1024]:
        raise NoLocationData("this is not a known format of location data")
    return _TABLE
