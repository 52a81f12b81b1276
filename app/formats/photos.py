"""Geotagged JPEG and HEIC photos. Each is a visit with a thumbnail."""

import io
import struct
import warnings
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from math import ceil
from typing import IO, Any
from zoneinfo import ZoneInfo

from PIL import Image, ImageOps
from PIL.ExifTags import GPS, IFD, Base
from PIL.JpegImagePlugin import JpegImageFile

from app.errors import UnreadableFile
from app.formats.batches import Batch, NoLocationData, Options, local_time_note
from app.formats.rows import Visit, gather, remark
from app.formats.streams import whole
from app.formats.values import instant, number
from app.timezones import zone_at

THUMBNAIL_PIXELS = 256
_LARGEST_MB = 256
_MOST_MEGAPIXELS = 250
_ZONE_STEP_S, _WIDEST_ZONE_S, _CLOCK_DRIFT_S = 900, 14 * 3600, 120
_DAMAGE = (
    OSError,
    EOFError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
)

_Opener = Callable[[IO[bytes]], Image.Image]
_Tags = Mapping[int, Any]

# Pillow warns of each broken tag that it passes over. One that matters here ends in a refusal.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


def read_jpeg(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return _read(stream, options, JpegImageFile)


def read_heic(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    from pillow_heif import HeifImageFile

    return _read(stream, options, HeifImageFile)


def fresh_thumbnail(jpeg: bytes) -> bytes | None:
    """The thumbnail of a JPEG, or None if it is none."""
    try:
        return _thumbnail(JpegImageFile(io.BytesIO(jpeg)))
    except _DAMAGE:
        return None


def _read(stream: IO[bytes], options: Options, opener: _Opener) -> Iterator[Batch]:
    content = whole(stream, _LARGEST_MB)
    try:
        image = opener(io.BytesIO(content))
        exif = image.getexif()
        gps = exif.get_ifd(IFD.GPSInfo)
        lon, lat = _position(gps)
        zone = ZoneInfo(options.timezone or zone_at(lon, lat))
        time, is_local = _time(exif.get_ifd(IFD.Exif), gps, zone)
        thumbnail = _thumbnail(image)
    except _DAMAGE as error:
        raise UnreadableFile(f"the photo cannot be read: {error}") from None
    if is_local:
        yield remark(local_time_note(options.timezone))
    yield from gather([Visit(time, lon, lat, photos=1, thumbnail=thumbnail)])


def _position(gps: _Tags) -> tuple[float, float]:
    lon, lat = _sexagesimal(gps.get(GPS.GPSLongitude)), _sexagesimal(gps.get(GPS.GPSLatitude))
    if lon is None or lat is None or lon == lat == 0:
        raise NoLocationData("the photo has no GPS position", "photo has no GPS position")
    east, north = (_word(gps.get(tag))[:1] for tag in (GPS.GPSLongitudeRef, GPS.GPSLatitudeRef))
    if east not in ("E", "W") or north not in ("N", "S"):
        raise UnreadableFile("the photo's GPS position lacks its hemispheres (N or S, E or W)")
    if abs(lon) > 180 or abs(lat) > 90:
        raise UnreadableFile("the photo's GPS position is out of range")
    return abs(lon) * (1 if east == "E" else -1), abs(lat) * (1 if north == "N" else -1)


def _sexagesimal(value: Any) -> float | None:
    """Degrees or hours from up to three rationals. Some cameras write unused parts as 0/0."""
    parts = [number(part) for part in (value if isinstance(value, tuple) else [value])][:3]
    if not parts or parts[0] is None:
        return None
    return sum((part or 0.0) / 60.0**place for place, part in enumerate(parts))


def _time(camera: _Tags, gps: _Tags, zone: ZoneInfo) -> tuple[float, bool]:
    """When the photo was taken, and whether that assumes the camera kept the time of `zone`."""
    taken = _iso(camera.get(Base.DateTimeOriginal) or camera.get(Base.DateTimeDigitized))
    clock = instant(taken)
    day = instant(_iso(gps.get(GPS.GPSDateStamp)) + " 00:00")
    hours = _sexagesimal(gps.get(GPS.GPSTimeStamp))
    fixed = round(day + hours * 3600, 3) if day and hours is not None else None
    if clock is None:
        if fixed is None:
            raise NoLocationData("the photo does not say when it was taken", "photo has no time")
        return fixed, False
    if (offset := _word(camera.get(Base.OffsetTimeOriginal))) and (time := instant(taken + offset)):
        return time, False
    local = datetime.fromtimestamp(clock, UTC).replace(tzinfo=zone).timestamp()
    if fixed is not None:
        ahead = round((clock - fixed) / _ZONE_STEP_S) * _ZONE_STEP_S
        agrees = abs(ahead) <= _WIDEST_ZONE_S and abs(clock - ahead - fixed) <= _CLOCK_DRIFT_S
        is_stale = 0 < local - fixed < 3600 - _CLOCK_DRIFT_S
        if agrees and not (is_stale and clock - ahead != local):
            return clock - ahead, False
        if fixed > local + 3600:  # A stale fix is older than its photo, so the camera is wrong.
            return fixed, False
    return local, True


def _iso(value: Any) -> str:
    """EXIF writes a date as 2024:09:07."""
    written = _word(value)
    return written[:10].replace(":", "-").replace("/", "-") + written[10:]


def _word(value: Any) -> str:
    written = value.decode("latin-1") if isinstance(value, bytes) else str(value or "")
    return written.strip("\0 ").upper()


def _thumbnail(image: Image.Image) -> bytes:
    if image.width * image.height > _MOST_MEGAPIXELS * 1e6:
        raise ValueError(f"it is larger than the limit of {_MOST_MEGAPIXELS} megapixels")
    # Pillow decodes the least that covers the size given, such as a HEIC's own small preview.
    width, height = (ceil(side * THUMBNAIL_PIXELS / max(image.size)) for side in image.size)
    image.thumbnail((width, height), reducing_gap=1.0)
    upright = ImageOps.exif_transpose(image).convert("RGB")
    upright.info.clear()
    encoded = io.BytesIO()
    upright.save(encoded, "JPEG", quality=75)
    return encoded.getvalue()
