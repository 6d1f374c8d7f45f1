import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from insdif_cli import InputError, learners
from insdif_cli.learners import base
from insdif_cli.learners._core import memory
from insdif_cli.learners._core.validation import parameters_of
from insdif_cli.learners.registry import LEARNERS, learner_class
from tests.helpers import problem, write

pytestmark = pytest.mark.usefixtures("small_blend")


class DenseLocalRidge(learners.LocalRidge):
    """So that the checks of arrays apply to it."""

    def decision_function(self, X):
        return super().decision_function(X).toarray()


def made(name, params):
    return (DenseLocalRidge if name == "local_ridge" else learner_class(name))(**params)


VARIANTS = {name: (name, {}) for name in LEARNERS} | {
    "boostexter": ("boostexter", {"rounds": 30}),
    "adtboost": ("adtboost", {"rounds": 10}),
    "ranksvm": ("ranksvm", {"normalize": True}),
    "ranksvm-rbf": ("ranksvm", {"kernel": "rbf"}),
    "ranksvm-linear": ("ranksvm", {"kernel": "linear", "normalize": True}),
    "ranksvm-2007": ("ranksvm", {"kernel": "rbf", "solver": "frank-wolfe"}),
    "insdif-average": ("insdif", {"distance": "average"}),
    "insdif-neighbours": ("insdif", {"bags": "neighbours"}),
    "forest": ("forest", {"n_estimators": 10, "n_components": 3}),
    "ecc": ("ecc", {"n_chains": 3}),
    "cc-svm": ("cc", {"estimator": LinearSVC(), "order": "random"}),
    "glocal": ("glocal", {"max_steps": 1, "max_iter": 2}),  # longer descents magnify rounding
    "ridge-medoids": ("ridge", {"max_centres": 20}),
}

# These pass a vector, class numbers such as 1 and 2, or one column, which has no ranking.
SINGLE_LABEL_CHECKS = {
    "check_class_weight_classifiers",
    "check_classifier_data_not_an_array",
    "check_classifier_not_supporting_multiclass",
    "check_classifiers_classes",
    "check_classifiers_one_label",
    "check_classifiers_regression_target",
    "check_classifiers_train",
    "check_decision_proba_consistency",
    "check_estimators_dtypes",
    "check_fit2d_1feature",
    "check_fit_score_takes_y",
    "check_pipeline_consistency",
}
# By definition their thresholds are elsewhere than at 0.
ELSEWHERE_THAN_ZERO = {"ranksvm", "ecc", "rakel", "llsf", "pml_ni", "text_ridge", "local_ridge"}
# These need `predict`, or scores that ignore the rest of the batch.
TRANSDUCTIVE_CHECKS = {
    "check_classifier_multioutput",
    "check_classifiers_multilabel_representation_invariance",
    "check_methods_subset_invariance",
}


@pytest.fixture(params=VARIANTS)
def learner(request):
    name, params = VARIANTS[request.param]
    model = clone(made(name, params))
    return model.set_params(random_state=0) if "random_state" in model.get_params() else model


def awkward_problems():
    X, Y = problem(40)
    yield "labels with one class", X, np.c_[Y, np.zeros((40, 2), bool), np.ones(40, bool)]
    yield "no label at all", X, np.zeros_like(Y)
    yield "every label", X, np.ones_like(Y)
    yield "one label", X, Y[:, :1]
    yield "duplicate rows", np.tile(X[:4], (10, 1)), Y
    yield "zero rows", X * (np.arange(40) % 2)[:, None], Y
    yield "all zero", 0 * X, Y
    yield "constant", np.full_like(X, 3), Y
    yield "one example", X[:1], Y[:1]
    yield "two examples", X[:2], Y[:2]
    yield "one feature", X[:, :1], Y
    yield "large offset", X + 1e6, Y


@pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "error::RuntimeWarning"
)
@pytest.mark.parametrize("case", list(awkward_problems()), ids=lambda case: case[0])
def test_awkward_data_gives_finite_scores(learner, case):
    _, X, Y = case
    scores, predictions = base.scores_and_predictions(learner.fit(X, Y), X)
    assert scores.shape == Y.shape
    assert np.isfinite(scores).all()
    assert predictions is None or (predictions == learner.predict(X)).all()


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [{}, {"d": 300, "density": 0.012}], ids=["full", "thin"])
def test_the_form_of_the_input_changes_no_digit(learner, sizes):
    X, Y = problem(**sizes)
    expected = learner.fit(X, Y).decision_function(X[:20])
    for features, labels in [
        (X, Y),
        (sparse.csr_matrix(X), np.where(Y, 1, -1)),
        (sparse.csc_array(X), sparse.csr_matrix(Y)),
        (X.tolist(), Y.astype(np.uint8)),
    ]:
        scores = learner.fit(features, labels).decision_function(features[:20])
        # Another base gets the features in the form given.
        slack = 0 if getattr(learner, "estimator", None) is None else 1e-12
        np.testing.assert_allclose(scores, expected, rtol=0, atol=slack)


