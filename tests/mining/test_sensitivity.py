import polars as pl
import pytest

from app.mining.sensitivity import classify_sensitivity
from tests.mining.worlds import at, check_in, crowd, mine, places


@pytest.mark.parametrize(
    ("name", "category", "expected"),
    [
        (None, "Doctor's Office", "sensitive"),
        (None, "social_facility", "sensitive"),
        (None, "Shopping, Health & Medical", "sensitive"),
        (None, "Home (private)", "sensitive"),
        ("Hyde Park Primary School", None, "sensitive"),
        ("Hospital for Sick Children", "building", "sensitive"),
        ("Sexual Health Clinic - Main Street", None, "sensitive"),
        ("Planned Parenthood Park Slope", None, "sensitive"),
        ("Hill Street Surgery", None, "sensitive"),
        ("北京协和医院", None, "sensitive"),
        ("General Hospital", "hospital|historic building", "sensitive"),
        ("Al-Noor Mosque", None, "worship"),
        ("St Anne's", "place of worship", "worship"),
        ("St Giles' Cathedral", "place of worship", None),
        ("Alcatraz", "prison|museum", None),
        ("The Old Clinic", "pub", None),
        ("Hospital Park", None, None),
        ("Temple Bar", None, None),
        ("Jamaica Bay Wildlife Refuge", None, None),
        (None, "Health Food Store", None),
        ("北京大学", "大学校园", None),
        (None, None, None),
    ],
)
def test_classify_sensitivity_by_name_and_category(name, category, expected):
    frame = pl.DataFrame({"name": [name], "category": [category]}).cast(pl.String)
    assert classify_sensitivity(frame).row(0) == (expected == "sensitive", expected == "worship")


@pytest.mark.parametrize("name", ["Clinic", None])
def test_stays_at_a_sensitive_poi_are_in_no_history(name):
    found = mine(crowd(at(), range(40)), pois=[{"name": name, "category": "clinic"} | at(10)])
    assert found.locations.is_empty() and found.history.is_empty() and found.pois.is_empty()


@pytest.mark.parametrize(
    ("user_count", "days", "photos", "is_published"),
    [(19, [0], None, False), (30, [0, 7], None, False), (20, [0], None, True), (5, [0], 2, True)],
    ids=["few visitors", "congregation", "tourists", "photographers"],
)
def test_place_of_worship_is_published_only_for_tourists(user_count, days, photos, is_published):
    visits = [
        check_in(user, "church", at(), day, category="church", photos=photos)
        for user in range(user_count)
        for day in days
    ]
    assert len(places(mine(visits=visits))) == is_published


def test_one_users_sensitive_label_removes_only_their_visit():
    visits = [check_in(user, "pier", at()) for user in range(5)]
    found = mine(visits=[*visits, check_in(9, "pier", at(), category="clinic")])
    assert (len(places(found)), found.history["user"].max()) == (1, 4)


@pytest.mark.parametrize("category", ["museum", "historic building"])
def test_listed_sight_overrules_its_sensitive_name(category):
    poi = {"place": "p", "name": "Old Prison", "category": category, "notable": True} | at()
    visits = [check_in(user, "p", name="Old Prison") for user in range(5)]
    assert len(places(mine(visits=visits, pois=[poi]))) == 1
