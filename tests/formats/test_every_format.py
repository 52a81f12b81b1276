"""Every reader gives the right rows from a sound file, and a named error from a damaged one."""

import gzip
import io
import json
import random
import re
import zipfile
from contextlib import suppress

import polars as pl
import pytest

from app.errors import TooLarge, UnreadableFile
from app.formats import geojson, json_stream, rows, streams, takeout, xml_stream
from app.formats.batches import SCHEMAS
from app.formats.tables import delimited
from benchmarks import format_samples as samples

WALK = list(samples.walk(12))


def zipped(points):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a.gpx.gz"), gzip.compress(samples.gpx(points), mtime=0))
        archive.writestr(zipfile.ZipInfo("b.csv"), samples.csv(points), zipfile.ZIP_DEFLATED)
    return content.getvalue()


DAMAGEABLE = samples.WRITERS | {
    "JPEG": lambda points: samples.photo(points[0]),
    "HEIC": lambda points: samples.photo(points[0], "HEIC"),
    "zip": zipped,
    "gzip": lambda points: gzip.compress(samples.records(points), mtime=0),
}
JSON_FORMATS = ["geojson", "records", "semantic", "android", "iphone", "swarm"]
ODD_VALUES = [
    None,
    True,
    -1,
    1e308,
    10**30,
    "",
    "x",
    "\ud800\0",
    [],
    [[]],
    [None, "1"],
    {},
    {"a": 1},
]


def assert_is_the_walk(outcome, points):
    found = pl.concat([batch.frame for batch in outcome.batches if len(batch.frame)])
    assert found["lon"].to_list() == pytest.approx([p.lon for p in points], abs=1e-6)
    assert found["lat"].to_list() == pytest.approx([p.lat for p in points], abs=1e-6)
    if "time" in found.columns:
        assert found["time"].to_list() == [p.time for p in points]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", samples.WRITERS)
def test_a_file_is_known_by_its_content_and_gives_its_rows(read, name, pack):
    assert_is_the_walk(read(pack(samples.WRITERS[name](WALK))), WALK)


@pytest.mark.parametrize("name", samples.WRITERS)
def test_no_row_is_lost_where_chunks_and_batches_end(read, monkeypatch, name):
    monkeypatch.setattr(json_stream, "_WINDOW_BYTES", 37)
    monkeypatch.setattr(xml_stream, "_FEED_BYTES", 37)
    for module in (streams, delimited):
        monkeypatch.setattr(module, "CHUNK_BYTES", 301)
    for module in (rows, geojson, takeout):
        monkeypatch.setattr(module, "BATCH_ROWS", 7)
    points = list(samples.walk(40))
    assert_is_the_walk(read(samples.WRITERS[name](points)), points)


def damage(content, rng):
    start = rng.randrange(len(content))
    end = start + rng.choice([1, 1, 4, 30])
    numbers = list(re.finditer(rb"-?\d+(\.\d+)?", content))
    number = rng.choice(numbers).span() if numbers else (start, end)
    odd = rng.choice([b"", b"NaN", b"1e999", b"9" * 30, b"-1", b"0", b"400", b'"', b"\0", b"\xff"])
    return rng.choice(
        [
            content[:start],
            content[:start] + content[end:],
            content[:end] + content[start:],
            content[:start] + rng.randbytes(end - start) + content[end:],
            content[:start] + b"\xff" * (end - start) + content[end:],
            content[: number[0]] + odd + content[number[1] :],
        ]
    )


def assert_sound_or_refused(read, content):
    with suppress(UnreadableFile, TooLarge):
        for batch in read(content).batches:
            assert batch.frame.schema == SCHEMAS[batch.kind]
            if batch.kind == "fixes":
                assert batch.frame.select("time", "lon", "lat").null_count().row(0) == (0, 0, 0)


@pytest.mark.filterwarnings("ignore::UserWarning:PIL.TiffImagePlugin")
@pytest.mark.parametrize("tries", [40, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", DAMAGEABLE)
def test_a_damaged_file_gives_sound_rows_or_a_named_error(read, name, tries):
    content, rng = DAMAGEABLE[name](WALK[:4]), random.Random(name)
    for _ in range(tries):
        assert_sound_or_refused(read, damage(content, rng))


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@pytest.mark.parametrize("writer", JSON_FORMATS)
def test_json_of_the_wrong_shape_gives_sound_rows_or_a_named_error(read, writer):
    document = json.loads(getattr(samples, writer)(WALK[:1]))
    for holder, key in slots(document):
        original = holder[key]
        for holder[key] in ODD_VALUES:
            assert_sound_or_refused(read, json.dumps(document))
        holder[key] = original


@pytest.mark.parametrize("writer", [*JSON_FORMATS, "gpx", "tcx", "kml", "fit"])
def test_a_download_that_stopped_is_refused_as_such(read, writer):
    content = getattr(samples, writer)(WALK)
    with pytest.raises(UnreadableFile, match="cut short"):
        read(content[:-33])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a known format"),
        (b'{"theme": "dark"}', "no location data"),
        (b"<html><body>Hello</body></html>", "not GPX"),
        ("lat,lon\n1,2".encode("utf-16"), "UTF-16"),
        (b'{"locations": [{"latitudeE7": 1},\n{"a" 2}, ' + b"{}," * 50, "malformed at line 2"),
        (b'{"features": ' + b"[" * 100_000, "too deep"),
    ],
    ids=range(7),
)
def test_other_files_are_refused_with_their_cause(read, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)
