"""llsf, glocal, camel and pml_ni, against outside programs and against their objectives."""

import json

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LogisticRegression

from insdif_cli import InputError, learners
from insdif_cli.learners import camel
from insdif_cli.learners._geometry import linear_algebra
from insdif_cli.learners._geometry.shrinkage import threshold_singular_values
from insdif_cli.learners._glocal.descent import Quadratic, Spectral, SpectralTerm
from insdif_cli.learners._glocal.problem import Problem, Start, Weights
from tests.helpers import problem


@pytest.fixture
def reference(shared):
    return json.loads((shared / "reference-outputs/recent-methods.json").read_text())


def assert_agrees(model, reference, case):
    features = reference["test_features"]
    scores = model.decision_function(features)
    np.testing.assert_allclose(scores, case["scores"], rtol=0, atol=case["tolerance"])
    if "predicted" in case:
        np.testing.assert_array_equal(model.predict(features), case["predicted"])


@pytest.mark.parametrize("number", range(4))
def test_llsf_gives_its_authors_scores(reference, number):
    case = reference["llsf"]["cases"][number]
    labels = np.array(reference["train_labels"])
    if "emptied_label" in case:
        labels[:, case["emptied_label"]] = 0
    model = learners.LLSF(**case["parameters"]).fit(reference["train_features"], labels)
    assert_agrees(model, reference, case)


@pytest.mark.parametrize("number", range(2))
def test_pml_ni_gives_its_authors_scores(reference, number):
    case = reference["pml_ni"]["cases"][number]
    params = dict(case["parameters"])
    model = learners.PMLNI(params.pop("lambda"), **params)
    model.fit(reference["train_features"], reference["pml_ni"]["train_candidates"])
    assert_agrees(model, reference, case)
    assert model.noise_coef_.any() == (model.gamma < model.beta)


@pytest.mark.parametrize("number", range(4))
def test_glocal_gives_its_authors_scores(reference, number, monkeypatch):
    case = reference["glocal"]["cases"][number]
    start = {name: np.array(value) for name, value in reference["glocal"]["start"].items()}
    monkeypatch.setattr(learners.GLOCAL, "_start", lambda *_: Start(**start))
    params = case["parameters"]
    model = learners.GLOCAL(
        params["ridge"],
        fit_weight=params["fit"],
        global_weight=params["global"],
        local_weight=params["local"],
        max_iter=params["rounds"],
        max_steps=params["steps"],
    )
    observed = reference["glocal"]["train_observed"] if case["uses_observed"] else None
    model.fit(reference["train_features"], reference["train_labels"], observed)
    assert_agrees(model, reference, case)


@pytest.mark.parametrize("number", range(2))
def test_camel_gives_a_third_partys_scores(reference, number):
    case = reference["camel"]["cases"][number]
    model = learners.CAMEL(**case["parameters"])
    model.fit(reference["train_features"], reference["train_labels"])
    assert_agrees(model, reference, case)
    np.testing.assert_allclose(model.label_coef_, reference["camel"]["S"], atol=1e-9)


@pytest.mark.parametrize("n_features", [5, 90])
def test_llsf_without_correlations_is_a_lasso(n_features):
    X, Y = problem(d=n_features)
    model = learners.LLSF(0, beta=0.5, tol=0, max_iter=3000).fit(X, Y)
    rows = X / np.linalg.norm(X, axis=1, keepdims=True)
    lasso = Lasso(0.5 / len(X), fit_intercept=False, tol=1e-12).fit(rows, Y.astype(float))
    np.testing.assert_allclose(model.coef_, lasso.coef_.T, atol=1e-5)
    objective = np.square(rows @ model.coef_ - Y).sum() / 2 + 0.5 * np.abs(model.coef_).sum()
    assert model.history_["objective"][-1] == pytest.approx(objective)


@pytest.mark.parametrize("gamma", [0.1, 1])
def test_pml_ni_records_the_objective_of_its_paper(gamma):
    X, Y = problem()
    model = learners.PMLNI(2, beta=1, gamma=gamma).fit(X, Y)
    design = np.c_[2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1, np.ones(len(X))]
    U, V = np.vstack([model.coef_, model.intercept_]), model.noise_coef_
    squares = np.square(Y - design @ (U + V)).sum() + 2 * np.square(U + V).sum()
    objective = squares / 2 + np.linalg.norm(U, "nuc") + gamma * np.abs(V).sum()
    assert model.history_["objective"][-1] == pytest.approx(objective)
    np.testing.assert_allclose(model.decision_function(X), design @ U, atol=1e-12)


@pytest.mark.parametrize("shape", [(30, 6), (6, 30), (1, 1)])
def test_singular_values_are_thresholded_as_by_an_svd(shape):
    matrix = np.random.default_rng(0).normal(size=shape)
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    for amount in (0, values.mean(), 2 * values.max()):
        shrunk = np.maximum(values - amount, 0)
        found, total = threshold_singular_values(matrix, amount)
        np.testing.assert_allclose(found, left * shrunk @ right, atol=1e-12)
        assert total == pytest.approx(shrunk.sum())


