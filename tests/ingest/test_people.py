import base64
import io
import json
from zipfile import ZipFile

import polars as pl
from PIL import Image
from polars.testing import assert_frame_equal
from sqlalchemy import func, select

from app.store import install, tables
from tests.ingest.files import NOON, check_ins, outing, upload
from tests.support.service import ok

HOME = {"lon": 12.5, "lat": 41.9, "radius_m": 300}


def erasures(service):
    with service.transaction() as connection:
        return install.get(connection).erased_version


def tables_of(export):
    with ZipFile(io.BytesIO(export)) as archive:
        names = ("fixes.csv", "visits.csv")
        return [pl.read_csv(archive.read(name)).drop("user").sort(pl.all()) for name in names]


def test_an_app_acts_only_for_those_it_signed_up(service):
    app = service.client_for(ok(service.admin.post("/admin/keys", json={"role": "app"}))["key"])
    bo = service.sign_up("bo")
    ada = service.client_for(
        ok(app.post("/users", json={"name": "ada", "interests": ["art"]}))["key"]
    )
    assert ok(ada.get("/users/me")) == ok(app.get("/users/ada"))
    assert ok(ada.get("/users/me"))["interests"] == ["art"]
    assert (
        app.get("/users/bo").status_code == bo.post("/users", json={"name": "x"}).status_code == 403
    )
    assert app.post("/users", json={"name": "bo"}).status_code == 409
    assert {app.post("/users", json={"name": name}).status_code for name in ("me", "a/b", " ")} == {
        422
    }


def test_a_patch_changes_only_what_it_names_and_only_a_new_zone_erases(service):
    ada, before = service.sign_up("ada"), erasures(service)
    ok(ada.patch("/users/me", json={"public_name": "Ada", "private_zones": [HOME]}))
    ok(ada.patch("/users/me", json={"interests": ["art"], "private_zones": [HOME]}))
    assert ok(ada.get("/users/me")).items() >= {"public_name": "Ada", "interests": ["art"]}.items()
    cleared = ok(ada.patch("/users/me", json={"public_name": None, "private_zones": []}))
    assert (cleared["public_name"], cleared["private_zones"]) == (None, [])
    assert erasures(service) == before + 1


def test_a_check_in_is_shared_until_its_owner_hides_it(service):
    ada, bo = service.sign_up("ada"), service.sign_up("bo")
    tip = ok(ada.post("/visits", json={"lon": 12.5, "lat": 41.9, "text": "Go early"}))
    plain = ok(
        service.admin.post(
            "/visits", json={"user": "ada", "place": "a", "time": "2024-05-17T12:00:00+23:00"}
        )
    )
    assert (tip["shared"], plain["shared"]) == (True, False)
    assert bo.patch(f"/users/me/visits/{tip['id']}", json={"shared": False}).status_code == 404
    assert ada.patch(f"/users/me/visits/{plain['id']}", json={"shared": True}).status_code == 422
    ok(ada.patch(f"/users/me/visits/{tip['id']}", json={"shared": False}))
    assert ok(ada.get("/users/me/visits"))["visits"] == [plain, tip | {"shared": False}]


def test_hiding_a_tip_hides_its_copies_from_other_files(service):
    service.import_frame(check_ins(["a"], text="Go early"), "--share")
    service.import_frame(check_ins(["a", "b"], text="Go early"), "--share")
    first = ok(service.admin.get("/users/ada/visits"))["visits"][-1]
    ok(service.admin.patch(f"/users/ada/visits/{first['id']}", json={"shared": False}))
    listed = ok(service.admin.get("/users/ada/visits"))["visits"]
    assert [visit["place"] for visit in listed if visit["shared"]] == ["b"]


def test_faulty_check_ins_are_refused_with_the_cause(service):
    ada = service.sign_up("ada")
    for body, cause in [
        ({}, "lon and lat or a place"),
        ({"lon": 1}, "both"),
        ({"lon": 0, "lat": 0}, "0,0"),
        ({"place": "a", "time": "1970-01-01T00:00:00Z"}, "impossible date"),
        ({"place": "a", "end_time": "2020-01-01T00:00:00Z"}, "before"),
        ({"place": "a", "photo_url": "javascript:alert(1)"}, "photo_url"),
        ({"location": 999_999}, "999999"),
    ]:
        assert cause in ada.post("/visits", json=body).json()["detail"]


