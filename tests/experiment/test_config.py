import re
from pathlib import Path

import pytest

from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.config.strict_yaml import parse_yaml
from tests.helpers import ROOT, flat, write, write_csv

BASE = "datasets: [yeast]\nlearners:\n  insdif:\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(25)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "sed: 1", "line 4: sed: unknown key. Did you mean 'seed'?"),
        (
            BASE.replace("datasets", "dataset"),
            "line 1: dataset: unknown key. Did you mean 'datasets'?",
        ),
        (BASE + "  insdif:", "line 4: learners.insdif: this key is repeated"),
        (BASE + "seed: zero", "line 4: seed: must be a whole number, not 'zero'"),
        (BASE + "seed: true", "seed: must be a whole number"),
        (BASE + "scale: minmx", "Did you mean 'minmax'?"),
        (BASE + "evaluation: {fold: 3}", "evaluation.fold: unknown key. Did you mean 'folds'?"),
        (BASE + "evaluation: {folds: 1}", "evaluation.folds: must be greater than or equal to 2"),
        (BASE + "evaluation: {folds: 9999}", "too few for 9999 folds"),
        (BASE + "evaluation: {kind: train-test}", "yeast: it has no train/test split"),
        (BASE + "evaluation: {kind: train-test, folds: 3}", "folds belongs to cross-validation"),
        (
            BASE + "  bostexter:",
            "line 4: learners.bostexter: unknown learner 'bostexter'. Did you mean 'boostexter'?",
        ),
        (BASE + "    ratio: 0.3", "A parameter goes under `params`"),
        (
            BASE + "    params:\n      rato: 0.3",
            "line 5: learners.insdif.params.rato: insdif has no parameter 'rato'. Did you mean",
        ),
        (BASE + "    params: {ratio: 20}", "ratio must be a number above 0, at most 1, not 20"),
        (BASE + "    params: {n_medoids: 2.5}", "n_medoids must be a whole number"),
        (BASE + "    sweep: {ratio: [0.2, 2]}", "sweep.ratio: insdif's ratio must be"),
        (BASE + "    sweep: {ratio: [0.2, 0.2]}", "would appear twice"),
        (BASE + "    tune: {grid: {ratio: [0.2, 2]}}", "tune.grid.ratio: insdif's ratio must be"),
        (BASE + "    tune: {grid: {ratio: [1]}}\n    params: {ratio: 1}", "more than one of"),
        (BASE + "  cnmf: {tune: {grid: {C: [1]}, metric: hamming_loss}}", "gives no hamming_loss"),
        (BASE + "    one_vs_rest: true", "multi-label already"),
        (BASE + "    use: missing.py:A", "there is no file missing.py"),
        (BASE + "    use: no_such_package:A", "cannot find the module"),
        (BASE + "    use: sklearn.svm:NuSVCC", "Did you mean 'NuSVC'?"),
        (BASE + "    use: sklearn.svm:SVC\n    params: {kernal: rbf}", "Did you mean 'kernel'?"),
        (
            BASE + "    use: sklearn.svm:SVC\n    params: {C: -1}",
            "line 5: learners.insdif.params.C: The 'C' parameter",
        ),
        (BASE + "    use: pathlib:Path", "needs fit"),
        (
            BASE.replace("yeast", "yeest"),
            "datasets[0]: unknown data set 'yeest'. Did you mean 'yeast'?",
        ),
        (BASE.replace("yeast", "{path: a.csv}"), "there is no file a.csv"),
        (BASE.replace("yeast", "{path: yeast, labels: 3}"), "options such as label_count"),
        (BASE.replace("yeast", "yeast, yeast"), "two data sets are called 'yeast'"),
        (BASE.replace("[yeast]", "yeast"), "must be a list"),
        ("datasets: [yeast]", "learners: this key is required"),
        (BASE.replace("  insdif", "\tinsdif"), "Use spaces, not tabs"),
        (BASE + "seed: !!python/object/apply:os.getpid []", "cannot read this"),
        ("- a", "a config is a mapping"),
        ("a: &a [*a]", "past the limits"),
        (BOMB, "past the limits"),
        ("[" * 5000, "nested past the limit"),
    ],
    ids=lambda value: value[-45:],
)
def test_a_mistake_is_refused_before_any_work(text, message, insdif):
    result = insdif("run", write("bad.yaml", text), code=2)
    assert re.search("^Error: bad.yaml", result.stderr, re.MULTILINE) and message in result.stderr
    assert not Path("results").exists()


def test_scalars_mean_what_they_look_like():
    text = "[1e-3, 1E3, 010, 1_000, -.5, 1:30, 2024-01-01, '1e-3', yes, ~, {no: 1}]"
    expected = [0.001, 1000.0, 10, 1000, -0.5, "1:30", "2024-01-01", "1e-3", True, None, {"no": 1}]
    assert parse_yaml(text, "").value == expected
    assert parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "").value["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows(encoding):
    Path("a.yaml").write_bytes(f"name: größe\t\n{BASE}".replace("\n", "\r\n").encode(encoding))
    assert load_config("a.yaml").name == "größe"


def test_paths_are_relative_to_the_config(insdif):
    config = write("in/a.yaml", "datasets: [{path: d.csv, label_count: 4}]\nlearners: {prior: }")
    write_csv("in/d.csv")
    assert (
        f"10 trials to run, into {Path('results/a')}" in insdif("run", config, "--dry-run").stdout
    )


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.stem
)
def test_a_dry_run_of_a_bundled_config_lists_work_and_touches_nothing(path, insdif):
    without_encoders = ["--learner=auto"] if "encoder:" in path.read_text() else []
    said = insdif("run", path.stem, "--dry-run", *without_encoders).stdout
    assert f"trials to run, into {Path('results', path.stem)}" in flat(said)
    assert list(Path().iterdir()) == []
