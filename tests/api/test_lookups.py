"""`/locations`, `/experts` and `/sequences` on the simulated city."""

import pytest

from app.geo import distance_m
from tests.support.service import ok

CENTRE = "12.46,41.88,12.50,41.91"


def get(city, route, **params):
    return ok(city.client.get(route, params=params))


def properties(answer, name):
    return [feature["properties"][name] for feature in answer["features"]]


def test_locations_are_in_the_view_best_first_and_rounded(city):
    answer = get(city, "/locations", bbox=CENTRE, limit=1000)
    assert len(answer["features"]) > 10
    for feature in answer["features"]:
        lon, lat = feature["geometry"]["coordinates"]
        assert 12.46 <= lon <= 12.50
        assert 41.88 <= lat <= 41.91
    assert properties(answer, "interest") == sorted(properties(answer, "interest"), reverse=True)
    assert all(count >= 5 and count % 5 == 0 for count in properties(answer, "visitors"))
    assert get(city, "/locations", bbox=CENTRE)["features"] == answer["features"][:10]


def test_a_box_over_the_antimeridian_holds_the_rest_of_the_world(city):
    everywhere = get(city, "/locations")
    assert get(city, "/locations", bbox="0,-90,-170,90") == everywhere
    assert "wider area" in get(city, "/locations", bbox="170,-90,0,90")["note"]


def test_every_place_has_parents_up_to_its_city(city):
    feature = get(city, "/locations", limit=1)["features"][0]
    for level in (4, 3, 2):
        feature = get(city, f"/locations/{feature['properties']['parent']}")
        assert feature["properties"]["level"] == level
    assert feature["properties"]["parent"] is None
    assert feature["id"] == get(city, "/locations", level=2)["features"][0]["id"]


def test_nearby_is_a_circle(city):
    answer = get(city, "/locations/nearby", at="12.4769,41.8986", radius_m=800, limit=100)
    everything = get(city, "/locations", limit=1000)["features"]
    near = [
        f for f in everything if distance_m(12.4769, 41.8986, *f["geometry"]["coordinates"]) <= 800
    ]
    assert {f["id"] for f in answer["features"]} == {f["id"] for f in near} != set()
    assert max(properties(answer, "distance_m")) <= 800


def test_search_ignores_case_accents_and_patterns(city):
    assert properties(get(city, "/locations", q="PANTHÉON"), "name")[0] == "Pantheon"
    assert "matches" in get(city, "/locations", q=".*")["note"]


def test_every_listed_category_finds_its_places(city):
    for category in get(city, "/categories")["categories"]:
        found = get(city, "/locations", category=category["name"], limit=1000)
        assert len(found["features"]) == category["places"]


def test_experts_are_pseudonyms_that_differ_between_regions(city):
    whole = get(city, "/experts", limit=1000)
    lon, lat = get(city, "/locations", q="Pantheon")["features"][0]["geometry"]["coordinates"]
    local = get(city, "/experts", bbox=f"{lon},{lat},{lon},{lat}", limit=1000)
    assert whole["region"]["properties"]["level"] < local["region"]["properties"]["level"] < 5
    names = [{expert["name"] for expert in answer["experts"]} for answer in (whole, local)]
    assert len(names[1]) >= 5
    assert not names[0] & names[1]
    assert not names[0] & set(city.truth.people["user"])


@pytest.mark.parametrize("length", [2, 3, 4, 5])
def test_sequences_have_their_length_and_no_revisit(city, length):
    found = get(city, "/sequences", length=length)["sequences"]
    assert len(found) == 10
    assert [s["score"] for s in found] == sorted((s["score"] for s in found), reverse=True)
    for sequence in found:
        assert len({location["id"] for location in sequence["locations"]}) == length
        assert sequence["travellers"] >= 3


def test_sequences_from_a_location_start_there(city):
    first = get(city, "/sequences")["sequences"][0]["locations"][0]["id"]
    found = get(city, "/sequences", length=3, **{"from": first})["sequences"]
    assert {sequence["locations"][0]["id"] for sequence in found} == {first}


def test_sequences_near_a_position_stay_near_it(city):
    found = get(city, "/sequences", at="12.4922,41.8902", radius_m=1500)["sequences"]
    points = [place["geometry"]["coordinates"] for each in found for place in each["locations"]]
    assert max(distance_m(12.4922, 41.8902, *point) for point in points) <= 1500


@pytest.mark.parametrize(
    ("url", "status", "cause"),
    [
        ("/locations?bbox=1,2,3", 422, "west,south,east,north"),
        ("/locations?bbox=nan,2,3,4", 422, "numbers"),
        ("/locations?bbox=1,5,3,4", 422, "south must not be above north"),
        ("/locations?bbox=39,116,40,117", 422, "longitude comes first"),
        ("/locations?limit=1001", 422, "limit"),
        ("/locations?bbx=1,2,3,4", 422, "Unknown parameter: bbx"),
        ("/locations?when=evening&when=weekend", 422, "twice"),
        ("/locations?q=%00", 422, "NUL"),
        ("/locations?when=brunch", 422, "evening"),
        ("/locations?activity=juggling", 422, "sightseeing"),
        ("/locations/nearby", 422, "at"),
        ("/locations/nearby?at=1,2&radius_m=nan", 422, "radius_m"),
        ("/sequences?length=6", 422, "length"),
        ("/sequences?from=999999999", 404, "999999999"),
        ("/locations/999999999", 404, "999999999"),
        ("/nowhere", 404, "Not Found"),
    ],
)
def test_a_bad_request_gets_a_problem_that_names_the_cause(city, url, status, cause):
    response = city.client.get(url)
    assert response.headers["content-type"] == "application/problem+json"
    assert response.status_code == response.json()["status"] == status
    assert cause in response.json()["detail"]
