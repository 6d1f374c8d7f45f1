"""Other people's protocols and programs."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, stats

import insdif_cli
from insdif_cli import metrics
from insdif_cli.learners import MLkNN
from tests.helpers import ROOT, flat, metrics_of, problem, rows_of, write, write_config, write_csv

X, Y = problem()
OUTSIDE = "{mlknn: , theirs: {scores: 'out/{dataset}-{split}.%s', %s}}"


def config(**keys):
    values = {
        "datasets": [{"path": "data.csv", "label_count": 4}],
        "learners": {"mlknn": None, "prior": None},
    }
    write_csv()
    return write("exp.yaml", json.dumps(values | keys))


def column(name, metric):
    return [row[metric] for row in rows_of() if row["learner"] == name]


@pytest.mark.slow
def test_each_data_set_may_have_its_own_protocol_and_the_corrected_test_its_sizes():
    write_csv("b.csv", seed=1), write_csv("b-test.csv", seed=2, n=9)
    holdout = {"kind": "holdout", "test_share": 0.2, "repeats": 6}
    sets = [
        {"path": "data.csv", "label_count": 4},
        {"name": "yeast", "evaluation": holdout | {"stratified": True, "test_share": 0.5}},
        {
            "path": "b.csv",
            "test_path": "b-test.csv",
            "label_count": 4,
            "evaluation": {"kind": "train-test"},
        },
    ]
    done = insdif_cli.run(config(datasets=sets, evaluation=holdout))
    sizes = done.results.groupby("dataset").n_test.agg(["size", "mean"])
    assert sizes.loc[["data", "b"]].to_numpy().tolist() == [[12, 12], [2, 9]]
    assert len(set(done.splits["data"])) == 6
    cells = insdif_cli.compare(done).cells.set_index(["dataset", "learner", "metric"])
    for name, own in done.results[done.results.dataset != "b"].groupby("dataset"):
        gains = own.pivot(index="split", columns="learner", values="coverage").diff(axis=1).prior
        t = gains.mean() / np.sqrt(gains.var() * (1 / 6 + own.n_test.mean() / own.n_train.mean()))
        assert cells.p_value[name, "prior", "coverage"] == pytest.approx(2 * stats.t.sf(abs(t), 5))


@pytest.mark.slow
def test_exported_splits_read_back_as_the_same_run(insdif):
    insdif("run", config(evaluation={"folds": 3, "repeats": 2}), "--out", "first")
    insdif("splits", "exp.yaml", "--output", "folds.csv")
    table = pd.read_csv("folds.csv")
    assert list(table) == ["dataset", "split", "row"] and len(table) == 120
    table.sample(frac=1, random_state=0).to_csv("folds.csv", sep=";")
    given = config(evaluation={"kind": "given", "path": "folds.csv"})
    assert "corrected t-test" in flat(insdif("run", given).stdout)
    assert metrics_of() == metrics_of("first")
    assert insdif_cli.compare("first", "results/exp").cells.comparison.nunique() == 1
    table[table.split < 5].to_csv("folds.csv", index=False)
    assert "\n0 computed, 10 reused" in insdif("run", "exp.yaml").stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("split,row\n0,1\n0,60\n", "line 3: there are 60 rows, which count from 0"),
        ("split,row\n0,1\n0,1\n", "line 3: this row is already"),
        ("split,row\n0,1.5\n", "line 2: split and row must be whole"),
        ("split,row\n1,1\n2,2\n", "has no split 0"),
        ("dataset,split,row\ndate,0,1\n", "has no rows for it"),
        ("fold,row\n0,1\n", "must have the columns"),
    ],
)
def test_bad_given_splits(text, message, insdif):
    write("folds.csv", text)
    stderr = insdif("run", config(evaluation={"kind": "given", "path": "folds.csv"}), code=2).stderr
    assert "folds.csv" in stderr and message in stderr


def made_elsewhere(insdif, suffix="csv", more="", save=None):
    savers = {
        "csv": lambda path, values: pd.DataFrame(values).add_prefix("y").iloc[:, ::-1].to_csv(path),
        "txt": lambda path, values: np.savetxt(path, values),
        "npy": np.save,
        "mat": lambda path, values: io.savemat(path, {"S": values, "seconds": 1.5, "note": "text"}),
    }
    insdif("splits", write_config(OUTSIDE % (suffix, more)), "--output", "folds.csv")
    Path("out").mkdir(exist_ok=True)
    for split, rows in pd.read_csv("folds.csv").groupby("split").row:
        model = MLkNN().fit(np.delete(X, rows, 0), np.delete(Y, rows, 0))
        (save or savers[suffix])(f"out/data-{split}.{suffix}", model.decision_function(X[rows]))
        np.savetxt(f"out/sets-{split}.csv", 2 * model.predict(X[rows]) - 1, "%d", ",")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "more"),
    [
        ("csv", "threshold: 0.5"),
        ("txt", "predictions: 'out/sets-{split}.csv'"),
        ("npy", ""),
        ("mat", ""),
    ],
)
def test_imported_outputs_are_a_column_like_any_other(suffix, more, insdif):
    made_elsewhere(insdif, suffix, more)
    assert "of theirs" in insdif("run", "exp.yaml").stdout
    assert column("theirs", "macro_auc") == column("mlknn", "macro_auc")
    assert column("theirs", "micro_f1") == (column("mlknn", "micro_f1") if more else [""] * 3)
    assert "\n0 computed" in insdif("run", "exp.yaml").stderr
    insdif("compare", "results/exp", "--format", "html", "--metric", "ndcg_at_2")


def test_a_changed_file_is_read_again(insdif):
    made_elsewhere(insdif, "npy")
    insdif("run", "exp.yaml")
    np.save("out/data-1.npy", -np.load("out/data-1.npy"))
    assert "\n1 computed, 5 reused" in insdif("run", "exp.yaml").stderr
    assert float(column("theirs", "micro_auc")[1]) == pytest.approx(
        1 - float(column("mlknn", "micro_auc")[1])
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda path: np.save(path, np.load(path).T), "is 4 x 20, but split 1 of data has 20 test"),
        (lambda path: np.save(path, np.load(path) * np.nan), "has a NaN"),
        (lambda path: np.save(path, np.array([{}])), "is truncated, damaged, or not a matrix"),
        (Path.unlink, "is missing"),
    ],
)
def test_a_wrong_file_is_refused_by_name_and_the_table_kept(change, message, insdif):
    made_elsewhere(insdif, "npy")
    insdif("run", "exp.yaml")
    before = metrics_of()
    change(Path("out/data-1.npy"))
    for flags in ([], ["--dry-run"]):
        assert f"out/data-1.npy {message}" in insdif("run", "exp.yaml", *flags, code=2).stderr
    assert metrics_of() == before
    assert "3 reused" in insdif("run", "exp.yaml", "--learner", "mlknn").stderr


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{scores: a.csv, threshold: micro_f1}", "threshold must be a number"),
        ("{scores: a.csv, scale: l2}", "scale does not apply"),
        ("{scores: 'out/data-0.npy'}", "would serve two splits"),
    ],
)
def test_a_wrong_entry_is_refused(entry, message, insdif):
    made_elsewhere(insdif, "npy")
    assert message in insdif("run", write_config(f"{{a: {entry}}}"), code=2).stderr


@pytest.mark.slow
def test_another_metric_refits_nothing(insdif):
    insdif("run", write_config())
    done = insdif("run", write_config(extra="metrics: [macro_f1, precision_at_2]"))
    assert (
        "0 computed" in done.stderr
        and "Precision@2 ↑" in done.stdout
        and "Cover" not in done.stdout
    )
    shutil.rmtree("results/exp/trials")
    assert "nDCG@5" in insdif("compare", "results/exp", "--metric", "ndcg_at_5").stdout
    assert "does not record precision_at_2" in insdif("compare", "results/exp", code=2).stderr
    assert "Did you mean 'macro_f1'" in insdif("compare", "--metric", "macrof1", code=2).stderr


def test_a_version_1_folder_gives_new_metrics_while_its_data_is_unchanged(insdif):
    shutil.copytree(ROOT / "tests/stored/v1/mixed", "old")
    cells = insdif_cli.compare("old/run", metrics="macro_f1").cells.set_index(
        ["dataset", "learner"]
    )
    labels = insdif_cli.load_dataset("old/a-test.csv", label_count=3).labels
    predictions = np.load(f"old/run/trials/{rows_of('old/run')[0]['trial']}.npz")["predictions"]
    assert cells["mean"]["a", "insdif"] == metrics.macro_f1(labels, predictions)
    write("old/a-test.csv", Path("old/b-test.csv").read_text())
    assert (
        "a-train.csv is not here or no longer"
        in insdif("compare", "old/run", "--metric=jaccard", code=2).stderr
    )


def test_tuning_by_a_new_metric(insdif):
    tuned = "{mlknn: {tune: {grid: {n_neighbors: [39, 3]}, metric: macro_f1}}}"
    assert "chose n_neighbors=3 in 3" in flat(insdif("run", write_config(tuned)).stdout)


@pytest.mark.slow
def test_a_learner_may_skip_a_data_set(insdif):
    sets = [{"path": "data.csv", "label_count": 4}, "yeast"]
    learners = {"prior": None, "mlknn": {"skip": ["yeast"]}}
    assert (
        "30 trials to run"
        in insdif("run", config(datasets=sets, learners=learners), "--dry-run").stdout
    )
    assert "Not run on all 2 data sets: mlknn (1)" in flat(insdif("run", "exp.yaml").stdout)
    learners["mlknn"]["skip"] = ["yaest"]
    assert (
        "Did you mean 'yeast'"
        in insdif("run", config(datasets=sets, learners=learners), code=2).stderr
    )


def test_a_failure_is_reported_where_it_leaves_a_data_set_with_no_column(insdif):
    sets = [{"path": "data.csv", "label_count": 4, "name": name} for name in ("one", "two")]
    learners = {"prior": {"skip": ["two"]}, "insdif": {"params": {"n_medoids": 999}}}
    result = insdif("run", config(datasets=sets, learners=learners), code=1)
    assert "n_medoids is 999" in result.stderr and "prior" in result.stdout
