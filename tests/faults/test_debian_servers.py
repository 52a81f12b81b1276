"""The service on the system's own PostGIS and Redis, of other versions, through the URL settings.

It needs `apt-get install postgresql-postgis redis-server`, and runs private instances of them.
"""

import os
import pwd
import shutil
import signal
import socket
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest

from app.embedded.children import Child, spawn
from tests.faults.checks import ranking
from tests.support.processes import TRODDEN, eventually, trodden
from tests.support.running import running
from tests.support.service import Client, ok

POSTGIS = max(Path("/usr/share/postgresql").glob("*/extension/postgis.control"), default=None)
REDIS = shutil.which("redis-server", path=os.defpath)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (POSTGIS and REDIS), reason="Debian's servers are not installed"),
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def debian():
    """As an operator would have it: TCP, a password, and a role that is no superuser."""
    programs = Path("/usr/lib/postgresql", POSTGIS.parts[-3], "bin")
    port, redis_port = free_port(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:
            options["user"] = pwd.getpwnam("nobody").pw_uid
            os.chown(folder, options["user"], -1)
        initdb = [programs / "initdb", "data", "-U", "boss", "-E", "UTF8", "--no-locale"]
        assert spawn([*initdb, "--auth-host=scram-sha-256"], **options).wait() == 0
        postgres = [programs / "postgres", "-D", "data", "-k", folder, "-p", str(port)]
        redis = [REDIS, "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""]
        with (
            Child(lambda: spawn([*postgres, "-h", "127.0.0.1"], **options), signal.SIGINT),
            Child(lambda: spawn([*redis, "--requirepass", "secret"], **options)),
        ):
            pid_file = Path(folder, "data/postmaster.pid")
            eventually(lambda: pid_file.exists() and "ready" in pid_file.read_text())
            for database, statement in [
                ("postgres", "CREATE ROLE trodden LOGIN PASSWORD 'p@ss'"),
                ("postgres", "CREATE DATABASE trodden OWNER trodden"),
                ("trodden", "CREATE EXTENSION postgis"),
            ]:
                boss = psycopg2.connect(host=folder, port=port, user="boss", dbname=database)
                with closing(boss):
                    boss.autocommit = True
                    boss.cursor().execute(statement)
            yield {
                "TRODDEN_DATABASE_URL": f"postgresql://trodden:p%40ss@127.0.0.1:{port}/trodden",
                "TRODDEN_REDIS_URL": f"redis://:secret@127.0.0.1:{redis_port}/3",
            }


def test_import_recompute_serve_and_move_between_versions(
    debian, fragile, undisturbed, town_files, tmp_path
):
    env = {**debian, "TRODDEN_HOME": str(tmp_path / "unused")}
    with (
        running([TRODDEN, "up", "--port", 0], tmp_path / "log", env) as service,
        Client(service.url) as client,
    ):
        trodden("import", town_files, env=env)
        trodden("recompute", env=env)
        assert ranking(client) == undisturbed.ranking

        trodden("backup", tmp_path / "from-debian", env=env)
        fragile.cli("restore", "--replace", tmp_path / "from-debian")
        eventually(lambda: ranking(fragile.client) == undisturbed.ranking)

        key = fragile.sign_up("ana").key
        fragile.cli("backup", tmp_path / "from-embedded")
        trodden("restore", "--replace", tmp_path / "from-embedded", env=env)
        assert (
            ok(client.get("/users/me", headers={"Authorization": f"Bearer {key}"}))["name"] == "ana"
        )
    assert not (tmp_path / "unused").exists()
