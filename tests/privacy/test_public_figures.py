"""Public figures neither describe one user nor follow one user."""

import json

import polars as pl
import pytest

from tests.privacy.factories import (
    find_place,
    list_places,
    make_poi,
    make_position,
    make_time,
    make_visits,
)
from tests.support.service import ok

MUSEUM, CASTLE, KIOSK = make_position(), make_position(900), make_position(0, 700)


def make_route(user_count, prefix="user", **stops):
    return pl.concat(
        make_visits(position, user_count, prefix, hour=10 + index, place=place)
        for index, (place, position) in enumerate(stops.items())
    )


def test_sensitive_places_are_in_no_answer(service):
    categories = {"clinic": "sexual health clinic", "refuge": "refuge", "school": "school"}
    stops = {place: make_position(0, 600 * n) for n, place in enumerate([*categories, "church"], 1)}
    pois = [make_poi(place, stops[place], category) for place, category in categories.items()]
    pois.append(make_poi("unvisited", CASTLE, "prison"))
    pois.append(make_poi("church", stops["church"], "church", notable=True))
    service.import_frame(pl.concat(pois, how="diagonal"))
    service.import_frame(make_route(30, museum=MUSEUM, **stops))
    service.recompute()

    expected = {"museum", "church"}
    assert {place["place"] for place in list_places(service)} == expected
    suggestions = ok(service.sign_up("ada").get("/users/me/recommendations"))["features"]
    assert {feature["properties"]["place"] for feature in suggestions} == expected
    assert ok(service.client.get("/locations?level=2"))["features"][0]["properties"]["visits"] == 60
    start = ",".join(map(str, CASTLE))
    for url in ("/categories", "/sequences", f"/itinerary?start={start}&duration_minutes=600"):
        text = json.dumps(ok(service.client.get(url))).lower()
        assert "church" in text
        assert not [word for word in (*categories, "prison") if word in text], url


def test_correction_to_a_sensitive_category_hides_the_location(service):
    service.import_frame(make_visits(MUSEUM))
    service.recompute()
    location_id = find_place(service, MUSEUM)["id"]
    ok(service.admin.patch(f"/admin/locations/{location_id}", json={"category": "clinic"}))
    assert list_places(service) == []


@pytest.mark.parametrize(("user_counts", "expected_length"), [((5, 9), 3), ((20, 43), 10)])
def test_experts_reveal_only_ranks(service, user_counts, expected_length):
    for user_count in user_counts:
        service.import_frame(make_route(user_count, museum=MUSEUM, castle=CASTLE))
        service.recompute()
        experts = ok(service.client.get("/experts?limit=1000"))["experts"]
        expected = [(10 - rank) / 10 for rank in range(expected_length)]
        assert [expert["experience"] for expert in experts] == expected


def test_similar_does_not_reveal_a_single_common_place(service):
    service.import_frame(make_route(6, museum=MUSEUM, castle=CASTLE, kiosk=KIOSK))
    ok(service.admin.patch("/users/user0", json={"public_name": "Named"}))
    service.recompute()
    prober = service.sign_up("prober")
    for place, expected in [("museum", []), ("castle", []), ("kiosk", ["Named"])]:
        lon, lat = MUSEUM
        ok(prober.post("/visits", json={"place": place, "lon": lon, "lat": lat}))
        similar = ok(prober.get("/users/me/similar?measure=cosine"))["similar"]
        assert [user["name"] for user in similar] == expected


def test_one_users_check_ins_do_not_steer_counts_or_next_places(service):
    service.import_frame(make_route(80, museum=MUSEUM, castle=CASTLE))
    service.import_frame(make_route(5, "other", museum=MUSEUM, kiosk=KIOSK))
    # 400 check-ins within a few days, so that they are not yet a habit.
    rows = [
        ("heavy", make_time(0) + 1800 * index, place, *position)
        for index, (place, position) in enumerate([("museum", MUSEUM), ("kiosk", KIOSK)] * 200)
    ]
    service.import_frame(pl.DataFrame(rows, ["user", "time", "place", "lon", "lat"], orient="row"))
    service.recompute()

    assert find_place(service, KIOSK)["visits"] == 5
    assert list_places(service)[-1]["place"] == "kiosk"
    museum_id = find_place(service, MUSEUM)["id"]
    related = ok(service.client.get(f"/locations/{museum_id}/related?direction=next"))["features"]
    assert [feature["properties"]["place"] for feature in related] == ["castle", "kiosk"]
    assert related[1]["properties"]["score"] < 0.1


@pytest.mark.parametrize("kind", ["timeline", "check-ins"])
def test_one_file_under_five_names_counts_once(service, tmp_path, kind):
    if kind == "timeline":
        visit = {"topCandidate": {"placeLocation": {"latLng": f"{MUSEUM[1]}°, {MUSEUM[0]}°"}}}
        times = {"startTime": "2024-01-02T10:00:00Z", "endTime": "2024-01-02T11:00:00Z"}
        content = json.dumps({"semanticSegments": [{**times, "visit": visit}]})
    else:
        content = make_visits(MUSEUM, 1, place="museum").write_csv()
    (path := tmp_path / "file").write_text(content)
    for index in range(5):
        assert service.import_path(path, "--user", f"copy{index}")["visits"] == 1
    service.import_frame(make_visits(CASTLE))
    service.recompute()
    assert [place["id"] for place in list_places(service)] == [find_place(service, CASTLE)["id"]]
