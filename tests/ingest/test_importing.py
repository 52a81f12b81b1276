from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from app.errors import Conflict, UnreadableFile
from app.store import imports, tables
from app.store.database import transaction
from tests.ingest.files import check_ins, column, count, outing, run_import, save

pytestmark = pytest.mark.usefixtures("database")

POIS = pl.DataFrame(
    {"place": ["a", "b"], "name": ["Arch", "Bath"], "lat": [41.9, 41.901], "lon": 12.5}
)


def undo(report):
    with transaction() as connection:
        imports.undo(connection, report.id, imports.get(connection, report.id).user_id)


def test_importing_twice_adds_nothing_and_the_data_goes_with_the_last_import(tmp_path):
    save(tmp_path / "fixes.csv", outing(user="ada"))
    save(tmp_path / "visits.csv", check_ins(["a", "b"]))
    save(tmp_path / "photos.csv", check_ins(["a"], photos=3))
    first, second = run_import(tmp_path), run_import(tmp_path)
    assert (first.already_stored, second.already_stored) == (0, 3)
    assert column(tables.users.c.data_version) == [1]
    undo(first)
    assert (column(tables.tracks.c.fixes), count(tables.visits)) == ([20], 3)
    undo(second)
    assert count(tables.tracks) == count(tables.visits) == count(tables.sources) == 0
    assert count(tables.users) == 0


def test_the_same_file_is_stored_for_each_owner(tmp_path):
    path = save(tmp_path / "t.csv", outing(user="ada"))
    run_import(path, user="bo")
    run_import(path, user_prefix="x-")
    assert column(tables.users.c.name) == ["bo", "x-ada"]
    assert column(tables.tracks.c.user_id) == column(tables.users.c.id)


def test_only_the_versions_of_what_changed_rise(tmp_path):
    (before,) = column(tables.install.c.data_version)
    run_import(save(tmp_path / "visits.csv", check_ins(["a"])))
    assert column(tables.users.c.data_version) + column(tables.users.c.fixes_version) == [1, 0]
    assert column(tables.install.c.data_version) == [before]
    run_import(save(tmp_path / "pois.csv", POIS))
    run_import(save(tmp_path / "tips.csv", pl.DataFrame({"place": "a", "text": "Go early"})))
    assert column(tables.install.c.data_version) == [before + 2]


def test_data_without_an_owner_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("Bring a hat")
    save(tmp_path / "t.csv", outing())
    with pytest.raises(UnreadableFile, match=r"^\S+/t.csv: it does not say whose .* --user NAME$"):
        run_import(tmp_path)
    assert count(tables.imports) == 0


def test_a_file_that_breaks_late_leaves_nothing_and_the_rest_goes_in(tmp_path):
    record = '{"latitudeE7": 419000000, "longitudeE7": 125000000, "timestampMs": "%d"},'
    records = "".join(record % (1.7e12 + 1000 * second) for second in range(60_000))
    (tmp_path / "Records.json").write_text('{"locations": [' + records)
    save(tmp_path / "t.csv", outing())
    report = run_import(tmp_path, user="ada")
    assert [problem.file for problem in report.problems] == [f"{tmp_path.name}/Records.json"]
    assert (report.points, column(tables.tracks.c.fixes)) == (20, [20])


def test_an_import_stopped_while_storing_leaves_nothing_and_can_be_run_again(tmp_path):
    def stop_once_fixes_are_written(done):
        if done > 0.7:
            raise KeyboardInterrupt

    path = save(tmp_path / "t.csv", outing(user="ada"))
    with pytest.raises(KeyboardInterrupt):
        run_import(path, progress=stop_once_fixes_are_written)
    assert count(tables.users) == count(tables.sources) == count(tables.imports) == 0
    assert run_import(path).already_stored == 0
    assert column(tables.tracks.c.fixes) == [20]


@pytest.mark.parametrize("user", [None, "ada"])
def test_simultaneous_imports_of_one_file_store_it_once(tmp_path, user):
    path = save(tmp_path / "t.csv", outing(user="ada"))
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda _: run_import(path, user=user), range(3)))
    assert sorted(report.already_stored for report in reports) == [0, 1, 1]
    assert column(tables.tracks.c.fixes) == [20]


def test_a_users_upload_holds_no_pois_and_shares_nothing(tmp_path):
    pois = save(tmp_path / "pois.csv", POIS)
    tips = save(tmp_path / "tips.csv", check_ins(["a", "b"], text=["Go early", None]))
    report = run_import(pois, tips, user="bo", by_admin=False, shared=False)
    assert "only an admin" in report.problems[0].reason
    assert (count(tables.pois), column(tables.users.c.name)) == (0, ["bo"])
    run_import(tips, shared=True)
    assert column(tables.visits.c.shared) == [False, False, True, False]


def test_places_that_lie_elsewhere_are_refused_until_they_have_a_prefix(tmp_path):
    run_import(save(tmp_path / "rome.csv", POIS))
    other = save(tmp_path / "other.csv", check_ins(["a", "b", "c"], lon=20))
    with pytest.raises(Conflict, match=r"other.csv: 2 of the 2 .*--place-prefix"):
        run_import(other)
    assert count(tables.visits) == 0
    run_import(other, place_prefix="other:")
    assert column(tables.visits.c.place) == ["other:a", "other:b", "other:c"]


@pytest.mark.parametrize("lon", [20, 12.52], ids=["another city", "the same city"])
def test_files_of_one_import_can_collide(tmp_path, lon):
    save(tmp_path / "a.csv", check_ins(list("abcdef")))
    save(tmp_path / "b.csv", check_ins(list("abcdef"), lon=lon))
    with pytest.raises(Conflict, match=r"b\.csv"):
        run_import(tmp_path)


def test_one_place_that_moved_is_no_collision(tmp_path):
    run_import(save(tmp_path / "a.csv", check_ins(list("abcdef"))))
    moved = check_ins(list("abcdef"), lon=[20.0, *[12.5] * 5], user="bo")
    assert run_import(save(tmp_path / "b.csv", moved)).visits == 6


def test_a_users_places_block_nobody_else(tmp_path):
    run_import(save(tmp_path / "a.csv", check_ins(["a"], lon=20)), user="bo", by_admin=False)
    assert run_import(save(tmp_path / "pois.csv", POIS)).pois == 2


def test_visits_to_places_without_a_position_are_pointed_out(tmp_path):
    run_import(save(tmp_path / "pois.csv", POIS))
    report = run_import(save(tmp_path / "t.csv", check_ins(["a", "z"]).drop("lon", "lat")))
    assert report.visits == 2
    assert "without a position: 1" in report.notes[-1]


@pytest.mark.parametrize("together", [True, False])
def test_a_time_without_a_zone_is_local_to_its_places_poi(tmp_path, together):
    rows = pl.DataFrame({"user": "ada", "place": ["a"], "time": "2024-05-17 14:00"})
    paths = [save(tmp_path / "visits.csv", rows), save(tmp_path / "pois.csv", POIS)]
    with pytest.raises(UnreadableFile, match=r"place 'a' has no position.*--timezone"):
        run_import(paths[0], place_prefix="rome:")
    if not together:
        run_import(paths.pop(), place_prefix="rome:")
    report = run_import(*paths, place_prefix="rome:")
    assert (report.visits, report.first_time.hour, report.problems) == (1, 12, [])
