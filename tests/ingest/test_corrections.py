import io
import zipfile

import polars as pl
import pytest

from app.errors import UnreadableFile
from app.formats.corrections import read_corrections
from tests.builds.crowds import crowd
from tests.support.service import ok

CHANGES = [(7, None, "Café; bar", None, None), (8, None, "=1", None, True)]


@pytest.mark.parametrize(
    "text",
    [
        "id,name,hidden\n7,Café; bar,\n8,'=1,yes\n9,,",
        '\ufeffFixes\r\n\r\nHidden;Visits; ID ;NAME\r\n;5;7.0;"Café; bar"\r\n;;;\r\nTRUE;;8;=1\r\n',
        "id\tname\thidden\r7\t Café; bar \r8\t=1\tx",
    ],
)
def test_spellings_of_a_table_give_the_same_corrections(text):
    assert read_corrections(text.encode()).drop("row").rows() == CHANGES


def test_a_workbook_gives_them_too():
    content = io.BytesIO()
    table = pl.DataFrame({"id": [7, 8], "name": ["Café; bar", "'=1"], "hidden": [None, True]})
    table.write_excel(content)
    assert read_corrections(content.getvalue()).drop("row").rows() == CHANGES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"name,hidden\nA,no", "no header"),
        (b"id,hidden\n1,no\n2,perhaps", "row 3, hidden must be yes or no"),
        (b"id,name\nseven,A", "whole number"),
        (b"id,name\n7,Bar, the", "row 2 has more cells"),
        (b"id,name\n7,Caf\xe9", "not UTF-8"),
        (b"PK\x03\x04cut", "damaged"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read_corrections(content)


def test_an_edited_export_changes_only_what_was_edited(service):
    def upload(text):
        return service.admin.post("/admin/locations", files={"file": ("locations.csv", text)})

    service.import_frame(crowd())
    service.recompute()
    export = zipfile.ZipFile(io.BytesIO(service.admin.get("/admin/export").content))
    table = export.read("locations.csv").decode()
    assert ok(upload(table))["locations"] == ok(upload("id,name"))["locations"] == []
    assert "another name" in upload("place,name\ntower,A\ntower,B").json()["detail"]
    assert "200 characters" in upload("place,name\ntower," + "A" * 201).json()["detail"]
    ok(upload(table.replace(",Garden,", ",Park,")))
    assert {one["name"] for one in ok(service.admin.get("/admin/locations"))["locations"]} == {
        "Park"
    }
