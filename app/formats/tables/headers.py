"""Finding the header among a table's first rows, below any titles."""

from collections.abc import Sequence
from typing import NamedTuple

from app.errors import UnreadableFile
from app.formats.batches import NoLocationData
from app.formats.tables.columns import Roles, is_usable, roles_of

SEARCHED_ROWS = 60

_NEEDED = "lat and lon, or place with time or text"


class Header(NamedTuple):
    names: tuple[str, ...]
    rows_above_data: int

    @property
    def roles(self) -> Roles:
        return roles_of(self.names)


def find_header(rows: Sequence[Sequence[str]], columns: tuple[str, ...]) -> Header | None:
    """The table's own header, or `columns` if it has none or they are as many as its own."""
    for index, row in enumerate(rows):
        names = tuple(row)
        while names and not names[-1].strip():
            names = names[:-1]
        if is_usable(roles_of(names)):
            return Header(columns if len(columns) == len(names) else names, index + 1)
    if columns and any(len(row) >= len(columns) for row in rows):
        return Header(columns, 0)
    return None


def check_columns(columns: tuple[str, ...]) -> None:
    if columns and not is_usable(roles_of(columns)):
        raise UnreadableFile(f"--columns must name {_NEEDED}")


def no_header(rows: Sequence[Sequence[str]], columns: tuple[str, ...]) -> UnreadableFile:
    """Why `find_header` found none."""
    if columns:
        return UnreadableFile(f"--columns names {len(columns)} columns, but no row has so many")
    best = max(rows, key=lambda row: len(roles_of(tuple(row))), default=())
    known = ", ".join(roles_of(tuple(best)))
    return NoLocationData(
        f"no header names the columns {_NEEDED}{f' (found only {known})' if known else ''}; "
        "for a table without one, give --columns, such as user,time,lat,lon"
    )
