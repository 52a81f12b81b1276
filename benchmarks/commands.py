"""The commands on a small install and a large one, each timed from start to exit."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx

from app.simulation import simulate
from benchmarks.common import Row, best_seconds, data_path, duration
from benchmarks.installs import Install, demo, fresh_install


def _upload(install: Install, file: Path) -> float:
    """Seconds until its job has succeeded."""
    start = time.perf_counter()
    with httpx.Client(base_url=install.url, headers=install.admin, timeout=600) as client:
        job = client.post(
            "/imports", files={"file": file.read_bytes()}, data={"user": "new"}
        ).json()
        while job["status"] != "succeeded":
            assert job["status"] in ("queued", "running"), job
            time.sleep(0.01)
            job = client.get(f"/jobs/{job['id']}").json()
    return time.perf_counter() - start


def _times(data: Path, day: Path, scratch: Path) -> Iterator[tuple[str, float]]:
    with fresh_install() as install:
        yield "`inspect`", install.seconds("inspect", data)
        yield "`import`", install.seconds("import", data)
        yield "`recompute`", install.seconds("recompute")
        yield "`import` of one day's track", install.seconds("import", day)
        yield "`POST /imports` of that day, to its job's end", _upload(install, day)
        yield "`export`", install.seconds("export", scratch / "export")
        yield "`evaluate`", install.seconds("evaluate")
        yield "`backup`", install.seconds("backup", scratch / "backup")
        yield "`restore`", install.seconds("restore", "--replace", scratch / "backup")
        yield "`keys create`", install.seconds("keys", "create", "--app")
        yield "`--help`", best_seconds(lambda: install.seconds("--help"))


def rows() -> Iterator[Row]:
    geolife = data_path("geolife/Data")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        scratch.chmod(0o755)
        town = simulate(1, visitors=40, residents=5)
        town.write(scratch / "town")
        town.fixes.head(2000).drop("device").write_csv(day := scratch / "day.csv")
        small, large = (dict(_times(data, day, scratch)) for data in (scratch / "town", geolife))
        yield Row("**Commands**", "**45 people; GeoLife**")
        for command in small:
            yield Row(command, f"{duration(small[command])}; {duration(large[command])}")
        for start_name in ("first", "second"):
            start = time.perf_counter()
            with demo(scratch):
                yield Row(f"`demo`, {start_name} start", duration(time.perf_counter() - start))
