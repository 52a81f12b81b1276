"""`trodden up` starts cleanly or says why not, and leaves no process behind."""

import os
import re
import signal
import socket

import psutil
import pytest

from app.embedded.children import Child, spawn
from app.embedded.web import is_ready
from tests.support.processes import TRODDEN, alive, eventually, family, keeper_of, trodden
from tests.support.running import running
from tests.support.service import Client, ok


@pytest.fixture
def env(tmp_path):
    return {"TRODDEN_HOME": str(tmp_path / "home")}


@pytest.fixture
def up(env, tmp_path):
    return lambda: running([TRODDEN, "up", "--port", 0], tmp_path / "up.log", env)


def everything(service, home):
    return [*family(psutil.Process(service.process.pid)), *family(keeper_of(home))]


def test_a_port_in_use_is_named_before_anything_starts(env, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = trodden("up", "--port", port, env=env, check=False)
    assert done.returncode != 0
    assert f"127.0.0.1:{port}" in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not (tmp_path / "home/postgres").exists()


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_it_stops_whole_and_starts_again_with_its_data(up, tmp_path, how):
    with up() as first, Client(first.url, first.keys[0]) as admin:
        ok(admin.post("/users", json={"name": "ana"}))
        processes = everything(first, tmp_path / "home")
        first.process.send_signal(how)
        assert first.process.wait(60) == (-how if how == signal.SIGKILL else 0)
        eventually(lambda: not alive(processes), 10)
    assert first.keys[0] not in (tmp_path / "up.log").read_text()

    with up() as second, Client(second.url, first.keys[0]) as admin:
        assert second.keys == []
        assert ok(admin.get("/users/ana"))["name"] == "ana"


@pytest.mark.slow
def test_a_second_up_is_refused_and_short_commands_are_not(up, env):
    with up() as service:
        second = trodden("up", "--port", 0, env=env, check=False)
        assert second.returncode != 0
        assert "already running" in second.stderr
        key = trodden("keys", "create", "--admin", env=env).stdout.strip()
        trodden("recompute", env=env)
        with Client(service.url, key) as admin:
            assert len(ok(admin.get("/admin/jobs"))["jobs"]) == 1


@pytest.mark.slow
def test_children_that_die_are_started_again(up):
    with up() as service, Client(service.url, service.keys[0]) as admin:
        children = psutil.Process(service.process.pid).children()
        assert len(children) == 2
        for child in children:
            child.kill()
        eventually(lambda: not alive(children))
        job = ok(admin.post("/admin/recompute"))  # it waits at the port, which `up` holds
        eventually(lambda: ok(admin.get(f"/jobs/{job['id']}"))["status"] == "succeeded", 180)


@pytest.mark.slow
@pytest.mark.parametrize("command", [["up", "--port", 0], ["recompute"]], ids=str)
@pytest.mark.parametrize(
    ("setting", "url"),
    [
        ("TRODDEN_REDIS_URL", "redis+socket://{}/none"),
        ("TRODDEN_DATABASE_URL", "postgresql:///none?host={}"),
    ],
)
def test_a_server_that_cannot_be_reached_is_named(servers, tmp_path, command, setting, url):
    done = trodden(*command, env={**servers.migrated(), setting: url.format(tmp_path)}, check=False)
    assert done.returncode != 0
    assert re.match(r"Error: (Redis|The database) cannot be ", done.stderr.splitlines()[-1])
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_the_parts_run_as_commands_of_their_own(servers, tmp_path):
    env = {**servers.blank(), "TRODDEN_ADMIN_KEY": "the operator's own long key"}
    trodden("migrate", env=env)
    with (
        Child(lambda: spawn([TRODDEN, "worker"], env=os.environ | env), grace_seconds=60) as worker,
        running([TRODDEN, "serve", "--port", 0], tmp_path / "serve.log", env) as api,
        Client(api.url, env["TRODDEN_ADMIN_KEY"]) as admin,
    ):
        eventually(lambda: is_ready(api.url))
        job = ok(admin.post("/admin/recompute"))
        eventually(lambda: ok(admin.get(f"/jobs/{job['id']}"))["status"] == "succeeded", 180)
        processes = family(psutil.Process(worker.process.pid))
    assert api.process.returncode == worker.process.returncode == 0
    assert not alive(processes)
