import os
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest

from app.embedded.servers import configured
from app.errors import Conflict, InvalidInput, UnreadableFile
from app.store import people
from app.store.backup import back_up, restore
from app.store.database import transaction
from app.store.tables import metadata, users
from tests.support.processes import TRODDEN, eventually
from tests.support.service import ok


def contents():
    """A digest of each table."""
    with transaction() as connection:
        return {
            name: connection.exec_driver_sql(
                f"SELECT md5(string_agg(md5(t::text), '' ORDER BY md5(t::text))) FROM {name} t"
            ).scalar()
            for name in metadata.tables
        }


def add_person(name):
    with transaction() as connection:
        return people.ensure(connection, [name])[name]


@pytest.fixture
def small_backup(database, tmp_path):
    add_person("ana")
    back_up(tmp_path / "small")
    return tmp_path / "small"


def test_a_round_trip_keeps_every_row(city, servers, tmp_path):
    with configured(city.env):
        back_up(tmp_path / "city")
        before = contents()
    with configured(servers.blank()):
        restore(tmp_path / "city")
        assert contents() == before
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]


@pytest.mark.slow
def test_a_running_service_serves_what_is_restored(city, service, tmp_path):
    key = ok(city.admin.post("/users/visitor-012/keys", json={}))["key"]
    city.cli("backup", tmp_path / "city")
    service.cli("restore", tmp_path / "city")
    expected = ok(city.client.get("/locations"))
    assert eventually(lambda: ok(service.client.get("/locations")) == expected)
    assert ok(service.client_for(key).get("/users/me"))["name"] == "visitor-012"


def test_the_ids_of_deleted_rows_are_not_given_out_again(database, tmp_path):
    gone = add_person("gone")
    with transaction() as connection:
        connection.execute(users.delete())
    back_up(tmp_path / "backup")
    restore(tmp_path / "backup")
    assert add_person("next") > gone


def test_data_is_only_overwritten_on_request(small_backup):
    saved = contents()
    add_person("ben")
    with pytest.raises(Conflict, match="--replace"):
        restore(small_backup)
    restore(small_backup, replace=True)
    assert contents() == saved


def test_a_backup_never_takes_the_place_of_a_pipe(database, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InvalidInput, match="plain file"):
        back_up(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-200])


def flip_a_bit(path):
    with zipfile.ZipFile(path) as archive:
        member = archive.getinfo("users")
    data = bytearray(path.read_bytes())
    data[member.header_offset + 55 + member.compress_size // 2] ^= 4
    path.write_bytes(data)


def some_other_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", "{}")


@pytest.mark.parametrize("damage", [cut_short, flip_a_bit, some_other_zip])
def test_a_damaged_backup_changes_nothing(small_backup, damage):
    before = contents()
    damage(small_backup)
    with pytest.raises(UnreadableFile, match="damaged"):
        restore(small_backup, replace=True)
    assert contents() == before


def test_a_backup_from_a_newer_version_is_refused(database, tmp_path):
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("manifest.json", '{"revision": "9999", "tables": []}')
    with pytest.raises(Conflict, match="newer version"):
        restore(tmp_path / "newer")


def test_a_backup_of_the_first_schema_opens_through_the_migrations(service):
    """It holds ten simulated visitors and a renamed location, but no build. Never remake it."""
    with configured(service.env):
        restore(Path(__file__).with_name("first_schema.backup"))
    service.recompute()
    people = ok(service.admin.get("/admin/users"))["users"]
    assert sum(person["fixes"] for person in people) == 6157
    assert sum(person["visits"] for person in people) == 73
    colosseum = ok(service.client.get("/locations/1"))["properties"]
    assert (colosseum["place"], colosseum["name"]) == ("rome-1", "The Flavian Amphitheatre")


def test_killed_backup_leaves_no_file(small_backup, tmp_path):
    expected = small_backup.read_bytes()
    with transaction() as connection:
        connection.exec_driver_sql("LOCK TABLE visits")  # stops the backup part of the way through
        process = subprocess.Popen([TRODDEN, "backup", small_backup])
        try:
            is_waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            eventually(lambda: connection.exec_driver_sql(is_waiting).scalar())
        finally:
            process.kill()
            process.wait()
    assert list(tmp_path.iterdir()) == [small_backup]
    assert small_backup.read_bytes() == expected


def test_backup_works_without_unnamed_files(small_backup, tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE")
    monkeypatch.setattr(tempfile, "_O_TMPFILE_WORKS", False)
    back_up(small_backup)
    assert restore(small_backup, replace=True)["users"] == 1
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]
