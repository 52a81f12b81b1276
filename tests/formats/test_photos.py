import io

import pytest
from PIL import Image
from PIL.ExifTags import GPS, Base
from PIL.TiffImagePlugin import IFDRational

from app.errors import UnreadableFile
from benchmarks.format_samples import START, Point, photo

SANTIAGO = Point(START, -70.65, -33.44)  # four hours behind UTC in May


@pytest.mark.parametrize("kind", ["JPEG", "HEIC"])
def test_a_photo_is_a_visit_with_a_small_bare_thumbnail(read, kind):
    visit = read(photo(SANTIAGO, kind, size=(400, 300))).visits.row(0, named=True)
    assert (visit["lon"], visit["lat"]) == pytest.approx(SANTIAGO[1:])
    assert (visit["time"], visit["photos"]) == (START, 1)
    assert Image.open(io.BytesIO(visit["thumbnail"])).size == (256, 192)
    assert b"Exif" not in visit["thumbnail"] and b"Acme" not in visit["thumbnail"]


@pytest.mark.parametrize("kind", ["JPEG", "HEIC"])
@pytest.mark.parametrize(
    ("size", "small"), [((600, 800), (192, 256)), ((1000, 333), (256, 85)), ((64, 48), (64, 48))]
)
def test_a_thumbnail_keeps_its_photos_shape(read, kind, size, small):
    thumbnail = read(photo(SANTIAGO, kind, size)).visits["thumbnail"][0]
    assert Image.open(io.BytesIO(thumbnail)).size == small


@pytest.mark.parametrize(
    ("clock", "fixed_at", "is_assumed"),
    [
        pytest.param("2024:05:14 06:00:00", None, True, id="local clock"),
        pytest.param("2024:05:14 12:00:00", (9, 59, 40), False, id="camera on home time"),
        pytest.param("2024:05:14 06:00:00", (9, 30, 0), True, id="stale fix"),
        pytest.param("2001:01:01 00:07:00", (10, 0, 0), False, id="clock never set"),
        pytest.param("0000:00:00 00:00:00", (10, 0, 0), False, id="no clock"),
    ],
)
def test_the_time_without_an_offset(read, clock, fixed_at, is_assumed):
    gps = fixed_at and {GPS.GPSDateStamp: "2024:05:14", GPS.GPSTimeStamp: fixed_at}
    outcome = read(photo(SANTIAGO, camera={Base.DateTimeOriginal: clock}, gps=gps))
    assert outcome.visits["time"][0] == START
    assert bool(outcome.notes) == is_assumed


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"gps": {GPS.GPSLatitude: (IFDRational(0, 0),) * 3}}, "no GPS position"),
        ({"gps": {GPS.GPSLatitude: (0, 0, 0), GPS.GPSLongitude: (0, 0, 0)}}, "no GPS position"),
        ({"gps": {GPS.GPSLatitudeRef: ""}}, "hemispheres"),
        ({"camera": {Base.ISOSpeed: 100}}, "when it was taken"),
    ],
)
def test_a_photo_that_cannot_be_placed_or_dated_says_so(read, changes, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(photo(SANTIAGO, **changes))
