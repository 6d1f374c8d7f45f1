"""Sparse labels and sparse scores from the reader to the output, and local_ridge."""

import hashlib
import io
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

import insdif_cli
from insdif_cli import InputError, Model, metrics
from insdif_cli.datasets import hashing
from insdif_cli.learners import ClassifierChain, LocalRidge
from insdif_cli.learners._core import threads
from insdif_cli.metrics.definition import measure, stored_metrics
from insdif_cli.model.decision import thresholds_by_rule
from tests.helpers import flat, problem, write

OPTIONS = {"text_column": "body", "tags_column": "tags"}
FLAGS = "--text-column=body", "--tags-column=tags"
X, Y = problem(90, d=60, density=0.15)


def articles(count=1200, seed=0):
    """Each has a subject, which its words give away, and two tags of its own."""
    rng = np.random.default_rng(seed)
    rows = []
    for row in range(count):
        subject = rng.integers(20)
        words = [f"w{subject}x{n}" for n in rng.integers(6, size=4)] + [f"n{rng.integers(99)}"]
        rows.append({"body": " ".join(words), "tags": f"s{subject};a{seed}x{row};b{seed}x{row}"})
    return pd.DataFrame(rows)


def literal(query, rows, k):
    unit = normalize(X[rows])
    cosines = unit @ normalize(query[None])[0]
    nearest = np.argsort(-cosines, stable=True)[:k]
    system = np.exp(unit[nearest] @ unit[nearest].T - 1) + np.eye(len(nearest))
    return np.linalg.solve(system, np.exp(cosines[nearest] - 1)) @ Y[rows][nearest]


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("k", [5, 120])
def test_it_is_ridge_on_each_rows_neighbours(k, count):
    with threads.using(2):
        scores = LocalRidge(k).fit(X[:70], Y[:70]).decision_function(X[70 : 70 + count])
    expected = [literal(query, np.arange(70), k) for query in X[70 : 70 + count]]
    np.testing.assert_allclose(scores.toarray(), expected, atol=1e-9)


@pytest.mark.parametrize("k", [5, 120])
def test_its_out_of_fold_scores_leave_the_group_out(k):
    groups, rows = np.arange(90) % 30, np.arange(0, 90, 7)
    scores = LocalRidge(k)._fit_for_oof_scores(X, Y, groups=groups)(rows)
    expected = [literal(X[row], np.flatnonzero(groups != groups[row]), k) for row in rows]
    np.testing.assert_allclose(scores.toarray(), expected, atol=1e-9)


def partial_scores(seed, with_every_true):
    rng = np.random.default_rng(seed)
    labels = rng.random((200, 12)) < 0.2
    values = (rng.normal(size=labels.shape) + 2 * labels).round(1) + 0.05
    is_kept = (rng.random(labels.shape) < 0.6) | (labels & with_every_true)
    return labels, sparse.csr_matrix(values * is_kept), np.where(is_kept, values, -99)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("with_every_true", [False, True])
def test_an_absent_label_ranks_last_and_no_metric_is_made_of_ties(seed, with_every_true):
    labels, scores, filled = partial_scores(seed, with_every_true)
    ours = measure(
        stored_metrics(), sparse.csr_matrix(labels), scores, sparse.csr_matrix(filled > 1)
    )
    expected = measure(stored_metrics(), labels, filled, filled > 1)
    in_full = ["coverage", "ranking_loss", "average_precision", "normalized_coverage"]
    in_full += [f"{kind}_{area}" for kind in ("micro", "macro") for area in ("auc", "auprc")]
    assert ours == pytest.approx(expected | dict.fromkeys([] if with_every_true else in_full))
    if not with_every_true:
        with pytest.raises(InputError, match="needs a full ranking"):
            metrics.average_precision(labels, scores)


def test_recall_at_k():
    labels, scores = [[1, 0, 1, 1], [0, 0, 0, 0], [0, 1, 0, 0]], [[4, 3, 2, 1]] * 3
    assert metrics.recall_at(labels, scores, 3) == pytest.approx((2 / 3 + 1) / 2)


@pytest.mark.parametrize("seed", range(3))
def test_sparse_scores_get_the_thresholds_of_dense_ones(seed):
    labels, scores, filled = partial_scores(seed, with_every_true=False)
    ours, expected = (thresholds_by_rule(labels, each, 0.8) for each in (scores, filled))
    for mine, theirs in zip(ours, expected, strict=True):
        np.testing.assert_array_equal(filled > mine, filled > theirs)


@pytest.mark.parametrize("shape", [(5, 3), (37, 1 << 20)])
def test_sparse_labels_hash_as_the_dense_ones_did(shape):
    labels = sparse.random(*shape, 9 / np.prod(shape), "csr", bool, np.random.default_rng(0))
    ours = hashlib.sha256(b"".join(hashing._packed(labels))).digest()
    assert ours == hashlib.sha256(np.packbits(labels.toarray())).digest()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.svm", "a.csv", "a.txt", "a.arff"])
