"""One config to a paper: its studies, roles and metrics, its text, and the package to check it."""

import re
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import matthews_corrcoef

import insdif_cli
from insdif_cli import InputError, InsdifError
from insdif_cli.experiment.storage.trials import TrialStore
from tests.helpers import flat, write, write_config, write_csv

MINE = """
import numpy as np
from sklearn.metrics import matthews_corrcoef


class Mine:
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, Y):
        self.mean = Y.mean(axis=0)
        self.W = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ (Y - self.mean))

    def decision_function(self, X):
        return X @ self.W + self.mean

    def predict(self, X):
        return self.decision_function(X) > 0.5


class Blind(Mine):
    def fit(self, X, Y):
        super().fit(X * (np.arange(X.shape[1]) == 0), Y)


def mcc(labels, predictions):
    return matthews_corrcoef(labels.ravel(), predictions.ravel())


def brier(labels, scores):
    return np.mean((labels - scores) ** 2)


brier.greater_is_better = False
"""
PAPER = """
datasets: [{path: private/a.csv, label_count: 4}, {path: %s, label_count: 4}]
evaluation: {folds: 3}
metrics: [average_precision, "mine.py:mcc"]
learners:
  prior:
  mine: {use: "mine.py:Mine", title: "Mine & co"}
  blind: {use: "mine.py:Blind"}
  br:
study:
  - {missing_labels: [0, 0.5], datasets: [a], learners: [mine, br]}
  - {flipped_labels: [0.2], datasets: [b], learners: [mine, mlknn], evaluation: {folds: 2}}
report: {holm: true, digits: 4}
"""


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def computed(result):
    return [int(count) for count in re.findall(r"(\d+) computed", result.stderr)]


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def paper(insdif):
    """The author's folder, with one data set inside it and one elsewhere."""
    for folder in ("author/private", "secret-place"):
        Path(folder).mkdir(parents=True)
    write_csv("author/private/a.csv", n=90)
    write_csv("secret-place/b.csv", n=90, seed=1)
    write("author/mine.py", MINE)
    write("author/paper.yaml", PAPER % Path("secret-place/b.csv").absolute().as_posix())
    with chdir("author"):
        yield insdif("run", "paper.yaml", "--export", "paper")


@pytest.mark.slow
def test_studies_share_trials_and_a_second_export_changes_nothing(paper, insdif):
    assert computed(paper) == [24, 6, 4]
    before = contents("paper")
    assert computed(insdif("run", "paper.yaml", "--export", "paper")) == [0, 0, 0]
    assert contents("paper") == before
    assert computed(insdif("run", "paper.yaml", "--force")) == [24, 6, 4]
    assert computed(insdif("run", "paper.yaml", "--learner", "prior")) == [0]
    insdif("prune", "results/paper")
    assert len(TrialStore(Path("results/paper")).keys()) == 34
    run = insdif_cli.read_run("results/paper")
    assert [each.results.study[0] for each in run.studies] == ["missing_labels", "flipped_labels"]

    cells = insdif_cli.compare("results/paper").cells
    assert set(cells.study.dropna()) == {"missing_labels", "flipped_labels"}
    assert cells.test.str.endswith("+holm").all()
    assert not insdif_cli.compare(run, holm=False).cells.test.str.endswith("+holm").any()


@pytest.mark.slow
def test_the_text_refers_to_every_float_and_quotes_only_defined_figures(paper):
    text = Path("paper/results.tex").read_text()
    floats = "".join(path.read_text() for path in Path("paper").glob("*/*.tex"))
    assert set(re.findall(r"\\ref\{(.*?)\}", text)) == set(re.findall(r"\\label\{(.*?)\}", floats))
    numbers = Path("paper/numbers.tex").read_text()
    defined = dict(re.findall(r"^\\insdifdefine\{(.*?)\}\{(.*)\}$", numbers, re.MULTILINE))
    assert set(re.findall(r"\\insdif\{(.*?)\}", text)) <= set(defined)

    cells = pd.read_csv("paper/cells.csv")
    rivals = cells[cells.study.isna() & cells.dataset.notna() & (cells.learner == "br")]
    assert defined["tests"] == "4" and int(defined["wins"]) == (rivals.outcome == "worse").sum()
    assert int(defined["wins/prior"]) > 0
    (mean,) = cells.query("dataset == 'a' and learner == 'mine' and metric == 'mcc'")["mean"]
    assert defined["mean/a/mcc/mine"] == f"{mean:.4f}"
    assert r"Mine \& co is significantly better in" in text
    assert "blind" in Path("paper/tables/ablation.tex").read_text()
    assert "blind" not in Path("paper/tables/ranks.tex").read_text()
    lines = [line for line in Path("paper/protocol.tex").read_text().splitlines() if line]
    sentences = [line for line in lines if "sloppypar" not in line]
    assert len(sentences) == len(set(sentences))


