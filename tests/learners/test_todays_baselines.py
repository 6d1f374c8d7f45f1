import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from sklearn import multioutput
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeRegressor

from insdif_cli import InputError, learners, metrics
from insdif_cli.learners import blend, ridge
from insdif_cli.learners._reduction.logistic import fit_logistic
from tests import literal
from tests.helpers import oof_scores, problem

X, Y = problem(120, q=5)
TEST = problem(40, seed=1)[0]
EXACT = LogisticRegression(solver="newton-cholesky", tol=1e-10)


@pytest.mark.slow
@given(st.integers(0, 10**6), st.integers(2, 5), st.booleans(), st.sampled_from([0.1, 1, 100]))
def test_the_batched_solver_equals_scikit_learns(seed, n_classes, is_sparse, scale):
    rng = np.random.default_rng(seed)
    features = problem(50, d=6, seed=seed, density=0.5)[0] * [scale, 1, 1, 1, 1, 1]
    classes = np.array([rng.permutation(50) % count for count in (n_classes, 2, n_classes, 1)])
    widths, weights = np.array([6, 6, 3, 6]), rng.integers(1, 4, 50).astype(float)
    form = sparse.csr_matrix(features) if is_sparse else features
    *found, constant = fit_logistic(form, classes, widths, weights)
    assert len(constant) == 0
    for coef, target, width in zip(found, classes, widths, strict=False):
        model = EXACT.fit(features[:, :width], target, weights)
        theirs = model.decision_function(features[:, :width]).reshape(50, -1)
        ours = features @ coef[:, :-1].T + coef[:, -1]
        centre = (ours - theirs).mean() if len(coef) > 1 else 0  # softmax ignores a shift
        np.testing.assert_allclose(ours - centre, theirs, atol=0.03)
        assert not coef[:, width:-1].any()


@pytest.mark.parametrize(("base", "slack"), [(None, 5e-3), (EXACT, 1e-12)])
def test_br_and_cc_equal_scikit_learns(base, slack):
    each = multioutput.MultiOutputClassifier(EXACT).fit(X, Y).predict_proba(TEST)
    ours = learners.BinaryRelevance(base).fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(TEST), np.array(each)[:, :, 1].T, atol=slack)
    for order in (None, [3, 0, 4, 2, 1]):
        theirs = multioutput.ClassifierChain(EXACT, order=order).fit(X, Y)
        ours = learners.ClassifierChain(base, order=order).fit(X, Y)
        np.testing.assert_allclose(ours.predict_proba(TEST), theirs.predict_proba(TEST), atol=slack)
        assert (ours.predict(TEST) == theirs.predict(TEST)).all()


def chains_like_eccs(base):
    rng = np.random.RandomState(0)
    orders = [rng.permutation(5) for _ in range(4)]
    samples = [rng.choice(120, 120) for _ in orders]
    return [
        multioutput.ClassifierChain(base, order=order).fit(X[rows], Y[rows])
        for order, rows in zip(orders, samples, strict=True)
    ]


@pytest.mark.parametrize(("voting", "output"), [("soft", "predict_proba"), ("hard", "predict")])
def test_ecc_is_the_mean_of_chains_on_samples(voting, output):
    expected = np.mean([getattr(chain, output)(TEST) for chain in chains_like_eccs(EXACT)], axis=0)
    model = learners.EnsembleOfChains(EXACT, n_chains=4, voting=voting, random_state=0).fit(X, Y)
    np.testing.assert_allclose(model.decision_function(TEST), expected, atol=1e-9)
    assert (model.predict(TEST) == (expected >= 0.5)).all()
    default = model.set_params(estimator=None).fit(X, Y)
    assert np.isclose(default.decision_function(TEST), expected, atol=0.01).mean() > 0.98


@pytest.mark.parametrize("voting", ["soft", "hard"])
@pytest.mark.parametrize(("base", "agreement"), [(None, 0.98), (EXACT, 1)])
def test_rakel_is_the_mean_of_label_set_classifiers(base, agreement, voting):
    model = learners.RAkEL(base, voting=voting, random_state=0).fit(X, Y)
    assert len({*map(tuple, model.groups_)}) == 10
    members = np.full((10, 40, 5), np.nan)
    for own, group in zip(members, model.groups_, strict=True):
        sets, classes = np.unique(Y[:, group], axis=0, return_inverse=True)
        EXACT.fit(X, classes)
        own[:, group] = (
            EXACT.predict_proba(TEST) @ sets if voting == "soft" else sets[EXACT.predict(TEST)]
        )
    scores = model.decision_function(TEST)
    assert np.isclose(scores, np.nanmean(members, axis=0), atol=0.01).mean() >= agreement
    assert (model.predict(TEST) == (scores >= 0.5)).all()