def test_a_check_in_at_a_location_takes_its_position_and_one_person_cannot_change_it(service):
    everyone = pl.concat(check_ins(["arch"], user=f"u{n}", name="Arch") for n in range(5))
    service.import_frame(everyone)
    service.recompute()
    (arch,) = ok(service.client.get("/locations"))["features"]
    ada = service.sign_up("ada")
    visit = ok(ada.post("/visits", json={"location": arch["id"]}))
    assert ([visit["lon"], visit["lat"]], visit["place"]) == (
        arch["geometry"]["coordinates"],
        "arch",
    )

    for _ in range(12):
        ok(ada.post("/visits", json={"place": "arch", "lon": 13, "lat": 42, "name": "Ada's"}))
    service.recompute()
    after = ok(service.client.get(f"/locations/{arch['id']}"))
    assert (after["geometry"], after["properties"]["name"]) == (arch["geometry"], "Arch")


def test_an_export_imports_again_whole(service):
    ada, bo = service.sign_up("ada"), service.sign_up("bo")
    Image.new("RGB", (8, 8)).save(jpeg := io.BytesIO(), "JPEG")
    links = ["https://example.org/1", "https://example.org/2"]
    burst = check_ins([None] * 2, photos=1, photo_url=links, time=[NOON, NOON + 60], lat=41.0)
    burst = burst.with_columns(thumbnail=pl.lit(base64.b64encode(jpeg.getvalue()).decode()))
    service.wait(upload(ada, burst))
    service.wait(upload(ada, outing(NOON + 0.25, device="=watch", accuracy=7.5)))
    ok(ada.post("/ingest/owntracks", json={"_type": "location", "lat": 1, "lon": 2, "tst": NOON}))
    ok(ada.post("/visits", json={"place": "007", "text": '=SUM(1;2), "naïve"\nand more'}))
    ok(ada.post("/visits", json={"lon": 12.5, "lat": 41.9}))

    export = ada.get("/users/me/export").content
    job = service.wait(bo.post("/imports", files={"file": export}))
    assert (job["result"]["points"], job["result"]["visits"], job["result"]["problems"]) == (
        21,
        3,
        [],
    )
    fixes, visits = tables_of(export)
    same_fixes, same_visits = tables_of(bo.get("/users/me/export").content)
    assert_frame_equal(fixes, same_fixes)
    assert_frame_equal(visits.drop("thumbnail"), same_visits.drop("thumbnail"))
    assert (len(visits), same_visits["thumbnail"].count()) == (4, 1)
    assert visits["text"].drop_nulls()[0].startswith("'=")


def test_an_empty_account_exports_its_profile(service):
    with ZipFile(io.BytesIO(service.sign_up("ada").get("/users/me/export").content)) as archive:
        assert archive.namelist() == ["profile.json"]
        assert json.loads(archive.read("profile.json"))["name"] == "ada"


def test_a_deletion_reaches_every_table_and_spares_other_people(service):
    ada, before = service.sign_up("ada"), erasures(service)
    service.import_frame(pl.concat([outing(user="ada"), outing(user="bo")]), "--merge-users")
    service.wait(upload(ada, check_ins(["a"])))
    ok(ada.get("/users/me/stays"))
    ok(ada.post("/ingest/owntracks", json={"_type": "location", "lat": 1, "lon": 2, "tst": NOON}))
    with service.transaction() as connection:
        user_id = connection.scalar(select(tables.users.c.id).filter_by(name="ada"))

    assert ada.delete("/users/me").status_code == 204
    assert (ada.get("/users/me").status_code, erasures(service)) == (401, before + 1)
    with service.transaction() as connection:
        for table in (table for table in tables.metadata.sorted_tables if "user_id" in table.c):
            assert connection.scalar(select(func.count()).where(table.c.user_id == user_id)) == 0
    (left,) = ok(service.admin.get("/imports"))["imports"]
    assert left["report"]["bbox"] is None
    assert len(ok(service.admin.get("/users/bo/stays"))["stays"]) == 1
