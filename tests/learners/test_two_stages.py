"""INSDIF's stages as estimators, and the readings of Rank-SVM and CNMF."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from insdif_cli import InputError
from insdif_cli.learners import CNMF, InsDif, InstanceDifferentiation, RankSVM, TwoLevelMIML
from tests.helpers import problem


def ragged(count=30):
    rng = np.random.default_rng(0)
    bags = [rng.normal(size=(size, 3)) for size in rng.integers(1, 7, count)]
    return bags, np.array([bag.max(axis=0) > 0.8 for bag in bags])


@pytest.mark.parametrize("distance", ["hausdorff", "average"])
@pytest.mark.parametrize("bags", ["prototypes", "neighbours"])
def test_in_a_pipeline_they_equal_insdif(bags, distance):
    X, Y = problem(n=80)
    stages = InstanceDifferentiation(bags), TwoLevelMIML(distance=distance, random_state=0)
    pipeline = make_pipeline(*stages).fit(sparse.csr_matrix(X[:60]), Y[:60])
    whole = InsDif(bags=bags, distance=distance, random_state=0).fit(X[:60], Y[:60])
    assert pipeline.decision_function(X[60:]) == pytest.approx(whole.decision_function(X[60:]))
    assert np.array_equal(pipeline.predict(X[60:]), whole.predict(X[60:]))


@pytest.mark.parametrize("distance", ["hausdorff", "average"])
def test_bags_of_any_sizes_get_the_scores_of_the_definition(distance):
    def between(one, other):
        gaps = cdist(one, other)
        there, back = gaps.min(axis=1), gaps.min(axis=0)
        return max(*there, *back) if distance == "hausdorff" else (there.mean() + back.mean()) / 2

    bags, Y = ragged()
    learner = TwoLevelMIML(distance=distance, random_state=0).fit(bags, Y)
    phi = np.array([[between(bag, bags[at]) for at in learner.medoid_indices_] for bag in bags])
    expected = phi @ np.linalg.lstsq(phi, 2.0 * Y - 1)[0]
    assert learner.decision_function(bags) == pytest.approx(expected)
    assert cross_val_score(learner, bags, Y, cv=2).min() > 0.5


@pytest.mark.parametrize(
    ("bag", "message"),
    [
        (np.ones(3), r"Bag 4 has the shape \(3,\)"),
        (np.ones((2, 4)), "Bag 4 has 4 features, and not 3"),
        (np.ones((0, 3)), "Bag 4: Found array with 0 sample"),
        (np.full((1, 3), np.nan), "Bag 4: Input contains NaN"),
    ],
)
def test_a_wrong_bag_is_named(bag, message):
    bags, Y = ragged()
    bags[4] = bag
    with pytest.raises(InputError, match=message):
        TwoLevelMIML().fit(bags, Y)


def test_more_rounds_take_the_solver_of_2007_nearer_the_optimum():
    X, Y = problem()
    fits = [RankSVM(kernel="rbf", solver="frank-wolfe", rounds=n).fit(X, Y) for n in (3, 30)]
    assert [fit.n_iter_ for fit in fits] == [3, 30] and fits[0].duality_gap_ > fits[1].duality_gap_


def test_cnmfs_centred_similarity_is_the_cosine_around_the_training_mean():
    X, Y = problem()
    ours = CNMF(similarity="centred").fit(X[:40] + 9, Y[:40]).decision_function(X[40:] + 9)
    X = X - X[:40].mean(axis=0)
    assert ours == pytest.approx(CNMF().fit(X[:40], Y[:40]).decision_function(X[40:]))


def test_only_cnmfs_random_start_depends_on_the_seed():
    X, Y = problem()
    for start in ("frequencies", "random"):
        fits = (CNMF(start=start, random_state=seed).fit(X, Y) for seed in (0, 1))
        first, second = (fit.decision_function(X) for fit in fits)
        assert np.array_equal(first, second) == (start == "frequencies")
