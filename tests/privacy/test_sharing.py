"""Imports are private unless shared, and what is withdrawn stays withdrawn."""

import json

import polars as pl
import pytest

from tests.ingest.files import upload
from tests.privacy.factories import (
    find_place,
    list_photos,
    list_tips,
    make_poi,
    make_position,
    make_time,
    make_track,
    make_visits,
    save_photo,
)
from tests.support.service import ok

MUSEUM, GALLERY = make_position(), make_position(3000)


@pytest.fixture
def museum_id(service):
    """The id of a published museum. A gallery is listed too, and has no visitors."""
    pois = [make_poi("museum", MUSEUM, "museum"), make_poi("gallery", GALLERY, "gallery")]
    service.import_frame(pl.concat(pois))
    service.import_frame(make_visits(MUSEUM, place="museum"))
    service.recompute()
    return find_place(service, MUSEUM)["id"]


def make_tips(*texts, user="ada", **columns):
    """Tips at the museum, 100 days apart so that they are no habit."""
    times = [make_time(100 * index) for index in range(len(texts))]
    position = {"lon": MUSEUM[0], "lat": MUSEUM[1], "place": "museum"}
    return pl.DataFrame({"user": user, "time": times, **position, "text": texts, **columns})


def list_visits(service, name="ada"):
    return ok(service.admin.get(f"/users/{name}/visits?limit=1000"))["visits"]


def withdraw_tip(service, text):
    (visit,) = (visit for visit in list_visits(service) if visit["text"] == text)
    ok(service.admin.patch(f"/users/ada/visits/{visit['id']}", json={"shared": False}))


def set_shared(client, import_id, shared):
    assert ok(client.patch(f"/imports/{import_id}", json={"shared": shared}))["shared"] is shared


def test_import_is_private_until_shared(service, museum_id, tmp_path):
    save_photo(tmp_path / "a.jpg", MUSEUM, day=3)
    report = service.import_path(tmp_path, "--user", "ada")
    assert report["notes"][-1] == "Tips and photos that stay private (not shared): 1."
    assert list_photos(service, museum_id) == []

    set_shared(service.admin, report["id"], True)
    (photo,) = list_photos(service, museum_id)
    assert service.client.get(photo["url"]).status_code == 200
    set_shared(service.admin, report["id"], False)
    assert service.client.get(photo["url"]).status_code == 404


@pytest.mark.parametrize("options", [["--no-share"], []])
@pytest.mark.parametrize("added_hour", [None, 11, 18], ids=["same", "earlier photo", "later photo"])
def test_private_reimport_unshares_photos(service, museum_id, tmp_path, options, added_hour):
    save_photo(tmp_path / "a.jpg", MUSEUM, day=3)
    service.import_path(tmp_path, "--user", "ada", "--share")
    assert len(list_photos(service, museum_id)) == 1
    if added_hour:
        save_photo(tmp_path / "b.jpg", make_position(10), day=3, hour=added_hour)
    service.import_path(tmp_path, "--user", "ada", *options)
    assert list_photos(service, museum_id) == []
    assert not any(row["shared"] for row in ok(service.admin.get("/imports"))["imports"])


@pytest.mark.parametrize(
    "mark", [{"private": True}, {"visibility": "private"}, {"visibility": "closeFriends"}]
)
def test_swarm_privacy_mark_overrides_share(service, museum_id, tmp_path, mark):
    venue = {"id": "museum", "location": {"lng": MUSEUM[0], "lat": MUSEUM[1]}}
    check_ins = [
        {"createdAt": make_time(day), "timeZoneOffset": 0, "venue": venue, "shout": shout, **extra}
        for day, shout, extra in [(1, "Public", {}), (2, "Private", mark)]
    ]
    (path := tmp_path / "checkins.json").write_text(json.dumps({"items": check_ins}))
    report = service.import_path(path, "--user", "ada", "--share")
    set_shared(service.admin, report["id"], True)
    assert list_tips(service, museum_id) == ["Public"]


@pytest.mark.parametrize(
    "mark",
    [
        {"private": [None, "YES"]},
        {"is_public": [1, 0]},
        {"public": ["yes", None]},
        {"public": "yes", "visibility": ["Public", "friends"]},
    ],
)
def test_table_privacy_mark_overrides_share(service, museum_id, mark):
    service.import_frame(make_tips("Public", "Private", **mark), "--share")
    assert list_tips(service, museum_id) == ["Public"]


@pytest.mark.parametrize("is_timed", [True, False])
def test_tip_labelled_home_is_withheld(service, museum_id, is_timed):
    tips = make_tips("Our flat", category="home")
    service.import_frame(tips if is_timed else tips.drop("time"), "--share")
    assert list_tips(service, museum_id) == []
    assert list_visits(service)[0]["withheld"]


@pytest.mark.parametrize(("hour", "hours"), [(22, 9), (9, 8)], ids=["home", "workplace"])
def test_content_from_private_location_is_withheld_at_once(
    service, museum_id, tmp_path, hour, hours
):
    door = make_position(60)
    save_photo(tmp_path / "a.jpg", door, day=20)
    service.import_path(tmp_path, "--user", "ada", "--share")
    assert len(list_photos(service, museum_id)) == 1

    days = (make_track("ada", make_time(day, hour), (door, hours)) for day in range(5))
    tracks = service.import_frame(pl.concat(days))
    assert list_photos(service, museum_id) == []
    tip = {"user": "ada", "lon": door[0], "lat": door[1], "text": "My view"}
    assert ok(service.admin.post("/visits", json=tip))["withheld"]
    assert list_tips(service, museum_id) == []

    service.admin.delete(f"/imports/{tracks['id']}").raise_for_status()
    service.recompute()
    assert list_tips(service, museum_id) == ["My view"]


