"""From a file of texts and tags to a model in use."""

import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, precision_recall_fscore_support, roc_auc_score

import insdif_cli
from insdif_cli.datasets import pieces
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.request import Request
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.features.text import Words
from insdif_cli.model.settings import MethodSettings
from tests.helpers import WORDS, posts, write

CONFIG = """
datasets:
  - path: posts.csv
    tags_column: tags
    text_column: body
    feature_columns: [score]
    blank_labels: absent
evaluation: {kind: cross-validation, folds: 2}
learners:
  best: {use: ridge, scale: standard, threshold: macro_f1}
"""


@pytest.fixture
def trained(insdif):
    posts(90).to_csv("posts.csv", index=False)
    config = write("posts.yaml", CONFIG)
    insdif("train", "posts.csv", "--config", config, "--learner", "best", "--output", "m")
    return insdif_cli.load_model("m")


def test_text_becomes_scikit_learns_tf_idf_beside_the_other_columns():
    train, test = (
        Inputs(p[["score"]].to_numpy(), None, p.body.to_numpy()) for p in (posts(40), posts(9, 1))
    )
    theirs = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(train.texts)
    ours = Features.fit(train, MethodSettings(use="br")).transform(test).toarray()
    expected = np.hstack([test.values, theirs.transform(test.texts).toarray()])
    np.testing.assert_allclose(ours, expected)


def test_no_vocabulary_sees_a_held_out_text(insdif, monkeypatch):
    sizes, fit = [], Words.fit
    monkeypatch.setattr(Words, "fit", lambda texts: sizes.append(len(texts)) or fit(texts))
    posts(90).to_csv("posts.csv", index=False)
    config = write("posts.yaml", CONFIG.replace("ridge", "br"))
    insdif("train", "posts.csv", "--config", config, "--learner", "best", "--output", "m")
    assert sizes[0] == 90 and len(sizes) == 4 and sum(sizes[1:]) == 180


@pytest.mark.slow
def test_an_external_method_can_ask_for_the_raw_text():
    class Keywords:
        def fit(self, X, Y):
            assert isinstance(X[0], str)

        def predict(self, X):
            return [
                [any(word in each for word in WORDS[tag]) for tag in sorted(WORDS)] for each in X
            ]

    posts(60).to_csv("posts.csv", index=False)
    data = [{"path": "posts.csv", "tags_column": "tags", "text_column": "body"}]
    learners = {"mine": {"use": Keywords, "raw_text": True}, "br": None}
    run = insdif_cli.run(
        {"datasets": data, "learners": learners, "evaluation": {"kind": "holdout"}}
    )
    cells = insdif_cli.compare(run, metrics=["micro_precision"]).cells.set_index("learner")
    assert set(cells.loc[["mine"], "mean"]) == {1.0} and cells.loc[["br"], "mean"].notna().all()


def test_train_takes_the_columns_settings_and_the_configs_reading(trained):
    assert trained.name == "ridge" and trained.fitted_.features.numbers.divisor.size == 1
    new = posts(20, 1)
    assert np.array_equal(
        trained.predict(new), trained.decision_function(new) > trained.thresholds_
    )
    assert len(set(trained.thresholds_)) > 1


def test_a_model_of_text_alone_takes_a_list(insdif):
    posts(60)[["body", "tags"]].to_csv("a.csv", index=False)
    insdif(
        "train",
        "a.csv",
        "--text-column",
        "body",
        "--tags-column",
        "tags",
        "--learner",
        "br",
        "--output",
        "m",
    )
    model = insdif_cli.load_model("m")
    assert model.label_names[model.predict_proba(["purr kitten", "tank"])[0].argmax()] == "cats"
    out = insdif("predict", "m", write("b.csv", 'body\npurr purr\n""\nfin tank\n')).stdout
    assert len(out.splitlines()) == 4
    assert "text column, 'body'" in insdif("predict", "m", "yeast", code=2).stderr


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_predict_keeps_columns_as_written(insdif, trained, suffix, monkeypatch):
    monkeypatch.setattr("insdif_cli.model.fitted.row_blocks", lambda *_: [slice(0, 2), slice(2, 5)])
    new = posts(5, 1).drop(columns="tags").assign(id=["007", "1.50", "NA", "=1+1", "-5"])
    new.to_csv("new.csv", index=False)
    insdif("predict", "m", "new.csv", "--keep", "id", "--output", path := f"out.{suffix}")
    as_text = {"dtype": {"id": str}, "keep_default_na": False}
    out = {
        "csv": lambda: pd.read_csv(path, **as_text),
        "xlsx": lambda: pd.read_excel(path, **as_text),
        "parquet": lambda: pd.read_parquet(path),
        "jsonl": lambda: pd.read_json(path, lines=True, dtype=False),
    }[suffix]()
    assert list(out.id) == [each.replace("=", "'=") if suffix == "csv" else each for each in new.id]
    np.testing.assert_allclose(out.iloc[:, 2:], trained.decision_function(new), atol=1e-9)
    if suffix == "xlsx":
        assert all(c.data_type != "f" for row in openpyxl.load_workbook(path).active for c in row)


