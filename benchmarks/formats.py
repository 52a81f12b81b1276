"""Reading speed in every format, small and large, beside what a Python user would reach for.

A peer gets as far as times and positions in memory, as our readers do. Needs no data sets.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from operator import truediv
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import fitparse
import gpxpy
import osmium
import pandas as pd
import pillow_heif
from PIL import Image
from tcxreader import TCXReader

from app import formats
from benchmarks import format_samples as samples
from benchmarks.common import Row, best_seconds, duration, ratio

SMALL, LARGE = 500, 100_000
SLOW_FORMATS_LARGE = {"FIT": 20_000, "xlsx": 20_000, "TCX": 50_000}
PHOTO_SIZES = ((4000, 3000), (640, 480))

Peer = tuple[str, Callable[[Path], object]]


def ours(path: Path) -> int:
    with formats.members(path, formats.Limits()) as (member,):
        return sum(batch.rows for batch in formats.read(member, formats.Options()))


def _table(read: Callable[..., Any], time: Any, spelling: str = "ISO8601", **how: Any) -> Peer:
    return "pandas", lambda path: pd.to_datetime(read(path, **how)[time], format=spelling, utc=True)


def _flattened(rows: Callable[[Any], Any], time: str, **how: Any) -> Peer:
    def read(path: Path) -> object:
        return pd.to_datetime(pd.json_normalize(rows(json.loads(path.read_bytes())), **how)[time])

    return "json, pandas", read


def _pandas_geolife(path: Path) -> object:
    rows = pd.read_csv(path, skiprows=6, header=None)
    return pd.to_datetime(rows[5] + " " + rows[6], format="%Y-%m-%d %H:%M:%S", utc=True)


def _pandas_owntracks(path: Path) -> object:
    return pd.DataFrame(json.loads(line.split("\t")[2]) for line in path.read_text().splitlines())


def _fitparse(path: Path) -> object:
    return [one.get_values() for one in fitparse.FitFile(str(path)).get_messages("record")]


def _pyosmium(path: Path) -> object:
    return [(node.lon, node.lat, dict(node.tags)) for node in osmium.FileProcessor(path)]  # type: ignore[union-attr]


def _pillow(path: Path) -> object:
    with Image.open(path) as image:
        image.thumbnail((256, 256))
        return image.getexif()


PEERS: dict[str, Peer] = {
    "GeoLife": ("pandas", _pandas_geolife),
    "GPX": ("gpxpy", lambda path: gpxpy.parse(path.read_text())),
    "TCX": ("tcxreader", lambda path: TCXReader().read(str(path))),
    "FIT": ("fitparse", _fitparse),
    "GeoJSON": _flattened(lambda root: root["features"], "properties.time"),
    "Google Records": _flattened(lambda root: root["locations"], "timestamp"),
    "Google Semantic History": _flattened(
        lambda root: root["timelineObjects"], "placeVisit.duration.startTimestamp"
    ),
    "Android Timeline": _flattened(
        lambda root: root["semanticSegments"], "time", record_path="timelinePath"
    ),
    "iPhone Timeline": _flattened(list, "startTime", record_path="timelinePath", meta="startTime"),
    "OwnTracks": ("json, pandas", _pandas_owntracks),
    "Swarm": _flattened(lambda root: root["items"], "createdAt"),
    "SNAP": _table(pd.read_csv, 1, sep="\t", header=None),
    "TSMC": _table(
        pd.read_csv, 7, "%a %b %d %H:%M:%S %z %Y", sep="\t", header=None, encoding="latin-1"
    ),
    "CSV": _table(pd.read_csv, "time"),
    "xlsx": _table(pd.read_excel, "time", engine="openpyxl"),
    "OpenStreetMap XML": ("pyosmium", _pyosmium),
    "OpenStreetMap PBF": ("pyosmium", _pyosmium),
    "JPEG": ("Pillow", _pillow),
    "HEIC": ("Pillow", _pillow),
}
SUFFIXES = {"OpenStreetMap XML": ".osm", "OpenStreetMap PBF": ".osm.pbf"}


def _files() -> Iterator[tuple[str, str, list[bytes]]]:
    """Each format, the size of its large file, and that file with a small one."""
    for name, write in samples.WRITERS.items():
        sizes = SLOW_FORMATS_LARGE.get(name, LARGE), SMALL
        yield name, f"{sizes[0]:,} rows", [write(samples.walk(rows)) for rows in sizes]
    for name in ("JPEG", "HEIC"):
        photos = [samples.photo(next(samples.walk(1)), name, size) for size in PHOTO_SIZES]
        yield name, "{} × {}".format(*PHOTO_SIZES[0]), photos


def _seconds(read: Callable[[Path], object], path: Path, contents: list[bytes]) -> Iterator[float]:
    for content, repeats in zip(contents, (3, 20), strict=True):
        path.write_bytes(content)
        yield best_seconds(partial(read, path), repeats)


def rows() -> Iterator[Row]:
    pillow_heif.register_heif_opener()
    yield Row("**Reading a file**", "**Large; small**")
    with TemporaryDirectory() as folder:
        for name, size, contents in _files():
            path = Path(folder, "sample" + SUFFIXES.get(name, ""))
            own = list(_seconds(ours, path, contents))
            peer, read = PEERS.get(name, ("", None))
            theirs = list(_seconds(read, path, contents)) if read else []
            yield Row(
                f"{name}, {size}",
                "; ".join(map(duration, own)),
                peer,
                "; ".join(map(duration, theirs)),
                "; ".join(map(ratio, map(truediv, theirs, own, strict=False))),
            )
