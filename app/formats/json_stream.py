"""The items of a JSON document's long arrays, decoded a page at a time."""

import codecs
import json
import re
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from typing import IO, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from app.arrays import kernel
from app.errors import UnreadableFile

_WINDOW_BYTES = 64 << 10  # the items of a larger page would outlive the young garbage collections
_LARGEST_ITEM_MB = 64
_DEEPEST = 8
_NOT_BLANK = re.compile(r"[^\s\x1e]")
_NEWLINE, _QUOTE, _BACKSLASH, _COMMA = b'\n"\\,'
_OPEN_ARRAY, _OPEN_OBJECT, _CLOSE_ARRAY, _CLOSE_OBJECT = b"[{]}"
_CUT_SHORT = "the JSON is incomplete: the file was cut short"
_TOO_DEEP = "a value is too deep or too long"
# Longer than any number, literal or escape that the end of the window can cut in two.
_MARGIN = 64
# It bears what scripts and people write: NaN, half an emoji, a bare tab in a string.
_LENIENT = json.JSONDecoder(strict=False)

_Loads = Callable[[str], list[Any]]


class Shape(msgspec.Struct, rename="camel", gc=False):
    """The keys that a reader wants of an object. The others are passed over, not decoded."""


def items(stream: IO[bytes], keys: Collection[str]) -> Iterator[Any]:
    """The items of the arrays under these keys, or of a top-level array.

    What else a top-level object holds comes as one more item. Documents may follow each other, as
    in JSON Lines.
    """
    return chain.from_iterable(_pages(_Cursor(stream, _LENIENT.decode), keys, lambda rest: rest))


def shaped_items[Shaped: Shape](
    stream: IO[bytes], keys: Collection[str], shape: type[Shaped]
) -> Iterator[Shaped | None]:
    """The same of strict JSON, with None for each item that does not fit the shape."""

    def fitted(item: Any) -> Shaped | None:
        try:
            return msgspec.json.decode(msgspec.json.encode(item), type=shape, strict=False)
        except ValueError, RecursionError:
            return None

    def loads(page: str) -> list[Any]:
        try:
            return msgspec.json.decode(page, type=list[shape], strict=False)  # type: ignore[valid-type]
        except msgspec.ValidationError:
            return list(map(fitted, msgspec.json.decode(page, type=list[msgspec.Raw])))

    return chain.from_iterable(_pages(_Cursor(stream, loads), keys, fitted))


def _pages(
    cursor: _Cursor, keys: Collection[str], as_item: Callable[[dict[str, Any]], Any]
) -> Iterator[list[Any]]:
    while cursor.peek():
        rest: dict[str, Any] = {}
        yield from _walk(cursor, keys, rest, depth=0)
        if rest:
            yield [as_item(rest)]


def _walk(
    cursor: _Cursor, keys: Collection[str], rest: dict[str, Any], depth: int
) -> Iterator[list[Any]]:
    if cursor.peek() == "[":
        for _ in cursor.entries("]"):
            yield cursor.page()
    elif cursor.peek() == "{" and depth < _DEEPEST:
        for _ in cursor.entries("}"):
            name = str(cursor.value())
            cursor.take(":")
            if name in keys:
                yield from _walk(cursor, keys, {}, depth + 1)
            else:
                rest[name] = cursor.value()
    else:
        cursor.value()


