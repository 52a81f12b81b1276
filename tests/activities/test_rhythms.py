import numpy as np
import pytest

from app.errors import InvalidInput
from app.mining.rhythms import Rhythms, fit_rhythms
from app.mining.rules import Rules
from app.packing import pack, unpack
from tests.activities.builders import at, crowd, history, locations

SATURDAY = "2024-07-06"


def fit(places, visits):
    return fit_rhythms(locations(*places), history(visits), Rules())


def coming(people, clock, location=0, first=0, **columns):
    return crowd(people, first, location=location, arrive=at(f"{SATURDAY} {clock}"), **columns)


def listed(model, when):
    return np.flatnonzero(model.weights(when)).tolist()


def test_each_place_keeps_its_own_clock_and_hemisphere():
    zones = {"Asia/Tokyo": 35.0, "America/New_York": 40.0, "Australia/Perth": -32.0}
    places = [{"timezone": zone, "lat": lat} for zone, lat in zones.items()]
    model = fit(places, [visit for row in range(3) for visit in coming(5, "00:30", row)])
    assert listed(model, "morning,saturday") == [0, 2]
    assert listed(model, "evening,friday") == [1]
    assert (listed(model, "summer"), listed(model, "winter")) == ([0, 1], [2])


@pytest.mark.parametrize(
    ("month", "season"), [(2, "winter"), (3, "spring"), (8, "summer"), (11, "fall"), (12, "winter")]
)
def test_seasons_are_whole_months(month, season):
    model = fit([{}], crowd(5, location=0, arrive=at(f"2024-{month:02}-10 12:00")))
    assert listed(model, season) == [0]


def test_the_small_hours_belong_to_the_night_before():
    model = fit([{}], coming(5, "01:30"))
    assert (listed(model, "friday,night"), listed(model, "saturday")) == ([0], [])


def test_words_of_one_kind_are_alternatives():
    model = fit([{}, {}, {}], coming(5, "09:00") + coming(5, "19:00", 1) + coming(5, "14:00", 2))
    assert listed(model, "Morning, evening,weekend") == [0, 1]
    assert listed(model, "morning,weekday") == []
    assert model.weights("saturday,sunday") is model.weights("weekend")


def test_a_stay_is_in_every_hour_that_it_touches():
    model = fit([{}], coming(5, "10:30", leave=at(f"{SATURDAY} 13:00")))
    assert np.flatnonzero(model.popular_hours(0)["hours"]).tolist() == [10, 11, 12]
    assert listed(model, "afternoon") == [0]


def test_the_threshold_holds_in_every_slice():
    weekday_evening = crowd(5, location=0, arrive=at("2024-07-03 19:00"))
    model = fit([{}], coming(5, "09:00") + weekday_evening + coming(4, "19:00") * 20)
    assert listed(model, "evening") == listed(model, "weekend") == [0]
    assert listed(model, "evening,weekend") == []


def test_one_persons_outing_leaves_no_trace():
    public = coming(20, "09:00") + coming(10, "19:00", 1)
    before, after = fit([{}, {}], public), fit([{}, {}], public + coming(1, "03:00", first=99))
    assert (before.slice_weights != after.slice_weights).nnz == 0
    for name in ("part_levels", "hour_levels", "visited_hours"):
        assert np.array_equal(getattr(before, name), getattr(after, name))


def test_the_busier_place_at_that_time_outranks_the_busier_place_overall():
    model = fit([{}, {}], coming(35, "09:00") + coming(5, "23:00") + coming(10, "23:00", 1))
    overall, at_night = np.array([35, 10]) * model.weights("night")
    assert at_night > overall > 0


def test_thin_slices_are_drawn_towards_the_usual_share():
    usual = coming(500, "09:00") + coming(50, "23:00")
    half_of_few = coming(10, "09:00", 1) + coming(5, "23:00", 1)
    half_of_many = coming(200, "09:00", 2) + coming(100, "23:00", 2)
    low, thin, thick = fit([{}] * 3, usual + half_of_few + half_of_many).weights("night")
    assert low < thin < thick


def test_popular_hours_are_levels():
    model = unpack(Rhythms, pack(fit([{}], coming(50, "09:00") + coming(12, "18:00"))))
    popular = model.popular_hours(0)
    assert popular["parts"] == {"morning": 5, "afternoon": 0, "evening": 1, "night": 0}
    assert {hour: level for hour, level in enumerate(popular["hours"]) if level} == {9: 5, 18: 1}


def test_popular_hours_fall_back_to_parts_of_the_day_and_then_to_nothing():
    mornings = [visit for n in range(5) for visit in coming(1, f"0{5 + n}:00", 0, n)]
    scattered = [visit for n in range(5) for visit in coming(1, f"{4 * n:02}:00", 1, n)]
    model = fit([{}, {}], mornings + scattered)
    assert model.popular_hours(0)["hours"] is None
    assert model.popular_hours(0)["parts"]["morning"] == 5
    assert model.popular_hours(1) is None


def test_hours_are_ruled_out_only_on_enough_evidence():
    visits = coming(5, "10:00") + coming(20, "10:00", 1) + coming(100, "10:00", 2)
    few, some, many, poi = fit([{}] * 4, visits).visited_hours
    assert few.all() and poi.all()
    assert np.flatnonzero(some).tolist() == [5, 6, 7, 8, 9, 10, 11]
    assert np.flatnonzero(many).tolist() == [9, 10, 11]


def test_an_area_counts_people_across_its_places():
    places = [{"parent": 2}, {"parent": 2}, {"level": 4}]
    same = coming(3, "09:00") + coming(3, "09:00", 1)
    others = coming(3, "23:00") + coming(3, "23:00", 1, first=3)
    model = fit(places, same + others)
    assert (listed(model, "morning"), listed(model, "night")) == ([], [2])


def test_an_unknown_word_lists_the_valid_ones_even_without_data():
    model = fit([], [])
    model.warm()
    assert listed(model, "night,weekend") == []
    with pytest.raises(InvalidInput, match=r"'teatime'.*morning.*sunday.*winter"):
        model.weights("night,teatime")
