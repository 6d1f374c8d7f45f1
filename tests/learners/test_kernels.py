"""The compiled and threaded routines, each against a slow and obvious one."""

import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.svm import SVC
from threadpoolctl import threadpool_info

from insdif_cli import learners
from insdif_cli.learners import blend, ridge
from insdif_cli.learners._boosting import stumps
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.sparse_product import times_each
from insdif_cli.learners._geometry import linear_algebra, medoids
from insdif_cli.learners._geometry.distances import Points, fill_symmetric
from tests import literal
from tests.helpers import oof_scores, problem

pytestmark = [
    pytest.mark.filterwarnings("ignore:BSVM predicts"),
    pytest.mark.usefixtures("small_blend"),
]
seeds = st.integers(0, 10**6)


@given(seeds, st.sampled_from([1, 7, 600]), st.integers(1, 20), st.sampled_from([1, 3]))
@settings(max_examples=12)
def test_routines_in_place_give_numpys_product_solution_and_inverse(seed, size, width, cores):
    rows = np.random.default_rng(seed).normal(size=(width, size))
    expected, matrix = rows.T @ rows + np.eye(size), np.eye(size, order="F")
    inverse = np.linalg.inv(expected)
    with threads.using(cores):
        linear_algebra.add_gram(matrix, rows)
        np.testing.assert_allclose(np.tril(matrix), np.tril(expected), atol=1e-12)
        factor = linear_algebra.cholesky(matrix)
        np.testing.assert_allclose(
            linear_algebra.solve(factor, rows.T), inverse @ rows.T, atol=1e-9
        )
        forms = linear_algebra.quadratic_forms(linear_algebra.invert(factor), rows)
        np.testing.assert_allclose(forms, (rows @ inverse @ rows.T).diagonal())
        assert np.shares_memory(factor, matrix)
        assert linear_algebra.cholesky(np.asfortranarray(expected - 1e5 * np.eye(size))) is None


@given(seeds, st.integers(1, 150), st.integers(1, 40), st.sampled_from([0, 0.1, 1]))
def test_products_that_skip_zeros_equal_the_plain_one(seed, size, width, density):
    rng = np.random.default_rng(seed)
    full = rng.normal(size=(size, size))
    thin = rng.normal(size=(width, size)) * (rng.random((width, size)) < density)
    np.testing.assert_allclose(times_each(sparse.csr_matrix(thin), full), full @ thin.T, atol=1e-11)


@given(seeds, st.sampled_from([np.asarray, sparse.csr_matrix]))
def test_sums_within_groups_equal_those_of_all_distances(seed, form):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 2, 3, 5, 8, 9, 20, 270], rng.integers(1, 9))
    X, members = problem(sizes.sum(), d=5, density=0.5)[0], rng.permutation(sizes.sum())
    expected = [cdist(X[own], X[own]).sum(axis=1) for own in np.split(members, sizes.cumsum()[:-1])]
    found = medoids.sums_within_groups(Points(form(X)), members, sizes.cumsum() - sizes)
    np.testing.assert_allclose(found, np.concatenate(expected), rtol=1e-10)


@given(seeds)
def test_equal_members_are_at_no_distance_however_far_from_the_origin(seed):
    X = np.repeat(1e6 + problem(8, d=7, seed=seed)[0][:2], [1, 20], axis=0)
    sums = medoids.sums_within_groups(Points(X), np.arange(21), np.array([0]))
    np.testing.assert_allclose(sums[1:], np.linalg.norm(X[0] - X[1]), rtol=1e-14)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_a_symmetric_matrix_is_filled_on_both_sides(form):
    X, matrix = problem(600, density=0.5)[0], np.empty((600, 600))
    fill_symmetric(matrix, Points(form(X)), Points.distances, mirror=True)
    np.testing.assert_allclose(matrix, cdist(X, X), atol=1e-10)


@given(seeds, st.integers(8, 90), st.sampled_from([0.01, 1, 30]), st.sampled_from([0, 6]))
def test_bsvm_reaches_libsvms_optimum(seed, n, C, decimals):
    X, Y = problem(n, q=1, seed=seed)
    X, Y[:2, 0] = X.round(decimals), [True, False]
    ours = learners.BSVM(C, tol=1e-7).fit(X, Y)
    theirs = SVC(kernel="linear", C=C, tol=1e-7).fit(X, Y[:, 0])
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=2e-3)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=2e-3)


@pytest.mark.parametrize("scale", [2.0**-100, 2.0**100])
def test_bsvm_takes_features_beyond_single_precision(scale):
    X, Y = problem()
    scores = [learners.BSVM().fit(s * X, Y).decision_function(s * X) for s in (scale, 1)]
    np.testing.assert_allclose(*scores)


def test_the_stump_search_does_not_depend_on_its_work_space(monkeypatch):
    X, Y = problem(150, d=12, q=19, density=0.6)
    monkeypatch.setattr(stumps, "_RUNS", 1)
    _, expected = literal.boost(X, Y, 3, 0.5 / Y.size, alternating=False)
    scores = learners.BoosTexter(rounds=3).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(scores, expected, atol=1e-8)


@pytest.mark.parametrize("count", [500, 3500, 9500])
def test_long_runs_of_thresholds_hide_no_better_stump(count):
    X, Y = problem(count, d=2, q=11)
    X = np.abs(X) + 1  # one tail of every example
    scores = learners.BoosTexter(rounds=40).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(
        scores, literal.boostexter_by_cumulative_sums(X, Y, X, 40), atol=1e-8
    )


