"""The Python entry."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import insdif_cli
from insdif_cli.metrics.definition import DEFAULT
from tests.helpers import ROOT, metrics_of, problem, write, write_config, write_csv

X, Y = problem()


def run(learners, features=X, labels=Y, **options):
    data = {"name": "data", "features": features, "labels": labels}
    config = {"name": "mine", "datasets": [data], "evaluation": {"folds": 3}, "learners": learners}
    return insdif_cli.run(config, **options)


def column(done, name):
    return done.results[done.results.learner == name][list(DEFAULT)].to_numpy().tolist()


@pytest.mark.parametrize("form", [np.array, sparse.coo_array, pd.DataFrame, np.ndarray.tolist])
def test_data_in_memory_gives_what_its_file_gives(form):
    from_file = insdif_cli.run(write_config())
    done = run({"insdif": None, "prior": None}, form(X), form(Y))
    assert metrics_of(done.folder) == metrics_of(from_file.folder)
    assert insdif_cli.compare(from_file, done).cells.comparison.nunique() == 1


@pytest.mark.slow
def test_a_frame_is_read_by_the_rules_of_a_file():
    frame = pd.DataFrame(X, columns=list("abcde")).assign(sky=["grey", "clear", None] * 20)
    labels = pd.DataFrame(Y, columns=list("wxyz"))
    frame.join(labels).to_csv("data.csv", index=False)
    expected = column(insdif_cli.run(write_config()), "insdif")
    assert column(run({"insdif": None}, frame, labels), "insdif") == expected
    assert column(run({"insdif": None}, frame.astype({"sky": "category"}), Y), "insdif") == expected
    with pytest.raises(insdif_cli.InputError, match="differ in their index"):
        run({"insdif": None}, frame, labels[::-1])


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        (X[1:], Y, "59 rows of features, 60 of labels"),
        (X[:, 0], Y, "examples x features"),
        (X * np.inf, Y, "infinite"),
        (X.astype(str).astype(object) + "x", Y, "must be numbers"),
        (X, Y * 2, "all 0/1"),
        (X, None, "`features` and `labels`"),
    ],
)
def test_bad_data_is_refused(features, labels, message):
    with pytest.raises(insdif_cli.InputError, match=message):
        run({"prior": None}, features, labels)


@pytest.mark.slow
def test_a_class_or_an_estimator_is_a_method():
    trees = ExtraTreesClassifier(n_estimators=3)
    done = run(
        {
            "named": {
                "use": "sklearn.ensemble:ExtraTreesClassifier",
                "params": {"n_estimators": 3},
            },
            "class": {"use": ExtraTreesClassifier, "params": {"n_estimators": 3}},
            "object": trees,
            "seeded": ExtraTreesClassifier(n_estimators=3, random_state=1),
            "insdif": {"scale": "standard", "params": {"ratio": 0.5}},
            "own": {"use": insdif_cli.learners.InsDif(0.5), "scale": "standard"},
            "piped": {
                "use": make_pipeline(StandardScaler(), insdif_cli.learners.InsDif()),
                "tune": {"grid": {"insdif__ratio": np.array([0.5])}},
            },
        }
    )
    assert column(done, "named") == column(done, "class") == column(done, "object")
    assert column(done, "seeded") != column(done, "object") and not hasattr(trees, "estimators_")
    assert column(done, "own") == column(done, "insdif") == column(done, "piped")


@pytest.mark.slow
def test_a_failed_trial_raises_after_the_rest_are_stored():
    class Broken:
        def fit(self, X, Y):
            raise RuntimeError("no luck")

        predict = fit

    with pytest.raises(insdif_cli.InsdifError, match=r"(?s)broken failed on.*no luck.*3 of 6"):
        run({"broken": Broken, "prior": None})
    assert list(insdif_cli.read_run("results/mine").results.learner) == ["prior"] * 3


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_reuses_its_trials():
    write("random.py", "raise SystemExit('a file here must not hide a library')")
    script = """
        import inspect, insdif_cli
        print("ran")
        class Mine:
            __firstlineno__ = inspect.currentframe().f_lineno  # as Python 3.13 has it
            kinds = {{"a", "b", "c"}}
            def fit(self, X, Y): self.scores = WEIGHT * Y.mean(axis=0)
            def decision_function(self, X): return [self.scores for _ in X]
        config = {{"datasets": ["yeast"], "evaluation": {{"folds": 2}}, "learners": {{"m": Mine}}}}
        for WEIGHT in {}:
            print(insdif_cli.run(config).results.trial[0])
    """

    def keys(text):
        command = [sys.executable, write("code/script.py", text)]
        ran, *found = subprocess.run(command, capture_output=True, check=True).stdout.split()
        assert ran == b"ran"
        return found

    first, other = keys(script.format([1, -1]))
    assert keys("\n" + script.format([1])) == [first] != [other]


def test_results_and_cells_have_the_columns_of_their_files():
    done = run({"insdif": None, "prior": None})
    stored = pd.read_csv(done.folder / "metrics.csv")
    for results in (done.results, insdif_cli.read_run(done.folder).results):
        assert list(results) == list(stored)
        np.testing.assert_allclose(results[list(DEFAULT)], stored[list(DEFAULT)], rtol=1e-14)
    report = insdif_cli.compare(done, against="prior")
    report.save("cells.csv")
    assert list(report.cells) == list(pd.read_csv("cells.csv")) and len(report.cells) == 10
    assert "Win/tie/loss of prior" in str(report) and "<table>" in report._repr_html_()


def test_a_loaded_model_takes_arrays_and_frames(insdif):
    write_csv()
    insdif("train", "data.csv", "--label-count", 4, "--learner", "ridge", "--output", "m")
    model, fitted = insdif_cli.load_model("m"), insdif_cli.learners.KernelRidge().fit(X, Y)
    assert model.label_names == ["y0", "y1", "y2", "y3"]
    for given in (X, sparse.csr_matrix(X), pd.read_csv("data.csv").iloc[:, ::-1]):
        np.testing.assert_allclose(model.decision_function(given), fitted.decision_function(X))
        assert (model.predict(given) == fitted.predict(X)).all()
    with pytest.raises(insdif_cli.InputError, match="has 4 features, but the model takes 5"):
        model.predict(X[:, 1:])


@pytest.mark.slow
def test_the_notebook_runs_in_a_real_kernel(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "docs/example.ipynb", 4)
    NotebookClient(notebook, timeout=240, resources={"metadata": {"path": "."}}).execute()
    shown = [
        out.data for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out
    ]
    first, second = (each["text/html"] for each in shown[:2])
    assert "centroids" in first and "<table>" in first and first != second
    assert len(list(Path("results/notebook/trials").iterdir())) == 15  # only its own ran twice


def public_callables():
    done = run({"prior": None})
    Model = insdif_cli.Model

    for module in (insdif_cli, insdif_cli.metrics, insdif_cli.learners):
        yield from filter(callable, (getattr(module, name) for name in module.__all__))
    yield from (Model.fit, Model.predict, Model.top_labels, Model.save, Model.score)
    yield from (Model.decision_function, type(insdif_cli.compare(done)).save)
    learner = insdif_cli.learners.InsDif
    yield from (learner.fit, learner.predict, learner.decision_function, learner.score)


def test_each_public_docstring_matches_its_signature():
    for each in public_callables():
        text = inspect.getdoc(each)
        section = text.partition("Args:\n")[2].partition("\n\n")[0]
        documented = re.findall(r"^ {4}(\w+):", section, re.MULTILINE)
        names = [] if each is insdif_cli.InsdifError else list(inspect.signature(each).parameters)
        assert documented == [name for name in names if name != "self"], each
        assert "shape (" in section or not {"X", "y", "labels"} & set(names), each


@pytest.mark.slow
def test_a_report_does_not_wait_for_scikit_learn():
    code = "import sys, insdif_cli; str(insdif_cli.compare()); sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
