"""Small tables to import, and ways to look at what was stored."""

import polars as pl
from sqlalchemy import func, select

from app.ingest.importing import import_files
from app.ingest.terms import Terms
from app.store import imports
from app.store.database import transaction

NOON = 1_715_947_200  # 17 May 2024


def outing(start=NOON, lon=12.5, **columns):
    """Half an hour at one spot and then a walk: 20 fixes and one stay."""
    minutes = [*range(0, 30, 3), *range(30, 40)]
    lat = [41.9] * 10 + [41.9 + 0.002 * step for step in range(1, 11)]
    return pl.DataFrame(
        {"time": [start + 60 * minute for minute in minutes], "lat": lat, "lon": lon, **columns}
    )


def check_ins(places, lon=12.5, user="ada", **columns):
    """One a day, a hundred metres apart."""
    steps = range(len(places))
    rows = {"user": user, "time": [NOON + 86_400 * step for step in steps], "place": places}
    return pl.DataFrame(
        {**rows, "lat": [41.9 + step / 1000 for step in steps], "lon": lon, **columns}
    )


def save(path, frame):
    path.parent.mkdir(exist_ok=True)
    frame.write_csv(path)
    return path


def run_import(*paths, progress=lambda done: None, **terms):
    with transaction() as connection:
        named = {path: path.name for path in paths}
        return import_files(connection, imports.new_id(connection), named, Terms(**terms), progress)


def count(table):
    with transaction() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def column(wanted):
    with transaction() as connection:
        return connection.scalars(select(wanted).order_by(*wanted.table.primary_key)).all()


def upload(client, frame, **form):
    return client.post(
        "/imports", files={"file": ("table.csv", frame.write_csv().encode())}, data=form
    )