def test_ridge_takes_equal_centres_and_samples_on_them(monkeypatch):
    X, Y = problem(200, d=2)
    X = X.round()  # far fewer distinct rows than centres, so nothing is approximated
    few = learners.KernelRidge([0.3], max_centres=150, random_state=0).fit(X, Y)
    centres = np.unique(few.centre_rows_ + few.centre_, axis=0)
    expected = literal.ridge(X, Y, X, 0.3, bandwidth=few.bandwidth_, centres=centres)
    np.testing.assert_allclose(few.decision_function(X), expected, atol=1e-6)
    monkeypatch.setattr(ridge, "_SAMPLE", 50)
    sampled = learners.KernelRidge([0.3], max_centres=150, solver="sampled", random_state=0)
    np.testing.assert_allclose(oof_scores(sampled, X, Y), oof_scores(few, X, Y))


def test_ridges_leverages_in_single_precision_agree_with_those_in_double(monkeypatch):
    X, Y = problem(400, d=8)
    monkeypatch.setattr(ridge, "_SAMPLE", 50)
    exact, sampled = (
        oof_scores(learners.KernelRidge([0.01], max_centres=150, solver=each, random_state=0), X, Y)
        for each in ("exact", "sampled")
    )
    assert 0 < np.abs(sampled - exact).max() < 1e-4


def test_blas_gets_no_more_threads_than_there_are_cores(monkeypatch):
    monkeypatch.setattr(threads, "_cores", lambda: 1)
    with threads.using(3), threads.in_blas():
        assert {each["num_threads"] for each in threadpool_info()} == {1}


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    [
        learners.InsDif(0.5, random_state=0),
        learners.KernelRidge([0.1]),
        learners.KernelRidge([0.1], max_centres=600, random_state=0),
        learners.Forest(10, n_components=2, random_state=0),
        learners.Blend(random_state=0),
        learners.MLkNN(),
        learners.BSVM(),
    ],
    ids=repr,
)
@pytest.mark.parametrize("sizes", [{"d": 4}, {"d": 500, "density": 0.01}], ids=["dense", "sparse"])
def test_the_number_of_threads_changes_scores_only_by_rounding(model, sizes):
    X, Y = problem(1100, q=3, **sizes)
    alone = model.fit(X, Y).decision_function(X)
    with threads.using(3):
        np.testing.assert_allclose(model.fit(X, Y).decision_function(X), alone, atol=1e-4)


def test_threads_share_the_work_in_order_and_pass_on_an_error():
    both = threading.Barrier(2, timeout=60)
    with threads.using(2):
        assert list(threads.mapped(lambda n: (both.wait(), n)[1], range(20))) == list(range(20))
        assert list(threads.mapped(lambda _: threads.count(), "ab")) == [1, 1]
        with pytest.raises(ZeroDivisionError):
            threads.for_each(lambda n: 1 / n, range(-9, 9))


@pytest.mark.parametrize(
    ("model", "limit"),
    [
        (learners.ClassifierChain(), 5000),
        (learners.EnsembleOfChains(), 5000),
        (learners.CNMF(), 5000),
        (learners.RankSVM(), 5000),
        (learners.RankSVM(solver="frank-wolfe"), 500),
        (learners.InsDif(distance="average"), 500),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("error")
def test_a_quadratic_learner_warns_of_many_labels(model, limit):
    with pytest.raises(UserWarning, match=f"so with {limit + 1:,} it may take very long"):
        model.fit(*problem(10, q=limit + 1))


def test_a_forest_on_a_share_of_the_examples_holds_out_the_rest():
    X, Y = problem(200)
    model = learners.Forest(1, max_samples=0.1, random_state=0)
    out_of_bag = oof_scores(model, X, Y)
    drawn = np.unique(model.leaf_rows_.indices)
    assert 15 <= len(drawn) <= 20
    rest = np.setdiff1d(np.arange(200), drawn)
    np.testing.assert_allclose(out_of_bag[rest], model.decision_function(X[rest]))


@pytest.mark.slow
def test_blends_second_stage_is_half_of_its_score_and_sets_no_threshold(monkeypatch):
    X, Y = problem(300, d=40, q=12, density=0.1)
    monkeypatch.setattr(blend, "_AXES", 5)
    monkeypatch.setattr(blend, "_WIDE", 39)
    both, first = learners.Blend(random_state=0), learners.Blend(random_state=0)
    with_stage = oof_scores(both, X[:200], Y[:200])
    monkeypatch.setattr(learners.Blend, "_fit_second_stage", lambda *_: None)
    without = oof_scores(first, X[:200], Y[:200])
    assert both.weights_.tolist() == [*first.weights_ / 2, 0.5]
    assert (with_stage == without).all()

    held_out, scores = (s.clip(0) for s in (without, first.decision_function(X[200:])))
    axes = np.linalg.svd(held_out - held_out.mean(axis=0))[2][:5].T
    second = learners.KernelRidge(blend._PENALTIES).fit(held_out @ axes, Y[:200])
    expected = (
        first.decision_function(X[200:]) / 2 + (second.decision_function(scores @ axes) + 1) / 4
    )
    np.testing.assert_allclose(both.decision_function(X[200:]), expected, atol=1e-4)