def test_evaluate_agrees_with_scikit_learn(insdif, trained):
    (new := posts(50, 1)).to_parquet("new.parquet")
    truth, chosen = new.tags.str.get_dummies(";")[trained.label_names], trained.predict(new)
    found = json.loads(
        insdif("evaluate", "m", "new.parquet", "--per-label", "--all-rows", "--format=json").stdout
    )
    assert found["metrics"]["macro_f1"] == pytest.approx(f1_score(truth, chosen, average="macro"))
    labels = pd.DataFrame(found["labels"]).set_index("label")
    assert labels.f1.is_monotonic_increasing and not found["warnings"]
    theirs = (
        *precision_recall_fscore_support(truth, chosen),
        roc_auc_score(truth, trained.decision_function(new), average=None),
    )
    np.testing.assert_allclose(
        labels.loc[trained.label_names, ["precision", "recall", "f1", "support", "auc"]].T, theirs
    )
    insdif("evaluate", "m", "new.parquet", "--per-label", "--output", "a.html")
    assert "Support is in brackets" in Path("a.html").read_text()


def test_evaluate_names_training_rows_and_unknown_tags(insdif, trained):
    pd.concat([posts(90)[:7], posts(5, 1).assign(tags="birds")]).to_csv("new.csv", index=False)
    said = " ".join(insdif("evaluate", "m", "new.csv").stdout.split())
    assert "left out 7 of the 12 rows, as copies of training rows" in said
    assert "5 rows with 1 tag that the model does not know" in said and "birds" in said


@pytest.mark.parametrize("suffix", ["csv", "arff", "svm"])
def test_evaluate_finds_label_columns_in_any_format(insdif, suffix):
    rows = (f"{at % 5 / 2},{at % 3},{int(at % 5 > 2)},{int(at % 3 > 0)}\n" for at in range(15))
    insdif(
        "data",
        "convert",
        write("t.csv", "x,z,a,b\n" + "".join(rows)),
        f"u.{suffix}",
        "--label-count",
        2,
    )
    insdif("train", "t.csv", "--label-count", 2, "--learner", "forest", "--output", "m")
    out = insdif("evaluate", "m", f"u.{suffix}", "--metric", "micro_auc", "--format", "csv").stdout
    assert pd.read_csv(io.StringIO(out)).value.item() > 0.9


@pytest.mark.parametrize("name", ["new.csv", "semicolons.csv", "new.jsonl", "new.parquet"])
def test_a_file_in_pieces_gives_what_it_gives_whole(insdif, trained, name, monkeypatch):
    new = posts(400, 1)
    new.loc[::7, "body"] = 'two "quoted",\r\nlines; purr é'
    new.loc[250:, "score"] = None
    new.to_csv("new.csv", index=False)
    write("semicolons.csv", "Posts\n\n" + new.to_csv(index=False, sep=";", decimal=","))
    write("new.jsonl", "".join(row.dropna().to_json() + "\n" for _, row in new.iterrows()))
    new.to_parquet("new.parquet")
    whole = insdif("predict", "m", name, "--keep", "id").stdout
    monkeypatch.setattr(pieces, "PIECE_BYTES", 3000)
    assert len(list(pieces.pieces_of(Path(name), Request()))) > 3
    cut = insdif("predict", "m", name, "--keep", "id").stdout
    pd.testing.assert_frame_equal(*(pd.read_csv(io.StringIO(each)) for each in (cut, whole)))


def test_a_fault_in_a_later_piece_is_named_by_its_own_line(insdif, trained, monkeypatch):
    new = posts(400, 1).astype(object)
    new.loc[333, "score"] = "high"
    new.to_csv("new.csv", index=False)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 3000)
    assert "line 335" in insdif("predict", "m", "new.csv", "--output", "out.csv", code=2).stderr
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_half_an_emoji_is_written_as_its_code(insdif, suffix):
    half, rows = "\ud83d", posts(30).to_dict("records")
    for row in rows:
        row |= {"id": half + row["id"], "body": row["body"] + half, "tags": row["tags"] + half}
    write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    columns = "--text-column=body", "--tags-column=tags", "--ignore-columns=id"
    insdif("train", "a.jsonl", *columns, "--learner=br", "--output=m")
    insdif("evaluate", "m", "a.jsonl", "--per-label", "--output=a.html")
    insdif("predict", "m", "a.jsonl", "--keep=id,body", "--output", path := f"out.{suffix}")
    if suffix == "jsonl":
        assert json.loads(Path(path).read_text().splitlines()[0])["id"] == rows[0]["id"]
    else:
        read = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}[suffix]
        assert read(path).id[0] == "\\ud83d000"


@pytest.mark.parametrize("character", ["\uffff", "\ufffe", "\x01"])
def test_a_character_that_a_workbook_cannot_hold_is_refused(insdif, trained, character):
    posts(3).assign(id=f"a{character}b").to_csv("new.csv", index=False)
    said = insdif("predict", "m", "new.csv", "--keep=id", "--output=out.xlsx", code=2).stderr
    assert "Write CSV" in said and not Path("out.xlsx").exists()
