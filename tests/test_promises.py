"""What a release offered must keep working. Never rewrite the files under stored/."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import insdif_cli
from insdif_cli import load_dataset
from insdif_cli.datasets.hashing import content_hash, fingerprint

STORED = Path(__file__).with_name("stored")
V1 = STORED / "v1"


def test_released_errors_and_attributes_are_as_they_were():
    assert issubclass(insdif_cli.InputError, insdif_cli.InsdifError)
    assert issubclass(insdif_cli.InputError, ValueError)
    data = load_dataset(V1 / "data.csv", label_count=3)
    assert (data.name, data.n_train, data.label_names) == ("data", None, ["rain", "wind", "hail"])
    assert data.features.shape == (len(data.labels), len(data.feature_names)) and data.notes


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


def without_what_was_corrected(comparison):
    """Leave out Friedman's p, precision at K, and the keys that the changelog lists as removed."""
    ranks = {
        metric: {key: each[key] for key in ("ranks", "statistic", "critical_difference")}
        for metric, each in comparison["ranks"].items()
        if not metric.startswith("precision_at")
    }
    cells = [
        {"n": cell["n"]} if cell["metric"].startswith("precision_at") else cell
        for cell in comparison["cells"]
    ]
    kept = {key: comparison[key] for key in comparison.keys() - {"paper", "evaluation"}}
    return kept | {"ranks": ranks, "cells": cells}


def test_a_stored_precision_at_k_is_read_as_the_mean_over_every_row():
    folder = STORED / "10f66f0/run"
    results = insdif_cli.read_run(folder).results
    assert (results.precision_at_1 < pd.read_csv(folder / "metrics.csv").precision_at_1).any()
    for row in results.itertuples():
        trial = np.load(folder / "trials" / f"{row.trial}.npz")
        expected = insdif_cli.metrics.precision_at(trial["labels"], trial["scores"], 1)
        assert row.precision_at_1 == pytest.approx(expected)


@pytest.mark.parametrize("report", sorted(STORED.rglob("report.json")), ids=lambda p: p.parent.name)
def test_a_stored_run_folder_gives_the_report_that_it_gave(report, insdif):
    folder = report.with_name("run")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    then = json.loads(report.read_text())
    flags = "--test=paired-t", "--against", then["comparisons"][0]["against"], "--format=json"
    # The note on a record now calls a method as its column does.
    printed = insdif("compare", folder, *flags).stdout.replace(
        "mlknn (journal), lift", "mlknn, lift"
    )
    now = json.loads(printed)
    assert_holds(now["comparisons"], list(map(without_what_was_corrected, then["comparisons"])))
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_the_csv_export_keeps_its_columns_and_cells(insdif):
    flags = "--test=paired-t", "--against=insdif", "--format=csv"
    printed = insdif("compare", V1 / "mixed/run", *flags).stdout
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


def test_a_stored_run_keeps_its_studies_and_its_own_metric_without_the_code():
    run = insdif_cli.read_run(STORED / "v6/run")
    (study,) = run.studies
    assert study.results.select_seconds.count() and not (STORED / "v6/mine.py").exists()
    report = insdif_cli.compare(run, metrics=["errors", "precision_at_2"])
    assert "errors ↓" in str(report) and report.cells["mean"].notna().all()


@pytest.mark.parametrize(("version", "kernel"), [(4, "an exponential"), (5, "a linear")])
def test_a_stored_runs_text_ridge_has_the_kernel_that_it_ran_with(version, kernel):
    shutil.copytree(STORED / "9fdb1e4/run", "run")
    manifest = json.loads(Path("run/manifest.json").read_text())
    if version == 4:  # which had no such parameter
        del manifest["learners"][0]["params"]["kernel"]
    Path("run/manifest.json").write_text(json.dumps(manifest | {"version": version}))
    insdif_cli.compare("run", export="paper")
    assert f"with {kernel} kernel" in Path("paper/protocol.tex").read_text()


def test_a_stored_model_keeps_its_columns_importance_and_ranges():
    model = insdif_cli.load_model(STORED / "v8/models/table.model")
    assert set(model.validation.importance.column) == {"views", "level"}
    with pytest.warns(UserWarning, match="'level' lies far outside"):
        model.predict([{"views": 400, "level": 90}] * 9)


@pytest.mark.slow
def test_a_stored_package_keeps_its_rivals_words_and_verifies():
    shutil.copytree(STORED / "v8", "v8")
    shutil.copy("v8/posts.csv", "v8/paper/reproduce")
    assert insdif_cli.verify("v8/paper").passed
    insdif_cli.compare("v8/run", export="again")
    protocol = Path("again/protocol.tex").read_text()
    assert (
        "citep{rumelhart1986} fits least squares; we tune" in protocol and "shift~=~0.5" in protocol
    )
    assert "On again, mine is untuned" in protocol
