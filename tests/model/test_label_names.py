"""`auto` learns from what a tag is called, and judges rare tags together."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import insdif_cli
from insdif_cli import InputError, Model, evaluate, load_dataset, load_model, train
from insdif_cli.model import statuses
from insdif_cli.model.bounds import Bounds, lone_labels_of
from insdif_cli.model.label_names import LabelNames
from tests.helpers import write

TEXT = {"text_column": "text", "tags_column": "tags"}
LETTERS = np.array(list("bdfgklmnprstvzaeiou"))
NAMES = sorted(
    {"".join(row) for row in LETTERS[np.random.default_rng(0).integers(19, size=(60, 7))]}
)


def questions(count, seed=0, names=NAMES):
    """Two in three name their tag, among words that say nothing."""
    rng = np.random.default_rng(seed)
    tags = rng.choice(names, count)
    fillers = [" ".join(f"w{n}" for n in row) for row in rng.integers(80, size=(count, 7))]
    named = np.where(rng.random(count) < 0.67, tags, "thing")
    return pd.DataFrame(
        {"text": [f"{a} {b.title()}s?" for a, b in zip(fillers, named, strict=True)], "tags": tags}
    )


def f1_of(model, rows=None):
    return evaluate(model, questions(300, seed=1) if rows is None else rows).metrics["micro_f1"]


def test_a_mention_is_the_weighted_share_of_the_names_runs():
    write("a.csv", "text,tags\nfried eggs,egg-fry\nan EGG,ox\nfry it,ox\nox egg,ox\n")
    data = load_dataset("a.csv", **TEXT)
    _, mentions = LabelNames.fit(data.examples, None)
    idf = {" egg": 3, "egg ": 2, " fry": 1, "fry ": 1}  # by the texts that have each
    idf = {run: np.log(5 / (1 + count)) + 1 for run, count in idf.items()}
    shares = [idf[" egg"], idf[" egg"] + idf["egg "], 2 * idf[" fry"], idf[" egg"] + idf["egg "]]
    expected = np.column_stack([np.array(shares) / sum(idf.values()), [0, 0, 0, 1]])
    np.testing.assert_allclose(mentions.toarray(), expected)


def test_names_help_auto_alone_and_its_estimate_holds():
    rows = questions(100)
    model = train(rows, **TEXT, output="m")
    settings = {"text": "words+characters", "calibrate": True, "threshold": "micro_f1"}
    plain = train(rows, learner="text_ridge", **TEXT, **settings)
    assert f1_of(load_model("m")) == f1_of(model) > f1_of(plain) + 0.1
    assert model.validation.metrics["micro_f1"] < f1_of(model) + 0.05
    assert "rare" in {*model.validation.per_label.status} - {*plain.fitted_.label_names}
    assert plain.fitted_.names is None


def test_names_that_say_nothing_are_not_kept():
    rows = questions(100)
    assert Model().fit(rows.text, rows.tags.str.get_dummies().to_numpy()).fitted_.names is None


def test_a_listed_label_that_no_row_has_is_applied():
    rows = questions(100, names=NAMES[1:])
    model = train(rows, label_list=write("labels.txt", "\n".join(NAMES)), **TEXT)
    assert model.label_names == NAMES
    assert model.predict_labels([f"w1 w2 w3 {NAMES[0]}s?"]) == [[NAMES[0]]]


@pytest.mark.parametrize("name", ["labels.csv", "labels.xlsx", "labels.json"])
@pytest.mark.parametrize("key", ["name", "description"])
def test_a_list_gives_codes_their_words(name, key):
    codes = {each: f"{at:03}x" for at, each in enumerate(NAMES)}
    listed = pd.DataFrame({"label": codes.values(), key: NAMES})
    if name == "labels.json":
        Path(name).write_text(json.dumps({code: {key: each} for each, code in codes.items()}))
    else:
        getattr(listed, "to_csv" if name == "labels.csv" else "to_excel")(name, index=False)
    known, new = (questions(n, seed).replace({"tags": codes}) for n, seed in ((100, 0), (300, 1)))
    with_list, without = train(known, label_list=name, **TEXT), train(known, **TEXT)
    assert f1_of(with_list, new) > f1_of(without, new) + 0.2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tag,about\nrain,wet\n", "needs a column `label`"),
        ("label,name\nrain,a\nrain,b\n", "lists 'rain' twice"),
        ("label\nrain\nwnid\n", "lists wnid, which the data does not have. Did you mean 'wind'"),
    ],
)
def test_a_wrong_list_is_refused(text, message):
    write("a.csv", "x,rain,wind\n.5,1,0\n.2,0,1\n")
    with pytest.raises(InputError, match=message):
        load_dataset("a.csv", label_count=2, label_list=write("labels.csv", text))


def test_explanations_are_exact_and_cite_only_what_the_model_knows():
    model = train(questions(100), label_list=NAMES, **TEXT)
    texts = [*questions(5, seed=1).text, f"??? qqqq {NAMES[3]}s, {NAMES[3][:5]}"]
    fitted = model.fitted_
    features = fitted.features.transform(model._read(texts))
    raw = fitted.names.added_to(fitted.learner.decision_function(features), texts, features)
    sums = model.explain(texts, k=None).groupby(["row", "label"]).contribution.sum()
    assert len(sums) >= 3
    for (row, label), total in sums.items():
        assert total == pytest.approx(raw[row, NAMES.index(label)], abs=1e-6)
    cited = set(model.explain([texts[-1], "???"], k=9).source)
    assert cited == {f"{NAMES[3]}s", NAMES[3][:5]}


@pytest.mark.slow
def test_a_run_knows_no_name_from_its_test_rows_and_its_package_has_the_list(insdif):
    questions(100, names=NAMES[10:]).to_csv("a.csv", index=False)
    questions(60, seed=1, names=NAMES[:10]).to_csv("b.csv", index=False)
    entry = "path: ../a.csv, test_path: ../b.csv, text_column: text, tags_column: tags"
    write("work/labels.txt", "\n".join(NAMES))
    found = []
    for more in ("", ", label_list: labels.txt"):
        text = (
            f"datasets: [{{{entry}{more}}}]\nevaluation: {{kind: train-test}}\nlearners: {{auto: }}"
        )
        found.append(
            insdif_cli.run(write("work/exp.yaml", text), export="paper").results.micro_f1[0]
        )
    assert found[0] == 0 and found[1] > 0.5
    assert "labels.txt" in Path("paper/reproduce/config.yaml").read_text()


@pytest.mark.parametrize(("n_hits", "are_applied"), [(4, False), (5, True)])
def test_rare_labels_pass_together_with_five_hits(n_hits, are_applied):
    labels = np.zeros((100, 12), bool)
    labels[:50, 0] = True
    labels[range(50, 61), range(1, 12)] = True
    chosen = labels & (np.arange(12) <= n_hits)
    labels = sparse.csr_matrix(labels)
    assert statuses.is_worth_applying(labels, chosen, pools_rare=True)[-1] == are_applied
    assert not statuses.is_worth_applying(labels, chosen)[-1]
    chosen[70:74, 6:] = True  # which takes their precision below half the micro F1
    assert not statuses.is_worth_applying(labels, chosen, pools_rare=True)[-1]


def test_a_lone_label_stays_only_as_the_best_and_then_alone():
    scores = np.array([[0.9, 0.8, 0.7], [0.6, 0.8, 0.7], [0.1, 0.8, 0.7]])
    for form in (np.array, sparse.csr_matrix):
        chosen = Bounds(lone_labels=np.array([0])).applied_to(form(scores), form(scores > 0.5), 0.5)
        assert sparse.csr_matrix(chosen).toarray().tolist() == [[1, 0, 0], [0, 1, 1], [0, 1, 1]]


@pytest.mark.slow
def test_none_of_these_stays_alone_in_a_model_and_in_a_run(small_blend):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 3))
    Y = X + 0.8 * rng.normal(size=X.shape) > 0
    Y = np.column_stack([Y, ~Y.any(axis=1)])
    assert list(lone_labels_of(sparse.csr_matrix(Y))) == [3]
    assert lone_labels_of(sparse.csr_matrix(Y[:60])) is None
    Model().fit(X, Y).save("m")
    config = {"datasets": [{"name": "a", "features": X, "labels": Y}], "learners": {"auto": None}}
    trial = insdif_cli.run(config | {"evaluation": {"folds": 2}}, out="run").results.trial[0]
    for chosen in (load_model("m").predict(X), np.load(f"run/trials/{trial}.npz")["predictions"]):
        assert chosen[:, 3].any() and not chosen[chosen[:, 3], :3].any()
