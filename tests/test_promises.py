"""What a release offered must keep working. Never rewrite the files under stored/."""

import csv
import inspect
import io
import json
import operator
from pathlib import Path

import numpy as np
import pytest

import insdif_cli
from insdif_cli import learners, load_dataset
from insdif_cli.commands.main import main
from insdif_cli.datasets.hashing import content_hash, fingerprint
from tests.helpers import write

STORED = Path(__file__).with_name("stored")
V1 = STORED / "v1"
INTERFACES = {
    path.parent.name: json.loads(path.read_text())
    for path in sorted(STORED.glob("*/interface.json"))
}


# Across unlike data sets, the t-test that was the default gave misleading results.
CORRECTED_DEFAULTS = {("compare", "test"): "None"}


def released(part):
    return [
        pytest.param(name, value, id=f"{version}-{name}")
        for version, interface in INTERFACES.items()
        for name, value in interface.get(part, {}).items()
    ]


@pytest.mark.parametrize(("name", "then"), released("python"))
def test_a_released_signature_still_holds(name, then):
    now = inspect.signature(operator.attrgetter(name)(insdif_cli)).parameters
    for place, (parameter, kind, default) in enumerate(then):
        default = CORRECTED_DEFAULTS.get((name, parameter), default)
        assert (now[parameter].kind.name, repr(now[parameter].default)) == (kind, default)
        assert kind == "KEYWORD_ONLY" or list(now)[place] == parameter
    added = now.keys() - {parameter for parameter, *_ in then}
    assert all(now[each].default is not inspect.Parameter.empty for each in added)


@pytest.mark.parametrize(("name", "module"), released("modules"))
def test_a_released_class_is_where_pickles_look_for_it(name, module):
    assert getattr(learners, name).__module__ == module


def test_released_errors_and_attributes_are_as_they_were():
    assert issubclass(insdif_cli.InputError, insdif_cli.InsdifError)
    assert issubclass(insdif_cli.InputError, ValueError)
    data = load_dataset(V1 / "data.csv", label_count=3)
    assert (data.name, data.n_train, data.label_names) == ("data", None, ["rain", "wind", "hail"])
    assert data.features.shape == (len(data.labels), len(data.feature_names)) and data.notes


@pytest.mark.parametrize(("kind", "names"), released("attributes"))
def test_a_released_result_keeps_its_attributes(kind, names):
    folder = STORED / "87c8e43"
    results = {
        "model": insdif_cli.load_model(folder / "models/br.model"),
        "dataset": load_dataset(V1 / "data.csv", label_count=3),
        "run": insdif_cli.read_run(folder / "run"),
        "report": insdif_cli.compare(folder / "run"),
    }
    assert [name for name in names if not hasattr(results[kind], name)] == []


@pytest.mark.parametrize(("path", "flags"), released("flags"))
def test_a_released_command_keeps_its_flags(path, flags):
    command = main
    for word in path.split():
        command = command.commands[word]
    now = {flag: each.type for each in command.params for flag in each.opts}
    for flag, choices in flags.items():
        assert set(choices) <= set(getattr(now[flag], "choices", ()))


@pytest.mark.parametrize(("section", "keys"), released("config_keys"))
def test_a_released_config_key_is_still_known(section, keys, insdif):
    for key in keys:
        config = {"datasets": [{"path": "yeast"}], "evaluation": {}, "learners": {"prior": {}}}
        learner = config["learners"]["prior"]
        places = {"datasets": config["datasets"][0], "learners": learner, "": config}
        place = places.get(section, config["evaluation"])
        if section == "tune":
            place = learner["tune"] = {}
        place[key] = [[1.5]]  # wrong for every key, so the message shows whether it is known
        message = insdif("run", write("a.yaml", json.dumps(config)), code=2).stderr
        assert "unknown key" not in message


MODELS = [
    (model, V1 / ("thin.svm" if "sparse" in model.stem else "data.csv"), model.with_suffix(".csv"))
    for model in sorted(V1.glob("models/*.model"))
] + [tuple(V1 / "mixed" / name for name in ("genes.model", "genes.csv", "genes-predicted.csv"))]
MODELS += [
    (model, model.parent.with_name("posts.csv"), model.with_suffix(".csv"))
    for model in sorted(STORED.glob("*/models/*.model"))
    if not model.is_relative_to(V1)
]


@pytest.mark.parametrize(("model", "source", "expected"), MODELS, ids=[m[0].stem for m in MODELS])
def test_a_stored_model_predicts_as_it_did(model, source, expected, insdif):
    now = np.array(list(csv.reader(io.StringIO(insdif("predict", model, source).stdout))))
    then = np.array(list(csv.reader(expected.read_text().splitlines())))
    assert (now[0] == then[0]).all() and (now[:, 0] == then[:, 0]).all()
    np.testing.assert_allclose(now[1:, 1:].astype(float), then[1:, 1:].astype(float), atol=1e-7)


def assert_holds(now, then):
    """`now` has all that `then` has. Only mappings may have grown."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(then)


@pytest.mark.parametrize("report", sorted(STORED.rglob("report.json")), ids=lambda p: p.parent.name)
def test_a_stored_run_folder_gives_the_report_that_it_gave(report, insdif):
    folder = report.with_name("run")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    now = json.loads(insdif("compare", folder, "--test=paired-t", "--format=json").stdout)
    assert_holds(now, json.loads(report.read_text()))
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_the_csv_export_keeps_its_columns_and_cells(insdif):
    printed = insdif("compare", V1 / "mixed/run", "--test=paired-t", "--format=csv").stdout
    now = list(csv.reader(io.StringIO(printed)))
    then = list(csv.reader((V1 / "mixed/report.csv").read_text().splitlines()))
    for ours, theirs in zip(now, then, strict=True):
        for cell, old in zip(ours, theirs, strict=False):
            assert cell == old or float(cell) == pytest.approx(float(old))


def test_the_same_data_still_has_the_same_hashes():
    (described,) = json.loads((V1 / "run/manifest.json").read_text())["datasets"]
    data = load_dataset(V1 / "data.csv", label_count=3)
    assert content_hash(data) == described["hash"]
    assert fingerprint(data, None) == described["fingerprint"]


def test_a_stored_model_keeps_its_estimate():
    estimate = insdif_cli.load_model(STORED / "v4/models/auto-precision.model").validation
    assert json.loads((STORED / "v4/validation.json").read_text()) == {
        "metrics": estimate.metrics,
        "statuses": dict(estimate.per_label.set_index("label").status),
        "suspect_rows": estimate.suspects.row.tolist(),
    }
