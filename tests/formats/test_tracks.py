import json
import struct
from datetime import UTC, datetime
from itertools import chain

import pytest

from app.errors import UnreadableFile
from app.formats import geojson, owntracks
from app.formats.rows import Fix
from app.formats.values import instant
from benchmarks import format_samples as samples
from benchmarks.format_samples import START

WALK = list(samples.walk(3))
ISO, LATER = "2024-05-14T10:00:00Z", "2024-05-14T11:00:00Z"


def placed(frame):
    return frame.select("time", "lon", "lat").rows()


@pytest.mark.parametrize(
    "value",
    [
        *(ISO, "2024-05-14T12:00:00.000+02:00", "2024-05-14T04:00:00-0600", "2024-05-14 10:00:00"),
        *("2024-05-14 11:00:00 +0100", f" {ISO}\n", START, START * 1000, str(START * 1000)),
    ],
)
def test_one_instant_in_many_spellings(value):
    assert instant(value) == START


def test_geolife_dates_agree_with_the_calendar_and_bad_lines_are_counted(read):
    times = range(0, int(datetime(2101, 1, 1, tzinfo=UTC).timestamp()), 86_400 * 7 + 3_661)
    content = samples.geolife(samples.Point(time, 116.3, 39.9) for time in times)
    bad = b"39.9,x,0,0,0,2009-01-01,00:00:00\n\n39.9,116.3,0,0,0,2009-13-01,00:00:00\n39.9,11"
    outcome = read(content.replace(b"\n", b"\r\n") + bad)
    assert outcome.fixes["time"].to_list() == list(times)
    assert outcome.skipped == {"unreadable line": 3}


def test_gpx_takes_only_timed_track_points(read):
    point = f'lat="1" lon="2"><time>{ISO}</time>'
    content = f"""   <?xml version="1.0" encoding="ISO-8859-1"?>
        <gpx><metadata><time>{LATER}</time></metadata><wpt {point}<name>Café</name></wpt>
        <rte><rtept {point}</rtept></rte><trk><trkseg/></trk>
        <trk><trkseg><trkpt {point}</trkpt><trkpt lat="3" lon="4"/></trkseg></trk></gpx>"""
    outcome = read(content.encode("latin-1"))
    assert placed(outcome.fixes) == [(START, 2, 1)]
    assert outcome.skipped == {"saved place": 1, "planned route": 1, "no time": 1}
    assert read(content.encode("latin-1"), kind="pois").pois["name"].to_list() == ["Café"]


def test_recordings_that_were_never_closed_keep_their_points(read):
    gpx = samples.gpx(WALK).removesuffix(b"</trkseg></trk></gpx>") + bytes(100)
    fit = samples.fit(WALK)
    for content in (gpx, fit[:4] + bytes(4) + fit[8:-2], fit[:4] + bytes(4) + fit[8:-2] + b"\1\7"):
        outcome = read(content)
        assert len(outcome.fixes) == 3
        assert "never closed" in outcome.notes.pop()


def test_xml_entities_and_outside_definitions_are_never_loaded(read, tmp_path):
    (tmp_path / "outside").write_text('<!ENTITY e "secret">')
    address = (tmp_path / "outside").as_uri()
    body = '<gpx><wpt lat="1" lon="2"><name>&e;</name></wpt></gpx>'
    with pytest.raises(UnreadableFile, match="declares entities"):
        read(f'<!DOCTYPE gpx [<!ENTITY e SYSTEM "{address}">]>{body}', kind="pois")
    with pytest.raises(UnreadableFile, match="'e' not defined"):
        read(f'<!DOCTYPE gpx SYSTEM "{address}">{body}', kind="pois")


def test_an_extension_with_an_undeclared_prefix_does_no_harm(read):
    assert len(read(samples.gpx(WALK).replace(b"ele>", b"garmin:hr>")).fixes) == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (samples.gpx(WALK).replace(b"time>", b"cmt>"), "no timestamps"),
        (samples.tcx(WALK).replace(b"Position>", b"Extensions>"), "no GPS positions"),
        (samples.tcx(WALK).replace(b"Lap>", b"Course>"), "planned route"),
        (samples.fit(WALK, file_type=6), "planned route"),
        (samples.fit(WALK, file_type=32), "not an activity"),
        (samples.fit(WALK)[:-3] + b"abc", "damaged"),
    ],
    ids=range(6),
)
def test_plans_and_indoor_workouts_are_refused_for_what_they_are(read, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)


