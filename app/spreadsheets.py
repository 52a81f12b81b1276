"""Keeping text as text when a CSV file is opened in a spreadsheet."""

import polars as pl


def inert(table: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before each text cell that would otherwise be read as a formula."""
    return table.with_columns(pl.col(pl.String).str.replace(r"^('*[=+\-@\t\r])", "'$1"))
