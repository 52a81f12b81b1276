"""The papers' worked examples, and gradients."""

from dataclasses import fields
from types import SimpleNamespace

import numpy as np
import pytest

from app.mining.factorisation import Factors, Objective
from app.recommend import factors
from app.recommend.blend import Blend, Lesson, beats, fit_blend, gradients
from app.recommend.crmf import RANK, crmf_objective
from app.recommend.crowd import Crowd, Peers
from app.recommend.histories import Histories
from app.recommend.matrices import Matrix, best, strongest, with_values
from app.recommend.pairs import visited_together
from app.recommend.similarity import cosine, pearson
from app.recommend.slope_one import fit_slope_one
from app.recommend.user_cf import predict

# Equation 9.16
RATINGS = np.array([[1, 1, 2, 0, 4], [1, 1, 3, 0, 2], [0, 0, 1, 2, 0], [0, 0, 0, 1, 1]], np.float32)


def person(row):
    places = np.flatnonzero(RATINGS[row])
    return SimpleNamespace(places=places, visits=RATINGS[row, places])


def crowd(min_people):
    known = {"ratings": Matrix(RATINGS), "min_people": min_people}
    return Crowd(**{field.name: known.get(field.name) for field in fields(Crowd)})


def slope_one(correlations=None, min_people=1):
    ratings = Matrix(RATINGS)
    correlations = Matrix(np.zeros((5, 5)) if correlations is None else correlations)
    return fit_slope_one(ratings, visited_together(ratings, min_people), correlations, min_people)


def slopes_of(loss, point, step=1e-6):
    """Central differences, by nudging `point` in place."""
    slopes = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        for sign in (1, -1):
            point[index] += sign * step
            slopes[index] += sign * loss() / (2 * step)
            point[index] -= sign * step
    return slopes


def test_pearson_and_cosine():
    assert pearson(person(0), Matrix(RATINGS))[1] == pytest.approx(0.492366, abs=1e-6)
    assert cosine(person(0), Matrix(RATINGS))[1] == pytest.approx(0.880771, abs=1e-6)


def test_pearson_needs_two_shared_places_and_some_variance():
    assert pearson(person(1), Matrix(RATINGS))[2] == 0
    assert not pearson(person(3), Matrix(RATINGS)).any()


@pytest.mark.parametrize("scale", [1, 100])
def test_user_cf_does_not_depend_on_the_scale_of_similarity(scale):
    ratings = predict(person(2), Peers(np.array([0, 1]), scale * np.array([0.5, 0.25])), crowd(1))
    assert ratings[4] == pytest.approx(2.916667, abs=1e-6)
    assert np.isnan(ratings[3])


def test_the_closest_peers_count_as_the_last_of_the_threshold():
    peers = Peers(np.array([0, 1, 3]), np.array([9.0, 0.5, 0.25]))
    assert crowd(2).pool(peers)[0].tolist() == [1, 1, 1, 0, 1.25]


def test_slope_one_deviations():
    model = slope_one()
    expected = {(0, 2): 1.5, (0, 4): 2, (2, 4): 0.5, (2, 3): 1, (3, 4): 0}
    assert {pair: model.deviations[pair] for pair in expected} == expected
    assert model.raters[0, 3] == 0


@pytest.mark.parametrize(
    ("user", "place", "plain", "weighted"),
    [
        (0, 3, 7 / 2, 7 / 2),
        (1, 3, 3, 3),
        (2, 0, -1 / 2, -1 / 2),
        (2, 4, 7 / 4, 5 / 3),
        (3, 1, -1, -1),
        (3, 2, 1 / 4, 1 / 3),
    ],
)
def test_slope_one_predictions(user, place, plain, weighted):
    model = slope_one()
    assert model.score(person(user), "plain")[place] == pytest.approx(plain)
    assert model.score(person(user), "raters")[place] == pytest.approx(weighted)
    assert model.score(person(user), "correlation")[place] == pytest.approx(weighted)


def test_slope_one_weighted_by_correlation():
    correlations = np.zeros((5, 5))
    correlations[2, 4], correlations[3, 4], correlations[4, 3] = 3, 1, 50
    assert slope_one(correlations).score(person(2))[4] == pytest.approx(1.625)


