"""Fresh installs to measure: `trodden up` in a scratch home, and commands run against it."""

import json
import os
import re
import secrets
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil

from app.settings import Settings
from benchmarks.common import best_seconds, data_path
from tests.support.processes import TRODDEN
from tests.support.running import running


@dataclass(frozen=True)
class Install:
    url: str
    env: dict[str, str]
    log: Path

    @property
    def admin(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.env['TRODDEN_ADMIN_KEY']}"}

    def run(self, *arguments: object) -> dict[str, Any]:
        """Run a command with `--json`, and give its result."""
        return dict(json.loads(self._output(*arguments, "--json")))

    def seconds(self, *arguments: object) -> float:
        return best_seconds(lambda: self._output(*arguments), repeats=1)

    def stage_seconds(self) -> dict[str, float]:
        """How long each stage of the last job took, from the ends of its steps in the log."""
        lines = [json.loads(line) for line in self.log.read_text().splitlines() if "stage" in line]
        steps = [line for line in lines if line["job_id"] == lines[-1]["job_id"]]
        ends = {step["stage"]: datetime.fromisoformat(step["time"]).timestamp() for step in steps}
        return {stage: end - before for (_, before), (stage, end) in pairwise(ends.items())}

    def _output(self, *arguments: object) -> bytes:
        return subprocess.check_output([TRODDEN, *map(str, arguments)], env=self.env)


@contextmanager
def fresh_install(cores: int = 2) -> Iterator[Install]:
    """Running and empty, with a worker process for each core. All else is held to those cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        with (
            tempfile.TemporaryDirectory() as folder,
            _started("up", Path(folder), worker_processes=cores) as install,
        ):
            yield install
    finally:
        os.sched_setaffinity(0, allowed)


def demo(folder: Path) -> AbstractContextManager[Install]:
    return _started("demo", folder)


@contextmanager
def _started(command: str, folder: Path, **settings: object) -> Iterator[Install]:
    folder.chmod(0o755)  # under root, PostgreSQL runs as another user
    settings |= {"home": folder / "home", "admin_key": secrets.token_hex(16), "tile_url": ""}
    for name in Settings.model_fields:
        os.environ.pop(f"TRODDEN_{name.upper()}", None)
    env = dict(os.environ)
    env |= {f"TRODDEN_{name.upper()}": str(value) for name, value in settings.items()}
    env["TRODDEN_RECOMPUTE_MINUTES"] = "0"
    with running([TRODDEN, command, "--port", 0], folder / "log", env) as service:
        yield Install(service.url, env, folder / "log")


@contextmanager
def new_york() -> Iterator[Install]:
    """An install that serves Gowalla's check-ins in New York."""
    with fresh_install() as install:
        install.run("import", data_path("gowalla-nyc"), "--columns", "place,name,lat,lon")
        install.run("recompute")
        yield install


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class PeakMemory:
    """The most resident memory that any one child process held during the block."""

    gigabytes = 0.0

    def __enter__(self) -> PeakMemory:
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()
        self._look()

    def _watch(self) -> None:
        while not self._done.wait(0.5):
            self._look()

    def _look(self) -> None:
        """The kernel keeps each process's peak, so none is missed between two looks."""
        for child in psutil.Process().children(recursive=True):
            with suppress(OSError):
                status = Path(f"/proc/{child.pid}/status").read_text()
                for kilobytes in re.findall(r"VmHWM:\s*(\d+)", status):
                    self.gigabytes = max(self.gigabytes, int(kilobytes) * 1024 / 1e9)
