"""The files of `trodden export`."""

from collections.abc import Iterator

import polars as pl

from app.published.catalogue import Catalogue
from app.published.tables import analyst_tables
from app.spreadsheets import inert

NO_BUILD = "There is no build to export. Run `trodden recompute` first."


def export_files(catalogue: Catalogue) -> Iterator[tuple[str, bytes]]:
    """The name and content of each: every table as CSV, and as GeoJSON."""
    positions = catalogue.locations.select("id", position=pl.concat_arr("lon", "lat"))
    for name, table in analyst_tables(catalogue).items():
        yield f"{name}.csv", inert(table).write_csv().encode()
        yield f"{name}.geojson", _geojson(table, positions)


def _geojson(table: pl.DataFrame, positions: pl.DataFrame) -> bytes:
    """A point for each row about one location, and a line for each about two."""

    def position_of(column: str) -> pl.Series:
        ids = table.select(id=column)
        return ids.join(positions, "id", "left", maintain_order="left")["position"]

    if "source" in table:
        kind, ends = "LineString", [pl.lit(position_of(end)) for end in ("source", "target")]
        coordinates = pl.concat_arr(ends).reshape((-1, 2, 2))
    else:
        kind, coordinates = "Point", pl.lit(position_of("id" if "id" in table else "location"))
    features = table.select(
        type=pl.lit("Feature"),
        geometry=pl.struct(type=pl.lit(kind), coordinates=coordinates),
        properties=pl.struct(pl.all()),
    )
    return b'{"type":"FeatureCollection","features":%b}' % features.write_json().encode()