def test_the_sparse_code_agrees_with_the_dense_code(learner, monkeypatch):
    if learner._form is sparse.csr_matrix:
        pytest.skip("it has only sparse code")
    X, Y = problem(d=12, density=0.5)
    tolerance = 2e-3 if hasattr(learner, "estimator") else 1e-7  # where a solver stops

    def scores(fit_form, test_form):
        monkeypatch.setattr(learner, "_form", fit_form)
        learner.fit(X[:45], Y[:45])
        monkeypatch.setattr(learner, "_form", test_form)
        return learner.decision_function(X[45:])

    # Every pairing, since a test batch may be thinner or fuller than the training data.
    from_dense, from_sparse = (
        scores(np.array, np.array),
        scores(sparse.csr_matrix, sparse.csr_matrix),
    )
    np.testing.assert_allclose(scores(np.array, sparse.csr_matrix), from_dense, atol=tolerance)
    np.testing.assert_allclose(scores(sparse.csr_matrix, np.array), from_sparse, atol=tolerance)
    if isinstance(learner, learners.Blend | learners.Forest):  # each form grows other trees
        assert np.corrcoef(from_sparse.ravel(), from_dense.ravel())[0, 1] > 0.75
    else:
        np.testing.assert_allclose(from_sparse, from_dense, atol=tolerance)


def test_the_callers_data_is_neither_changed_nor_kept(learner):
    X, Y = problem()
    features, labels = X.copy(), Y.copy()
    expected = learner.fit(features, labels).decision_function(X)
    assert (features == X).all() and (labels == Y).all()
    features[:], labels[:] = 0, False
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(learner)).decision_function(X), expected
    )


def test_it_works_in_a_pipeline_and_learns_something(learner):
    X, Y = problem(150)
    score = cross_val_score(make_pipeline(StandardScaler(), learner), X, Y, cv=3).mean()
    floor = cross_val_score(learners.Prior(), X, Y, cv=3).mean()
    assert score == floor if isinstance(learner, learners.Prior) else score > floor


def test_grid_search_takes_scikit_learns_scorers():
    search = GridSearchCV(
        learners.InsDif(), {"n_medoids": np.array([1, 20])}, scoring="roc_auc", cv=3
    )
    assert search.fit(*problem(150)).best_params_ == {"n_medoids": 20}


def test_misuse_is_refused(learner):
    X, Y = problem()
    with pytest.raises(NotFittedError):
        learner.decision_function(X)
    with pytest.raises(InputError, match="all 0/1"):
        learner.fit(X, 2 * Y)
    with pytest.raises(ValueError, match="features"):
        learner.fit(X, Y).decision_function(X[:, 1:])
    assert set(learner.get_params(deep=False)) == set(parameters_of(type(learner)))
    for name, value in learner.get_params(deep=False).items():
        with pytest.raises(InputError, match=f"{name} must be"):
            learner.set_params(**{name: "nonsense"}).fit(X, Y)
        learner.set_params(**{name: value})


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", LEARNERS)
def test_scikit_learns_checks(name, monkeypatch):
    monkeypatch.setattr("insdif_cli.learners.camel._MOST_ADMM_ROUNDS", 20)
    model = made(*VARIANTS[name])
    results = check_estimator(model, on_fail=None, on_skip=None)
    failed = {each["check_name"] for each in results if each["status"] == "failed"}
    if hasattr(model, "predict_proba") or name in ELSEWHERE_THAN_ZERO:
        failed.discard("check_classifier_multioutput")
    assert failed <= SINGLE_LABEL_CHECKS | (TRANSDUCTIVE_CHECKS if name == "cnmf" else set())
    assert sum(each["status"] == "passed" for each in results) >= 38


@pytest.mark.parametrize(
    ("model", "way_out"),
    [
        (learners.RankSVM(), "fewer examples"),
        (learners.InsDif(ratio=1), "n_medoids"),
        (learners.InsDif(bags="neighbours"), "prototypes"),
        (learners.KernelRidge(), "max_centres"),
        (learners.CNMF(), "minmax"),
    ],
)
def test_a_matrix_too_large_for_memory_is_announced(model, way_out, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 1 << 20)
    X, Y = problem(2000, d=200)
    with pytest.raises(MemoryError, match=f"GiB is free.*{way_out}"):
        model.fit(X, Y).decision_function(X)


@pytest.mark.slow
def test_compiled_code_runs_where_no_cache_can_be_kept():
    # With this locator alone Numba finds no folder, as on a read-only install with no home.
    env = {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    code = """
        from insdif_cli.learners._core.compiled import compiled

        @compiled
        def doubled(number):
            return 2 * number

        print(doubled(21), doubled.stats.cache_path)
    """
    command = [sys.executable, write("kernel.py", code)]
    assert subprocess.check_output(command, env=os.environ | env).split() == [b"42", b"None"]
