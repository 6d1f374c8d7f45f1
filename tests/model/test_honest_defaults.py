"""Files as people really have them do not flatter the estimate, and innocent ones lose nothing."""

import json
import os
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import get_scorer, roc_auc_score

import insdif_cli
from insdif_cli import InputError, Model, learners, metrics
from insdif_cli.datasets.load import load
from insdif_cli.datasets.request import Request
from insdif_cli.metrics.outputs import Sets
from insdif_cli.model import auto
from insdif_cli.model.evaluation import _interval_of_micro_f1
from insdif_cli.questions.doubts import doubts_about
from tests.helpers import flat, pasted, posts, problem, write

# Where tags are random, nothing tells the rows that have none from those that nobody has tagged.
TAGS = {"tags_column": "tags", "blank_labels": "absent"}
TEXT = TAGS | {"text_column": "text"}
FLAGS = "--text-column=text", "--tags-column=tags", "--blank-labels=absent"
TABLE = TAGS | {"learner": "ridge", "threshold": "micro_f1", "report": "r.json"}


def joined(labels):
    return [";".join(f"t{at}" for at in np.flatnonzero(row)) for row in labels]


def random_tags(count, seed=0):
    return joined(np.random.default_rng(seed).random((count, 4)) < 0.3)


def noise_texts(count=120):
    words = np.random.default_rng(1).integers(400, size=(count, 12))
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    return pd.DataFrame({"text": texts, "tags": random_tags(count)})


def noise_table(count=120):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(count, 3)), columns=list("xyz"))
    return frame.assign(tags=random_tags(count))


def auc_of(model):
    return model.validation.per_label.auc.mean()


@pytest.mark.slow
@pytest.mark.parametrize(
    "copy",
    [
        str.upper,
        "FW: {}".format,
        lambda text: text.rpartition(" ")[0],
        "{} Kind regards, Jo from the front desk".format,
    ],
    ids=["capitals", "forwarded", "shortened", "signed"],
)
def test_near_copies_are_held_out_together(copy):
    frame = noise_texts()
    both = pd.concat([frame, frame.assign(text=frame.text.map(copy))])
    assert auc_of(insdif_cli.train(both, **TEXT)) < 0.62
    assert auc_of(insdif_cli.train(both, **TEXT, keep_copies_together=False)) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["auto", "ridge", "forest", "local_ridge"])
def test_no_shortcut_is_fooled_by_a_table_with_every_row_twice(learner, insdif):
    pd.concat([noise_table(60)] * 2).to_csv("a.csv", index=False)
    flags = "a.csv", *FLAGS[1:], f"--learner={learner}", "--output=m", "--report=r.json"
    assert "120 rows have a copy" in insdif("train", *flags).stderr
    honest = insdif_cli.load_model("m").validation.metrics["precision_at_1"]
    assert "have a copy" not in insdif("train", *flags, "--no-keep-copies-together").stderr
    assert (
        honest < 0.45 and insdif_cli.load_model("m").validation.metrics["precision_at_1"] > honest
    )


def test_a_few_copies_leave_the_shortcut_to_the_other_rows():
    model = insdif_cli.train(pd.concat([noise_table(), noise_table()[:2]]), **TABLE)
    assert model.validation.n_examples == 118 and "folds" not in model.validation.how


def test_profiles_of_a_few_categories_are_no_copies():
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=(2000, 4))
    labels = (rng.random((4, 4, 4, 4, 3)) < 0.3)[tuple(codes.T)]
    frame = pd.DataFrame(np.array(list("abcd"))[codes]).add_prefix("c").assign(tags=joined(labels))
    model = insdif_cli.train(frame, **TABLE | {"learner": "forest"}, params={"n_estimators": 20})
    assert model.validation.metrics["micro_f1"] > 0.95


