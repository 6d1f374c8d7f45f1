"""A model is scored on rows that are new to it, and its page says what was measured."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from insdif_cli import evaluate, load_model, train
from insdif_cli.model_report.figures.quality import draw_curve
from tests.helpers import ROOT, flat
from tests.questions import files

TEXT = {"text_column": "body", "tags_column": "tags"}
QUICK = {"learner": "text_ridge", "threshold": "micro_f1"}


def texts(count, seed=0):
    return files.texts(np.random.default_rng(seed), count)


def test_copies_of_training_texts_are_left_out_and_counted():
    known, new = texts(100), texts(40, seed=1)
    train(known, **TEXT, **QUICK, output="m")
    shouted = known[:30].assign(body=known.body[:30].str.upper() + "!")
    result, clean = evaluate("m", pd.concat([shouted, new])), evaluate("m", new)
    assert result.metrics == clean.metrics and result.n_examples == 40
    assert result.warnings[0] == "left out 30 of the 70 rows, as copies of training rows."
    assert list(result.suspects.row) == list(clean.suspects.row + 30)
    assert evaluate("m", pd.concat([shouted, new]), all_rows=True).n_examples == 70


def test_a_test_part_loses_its_altered_copies_too(insdif):
    known, new = texts(100), texts(40, seed=1)
    known.to_csv("known.csv", index=False)
    pd.concat([known[:30].assign(body=known.body + " and so on"), new]).to_csv(
        "new.csv", index=False
    )
    model = train("known.csv", test_path="new.csv", **TEXT, **QUICK)
    assert model.fitted_.on_test_part.metrics == evaluate(model, new).metrics


def test_a_stock_phrase_stays_with_a_warning():
    thanks = pd.DataFrame({"body": ["many thanks"] * 15, "tags": "ash"})
    model = train(pd.concat([texts(100), thanks]), **TEXT, **QUICK)
    result = evaluate(model, pd.concat([texts(20, seed=1), thanks[:5]]))
    assert result.n_examples == 25 and result.warnings[0].startswith("5 of these 25 rows were")


def test_a_tables_copies_are_left_out_but_not_its_recurring_profiles():
    rng = np.random.default_rng(0)
    known, new = files.tagged(rng, 200), files.tagged(rng, 50)
    model = train(known, tags_column="tags", learner="br")
    assert evaluate(model, pd.concat([known[:20], new])).n_examples == 50
    known, new = (each[["x0", "x1"]].round().assign(tags=each.tags) for each in (known, new))
    result = evaluate(train(known, tags_column="tags", learner="br"), new)
    assert result.n_examples == 50 and not result.is_trained_on


def test_the_training_file_itself_is_titled_so(insdif):
    texts(60).to_csv("known.csv", index=False)
    train("known.csv", **TEXT, **QUICK, output="m")
    printed = flat(insdif("evaluate", "m", "known.csv", "--report=page.md").stdout)
    assert "m on known, 60 training rows" in printed
    page = flat(Path("page.md").read_text())
    assert "on these 60 training rows" in page and "not trained on that row" not in page
    flags = "--text-column=body", "--tags-column=tags", "--test-path=known.csv", "--output=m"
    printed = flat(insdif("train", "known.csv", *flags).stdout)
    assert "Estimate Training rows" in printed and "was not fitted on" not in printed


def test_an_older_model_keeps_every_row():
    folder = ROOT / "tests/stored/9fdb1e4"
    result = evaluate(folder / "models/auto.model", folder / "posts.csv")
    count = len(pd.read_csv(folder / "posts.csv"))
    assert result.warnings[0].startswith(f"{count} of these {count} rows were among the training")


def test_several_files_are_one_table_and_the_last_corrects_the_others(insdif):
    first, second = texts(40), texts(30, seed=1)
    first.assign(source="mail").to_csv("a.csv", index=False)
    corrected = pd.concat([second, first[:5].assign(tags="yew")])
    corrected[["tags", "body"]].to_json("b.jsonl", orient="records", lines=True)
    flags = "--text-column=body", "--tags-column=tags", "--learner=prior"
    said = flat(insdif("train", "a.csv", "b.jsonl", *flags, "--output=m").stderr)
    assert "left out 5 rows whose text a later file has" in said and "on 70 examples" in said
    whole = train(pd.concat([first[5:], corrected]), learner="prior", **TEXT)
    assert list(load_model("m").fitted_.frequencies) == list(whole.fitted_.frequencies)
    insdif("train", "a.csv", "b.jsonl", *flags, "--output=b.jsonl", code=2)


@pytest.mark.parametrize("settings", [{}, {"threshold": "macro_f1"}, {"precision": 0.6}])
def test_the_statuses_the_table_and_the_dot_are_of_the_same_decisions(settings):
    model = train(texts(300), **TEXT, **settings, report="page.md")
    result = model.validation
    right, true, chosen = result.counts.sum(axis=1)
    assert 2 * right / (true + chosen) == pytest.approx(result.metrics["micro_f1"])
    dot = draw_curve(result, 4).axes[0].lines[-1].get_xydata()[0]
    page = flat(Path("page.md").read_text())
    assert f"{dot[1]:.1%} were right, and those cover {dot[0]:.1%}" in page
    labels = result.per_label
    assert (labels[labels.status == "automatic"].precision > 0).all()
    is_applied = labels.status.isin(["automatic", "frequent"])
    assert (is_applied == labels.threshold.notna()).all()
    for words in ("applied automatically", "can be trusted"):
        assert (words in page) == ("precision" in settings)
    assert (f"the model applies {is_applied.sum()}" in page) != ("precision" in settings)


@pytest.mark.parametrize("name", ["page.html", "page.json", "page.csv"])
def test_a_page_without_an_estimate_says_why(name):
    rows = texts(120).assign(day=np.arange(120), who=np.arange(120) // 35)
    model = train(rows, **TEXT, time_column="day", group_column="who", report=name)
    page = Path(name).read_text()
    assert model.validation is None
    if name == "page.csv":
        assert list(pd.read_csv(name).label) == model.label_names
        return
    assert "that takes 20 rows, and only 15 of the newest could be held out in whole groups" in page
    assert name == "page.html" or json.loads(page)["metrics"] is None
