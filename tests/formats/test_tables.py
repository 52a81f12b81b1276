import base64
import io
from datetime import datetime, time

import polars as pl
import pytest
import xlsxwriter
from PIL import Image

from app.errors import InvalidInput, UnreadableFile
from app.formats import Options
from app.formats.tables import delimited
from benchmarks import format_samples as samples
from benchmarks.format_samples import START

ISO = "2024-05-14T10:00:00Z"
CLEAN = f"user,time,lat,lon,accuracy\n7,{ISO},48.85,-2.25,1200\n"


def in_paris(*times):
    return "time;lat;lon\n" + "".join(f"{written};48.85;2.35\n" for written in times)


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").upper(),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace(",", ", ").replace("1200", '"1,200"'),
        CLEAN.replace("\n", ",\n\n,,,,,\n  \n"),
        CLEAN.replace("7,", "7.0,").replace("-2.25", "−2.25"),
        CLEAN.replace("-2.25", "2.25-"),
        CLEAN.replace("48.85", "48°51'N").replace("-2.25", "2.25 W"),
        f'Report; May,,\n\n"a; b; c; d; e; f",{CLEAN}'.replace("\n7", '\n"x; y",7'),
        f"Longitude (deg)|GPS_Latitude|Timestamp|User ID|accuracy_m\n-2.25|48.85|{START}000|7|1200",
        "uid,Date,Time (UTC),y,x,acc\n7,14/05/2024,10:00,48.85,-2.25,1200",
    ],
    ids=range(12),
)
def test_ordinary_variants_give_the_clean_files_rows(read, variant):
    outcome = read(variant)
    assert outcome.fixes.equals(read(CLEAN).fixes)
    assert not outcome.skipped


@pytest.mark.parametrize(
    "written",
    [
        *("2024-05-14 12:00:00", "2024-05-14T12:00", "2024/5/14 12:00", "14.05.2024 12:00:00"),
        *("5/14/2024 12:00 PM", "14-05-24 12:00", "14 May 2024, 12:00", "14. Mai 2024 12:00"),
        *("Tuesday, May 14th, 2024 at 12:00 p.m.", "14-May-24 12:00", "2024:05:14 12:00:00"),
        *("20240514120000", "20240514T120000", "2024年5月14日 12:00", "45426.5"),
    ],
)
def test_a_time_without_a_zone_is_local_to_its_position(read, written):
    outcome = read(in_paris(written))
    assert outcome.fixes["time"].to_list() == [START]
    assert outcome.notes == {"Times without a zone were read as local time at their position."}
    assert read(in_paris(written), timezone="Asia/Tokyo").fixes["time"][0] == START - 7 * 3600


def test_times_with_a_zone_keep_it_in_any_mixture(read):
    spellings = [
        *(ISO, "2024-05-14 15:30:00.000+05:30", "2024-05-14 04:00:00 -0600", START, START * 10**6),
        *("Tue May 14 10:00:00 +0000 2024", "Tue, 14 May 2024 10:00:00 GMT", "20240514T100000Z"),
        *("2024-05-14 12:00 CEST", "Tue May 14 2024 12:00:00 GMT+0200 (Central European)"),
    ]
    for first in range(len(spellings)):
        outcome = read(
            in_paris(*spellings[first:], "soon", "2024-02-30 10:00"), timezone="Asia/Tokyo"
        )
        assert outcome.fixes["time"].to_list() == [START] * (len(spellings) - first)
        assert outcome.skipped == {"unreadable time": 2}
        assert not outcome.notes


def test_local_times_run_on_through_both_clock_changes(read):
    autumn = [
        f"2023-10-29 {clock}" for clock in ("01:40", "02:10", "02:40", "02:10", "02:40", "03:10")
    ]
    spring = [f"2023-03-26 {clock}" for clock in ("01:40", "02:10", "03:40")]
    for times in (autumn, spring):
        assert set(read(in_paris(*times)).fixes["time"].diff().drop_nulls()) == {1800}


def test_a_date_that_reads_two_ways_is_refused_until_settled(read, monkeypatch):
    with pytest.raises(UnreadableFile, match=r"05/06/2024 is ambiguous.*--date-order"):
        read(in_paris("05/05/2024 12:00", "05/06/2024 12:00"))
    may_6 = START - 8 * 86_400
    assert read(in_paris("05/06/2024 12:00"), date_order="mdy").fixes["time"][0] == may_6
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 100)
    settled_late = in_paris(*["06/05/2024 12:00"] * 20, "14/05/2024 12:00")
    assert read(settled_late).fixes["time"].to_list() == [may_6] * 20 + [START]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"lat,lon,time\n121.2,31.4,{ISO}", "swapped"),
        (in_paris("14/05/2024", "05/14/2024"), "different orders"),
        (in_paris("1.71568E+09"), "rounded"),
        (in_paris("yesterday"), "times cannot be read"),
        ("lat,lon\n1,2", "no timestamps"),
        ("time,lat\n1,2", "found only lat, time"),
        ("place,time\np1,2024-05-14 12:00", "--timezone"),
        ("name,lat,lon\nCafé,1,2".encode("cp1252"), "not UTF-8"),
    ],
    ids=range(8),
)
def test_what_cannot_be_settled_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)


