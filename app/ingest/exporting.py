"""Everything stored about one person, as a zip of tables that can be imported again."""

from collections.abc import Iterable
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import orjson
import polars as pl
from sqlalchemy import Connection

from app.ingest.batching import batches
from app.ingest.tracing import refresh
from app.spreadsheets import inert
from app.store import people, tracks, visits
from app.store.runs import Run, unpack

_PROFILE = ("name", "public_name", "interests", "private_zones", "created_at")
_FIXES_AT_ONCE = 200_000


def export(connection: Connection, user_id: int, file: IO[bytes]) -> None:
    """Write profile.json, and fixes.csv and visits.csv unless they would be empty."""
    person = people.get(connection, user_id)
    refresh(connection, user_id)  # which turns live fixes into runs
    runs = tracks.read(connection, [user_id])[user_id]
    own_visits = visits.all_of(connection, user_id)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        profile = {name: getattr(person, name) for name in _PROFILE}
        archive.writestr("profile.json", orjson.dumps(profile, option=orjson.OPT_INDENT_2))
        if runs:
            groups = batches(runs, (run.fixes for run in runs), _FIXES_AT_ONCE)
            fixes = (pl.concat(map(_fixes, group)) for group in groups)
            _write_table(archive, "fixes.csv", person.name, fixes)
        if len(own_visits):
            encoded = own_visits.with_columns(pl.col("thumbnail").bin.encode("base64"))
            _write_table(archive, "visits.csv", person.name, [encoded])


def _fixes(run: Run) -> pl.DataFrame:
    time, lon, lat = unpack([run])
    accuracy_m = (
        np.full(len(time), np.nan, np.float32) if run.accuracy_m is None else run.accuracy_m
    )
    columns = {"time": time, "lat": lat, "lon": lon, "accuracy": accuracy_m}
    return pl.DataFrame(columns, nan_to_null=True).with_columns(
        device=pl.lit(run.device, pl.String)
    )


def _write_table(archive: ZipFile, name: str, user: str, frames: Iterable[pl.DataFrame]) -> None:
    times = pl.col("^(end_)?time$")
    with archive.open(name, "w", force_zip64=True) as table:
        for number, frame in enumerate(frames):
            rows = frame.select(pl.lit(user).alias("user"), pl.all()).with_columns(
                (times * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us")),
            )
            text = inert(rows).write_csv(include_header=not number, datetime_format="%FT%T%.fZ")
            table.write(text.encode())
