from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from insdif_cli import load_dataset
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.learners import CNMF, KernelRidge, MLkNN, Prior
from insdif_cli.learners._geometry.distances import Points
from insdif_cli.learners._geometry.neighbours import neighbours
from insdif_cli.metrics.definition import DEFAULT, measure
from insdif_cli.report.insdif2007.tables import paper_tables
from tests import literal
from tests.helpers import problem


def test_prior_scores_frequencies_and_predicts_majorities():
    model = Prior().fit(np.zeros((4, 1)), [[1, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]])
    assert model.decision_function([[9]]).tolist() == [[0.75, 0.5, 0.25]]
    assert model.predict([[9]]).tolist() == [[True, False, False]]


@pytest.mark.parametrize("transform", [np.array, np.abs], ids=["signed", "non-negative"])
def test_cnmf_equals_the_updates_on_full_matrices(transform):
    X, Y = problem(320)
    X = transform(X)
    X[[3, 310]] = 0
    scores = CNMF().fit(X[:300], Y[:300]).decision_function(X[300:])
    np.testing.assert_allclose(scores, literal.cnmf(X[:300], Y[:300], X[300:]), rtol=1e-9)
    assert not hasattr(CNMF(), "predict")


def test_cnmf_lowers_its_objective_and_keeps_the_training_rows():
    X, Y = problem(70)
    A, B = literal.cnmf_matrices(X[:50], Y[:50], X[50:])
    objective = []
    for T, H in islice(CNMF().fit(X[:50], Y[:50])._factors(X[50:]), 40):
        assert (T[:50] == Y[:50]).all() and T.min() >= 0 and H.min() >= 0
        objective.append(np.square(A - T @ H).sum() + 100 * np.square(H - B @ T.T).sum())
    assert (np.diff(objective) <= 0).all()


@pytest.mark.slow
def test_cnmfs_gap_on_scene_comes_from_the_similarity(catalog_data):
    data, folds = load_dataset("scene"), KFold(10, shuffle=True, random_state=0)
    centred = make_pipeline(StandardScaler(with_std=False), CNMF())
    plain, prior, recentred = (
        cross_val_score(model, data.features, data.labels, cv=folds).mean()
        for model in (CNMF(), Prior(), centred)
    )
    assert plain == pytest.approx(prior, abs=0.01)
    published = paper_tables()["scene"].figures.set_index(["learner", "metric"]).published_mean
    assert recentred > published["cnmf", "average_precision"] > plain


@given(st.integers(0, 10**6), st.integers(1, 150), st.integers(1, 12), st.sampled_from([2, 1000]))
def test_neighbours_equal_a_sort_even_with_ties(seed, n, k, levels):
    X = np.random.default_rng(seed).integers(0, levels, (n, 4)) / 7
    chosen = neighbours(Points(X), Points(X), k, self_indices=np.arange(n))
    for i in range(min(n, 10)):
        expected = literal.nearest_rows(X[i], X, [j for j in range(n) if j != i], k)
        assert sorted(chosen[i].indices) == sorted(expected)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_neighbours_are_exact_where_single_precision_cannot_tell_them_apart(form, scale):
    X = problem(300, d=11)[0]
    X[:150] = 1e-6 * X[:150] + 5
    chosen = neighbours(Points(form(scale * X)), Points(form(scale * X)), 4)
    expected = np.sort(cdist(X, X).argsort(axis=1)[:, :4])
    assert (chosen.sorted_indices().indices.reshape(-1, 4) == expected).all()


@pytest.mark.parametrize("decimals", [0, 6])
def test_mlknn_equals_its_definition(decimals):
    X, Y = problem(100)
    X = X.round(decimals)
    model = MLkNN().fit(X[:80], Y[:80])
    expected = literal.mlknn(X[:80], Y[:80], X[80:])
    np.testing.assert_allclose(model.decision_function(X[80:]), expected)
    assert (model.predict(X[80:]) == (expected > 0.5)).all()


@pytest.mark.slow
def test_mlknn_gives_the_known_figures_on_yahoo(catalog_data):
    rows = []
    for data in (load_dataset(name) for name in CATALOG if name.startswith("yahoo")):
        model = MLkNN().fit(data.features[:2000], data.labels[:2000])
        scores, truth = model.decision_function(data.features[2000:]), data.labels[2000:]
        rows.append(list(map(measure(DEFAULT, truth, scores, scores > 0.5).get, DEFAULT)))
    assert np.mean(rows, axis=0) == pytest.approx([0.0432, 0.471, 4.10, 0.102, 0.625], rel=0.006)


@pytest.mark.parametrize("max_centres", [4000, 12])
def test_ridge_equals_refitting_without_each_example(max_centres):
    X, Y = problem(45)
    X, Y, test = X[:35], Y[:35], X[35:]
    model = KernelRidge(max_centres=max_centres, random_state=0).fit(X, Y)
    fixed = {"bandwidth": model.bandwidth_, "centres": model.centre_rows_ + model.centre_}
    assert len(fixed["centres"]) == min(35, max_centres)
    assert model.bandwidth_ == pytest.approx(
        pdist(X).mean(), rel=1e-9 if max_centres > 35 else 0.15
    )
    errors = []
    for alpha in model.alphas:
        left_out = [
            literal.ridge(np.delete(X, i, 0), np.delete(Y, i, 0), X[[i]], alpha, **fixed)[0]
            for i in range(35)
        ]
        errors.append(np.square(left_out - np.where(Y, 1, -1)).mean())
    np.testing.assert_allclose(model.loo_errors_, errors, rtol=1e-7)
    assert model.alpha_ == model.alphas[np.argmin(errors)]
    expected = literal.ridge(X, Y, test, model.alpha_, **fixed)
    np.testing.assert_allclose(model.decision_function(test), expected, atol=1e-8)