def test_a_stock_text_does_not_fuse_the_groups():
    frame = noise_texts().assign(author=np.arange(120) // 6)
    frame.loc[::6, "text"] = "thanks"
    model = insdif_cli.train(frame, **TEXT, group_column="author")
    assert model.validation.n_examples == 120


def test_beside_a_text_a_column_is_a_feature_only_if_it_is_named(insdif):
    frame = noise_texts()
    frame.assign(queue="q" + frame.tags.str[:2], title=frame.text).to_csv("a.csv", index=False)
    note = flat(insdif("train", "a.csv", *FLAGS, "--output=m").stderr)
    assert "not queue, title" in note and auc_of(insdif_cli.load_model("m")) < 0.62
    flag = pasted(note[note.index("--feature-columns") :].partition(")")[0])
    insdif("train", "a.csv", *FLAGS, *flag, "--output=m")
    assert auc_of(insdif_cli.load_model("m")) > 0.7


RISING = 1000 + np.cumsum(np.random.default_rng(0).integers(1, 9, size=120)).astype(float)


@pytest.mark.parametrize(
    "numbers",
    [
        RISING,
        RISING[::-1],
        np.where(np.arange(120) == 7, np.nan, RISING),
        np.sort([*RISING[1:], RISING[9]]),
    ],
    ids=["gaps", "falling", "blank", "repeat"],
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_a_case_number_is_kept_and_doubted_unless_it_is_named(numbers, separator):
    frame = noise_table().sort_values("tags").assign(case=numbers)
    frame.to_csv("a.csv", index=False, sep=separator)
    data = insdif_cli.load_dataset("a.csv", tags_column="tags")
    (doubt,) = doubts_about(data, data.unsettled)
    assert data.feature_names[-1] == "case" and "'case'" in doubt.seen
    named = insdif_cli.load_dataset("a.csv", tags_column="tags", feature_columns=["x", "case"])
    assert named.feature_names == ["x", "case"] and not doubts_about(named, named.unsettled)


def test_row_numbers_are_dropped_from_arff_and_from_a_table_with_no_header(insdif):
    rows = [f"{number},{number % 7},{number % 2}" for number in range(1000, 1120)]
    header = "@relation 'r: -C -1'", "@attribute case numeric", "@attribute x numeric"
    write("a.arff", "\n".join([*header, "@attribute y {0,1}", "@data", *rows]))
    assert insdif_cli.load_dataset("a.arff").feature_names == ["x"]
    write("a.csv", "\n".join(rows))
    insdif("train", "a.csv", "--label-count=1", "--learner=br", "--output=m")
    assert insdif_cli.load_model("m").n_features_in_ == 1
    assert len(insdif("predict", "m", "a.csv").stdout.splitlines()) == 121
    assert "Micro F1" in insdif("evaluate", "m", "a.csv", "--label-count=1").stdout


def test_a_file_that_is_sorted_by_its_best_feature_keeps_it():
    age = np.sort(np.random.default_rng(0).integers(18, 80, size=120))
    frame = noise_table().assign(age=age, tags=np.where(age > 50, "old", "young"))
    assert auc_of(insdif_cli.train(frame, **TABLE)) > 0.95


def topics(count=240):
    """Each topic lasts ten days, and has its own words and its own tags."""
    rng = np.random.default_rng(0)
    topic = np.arange(count) // 10
    texts = [" ".join(f"w{at}x{word}" for word in rng.integers(12, size=5)) for at in topic]
    days = pd.date_range("2024-01-01", periods=count).astype(str)
    return pd.DataFrame({"text": texts, "seen": days, "tags": np.array(random_tags(count))[topic]})


@pytest.mark.slow
def test_a_column_of_dates_in_which_tags_drift_becomes_the_time_column(insdif):
    frame = topics()
    frame.iloc[::12, 1] = ""
    frame.to_csv("a.csv", index=False)
    assert "taken as the time column" in flat(insdif("train", "a.csv", *FLAGS, "--output=m").stderr)
    timed = insdif_cli.load_model("m")
    insdif("train", "a.csv", *FLAGS, "--time-column", "", "--output=n")
    shuffled = insdif_cli.load_model("n")
    assert (timed.time_column, shuffled.time_column) == ("seen", None)
    assert timed.validation.metrics["micro_f1"] < 0.7 < shuffled.validation.metrics["micro_f1"]
    assert len(timed.predict_labels(frame[["text"]])) == 240


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.assign(seen=frame.seen.sample(frac=1, random_state=1).to_numpy()),
        lambda frame: frame.assign(seen=frame.seen.clip(lower="2024-02-01")),
        lambda frame: frame.assign(seen=frame.seen.where(frame.seen > "2024-02-01", "")),
        lambda frame: frame.assign(seen=[f"{n % 12 + 1}/{n // 20 + 1}/2024" for n in frame.index]),
        lambda frame: frame.assign(seen=frame.seen.replace("2024-03-01", "soon")),
    ],
    ids=["no drift", "an import", "many blanks", "ambiguous", "a bad cell"],
)
def test_a_column_of_dates_that_cannot_serve_is_left_out_and_not_refused(change):
    frame = change(topics()).assign(text=np.arange(240) % 7)
    data = load(
        write("a.csv", frame.to_csv(index=False)), None, Request(**TAGS, returns_dates=True)
    )
    assert data.times is None and "left out: seen" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("keys", "entry", "kind"),
    [
        ({}, {}, "time"),
        ({"evaluation": {"folds": 10}}, {}, "cross-validation"),
        ({}, {"time_column": ""}, "cross-validation"),
        ({"like": "journal"}, {"time_column": "seen"}, "time"),
    ],
)
def test_a_run_follows_the_dates_unless_its_config_says_how_to_split(keys, entry, kind):
    topics().to_csv("a.csv", index=False)
    config = {"datasets": [{"path": "a.csv"} | TEXT | entry], "learners": {"prior": None}}
    assert insdif_cli.run(config | keys).manifest.datasets[0].evaluation.kind == kind


