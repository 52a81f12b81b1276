"""Requests on loopback, from wrk or from one caller, over a list of different URLs."""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np

from benchmarks.common import Row, duration, ratio

_SCRIPT = """
local requests, at = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do table.insert(requests, wrk.format("GET", path)) end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
function done(summary, latency)
  local e = summary.errors
  io.write(string.format("[%f, %f, %d, %f]", summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1e3, e.connect + e.read + e.write + e.status + e.timeout,
    summary.bytes / summary.requests / 1e3))
end
"""


class Load(NamedTuple):
    per_second: float
    p99_ms: float
    errors: int
    kilobytes: float

    def __str__(self) -> str:
        return f"{self.per_second:,.0f}/s; {duration(self.p99_ms / 1000)}; {self.kilobytes:.1f} kB"

    def beside(self, work: str, peer: str, theirs: Load) -> Row:
        return Row(work, str(self), peer, str(theirs), ratio(self.per_second / theirs.per_second))


def load(url: str, paths: Sequence[str], seconds: int = 4, connections: int = 16) -> Load:
    if not shutil.which("wrk"):
        raise SystemExit("This benchmark needs wrk.")
    with tempfile.TemporaryDirectory() as folder:
        script, listed = Path(folder, "load.lua"), Path(folder, "paths")
        script.write_text(_SCRIPT)
        listed.write_text("\n".join(paths))
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "-s", script]
        printed = subprocess.check_output(["wrk", *options, url, "--", listed], text=True)
    found = Load(*json.loads(printed.splitlines()[-1]))
    if found.errors:
        raise SystemExit(f"{found.errors} requests such as {paths[0]} failed.")
    return found


def waits(client: httpx.Client, paths: Sequence[str]) -> list[float]:
    """The seconds that one caller waits for each."""
    seconds = []
    for path in paths:
        start = time.perf_counter()
        assert client.get(path).status_code in (200, 422), path  # some trips cannot be made in time
        seconds.append(time.perf_counter() - start)
    return seconds


def places(url: str) -> list[dict]:
    return httpx.get(f"{url}/locations", params={"limit": 1000}).json()["features"]


def random_views(url: str, count: int = 20_000) -> list[str]:
    """Boxes 1 to 30 km wide, near published places."""
    random = np.random.default_rng(0)
    positions = np.array([place["geometry"]["coordinates"] for place in places(url)])
    reach = 10 ** random.uniform(np.log10(0.005), np.log10(0.15), (count, 1))
    centres = random.choice(positions, count) + reach * random.uniform(-1, 1, (count, 2))
    boxes = np.hstack([centres - reach, centres + reach])
    return [",".join(f"{edge:.5f}" for edge in box) for box in boxes]
