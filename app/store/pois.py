"""Points of interest, as an admin imported them."""

from collections.abc import Sequence

import polars as pl
from sqlalchemy import Connection, select

from app.records import IS_CURRENT_POI, POIS
from app.store.bulk import copy_in, read_frame
from app.store.database import among
from app.store.tables import pois


def write(connection: Connection, rows: pl.DataFrame) -> None:
    """Store POIS rows that also have a `source_id`."""
    copy_in(connection, pois, rows)


def read_by_place(connection: Connection, places: Sequence[str]) -> pl.DataFrame:
    """The current POIS with these ids."""
    query = select(*pois.c[*POIS]).where(among(pois.c.place, places)).order_by(pois.c.id)
    return read_frame(connection, query, POIS).filter(IS_CURRENT_POI)
