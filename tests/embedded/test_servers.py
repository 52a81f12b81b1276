import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import psycopg2
import pytest

from app.embedded.daemons import database_url
from app.embedded.servers import available, configured, lease
from app.errors import Unavailable
from app.settings import settings
from tests.support.processes import alive, eventually, family, keeper_of, postgres_of, redis_of

HOLD = """
import pathlib, sys
from app.embedded.servers import lease
with lease(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Awkward on purpose: too long for a socket, with odd characters, under a private folder."""
    private = tmp_path_factory.mktemp("private")
    private.chmod(0o700)
    return private / ('Zoë\'s 100% "own" data ' * 5).strip()


def ask(sockets, question):
    with closing(psycopg2.connect(database_url(sockets))) as connection, connection:
        cursor = connection.cursor()
        cursor.execute(question)
        return cursor.fetchone()[0]


def answers(sockets):
    try:
        return ask(sockets, "SELECT true")
    except psycopg2.OperationalError:
        return False


@contextmanager
def other_command(home):
    command = [sys.executable, "-c", HOLD, home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def test_commands_that_start_together_share_one_set_of_servers(home):
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        folders = set(pool.map(lambda _: stack.enter_context(lease(home)), range(4)))
    assert len(folders) == 1


def test_servers_are_private_and_durable(home):
    with lease(home) as sockets:
        assert sockets.stat().st_mode & 0o077 == home.stat().st_mode & 0o077 == 0
        assert ask(sockets, "SHOW fsync") == ask(sockets, "SHOW synchronous_commit") == "on"
        for server in (postgres_of(home), redis_of(home)):
            assert server.uids().effective != 0
            assert server.net_connections("inet") == []


def test_servers_stop_with_their_last_user_and_not_with_their_starter(home):
    with ExitStack() as starter:
        starter.enter_context(lease(home))
        with lease(home) as sockets:
            servers = keeper_of(home).children()
            starter.close()
            assert answers(sockets)
    assert not alive(servers)
    assert not sockets.exists()


def test_nothing_is_left_after_the_only_user_is_killed(home):
    with other_command(home) as command:
        processes = family(keeper_of(home))
        command.kill()
    eventually(lambda: not alive(processes), 10)


def test_commits_survive_the_death_of_every_process(home):
    with lease(home) as sockets:
        ask(sockets, "CREATE TABLE kept AS SELECT 7 AS n; SELECT 1")
        processes = family(keeper_of(home))
        processes[0].kill()
        eventually(lambda: not alive(processes), 10)
    with lease(home) as sockets:
        assert ask(sockets, "SELECT n FROM kept") == 7


def test_a_dead_server_is_started_again(home):
    with lease(home) as sockets:
        postgres = postgres_of(home)
        postgres.kill()
        eventually(lambda: not alive([postgres]) and answers(sockets), 15)


def test_another_major_version_is_refused_with_the_way_out(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres/PG_VERSION").write_text("17\n")
    with pytest.raises(Unavailable, match=r"PostgreSQL 17.*trodden backup"), lease(tmp_path):
        pass


def test_a_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match=r"cannot be .*file"), lease(tmp_path / "file"):
        pass


def test_the_operators_own_servers_are_used_as_they_are(servers, tmp_path):
    urls = servers.blank()
    with configured({**urls, "TRODDEN_HOME": str(tmp_path / "unused")}), available():
        assert settings().database_url == urls["TRODDEN_DATABASE_URL"]
    assert not (tmp_path / "unused").exists()
