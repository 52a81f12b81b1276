"""OwnTracks messages: live, in the Recorder's .rec files, or as JSON."""

from collections.abc import Iterator
from typing import IO, Any

import msgspec

from app.formats.batches import BAD_LINE, Batch, Options
from app.formats.json_stream import Shape, items
from app.formats.rows import Fix, PlainFix, Row, Skipped, gather
from app.formats.streams import whole_lines
from app.formats.values import instant, number

OTHER_MESSAGE = "not a location message"


class _Message(Shape):
    kind: Any = msgspec.field(default=None, name="_type")
    tst: Any = None
    lon: Any = None
    lat: Any = None
    acc: Any = None


def fix(message: Any) -> Fix | None:
    """The fix in a location message. Other types have none, or only the centre of a region."""
    cells = _fix(msgspec.convert(message, _Message)) if isinstance(message, dict) else None
    return cells and Fix(*cells)


def read(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(_rows(stream))


def read_json(stream: IO[bytes], options: Options) -> Iterator[Batch]:
    return gather(
        fix(item) or Skipped(OTHER_MESSAGE) for item in items(stream, ("data", "locations"))
    )


def _rows(stream: IO[bytes]) -> Iterator[Row]:
    decode = msgspec.json.Decoder(_Message).decode
    for chunk in whole_lines(stream):
        for line in chunk.splitlines():
            try:
                yield _fix(decode(line[line.find(b"{") :])) or Skipped(OTHER_MESSAGE)
            except ValueError, RecursionError:
                if line.strip():
                    yield Skipped(BAD_LINE)


def _fix(message: _Message) -> PlainFix | None:
    if message.kind != "location":
        return None
    return instant(message.tst), number(message.lon), number(message.lat), number(message.acc), None
