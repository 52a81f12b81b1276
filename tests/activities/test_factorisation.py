import numpy as np
import pytest
from scipy import optimize, sparse

from app.mining.factorisation import Factors, Objective, factorise
from app.mining.metrics import average_precision, ndcg

X = sparse.csr_array(np.diag([1.0, 2.0]))
Z = sparse.csr_array([[1, 0.5], [0.5, 1]])
U, V = np.array([[1.0], [2.0]]), np.array([[0.5], [1.5]])


def flat(factors):
    return np.concatenate(factors).ravel()


def test_clar_golden_values():
    objective = Objective(X, Z, sparse.csr_array([[1.0], [0.0]]), 1.0, 1.0, 1.0)
    loss, gradients = objective.evaluate(Factors(U, V, np.ones((1, 1))))
    assert [loss, *flat(gradients)] == pytest.approx([8, 0.75, 5.5, 0, 7.5, 5])


def test_crmf_golden_values():
    objective = Objective(X, Z, similarity_weight=1.0, penalty=1.0)
    loss, gradients = objective.evaluate(Factors(U, V, np.empty((0, 1))))
    assert [loss, *flat(gradients)] == pytest.approx([5.5, 0.75, 3.5, 0, 7.5])


@pytest.mark.parametrize("seed", range(5))
def test_the_loss_is_the_formula_and_gradients_match_finite_differences(seed):
    random = np.random.default_rng(seed)
    x, z, y = (random.random(s) * (random.random(s) < 0.6) for s in [(6, 4), (4, 4), (6, 5)])
    objective = Objective(*map(sparse.csr_array, (x, z, y)), 0.7, 0.3, 0.1)

    def factors(point):
        return Factors(*np.split(point.reshape(-1, 3), [6, 10]))

    def formula(point):
        u, v, w = factors(point)
        terms = [(x > 0) * (x - u @ v.T), y - u @ w.T, (z > 0) * (z - v @ v.T), point]
        return np.dot([1, 0.7, 0.3, 0.1], [np.square(term).sum() for term in terms]) / 2

    point = random.normal(size=45)
    loss, gradients = objective.evaluate(factors(point))
    assert loss == pytest.approx(formula(point))
    assert flat(gradients) == pytest.approx(optimize.approx_fprime(point, formula), abs=1e-4)


def test_hidden_entries_of_a_low_rank_matrix_are_recovered_the_same_way_each_time():
    random = np.random.default_rng(0)
    truth = random.random((60, 2)) @ random.random((2, 30))
    known = sparse.csr_array(truth * (random.random(truth.shape) < 0.5))
    objective = Objective(known, sparse.csr_array((30, 30)), penalty=1e-3)
    factors = factorise(objective, rank=2)
    assert np.abs(factors.rows @ factors.columns.T - truth).mean() < 0.01
    assert np.array_equal(flat(factors), flat(factorise(objective, rank=2)))


def test_nothing_to_factorise():
    nothing = sparse.csr_array((0, 0))
    assert factorise(Objective(nothing, nothing), rank=3).rows.shape == (0, 3)


def test_metrics_golden_values():
    gains = np.array([4.0, 0, 2, 3, 3, 1, 0, 2, 1, 1])
    assert average_precision(gains >= 3) == pytest.approx(0.7)
    assert ndcg(gains, 5, original=True) == pytest.approx(0.748910, abs=1e-6)


def test_metrics_count_what_the_ranking_missed():
    assert average_precision(np.array([True, False]), total=2) == 0.5
    assert ndcg(np.array([1.0, 0]), 2, possible=np.ones(3)) == pytest.approx(
        1 / (1 + 1 / np.log2(3))
    )
    assert ndcg(np.zeros(2)) == average_precision(np.zeros(2, bool)) == 0