class _Cursor:
    """A place in a window of text that slides along the stream."""

    def __init__(self, stream: IO[bytes], loads: _Loads) -> None:
        self._stream = stream
        self._decode = codecs.getincrementaldecoder("utf-8-sig")(errors="replace").decode
        self._loads = loads
        self._text = ""
        self._ascii = np.empty(0, np.uint8)  # the same, with a byte for each character
        self._at = 0
        self._lines_before = 0

    def peek(self) -> str:
        """The next character that is not blank, or "" at the end."""
        while not (found := _NOT_BLANK.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._slide():
                return ""
        self._at = found.start()
        return found[0]

    def take(self, expected: str) -> str:
        """Step over the next character, which is one of these."""
        if not (found := self.peek()):
            raise UnreadableFile(_CUT_SHORT)
        if found not in expected:
            raise self._malformed(f"expecting one of {expected}", self._at)
        self._at += 1
        return found

    def entries(self, closer: str) -> Iterator[None]:
        """Stop at each entry of the array or object that opens here."""
        self._at += 1
        while self.peek() != closer:
            yield
            if self.take("," + closer) == closer:
                return
        self._at += 1

    def page(self) -> list[Any]:
        """The array's next items: as many as the window holds whole."""
        while (end := _end_of_items(self._ascii, self._at)) < 0:
            if not self._slide():
                self.value()  # The array never closes; this or the next step says why.
                return []
        start, self._at = self._at, end
        page = f"[{self._text[start:end].rstrip().removesuffix(',')}]"
        try:
            return self._loads(page)
        except json.JSONDecodeError as error:
            raise self._malformed(error.msg, start + error.pos - 1) from None
        except msgspec.DecodeError as error:
            fault, _, byte = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
            before = page.encode()[: int(byte.rstrip(")") or 1)].decode(errors="ignore")
            raise self._malformed(fault, start + len(before) - 1) from None
        except RecursionError, ValueError:
            raise self._malformed(_TOO_DEEP, start) from None

    def value(self) -> Any:
        if self._text[self._at : self._at + 1] <= " ":
            self.peek()
        while True:
            try:
                value, end = _LENIENT.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                at_end = error.pos > len(self._text) - _MARGIN or "Unterminated" in error.msg
                if not at_end:
                    raise self._malformed(error.msg, error.pos) from None
                if not self._slide():
                    is_closed = self._text.rstrip().endswith(("]", "}"))
                    fault = self._malformed(error.msg, error.pos)
                    is_inside = error.pos < len(self._text.rstrip())
                    raise fault if is_closed and is_inside else UnreadableFile(_CUT_SHORT) from None
            except RecursionError, ValueError:
                raise self._malformed(_TOO_DEEP, self._at) from None
            else:
                if end < len(self._text) - _MARGIN or not self._slide():
                    self._at = end
                    return value

    def _slide(self) -> bool:
        """Drop what has been read, and at least double the rest. False at the end of the stream."""
        unread = len(self._text) - self._at
        if unread >= _LARGEST_ITEM_MB << 20:
            raise UnreadableFile(f"a JSON item is larger than the limit of {_LARGEST_ITEM_MB} MB")
        if not (more := self._stream.read(max(_WINDOW_BYTES, unread))):
            return False
        self._lines_before += int(np.count_nonzero(self._ascii[: self._at] == _NEWLINE))
        self._text, self._at = self._text[self._at :] + self._decode(more), 0
        self._ascii = np.frombuffer(self._text.encode("ascii", "replace"), np.uint8)
        return True

    def _malformed(self, fault: str, at: int) -> UnreadableFile:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        return UnreadableFile(f"the JSON is malformed at line {line}: {fault}")


@kernel
def _end_of_items(text: NDArray[np.uint8], at: int) -> int:
    """From inside an array: where it closes, else the last comma between its items, else -1."""
    depth, end = 0, -1
    while at < len(text):
        character = text[np.uint64(at)]  # unsigned, or each read would check for a negative index
        if character < _QUOTE:
            pass
        elif character == _QUOTE:
            at += 1
            while at < len(text) and text[np.uint64(at)] != _QUOTE:
                if text[np.uint64(at)] == _BACKSLASH:
                    at += 1
                at += 1
        elif character in (_OPEN_ARRAY, _OPEN_OBJECT):
            depth += 1
        elif character in (_CLOSE_ARRAY, _CLOSE_OBJECT):
            if depth == 0:
                return at
            depth -= 1
        elif character == _COMMA and depth == 0:
            end = at
        at += 1
    return end
