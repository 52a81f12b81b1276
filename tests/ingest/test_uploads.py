import json
import os
import subprocess

import pytest
from sqlalchemy import func, select, text

from app.store import imports, tables
from tests.ingest.files import check_ins, outing, save, upload
from tests.support.processes import TRODDEN, eventually
from tests.support.service import ok


def fixes_stored(service):
    with service.transaction() as connection:
        return connection.scalar(select(func.coalesce(func.sum(tables.tracks.c.fixes), 0)))


def is_waiting_for_a_lock(service):
    waiting = """SELECT count(*) FROM pg_stat_activity
        WHERE wait_event_type = 'Lock' AND datname = current_database()"""
    with service.transaction() as connection:
        return connection.scalar(text(waiting))


def test_an_upload_is_its_users_and_can_be_undone_by_its_jobs_id(service):
    ada, bo = service.sign_up("ada"), service.sign_up("bo")
    answer = upload(ada, outing(user="bo"))
    job = service.wait(answer)
    assert (answer.status_code, job["result"]["id"], job["result"]["points"]) == (
        202,
        job["id"],
        20,
    )
    assert [found["name"] for found in ok(ada.get("/imports"))["imports"]] == ["table.csv"]
    assert ok(bo.get("/imports"))["imports"] == ok(bo.get("/users/me/stays"))["stays"] == []
    assert len(ok(ada.get("/users/me/stays"))["stays"]) == 1

    assert bo.delete(f"/imports/{job['id']}").status_code == 404
    assert ada.delete(f"/imports/{job['id']}").status_code == 204
    assert ok(ada.get("/users/me/stays"))["stays"] == []
    assert ok(service.admin.get("/admin/jobs"))["jobs"][0]["kind"] == "recompute"


@pytest.mark.parametrize(
    ("by_admin", "form", "shared"),
    [
        (False, {}, False),
        (False, {"share": "true"}, True),
        (True, {"user": "ada"}, False),
        (True, {"user": "ada", "share": "true"}, True),
    ],
)
def test_whose_tips_are_shared(service, by_admin, form, shared):
    ada = service.sign_up("ada")
    service.wait(upload(service.admin if by_admin else ada, check_ins(["a"], text="Go"), **form))
    assert ok(ada.get("/users/me/visits"))["visits"][0]["shared"] is shared


def test_the_forms_options_reach_the_reader(service):
    table = b"07/09/2019 12:00,41.9,12.5,7\n"
    form = {"columns": "time,lat,lon,place", "date_order": "dmy", "timezone": "UTC"}
    form |= {"place_prefix": "x:", "user": "new"}
    service.wait(service.admin.post("/imports", files={"file": table}, data=form))
    (visit,) = ok(service.admin.get("/users/new/visits"))["visits"]
    assert (visit["time"], visit["place"]) == ("2019-09-07T12:00:00Z", "x:7")


def test_a_job_that_takes_nothing_fails_with_the_cause(service):
    job = service.wait(upload(service.admin, outing()), "failed")
    assert job["error"].startswith("table.csv: it does not say whose")


@pytest.mark.parametrize(
    ("form", "status", "cause"),
    [
        ({"datum": "mars"}, 422, "datum"),
        ({"usr": "x"}, 422, "usr"),
        ({"user": "bo"}, 403, "act for"),
    ],
)
def test_a_faulty_form_is_refused_at_once(service, form, status, cause):
    answer = upload(service.sign_up("ada"), outing(), **form)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_an_upload_needs_a_key_and_a_file(service):
    assert upload(service.client, outing()).status_code == 401
    assert "file" in service.admin.post("/imports", data={"user": "ada"}).json()["detail"]


def test_a_job_cancelled_while_it_stores_leaves_nothing(service):
    with service.transaction() as connection:
        imports.start(
            connection, imports.new_id(connection), None, "an import ahead of it", shared=False
        )
        job = ok(upload(service.admin, outing(user="ada")))
        eventually(lambda: is_waiting_for_a_lock(service))
        ok(service.admin.post(f"/jobs/{job['id']}/cancel"))
    assert service.wait(upload(service.admin, outing(user="ada")))["result"]["already_stored"] == 0
    assert service.admin.delete(f"/imports/{job['id']}").status_code == 404
    assert fixes_stored(service) == 20


@pytest.mark.slow
def test_a_command_killed_just_before_it_commits_can_be_run_again(service, tmp_path):
    service.sign_up("ada")
    path = save(tmp_path / "t.csv", outing(user="ada"))
    with service.transaction() as connection:
        connection.execute(select(tables.users).with_for_update(key_share=True))
        with subprocess.Popen([TRODDEN, "import", path], env=os.environ | service.env) as command:
            eventually(lambda: is_waiting_for_a_lock(service))
            command.kill()
    assert json.loads(service.cli("import", path, "--json").stdout)["already_stored"] == 0
    assert fixes_stored(service) == 20
