"""The first download of the servers, into a cache of the test's own."""

import subprocess
import sys

import psutil
import pytest

from tests.support.processes import alive, eventually, family

pytestmark = pytest.mark.slow

DOWNLOAD = """
import pathlib, sys
from app.embedded import programs
programs.site_cache_path = programs.user_cache_path = lambda _: pathlib.Path(sys.argv[1])
print(programs.installed())
"""


def test_an_interrupted_download_is_started_afresh(tmp_path):
    command = [sys.executable, "-c", DOWNLOAD, tmp_path]
    with subprocess.Popen(command) as first:
        eventually(lambda: any(tmp_path.glob("postgresql-*/*/*/*")), 120)
        processes = family(psutil.Process(first.pid))
        first.kill()
    eventually(lambda: not alive(processes), 10)
    assert not any(tmp_path.glob("postgresql-*/complete"))

    programs = subprocess.check_output(command, text=True).strip()
    assert "PostgreSQL" in subprocess.check_output([f"{programs}/postgres", "-V"], text=True)
