import numpy as np
import pytest
from scipy import sparse

from app.errors import InvalidInput
from app.mining.activities import Activities, fit_activities, load_vocabulary
from app.mining.activities.completion import activity_correlation, complete, means
from app.mining.activities.features import tf_idf
from app.mining.rules import Rules
from app.packing import pack, unpack
from tests.activities.builders import crowd, history, locations, pois, remarks

VOCABULARY = load_vocabulary()


def fit(places, said=(), near=(), spread=0.0):
    visits = [
        {"user": n, "location": row, "lon": n * spread}
        for row in range(len(places))
        for n in range(5)
    ]
    frames = locations(*places), history(visits), remarks(said), pois(near)
    return fit_activities(*frames, VOCABULARY, Rules())


def found(model, row):
    return {name: "observed" if seen else "inferred" for name, _, seen in model.at(row)}


def test_tf_idf_golden_values():
    counts = np.zeros((10, 3))
    counts[:, 0], counts[:2, 1], counts[:5, 2] = 4, 2, 5
    weights = tf_idf(sparse.csr_array(counts)).toarray()
    assert weights[0] == pytest.approx([0, 0.292625, 0.315067], abs=1e-6)


def test_tips_categories_and_declared_activities_are_observed():
    said = crowd(5, location=0, text="Great dumplings") + crowd(5, location=1, activity="Shopping")
    model = fit([{}, {}, {}], said + crowd(5, location=2, category="Cocktail Bar|Music Venue"))
    assert found(model, 0) == {"food": "observed"}
    assert found(model, 1) == {"shopping": "observed"}
    assert found(model, 2) == {"nightlife": "observed", "shows": "observed"}


def test_fewer_people_than_the_threshold_leave_no_trace():
    places = [{"category": "museum"}, {}]
    public = crowd(6, location=1, text="lunch")
    private = crowd(4, location=0, text="karaoke") * 10 + crowd(1, 6, location=1, text="lunch")
    before, after = fit(places, public), fit(places, public + private)
    assert np.array_equal(before.scores, after.scores)
    assert np.array_equal(before.observed, after.observed)


def test_one_nameless_tip_repeated_is_one_voice():
    repeated = [{"location": 0, "text": "pizza"}] * 9
    varied = [{"location": 1, "text": f"pizza number {n}"} for n in range(5)]
    model = fit([{}, {}], repeated + varied)
    assert (found(model, 0), found(model, 1)) == ({}, {"food": "observed"})


def test_pois_without_tips_give_inferred_activities():
    near = [{"lon": 0.0002, "category": name} for name in ("fast food", "cafe", "clothes", "bank")]
    model = fit([{}, {}], near=near)
    assert list(found(model, 0).items()) == [("food", "inferred"), ("shopping", "inferred")]
    assert model.at(1) == []


def test_a_venue_does_not_take_its_neighbours_activities():
    museum, pub = [{"place": "v1", "category": "museum"}], [{"lon": 0.0, "category": "pub"}]
    assert list(found(fit(museum, near=pub), 0)) == ["sightseeing"]
    assert set(found(fit(museum, near=pub, spread=1e-5), 0)) == {"sightseeing", "nightlife"}


def test_an_unknown_category_is_learnt_from_other_places_tips():
    said = [tip for row in range(3) for tip in crowd(5, location=row, text="best noodles")]
    model = fit([{"category": "yatai"}] * 4 + [{"category": "koban"}], said)
    assert (found(model, 3), found(model, 4)) == ({"food": "inferred"}, {})


def test_activities_that_go_together_suggest_each_other():
    both = [tip for row in range(9) for tip in crowd(5, location=row, text="a gig and a beer")]
    model = fit([{}] * 10, both + crowd(5, location=9, text="a gig"))
    assert found(model, 9) == {"shows": "observed", "nightlife": "inferred"}


def test_an_area_counts_each_person_once_across_its_places():
    places = [{"parent": 2, "category": "zoo"}, {"parent": 2}, {"level": 4}]
    same = crowd(3, location=0, text="sushi") + crowd(3, location=1, text="sushi")
    others = crowd(3, location=0, text="beer") + crowd(3, 3, location=1, text="beer")
    assert found(fit(places, same + others), 2) == {
        "nightlife": "observed",
        "sightseeing": "inferred",
    }


def test_weights_follow_the_share_of_visitors():
    said = crowd(20, location=0, text="lunch") + crowd(5, location=1, text="lunch")
    weights = fit([{"visitors": 20}, {"visitors": 20}, {}], said).weights(" Food")
    assert weights.tolist() == [1, 0.5, 0]


def test_an_unknown_activity_lists_the_valid_ones():
    with pytest.raises(InvalidInput, match="food, shopping, shows, sports, sightseeing, nightlife"):
        fit([{}]).weights("knitting")


def test_interests_may_be_activities_synonyms_or_categories():
    model = fit([{"category": name} for name in ("Art Museum", "park", "pub", "yatai")])
    model = unpack(Activities, pack(model))
    museum, park, pub, _ = model.appeal(["Museums"])
    assert museum > park > pub == 0
    assert np.flatnonzero(model.appeal(["nightlife", "yatai"])).tolist() == [2, 3]
    assert np.flatnonzero(model.appeal(["karaoke"])).tolist() == [2]
    assert not model.appeal(["", "s", "?!", "knitting"]).any()


def test_no_locations():
    model = fit([])
    model.warm()
    assert model.weights("food").size == model.appeal(["museum"]).size == 0


def test_correlation_is_symmetric_with_a_unit_diagonal():
    known = np.array([[1.0, 1, 0, 0], [2, 2, 0, 0], [0, 0, 3, 0]])
    expected = [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    assert activity_correlation(known) == pytest.approx(np.array(expected))


def test_features_fill_in_rows_that_have_no_entries():
    random = np.random.default_rng(0)
    kind = np.arange(90) % 3
    truth = np.array([[4.0, 1, 1], [1, 4, 1], [1, 1, 4]])[kind]
    known = truth * (random.random(truth.shape) < 0.7)
    known[:6] = 0
    estimate = complete(known, sparse.csr_array(np.eye(3)[kind]))
    assert estimate[:6].argmax(axis=1).tolist() == kind[:6].tolist()
    assert np.abs(estimate - truth).mean() < 0.7 * np.abs(means(known) - truth).mean()
