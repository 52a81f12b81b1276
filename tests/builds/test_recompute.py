"""Recomputes on a real worker, seen through the API and the command line."""

import io
import json
import zipfile
from datetime import timedelta

import polars as pl
import pytest
from sqlalchemy import func, select, update

from app.embedded.servers import configured
from app.simulation import simulate
from app.store import registry, tables
from tests.builds.crowds import SPOTS, crowd, ids_by_name
from tests.support.processes import trodden
from tests.support.service import ok
from workers.sweeper import is_recompute_due


@pytest.fixture
def built(service):
    service.import_frame(crowd())
    service.recompute()
    return service


def build_ids(service):
    return [build["id"] for build in ok(service.admin.get("/admin/builds"))["builds"]]


@pytest.mark.parametrize("route", ["/locations", "/experts", "/sequences"])
def test_an_install_without_a_build_says_what_to_do(service, route):
    assert "trodden recompute" in ok(service.client.get(route))["note"]


def test_there_is_nothing_to_export_without_a_build(service):
    assert service.admin.get("/admin/export").status_code == 404


def test_one_persons_history_explains_the_threshold(service):
    service.import_frame(crowd(people=1))
    result = json.loads(service.cli("recompute", "--json").stdout)
    assert result["places"] == 0
    assert "5 visitors" in result["note"]
    assert "TRODDEN_MIN_VISITORS=1" in ok(service.client.get("/locations"))["note"]


def test_ids_and_corrections_outlive_recomputes(built):
    before = ids_by_name(built)
    renamed = {"name": "=Iron <b>Lady</b>", "category": "viewpoint|monument"}
    ok(built.admin.patch(f"/admin/locations/{before['Tower']}", json=renamed))
    ok(built.admin.patch(f"/admin/locations/{before['Garden']}", json={"hidden": True}))
    expected = {renamed["name"]: before["Tower"], **{n: before[n] for n in ("Museum", "Market")}}
    assert ids_by_name(built) == expected

    built.import_frame(crowd(10, {"bridge": (2.31, 48.864)}, prefix="q"))
    built.recompute()
    after = ids_by_name(built)
    assert after.pop("Bridge") > max(before.values())
    assert after == expected
    assert built.client.get(f"/locations/{before['Garden']}").status_code == 404
    assert "Garden" not in built.client.get("/sequences").text
    (viewpoint,) = ok(built.client.get("/locations?category=Monument"))["features"]
    assert viewpoint["properties"]["category"] == "viewpoint"

    with zipfile.ZipFile(io.BytesIO(built.admin.get("/admin/export").content)) as archive:
        names = pl.read_csv(archive.read("locations.csv")).filter(level=5)["name"]
    assert set(names) == {"'=Iron <b>Lady</b>", "Museum", "Market", "Bridge"}

    ok(built.admin.patch(f"/admin/locations/{before['Tower']}", json={"name": None}))
    assert ids_by_name(built)["Tower"] == before["Tower"]


def test_corrections_come_from_a_table_whole_or_not_at_all(built):
    before = ids_by_name(built)

    def upload(text):
        return built.admin.post("/admin/locations", files={"file": ("fix.csv", text)})

    refused = upload("place;name\ntower;Spire\nnowhere;Lost\n")
    assert refused.status_code == 422
    assert "nowhere" in refused.json()["detail"]
    assert ids_by_name(built) == before
    ok(upload(f"ID,Name,Hidden\n{before['Tower']},Spire,\n{before['Market']},,yes\n"))
    assert set(ids_by_name(built)) == {"Spire", "Museum", "Garden"}


def test_a_merged_id_redirects(service):
    lon, lat = SPOTS["tower"]
    service.import_frame(crowd(spots={"a": (lon, lat)}, named=False))
    service.recompute()
    (old,) = ok(service.client.get("/locations"))["features"]
    with service.transaction() as connection:
        twin = {"level": 5, "lon": lon + 0.0002, "lat": lat, "radius_m": 50}
        added = tables.registry.insert().values(twin).returning(tables.registry.c.id)
        twin_id = connection.scalar(added)
    service.import_frame(crowd(1, {"b": SPOTS["market"]}, prefix="q"))
    service.recompute()
    moved = service.client.get(f"/locations/{twin_id}/related?limit=2")
    assert moved.status_code == 307
    assert moved.headers["location"] == f"/locations/{old['id']}/related?limit=2"


def test_a_merged_ids_correction_passes_on_only_with_the_build(service):
    lon, lat = SPOTS["tower"]
    service.import_frame(crowd(spots={"a": (lon, lat)}, named=False))
    service.recompute()
    twin = {"level": 5, "lon": lon + 0.0002, "lat": lat, "radius_m": 50, "name": "Twin"}
    with service.transaction() as connection:
        connection.execute(tables.registry.insert().values(twin))
        connection.exec_driver_sql(
            "ALTER TABLE builds ADD CONSTRAINT no_more CHECK (false) NOT VALID"
        )
    failed = service.cli("recompute", check=False)
    with service.transaction() as connection:
        connection.exec_driver_sql("ALTER TABLE builds DROP CONSTRAINT no_more")
        assert registry.corrections(connection)["name"].to_list() == ["Twin"]
    assert "stage 'publish'" in failed.stderr
    service.recompute()
    assert list(ids_by_name(service)) == ["Twin"]