def test_half_of_disney_plus_was_added_on_one_day_so_that_is_no_time_column(shared):
    path = shared / "datasets/disney-plus.csv"
    model = insdif_cli.train(path, learner="prior", text_column="title", tags_column="listed_in")
    assert model.time_column is None


def test_in_python_every_column_is_a_feature_or_the_caller_is_told():
    frame = noise_table().assign(id=range(120), heat_index=RISING)
    tags = frame.pop("tags").str.split(";")
    with pytest.warns(UserWarning, match="'id' counts the rows"):
        assert Model("br").fit(frame, tags).n_features_in_ == 5
    frame = frame.drop(columns="id").assign(text=noise_texts().text)
    assert Model("br", text_column="text").fit(frame, tags).n_features_in_ == 4
    with pytest.warns(UserWarning, match="'title' holds text. That is left out"):
        Model("br", text_column="text").fit(frame.assign(title=frame.text), tags)
    with pytest.raises(InputError, match="'text' holds text"):
        Model("br").fit(frame, tags)


def test_train_leaves_the_test_rows_alone_and_evaluate_scores_only_them(insdif):
    frame = noise_texts()
    frame.loc[119, "tags"] = "t0;late"
    frame[:80].to_csv("a.csv", index=False)
    frame[80:].to_csv("b.csv", index=False)
    printed = insdif("train", "a.csv", "--test-path=b.csv", *FLAGS, "--output=m").stdout
    alone = insdif_cli.train("a.csv", **TEXT)
    model = insdif_cli.load_model("m")
    np.testing.assert_allclose(model.predict_proba(frame), alone.predict_proba(frame))
    tested = insdif_cli.evaluate(model, "a.csv", test_path="b.csv")
    assert tested.metrics == insdif_cli.evaluate(model, "b.csv").metrics
    figures = (f"{each.metrics['micro_f1']:.3f}" for each in (model.validation, tested))
    assert "Estimate Test part" in flat(printed) and " ".join(figures) in flat(printed)

    insdif("train", "a.csv", "--test-path=b.csv", *FLAGS, "--all-rows", "--output=all")
    assert "late" in insdif_cli.load_model("all").label_names
    assert (
        "120 examples" in insdif("evaluate", "m", "a.csv", "--test-path=b.csv", "--all-rows").stdout
    )


def pets(tags_of_cats="cats"):
    rows = [
        [f"purr kitten n{n}", tags_of_cats] if n % 2 else [f"bark puppy n{n}", "dogs;tame"]
        for n in range(40)
    ]
    return pd.DataFrame(rows, columns=["text", "tags"])


def test_an_unknown_tag_is_a_miss_and_an_absent_one_is_in_no_macro_average():
    model = insdif_cli.train(pets(), **TEXT)
    cats = pets()[1::2]
    assert insdif_cli.evaluate(model, cats).metrics["macro_f1"] == 1
    found = insdif_cli.evaluate(model, cats.assign(tags="cats;wild")).metrics
    assert (found["micro_f1"], found["macro_f1"]) == pytest.approx((2 / 3, 1 / 2))
    assert found["average_precision"] == model.score(cats, [["cats", "wild"]] * 20) == 3 / 4


