"""The command reads many files in forked processes, and a worker reads them in threads."""

import gzip
import json
import os
import signal
import subprocess
import sys
import zipfile

import psutil
import pytest

from app.store import tables
from app.store.database import transaction
from tests.ingest.files import NOON, check_ins, count, outing, run_import
from tests.support.processes import TRODDEN, alive, eventually, trodden

FILES = 600


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("many") / "days.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as days:
        for day in range(FILES):
            days.writestr(f"{day}.csv", outing(NOON - 86_400 * day, user=f"u{day % 7}").write_csv())
        days.writestr("again.csv", days.read("0.csv"))
        days.writestr("visits.csv", check_ins(["a", "b"]).write_csv())
        days.writestr("broken.gpx", "<gpx><trk>")
        days.writestr("notes.txt", "")
    return path


def stored():
    with transaction() as connection:
        return connection.exec_driver_sql(
            "SELECT name, points::text FROM tracks JOIN users ON users.id = user_id ORDER BY 1, 2"
        ).all()


def test_processes_give_what_threads_give(database, archive):
    forked = json.loads(trodden("import", archive, "--json").stdout)
    by_processes = stored()
    with transaction() as connection:
        connection.execute(tables.users.delete())
    threaded = run_import(archive).model_dump(mode="json")
    assert (forked["points"], forked["stays"], forked["visits"]) == (20 * FILES, FILES, 2)
    assert forked | {"id": None} == threaded | {"id": None}
    assert by_processes == stored()


def test_processes_share_the_limit_on_unpacking(tmp_path):
    packed = gzip.compress(outing().write_csv().encode().ljust(4000, b"\n"))
    for number in range(FILES):
        (tmp_path / f"{number}.csv.gz").write_bytes(packed)
    done = trodden("inspect", tmp_path, env={"TRODDEN_MAX_UNPACKED_MB": "4"}, check=False)
    assert done.stderr == "Error: The import unpacks to more than the limit of 4 MB.\n"


@pytest.mark.parametrize(
    ("whom", "how", "message"),
    [
        ("all", signal.SIGINT, "Aborted!"),
        ("command", signal.SIGKILL, ""),
        ("reader", signal.SIGKILL, "Error: A reading process was killed"),
    ],
)
def test_an_import_that_is_cut_short_leaves_nothing(database, archive, whom, how, message):
    command = psutil.Popen([TRODDEN, "import", archive], stderr=subprocess.PIPE, text=True)
    with command:
        readers = eventually(lambda: len(found := command.children()) > 1 and found)
        eventually(lambda: all(reader.num_threads() > 1 for reader in readers))
        for process in {"all": [command, *readers], "command": [command]}.get(whom, readers[:1]):
            os.kill(process.pid, how)
        said = command.stderr.read().strip()
    assert command.returncode != 0
    assert said.startswith(message)
    assert "\n" not in said
    eventually(lambda: not alive(readers))
    assert count(tables.tracks) == count(tables.imports) == 0


def test_ctrl_c_during_a_fork_is_not_lost(archive):
    program = (
        "import os, signal; from app.cli.main import main;"
        "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT)); main()"
    )
    done = subprocess.run([sys.executable, "-c", program, "inspect", archive], capture_output=True)
    assert (done.returncode, done.stderr.strip()) == (1, b"Aborted!")