@pytest.mark.parametrize("base", [LinearSVC(), SVC(), SVC(decision_function_shape="ovo")])
@pytest.mark.parametrize("ensemble", [learners.EnsembleOfChains, learners.RAkEL])
def test_margins_break_the_ties_of_votes_and_overturn_none(ensemble, base):
    soft, hard = (
        ensemble(base, voting=each, random_state=0).fit(X, Y) for each in ("soft", "hard")
    )
    scores, votes = soft.decision_function(TEST).ravel(), hard.decision_function(TEST).ravel()
    assert len(set(scores)) == len(scores) > 5 * len(set(votes))
    assert (np.diff(votes[scores.argsort()]) >= 0).all()
    assert (soft.predict(TEST) == hard.predict(TEST)).all()


@pytest.mark.parametrize("base", [None, LinearSVC()])
@pytest.mark.parametrize("ensemble", [learners.EnsembleOfChains, learners.RAkEL])
def test_an_ensemble_ranks_rare_labels_better_than_their_frequencies(ensemble, base):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(400, 6))
    labels = features @ rng.normal(size=(6, 10)) + 3 * rng.normal(size=(400, 10)) > 5

    def loss(model):
        scores = model.fit(features[:200], labels[:200]).decision_function(features[200:])
        return metrics.ranking_loss(labels[200:], scores)

    votes = loss(ensemble(base, voting="hard", random_state=0))
    assert loss(ensemble(base, random_state=0)) < loss(learners.Prior()) < votes