@pytest.mark.parametrize("other", ["dogs;tame", "dogs|tame", "dogs"])
def test_evaluate_does_not_split_a_tag_that_was_learnt(other):
    listed = pets("food, drink").assign(tags=lambda frame: frame.tags.str.split(";"))
    model = insdif_cli.train(listed, **TEXT)
    later = pets("food, drink").replace("dogs;tame", other)
    found = insdif_cli.evaluate(model, later).per_label.set_index("label").support
    assert sorted(found.index) == model.label_names
    assert found["food, drink"] == later.tags.str.contains("food").sum()


@pytest.mark.slow
def test_a_handful_of_rows_gives_no_estimate_and_more_rows_a_narrower_interval(insdif):
    pets()[:12].to_csv("a.csv", index=False)
    assert "There is no estimate" in insdif("train", "a.csv", *FLAGS, "--output=m").stderr
    assert insdif_cli.load_model("m").validation is None
    widths = []
    for count in (30, 300):
        estimate = insdif_cli.train(posts(count), text_column="body", tags_column="tags").validation
        low, high = estimate.micro_f1_interval
        assert low < estimate.metrics["micro_f1"] < high
        widths.append(high - low)
    assert widths[0] > 2 * widths[1]


def test_the_interval_covers_the_true_micro_f1_nineteen_times_in_twenty():
    rng = np.random.default_rng(0)
    truth = rng.random((300 * 50, 4)) < 0.3
    chosen = truth ^ (rng.random(truth.shape) < 0.15)
    f1 = metrics.micro_f1(truth, chosen)
    samples = zip(np.split(truth, 300), np.split(chosen, 300), strict=True)
    intervals = [_interval_of_micro_f1(Sets(*sample), None) for sample in samples]
    assert 0.92 < np.mean([low <= f1 <= high for low, high in intervals]) < 0.99


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "threshold"),
    [
        ("ridge", "micro_f1"),
        ("br", "macro_f1"),
        ("ridge", "cardinality"),
        ("ridge", {"precision": 0.8}),
    ],
)
def test_a_status_is_what_the_model_does(learner, threshold):
    X, Y = problem(900, q=2)
    rng = np.random.default_rng(1)
    Y = np.column_stack([Y, rng.random((900, 8)) < [0.95, 0.5, 0.2, 0.1, 0.05, 0.02, 0.02, 0.01]])
    frame = pd.DataFrame(X).add_prefix("x").assign(tags=joined(Y))
    model = insdif_cli.train(frame[:500], **TABLE | {"learner": learner, "threshold": threshold})
    labels = model.validation.per_label.set_index("label").loc[model.label_names]
    is_applied = labels.status.isin(["automatic", "frequent"]).to_numpy()
    assert list(labels.status[:2]) == ["automatic"] * 2 and labels.status["t2"] == "frequent"
    is_predicted = model.predict(frame[500:]).any(axis=0)
    assert is_predicted[:3].all() and not is_predicted[~is_applied].any()
    assert (labels.recall[:3] > 0).all() and not is_applied[-3:].any()


@pytest.mark.slow
def test_an_automatic_tag_beats_chance_on_its_held_out_rows():
    quick = dict.fromkeys(TAGS) | {"params": {"solver": "sampled"}}
    estimate = insdif_cli.train("yeast", **TABLE | quick).validation
    hits, n_true, n_chosen = estimate.counts
    p_values = stats.hypergeom.sf(hits - 1, estimate.n_examples, n_true, n_chosen)
    assert ((p_values < 0.05) == (estimate.statuses == "automatic")).all()
    assert estimate.metrics["micro_f1"] > 0.68


def test_a_number_as_the_threshold_is_obeyed_and_a_learner_keeps_its_own_rule():
    frame = noise_table()
    obeying = insdif_cli.train(frame, **TABLE | {"learner": "br", "threshold": 0.01})
    assert obeying.predict(frame).all()
    plain = insdif_cli.train(frame, **TABLE | {"learner": "forest", "threshold": None})
    assert (plain.predict(frame) == (plain.predict_proba(frame) > 0.5)).all()