def test_fit_files_joined_end_to_end_and_records_without_a_fix(read):
    no_fix = samples.Point(START, *[0x7FFFFFFF * 180 / 2**31] * 2)
    uptime = samples.Point(631_065_600 + 90, 2, 1)
    outcome = read(samples.fit([no_fix, uptime, *WALK]) + samples.fit(WALK) + bytes(20))
    assert len(outcome.fixes) == 6
    assert outcome.skipped == {"no position": 1, "no time": 1}


def test_fit_times_compressed_into_headers(read):
    first = samples.fit(WALK[:1])
    untimed = struct.pack("<BxBHB6B", 0x42, 0, 20, 2, 0, 4, 0x85, 1, 4, 0x85)
    offsets = [(START - 631_065_600 + seconds) % 32 for seconds in (20, 40, 60)]
    later = b"".join(struct.pack("<Bii", 0xC0 | offset, 1000, 1000) for offset in offsets)
    fixes = read(first[:4] + bytes(4) + first[8:-2] + untimed + later).fixes
    assert fixes["time"].to_list() == [START, START + 20, START + 40, START + 60]


def test_fit_fields_in_any_order_and_either_byte_order_beside_a_developers(read):
    head = samples.fit([])[:-2]
    fields = [(1, 4, 0x85), (3, 1, 2), (253, 4, 0x86), (0, 4, 0x85)]
    record = struct.pack(">BxBHB12BB3B", 0x62, 1, 20, 4, *chain(*fields), 1, 0, 4, 0)
    event = struct.pack("<BxxHB6B", 0x43, 21, 2, 0, 4, 0x85, 1, 4, 0x85) + b"\3" + bytes(8)
    fix = struct.pack(">BiBIii", 2, -(2**30), 140, START - 631_065_600, 2**29, 7)
    outcome = read(head[:4] + bytes(4) + head[8:] + record + fix + event + fix)
    assert placed(outcome.fixes) == [(START, -90, 45)] * 2
    assert not outcome.skipped


def test_a_fit_message_without_a_definition_is_damage(read):
    content = samples.fit(WALK)
    with pytest.raises(UnreadableFile, match="damaged"):
        read(content[:-15] + b"\7" + content[-14:])


def test_kml_tracks_points_spans_and_lines(read):
    span = f"<TimeSpan><begin>{ISO}</begin><end>{LATER}</end></TimeSpan>"
    outcome = read(f"""<kml xmlns:gx="gx"><Folder><name>Trip</name>
        <Placemark><gx:Track><when>{ISO}</when><when>{LATER}</when>
          <gx:coord>1 2 0</gx:coord><gx:coord>3 4 0</gx:coord></gx:Track></Placemark>
        <Placemark><name>Zoo</name><Point><coordinates>5, 6</coordinates></Point>{span}</Placemark>
        <Placemark>{span}
          <LineString><coordinates>7,8 0,1 9,10</coordinates></LineString></Placemark>
        <Placemark><LookAt>{span}</LookAt><Point><coordinates>1,1</coordinates></Point></Placemark>
        </Folder></kml>""")
    end = START + 3600
    assert placed(outcome.fixes) == [(START, 1, 2), (end, 3, 4), (START, 7, 8), (end, 9, 10)]
    assert outcome.visits.select("name", "lon", "end_time").rows() == [("Zoo", 5, end)]
    assert outcome.skipped == {"no time": 1, "saved place": 1}


def feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def test_geojson_lines_points_and_visits(read):
    features = [
        feature("LineString", [[1, 2]], coordTimes=[ISO]),
        feature(
            "MultiLineString", [[[3, 4]], [[5, 6]]], coordinateProperties={"times": [[ISO]] * 2}
        ),
        feature("Point", ["7", "8"], timestamp=START * 1000),
        feature("Point", [9, 10], date=ISO, place="p1"),
        {"type": "Feature", "geometry": None, "properties": {"time": ISO}},
    ]
    outcome = read(json.dumps({"features": features}))
    assert sorted(placed(outcome.fixes)) == [(START, n, n + 1) for n in (1, 3, 5, 7)]
    assert placed(outcome.visits) == [(START, 9, 10)]
    assert outcome.skipped == {"no position": 1}
    with pytest.raises(UnreadableFile, match="2 positions but 1 times"):
        read(json.dumps(feature("LineString", [[1, 2], [3, 4]], times=[ISO])))


def test_records_with_unsigned_coordinates_and_millisecond_times(read):
    record = {"latitudeE7": 2**32 - 10**8, "longitudeE7": 2**32 - 10**9, "deviceTag": 7}
    record |= {"timestampMs": str(START * 1000), "accuracy": 20, "activity": [{"timestampMs": "1"}]}
    outcome = read(json.dumps({"locations": [record, {"timestamp": ISO}]}))
    assert outcome.fixes.rows() == [(None, "7", START, -100, -10, 20)]


@pytest.mark.parametrize("first", range(3))
def test_records_mix_times_with_and_without_fractions(read, first):
    written = [ISO, ISO.replace("Z", ".250Z"), ISO.replace("Z", ".5Z"), None][first:]
    records = [{"latitudeE7": 1, "longitudeE7": 1, "timestamp": time} for time in written]
    outcome = read(json.dumps({"locations": records}))
    assert outcome.fixes["time"].to_list() == [START, START + 0.25, START + 0.5][first:]
    assert outcome.skipped == {"no time": 1}


def test_an_item_of_the_wrong_shape_is_skipped_alone(read):
    record = {"latitudeE7": "10000000", "longitudeE7": 2 * 10**7, "timestamp": ISO}
    items = [record, None, {"placeVisit": 3}, record | {"latitudeE7": []}, record]
    for content in (json.dumps({"locations": items}), json.dumps(items)):
        outcome = read(content)
        assert placed(outcome.fixes) == [(START, 2, 1)] * 2
        assert outcome.skipped == {"unreadable item": 2, "no position": 1}


@pytest.mark.parametrize("bad", [None, "", "n/a", "04/12/2021 10:00", [], [1], {}, {"a": 1}])
@pytest.mark.parametrize("place", range(3))
def test_a_bad_value_in_a_semantic_history_loses_only_its_own_row(read, bad, place):
    span = {"startTimestamp": ISO, "endTimestamp": LATER}
    spot = {"latitudeE7": 10**7, "longitudeE7": 2 * 10**7}
    visit = {"location": spot, "duration": span, "centerLatE7": bad}
    point = {"latE7": 10**7, "lngE7": 2 * 10**7, "timestamp": ISO}
    points = [point, None, point | {"latE7": bad}, point | {"timestamp": bad}, point]
    items = [
        {"placeVisit": visit},
        {"placeVisit": visit | {"duration": {"startTimestamp": bad}}},
        {"activitySegment": {"simplifiedRawPath": {"points": points[place:] + points[:place]}}},
    ]
    outcome = read(json.dumps({"timelineObjects": items[place:] + items[:place]}))
    assert placed(outcome.visits) == [(START, 2, 1)]
    assert placed(outcome.fixes) == [(START, 2, 1)] * 2


def test_a_null_in_a_timeline_path_costs_no_other_point(read):
    step = {"point": "1°, 2°", "time": ISO}
    outcome = read(json.dumps({"semanticSegments": [{"timelinePath": [step, None, step]}]}))
    assert placed(outcome.fixes) == [(START, 2, 1)] * 2


def test_saved_places_are_known_by_a_key_that_comes_late(read):
    saved = feature("Point", [1, 2], date=ISO, comment="x" * 9000, google_maps_url="maps")
    with pytest.raises(UnreadableFile, match="saved or reviewed"):
        read(json.dumps({"features": [saved]}))


