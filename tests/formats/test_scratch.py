import io
import tarfile
import tempfile
import zipfile

from app import formats
from app.formats.scratch import scratch
from benchmarks import format_samples as samples


def test_an_upload_and_its_nested_archives_have_no_name_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    inner, outer = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.writestr("a.csv", samples.csv(samples.walk(2)))
        archive.writestr("b.parquet", samples.parquet(samples.walk(3)))
    with tarfile.open(fileobj=outer, mode="w") as archive:
        entry = tarfile.TarInfo("inner.zip")
        entry.size = len(inner.getvalue())
        archive.addfile(entry, io.BytesIO(inner.getvalue()))
    rows = 0
    with scratch() as keep:
        keep([b"another file"])
        with formats.members(keep([outer.getvalue()]), formats.Limits(), "up.tar") as members:
            for member in members:
                for batch in formats.read(member, formats.Options()):
                    rows += len(batch.frame)
                    assert not list(tmp_path.iterdir())
    assert rows == 5
