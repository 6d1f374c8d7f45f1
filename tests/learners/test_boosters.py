import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from insdif_cli.learners import ADTBoostMH, BoosTexter
from tests import literal
from tests.helpers import problem


@st.composite
def problems(draw):
    """Long enough for several runs of thresholds, with zeros, negatives, ties and twin features."""
    X, Y = problem(
        n=draw(st.integers(20, 120)),
        d=3,
        q=draw(st.sampled_from([1, 3, 8, 11, 17])),
        seed=draw(st.integers(0, 10**6)),
        density=draw(st.sampled_from([0.3, 1.0])),
    )
    X = X.round(draw(st.sampled_from([0, 1, 6])))
    return np.c_[np.ones(len(X)), X, -X[:, 0], np.abs(X[:, 1]) + 1, -np.abs(X[:, 2])], Y


@pytest.mark.slow
@given(problems())
def test_boostexter_equals_brute_force(case):
    X, Y = case
    model = BoosTexter(rounds=5).fit(sparse.csr_matrix(X), Y)
    rules, scores = literal.boost(X, Y, 5, 0.5 / Y.size, alternating=False)
    assert model.features_.tolist() == [feature for _, feature, _ in rules]
    assert model.thresholds_ == pytest.approx([threshold for *_, threshold in rules])
    np.testing.assert_allclose(model.decision_function(X), scores, atol=1e-8)


@pytest.mark.slow
@given(problems())
def test_adtboost_equals_brute_force(case):
    X, Y = case
    model = ADTBoostMH(rounds=4).fit(X, Y)
    rules, scores = literal.boost(X, Y, 4, 1 / len(X), alternating=True)
    found = np.c_[model.parents_, model.features_, model.thresholds_]
    np.testing.assert_allclose(found, rules, atol=1e-12)
    np.testing.assert_allclose(model.decision_function(X), scores, atol=1e-8)


@pytest.mark.parametrize("booster", [ADTBoostMH, BoosTexter])
def test_the_exponential_loss_never_rises(booster):
    X, Y = problem(200, q=6)
    scores = (booster(rounds=rounds).fit(X, Y).decision_function(X) for rounds in range(1, 25))
    losses = [np.exp(-np.where(Y, 1, -1) * each).mean() for each in scores]
    assert (np.diff([1, *losses]) < 0).all()


@pytest.mark.parametrize("booster", [ADTBoostMH, BoosTexter])
def test_constant_features_leave_the_prior(booster):
    Y = np.arange(100)[:, None] < [10, 50, 80]
    scores = booster(rounds=20).fit(np.ones((100, 2)), Y).decision_function([[0, 5]])
    assert 1 / (1 + np.exp(-2 * scores[0])) == pytest.approx([0.1, 0.5, 0.8], abs=0.03)


def test_a_threshold_fits_between_neighbouring_floats():
    low = np.nextafter(1.0, 2)
    X, Y = np.array([[low], [np.nextafter(low, 2)]]), np.array([[0], [1]])
    assert (BoosTexter(rounds=1).fit(X, Y).predict(X) == Y).all()


def test_boostexter_matches_icsiboost(shared):
    case = json.loads((shared / "reference-outputs/small.json").read_text())
    model = BoosTexter(rounds=20).fit(case["train_features"], case["train_labels"])
    scores = model.decision_function(case["test_features"])
    np.testing.assert_allclose(scores, case["boostexter_scores"], rtol=0, atol=1e-6)
