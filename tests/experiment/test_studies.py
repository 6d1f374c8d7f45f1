"""Studies, seeds on a fixed split, and the curves that a method keeps."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import insdif_cli
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.storage.trials import TrialStore
from insdif_cli.experiment.studies.change import Change
from tests.helpers import corrected_p, flat, problem, write, write_config, write_csv

X, Y = problem(200, q=6)
SPY = """
    import hashlib, json, os
    import numpy as np

    class Spy:
        def __init__(self, a=0):
            self.a = a

        def fit(self, X, Y, observed=None):
            mask = None if observed is None else observed.tolist()
            text = json.dumps({"x": X[:, 0].tolist(), "y": Y.tolist(), "observed": mask})
            with open(f"{FOLDER}/{os.getpid()}-{hashlib.md5(text.encode()).hexdigest()}", "w") as f:
                f.write(text)
            self.n = Y.shape[1]

        def decision_function(self, X):
            return X[:, : self.n]
"""


def changed(study, level):
    examples = Change(study, level, 7).applied_to(Examples(Inputs(X), Y))
    return SimpleNamespace(**vars(examples) | {"labels": examples.labels.toarray()})


def test_missing_labels_hides_that_share_of_each_class_of_each_label():
    low, high = changed("missing_labels", 0.3), changed("missing_labels", 0.6)
    for kind in (Y, ~Y):
        assert ((kind & ~low.unhidden).sum(axis=0) == np.round(0.3 * kind.sum(axis=0))).all()
    assert (low.labels == Y & low.unhidden).all() and (high.unhidden <= low.unhidden).all()


def test_false_labels_adds_that_many_or_all_that_a_row_lacks():
    low, high = changed("false_labels", 1), changed("false_labels", 3)
    assert (high.labels.sum(axis=1) == np.minimum(Y.sum(axis=1) + 3, 6)).all()
    assert (low.labels >= Y).all() and (high.labels >= low.labels).all()
    assert (low.labels & ~Y).any(axis=0).all() and changed("false_labels", 99).labels.all()


def test_training_share_keeps_that_share_of_the_rows():
    low, high = (changed("training_share", level) for level in (0.25, 0.5))
    rows = [np.flatnonzero(np.isin(X[:, 0], each.inputs.values[:, 0])) for each in (low, high)]
    assert list(map(len, rows)) == [50, 100] and set(rows[0]) < set(rows[1])
    assert (low.labels == Y[rows[0]]).all()


def test_every_method_and_inner_fold_sees_one_draw_and_tests_are_clean():
    Path("seen").mkdir()
    write("spy.py", f"    FOLDER = {str(Path('seen').absolute())!r}" + SPY)
    features, labels = write_csv()
    learners = "{a: {use: 'spy.py:Spy'}, b: {use: 'spy.py:Spy', tune: {grid: {a: [1, 2]}}}}"
    config = (
        f"learners: {learners}\nstudy: {{missing_labels: [0.5]}}\nevaluation: {{kind: holdout}}"
    )
    done = insdif_cli.run(
        write("e.yaml", f"datasets: [{{path: data.csv, label_count: 4}}]\n{config}")
    )
    fits = [json.loads(path.read_text()) for path in Path("seen").iterdir()]
    assert sorted(len(fit["x"]) for fit in fits) == [28, 28, 28, 42, 42]
    seen = {(x, *y, *o) for fit in fits for x, y, o in zip(*fit.values(), strict=True)}
    assert len(seen) == 42
    rows = {x: row for row, x in enumerate(features[:, 0].tolist())}
    assert all((labels[rows[x]] & np.array(rest[4:]) == rest[:4]).all() for x, *rest in seen)
    assert np.mean([rest[4:] for _, *rest in seen]) == pytest.approx(0.5, abs=0.03)
    trial = TrialStore(done.folder).load(done.results.trial[0])
    assert (trial.labels == labels[trial.test_rows]).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "study", ["missing_labels: [0, 0.5]", "false_labels: [0, 2]", "training_share: [1, 0.5]"]
)
def test_a_level_that_changes_nothing_reuses_the_plain_trials(study, insdif):
    plain = insdif_cli.run(write_config("{mlknn: , glocal: {params: {max_iter: 2}}}")).results
    config = write_config("{mlknn: , glocal: {params: {max_iter: 2}}}", extra=f"study: {{{study}}}")
    assert "6 trials to run" in insdif("run", config, "--dry-run").stdout
    assert "6 computed, 6 reused" in insdif("run", config).stderr
    results = insdif_cli.read_run("results/exp").results
    assert set(results.study) == {study.partition(":")[0]} and results.level.nunique() == 2
    assert list(results.coverage[:6]) == list(plain.coverage) != list(results.coverage[6:])
    assert "0 computed, 12 reused" in insdif("run", config).stderr


@pytest.mark.slow
def test_glocal_takes_the_mask():
    study = "study: {missing_labels: [0.6]}"
    results = insdif_cli.run(write_config("{glocal: , br: }", extra=study)).results
    recalls = results.groupby("learner").micro_recall.mean()
    assert recalls.glocal > 0.6 > 0.3 > recalls.br


@pytest.mark.slow
def test_methods_are_tested_at_one_level_and_levels_are_never_pooled(insdif):
    insdif("run", write_config("{mlknn: , prior: }", name="plain"))
    done = insdif_cli.run(write_config("{mlknn: , prior: }", extra="study: {false_labels: [0, 1]}"))
    report = insdif_cli.compare("results/plain", done)
    cells = report.cells[report.cells.comparison == "exp"]
    assert cells.dataset.notna().all() and set(cells.level) == {0, 1}
    folds = done.results[done.results.level == 1].pivot(index="split", columns="learner").coverage
    (cell,) = cells.query("level == 1 and learner == 'prior' and metric == 'coverage'").itertuples()
    assert cell.p_value == pytest.approx(corrected_p(folds.mlknn, folds.prior))
    text = flat(str(report))
    assert "1 data set at 2 levels" in text and "Average rank" not in text
    assert "Not paired" not in text and "Warning" not in text
    assert set(insdif_cli.compare(done, datasets="data").cells.level) == {0, 1}


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("study: {missing_labels: [30]}", "a share from 0 to below 1"),
        ("study: {false_labels: [0.5]}", "a whole number"),
        ("study: {training_share: [0]}", "above 0"),
        ("study: {missing_label: [0]}", "Did you mean 'missing_labels'"),
        ("study: {missing_labels: [0], false_labels: [1]}", "give one study"),
        ("study: {missing_labels: [0.1, 0.10]}", "given twice"),
        ("study: {missing_labels: 0.1}", "must be a list"),
        ("study: {missing_labels: []}", "cannot be empty"),
    ],
)
def test_a_wrong_study_is_refused_with_its_line(extra, message, insdif):
    error = insdif("run", write_config(extra=extra), code=2).stderr
    assert message in error and "line 4" in error


def test_imported_outputs_cannot_join_a_study(insdif):
    config = write_config("{x: {scores: 's{split}.npy'}}", extra="study: {false_labels: [1]}")
    assert "cannot follow a study" in insdif("run", config, code=2).stderr


@pytest.mark.slow
def test_repeats_on_a_fixed_split_take_successive_seeds():
    write_csv("train.csv")
    write_csv("test.csv", seed=1)

    def run(out, seed=0, **evaluation):
        data = {"path": "train.csv", "test_path": "test.csv", "label_count": 4}
        config = {"datasets": [data], "learners": {"forest": None, "mlknn": None}, "seed": seed}
        return insdif_cli.run(config | {"evaluation": {"kind": "train-test"} | evaluation}, out=out)

    done = run("three", repeats=3)
    forests = done.results[done.results.learner == "forest"].micro_auc
    assert forests.nunique() == 3 and forests.iloc[2] == run("one", seed=2).results.micro_auc[0]
    report = insdif_cli.compare(done, metrics="micro_auc")
    assert report.cells["std"][0] > 0 == pytest.approx(report.cells["std"][1])
    assert report.cells.p_value.isna().all() and "over 3 seeds" in flat(str(report))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("history", "stored"),
    [("{'loss/a': np.array([3, 2, np.nan]), 'b': [1]}", ["loss/a", "b"]), ("'other'", None)],
)
def test_a_methods_history_is_stored_and_never_fails_its_trial(history, stored):
    code = f"""
        import numpy as np
        class M:
            def fit(self, X, Y):
                self.history_ = {history}
            def decision_function(self, X):
                return X[:, :4]
    """
    write("m.py", code)
    done = insdif_cli.run(write_config("{m: {use: 'm.py:M'}}", folds=2))
    found = TrialStore(done.folder).load(done.results.trial[0]).history
    assert (found and list(found)) == stored
    assert ("history_ is not stored" in done.results.warnings[0]) == (stored is None)
    if stored:
        np.testing.assert_array_equal(found["loss/a"], [3, 2, np.nan])


def test_candidate_labels_fills_each_example_up_and_keeps_its_own():
    X, Y = problem(n=200, q=6)
    earlier = Y
    for level in (0, 2, 4, 9):
        change = Change("candidate_labels", level, 7)
        labels = change.applied_to(Examples(Inputs(X), Y)).labels.toarray()
        assert (labels.sum(axis=1) == np.maximum(Y.sum(axis=1), min(level, 6))).all()
        assert (labels >= earlier).all()
        earlier = labels
