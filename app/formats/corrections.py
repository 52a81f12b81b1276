"""An admin's table of corrections to locations."""

from collections.abc import Iterator, Sequence

import polars as pl

from app.errors import UnreadableFile
from app.formats.archives import unpacking
from app.formats.recognition import HEAD_BYTES, recognise
from app.formats.tables import cells, delimited, workbooks
from app.formats.tables.columns import Roles, roles_of
from app.formats.tables.headers import SEARCHED_ROWS

_KEYS, _VALUES = ("id", "place"), ("name", "category", "hidden")
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "0"), False)

Rows = Sequence[Sequence[str]]


def read_corrections(content: bytes) -> pl.DataFrame:
    """The table's `row` number, `id`, `place`, `name`, `category` and `hidden`; null if empty."""
    for rows in _readings(content):
        for index, header in enumerate(rows[:SEARCHED_ROWS]):
            roles = roles_of(tuple(header))
            if roles.keys() & _KEYS and roles.keys() & _VALUES:
                return _typed(_picked(rows[index + 1 :], index + 2, roles, len(header)))
    raise UnreadableFile("no header names the column id or place, with name, category or hidden")


def _readings(content: bytes) -> Iterator[Rows]:
    """Each sheet of a workbook, or the text as each separator splits it."""
    if recognise(content[:HEAD_BYTES]).name == "xlsx":
        with unpacking():
            yield from (sheet.fill_null("").rows() for sheet in workbooks.sheets(content))
        return
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UnreadableFile("the text is not UTF-8: save it as CSV UTF-8") from None
    yield from (delimited.rows_of(text, separator) for separator in delimited.SEPARATORS)


def _picked(rows: Rows, first: int, roles: Roles, width: int) -> pl.DataFrame:
    table = pl.Series("cells", rows, pl.List(pl.String)).to_frame().with_row_index("row", first)
    row = pl.col("cells")
    if len(overlong := table.filter(row.list.slice(width).list.join("").str.strip_chars() != "")):
        raise UnreadableFile(f"row {overlong['row'][0]} has more cells than the header")
    picked = {
        role: row.list.get(roles[role], null_on_oob=True) if role in roles else pl.lit("")
        for role in _KEYS + _VALUES
    }
    return table.select("row", **picked).with_columns(cells.unguarded(pl.exclude("row")))


def _typed(given: pl.DataFrame) -> pl.DataFrame:
    written = given.with_columns(
        *(cells.ids(given[role]) for role in (*_KEYS, "hidden")),
        *(cells.words(given[role]) for role in ("name", "category")),
    ).filter(pl.any_horizontal(pl.col(_VALUES).is_not_null()))
    table = written.with_columns(
        pl.col("id").cast(pl.Int64, strict=False),
        pl.col("hidden")
        .str.to_lowercase()
        .replace_strict(_ANSWERS, default=None, return_dtype=pl.Boolean),
    )
    for role, expected in (("id", "a whole number"), ("hidden", "yes or no")):
        if len(bad := written.filter(written[role].is_not_null() & table[role].is_null())):
            cell = bad[role][0][:40]
            raise UnreadableFile(f"in row {bad['row'][0]}, {role} must be {expected}, not {cell!r}")
    return table
