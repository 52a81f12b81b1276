"""Imports neither join strangers' accounts, nor leave empty ones, nor restore deleted ones."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from app.errors import Conflict, UnreadableFile
from app.ingest.importing import import_files
from app.ingest.terms import Terms
from app.store import imports, people
from app.store.tables import metadata
from tests.ingest.files import check_ins, outing, save, upload
from tests.support.processes import eventually
from tests.support.service import ok


def list_user_names(service):
    return [user["name"] for user in ok(service.admin.get("/admin/users?limit=1000"))["users"]]


def make_study():
    return pl.concat([outing(user="017"), outing(user="018", lon=12.6)])


def test_import_refuses_ids_of_signed_up_accounts(service):
    stranger = service.sign_up("017")
    error = service.wait(upload(service.admin, make_study()), "failed")["error"]
    assert "--user-prefix" in error and "--merge-users" in error
    service.wait(upload(service.admin, make_study(), user_prefix="study:"))
    assert list_user_names(service) == ["017", "study:017", "study:018"]
    assert ok(stranger.get("/users/me/stays"))["stays"] == []

    service.wait(upload(service.admin, make_study(), merge_users="true"))
    assert len(ok(stranger.get("/users/me/stays"))["stays"]) == 1


def test_imported_account_is_protected_once_it_has_had_a_key(service):
    service.import_frame(make_study())
    key = ok(service.admin.post("/users/017/keys"))
    service.admin.delete(f"/users/017/keys/{key['id']}").raise_for_status()
    assert service.import_frame(make_study())["already_stored"] == 1
    with pytest.raises(Conflict, match="'017'"):
        service.import_frame(outing(user="017", lon=20))


def test_failed_upload_creates_no_account(service):
    job = service.admin.post("/imports", files={"file": b"No data"}, data={"user": "ada"})
    service.wait(job, "failed")
    assert list_user_names(service) == []


def test_undo_deletes_only_the_accounts_that_hold_nothing_else(service):
    service.sign_up("signed-up")
    names = ["imported", "imported-twice", "signed-up", "with-zone"]
    report = service.import_frame(pl.concat(outing(user=name) for name in names), "--merge-users")
    service.import_frame(check_ins(["a"], user="imported-twice"))
    zone = {"lon": 12.5, "lat": 41.9, "radius_m": 300}
    ok(service.admin.patch("/users/with-zone", json={"private_zones": [zone]}))
    job = service.wait(upload(service.admin, outing(), user="uploaded"))
    for import_id in (report["id"], job["id"]):
        service.admin.delete(f"/imports/{import_id}").raise_for_status()
    assert list_user_names(service) == names[1:]


def test_deleted_user_is_skipped_until_a_new_sign_up(service, tmp_path):
    save(tmp_path / "augusta.csv", outing(user="augusta"))
    save(tmp_path / "bo.csv", outing(user="bo"))
    service.import_path(tmp_path)
    service.admin.delete("/users/augusta").raise_for_status()

    save(tmp_path / "both.csv", pl.concat(check_ins(["a"], user=n) for n in ("augusta", "bo")))
    report = service.import_path(tmp_path)
    assert (report["skipped"], report["users"], report["problems"]) == ({"deleted user": 21}, 1, [])
    with pytest.raises(UnreadableFile, match=r"deleted user \(20\)"):
        service.import_frame(outing(), "--user", "augusta")
    assert upload(service.admin, outing(), user="augusta").status_code == 409
    assert list_user_names(service) == ["bo"]
    with service.transaction() as connection:
        for table in metadata.tables:
            rows = str(connection.exec_driver_sql(f"SELECT {table}::text FROM {table}").all())
            assert "augusta" not in rows and b"augusta".hex() not in rows, table

    augusta = service.sign_up("augusta")
    service.import_path(tmp_path, "--merge-users")
    assert len(ok(augusta.get("/users/me/stays"))["stays"]) == 1
    assert len(ok(augusta.get("/users/me/visits"))["visits"]) == 1
    assert service.import_path(tmp_path, "--merge-users")["already_stored"] == 3


def test_undo_waits_for_an_import_into_one_of_its_accounts(service, tmp_path):
    study = service.import_frame(make_study())
    path = save(tmp_path / "more.csv", outing(lon=20))
    with ThreadPoolExecutor(1) as pool, service.transaction() as connection:
        people.ensure(connection, ["017"])  # the lock that an import holds while it reads
        undone = pool.submit(service.admin.delete, f"/imports/{study['id']}")
        is_waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        eventually(lambda: connection.exec_driver_sql(is_waiting).scalar())
        import_files(
            connection,
            imports.new_id(connection),
            {path: "more.csv"},
            Terms(user="017"),
            lambda _: None,
        )
    assert undone.result().status_code == 204
    assert list_user_names(service) == ["017"]
