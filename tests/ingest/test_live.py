import re

import pytest
from sqlalchemy import select

from app.store.bulk import epoch
from app.store.tables import live_fixes
from tests.ingest.files import NOON
from tests.support.service import ok

OWNTRACKS = {"_type": "location", "lat": 41.9, "lon": 12.5, "tst": NOON, "acc": 8}
OVERLAND = {
    "type": "Feature",
    "geometry": {"type": "Point", "coordinates": [12.5, 41.9]},
    "properties": {"timestamp": "2024-05-17T14:00:00+0200", "horizontal_accuracy": 8},
}
OSMAND = {"lat": 41.9, "lon": 12.5, "timestamp": NOON * 1000, "accuracy": 8}
FIX = (NOON, 12.5, 41.9, 8)


@pytest.fixture
def ada(service):
    return service.sign_up("ada")


@pytest.fixture
def key(ada):
    return ok(ada.post("/users/me/keys", json={"role": "tracker"}))["key"]


def stored(service):
    fix = live_fixes.c
    with service.transaction() as connection:
        return connection.execute(select(epoch(fix.time), fix.lon, fix.lat, fix.accuracy_m)).all()


def test_owntracks(service, key):
    answer = service.client.post("/ingest/owntracks?u=x&d=pixel", json=OWNTRACKS, auth=("x", key))
    assert (ok(answer), stored(service)) == ([], [FIX])


def test_overland(service, key):
    answer = service.client_for(key).post("/ingest/overland", json={"locations": [OVERLAND, {}]})
    assert (ok(answer), stored(service)) == ({"result": "ok"}, [FIX])


def test_osmand_and_traccar_in_each_of_their_forms(service, key):
    paired = {"deviceid": key, "location": "41.9,12.5", "timestamp": "2024-05-17 12:00:00"}
    coords = {"latitude": 41.9, "longitude": 12.5, "accuracy": 8}
    newer = {
        "device_id": key,
        "location": {"timestamp": "2024-05-17T12:00:00.000Z", "coords": coords},
    }
    answers = [
        service.client.get("/ingest/osmand", params={"id": key, "batt": 80, **OSMAND}),
        service.client.post("/ingest/osmand", params={"id": key, **OSMAND}),
        service.client.post("/ingest/osmand", data={**paired, "accuracy": 8}),
        service.client.post("/ingest/osmand", json=newer),
    ]
    assert {(answer.status_code, answer.text) for answer in answers} == {(200, "")}
    assert stored(service) == [FIX] * 4
    assert key not in service.log.read_text()


def test_what_can_never_be_stored_is_acknowledged_and_counted(service, key):
    def at_zero():
        found = re.search(
            r'fixes_total{outcome="position 0,0"} (\d+)', service.admin.get("/metrics").text
        )
        return int(found[1]) if found else 0

    phone, before = service.client_for(key), at_zero()
    for body in (b"", b"{", b'{"_type": "lwt"}'):
        assert ok(phone.post("/ingest/owntracks", content=body)) == []
    for change in ({"lat": 0, "lon": 0}, {"lat": 95}, {"tst": 0}, {"lon": "east"}, {"tst": None}):
        assert ok(phone.post("/ingest/owntracks", json=OWNTRACKS | change)) == []
    assert (stored(service), at_zero()) == ([], before + 1)


def test_only_a_tracker_key_may_travel_in_a_url(service, ada):
    def status(key):
        return service.client.get("/ingest/osmand", params={"id": key, **OSMAND}).status_code

    assert [status(key) for key in (ada.key, service.admin_key, "unknown", "")] == [
        403,
        403,
        401,
        401,
    ]
    assert stored(service) == []
    assert ada.get("/ingest/osmand", params={"id": "phone", **OSMAND}).status_code == 200


def test_a_key_pasted_as_the_devices_name_is_not_stored(service, key):
    ok(
        service.client.post(
            "/ingest/owntracks", json=OWNTRACKS, auth=("", key), headers={"X-Limit-D": key}
        )
    )
    with service.transaction() as connection:
        assert key not in connection.scalar(select(live_fixes.c.device))


def test_a_stay_across_many_posts_is_one_stay(ada):
    for minute in (0, 10, 30, 20, 20):
        ok(ada.post("/ingest/owntracks", json=OWNTRACKS | {"tst": NOON + 60 * minute}))
    (stay,) = ok(ada.get("/users/me/stays"))["stays"]
    assert (stay["arrive"], stay["leave"]) == ("2024-05-17T12:00:00Z", "2024-05-17T12:30:00Z")
    assert ok(ada.get("/users/me/stays", params={"before": stay["arrive"]}))["stays"] == []
