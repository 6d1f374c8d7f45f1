import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from insdif_cli import InputError
from insdif_cli.learners import InsDif
from insdif_cli.learners._geometry import least_squares
from insdif_cli.learners._geometry.distances import Points
from insdif_cli.learners._geometry.medoids import k_medoids
from insdif_cli.metrics.definition import DEFAULT, measure
from tests import literal
from tests.helpers import problem

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(1, 8), st.integers(1, 6), st.sampled_from([1e-3, 1, 1e3]))
def test_the_bags_cancel_for_any_prototypes(seed, n_labels, width, spread):
    rng = np.random.default_rng(seed)
    (x, z), prototypes = rng.normal(size=(2, width)), spread * rng.normal(size=(n_labels, width))
    assert literal.hausdorff(x - prototypes, z - prototypes) == pytest.approx(np.linalg.norm(x - z))


@pytest.mark.parametrize("bags", ["prototypes", "neighbours"])
@pytest.mark.parametrize("distance", ["hausdorff", "average"])
@pytest.mark.parametrize("seed", range(3))
def test_it_equals_the_literal_algorithm(bags, distance, seed):
    X, Y = problem(90, seed=seed)
    Y = np.c_[Y, np.zeros(90, bool), np.arange(90) == 3]  # a label with no example, and with one
    model = InsDif(bags=bags, distance=distance, random_state=seed).fit(X[:80], Y[:80])
    bag = literal.prototype_bag if bags == "prototypes" else literal.neighbour_bag
    expected = literal.insdif(X[:80], Y[:80], X[80:], 16, seed, bag, getattr(literal, distance))
    np.testing.assert_allclose(model.decision_function(X[80:]), expected, atol=1e-7)
    assert (model.predict(X[80:]) == (expected > 0)).all()


@given(seeds, st.integers(1, 300), st.floats(0, 1), st.sampled_from([2, 5, 10**6]))
def test_k_medoids_equals_the_full_matrix_version_even_with_ties(seed, n, share, levels):
    X = np.random.default_rng(seed).integers(0, levels, (n, 3)) / 7
    count = max(1, int(share**3 * n))
    found = k_medoids(Points(X), count, np.random.RandomState(seed))
    assert found.tolist() == literal.k_medoids(cdist(X, X), count, seed)


@pytest.mark.parametrize("by_svd", [False, True])
def test_duplicate_medoids_get_the_minimum_norm_weights(by_svd, monkeypatch):
    if by_svd:
        monkeypatch.setattr(least_squares, "_REPAIRABLE", 1)
    X, Y = problem(40)
    X[10:25], X[25:30] = X[:15], 0
    model = InsDif(ratio=1, random_state=0).fit(X, Y)
    expected = np.linalg.pinv(cdist(X, X[model.medoid_indices_]), 1e-12) @ np.where(Y, 1, -1)
    np.testing.assert_allclose(model.weights_, expected, atol=1e-8)


@pytest.mark.parametrize("gap", [1e-3, 1e-5, 1e-8])
def test_nearly_equal_medoids_still_give_the_least_squares_fit(gap):
    X, Y = problem(40)
    X[1] = X[0] + gap
    Y[1] = ~Y[0]
    scores = InsDif(ratio=1).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(scores, np.where(Y, 1, -1), atol=1e-5)


def test_an_offset_and_a_constant_feature_change_nothing():
    X, Y = problem(100)
    moved = np.c_[X + 1e7, np.full(100, -3e9)]
    expected = InsDif(random_state=0).fit(X, Y).decision_function(X)
    scores = InsDif(random_state=0).fit(moved, Y).decision_function(moved)
    np.testing.assert_allclose(scores, expected, atol=1e-6)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_close_points_far_from_the_origin_keep_their_digits(form):
    X = problem(30)[0] + 1e8
    np.testing.assert_allclose(Points(form(X)).distances(Points(form(X))), cdist(X, X), rtol=1e-12)


def test_features_that_would_overflow_are_refused():
    X, Y = problem()
    with pytest.raises(InputError, match="too large to square"):
        InsDif().fit(X * 1e200, Y)


@pytest.mark.slow
def test_thin_sparse_data_is_never_made_dense():
    X = sparse.random(300, 20_000_000, 1e-6, "csr", rng=np.random.default_rng(0))  # 48 GB if dense
    model = InsDif(n_medoids=3, random_state=0).fit(X, problem(300)[1])
    assert sparse.issparse(model.medoid_rows_)
    assert np.isfinite(model.decision_function(X)).all()


def test_the_number_of_medoids():
    X, Y = problem(100)
    for params, count in [
        ({}, 20),
        ({"ratio": 0.29}, 29),
        ({"ratio": 1e-3}, 1),
        ({"n_medoids": 7}, 7),
    ]:
        assert len(set(InsDif(**params).fit(X, Y).medoid_indices_)) == count
    with pytest.raises(InputError, match="only 100 examples"):
        InsDif(n_medoids=101).fit(X, Y)


def test_it_matches_the_authors_program(shared):
    case = json.loads((shared / "reference-outputs/small.json").read_text())
    model = InsDif(ratio=1).fit(case["train_features"], case["train_labels"])
    scores = model.decision_function(case["test_features"])
    np.testing.assert_allclose(scores, case["insdif_scores"], rtol=0, atol=1e-8)
    values = measure(DEFAULT, case["test_labels"], scores, scores > 0)
    assert {name: values[name] for name in DEFAULT} == pytest.approx(
        {name: case["insdif_metrics"][name] for name in DEFAULT}, abs=1e-8
    )
