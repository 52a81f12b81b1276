"""Reading a stream in bounded pieces."""

from collections.abc import Iterator
from typing import IO

from app.errors import UnreadableFile
from app.formats.batches import CHUNK_BYTES


def whole_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Chunks that end where a line ends."""
    while chunk := stream.read(CHUNK_BYTES):
        rest = stream.readline(CHUNK_BYTES)
        if len(rest) == CHUNK_BYTES:
            raise UnreadableFile(f"a line is longer than the limit of {CHUNK_BYTES >> 20} MB")
        yield chunk + rest


def whole(stream: IO[bytes], largest_mb: int) -> bytes:
    """All of a file whose format cannot be streamed."""
    content = stream.read((largest_mb << 20) + 1)
    if len(content) > largest_mb << 20:
        raise UnreadableFile(f"it is larger than its format's limit of {largest_mb:,} MB")
    return content
