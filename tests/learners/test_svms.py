import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from insdif_cli import InputError
from insdif_cli.learners import BSVM, RankSVM, bsvm
from insdif_cli.learners.ranksvm import best_cuts
from tests.helpers import problem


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


def dual_problem(K, Y, C):
    """The matrix from dual variables to beta, the dual's Hessian, and each variable's limit."""
    pairs = [
        (i, p, q) for i, y in enumerate(Y) for p in np.flatnonzero(y) for q in np.flatnonzero(~y)
    ]
    to_beta = np.zeros((*Y.shape, len(pairs)))
    for index, (i, p, q) in enumerate(pairs):
        to_beta[i, p, index], to_beta[i, q, index] = 1, -1
    limits = np.array([C / (Y[i].sum() * (~Y[i]).sum()) for i, *_ in pairs])
    return to_beta, np.einsum("ila,ij,jlb->ab", to_beta, K, to_beta, optimize=True), limits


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


def test_ranksvm_predicts_above_a_threshold_fitted_to_the_best_cuts():
    X, Y = problem(80)
    model = RankSVM(kernel="linear", random_state=0).fit(X, Y)
    f = model.decision_function(X)
    cuts = []
    for scores, truth in zip(f, Y, strict=True):
        rising = np.sort(scores)
        options = [rising[0] - 0.1, *(rising[1:] + rising[:-1]) / 2, rising[-1] + 0.1]
        cuts.append(min(options, key=lambda cut: ((scores > cut) != truth).sum()))
    np.testing.assert_allclose(best_cuts(f, Y), cuts)
    design = np.c_[f, np.ones(80)]
    assert (model.predict(X) == (f > (design @ np.linalg.pinv(design, 1e-9) @ cuts)[:, None])).all()


def test_ranksvm_says_when_it_cannot_finish():
    X, Y = problem()
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        RankSVM(kernel="linear", max_iter=1).fit(X, Y)
    with pytest.raises(InputError, match="overflows"):
        RankSVM().fit(X * 1e30, Y)
