import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as theirs

from insdif_cli import InputError, metrics
from insdif_cli.metrics.outputs import rankable

RANKING = [metrics.one_error, metrics.coverage, metrics.ranking_loss, metrics.average_precision]


@st.composite
def labels_and_scores(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(1, 12)), draw(st.integers(2, 7))
    labels = rng.random(shape) < 0.4
    labels[0, :2] = True, False
    return labels, rng.integers(0, draw(st.sampled_from([1, 3, 1000])), shape) / 7  # many ties


def by_loops(labels, scores):
    rows = []
    for y, f in zip(labels, scores, strict=True):
        true, false = f[y], f[~y]
        if len(true) and len(false):
            rows.append(
                [
                    max(false) >= max(true),
                    max(sum(f >= p) for p in true) - 1,
                    np.mean([p <= q for p in true for q in false]),
                    np.mean([sum(true >= p) / sum(f >= p) for p in true]),
                ]
            )
    return np.mean(rows, axis=0)


@given(labels_and_scores())
def test_ranking_metrics_equal_naive_loops(case):
    assert [metric(*case) for metric in RANKING] == pytest.approx(by_loops(*case))


@given(labels_and_scores())
def test_metrics_equal_scikit_learns(case):
    labels, scores = (part[rankable(case[0])] for part in case)
    assert metrics.coverage(*case) == pytest.approx(theirs.coverage_error(labels, scores) - 1)
    assert metrics.ranking_loss(*case) == pytest.approx(theirs.label_ranking_loss(labels, scores))
    expected = theirs.label_ranking_average_precision_score(labels, scores)
    assert metrics.average_precision(*case) == pytest.approx(expected)
    assert metrics.hamming_loss(labels, scores > 0.2) == theirs.hamming_loss(labels, scores > 0.2)


@given(labels_and_scores())
def test_neither_the_order_nor_the_coding_of_labels_matters(case):
    labels, scores = case
    for metric in RANKING:
        expected = pytest.approx(metric(labels, scores))
        assert metric(labels[:, ::-1], scores[:, ::-1]) == expected
        assert metric(np.where(labels, 1, -1), scores) == expected
        assert metric(sparse.csr_matrix(labels.astype(int)), scores.tolist()) == expected


@pytest.mark.parametrize(
    ("labels", "scores", "message"),
    [
        ([[1, 0]], [[0.1, np.nan]], "finite"),
        ([[1, 0]], [[0.1, 0.2, 0.3]], "shape"),
        ([[1, 0, -1]], [[1, 2, 3]], "all 0/1 or all -1/"),
        ([1, 0], [1, 2], "examples x labels"),
        ([[1, 1], [0, 0]], [[1, 2], [1, 2]], "Nothing to rank"),
    ],
)
@pytest.mark.parametrize("metric", RANKING)
def test_bad_input_is_refused(metric, labels, scores, message):
    with pytest.raises(InputError, match=message):
        metric(labels, scores)
