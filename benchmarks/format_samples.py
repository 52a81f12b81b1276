"""One made-up walk, written in each format. The readers' tests use these files too."""

import io
import json
import struct
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import osmium
import pillow_heif
import polars as pl
from fitdecode.utils import compute_crc
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

START = 1_715_680_800  # 2024-05-14T10:00:00Z


class Point(NamedTuple):
    time: int
    lon: float
    lat: float

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.time, UTC)

    @property
    def iso(self) -> str:
        return self.moment.isoformat().replace("+00:00", "Z")


Walk = Iterable[Point]


def walk(points: int) -> Iterator[Point]:
    """South and west of 0,0, where signs go wrong."""
    for step in range(points):
        lon, lat = -70.65 + step % 1009 * 1e-5, -33.44 + step % 997 * 2e-5
        yield Point(START + 5 * step, round(lon, 6), round(lat, 6))


def _lines(head: str, lines: Iterable[str], tail: str = "") -> bytes:
    return "\n".join([head, *lines, tail]).lstrip().encode()


def _json(document: Any) -> bytes:
    return json.dumps(document, indent=2, ensure_ascii=False).encode()


def _e7(p: Point) -> dict[str, int]:
    return {"latitudeE7": round(p.lat * 1e7), "longitudeE7": round(p.lon * 1e7)}


def geolife(points: Walk) -> bytes:
    head = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,Track,0,0,2,0\n0"
    line = "{0.lat},{0.lon},0,-777,{1:.10f},{0.moment:%Y-%m-%d,%H:%M:%S}"
    return _lines(head, (line.format(p, p.time / 86_400 + 25_569) for p in points))


def gpx(points: Walk) -> bytes:
    head = '<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>'
    line = '<trkpt lat="{0.lat}" lon="{0.lon}">\n <ele>520</ele>\n <time>{0.iso}</time>\n</trkpt>'
    return _lines(head, map(line.format, points), "</trkseg></trk></gpx>")


def tcx(points: Walk) -> bytes:
    head = (
        '<TrainingCenterDatabase xmlns="http://www.garmin.com/xmlschemas/TrainingCenterDatabase/v2">'
        '<Activities><Activity Sport="Running"><Lap><Track>'
    )
    line = (
        "<Trackpoint><Time>{0.iso}</Time><Position><LatitudeDegrees>{0.lat}</LatitudeDegrees>"
        "<LongitudeDegrees>{0.lon}</LongitudeDegrees></Position>"
        "<AltitudeMeters>520</AltitudeMeters></Trackpoint>"
    )
    tail = "</Track></Lap></Activity></Activities></TrainingCenterDatabase>"
    return _lines(head, map(line.format, points), tail)


def kml(points: Walk) -> bytes:
    head = (
        '<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">'
        "<Placemark><gx:Track>"
    )
    line = "<when>{0.iso}</when><gx:coord>{0.lon} {0.lat} 520</gx:coord>"
    return _lines(head, map(line.format, points), "</gx:Track></Placemark></kml>")


def fit(points: Walk, file_type: int = 4) -> bytes:
    file_id = struct.pack("<BxxHB3BBB", 0x40, 0, 1, 0, 1, 0, 0, file_type)
    record = struct.pack("<BxxHB9B", 0x41, 20, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85)
    scale = 2**31 / 180
    records = (
        struct.pack("<BIii", 1, p.time - 631_065_600, round(p.lat * scale), round(p.lon * scale))
        for p in points
    )
    messages = b"".join([file_id, record, *records])
    content = struct.pack("<BBHI4s", 12, 16, 2100, len(messages), b".FIT") + messages
    return content + struct.pack("<H", compute_crc(content))


def geojson(points: Walk) -> bytes:
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [p.lon, p.lat]},
            "properties": {"time": p.iso, "accuracy": 8},
        }
        for p in points
    ]
    return _json({"type": "FeatureCollection", "features": features})


def records(points: Walk) -> bytes:
    facts = {"accuracy": 8, "source": "GPS", "deviceTag": -41}
    return _json({"locations": [{**_e7(p), **facts, "timestamp": p.iso} for p in points]})


def semantic(points: Walk) -> bytes:
    visits = (
        {"location": _e7(p), "duration": {"startTimestamp": p.iso, "endTimestamp": p.iso}}
        for p in points
    )
    return _json({"timelineObjects": [{"placeVisit": visit} for visit in visits]})


def android(points: Walk) -> bytes:
    path = ({"point": f"{p.lat}°, {p.lon}°", "time": p.iso} for p in points)
    return _json({"semanticSegments": [{"timelinePath": [step]} for step in path]})


