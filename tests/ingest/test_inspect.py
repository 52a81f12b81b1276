import json
import time

import polars as pl
import pytest

from app.errors import UnreadableFile
from app.ingest.reading import read_files
from app.ingest.terms import Terms
from tests.ingest.files import NOON, check_ins, outing, save
from tests.support.processes import trodden


def report_of(path, **terms):
    return read_files({path: path.name}, Terms(**terms), lambda done: None)


def test_the_command_needs_no_owner_and_prints_one_object(tmp_path):
    done = trodden("inspect", save(tmp_path / "walk.csv", outing()), "--json")
    report = json.loads(done.stdout)
    assert [report[name] for name in ("users", "points", "visits", "stays")] == [1, 20, 0, 1]
    assert (report["first_time"], report["last_time"]) == (
        "2024-05-17T12:00:00Z",
        "2024-05-17T12:39:00Z",
    )
    assert report["bbox"] == pytest.approx([12.5, 41.9, 12.5, 41.92])
    assert (report["skipped"], done.stderr) == ({}, "")


@pytest.mark.parametrize("columns", [{}, {"place": "p"}], ids=["fixes", "visits"])
def test_impossible_rows_are_counted_by_reason(tmp_path, columns):
    next_month = int(time.time()) + 30 * 86_400
    rows = [
        (NOON, 1, 2),
        (NOON, 1, 2),
        (NOON, 400, 2),
        (NOON, 0, 0),
        (next_month, 1, 2),
        (None, 1, 2),
    ]
    table = pl.DataFrame(rows, ["time", "lat", "lon"], orient="row")
    report = report_of(
        save(tmp_path / "t.csv", table.with_columns(**{k: pl.lit(v) for k, v in columns.items()}))
    )
    assert report.points + report.visits == 1
    assert report.bbox == (2, 1, 2, 1)
    reasons = (
        "exact repeat",
        "position out of range",
        "position 0,0",
        "impossible date",
        "no time",
    )
    assert report.skipped == dict.fromkeys(reasons, 1)


@pytest.mark.parametrize("columns", [{}, {"place": "p"}], ids=["fixes", "visits"])
def test_a_file_with_nothing_left_fails_with_the_cause(tmp_path, columns):
    with pytest.raises(UnreadableFile, match=r"t.csv: .*position 0,0 \(20\)"):
        report_of(save(tmp_path / "t.csv", outing(**columns).with_columns(lat=0, lon=0)))


def test_points_count_what_is_kept_but_not_mined(tmp_path):
    report = report_of(save(tmp_path / "t.csv", outing(accuracy=[5] * 19 + [900])))
    assert (report.points, report.unused) == (20, {"poor accuracy": 1})


def test_a_stay_across_overlapping_files_is_one_stay(tmp_path):
    save(tmp_path / "a.csv", outing()[:6])
    save(tmp_path / "b.csv", outing()[4:])
    report = report_of(tmp_path)
    assert (report.points, report.stays, report.skipped) == (20, 1, {"exact repeat": 2})


def test_people_with_the_same_fixes_are_kept_apart(tmp_path):
    both = pl.concat([outing(user="ada"), outing(user="bo")]).sort("time")
    report = report_of(save(tmp_path / "t.csv", both))
    assert (report.users, report.points, report.stays) == (2, 40, 2)


def test_a_burst_spans_files_and_a_copied_file_counts_once(tmp_path):
    for name, minute in {"a": 0, "a copy": 0, "b": 1, "c": 600}.items():
        photo = check_ins(["p"], photos=1).with_columns(pl.col("time") + 60 * minute)
        save(tmp_path / f"{name}.csv", photo)
    report = report_of(tmp_path)
    assert (report.visits, report.skipped) == (2, {"file: copy of another": 1})


def test_progress_rises_to_the_end(tmp_path):
    for number in range(3):
        save(tmp_path / f"{number}.csv", outing(user=number))
    seen = []
    read_files({tmp_path: "folder"}, Terms(), seen.append)
    assert seen == sorted(seen)
    assert seen[0] < 0.5 < seen[-1] == pytest.approx(1)


def test_giving_several_people_to_one_user_is_pointed_out(tmp_path):
    path = save(tmp_path / "t.csv", pl.concat([outing(user="ada"), outing(user="bo")]))
    assert report_of(path).notes == []
    assert "name 2 people" in report_of(path, user="cy").notes[0]


def test_a_persons_saved_places_do_not_become_public_pois(tmp_path):
    point = {"type": "Point", "coordinates": [2.3, 48.8]}
    home = {"type": "Feature", "geometry": point, "properties": {"name": "Home"}}
    path = tmp_path / "Labeled places.json"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": [home]}))
    with pytest.raises(UnreadableFile, match="saved place"):
        read_files({path: path.name}, Terms(user="ada"), lambda _: None)