@pytest.mark.slow
def test_a_reviewer_reruns_the_package_and_a_changed_method_fails(paper, insdif):
    assert "must be given: private/a.csv, elsewhere-1/b.csv" in flat(paper.stderr)
    package = contents("paper/reproduce")
    assert not {"a.csv", "b.csv"} & {path.name for path in package}
    assert not any(b"secret-place" in text or b"author/" in text for text, _ in package.values())
    shutil.copytree("paper/reproduce", "../reviewer/reproduce")
    shutil.move("private", "../reviewer/reproduce/private")
    shutil.move("../secret-place", "../reviewer/reproduce/elsewhere-1")
    Path("mine.py").unlink()

    with chdir("../reviewer"):
        check = "compare", "again", "--published", "reproduce/published.yaml", "--check"
        insdif("run", "reproduce/config.yaml", "--out", "again")
        assert "0 better, 0 worse" in flat(insdif(*check).stdout)
        cells = insdif_cli.compare("again", published="reproduce/published.yaml").cells
        assert (cells[cells.dataset.notna()].verdict == "reproduced").all()
        splits = insdif("splits", "reproduce/config.yaml").stdout
        assert Path("reproduce/splits.csv").read_text() == splits
        audit = insdif_cli.audit(
            "reproduce/config.yaml", published="reproduce/published.yaml", seeds=2, out="again"
        )
        assert "a(missing_labels=0.5)" in set(audit.cells.dataset) and len(audit.claims)

        # The variant gets better, which is no reproduction either.
        edit("reproduce/mine.py", "== 0), Y", ">= 0), Y")
        insdif("run", "reproduce/config.yaml", "--out", "again")
        assert "a, blind, mcc:" in insdif(*check, code=1).stderr


@pytest.mark.slow
def test_a_run_that_is_older_than_its_files_says_so(paper, insdif):
    edit("paper.yaml", "learners:\n", "learners:  # a comment\n")
    edit("mine.py", "import numpy", "# a comment\nimport numpy")
    assert "is older" not in insdif("compare", "results/paper").stdout
    edit("paper.yaml", "folds: 3", "folds: 4")
    assert "is older than paper.yaml, which" in flat(insdif("compare", "results/paper").stdout)
    edit("mine.py", "alpha=1.0", "alpha=2.0")
    said = flat(insdif("compare", "results/paper", "--export", "paper").stderr)
    assert "older than paper.yaml, mine.py" in said and "has no reproduce folder" in said
    assert not Path("paper/reproduce/config.yaml").exists()


@pytest.mark.slow
def test_an_edit_to_a_metric_refits_only_what_tuned_by_it(insdif):
    write("mine.py", MINE)
    tuned = '{use: br, tune: {grid: {C: [0.001, 10]}, metric: "mine.py:brier"}}'
    extra = 'metrics: ["mine.py:mcc", "mine.py:brier"]'
    write_config(f'{{mine: {{use: "mine.py:Mine"}}, prior: , tuned: {tuned}}}', extra=extra)
    run = insdif_cli.run("exp.yaml")
    first = run.results.iloc[0]
    trial = TrialStore(run.folder).load(first.trial)
    assert first.mcc == matthews_corrcoef(trial.labels.ravel(), trial.predictions.ravel())
    assert set(run.results.tuned) == {"", '{"C": 10}'}
    assert "brier ↓" in insdif("compare", "results/exp").stdout

    edit("mine.py", "return matthews", "return 2 * matthews")
    assert computed(insdif("run", "exp.yaml")) == [0]
    assert insdif_cli.read_run("results/exp").results.mcc[0] == 2 * first.mcc
    edit("mine.py", "(labels - scores) ** 2", "abs(labels - scores)")
    assert computed(insdif("run", "exp.yaml")) == [3]

    write("mine.py", "open('ran', 'w')")
    insdif("compare", "results/exp", "--metric", "mine.py:mcc", "--export", "paper")
    assert not Path("ran").exists()


def test_a_metric_is_computed_from_the_trials_or_for_a_model(insdif):
    X, Y = write_csv()
    write("mine.py", MINE)
    run = insdif_cli.run(write_config("{br: }"))
    trials = map(TrialStore(run.folder).load, run.results.trial)
    expected = np.mean([np.mean((each.labels - each.scores) ** 2) for each in trials])
    (mean,) = insdif_cli.compare(run, metrics=["mine.py:brier"]).cells["mean"]
    assert mean == pytest.approx(expected)
    model = insdif_cli.train("data.csv", learner="br", label_count=4)
    found = insdif_cli.evaluate(model, "data.csv", metrics=["mine.py:mcc"]).metrics
    assert found == {"mcc": pytest.approx(matthews_corrcoef(Y.ravel(), model.predict(X).ravel()))}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def mcc(y, guess): return 1", "must take .labels, scores. or .labels, predictions."),
        ("def mmc(y, scores): return 1", "no function 'mcc'. Did you mean 'mmc'"),
        ("def mcc(y, scores): return y.sum(axis=0)", "must return one finite number"),
        ("def mcc(y, scores): return 1 / 0", "raised ZeroDivisionError"),
        ("def mcc(y, scores): return abs(y - scores).mean()", "mcc.greater_is_better = False"),
        (
            "def mcc(y, predictions): return (y == predictions).mean()\nmcc.greater_is_better = 0",
            "is 1 for perfect outputs and 0 for wrong ones, but lower .*= True",
        ),
        # This one works only on the data's four labels.
        ("def mcc(y, scores): return (abs(y - scores) @ [1, 2, 3, 4]).mean()", "higher is taken"),
    ],
)
def test_a_metric_that_cannot_work_is_named(code, message):
    write("mine.py", code)
    with pytest.raises(InsdifError, match=message):
        insdif_cli.run(write_config("{prior: }", extra='metrics: ["mine.py:mcc"]'))


