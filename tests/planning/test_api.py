"""`/itinerary` on a running service with a simulated Rome."""

from contextlib import contextmanager
from datetime import datetime, timedelta

import icalendar
import pytest
from lxml import etree

from app.api.itinerary_models import Itineraries
from tests.support.service import ok

TRIP = {"start": "12.4830,41.8955", "duration_minutes": 360}
MORNING = {"depart_at": "2024-05-07T09:00"}


def ask(city, **parameters):
    return city.client.get("/itinerary", params=TRIP | parameters)


def ids(answer, number=0):
    return [stop["location"]["id"] for stop in answer["itineraries"][number]["stops"]]


@contextmanager
def corrected(city, location_id, undo, **changes):
    ok(city.admin.patch(f"/admin/locations/{location_id}", json=changes))
    try:
        yield
    finally:
        ok(city.admin.patch(f"/admin/locations/{location_id}", json=undo))


@pytest.mark.parametrize("objective", ["balanced", "interest", "popular"])
def test_an_answer_adds_up(city, objective):
    answer = ok(ask(city, objective=objective))
    Itineraries.model_validate(answer)
    assert answer["start"] == answer["destination"] == [12.483, 41.8955]
    assert (answer["timezone"], len(answer["itineraries"])) == ("Europe/Rome", 3)
    for trip in answer["itineraries"]:
        stops, legs = trip["stops"], trip["legs"]
        places = [stop["location"]["properties"] for stop in stops]
        assert len(legs) == len(stops) + 1 > 2
        assert trip["stay_minutes"] == sum(stop["stay_minutes"] for stop in stops)
        assert trip["travel_minutes"] == sum(leg["minutes"] for leg in legs)
        assert trip["stay_minutes"] + trip["travel_minutes"] == trip["total_minutes"] <= 360
        assert trip["scores"]["interest"] == pytest.approx(sum(p["interest"] for p in places))
        assert {place["role"] for place in places} == {"sight"}
        assert trip["depart_at"] is stops[0]["leave_at"] is None


def test_get_and_post_agree_and_obey_the_options(city):
    first, second, third, *_ = ids(ok(ask(city)))
    options = {"destination": first, "stops": 3, "mode": "bike", "limit": 2}
    by_get = ok(ask(city, include=f"{second}", exclude=f"{third},{first}", **options))
    body = {"start": [12.483, 41.8955], "include": [second], "exclude": [third, first]}
    assert by_get == ok(city.client.post("/itinerary", json=TRIP | options | body))
    assert len(by_get["itineraries"]) == 2
    assert len(ids(by_get)) == 3
    assert {first, second, third} & set(ids(by_get)) == {second}
    assert {leg["mode"] for leg in by_get["itineraries"][0]["legs"]} == {"bike"}
    assert ids(ok(ask(city, choice=2))) == ids(ok(ask(city)), 1)


@pytest.mark.parametrize(
    "typed",
    ["2024-05-07T09:00", "2024-05-07 09:00:00", "2024-05-07T07:00Z", "2024-05-07T10:00 03:00"],
)
def test_clocks_are_the_citys(city, typed):
    trip = ok(ask(city, depart_at=typed))["itineraries"][0]
    assert trip["depart_at"] == "2024-05-07T09:00:00+02:00"
    depart, stop = datetime.fromisoformat(trip["depart_at"]), trip["stops"][-1]
    assert stop["arrive_at"] == (depart + timedelta(minutes=stop["arrive_minute"])).isoformat()
    assert trip["arrive_at"] == (depart + timedelta(minutes=trip["total_minutes"])).isoformat()


def test_arrive_by(city):
    trip = ok(ask(city, arrive_by="2024-05-07T16:00"))["itineraries"][0]
    assert (
        "2024-05-07T10:00" <= trip["depart_at"] < trip["arrive_at"] <= "2024-05-07T16:00:00+02:00"
    )


