import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as theirs

from insdif_cli import InputError, metrics
from insdif_cli.metrics.definition import measure, stored_metrics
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


@st.composite
def awkward(draw):
    """With ties, examples that have no label or all, and labels that never occur."""
    labels, scores = draw(labels_and_scores())
    rows = np.zeros((2, labels.shape[1]), bool)
    rows[1] = draw(st.booleans())
    labels, scores = np.vstack([labels, rows]), np.vstack([scores, scores[:1], scores[-1:]])
    return np.c_[labels, np.zeros(len(labels), bool)], np.c_[
        scores, scores[:, 0] * draw(st.booleans())
    ]


@pytest.mark.slow
@given(awkward())
def test_set_metrics_equal_scikit_learns(case):
    pair = case[0], case[1] > 0.2
    expected = {
        "subset_accuracy": theirs.accuracy_score(*pair),
        "jaccard": theirs.jaccard_score(*pair, average="samples", zero_division=1),
        "example_f1": theirs.f1_score(*pair, average="samples", zero_division=1),
    }
    for average in ("micro", "macro"):
        for name in ("f1", "precision", "recall"):
            score = getattr(theirs, f"{name}_score")
            expected[f"{average}_{name}"] = score(*pair, average=average, zero_division=0)
    assert {name: getattr(metrics, name)(*pair) for name in expected} == pytest.approx(expected)


@pytest.mark.slow
@given(awkward())
def test_curve_metrics_equal_scikit_learns(case):
    labels, scores = case
    both = labels.any(axis=0) & ~labels.all(axis=0)
    for name, score in [("auc", theirs.roc_auc_score), ("auprc", theirs.average_precision_score)]:
        pooled = score(labels.ravel(), scores.ravel())
        each = [score(labels[:, at], scores[:, at]) for at in np.flatnonzero(both)]
        assert getattr(metrics, f"micro_{name}")(*case) == pytest.approx(pooled)
        assert getattr(metrics, f"macro_{name}")(*case) == pytest.approx(np.mean(each))
    assert measure(["macro_auc"], *case, None)["n_one_class_labels"] == (~both).sum()


@given(awkward(), st.integers(1, 9))
def test_top_k_metrics_equal_scikit_learns_once_ties_are_broken_against_the_learner(case, k):
    labels, scores = case
    scores = scores - 1e-3 * labels + 1e-6 * np.arange(labels.shape[1])
    top = np.take_along_axis(labels, np.argsort(-scores, axis=1), axis=1)[:, :k]
    assert metrics.precision_at(*case, k) == pytest.approx(top.sum(axis=1).mean() / k)
    has_label = labels.any(axis=1)
    ndcg = theirs.ndcg_score(labels[has_label], scores[has_label], k=k)
    assert metrics.ndcg_at(*case, k=k) == pytest.approx(ndcg)
    assert metrics.normalized_coverage(*case) == pytest.approx(
        metrics.coverage(*case) / labels.shape[1]
    )


def test_an_undefined_metric_affects_no_other():
    values = measure(stored_metrics(), [[1, 1]], [[0.3, 0.2]], [[1, 0]])
    undefined = {name for name in stored_metrics() if values[name] is None}
    assert {"coverage", "micro_auc", "macro_auprc"} < undefined and len(undefined) == 9
    assert (values["precision_at_1"], values["macro_f1"], values["n_unpredicted_labels"]) == (
        1,
        0.5,
        1,
    )
    with pytest.raises(InputError, match="k must be"):
        metrics.precision_at([[1, 0]], [[1, 0]], 0)