def iphone(points: Walk) -> bytes:
    def segment(p: Point) -> dict[str, Any]:
        step = {"point": f"geo:{p.lat},{p.lon}", "durationMinutesOffsetFromStartTime": "3"}
        return {"startTime": p._replace(time=p.time - 180).iso, "timelinePath": [step]}

    return _json([segment(p) for p in points])


def owntracks(points: Walk) -> bytes:
    line = '{0.iso}\t*   \t{{"_type":"location","lat":{0.lat},"lon":{0.lon},"tst":{0.time}}}'
    return _lines("", map(line.format, points))


def swarm(points: Walk) -> bytes:
    facts = {"timeZoneOffset": -240, "venue": {"id": "4b0", "name": "Café Sur"}}
    checkins = [{"createdAt": p.time, **facts, "lat": p.lat, "lng": p.lon} for p in points]
    return _json({"count": len(checkins), "items": checkins})


def snap(points: Walk) -> bytes:
    return _lines("", map("7\t{0.iso}\t{0.lat}\t{0.lon}\t2210".format, points))


def tsmc(points: Walk) -> bytes:
    line = "7\t4b0\t4bf\tCafé\t{0.lat}\t{0.lon}\t-240\t{0.moment:%a %b %d %H:%M:%S %z %Y}\n"
    return "".join(map(line.format, points)).encode("latin-1")


def csv(points: Walk) -> bytes:
    return _lines("user,time,lat,lon", map("7,{0.iso},{0.lat},{0.lon}".format, points))


def xlsx(points: Walk) -> bytes:
    content = io.BytesIO()
    pl.read_csv(csv(points)).write_excel(content)
    return content.getvalue()


def parquet(points: Walk) -> bytes:
    content = io.BytesIO()
    pl.read_csv(csv(points), try_parse_dates=True).write_parquet(content)
    return content.getvalue()


def osm_xml(points: Walk) -> bytes:
    line = (
        '<node id="{0}" version="1" lat="{1.lat}" lon="{1.lon}">'
        '<tag k="name" v="Café {0}"/><tag k="amenity" v="cafe"/></node>'
    )
    return _lines(
        '<osm version="0.6">', (line.format(*one) for one in enumerate(points, 1)), "</osm>"
    )


def osm_pbf(points: Walk) -> bytes:
    with TemporaryDirectory() as folder:
        path = Path(folder, "walk.osm.pbf")
        with osmium.SimpleWriter(path) as writer:
            for node in osmium.FileProcessor(osmium.io.FileBuffer(osm_xml(points), "osm")):
                writer.add(node)
        return path.read_bytes()


def photo(
    p: Point,
    kind: str = "JPEG",
    size: tuple[int, int] = (64, 48),
    camera: dict[int, Any] | None = None,
    gps: dict[int, Any] | None = None,
) -> bytes:
    """`camera` replaces the tags of the camera's clock; `gps` adds to those of the position."""
    exif = Image.Exif()
    exif[Base.Make] = "Acme"
    clock = {
        Base.DateTimeOriginal: f"{p.moment:%Y:%m:%d %H:%M:%S}",
        Base.OffsetTimeOriginal: "+00:00",
    }
    exif[IFD.Exif] = clock if camera is None else camera
    exif[IFD.GPSInfo] = {
        GPS.GPSLatitudeRef: "NS"[p.lat < 0],
        GPS.GPSLatitude: (int(abs(p.lat)), abs(p.lat) % 1 * 60, 0),
        GPS.GPSLongitudeRef: "EW"[p.lon < 0],
        GPS.GPSLongitude: (int(abs(p.lon)), abs(p.lon) % 1 * 60, 0),
        **(gps or {}),
    }
    image = Image.effect_mandelbrot(size, (-2, -1, 1, 1), 20).convert("RGB")
    content = io.BytesIO()
    if kind == "HEIC":
        pillow_heif.from_pillow(image).save(content, exif=exif.tobytes(), thumbnails=[320])
    else:
        image.save(content, kind, exif=exif)
    return content.getvalue()


WRITERS: dict[str, Callable[[Walk], bytes]] = {
    "GeoLife": geolife,
    "GPX": gpx,
    "TCX": tcx,
    "FIT": fit,
    "KML": kml,
    "GeoJSON": geojson,
    "Google Records": records,
    "Google Semantic History": semantic,
    "Android Timeline": android,
    "iPhone Timeline": iphone,
    "OwnTracks": owntracks,
    "Swarm": swarm,
    "SNAP": snap,
    "TSMC": tsmc,
    "CSV": csv,
    "xlsx": xlsx,
    "Parquet": parquet,
    "OpenStreetMap XML": osm_xml,
    "OpenStreetMap PBF": osm_pbf,
}