def test_records_one_to_a_line(read):
    record = {"latitudeE7": 10**7, "longitudeE7": 2 * 10**7, "timestamp": ISO}
    odd = [record | {"timestamp": "\ud800"}, record | {"latitudeE7": "\ud800"}, {"\ud800": 1}]
    assert placed(read("\n".join(map(json.dumps, [record, *odd]))).fixes) == [(START, 2, 1)]


def test_a_fault_in_json_is_placed_by_its_line_after_wide_characters(read):
    content = '{"semanticSegments": [{"a": "' + "東" * 50 + '"},\n{"a" 1},' + "\n{}," * 50 + "{}]}"
    with pytest.raises(UnreadableFile, match="malformed at line 2:"):
        read(content)


def test_timeline_edits_hold_fixes(read):
    position = {"point": {"latE7": 10**7, "lngE7": 2 * 10**7}, "accuracyMm": 9000, "timestamp": ISO}
    edits = [{"rawSignal": {"signal": {"position": position}}}, {"placeAggregates": {}}]
    assert read(json.dumps({"timelineEdits": edits})).fixes.rows() == [(None, None, START, 2, 1, 9)]


def test_googles_visits_and_homes(read):
    location = {"name": "12 Elm Street", "semanticType": "TYPE_HOME"}
    old = {"location": location, "centerLatE7": 10**7, "centerLngE7": 2 * 10**7}
    old["duration"] = {"startTimestampMs": str(START * 1000), "endTimestamp": LATER}
    place = {"placeLocation": "geo:1,2", "semanticType": "Inferred Home"}
    new = {"startTime": ISO, "endTime": LATER, "visit": {"topCandidate": place}}
    for document in ({"timelineObjects": [{"placeVisit": old}]}, [new]):
        visits = read("\ufeff" + json.dumps(document)).visits
        assert placed(visits) == [(START, 2, 1)]
        assert visits.select("end_time", "name", "category").row(0) == (START + 3600, None, "home")


def test_swarm_api_dumps(read):
    categories = [{"name": "Bar"}, {"name": "Café", "primary": True}]
    venue = {"id": "v", "name": "Sur", "location": {"lat": 1, "lng": 2}, "categories": categories}
    checkins = [{"createdAt": START, "venue": venue, "shout": "Good"}, {"createdAt": START}]
    page = {"response": {"checkins": {"items": checkins}}}
    for document in (page, [page]):
        visits = read(json.dumps(document)).visits
        assert visits.select("place", "category", "text").rows() == [("v", "Café|Bar", "Good")]


def test_owntracks_takes_only_location_messages(read):
    waypoint = {"_type": "waypoint", "lat": 5, "lon": 5, "tst": START}
    outcome = read(
        samples.owntracks(WALK) + f"{ISO}  x  {json.dumps(waypoint)}\n{ISO}\t{{".encode()
    )
    assert len(outcome.fixes) == 3
    assert outcome.skipped == {"not a location message": 1, "unreadable line": 1}
    assert owntracks.fix({**waypoint, "_type": "location", "acc": "9"}) == Fix(START, 5, 5, 9)


def test_overland_reads_alike_live_and_from_a_file(read):
    sent = feature("Point", [2, 1], timestamp=ISO, horizontal_accuracy=-1, device_id="phone")
    assert geojson.fix(sent) == Fix(START, 2, 1, None, "phone")
    assert read(json.dumps({"locations": [sent]})).fixes.rows() == [
        (None, "phone", START, 2, 1, None)
    ]


def test_a_swarm_date_that_cannot_be_read_is_named_as_such(read):
    checkin = {"createdAt": "last Tuesday", "timeZoneOffset": 0, "lat": 1, "lng": 2}
    with pytest.raises(UnreadableFile, match="times cannot be read"):
        read(json.dumps({"items": [checkin]}))


def test_geolife_with_bare_carriage_returns_is_refused_for_that(read):
    with pytest.raises(UnreadableFile, match="bare CR"):
        read(b"\r".join(samples.geolife(WALK).splitlines()))