def test_a_loss_is_not_tuned_upwards_and_a_metric_with_no_direction_is_accepted(insdif):
    write("mine.py", "def loss(y, predictions): return (y != predictions).mean()")
    config = write_config('{br: {tune: {grid: {C: [0.001, 10]}, metric: "mine.py:loss"}}}')
    assert "loss.greater_is_better = False" in insdif("run", config, code=2).stderr
    write("mine.py", "def size(y, predictions): return predictions.sum(axis=1).mean()")
    run = insdif_cli.run(write_config("{br: }", extra='metrics: ["mine.py:size"]'))
    assert run.results["size"].between(1, 3).all()


def test_a_metric_that_the_record_lacks_makes_the_run_fit_its_methods(insdif):
    write("mine.py", MINE)
    write("a.yaml", 'like: yeast\nmetrics: ["mine.py:mcc"]\nlearners: {prior: }')
    said = flat(insdif("run", "a.yaml", "--dry-run").stdout)
    assert "does not have mine.py:mcc" in said and "boostexter" in said


def test_the_record_joins_by_itself_and_an_own_set_is_warned_of(insdif):
    write_csv()
    write("a.yaml", "like: yeast\ndatasets: [yeast, {path: data.csv, label_count: 4}]\n")
    Path("a.yaml").write_text(Path("a.yaml").read_text() + "learners: {prior: }")
    result = insdif("run", "a.yaml")
    said = result.stderr
    assert "prior is significantly better than its rival in" in flat(result.stdout)
    assert "not run on data, so it drops out of the ranks" in flat(said) and "\n  yeast:" in said
    assert said.index("drops out") < said.index("computed")
    cells = insdif_cli.compare("results/a").cells
    assert set(cells.against) == {"prior"} and "boostexter" in set(cells.learner)


@pytest.mark.slow
def test_the_terminal_and_the_pages_test_against_the_same_method(insdif):
    write("mine.py", MINE)
    config = write_config('{mlknn: , insdif: , mine: {use: "mine.py:Mine"}}')
    assert "Win/tie/loss of mine:" in insdif("run", config, "--export=paper").stdout
    assert "mine is significantly better" in Path("paper/results.tex").read_text()
    assert set(insdif_cli.compare("results/exp").cells.against) == {"mine"}
    assert set(insdif_cli.audit(config, seeds=1).claims.method) == {"mine"}


def test_roles_decide_the_reference_and_keep_variants_out_of_the_ranks():
    sets = []
    for seed in range(2):
        write_csv(f"{seed}.csv", seed=seed)
        sets.append({"path": f"{seed}.csv", "label_count": 4})
    learners = {
        "prior": None,
        "weak": {"use": "br", "params": {"C": 0.01}, "role": "variant"},
        "br": {"role": "ours"},
    }
    report = insdif_cli.compare(
        insdif_cli.run({"datasets": sets, "evaluation": {"folds": 2}, "learners": learners})
    )
    assert set(report.cells.against) == {"br"}
    report.save("r.json")
    (comparison,) = yaml.safe_load(Path("r.json").read_text())["comparisons"]
    assert comparison["ranks"]["average_precision"]["ranks"] == {"prior": 2, "br": 1}


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (
            "study: [{missing_labels: [0], learners: [bq]}]",
            r"study\[0\].learners: .*no learner 'bq'",
        ),
        ("study: [{missing_label: [0]}]", r"line 4: study\[0\]: there is no study"),
        ("study: [{missing_labels: [0], datasets: [yeest]}]", r"study\[0\].datasets\[0\]: unknown"),
        ("study: [{missing_labels: [0], evaluation: {fold: 2}}]", r"study\[0\].evaluation.fold"),
        ("study: [missing_labels]", "entry 1 must be a mapping"),
        ("report: {against: bq}", "report.against: there is no learner 'bq'"),
        ("report: {hlom: true}", "Did you mean 'holm'"),
        ("metrics: ['mine.py:micro_f1']", "already have a column micro_f1"),
        ("metrics: ['a.py:f', 'b.py:f']", "two metrics are called f"),
    ],
)
def test_a_mistake_is_shown_where_it_is_written(extra, message):
    with pytest.raises(InputError, match=message):
        insdif_cli.run(write_config("{br: }", extra=extra))
    assert not Path("results").exists()


def test_only_one_method_is_ours():
    with pytest.raises(InputError, match=r"learners.prior.role: br is ours already"):
        insdif_cli.run(write_config("{br: {role: ours}, prior: {role: ours}}"))
