"""A backup made by version 0.2.0, at schema 0002, opens whole and with nothing private shown.

It was made from FILES. Never remake it.
- study.csv was imported with the defaults, and then user1 hid their tip.
- ada.csv and swarm.json were imported with `--user ada`, and bo.csv with `--user bo --no-share`.
- cy signed up, and posted one shared tip and one private tip.
- queued.csv was uploaded by an admin for the user di, and its job has not started.
"""

import json
from pathlib import Path

import pytest

from app.embedded.servers import configured
from app.errors import Conflict
from app.store.backup import restore
from tests.privacy.factories import list_places, list_tips
from tests.support.service import ok


def make_table(*users):
    times = (1_715_000_000 + 1000 * sum(user.encode()) for user in users)
    rows = (
        f"{user},{time},48.86,2.33,museum,Tip of {user}\n"
        for user, time in zip(users, times, strict=True)
    )
    return "user,time,lat,lon,place,text\n" + "".join(rows)


_VENUE = {"id": "museum", "location": {"lng": 2.33, "lat": 48.86}}
_SHOUT = {"createdAt": 1_720_000_000, "timeZoneOffset": 0, "venue": _VENUE, "private": True}
FILES = {
    "study.csv": make_table(*(f"user{n}" for n in range(5))),
    "ada.csv": make_table("ada"),
    "swarm.json": json.dumps({"items": [_SHOUT | {"shout": "Private shout"}]}),
    "bo.csv": make_table("bo"),
    "queued.csv": make_table("di"),
}
PUBLIC_TIPS = {"Tip of user0", "Tip of user2", "Tip of user3", "Tip of user4", "Shared by cy"}


@pytest.fixture
def upgraded(service, tmp_path):
    with configured(service.env):
        restore(Path(__file__).with_name("second_schema.backup"))
    (queued,) = ok(service.admin.get("/admin/jobs?kind=import"))["jobs"]
    service.wait(queued)
    service.recompute()
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    return service


def get_public_tips(service):
    (museum,) = list_places(service)
    return set(list_tips(service, museum["id"]))


def test_upgrade_keeps_all_data_and_unshares_personal_imports(upgraded):
    counts = ok(upgraded.admin.get("/admin/status"))["counts"]
    assert (counts["users"], counts["visits"], counts["imports"]) == (9, 11, 5)
    assert get_public_tips(upgraded) == PUBLIC_TIPS

    imports = ok(upgraded.admin.get("/imports"))["imports"]
    assert [row["name"] for row in imports if row["shared"]] == ["study.csv"]
    for row in imports:
        ok(upgraded.admin.patch(f"/imports/{row['id']}", json={"shared": True}))
    assert get_public_tips(upgraded) == PUBLIC_TIPS | {"Tip of ada", "Tip of bo", "Tip of di"}


def test_files_stored_before_the_upgrade_add_nothing(upgraded, tmp_path):
    for name, options in [
        ("study.csv", ["--share"]),
        ("ada.csv", ["--user", "ada"]),
        ("bo.csv", ["--user", "bo"]),
    ]:
        assert upgraded.import_path(tmp_path / name, *options)["already_stored"] == 1
    assert get_public_tips(upgraded) == PUBLIC_TIPS


def test_accounts_with_keys_count_as_signed_up_after_the_upgrade(upgraded, tmp_path):
    (path := tmp_path / "new.csv").write_text(make_table("cy", "user0"))
    with pytest.raises(Conflict, match=r"\(1, such as 'cy'\)"):
        upgraded.import_path(path)
