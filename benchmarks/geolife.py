"""All of GeoLife, from files to a served build, beside trackintel's read, stays and locations."""

import tempfile
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from benchmarks.common import Row, data_path
from benchmarks.installs import PeakMemory, fresh_install

_UNREADABLE = "020"  # trackintel refuses this person's latitude of 400
_PEOPLE_A_BATCH = 5
_RUNS = 3  # the first also brings the files into the page cache, for the peer too


class Result(NamedTuple):
    seconds: float
    importing: float
    recomputing: float
    stages: dict[str, float]
    after_a_day: float
    gigabytes: float


def ours(folder: Path, cores: int) -> Result:
    with fresh_install(cores) as install, PeakMemory() as memory:
        times = install.seconds("import", folder), install.seconds("recompute")
        assert httpx.get(f"{install.url}/locations").json()["features"]
        stages = install.stage_seconds()
        install.run("import", next(folder.glob("001/Trajectory/*")), "--user", "000")
        after_a_day = install.seconds("recompute")
    return Result(sum(times), *times, stages, after_a_day, memory.gigabytes)


def trackintel(folder: Path) -> tuple[float, float]:
    """Seconds and GB. It is given both cores, by batches of people, and stores nothing."""
    import pandas as pd
    import trackintel as ti

    people = [path for path in sorted(folder.iterdir()) if path.name != _UNREADABLE]
    batches = [people[at : at + _PEOPLE_A_BATCH] for at in range(0, len(people), _PEOPLE_A_BATCH)]
    start = time.perf_counter()
    with PeakMemory() as memory, ProcessPoolExecutor(2, get_context("fork")) as pool:
        stays = ti.Staypoints(pd.concat(pool.map(_trackintel_stays, batches), ignore_index=True))
        stays.generate_locations(epsilon=200, num_samples=5, agg_level="dataset")
    return time.perf_counter() - start, memory.gigabytes


def _trackintel_stays(people: list[Path]) -> Any:
    import trackintel as ti

    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for person in people:
            Path(folder, person.name).symlink_to(person.resolve())
        fixes, _ = ti.io.read_geolife(folder)
    return fixes.generate_staypoints(dist_threshold=200, time_threshold=20, gap_threshold=720)[1]


def rows() -> Iterator[Row]:
    folder = data_path("geolife/Data")
    two, one = (min(ours(folder, cores) for _ in range(_RUNS)) for cores in (2, 1))
    theirs, gigabytes = trackintel(folder)
    stages = ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in two.stages.items())
    yield Row("**GeoLife**")
    yield Row.of_times("Files to a served build", two.seconds, "trackintel", theirs)
    yield Row("Largest process", f"{two.gigabytes:.2f} GB", "trackintel", f"{gigabytes:.2f} GB")
    yield Row.of_times("Files to a served build", two.seconds, "one core", one.seconds)
    yield Row.of_times("Of that, the import", two.importing, "one core", one.importing)
    yield Row.of_times("Of that, the recompute", two.recomputing, "one core", one.recomputing)
    yield Row("Its stages, in seconds", stages)
    yield Row.of_times("Recompute after one new day", two.after_a_day, "the first", two.recomputing)