@pytest.mark.parametrize(
    "settings", [{}, {"learner": "br"}, {"learner": "local_ridge", "threshold": 0}]
)
def test_an_empty_text_gets_no_tag_unless_other_columns_are_features(settings):
    frame = pets("cats;tame").assign(size=np.arange(40) % 3)
    asked = pd.DataFrame({"text": ["", " ", None, "purr"], "size": 1})
    insdif_cli.train(frame, **TEXT, **settings, output="m")
    *of_empty, of_a_word = insdif_cli.load_model("m").predict_labels(asked)
    assert of_empty == [[], [], []] and "tame" in of_a_word
    if settings.get("learner") != "local_ridge":
        model = insdif_cli.train(frame, **TEXT, **settings, feature_columns=["size"])
        assert "tame" in model.predict_labels(asked)[0]


def test_a_trial_gives_an_empty_text_no_tag_either():
    pets("cats;tame").to_csv("a.csv", index=False)
    write("b.csv", 'text,tags\n"",tame\n"",tame\n')
    data = {"path": "a.csv", "test_path": "b.csv"} | TEXT
    config = {"datasets": [data], "evaluation": {"kind": "train-test"}}
    done = insdif_cli.run(config | {"learners": {"auto": None, "br": None}})
    assert list(done.results.micro_recall) == [0, 0]


def test_auto_obeys_a_scale_and_a_seed(insdif, monkeypatch):
    noise_table(30).to_csv("a.csv", index=False)
    command = "train", "a.csv", "--tags-column=tags", "--output=m"
    monkeypatch.setattr(auto, "_MOST_CELLS", 0)
    monkeypatch.setattr(auto, "_MOST_LABELS", 0)
    assert "local_ridge (scale: standard" in insdif(*command, "--set=random_state=1").stderr
    assert insdif_cli.load_model("m").random_state == 1
    assert "local_ridge (calibrate" in insdif(*command, "--scale=none").stderr


@pytest.mark.parametrize("estimator", [learners.MLkNN(), learners.KernelRidge(), Model("br")])
def test_scikit_learns_scorers_take_a_single_label_the_right_way_round(estimator):
    X, Y = problem(q=1)
    expected = roc_auc_score(Y, estimator.fit(X, Y).decision_function(X))
    assert get_scorer("roc_auc")(estimator, X, Y) == expected > 0.8


def test_a_model_takes_a_random_state():
    X, Y = problem()
    models = [Model("forest", random_state=np.random.RandomState(n)).fit(X, Y) for n in (0, 0, 1)]
    first, again, other = (each.predict_proba(X).tolist() for each in models)
    assert first == again != other and models[0].n_features_in_ == 5
    models[0].save("m")
    assert insdif_cli.load_model("m").predict_proba(X).tolist() == first


def test_lists_of_whole_numbers_are_tags_even_if_they_are_of_one_length():
    X, _ = problem(4)
    assert Model("prior").fit(X, [[0, 2], [1, 2], [3, 7], [0, 1]]).label_names == list("01237")
    assert Model("prior").fit(X, [[0, 1], [1, 0], [1, 0], [0, 1]]).label_names == [
        "label1",
        "label2",
    ]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize(("mode", "expected"), [(0o600, 0o600), (0o640, 0o640), (0o444, 0o644)])
def test_nothing_made_from_a_file_is_more_open_than_it(mode, expected, insdif):
    noise_table(30).to_csv("a.csv", index=False)
    Path("a.csv").chmod(mode)
    config = "datasets: [{path: a.csv, tags_column: tags}]\nevaluation: {folds: 2}\n"
    write("e.yaml", config + "learners: {prior: }")
    before = os.umask(0o022)
    try:
        write("replaced.csv", "")
        flags = "--tags-column=tags", "--learner=br"
        insdif("train", "a.csv", *flags, "--output=m", "--report=page.json")
        insdif("predict", "m", "a.csv", "--output=replaced.csv")
        insdif("evaluate", "m", "a.csv", "--output=scores.json", "--report=later.md")
        insdif("data", "convert", "a.csv", "a.arff", flags[0])
        insdif("splits", "e.yaml", "--output=splits.csv")
        insdif("run", "e.yaml")
        insdif("compare", "results/e", "--output=table.md", "--export=out")
        insdif_cli.train("a.csv", tags_column="tags", learner="br").save("saved later")
    finally:
        os.umask(before)
    made = [p for p in Path().rglob("*") if p.is_file() and p.stat().st_size]
    modes = {stat.S_IMODE(p.stat().st_mode) for p in made if p.name not in ("a.csv", "e.yaml")}
    assert modes == {expected} and json.loads(Path("scores.json").read_text())["examples"] == 30
