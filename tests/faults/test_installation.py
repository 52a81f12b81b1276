"""Installed outside the checkout, `trodden demo` serves the map. These download packages."""

import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.running import running
from tests.support.service import Client, ok

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parents[2]
CONSTRAINTS = ["--constraint", PROJECT / "constraints.txt"]


def uv(*arguments):
    command = [sys.executable, "-m", "uv", *arguments, "--quiet", "--system-certs"]
    subprocess.run(command, check=True)


@pytest.fixture
def folder():
    """One that another account can enter, and that holds a user's own `app.py`."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        Path(name, "app.py").write_text("raise SystemExit('not this app')")
        yield Path(name)


def install(folder, source, python=sys.executable):
    uv("venv", "--python", python, folder / "venv")
    uv("pip", "install", "--python", folder / "venv", *CONSTRAINTS, source)
    return folder / "venv/bin/trodden"


def check_demo(trodden, folder, env, **account):
    with (
        running([trodden, "demo", "--port", 0], folder / "log", env, cwd=folder, **account) as demo,
        Client(demo.url, demo.keys[1]) as person,
    ):
        assert "simulated" in demo.printed
        scripts = re.findall(r'<script[^>]* src="([^"]+)"', person.get("/").text)
        assert scripts
        assert all(person.get(script).is_success for script in scripts)
        names = [f["properties"]["name"] for f in ok(person.get("/locations"))["features"]]
        assert "Colosseum" in names
        assert ok(person.get("/users/me/recommendations"))["features"]


def test_from_a_git_url_as_the_current_user(folder):
    """The demo also keeps clear of the servers that the settings name."""
    elsewhere = {"TRODDEN_DATABASE_URL": f"postgresql:///real?host={folder}/none"}
    trodden = install(folder, f"git+{PROJECT.as_uri()}")
    check_demo(trodden, folder, {"TRODDEN_HOME": str(folder / "home"), **elsewhere})
    assert [path.name for path in (folder / "home").iterdir()] == ["demo"]


def test_from_a_wheel_as_an_ordinary_user(folder):
    """Under root that is `nobody`, with the system's Python and no right to write the package."""
    python, account = sys.executable, {}
    home = folder / "user"
    home.mkdir()
    if os.geteuid() == 0:
        name = "python{}.{}".format(*sys.version_info)
        python = shutil.which(name, path=f"/usr/local/bin:{os.defpath}")
        if python is None:
            pytest.skip(f"There is no {name} that other accounts can run")
        nobody = pwd.getpwnam("nobody")
        account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        os.chown(home, nobody.pw_uid, nobody.pw_gid)
    uv("build", "--out-dir", folder / "dist", PROJECT)
    trodden = install(folder, next(folder.glob("dist/*.whl")), python)
    check_demo(trodden, folder, {"HOME": str(home), "TRODDEN_HOME": str(home / "data")}, **account)