@pytest.mark.parametrize(("n_labels", "k"), [(1, 3), (2, 3), (7, 3), (20, 10)])
def test_rakels_groups_cover_every_label(n_labels, k):
    least = -(-n_labels // k)
    model = learners.RAkEL(k=k, n_groups=least, random_state=0).fit(*problem(30, q=n_labels))
    assert set(model.groups_.ravel()) == set(range(n_labels))
    with pytest.raises(InputError, match="at least 2"):
        learners.RAkEL(n_groups=1).fit(X, Y)


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        assert sparse.issparse(X)
        return self

    def predict(self, X):
        assert sparse.issparse(X)
        return np.zeros(X.shape[0], int)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


@pytest.mark.parametrize(
    "name", ["BinaryRelevance", "ClassifierChain", "EnsembleOfChains", "RAkEL"]
)
@pytest.mark.parametrize("base", [Spy(), GaussianNB(), SVC()])
def test_any_base_gets_sparse_data_if_it_can_and_constant_labels_rank_outside(name, base):
    labels, features = np.c_[Y, np.zeros(120, bool), np.ones(120, bool)], sparse.csr_matrix(X)
    model = getattr(learners, name)(base, random_state=0).fit(features, labels)
    scores = model.decision_function(features)
    assert (scores[:, -2] == scores.min(axis=1)).all() and (
        scores[:, -1] == scores.max(axis=1)
    ).all()
    assert (model.predict(features)[:, -2:] == [0, 1]).all()
    assert hasattr(model, "predict_proba") == (name[0] in "BC" and isinstance(base, GaussianNB))


def test_lift_is_an_svm_on_distances_to_each_labels_centres():
    model = learners.LIFT(random_state=0).fit(X, Y)
    for label, centres in enumerate(np.split(model.centres_, model.starts_[1:-1])):
        is_on = Y[:, label]
        assert len(centres) == 2 * np.ceil(min(is_on.sum(), (~is_on).sum()) / 10)
        for side, own in zip((X[is_on], X[~is_on]), np.split(centres, 2), strict=True):
            nearest = cdist(side, own).argmin(axis=1)  # k-means has stopped
            np.testing.assert_allclose(
                own, [side[nearest == at].mean(axis=0) for at in range(len(own))]
            )
        means = cdist(X, centres).mean(axis=0)
        machine = LinearSVC(dual=False).fit(cdist(X, centres) - means, is_on)
        expected = machine.decision_function(cdist(TEST, centres) - means)
        np.testing.assert_allclose(model.decision_function(TEST)[:, label], expected, atol=1e-3)


@pytest.mark.parametrize("n_components", [16, 2])
def test_the_forest_gives_the_mean_leaf_frequency_and_its_out_of_bag_scores(n_components):
    model = learners.Forest(20, min_samples_leaf=3, n_components=n_components, random_state=0).fit(
        X, Y
    )
    rng, both = np.random.RandomState(0), np.vstack([X, TEST])
    draws, frequencies = (
        [np.bincount(rng.randint(120, size=120), minlength=120) for _ in range(20)],
        [],
    )
    for weights in draws:
        targets = Y @ rng.normal(size=(5, 2)) if n_components == 2 else Y
        tree = DecisionTreeRegressor(
            max_features="sqrt",
            min_samples_leaf=3,
            min_impurity_decrease=1e-12,
            random_state=rng.randint(2**31),
        )
        leaves = tree.fit(X, targets, weights).apply(both)
        frequencies.append([np.average(Y, 0, weights * (leaves[:120] == leaf)) for leaf in leaves])
    np.testing.assert_allclose(
        model.decision_function(both), np.mean(frequencies, axis=0), atol=1e-11
    )
    out = np.array(draws)[:, :, None] == 0
    np.testing.assert_allclose(
        oof_scores(model, X, Y), np.mean(np.array(frequencies)[:, :120], 0, where=out), atol=1e-11
    )


def test_ridges_held_out_scores_are_those_of_leaving_one_out():
    model = learners.KernelRidge().fit(X, Y)
    fixed = {"alpha": model.alpha_, "bandwidth": model.bandwidth_}
    expected = literal.ridge(X[1:], Y[1:], X[:1], **fixed)
    np.testing.assert_allclose(oof_scores(model, X, Y)[:1], expected, atol=1e-7)


def test_the_sampled_solver_equals_the_exact_one(monkeypatch):
    monkeypatch.setattr(ridge, "_SAMPLE", 60)
    features = np.vstack([X[:110], X[:10]])  # with duplicates
    fast = learners.KernelRidge(solver="sampled", random_state=0).fit(features, Y)
    slow = learners.KernelRidge([fast.alpha_]).fit(features, Y)
    np.testing.assert_allclose(
        fast.decision_function(TEST), slow.decision_function(TEST), atol=1e-3
    )
    np.testing.assert_allclose(
        oof_scores(fast, features, Y), oof_scores(slow, features, Y), atol=1e-3
    )


@given(st.integers(0, 10**6))
def test_blends_weights_are_non_negative_least_squares(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(200) < 0.3
    columns = [truth * rng.normal() + rng.random(200) for _ in range(4)]
    expected = nnls(np.column_stack(columns), truth.astype(float))[0]
    np.testing.assert_allclose(blend._least_squares_weights(columns, truth), expected, atol=1e-6)


@pytest.mark.parametrize("sizes", [{}, {"d": 40, "density": 0.1}], ids=["dense", "sparse"])
def test_blend_weighs_its_members_by_scores_that_are_really_held_out(sizes):
    features, labels = problem(400, **sizes)
    model = learners.Blend(random_state=0).fit(features[:200], labels[:200])
    assert list(model.members_) == ["ridge", "view_ridge", "forest", "logistic"]
    inputs = dict(model._inputs(model._form(features[200:])))
    parts = [
        blend._on_unit_scale(m, m.decision_function(inputs[name]))
        for name, m in model.members_.items()
    ]
    scores = model.decision_function(features[200:])
    np.testing.assert_allclose(scores, np.tensordot(model.weights_, parts, 1))
    errors = [np.mean((each - labels[200:]) ** 2) for each in (scores, *parts)]
    assert errors[0] < 1.05 * min(errors[1:])
    noise = np.random.default_rng(0).random((200, 4)) < 0.5
    assert metrics.micro_auc(noise, oof_scores(model, features[:200], noise)) < 0.58


def test_blend_takes_centres_past_a_size_and_drops_logistic_past_a_label_count(monkeypatch):
    for name, value in [("_MOST_EXACT", 100), ("_CENTRES", 30), ("_MOST_LABELS_FOR_LOGISTIC", 4)]:
        monkeypatch.setattr(blend, name, value)
    model = learners.Blend(random_state=0).fit(X, Y)
    assert len(model.members_["ridge"].centre_rows_) == 30 and len(model.weights_) == 3
    assert model.score(X, Y) > 0.9
