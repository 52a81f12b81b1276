"""Running `trodden` as a user would, and watching its processes."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

TRODDEN = str(Path(sys.executable).with_name("trodden"))


def eventually(condition, seconds=60):
    """Wait for the condition's first true value, and give it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s"
        time.sleep(0.02)
    return value


def trodden(*arguments, env=None, check=True):
    """Run a command to its end. `env` adds to this process's environment."""
    done = subprocess.run(
        [TRODDEN, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0 or not check, done.stderr
    return done


def postgres_of(home):
    return psutil.Process(int((home / "postgres/postmaster.pid").read_text().split()[0]))


def keeper_of(home):
    return postgres_of(home).parent()


def redis_of(home):
    return next(child for child in keeper_of(home).children() if "redis" in child.name())


def family(process):
    return [process, *process.children(recursive=True)]


def alive(processes):
    """Those that still run. A zombie has ended, whenever its new parent gets round to it."""
    running = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                running.append(process)
    return running
