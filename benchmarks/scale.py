"""Import, recompute and requests at full size, beside a tenth of it and beside one core."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import httpx
import numpy as np
import polars as pl

from app import formats
from app.simulation import simulate
from benchmarks.common import Row, data_path
from benchmarks.installs import PeakMemory, fresh_install
from benchmarks.load import Load, load, places, random_views, waits

_YEAR_S, _START = 365 * 86_400, 1_700_000_000
_CATEGORIES = ["museum", "park", "restaurant", "cafe", "bar", "mall", "theatre", "stadium"]


def write_tracks(folder: Path, tenths: int) -> None:
    """Copies of GeoLife with people of their own, each moved 10 degrees west of the last."""
    with formats.members(data_path("geolife/Data"), formats.Limits()) as found:
        by_owner: dict[str | None, list[formats.Member]] = {}
        for member in found:
            if member.name.endswith(".plt"):
                by_owner.setdefault(member.owner, []).append(member)
        for owner, members in by_owner.items():
            frames = [b.frame for m in members for b in formats.read(m, formats.Options())]
            for copy in range(tenths):
                pl.concat(frames).select(
                    "lat",
                    user=pl.lit(f"{copy}-{owner}"),
                    time=(pl.col("time") * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC")),
                    lon=(pl.col("lon") - 10 * copy + 180) % 360 - 180,
                ).write_parquet(folder / f"{copy}-{owner}.parquet")


def write_check_ins(folder: Path, tenths: int) -> None:
    """For each tenth: a city of 5,000 places, 10,000 people and 500,000 visits, some abroad."""
    random = np.random.default_rng(0)
    count, people, days, stops = 5000 * tenths, 10_000 * tenths, 10, 5
    city = np.arange(count) // 5000
    venues = pl.DataFrame(
        {
            "place": np.arange(count),
            "name": [f"Place {number}" for number in range(count)],
            "category": random.choice(_CATEGORIES, count),
            "lon": 3.0 * city + random.normal(0, 0.06, count),
            "lat": 45 + random.normal(0, 0.04, count),
        }
    )
    venues.write_csv(folder / "places.csv")
    user = np.arange(people).repeat(days)
    where = np.where(
        random.random(len(user)) < 0.8, user % tenths, random.integers(tenths, size=len(user))
    )
    day = _START + random.integers(_YEAR_S, size=len(user))
    # Half of the visits follow fame, and half the person's own corner of the list.
    rank = (5000 * random.random(len(user) * stops) ** 3).astype(int)
    rank = np.where(
        random.random(len(rank)) < 0.5,
        rank,
        (rank + user.repeat(stops) // tenths % 50 * 100) % 5000,
    )
    visits = venues.drop("name", "category")[where.repeat(stops) * 5000 + rank].with_columns(
        user=user.repeat(stops),
        time=day.repeat(stops) + np.tile(np.arange(stops) * 5400, len(user)),
    )
    visits.write_csv(folder / "visits.csv")


def write_short_histories(folder: Path, tenths: int) -> None:
    simulate(2, visitors=1000 * tenths, residents=50 * tenths, fix_seconds=40).write(folder)


class Result(NamedTuple):
    importing: float
    recomputing: float
    gigabytes: float
    lookups: Load
    medians: dict[str, float]  # seconds that one caller waits, by route

    @property
    def seconds(self) -> float:
        return self.importing + self.recomputing


def measure(folder: Path, cores: int = 2) -> Result:
    with fresh_install(cores) as install, PeakMemory() as memory:
        times = install.seconds("import", folder), install.seconds("recompute")
        lookups = load(install.url, [f"/locations?bbox={v}" for v in random_views(install.url)])
        with httpx.Client(base_url=install.url, headers=install.admin) as client:
            people = client.get("/admin/users?limit=100").json()["users"]
            routes = {
                "`/itinerary`": [
                    f"/itinerary?start={place['id']}&duration_minutes=480"
                    for place in places(install.url)[:100]
                ],
                "Recommendations": [f"/users/{one['name']}/recommendations" for one in people],
            }
            medians = {name: median(waits(client, paths)) for name, paths in routes.items()}
    return Result(*times, memory.gigabytes, lookups, medians)


def rows() -> Iterator[Row]:
    kinds = {
        "245 million fixes of 1,820 people": write_tracks,
        "10 million fixes of 10,500 people": write_short_histories,
        "5 million visits of 100,000 people": write_check_ins,
    }
    for title, write in kinds.items():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder), 1)
            tenth = measure(Path(folder))
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder), 10)
            whole, one = measure(Path(folder)), measure(Path(folder), cores=1)
        yield Row(f"**{title}**")
        work = "Files to a served build"
        yield Row.of_times(work, whole.seconds, "ten times a tenth", 10 * tenth.seconds)
        yield Row.of_times(work, whole.seconds, "one core", one.seconds)
        yield Row.of_times("Of that, the import", whole.importing, "one core", one.importing)
        yield Row.of_times("Of that, the recompute", whole.recomputing, "one core", one.recomputing)
        yield Row(
            "Largest process", f"{whole.gigabytes:.1f} GB", "a tenth", f"{tenth.gigabytes:.1f} GB"
        )
        yield whole.lookups.beside("`/locations`", "a tenth", tenth.lookups)
        for route, seconds in whole.medians.items():
            yield Row.of_times(f"{route}, median", seconds, "a tenth", tenth.medians[route])
