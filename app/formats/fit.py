"""Garmin's binary FIT files, single or joined end to end."""

import io
import struct
from collections.abc import Iterator
from typing import IO, Any

import fitdecode

from app.errors import UnreadableFile
from app.formats.batches import NO_TIME, PLANNED, Batch, NoLocationData, Options
from app.formats.rows import Fix, Row, Skipped, gather, remark
from app.formats.streams import whole
from app.formats.values import number

_FILE_ID, _RECORD = 0, 20
_TYPE, _LATITUDE, _LONGITUDE, _TIMESTAMP = 0, 0, 1, 253
_ACTIVITY, _COURSE = 4, 6
_EPOCH = 631_065_600
_FIRST_DATE = 0x10000000  # smaller times count from when the device was switched on
_DEGREES_PER_SEMICIRCLE = 180 / 2**31
_LARGEST_MB = 256
# What fitdecode raises, besides its own errors, when definitions and data disagree.
_DAMAGE = (AssertionError, AttributeError, LookupError, TypeError, ValueError, struct.error)


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(bytearray(whole(stream, _LARGEST_MB))))


def _rows(content: bytearray) -> Iterator[Row | Batch]:
    never_closed = content[4:8] == bytes(4)
    if never_closed:
        content[4:8] = struct.pack("<I", len(content) - content[0])
        yield remark("A FIT recording was never closed; its intact records were read.")
    file_types: list[int | None] = []
    for message in _messages(content, never_closed):
        if message.global_mesg_num == _FILE_ID:
            file_types.append(_fields(message).get(_TYPE))
            if file_types[0] not in (None, _ACTIVITY, _COURSE):
                raise NoLocationData("this FIT file is not an activity", "not an activity")
        elif message.global_mesg_num == _RECORD:
            yield Skipped(PLANNED) if file_types[-1:] == [_COURSE] else _fix(_fields(message))


def _messages(content: bytearray, never_closed: bool) -> Iterator[Any]:
    frames = fitdecode.FitReader(
        io.BytesIO(content),
        processor=None,
        check_crc=fitdecode.CrcCheck.DISABLED if never_closed else fitdecode.CrcCheck.RAISE,
        error_handling=fitdecode.ErrorHandling.IGNORE,
    )
    frame_type = None
    try:
        for frame in frames:
            if (frame_type := frame.frame_type) == fitdecode.FIT_FRAME_DATA:
                yield frame
    except (fitdecode.FitError, *_DAMAGE) as error:
        # Padding may follow a checksum, and anything may follow a dead recorder's last record.
        if never_closed or frame_type == fitdecode.FIT_FRAME_CRC:
            return
        if isinstance(error, fitdecode.FitEOFError):
            raise UnreadableFile("the FIT data is incomplete: the file was cut short") from None
        raise UnreadableFile(f"the FIT data is damaged: {error}") from None


def _fields(frame: Any) -> dict[int, Any]:
    """Raw values by field number. Developers' fields reuse the numbers, and are left out."""
    return {
        field.def_num: field.raw_value
        for field in frame.fields
        if not (field.field_def and field.field_def.is_dev)
    }


def _fix(fields: dict[int, Any]) -> Row:
    time, lon, lat = (number(fields.get(key)) for key in (_TIMESTAMP, _LONGITUDE, _LATITUDE))
    if lon is None or lat is None:
        return Fix(None, None, None)
    if time is None or time < _FIRST_DATE:
        return Skipped(NO_TIME)
    return Fix(time + _EPOCH, lon * _DEGREES_PER_SEMICIRCLE, lat * _DEGREES_PER_SEMICIRCLE)