def test_unvisited_poi_gets_content_by_place_id_only(service, museum_id, tmp_path):
    ada = service.sign_up("ada")
    (gallery,) = ok(ada.get("/users/me/recommendations?category=gallery"))["features"]
    save_photo(tmp_path / "a.jpg", GALLERY, day=3)
    service.import_path(tmp_path, "--user", "ada", "--share")
    ok(ada.post("/visits", json={"lon": GALLERY[0], "lat": GALLERY[1], "text": "By distance"}))
    ok(ada.post("/visits", json={"location": gallery["id"], "text": "By id"}))
    assert list_photos(service, gallery["id"]) == []
    assert list_tips(service, gallery["id"]) == ["By id"]


def test_withdrawn_tip_survives_every_reimport(service, museum_id):
    first = service.import_frame(make_tips("Hidden", "Kept"), "--share")
    withdraw_tip(service, "Hidden")
    second = service.import_frame(make_tips("Hidden", "Kept", "New"), "--share")
    set_shared(service.admin, second["id"], True)
    assert list_tips(service, museum_id) == ["New", "Kept"]
    assert len(list_visits(service)) == 3
    third = service.import_frame(make_tips("Hidden"), "--share", "--user-prefix", "other:")
    assert list_tips(service, museum_id) == ["New", "Kept"]

    for report in (first, second, third):
        service.admin.delete(f"/imports/{report['id']}").raise_for_status()
    shifted = make_tips("hidden ", "Kept").with_columns(pl.col("time") + 3600)
    service.import_frame(shifted, "--share")
    assert list_tips(service, museum_id) == ["Kept"]


@pytest.mark.parametrize("options", [["--share"], []])
def test_importing_an_export_changes_nothing(service, museum_id, tmp_path, options):
    ada = service.sign_up("ada")
    for index, text in enumerate(["Hidden", "Cafe\u0301\xa0<br>kept", None]):
        link = f"https://example.org/{index}"
        ok(ada.post("/visits", json={"location": museum_id, "text": text, "photo_url": link}))
    withdraw_tip(service, "Hidden")
    service.wait(upload(ada, make_tips("Never shared")))

    def read_state():
        visit_count = ok(service.admin.get("/admin/status"))["counts"]["visits"]
        return list_visits(service), list_tips(service, museum_id), visit_count

    expected = read_state()
    (path := tmp_path / "export.zip").write_bytes(ada.get("/users/me/export").content)
    report = service.import_path(path, "--merge-users", *options)
    assert read_state() == expected
    service.admin.delete(f"/imports/{report['id']}").raise_for_status()
    assert read_state() == expected


def test_export_carries_withdrawals_to_a_new_account(service, museum_id, tmp_path):
    service.import_frame(make_tips("Hidden", "Kept"), "--share")
    withdraw_tip(service, "Hidden")
    (path := tmp_path / "export.zip").write_bytes(service.admin.get("/users/ada/export").content)
    service.admin.delete("/users/ada").raise_for_status()
    service.import_path(path, "--user", "bo", "--share")
    assert list_tips(service, museum_id) == ["Kept"]


def test_only_the_owner_reverses_their_withdrawal_of_an_import(service, museum_id):
    ada = service.sign_up("ada")
    report = service.import_frame(make_tips("Tip"), "--user", "ada", "--share")
    set_shared(ada, report["id"], False)
    service.import_frame(make_tips("Tip"), "--user", "ada", "--share")
    set_shared(service.admin, report["id"], True)
    assert list_tips(service, museum_id) == []
    set_shared(ada, report["id"], True)
    assert list_tips(service, museum_id) == ["Tip"]


@pytest.mark.parametrize("texts", [["Tip"], ["Tip", "More"]], ids=["same file", "longer file"])
def test_undoing_a_shared_import_restores_privacy(service, museum_id, texts):
    service.import_frame(make_tips("Tip"))
    report = service.import_frame(make_tips(*texts), "--share")
    assert "Tip" in list_tips(service, museum_id)
    service.admin.delete(f"/imports/{report['id']}").raise_for_status()
    assert list_tips(service, museum_id) == []
    assert [visit["text"] for visit in list_visits(service)] == ["Tip"]


def test_one_author_cannot_fill_the_first_page_of_tips(service, museum_id):
    service.import_frame(make_tips("Old", user="bo"), "--share")
    service.import_frame(make_tips(*"ABCDEF"), "--share")
    assert list_tips(service, museum_id)[:4] == ["F", "E", "D", "Old"]


def test_saved_places_in_a_users_table_are_not_published(service):
    places = pl.DataFrame({"name": ["Gran's"], "lon": MUSEUM[0], "lat": MUSEUM[1]})
    error = service.wait(upload(service.admin, places, user="ada"), "failed")["error"]
    assert "--kind pois" in error


def test_tip_about_a_venue_near_the_authors_hotel_is_shown(service, museum_id):
    service.import_frame(make_track("ada", make_time(0, 22), (make_position(200), 9)))
    service.import_frame(make_tips("Go early"), "--share")
    assert list_tips(service, museum_id) == ["Go early"]
