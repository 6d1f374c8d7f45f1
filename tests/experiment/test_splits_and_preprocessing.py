import numpy as np
import pytest
from scipy import sparse
from sklearn import preprocessing as theirs
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from insdif_cli.arrays import dense
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.splits import k_folds
from insdif_cli.experiment.storage.run import as_ranges
from insdif_cli.model.features.numbers import Numbers
from tests.helpers import problem


def folds(labels, *arguments, **options):
    splits = k_folds(*arguments, **options)(Examples(Inputs(labels), labels))
    assert all(sorted([*each.train, *each.test]) == list(range(len(labels))) for each in splits)
    return [split.test for split in splits]


@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("n_labels", [1, 4])
def test_each_repeat_partitions_the_rows_by_its_seed(stratified, n_labels):
    labels = problem(53, q=n_labels)[1]
    tests, again, other = (
        [test.tolist() for test in folds(labels, 5, seed, 2, stratified)] for seed in (0, 0, 1)
    )
    assert tests == again != other and tests[:5] != tests[5:]
    for repeat in (tests[:5], tests[5:]):
        assert sorted(row for test in repeat for row in test) == list(range(53))


def test_stratifying_spreads_a_rare_label():
    labels = np.c_[problem(200)[1], np.arange(200) < 10]
    assert [labels[test, -1].sum() for test in folds(labels, 10, 0, stratified=True)] == [1] * 10


def test_rows_as_ranges():
    assert as_ranges(np.array([0, 1, 2, 7, 9, 10])) == "0-2,7,9-10"


@pytest.mark.parametrize(
    ("scale", "form", "scaler"),
    [
        ("none", np.array, None),
        ("minmax", np.array, theirs.MinMaxScaler()),
        ("standard", np.array, theirs.StandardScaler()),
        ("l2", np.array, theirs.Normalizer()),
        ("none", sparse.csr_matrix, None),
        ("minmax", sparse.csr_matrix, theirs.MaxAbsScaler()),
        ("standard", sparse.csr_matrix, theirs.StandardScaler(with_mean=False)),
        ("l2", sparse.csr_matrix, theirs.Normalizer()),
    ],
)
def test_preprocessing_equals_scikit_learns(scale, form, scaler):
    X = problem(density=0.6)[0]
    X[::7, 0], X[:40, 1], X[:, 2], X[50, 3] = np.nan, np.nan, 4, np.nan
    pipeline = make_pipeline(SimpleImputer(keep_empty_features=True), scaler or "passthrough")
    test = form(X[40:])
    result = Numbers.fit(form(X[:40]), scale).transform(test)
    np.testing.assert_allclose(dense(result), pipeline.fit(X[:40]).transform(X[40:]), atol=1e-12)
    assert sparse.issparse(result) == sparse.issparse(test)
    np.testing.assert_array_equal(dense(test), X[40:])
