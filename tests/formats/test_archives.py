import bz2
import gzip
import io
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from app import formats
from app.errors import InvalidInput, TooLarge, UnreadableFile
from app.formats import Limits, NoLocationData, limits
from benchmarks import format_samples as samples

WALK = list(samples.walk(5))


def zip_of(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def test_a_broken_member_is_told_from_one_that_is_no_location_data(read):
    outcome = read(
        zip_of(
            {
                "activities.csv": "Activity ID,Name\n1,Ride\n",
                "one.gpx.gz": gzip.compress(samples.gpx(WALK)),
                "two.tcx.bz2": bz2.compress(samples.tcx(WALK)),
                "uploads.zip": zip_of({"three.fit": samples.fit(WALK)}),
                "cut.gpx.gz": gzip.compress(samples.gpx(WALK))[:-30],
                "cut.zip": zip_of({"four.fit": samples.fit(WALK)})[:-30],
                "__MACOSX/._one.gpx": b"\0\5\26\7",
            }
        )
    )
    assert len(outcome.fixes) == 15
    assert {member.name: isinstance(e, NoLocationData) for member, e in outcome.failures} == {
        "upload/activities.csv": True,
        "upload/cut.gpx.gz": False,
        "upload/cut.zip": False,
    }


def test_paths_imply_owners_and_devices(read, tmp_path):
    files = {
        "Data/042/Trajectory/1.plt": samples.geolife(WALK),
        "rec/ann/phone/2024-05.rec": samples.owntracks(WALK),
        "walk.gpx": samples.gpx(WALK),
    }
    for name, content in files.items():
        (tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "all" / name).write_bytes(content)
    for source in (tmp_path / "all", zip_of(files)):
        implied = [(member.owner, member.device) for member in read(source).members]
        assert implied == [("042", None), ("ann", "phone"), (None, None)]
    assert read(tmp_path / "all/Data/042/Trajectory/1.plt").members[0].owner == "042"


def test_threads_share_one_zip_and_equal_files_have_equal_digests(tmp_path):
    path = tmp_path / "many.zip"
    path.write_bytes(zip_of({f"{n}.gpx": samples.gpx(samples.walk(n % 20 + 1)) for n in range(60)}))

    def take(member):
        batches = formats.read(member.loaded(), formats.Options())
        return member.digest(), sum(len(batch.frame) for batch in batches)

    with formats.members(path, Limits()) as members, ThreadPoolExecutor(4) as pool:
        results = list(pool.map(take, members))
    assert [rows for _, rows in results] == [n % 20 + 1 for n in range(60)]
    assert len(set(results)) == len({digest for digest, _ in results}) == 20


def test_names_and_links_in_archives_reach_nothing_outside(read, tmp_path):
    secret, planted = tmp_path / "secret.gpx", tmp_path / "planted.gpx"
    secret.write_bytes(samples.gpx(samples.walk(50)))
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        link, entry = tarfile.TarInfo("link.gpx"), tarfile.TarInfo(f"../../..{planted}")
        link.type, link.linkname = tarfile.SYMTYPE, str(secret)
        entry.size = len(samples.gpx(WALK))
        archive.addfile(link)
        archive.addfile(entry, io.BytesIO(samples.gpx(WALK)))
    assert len(read(content.getvalue()).fixes) == 5
    assert len(read(zip_of({entry.name: samples.gpx(WALK)})).fixes) == 5
    assert not planted.exists()


def test_a_takeout_of_settings_says_where_the_timeline_went(read):
    files = {"Timeline/Settings.json": '{"deviceSettings": []}', "Encrypted Backups.txt": "None."}
    with pytest.raises(UnreadableFile, match=r"no location data.*on the phone"):
        read(zip_of(files))


def test_a_takeouts_labelled_places_do_not_become_public_pois(read):
    home = '{"geometry": {"type": "Point", "coordinates": [2, 48]}, "properties": {"name": "Home"}}'
    files = {"Takeout/Maps/Labels.json": home, "Takeout/Records.json": samples.records(WALK)}
    assert read(zip_of(files)).pois.is_empty()


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zip_of({"a.csv": content})])
def test_unpacking_stops_at_the_size_and_ratio_limits(read, monkeypatch, pack):
    packed = pack(samples.csv(WALK) + b"\n" * (3 << 20))
    with pytest.raises(TooLarge, match="2 MB"):
        read(packed, Limits(unpacked_mb=2))
    monkeypatch.setattr(limits, "_HARMLESS_BYTES", 1 << 20)
    with pytest.raises(TooLarge, match="500 times"):
        read(packed)


def test_nesting_and_the_number_of_files_are_limited(read):
    content = samples.gpx(WALK)
    for _ in range(4):
        content = zip_of({"inner": content})
    assert len(read(content).fixes) == 5
    with pytest.raises(TooLarge, match="nested"):
        read(zip_of({"inner": content}))
    with pytest.raises(TooLarge, match="3 files"):
        read(content, Limits(files=3))


def test_missing_and_empty_paths_are_named(read, tmp_path):
    with pytest.raises(InvalidInput, match="no such file"):
        read(tmp_path / "absent")
    with pytest.raises(UnreadableFile, match="no files"):
        read(zip_of({}))
