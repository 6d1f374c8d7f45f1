"""A trial's outputs are those of the model that `train` saves from the same training rows."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import insdif_cli
from insdif_cli.archive import read_archive
from insdif_cli.arrays import dense
from insdif_cli.learners.registry import LEARNERS
from tests.helpers import posts, problem

pytestmark = pytest.mark.filterwarnings("ignore")
SAVABLE = [name for name in LEARNERS if name != "cnmf"]
PARAMS = {"boostexter": {"rounds": 20}, "forest": {"n_estimators": 10}, "ecc": {"n_chains": 3}}
PARAMS["glocal"] = {"max_steps": 1, "max_iter": 2}  # longer descents magnify rounding


def write_table(folder):
    """Text, numbers with gaps, and categories of which the test rows have one more."""
    frame = posts(100).drop(columns="id")
    frame["kind"] = ["north", "south", "west", None] * 20 + ["east", "west"] * 10
    frame.loc[::9, "score"] = None
    frame[:80].to_csv(folder / "train.csv", index=False)
    frame[80:].to_csv(folder / "test.csv", index=False)
    return "csv", {
        "text_column": "body",
        "tags_column": "tags",
        "feature_columns": ["score", "kind"],
    }


def write_wide(folder):
    """Over 100,000 sparse features, some of which only the test rows have."""
    X, Y = problem(100, d=60, density=0.15)
    X[:80, ::3] = 0
    X[0, -1] = 1
    narrow = sparse.csr_matrix(X)
    wide = sparse.csr_matrix((narrow.data, narrow.indices * 2000, narrow.indptr))
    for name, rows in (("train", slice(80)), ("test", slice(80, None))):
        dump_svmlight_file(wide[rows], Y[rows], str(folder / f"{name}.svm"), multilabel=True)
    return "svm", {"first_feature": 0, "first_label": 0}


@pytest.fixture(scope="module", params=[write_table, write_wide])
def finished(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("equality")
    suffix, options = request.param(folder)
    paths = {"path": folder / f"train.{suffix}", "test_path": folder / f"test.{suffix}"}
    methods = {name: {"params": PARAMS.get(name), "threshold": "macro_f1"} for name in SAVABLE}
    methods["tuned"] = {"use": "mlknn", "tune": {"grid": {"n_neighbors": [3, 9]}}, "scale": "l2"}
    config = {"scale": "standard", "seed": 3, "learners": methods}
    both = {"datasets": [paths | options], "evaluation": {"kind": "train-test"}}
    run = insdif_cli.run(config | both, out=folder / "run", jobs=1)
    return run, config | {"datasets": [{"path": paths["path"]} | options]}, *paths.values()


@pytest.mark.slow
@pytest.mark.parametrize("name", [*SAVABLE, "tuned"])
def test_a_trial_has_the_outputs_of_the_saved_model(name, finished, insdif):
    run, config, train, test = finished
    _, trial = read_archive(
        run.folder / f"trials/{run.results.set_index('learner').trial[name]}.npz"
    )
    model = insdif_cli.train(train, config=config, learner=name, output="m", jobs=1)
    written = pd.read_csv(io.StringIO(insdif("predict", "m", test).stdout), keep_default_na=False)
    written.iloc[:, 1:] = written.iloc[:, 1:].replace("", 0)  # where local_ridge gives no score
    np.testing.assert_allclose(written.iloc[:, 1:].astype(float), dense(trial["scores"]), atol=1e-6)
    expected = [";".join(np.array(model.label_names)[row]) for row in dense(trial["predictions"])]
    assert [cell.lstrip("'") for cell in written.predicted_labels] == expected