def test_camels_lassos_in_step_are_each_labels_own(monkeypatch):
    monkeypatch.setattr(camel, "_ABSOLUTE_TOLERANCE", 1e-10)
    monkeypatch.setattr(camel, "_RELATIVE_TOLERANCE", 0)
    monkeypatch.setattr(camel, "_MOST_ADMM_ROUNDS", 100_000)
    truth = np.where(problem(q=6)[1], 1.0, -1.0)
    for label, found in enumerate(camel.label_correlations(truth).T):
        others, target = np.delete(truth, label, axis=1), truth[:, label]
        penalty = np.abs(others.T @ target).max() / 100 / len(truth)
        expected = Lasso(penalty, fit_intercept=False, tol=1e-12).fit(others, target).coef_
        np.testing.assert_allclose(found, np.insert(expected, label, 0), atol=1e-6)


def test_camel_factors_its_kernel_once_and_its_objective_falls(monkeypatch):
    calls = []
    cholesky = linear_algebra.cholesky
    monkeypatch.setattr(linear_algebra, "cholesky", lambda K: calls.append(1) or cholesky(K))
    curve = learners.CAMEL().fit(*problem()).history_["objective"]
    assert len(calls) == 1
    assert len(curve) == 51 and (np.diff(curve) < 1e-9).all() and curve[-1] < curve[0]


@pytest.mark.parametrize("hidden_share", [0, 0.3])
def test_glocals_gradients_are_those_of_its_objective(hidden_share):
    rng = np.random.default_rng(0)
    X, Y = problem(20)
    start = Start(np.arange(20) % 2, rng.random((4, 3)), rng.random((20, 3)), rng.random((2, 4, 2)))
    observed = rng.random(Y.shape) >= hidden_share
    state = Problem(X, np.where(Y, 1.0, -1.0), observed, Weights(1, 0.1, 0.3, 0.2), start)
    state.W = rng.normal(size=state.W.shape)
    gradients = {
        "U": state.in_U(with_correlations=True).gradient,
        "V": state.in_V().gradient,
        "W": state.in_W(with_correlations=True).gradient,
        "Z": np.array([position.gradient for position in state.in_each_Z()]),
    }
    for name, gradient in gradients.items():
        point, change = getattr(state, name), 1e-6 * rng.normal(size=gradient.shape)
        values = []
        for moved in (point + change, point - change, point):
            setattr(state, name, moved)
            values.append(state.loss() + state.penalty(with_correlations=True))
        assert (values[0] - values[1]) / 2 == pytest.approx(np.vdot(gradient, change), rel=1e-5)


def test_the_falls_along_a_line_are_those_of_the_values_computed_afresh():
    rng = np.random.default_rng(0)
    root, other, target = rng.normal(size=(9, 6)), rng.normal(size=(6, 6)), rng.normal(size=(9, 2))
    hessian, shared, linear = root.T @ root, other.T @ other, root.T @ target
    start = rng.normal(size=(6, 2))

    def quadratic(point):
        return np.vdot(point, hessian @ point / 2 - linear)

    def spectral(point):
        return 3 * np.linalg.norm(root @ point - target, 2) ** 2 + np.vdot(point, shared @ point)

    terms = [SpectralTerm(3, root.dot, target)]
    for position, value, whole in [
        (Quadratic(start, hessian.dot, linear), quadratic, hessian),
        (Spectral(start, hessian.dot, linear, shared.dot, terms), spectral, hessian + shared),
    ]:
        for rate in (0.01, 0.03, 0.02):
            before, fall = value(position.point), position.falls()(rate)
            position.step(rate)
            assert fall == pytest.approx(before - value(position.point))
            np.testing.assert_allclose(position.gradient, whole @ position.point - linear)


def test_glocal_takes_no_notice_of_labels_that_are_not_observed():
    X, Y = problem()
    observed = np.random.default_rng(0).random(Y.shape) > 0.3

    def scores(labels, mask):
        model = learners.GLOCAL(max_iter=2, random_state=0)
        return model.fit(X, labels, mask).decision_function(X)

    np.testing.assert_array_equal(scores(Y & observed, observed), scores(Y | ~observed, observed))
    assert not np.allclose(scores(Y & observed, observed), scores(Y & observed, None), atol=0.05)
    with pytest.raises(InputError, match=r"observed has shape \(60, 3\)"):
        scores(Y, observed[:, 1:])


@pytest.mark.parametrize("C", [0.1, 10])
def test_the_default_base_takes_scikit_learns_C(C):
    X, Y = problem()
    theirs = learners.BinaryRelevance(LogisticRegression(C=C, tol=1e-10)).fit(X, Y)
    ours = learners.BinaryRelevance(C=C).fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=2e-3)
    with pytest.raises(InputError, match="estimator__C"):
        theirs.set_params(C=C).fit(X, Y)


def test_pml_nis_threshold_fits_its_training_rows_only_with_the_bias():
    X, Y = problem(120, q=60)
    Y &= np.random.default_rng(0).random(Y.shape) < np.linspace(0.1, 1, 60)
    authors, mended = (learners.PMLNI(threshold_bias=each).fit(X, Y) for each in (False, True))
    np.testing.assert_array_equal(authors.decision_function(X), mended.decision_function(X))
    assert (mended.predict(X) != Y).mean() < min(Y.mean(), (authors.predict(X) != Y).mean())
