"""Files written by released versions must open for ever. Never rewrite those under stored/."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

from insdif_cli import load_dataset
from insdif_cli.datasets.hashing import content_hash, fingerprint
from insdif_cli.experiment.store import TrialStore
from tests.helpers import rows_of

V1 = Path(__file__).with_name("stored") / "v1"


@pytest.mark.parametrize("model", sorted(V1.glob("models/*.model")), ids=lambda path: path.stem)
def test_a_version_1_model_predicts_as_it_did(model, insdif):
    source = V1 / ("thin.svm" if "sparse" in model.stem else "data.csv")
    now = np.array(list(csv.reader(io.StringIO(insdif("predict", model, source).stdout))))
    then = np.array(list(csv.reader(model.with_suffix(".csv").read_text().splitlines())))
    assert (now[0] == then[0]).all() and (now[:, 0] == then[:, 0]).all()
    np.testing.assert_allclose(now[1:, 1:].astype(float), then[1:, 1:].astype(float), atol=1e-7)


def test_a_version_1_run_folder_opens_whole(insdif):
    rows = rows_of(V1 / "run")
    cells = json.loads(insdif("compare", V1 / "run", "--format", "json").stdout)["comparisons"][0][
        "cells"
    ]
    assert len(cells) == 15
    for cell in cells:
        stored = [float(row[cell["metric"]]) for row in rows if row["learner"] == cell["learner"]]
        assert cell["mean"] == pytest.approx(np.mean(stored))
    for row in rows:
        assert TrialStore(V1 / "run").facts(row["trial"])["coverage"] == float(row["coverage"])


def test_the_same_data_still_has_the_same_hashes():
    (described,) = json.loads((V1 / "run/manifest.json").read_text())["datasets"]
    data = load_dataset(V1 / "data.csv", label_count=3)
    assert (content_hash(data), fingerprint(data, None)) == (
        described["hash"],
        described["fingerprint"],
    )
