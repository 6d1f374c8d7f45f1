import csv
import io
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from insdif_cli import load_dataset, train
from insdif_cli.arrays import dense
from insdif_cli.learners.registry import LEARNERS
from insdif_cli.model import file as model_file
from tests.helpers import write, write_csv

pytestmark = pytest.mark.usefixtures("small_blend")

VARIANTS = [(name, {}) for name in LEARNERS if name != "cnmf"]
VARIANTS += [("insdif", {"bags": "neighbours"}), ("insdif", {"distance": "average"})]
VARIANTS += [("ranksvm", {"solver": "frank-wolfe"})]
EXACT_FIT = ["--learner", "insdif", "--set", "ratio=1", "--output", "m"]
TABLE = "sky,x,=rain,a;b\ngrey,1,1,0\nclear,,0,1\ngrey,3,1,1\nclear,4,0,0\n"


def table(result):
    return list(csv.reader(io.StringIO(result.stdout)))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("file", ["data.csv", "data.svm"])
@pytest.mark.parametrize(("name", "params"), VARIANTS)
def test_a_loaded_model_gives_the_same_scores(name, params, file, insdif):
    write_csv(**({"d": 300, "density": 0.012} if "svm" in file else {}))
    insdif("data", "convert", "data.csv", "data.svm", "--label-count", 4)
    data = load_dataset(file, label_count=4)
    trained = train(data, learner=name, params=params, scale="minmax")
    scores, chosen = (
        dense(each(data.features)) for each in (trained.decision_function, trained.predict)
    )
    settings = [f"--set={key}={value}" for key, value in params.items()]
    insdif(
        "train",
        file,
        "--label-count",
        4,
        "--learner",
        name,
        *settings,
        "--scale",
        "minmax",
        "--output",
        "m",
    )
    header, *rows = table(insdif("predict", "m", file))
    assert header == ["predicted_labels", "y0", "y1", "y2", "y3"]
    assert [list(map(float, row[1:])) for row in rows] == scores.tolist()
    assert [row[0] for row in rows] == [";".join(np.array(header[1:])[each]) for each in chosen]
    with np.load("m", allow_pickle=False) as arrays:
        assert all(array.dtype.kind in "biuf" for array in arrays.values())


@pytest.fixture
def model(insdif):
    insdif("train", write("t.csv", TABLE), "--label-count", 2, *EXACT_FIT)
    return "m"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("new.csv", "id;x;note;sky\n17;3;free text;grey\n"),
        ("new.csv", "sky,x,=rain,a;b\ngrey,3,?,?\n"),
        ("new.csv", "x,sky=grey,sky=clear\n3,1,0\n"),
        (
            "new.arff",
            "@relation r\n@attribute x real\n@attribute sky {fog,grey}\n@data\n{0 3,1 grey}\n",
        ),
        ("new.csv", "grey,3\nclear,4\n"),
        ("new.svm", "1:0 2:1 3:3\n"),
    ],
)
def test_columns_are_matched_by_name_and_labels_are_not_needed(name, text, model, insdif):
    header, row, *_ = table(insdif("predict", model, write(name, text)))
    assert header == ["predicted_labels", "'=rain", "a;b"]
    assert row[0] == "'=rain;a\\;b" and list(map(float, row[1:])) == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("new.csv", "sky,z\ngrey,3\n", "lacks 1 of the model's 2 columns: 'x'"),
        ("new.csv", "sky,x\ngrey,high\n", "line 2, column 'x': the model expects a number"),
        ("new.csv", "1,2,3,4\n5,6,7,8\n", "has 4 features, but the model takes 3"),
        ("new.svm", "0:1 9:1\n", "feature 9 is past the 3 features"),
        ("new.svm", "1:1\n", "Give first_feature"),
    ],
)
def test_mismatched_columns_are_refused(name, text, message, model, insdif):
    assert message in insdif("predict", model, write(name, text), code=2).stderr


def test_files_without_names_follow_the_training_file(insdif):
    insdif("train", write("t.svm", "0 0:1\n1 1:1\n0,1 2:1\n"), *EXACT_FIT)
    scipy.io.savemat("new.mat", {"data": [[0, 1.0, 0]]})
    for source in (write("new.svm", "1:1\n"), write("new.csv", "0,1,0\n"), "new.mat"):
        assert table(insdif("predict", "m", source))[1][0] == "label2"


@pytest.mark.slow
def test_a_damaged_model_is_refused_or_unharmed(model, insdif):
    original, expected = Path(model).read_bytes(), insdif("predict", model, "t.csv").stdout
    for at in range(0, len(original), 11):
        Path("bad").write_bytes(original[:at] + bytes([original[at] ^ 0x55]) + original[at + 1 :])
        try:
            model_file.load(Path("bad"))
        except model_file.InputError as error:
            assert "damaged" in str(error)
        else:  # the byte was a date or the like
            assert insdif("predict", "bad", "t.csv").stdout == expected
    Path("bad").write_bytes(original[:-30])
    assert "damaged" in insdif("predict", "bad", "t.csv", code=2).stderr


def test_a_newer_version_is_refused(model, insdif, monkeypatch):
    monkeypatch.setattr(model_file, "VERSION", 0)
    assert "upgrade insdif" in insdif("predict", model, "t.csv", code=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--learner", "cnmf"], "depend on the test batch"),
        (["--learner", "insdf"], "Did you mean 'insdif'"),
        (["--learner", "insdif", "--set", "ratio"], "KEY=VALUE"),
        (["--learner", "insdif", "--set", "ratio=2"], "at most 1"),
        (["--learner", "prior", "--output", "t.csv"], "is an input"),
        (["--learner", "prior", "--output", "no/m"], "no folder"),
    ],
)
def test_train_refuses(arguments, message, insdif):
    result = insdif(
        "train", write("t.csv", TABLE), "--label-count", 2, "--output", "m", *arguments, code=2
    )
    assert message in result.stderr
    assert list(Path().iterdir()) == [Path("t.csv")] and Path("t.csv").read_text() == TABLE
