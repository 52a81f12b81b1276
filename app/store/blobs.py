"""Rows that hold many bytes, moved by binary COPY. A query would spell each byte out in hex."""

import io
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, Integer, LargeBinary, Select, Table, Text

from app.store.database import copy_from, copy_to

_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_WIDTH, _SIZE = struct.Struct("!h"), struct.Struct("!i")
_NULL, _END = _SIZE.pack(-1), _WIDTH.pack(-1)


class _Codec(NamedTuple):
    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], Any]


_signed = partial(int.from_bytes, signed=True)
_CODECS: dict[type, _Codec] = {
    Integer: _Codec(struct.Struct("!i").pack, _signed),
    BigInteger: _Codec(struct.Struct("!q").pack, _signed),
    Text: _Codec(str.encode, bytes.decode),
    LargeBinary: _Codec(bytes, bytes),
}


def write_rows(
    connection: Connection, table: Table, names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Append rows whose cells are in the order of `names`."""
    encoders = [_CODECS[type(table.c[name].type)].encode for name in names]
    parts = [_HEADER]
    for row in rows:
        parts.append(_WIDTH.pack(len(names)))
        for encode, cell in zip(encoders, row, strict=True):
            parts += [_NULL] if cell is None else [_SIZE.pack(len(data := encode(cell))), data]
    copy_from(connection, table.name, names, "binary", io.BytesIO(b"".join([*parts, _END])))


def read_rows(connection: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[list[Any]]:
    """The query's rows, which are all fetched at the first."""
    decoders = [_CODECS[type(column.type)].decode for column in query.selected_columns]
    copy_to(connection, query, "binary", file := io.BytesIO())
    data, at = file.getvalue(), len(_HEADER)
    while not data.startswith(_END, at):
        at += _WIDTH.size
        row = []
        for decode in decoders:
            (size,) = _SIZE.unpack_from(data, at)
            at += _SIZE.size + max(size, 0)
            row.append(None if size < 0 else decode(data[at - size : at]))
        yield row
