"""Counting what happened at places for the areas that hold them too."""

from collections.abc import Iterator

import polars as pl


def on_each_level(locations: pl.DataFrame, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The rows that have a `location`, then the same with each one's parent, up to the cities."""
    rows = rows.drop_nulls("location")
    while True:
        yield rows
        parents = locations["parent"].gather(rows["location"])
        rows = rows.with_columns(location=parents).filter(pl.col("location") >= 0)
        if rows.is_empty():
            return
