"""`auto`, and the text features that it is made of."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer

import insdif_cli
from insdif_cli import InputError, Model
from insdif_cli.model.features.characters import Characters
from insdif_cli.model.features.text import Words
from tests.helpers import flat, posts, problem, write

TEXTS = [
    "A cat, a hat",
    "the  Cat sat\non a mat",
    "我们喜欢猫",
    "猫喜欢我",
    "",
    "aaaa aaaa I",
    "a hat!",
]
FLAGS = "--text-column=body", "--tags-column=tags"


@pytest.mark.parametrize(
    ("step", "options"),
    [
        (Words, {"ngram_range": (1, 2)}),
        (Characters, {"analyzer": "char_wb", "ngram_range": (1, 5)}),
    ],
)
def test_the_terms_are_scikit_learns(step, options):
    theirs = TfidfVectorizer(min_df=2, sublinear_tf=True, **options).fit(TEXTS)
    ours = step.fit(TEXTS)
    for texts in (TEXTS, ["cats 喜欢 hat hat"], [""]):
        np.testing.assert_allclose(
            ours.transform(texts).toarray(), theirs.transform(texts).toarray()
        )


def test_it_is_the_default_of_train_and_says_what_it_picked(insdif):
    posts(200).to_csv("a.csv", index=False)
    posts(60, seed=1).to_csv("b.csv", index=False)
    said = flat(insdif("train", "a.csv", *FLAGS, "--output=m").stderr)
    assert "auto picked text_ridge (text: words+characters, calibrate: true, threshold" in said
    model = insdif_cli.load_model("m")
    assert clone(model).learner == "auto" and model.thresholds_ is not None
    assert insdif_cli.evaluate(model, "b.csv").metrics["micro_f1"] > 0.8


@pytest.mark.slow
def test_its_parts_can_be_named_and_a_run_says_what_it_picked():
    posts(90).to_csv("a.csv", index=False)
    features, labels = problem(90)
    datasets = [
        {"path": "a.csv", "text_column": "body", "tags_column": "tags"},
        {"name": "table", "features": features * [1, 1, 1, 1, 1e6], "labels": labels},
    ]
    named = {"threshold": "micro_f1", "calibrate": True}
    learners = {
        "auto": None,
        "on-text": named | {"use": "text_ridge", "text": "words+characters", "skip": ["table"]},
        "on-table": named | {"use": "blend", "scale": "minmax", "skip": ["a"]},
    }
    done = insdif_cli.run({"datasets": datasets, "learners": learners, "evaluation": {"folds": 2}})
    results = done.results.set_index("learner")[["micro_f1", "average_precision"]].to_numpy()
    np.testing.assert_allclose(results[::2], results[1::2])
    assert "auto picked blend (" in flat(str(insdif_cli.compare(done)))
    insdif_cli.compare(done, export="out")


@pytest.mark.slow
def test_on_the_benchmarks_tables_it_ranks_as_blend_does(catalog_data):
    done = insdif_cli.run({"like": "benchmark", "datasets": ["flags"], "learners": {"auto": None}})
    record = insdif_cli.read_run("benchmark").results.query(
        "dataset == 'flags' and learner == 'blend'"
    )
    assert list(done.results.query("learner == 'auto'").average_precision) == pytest.approx(
        list(record.average_precision), abs=3e-3
    )


def test_it_learns_a_script_without_spaces():
    rng = np.random.default_rng(0)
    tags = rng.choice(["猫", "狗"], 80)
    texts = ["".join([*rng.choice(list("我你的是在有不了人们"), 8), tag]) for tag in tags]
    model = Model().fit(texts[:60], [[tag] for tag in tags[:60]])
    assert [best for ((best, _),) in model.top_labels(texts[60:], k=1)] == list(tags[60:])


def test_an_unscaled_column_beside_a_text_counts_and_needs_no_hint():
    frame = posts(300).assign(views=np.exp(12 * np.random.default_rng(1).random(300)))
    frame["tags"] += np.where(frame.views.between(50, 3000), ";middling", "")
    columns = {"text_column": "body", "tags_column": "tags", "feature_columns": ["score", "views"]}
    model = insdif_cli.train(frame[:200], **columns)
    assert insdif_cli.evaluate(model, frame[200:]).per_label.auc.min() > 0.85


def test_copies_of_a_text_do_not_flatter_its_threshold():
    rng = np.random.default_rng(0)
    texts = [" ".join(map(str, rng.integers(100, 400, 8))) for _ in range(100)]
    labels = rng.random((100, 8)) < 0.15
    once, twice = (Model().fit(texts * n, np.tile(labels, (n, 1))) for n in (1, 2))
    assert once.learner_.alpha_ == twice.learner_.alpha_ == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"params": {"alphas": [1]}}, "auto has no parameter 'alphas'"),
        ({"text": "letters"}, "words\\+characters"),
        ({"raw_text": True}, "drop raw_text"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        Model(**settings).fit(["a b", "b c"], [["x"], ["y"]])


def test_too_few_labels_and_unknown_texts_get_warnings(insdif):
    posts(100).to_csv("a.csv", index=False)
    insdif("train", "a.csv", *FLAGS, "--learner=br", "--set=C=0.001", "--output=m")
    pd.concat([posts(30), posts(2).assign(body="zzz")]).to_csv("b.csv", index=False)
    evaluated = json.loads(insdif("evaluate", "m", "b.csv", "--all-rows", "--format=json").stdout)
    for text in (flat(insdif("predict", "m", "b.csv").stderr), str(evaluated["warnings"])):
        assert "2 of 32 texts with no term" in text and "predicts 0.00 labels a row" in text
    insdif("train", "a.csv", *FLAGS, "--output=m")
    assert "Warning" not in insdif("predict", "m", "a.csv").stderr


def test_without_the_extra_an_encoder_says_how_to_install_it(insdif, monkeypatch):
    monkeypatch.setattr("insdif_cli.model.embeddings.find_spec", lambda _: None)
    posts(20).to_csv("a.csv", index=False)
    config = "datasets: [yeast]\nlearners: {auto: {encoder: some/name}}"
    for command in (
        ["train", "a.csv", *FLAGS, "--encoder=x", "--output=m"],
        ["run", write("e.yaml", config)],
    ):
        assert '".[encoders]"' in insdif(*command, code=2).stderr
