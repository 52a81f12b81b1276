"""The time zone at a position, and conversions between its clocks and UTC."""

import polars as pl
import tzfpy

from app.arrays import Floats


def zone_at(lon: float, lat: float) -> str:
    """The IANA name of the zone, at sea too."""
    return tzfpy.get_tz(lon, lat) or "UTC"


def zones_at(lon: Floats, lat: Floats) -> pl.Series:
    """The zone of each position, looked up once for each hundredth of a degree."""
    cells = pl.DataFrame({"lon": lon, "lat": lat}).select(pl.all().round(2))
    distinct = cells.unique()
    names = pl.Series("timezone", [zone_at(*cell) for cell in distinct.iter_rows()], pl.String)
    named = distinct.with_columns(names)
    return cells.join(named, on=["lon", "lat"], how="left", maintain_order="left")["timezone"]


def local_clocks(time: pl.Series, zones: pl.Series) -> pl.Series:
    """What the clocks in `zones` showed at each epoch second, as datetimes without a zone."""
    instant = (pl.col("time") * 1e6).cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
    rows = pl.DataFrame({"time": time, "zone": zones}).with_row_index()
    parts = [
        part.select("index", clock=instant.dt.convert_time_zone(zone).dt.replace_time_zone(None))
        for (zone,), part in rows.group_by("zone")
    ]
    if not parts:
        return pl.Series("clock", [], pl.Datetime("us"))
    return pl.concat(parts).sort("index")["clock"]