def test_reading_never_makes_the_labels_dense(name, insdif):
    count = 8_000
    lines = {
        "a.svm": [f"{n} 1:{n % 7 + 1}" for n in range(count)],
        "a.csv": ["body,tags", *(f"text {n},t{n};u" for n in range(count))],
        "a.txt": [f"__label__t{n} text {n}" for n in range(count)],
        "a.arff": [
            f"@relation 'a: -C {count}'",
            *(f"@attribute t{n} {{0,1}}" for n in range(count)),
            "@attribute x numeric\n@data",
            *(f"{{{n} 1,{count} {n % 7}}}" for n in range(count)),
        ],
    }
    write(name, "\n".join(lines[name]) + "\n")
    tracemalloc.start()
    said = insdif("data", "info", name, *(FLAGS if name == "a.csv" else ())).stdout
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "200 most frequent" in said and peak < count**2 / 2


@pytest.fixture
def few_cells(monkeypatch):
    monkeypatch.setattr("insdif_cli.model.auto._MOST_CELLS", 100_000)
    monkeypatch.setattr("insdif_cli.model.held_out._SAMPLE", 600)


@pytest.mark.slow
def test_auto_picks_it_and_every_step_works(few_cells, insdif):
    articles().to_csv("a.csv", index=False)
    articles(50, seed=1).to_csv("b.csv", index=False)
    done = insdif("train", "a.csv", *FLAGS, "--precision=0.9", "--report=r.html", "--output=m")
    assert "auto picked local_ridge" in done.stderr and "a sample of 600" in flat(done.stdout)
    assert "no metric that needs a full ranking" in flat(done.stdout)
    assert "These are the 1,000 most frequent" in Path("r.html").read_text()
    model = insdif_cli.load_model("m")
    labels = model.validation.per_label
    assert set(labels.label[labels.status == "automatic"].str[0]) == {"s"}
    assert model.validation.metrics["precision_at_1"] == 1 > model.validation.baseline["ndcg_at_5"]

    done = insdif("predict", "m", "b.csv", "--keep=tags")
    table = pd.read_csv(io.StringIO(done.stdout))
    assert "each row gets its best 5" in done.stderr and list(table)[-1] == "score_5"
    assert list(table.label_1) == list(table.tags.str.split(";").str[0])
    assert sparse.issparse(model.predict_proba(["w1x1 w1x2"]))
    assert model.top_labels(["w1x1 w1x2"], k=1)[0][0][0] == "s1"
    said = insdif("evaluate", "m", "b.csv", "--per-label").stdout
    assert "Recall@5" in said and "These are the 200 most frequent" in said


@pytest.mark.slow
def test_with_times_it_holds_out_a_sample_of_the_newer_rows(few_cells):
    model = insdif_cli.train(articles().assign(day=range(1200)), **OPTIONS, time_column="day")
    assert (
        190 < model.validation.n_examples <= 200 and model.validation.metrics["precision_at_1"] == 1
    )


@pytest.mark.slow
def test_a_run_stores_only_what_is_there_and_shows_the_top_few(insdif):
    articles().to_csv("a.csv", index=False)
    data = "{path: a.csv, text_column: body, tags_column: tags}"
    methods = "{local_ridge: {threshold: macro_f1}, prior: }"
    config = write(
        "e.yaml", f"datasets: [{data}]\nevaluation: {{kind: holdout}}\nlearners: {methods}"
    )
    said = flat(insdif("run", config).stdout)
    assert "Recall@5" in said and "Ranking loss" not in said and "left out 720 true ones" in said
    trial = insdif_cli.read_run("results/e").results.trial[0]
    assert {"scores.indptr", "labels.indptr"} < {*np.load(f"results/e/trials/{trial}.npz")}
    flags = "--metric=recall_at_7", "--metric=average_precision"
    assert "N/A" in insdif("compare", "results/e", *flags).stdout


def test_with_few_labels_each_has_a_column_and_an_absent_score_is_empty(insdif):
    Model("local_ridge", params={"n_neighbors": 1}).fit(X, Y).save("m")
    pd.DataFrame(X).add_prefix("x").to_csv("a.csv", index=False)
    table = pd.read_csv(io.StringIO(insdif("predict", "m", "a.csv").stdout))
    has_features = X.any(axis=1)
    np.testing.assert_array_equal(table.iloc[has_features, 1:].notna(), Y[has_features])


def test_a_users_sparse_scores_stay_sparse_if_the_labels_are_many():
    class Mine:
        def fit(self, X, y):
            self.n_labels = y.shape[1]

        def decision_function(self, X):
            return sparse.eye(len(X), self.n_labels)

    for n_labels in (30, 3000):
        scores = Model(Mine).fit(X, np.eye(90, n_labels)).decision_function(X)
        assert sparse.issparse(scores) == (n_labels == 3000)


def test_a_learner_that_is_quadratic_in_the_labels_warns_and_goes_on(monkeypatch):
    monkeypatch.setattr(ClassifierChain, "_most_labels", 2)
    with pytest.warns(UserWarning, match="square of the labels.* local_ridge"):
        assert ClassifierChain().fit(X, Y).predict(X).shape == Y.shape
