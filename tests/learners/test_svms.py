import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog, minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from insdif_cli import InputError
from insdif_cli.learners import BSVM, RankSVM, bsvm
from insdif_cli.learners._core.example_thresholds import best_thresholds
from insdif_cli.learners._svm.circulation import Circulation
from tests import literal
from tests.helpers import problem
from tests.literal import dual_problem


@pytest.mark.parametrize("room_for_gram", [True, False])
def test_bsvm_equals_an_svc_per_label(room_for_gram, monkeypatch):
    if not room_for_gram:
        monkeypatch.setattr(bsvm, "_LARGEST_GRAM", 0)
    X, Y = problem(120)
    C = 1 / np.linalg.norm(X[:100], axis=1).mean() ** 2
    expected = [
        SVC(kernel="linear", C=C).fit(X[:100], y).decision_function(X[100:]) for y in Y[:100].T
    ]
    scores = BSVM().fit(X[:100], Y[:100]).decision_function(X[100:])
    np.testing.assert_allclose(scores.T, expected, atol=1e-6)


def test_bsvm_label_sets():
    X, Y = problem(100)
    model = BSVM(top_label=False).fit(X, Y)
    scores, plain = model.decision_function(X), model.predict(X)
    empty = ~plain.any(axis=1)
    assert empty.any() and (plain == (scores > 0)).all()
    plain[empty, scores[empty].argmax(axis=1)] = True
    assert (BSVM().fit(X, Y).predict(X) == plain).all()
    constant = np.tile([False, True], (100, 1))
    assert (BSVM().fit(X, constant).decision_function(X) == [-1, 1]).all()


@pytest.mark.parametrize(
    "params",
    [
        {"kernel": "linear"},
        {"kernel": "rbf", "gamma": 0.3},
        {"kernel": "poly", "degree": 3, "gamma": 0.5, "coef0": 2},
        {"kernel": "poly", "degree": 8, "gamma": 1, "coef0": 1, "normalize": True},
    ],
)
def test_ranksvm_reaches_the_optimum_of_a_general_solver(params):
    X, Y = problem(14, d=3, seed=3)
    K = pairwise_kernels(X, metric=params["kernel"], filter_params=True, **params)
    K = 1 + (K / np.sqrt(np.outer(*[K.diagonal()] * 2)) if "normalize" in params else K)
    to_beta, hessian, limits = dual_problem(K, Y, C=2)
    optimum = minimize(
        lambda a: (a @ hessian @ a / 2 - a.sum(), hessian @ a - 1),
        0 * limits,
        jac=True,
        bounds=[(0, limit) for limit in limits],
        method="SLSQP",
        options={"ftol": 1e-14, "maxiter": 2000},
    )
    exact = RankSVM(C=2, tol=1e-9, max_iter=10**5, random_state=0, **params).fit(X, Y)
    np.testing.assert_allclose(exact.decision_function(X), K @ (to_beta @ optimum.x), atol=1e-3)

    rough = RankSVM(C=2, random_state=0, **params).fit(X, Y)
    f = rough.decision_function(X)
    margins = np.einsum("ila,il->a", to_beta, f)
    primal = np.vdot(rough.dual_coef_, f) / 2 + limits @ np.maximum(0, 1 - margins)
    assert -1e-9 <= (primal + optimum.fun) / primal <= rough.duality_gap_ + 1e-9 <= 0.01


def test_ranksvm_predicts_above_a_threshold_fitted_to_the_best_thresholds():
    X, Y = problem(80)
    model = RankSVM(kernel="linear", random_state=0).fit(X, Y)
    f = model.decision_function(X)
    thresholds = []
    for scores, truth in zip(f, Y, strict=True):
        rising = np.sort(scores)
        options = [rising[0] - 0.1, *(rising[1:] + rising[:-1]) / 2, rising[-1] + 0.1]
        thresholds.append(min(options, key=lambda threshold: ((scores > threshold) != truth).sum()))
    np.testing.assert_allclose(best_thresholds(f, Y), thresholds)
    design = np.c_[f, np.ones(80)]
    assert (
        model.predict(X) == (f > (design @ np.linalg.pinv(design, 1e-9) @ thresholds)[:, None])
    ).all()


def test_ranksvm_says_when_it_cannot_finish():
    X, Y = problem()
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        RankSVM(kernel="linear", max_iter=1).fit(X, Y)
    with pytest.raises(InputError, match=r"overflows.*scale: l2"):
        RankSVM().fit(X * 1e30, Y)


def test_bsvm_warns_where_examples_may_have_no_label(recwarn):
    X, Y = problem()
    BSVM().fit(X[Y.any(axis=1)], Y[Y.any(axis=1)]), BSVM(top_label=False).fit(X, Y)
    assert not recwarn
    with pytest.warns(UserWarning, match="top_label: false"):
        BSVM().fit(X, Y)


@pytest.mark.slow
@given(
    st.integers(0, 10**6),
    st.sampled_from([2, 3, 5, 8, 9, 19]),
    st.integers(1, 80) | st.just(600),
    st.sampled_from([0, 1, 9]),
)
def test_the_linear_program_reaches_linprogs_objective(seed, n_nodes, size, decimals):
    rng = np.random.default_rng(seed)
    tails = rng.integers(n_nodes - 1, size=size)  # nothing leaves the last node
    heads, limits = (tails + rng.integers(1, n_nodes, size)) % n_nodes, 1 / rng.integers(1, 5, size)
    A, program = (
        np.eye(n_nodes)[:, tails] - np.eye(n_nodes)[:, heads],
        Circulation(tails, heads, limits, n_nodes),
    )
    for scale in (None, 1, 1e15, 1e-3):  # each starts from the prices of the last
        costs = -np.ones(size) if scale is None else rng.normal(size=size).round(decimals)
        flows = program.greatest() if scale is None else program.cheapest(scale * costs)
        best = linprog(costs, A_eq=A, b_eq=np.zeros(n_nodes), bounds=np.c_[0 * limits, limits])
        assert costs @ flows == pytest.approx(best.fun, abs=1e-6)
        assert np.abs(A @ flows).max() < 1e-6 and (flows >= 0).all() and (flows <= limits).all()


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "degree"), [(0, 2), (1, 2), (2, 3), (3, 1)])
def test_the_solver_of_2007_equals_a_literal_one(seed, degree):
    X, Y = problem(22, d=3, seed=seed)
    X, Y = X / 2, np.c_[Y, np.zeros(22, bool)]  # a label with no positive example
    model = RankSVM(degree=degree, solver="frank-wolfe").fit(X[:16], Y[:16])
    K = (X @ X[:16].T + 1) ** degree
    beta, biases = literal.frank_wolfe(K[:16], Y[:16])
    np.testing.assert_allclose(model.decision_function(X), K @ beta + biases, atol=2e-3)
    assert 0 <= model.duality_gap_ < 1
