"""text_ridge and its parts, against the obvious ways to compute them."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import normalize

from insdif_cli import InputError
from insdif_cli.learners import BinaryRelevance, RAkEL, TextRidge
from insdif_cli.learners._text.products import InnerProducts
from tests.helpers import problem

X, Y = problem(90, d=200, density=0.03)
X[:, :5] = np.abs(problem(90)[0])
B = normalize(X)


KERNELS = {"linear": B @ B.T + 1, "exponential": np.exp(B @ B.T - 1)}


def literal(kernel, train, test, alpha):
    mean = Y[train].mean(axis=0)
    system = KERNELS[kernel][np.ix_(train, train)] + alpha * np.eye(len(train))
    return KERNELS[kernel][np.ix_(test, train)] @ np.linalg.solve(system, Y[train] - mean) + mean


@pytest.mark.parametrize("count", [1, 30])
def test_inner_products_are_the_dense_ones(count):
    products = InnerProducts(sparse.csr_matrix(X.T), count).of(sparse.csr_matrix(X[:count]), 7)
    np.testing.assert_allclose(products, X[:count] @ X[7:].T, atol=1e-12)


@pytest.mark.parametrize("kernel", KERNELS)
def test_it_is_kernel_ridge_on_centred_labels(kernel, monkeypatch):
    monkeypatch.setattr("insdif_cli.learners.text_ridge._LEAST_WEIGHT", 0)
    model = TextRidge([0.3], kernel=kernel).fit(X[:70], Y[:70])
    expected = literal(kernel, np.arange(70), np.arange(70, 90), 0.3)
    np.testing.assert_allclose(model.decision_function(X[70:]), expected, atol=1e-6)
    np.testing.assert_allclose(model.decision_function(X[70:71]), expected[:1], atol=1e-6)


def test_small_weights_are_dropped_and_the_mean_score_stays():
    model = TextRidge([3]).fit(X, Y)
    expected = literal("linear", np.arange(90), np.arange(90), 3)
    assert abs(model.coef_.data).min() >= 0.01 and model.coef_.nnz < 4 * X.any(axis=0).sum()
    assert model.decision_function(X).mean(axis=0) == pytest.approx(expected.mean(axis=0))


def test_a_crossed_category_multiplies_the_kernel(monkeypatch):
    monkeypatch.setattr("insdif_cli.learners.text_ridge._LEAST_WEIGHT", 0)
    values = np.arange(90) % 3  # of which the last is missing
    table = np.eye(3)[values, :2]
    labels = (B[:, :1] > np.median(B[:, 0])) == (values[:, None] == 0)
    model = TextRidge([0.1])
    model._fit_for_oof_scores(np.hstack([table, X]), labels, widths=(2, 0))
    share = model.crossing_
    kernel = (B @ B.T + 1 + model.table_weight_ * table @ table.T) * (
        1 - share + share * table @ table.T
    )
    dual = np.linalg.solve(kernel + 0.1 * np.eye(90), labels - labels.mean())
    scores = model.decision_function(np.hstack([table, X]))
    assert share and scores == pytest.approx(kernel @ dual + labels.mean(), abs=1e-5)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("groups", [np.arange(90), np.arange(90) % 40])
def test_out_of_fold_scores_are_those_of_a_fit_without_the_group(groups, kernel):
    scores = TextRidge([0.3], kernel=kernel)._fit_for_oof_scores(X, Y, groups=groups)()
    for group in (0, 5, 39):
        test, train = np.flatnonzero(groups == group), np.flatnonzero(groups != group)
        # They keep the mean of all the labels, which the kernel's constant part nearly undoes.
        np.testing.assert_allclose(scores[test], literal(kernel, train, test, 0.3), atol=2e-3)


def test_above_its_limit_it_is_linear_ridge(monkeypatch):
    monkeypatch.setattr("insdif_cli.learners.text_ridge._LEAST_WEIGHT", 0)
    monkeypatch.setattr("insdif_cli.learners._text.solvers._TOLERANCE", 1e-6)
    model = TextRidge(max_exact=50).fit(X, Y)
    np.testing.assert_allclose(model.decision_function(X), Ridge(3).fit(B, Y).predict(B), atol=1e-4)


@pytest.mark.parametrize("max_exact", [50, 16_000])
@pytest.mark.parametrize("widths", [(3, 0), (0, 3)], ids=["table", "embedding"])
def test_another_block_is_weighed_in_only_if_it_helps(max_exact, widths):
    rng = np.random.default_rng(0)
    terms, block = rng.random((400, 60)) < 0.1, normalize(rng.normal(size=(400, 3)))
    features = np.hstack([block, terms] if widths[0] else [terms, block])
    weights = []
    for labels in (block > 0, terms[:, :3]):
        model = TextRidge(max_exact=max_exact, random_state=0)
        model._fit_for_oof_scores(features[:300], labels[:300], widths=widths)
        assert (model.predict(features[300:]) == labels[300:]).mean() > 0.9
        weights.append(model.table_weight_ + model.embedding_weight_)
    assert weights[0] >= 0.25 and weights[1] <= 0.003


def test_the_default_base_takes_c_and_balanced_classes():
    features, labels = problem(120)
    labels &= np.arange(120)[:, None] % 3 == 0
    ours = BinaryRelevance(C=3, class_weight="balanced").fit(features, labels)
    base = LogisticRegression(C=3, class_weight="balanced", tol=1e-8)
    theirs = BinaryRelevance(base).fit(features, labels)
    np.testing.assert_allclose(
        ours.predict_proba(features), theirs.predict_proba(features), atol=5e-3
    )
    ours, theirs = (
        RAkEL(*args, random_state=0, n_groups=1, k=4, **how).fit(features, labels)
        for args, how in (((), {"C": 3, "class_weight": "balanced"}), ((base,), {}))
    )
    np.testing.assert_allclose(
        ours.decision_function(features), theirs.decision_function(features), atol=1e-2
    )
    with pytest.raises(InputError, match="set estimator__class_weight"):
        BinaryRelevance(base, class_weight="balanced").fit(features, labels)