def test_too_little_time_says_how_much_is_enough(city):
    refusal = ask(city, destination="12.25,41.8", duration_minutes=5)
    assert refusal.status_code == 422
    least = refusal.json()["minimum_minutes"]
    answer = ok(ask(city, destination="12.25,41.8", duration_minutes=least))
    assert (ids(answer), answer["itineraries"][0]["total_minutes"]) == ([], least)
    assert "direct way" in answer["note"]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"start": "41.9,120"}, "lon,lat"),
        ({"start": "Colosseum"}, "start: expected"),
        ({"start": 10**12}, "start: No location"),
        ({"duration_minutes": "nan"}, "duration_minutes"),
        ({"duration_minutes": 10**6}, "10080"),
        ({"stops": 41}, "40"),
        ({"include": "1;2"}, "include"),
        ({"depart_at": "09:00"}, "date and time"),
        ({"depart_at": "9999-12-31T23:00"}, "year"),
        ({"arrive_by": "2024-05-07T18:00"} | MORNING, "not both"),
        ({"format": "ics"}, "clock times"),
        ({"activity": "juggling"}, "juggling"),
        ({"duration": 60}, "Unknown parameter"),
        ({"stops": 0, "choice": 2}, "last itinerary is 1"),
    ],
)
def test_a_refusal_says_why(city, parameters, cause):
    refusal = ask(city, **parameters)
    assert refusal.status_code == 422
    assert cause in refusal.json()["detail"]


def test_includes_that_cannot_be_are_refused(city):
    first, second, *_ = ids(ok(ask(city)))
    area = ok(city.client.get("/locations?level=3"))["features"][0]["id"]
    assert "excluded" in ask(city, include=first, exclude=first).json()["detail"]
    assert "an end" in ask(city, include=first, start=first).json()["detail"]
    assert "names 2" in ask(city, include=[first, second], stops=1).json()["detail"]
    assert "an area" in ask(city, include=area).json()["detail"]


def test_a_hidden_location_is_never_a_stop(city):
    best = ids(ok(ask(city)))[0]
    with corrected(city, best, {"hidden": False}, hidden=True):
        answer = ok(ask(city))
        assert all(best not in ids(answer, number) for number in range(3))
        assert ask(city, include=best).status_code == 422


def test_an_activity_changes_the_stops(city):
    assert ids(ok(ask(city, activity="food"))) != ids(ok(ask(city)))


def test_personal_needs_a_users_key_and_follows_their_taste(city):
    assert ask(city, personal=True).status_code == 401
    assert city.admin.get("/itinerary", params=TRIP | {"personal": True}).status_code == 403
    name = city.truth.people["user"][0]
    own = city.client_for(ok(city.admin.post(f"/users/{name}/keys", json={}))["key"])
    personal = ok(own.get("/itinerary", params=TRIP | {"personal": True}))
    assert set(ids(personal)) != set(ids(ok(ask(city))))


def test_geojson_holds_legs_and_stops_in_order(city):
    stops = ids(ok(ask(city)))
    features = ok(ask(city, format="geojson", limit=1))["features"]
    kinds = [feature["geometry"]["type"] for feature in features]
    assert kinds == ["LineString", "Point"] * len(stops) + ["LineString"]
    assert [feature["id"] for feature in features[1::2]] == stops


def test_names_stay_text_in_gpx_and_ics(city):
    stops = ok(ask(city, **MORNING))["itineraries"][0]["stops"]
    name = 'Caffè <b>&amp;</b> ]]> "a", b; \\ END:VEVENT'
    with corrected(city, stops[0]["location"]["id"], {"name": None}, name=name):
        gpx = etree.fromstring(ask(city, format="gpx", **MORNING).content)
        ics = icalendar.Calendar.from_ical(ask(city, format="ics", **MORNING).content)
    route = gpx.findall("{*}rte")[0].findall("{*}rtept")
    assert len(route) == len(stops) + 2
    assert route[0].findtext("{*}time") == "2024-05-07T07:00:00Z"
    assert route[1].findtext("{*}name") == ics.events[0]["summary"] == name
    assert [event.end for event in ics.events] == [
        datetime.fromisoformat(stop["leave_at"]) for stop in stops
    ]


def test_a_direct_trip_is_one_event(city):
    calendar = ask(city, format="ics", destination="12.5,41.9", stops=0, **MORNING)
    assert calendar.headers["content-type"].startswith("text/calendar")
    assert len(icalendar.Calendar.from_ical(calendar.content).events) == 1


def test_before_any_build_the_answer_says_so(service):
    answer = ok(ask(service, destination="12.5,41.9"))
    assert ids(answer) == []
    assert "recompute" in answer["note"]