def test_each_row_has_its_own_kind_unless_one_is_given(read):
    content = f"time,lat,lon,place,name\n{ISO},1,2,,Zoo\n{ISO},1,2,p1,\n{ISO},,,p2,\n"
    outcome = read(content)
    assert (len(outcome.fixes), outcome.visits["place"].to_list()) == (1, ["p1", "p2"])
    assert len(read(content, kind="visits").visits) == 3
    assert len(read(content, kind="fixes").fixes) == len(read(content, kind="pois").pois) == 2


def test_columns_name_a_table_without_a_header(read):
    columns = ("place", "name", "-", "lat", "lon")
    pois = read("12\tJoe's 12\" Pizza, Inc\tx\t40.5\t-74.2\n", columns=columns).pois
    assert pois.select("place", "name", "lat").rows() == [("12", "Joe's 12\" Pizza, Inc", 40.5)]
    assert read(f"lat,lon,time\n121,31,{ISO}", columns=("lon", "lat", "time")).fixes["lat"][0] == 31
    with pytest.raises(UnreadableFile, match="--columns must name"):
        read("1,2", columns=("a", "b"))


def test_poi_tables_with_web_names_and_hours_in_two_columns(read):
    pois = read(
        "poiID;poiName;lat;long;theme;subTheme;Open;Close\n"
        "4;St_Giles%27_Cathedral;55.9;-3.2;Sight;Church;9:00;5:30 PM\n"
        "5;100% my_bar;55.9;-3.2;;;;\n"
    ).pois
    assert pois.select("place", "name", "category", "opening_hours").rows() == [
        ("4", "St Giles' Cathedral", "Church|Sight", "09:00-17:30"),
        ("5", "100% my_bar", None, None),
    ]


def test_a_pois_id_is_its_place_unless_it_numbers_the_rows(read):
    for first, places in ((0, [None] * 3), (1, ["1", "2", "3"])):
        rows = "".join(f"{first + n},Zoo,1,2\n" for n in range(3))
        assert read("id,name,lat,lon\n" + rows).pois["place"].to_list() == places


def test_texts_keep_bare_quotes_and_separators(read):
    texts = {
        "a; b": "a; b",
        '"Unclosed': '"Unclosed',
        '"Must see" sight': '"Must see" sight',
        '"two\nlines; ""quoted""";': 'two\nlines; "quoted"',
        "'=1+1": "=1+1",
    }
    visits = read("poiID;text;\n" + "".join(f"1;{text}\n" for text in texts)).visits
    assert visits["text"].to_list() == list(texts.values())


def test_bytes_that_are_not_utf8_are_borne_in_texts_and_unread_columns(read):
    outcome = read(b"place,note,name,text\n1,\xe9,Caf\xef\xbf\xbd,It\x92s good")
    assert outcome.visits.select("name", "text").rows() == [("Caf\ufffd", "It\ufffds good")]
    assert "not UTF-8" in outcome.notes.pop()


def test_a_row_whose_cells_have_slipped_is_skipped(read):
    outcome = read(f"time,lat,lon\n{ISO},48,85,2,35\n{ISO},48.85,2.35")
    assert (len(outcome.fixes), outcome.skipped) == (1, {"more cells than the header": 1})


def test_a_row_with_a_photo_id_is_one_photo(read):
    visits = read(f'"photoID";"userID";"dateTaken";"poiID"\n35;"10@N00";{START};17').visits
    assert visits.select("user", "time", "place", "photos").rows() == [("10@N00", START, "17", 1)]


def test_an_export_reads_back_with_thumbnails_stripped_of_metadata(read):
    jpeg = samples.photo(next(samples.walk(1)))
    rows = {"time": [ISO, ISO, None], "lat": 1.5, "lon": 2.5, "photos": [3, None, None]}
    rows["photo_url"] = [None, None, "https://example.org/1.jpg"]
    binary = io.BytesIO()
    pl.DataFrame(rows | {"thumbnail": [jpeg, b"<svg>", None]}).write_parquet(binary)
    encoded = pl.DataFrame(rows | {"thumbnail": [base64.b64encode(jpeg).decode(), "?", None]})
    for content in (binary.getvalue(), encoded.write_csv()):
        visits = read(content).visits
        assert visits["photos"].to_list() == [3, None, None]
        assert visits["thumbnail"].null_count() == 2
        assert not Image.open(io.BytesIO(visits["thumbnail"][0])).getexif()


def workbook(*sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for cell, row in rows.items():
                sheet.write_row(cell, row)
    return content.getvalue()


def test_workbooks_with_notes_titles_and_real_dates(read):
    noon = datetime.fromisoformat("2024-05-14 12:00")
    whole = {"A1": ["My trip"], "B3": ["User", "Time", "Lat", "Lon"], "B5": [7, noon, 48.85, 2.35]}
    split = {
        "A1": ["user", "date", "time", "lat", "lon"],
        "A2": [7, noon.date(), time(12), 48.85, 2.35],
    }
    outcome = read(workbook({"A1": ["Read me"]}, {}, whole, split))
    assert outcome.fixes.select("user", "time", "lat").rows() == [("7", START, 48.85)] * 2
    assert not outcome.skipped


def test_a_far_flung_cell_is_refused_before_the_sheet_is_loaded(read):
    with pytest.raises(UnreadableFile, match="limit"):
        read(workbook({"A1": ["lat", "lon"], "ZZ1000000": [1]}))


@pytest.mark.parametrize("option", [{"timezone": "Mars/Base"}, {"datum": "utm"}, {"kind": "x"}])
def test_unknown_options_are_refused(option):
    with pytest.raises(InvalidInput):
        Options(**option)
