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


def literal(train, test, alpha):
    mean = Y[train].mean(axis=0)
    system = np.exp(B[train] @ B[train].T - 1) + alpha * np.eye(len(train))
    return np.exp(B[test] @ B[train].T - 1) @ np.linalg.solve(system, Y[train] - mean) + mean


@pytest.mark.parametrize("count", [1, 30])
def test_inner_products_are_the_dense_ones(count):
    products = InnerProducts(sparse.csr_matrix(X.T), count).of(sparse.csr_matrix(X[:count]), 7)
    np.testing.assert_allclose(products, X[:count] @ X[7:].T, atol=1e-12)


def test_it_is_kernel_ridge_on_centred_labels():
    model = TextRidge([0.3]).fit(X[:70], Y[:70])
    expected = literal(np.arange(70), np.arange(70, 90), 0.3)
    np.testing.assert_allclose(model.decision_function(X[70:]), expected, atol=1e-9)


@pytest.mark.parametrize("groups", [np.arange(90), np.arange(90) % 40])
def test_out_of_fold_scores_are_those_of_a_fit_without_the_group(groups):
    scores = TextRidge([0.3])._fit_for_oof_scores(X, Y, groups=groups)()
    for group in (0, 5, 39):
        test, train = np.flatnonzero(groups == group), np.flatnonzero(groups != group)
        # They keep the mean of all the labels, which the kernel's constant part nearly undoes.
        np.testing.assert_allclose(scores[test], literal(train, test, 0.3), atol=2e-3)


def test_above_its_limit_it_is_linear_ridge():
    model = TextRidge(max_exact=50).fit(X, Y)
    exact = Ridge(3, fit_intercept=False).fit(B, Y - Y.mean(axis=0)).predict(B) + Y.mean(axis=0)
    np.testing.assert_allclose(model.decision_function(X), exact, atol=1e-4)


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