def test_slope_one_ignores_pairs_with_too_few_raters():
    ratings = slope_one(min_people=2).score(person(2), "plain")
    assert ratings[4] == pytest.approx(1.5)
    assert np.isnan(ratings[3])


def test_crmf_loss_and_gradients():
    objective = Objective(
        ratings=Matrix(np.diag([1.0, 2.0])),
        similarity=Matrix([[1, 0.5], [0.5, 1]]),
        similarity_weight=1,
        penalty=1,
    )
    point = Factors(np.array([[1.0], [2.0]]), np.array([[0.5], [1.5]]), np.empty((0, 1)))
    loss, slopes = objective.evaluate(point)
    assert loss == pytest.approx(5.5)
    assert slopes.rows.ravel() == pytest.approx([0.75, 3.5])
    assert slopes.columns.ravel() == pytest.approx([0, 7.5])


def test_crmf_gradient_on_mined_data(world):
    objective = crmf_objective(Histories(world.history, world.model.places), alpha=0.5)
    random = np.random.default_rng(0)
    point = Factors(*(random.normal(size=(n, 2)) for n in (*objective.ratings.shape, 0)))
    assert objective.similarity.nnz
    measured = slopes_of(lambda: objective.evaluate(point)[0], point.columns)
    assert objective.evaluate(point)[1].columns == pytest.approx(measured, abs=1e-4)


def test_crmf_folds_a_person_in_at_the_minimum_of_the_loss(world):
    histories, crmf = Histories(world.history, world.model.places), world.model.crmf
    own = np.linalg.lstsq(crmf.factors, crmf.score(histories.profile(0)))[0]
    point = Factors(np.tile(own, (len(histories.users), 1)), crmf.factors, np.empty((0, RANK)))
    assert crmf_objective(histories, 0).evaluate(point)[1].rows[0] == pytest.approx(0, abs=1e-6)


def test_conjugate_gradients_reach_the_exact_implicit_factors():
    places = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
    people, ratings = np.zeros((4, 3), np.float32), Matrix(RATINGS)
    factors.improve(people, with_values(ratings, factors.confidence_in(ratings.data)), places)
    own = person(0)
    exact = factors.ImplicitFactors(places).fold_in(own.places, own.visits, np.ones((4, 1)))
    assert people[0] == pytest.approx(exact.ravel(), abs=1e-4)


def test_blend_gradients():
    random = np.random.default_rng(0)
    parts = [random.normal(size=shape) for shape in (3, (3, 4), 4, 4)]
    signals, present = random.normal(size=(2, 6, 3)), np.arange(6) < [[6], [4]]
    wanted = random.random((2, 6)) * present

    def loss():
        scores = Blend(*parts).score(signals)
        shares = scores - np.log((np.exp(scores) * present).sum(axis=1, keepdims=True))
        return -(wanted * shares).sum() / 2

    for part, slope in zip(parts, gradients(Blend(*parts), signals, wanted, present), strict=True):
        assert slope == pytest.approx(slopes_of(loss, part), abs=1e-6)


def test_many_lessons_overrule_wrong_priors_and_a_few_do_not():
    tables = np.random.default_rng(0).normal(size=(400, 20, 2)).astype(np.float32)
    lessons = [Lesson(table, table[:, 1] == table[:, 1].max()) for table in tables]
    priors = np.array([1.0, 0.0])
    taught, untaught = fit_blend(lessons[:300], priors), fit_blend([], priors)
    assert beats(taught, untaught, lessons[300:])
    assert not beats(untaught, untaught, lessons[300:])
    assert fit_blend(lessons[:2], priors).weights.tolist() == [1, 0]


def test_best_and_strongest_agree_with_sorting():
    random = np.random.default_rng(0)
    for count in (1, 3, 50):
        values = random.integers(0, 5, 30).astype(np.float32)
        expected = sorted(np.flatnonzero(values), key=lambda n: -values[n])[:count]
        assert best(values, count).tolist() == expected
        assert strongest(Matrix(values[None]), count).indices.tolist() == sorted(expected)