def test_three_builds_are_kept_and_an_admin_can_go_back(built):
    built.import_frame(crowd(5, {"bridge": (2.31, 48.864)}, prefix="q"))
    (first,) = build_ids(built)
    built.recompute()
    ok(built.admin.post(f"/admin/builds/{first}/activate"))
    assert "Bridge" not in ids_by_name(built)
    built.recompute()
    built.recompute()
    assert len(build_ids(built)) == 3
    assert "Bridge" in ids_by_name(built)
    assert built.admin.post(f"/admin/builds/{first}/activate").status_code == 404


def test_a_deletion_drops_every_older_build_and_the_places_that_needed_the_person(service):
    service.import_frame(crowd(people=5))
    service.recompute()
    tower = ids_by_name(service)["Tower"]
    assert service.admin.delete("/users/p0").status_code == 204
    assert len(ok(service.client.get("/experts"))["experts"]) <= 4
    job = service.wait(ok(service.admin.get("/admin/jobs?kind=recompute"))["jobs"][0])
    assert build_ids(service) == [job["id"]]
    assert service.client.get(f"/locations/{tower}").status_code == 404
    with service.transaction() as connection:
        assert not connection.scalar(select(func.count(tables.registry.c.lon)))


def test_a_failed_recompute_leaves_the_last_build_serving(built):
    before, builds = ids_by_name(built), build_ids(built)
    with built.transaction() as connection:
        connection.execute(update(tables.users).values(private_zones=[{"damaged": True}]))
    failed = built.cli("recompute", check=False)
    assert failed.returncode == 1
    assert "stage 'locations'" in failed.stderr
    assert (ids_by_name(built), build_ids(built)) == (before, builds)


def test_a_new_day_reads_only_that_person_and_gives_the_full_build(service):
    fixes = simulate(3, visitors=30, residents=0, tracked_share=1, fix_seconds=60).fixes
    fixes = fixes.select("user", "time", "lon", "lat")
    late = (pl.col("user") == fixes["user"][0]) & (pl.col("time") > pl.median("time").over("user"))

    def stay_ids():
        with service.transaction() as connection:
            return set(connection.execute(select(tables.stays.c.user_id, tables.stays.c.id)))

    def answers():
        routes = ("/locations", "/experts", "/sequences")
        return [ok(service.client.get(route, params={"limit": 100})) for route in routes]

    service.import_frame(fixes.filter(~late))
    service.recompute()
    before = stay_ids()
    service.import_frame(fixes.filter(late))
    service.recompute()
    assert len({user for user, _ in stay_ids() ^ before}) == 1

    incremental = answers()
    with service.transaction() as connection:
        connection.execute(tables.traces.delete())
    service.recompute()
    assert incremental[0]["features"]
    assert answers() == incremental


def test_the_schedule_skips_when_nothing_changed(built):
    def due(minutes, after_minutes):
        with configured({"TRODDEN_RECOMPUTE_MINUTES": str(minutes)}), built.transaction() as c:
            ended = func.now() - timedelta(minutes=after_minutes)
            c.execute(update(tables.jobs).values(finished_at=ended))
            return is_recompute_due(c)

    assert not due(60, after_minutes=61)
    built.import_frame(crowd(1, prefix="q"))
    assert due(60, after_minutes=61)
    assert not due(60, after_minutes=59)
    assert not due(0, after_minutes=61)


def test_export_writes_each_table_twice(built, tmp_path):
    built.cli("export", tmp_path)
    moves = pl.read_csv(tmp_path / "moves.csv")
    ids = ids_by_name(built)
    assert (ids["Tower"], ids["Museum"], 6) in moves.drop("score").rows()
    for name in ("locations", "moves", "correlations", "activities"):
        features = json.loads((tmp_path / f"{name}.geojson").read_text())["features"]
        assert len(features) == len(pl.read_csv(tmp_path / f"{name}.csv")) > 0


def test_renaming_a_museum_does_not_make_it_a_hotel(service):
    service.import_frame(crowd().with_columns(category=pl.lit("museum")))
    service.recompute()
    url = f"/locations/{ids_by_name(service)['Museum']}"
    ok(service.admin.patch(f"/admin{url}", json={"name": "Old Station Hotel"}))
    assert ok(service.client.get(url))["properties"]["role"] == "sight"
    ok(service.admin.patch(f"/admin{url}", json={"category": "hotel"}))
    assert ok(service.client.get(url))["properties"]["role"] == "lodging"


def test_the_command_says_when_running_workers_ignore_its_setting(built):
    done = trodden("recompute", env={**built.env, "TRODDEN_MIN_VISITORS": "1"})
    assert "TRODDEN_MIN_VISITORS=5" in done.stderr
