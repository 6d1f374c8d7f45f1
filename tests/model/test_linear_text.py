"""The linear model of a text: its columns, its explanations, and the bounds on a row's tags."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, special
from sklearn.feature_extraction.text import TfidfVectorizer

import insdif_cli
from insdif_cli import InputError, Model, load_dataset, load_model, train
from insdif_cli.model import label_curves
from insdif_cli.model.bounds import Bounds
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.features.characters import Characters
from insdif_cli.model.label_names import LabelNames
from tests.helpers import flat, posts, problem, write
from tests.model.slow_explanation import by_word

COLUMNS = ["kind", "cast", "length"]


def catalogue(count=240, seed=0):
    """The word `fun` means comedy in a film, and sitcom in a series."""
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(count):
        is_film, is_fun, is_long = (rng.random(3) < 0.5).tolist()
        cast = [f"Ann {name}" for name in rng.choice(list("ABCDEFGHIJKL"), 2, replace=False)]
        words = [*rng.choice(["a", "story", "of", "two", "old", "friends"], 5), "Fun!" * is_fun]
        tags = ["comedy" if is_film else "sitcom"] * is_fun + ["epic"] * is_long
        tags += ["star"] * ("Ann A" in cast)
        length = f"{rng.integers(1, 900) + 1000 * is_long:,} min"
        rows.append(
            [" ".join(words), "film" if is_film else "series", ", ".join(cast), length, tags]
        )
    return pd.DataFrame(rows, columns=["text", *COLUMNS, "tags"])


@pytest.fixture(scope="module")
def model():
    return train(catalogue(), text_column="text", tags_column="tags", feature_columns=COLUMNS)


def raw_scores(model, rows):
    return model.learner_.decision_function(model.fitted_.features.transform(model._read(rows)))


def test_lists_amounts_and_a_crossed_category_are_learnt(model):
    rows = catalogue(100, seed=1)
    found = model.predict_labels(rows)
    assert np.mean([set(a) == set(b) for a, b in zip(found, rows.tags, strict=True)]) > 0.85
    assert model.fitted_.features.column_of(model.learner_.crossed_[0]) == "kind"


def test_the_contributions_and_the_bias_add_up_to_the_raw_score(model):
    rows = catalogue(20, seed=1)
    rows.loc[0, "text"] = "Fun! İ ΣΑΣ well-known 老朋友 🙂 two, friends"
    rows.loc[1, COLUMNS] = None
    sums = model.explain(rows, k=None).groupby(["row", "label"]).contribution.sum()
    scores = pd.DataFrame(raw_scores(model, rows), columns=model.label_names).stack()
    assert len(sums) == model.predict(rows).sum() > 15
    assert sums.to_numpy() == pytest.approx(scores[sums.index].to_numpy(), abs=1e-12)


def test_the_reasons_are_words_and_columns_as_they_were_written(model):
    row = {"text": "Two FUN! friends", "kind": "film", "cast": ["ann a"], "length": 1500}
    assert model.predict_labels(row) == model.predict_labels([row]) == [["comedy", "epic", "star"]]
    best = model.explain(row, k=1).set_index("label").source.to_dict()
    assert best == {"comedy": "FUN", "epic": "length", "star": "cast"}


def test_a_saved_model_reads_a_file_the_same_way_and_holds_no_row(model, insdif):
    rows = catalogue(30, seed=2)
    model.save("m.model")
    rows.drop(columns="tags").to_csv("new.csv", index=False)
    printed = pd.read_csv(io.StringIO(insdif("predict", "m.model", "new.csv", "--explain").stdout))
    assert printed[model.label_names].to_numpy() == pytest.approx(model.predict_proba(rows))
    assert printed.why.dropna().str.contains("epic: length").any()
    assert load_model("m.model").explain(rows).equals(model.explain(rows))
    header = np.load("m.model")["header"].tobytes().decode()
    assert "ann a" in header and "\\nann" not in header and "min\\n" not in header
    assert not {"learner.terms_.data.npy"} & set(zipfile.ZipFile("m.model").namelist())


def test_a_model_that_is_not_linear_says_that_it_cannot_explain(insdif):
    rows = posts(60)
    Model("text_ridge", params={"kernel": "exponential"}).fit(rows.body, rows.tags).save("k.model")
    with pytest.raises(InputError, match="not a linear model of a text, so it cannot explain"):
        load_model("k.model").explain(["purr"])
    insdif("predict", "k.model", write("new.csv", "text\npurr\n"), "--explain", code=2)


def test_the_page_has_the_columns_the_words_and_only_the_figures_that_matter(insdif):
    rows = catalogue().assign(tags=lambda frame: frame.tags.str.join(";"))
    copy = rows[:1].assign(text="the very same long story of two old friends, told twice over")
    pd.concat([rows, copy.assign(tags="epic"), copy.assign(tags="star")]).to_csv(
        "t.csv", index=False
    )
    flags = "--text-column=text", "--tags-column=tags", f"--feature-columns={','.join(COLUMNS)}"
    result = insdif("train", "t.csv", *flags, "--output=m.model", "--report=page.md")
    page = flat(Path("page.md").read_text("utf-8"))
    assert "column length: an amount, in min, with a weight of" in result.stderr
    assert "rows with a copy disagree with it on their tags" in result.stderr
    assert "| comedy | fun" in page and "| Recall ↑" in page and "Hamming" not in page


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200", "$950.50", "-$3", "($4)"], [1200, 950.5, -3, -4]),
        (["1.200,5 €", "3 €", "0,25 €", "12"], [1200.5, 3, 0.25, 12]),
        (["1 Season", "2 Seasons", "", "10 seasons"], [1, 2, np.nan, 10]),
        (["1,200,000", "5,000,000", "7,000,000", "12"], [1.2e6, 5e6, 7e6, 12]),
    ],
)
def test_amounts_are_read_as_people_write_them(cells, expected):
    pd.DataFrame({"x": cells, "tags": list("abab")}).to_csv("t.csv", index=False)
    data = load_dataset("t.csv", tags_column="tags", feature_columns=["x"])
    np.testing.assert_array_equal(data.features.ravel(), expected)


def test_amounts_in_different_units_are_never_compared():
    pd.DataFrame({"x": ["2 kg", "500 g", "3 kg"], "tags": list("aba")}).to_csv("t.csv", index=False)
    data = load_dataset("t.csv", tags_column="tags", feature_columns=["x"])
    assert data.feature_names == ["x (g)", "x (kg)"]
    np.testing.assert_array_equal(data.features, [[np.nan, 2], [500, np.nan], [np.nan, 3]])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.200 €", "950 €", "3 €"], "may mark decimals or thousands"),
        (["1,5 kg", "2.5 kg", "3 kg"], "has a decimal comma, but .* has a decimal point"),
        (["3 kg"] * 20 + ["heavy"], "line 22, column 'x': 'heavy' is not an amount"),
        ([f"this is note number {at} about something else" for at in range(9)], "holds text"),
    ],
)
def test_a_column_that_is_ambiguous_says_why(cells, message):
    pd.DataFrame({"x": cells, "tags": "a"}).to_csv("t.csv", index=False)
    with pytest.raises(InputError, match=message):
        load_dataset("t.csv", tags_column="tags", feature_columns=["x"])


def test_every_way_to_write_a_list_gives_the_same_features_without_a_text():
    rows = catalogue(80).drop(columns="text")
    lists = rows.cast.str.split(", ")
    scores = []
    for cast in (rows.cast, lists, lists.map(str), lists.str.join("|").str.upper()):
        table = rows[COLUMNS].assign(cast=cast)
        scores.append(Model("br", scale="minmax").fit(table, rows.tags).decision_function(table))
    assert all(np.array_equal(each, scores[0]) for each in scores)
    is_star = rows.tags.map(lambda tags: "star" in tags)
    assert scores[0][is_star, -1].min() > scores[0][~is_star, -1].max()


def test_a_category_may_have_any_number_of_values_and_only_training_rows_choose_them():
    names = [f"author {at // 2}" for at in range(2400)]
    rows = pd.DataFrame({"author": [*names, "once"], "tags": [*"aabb" * 600, "a"]})
    model = Model("prior").fit(rows[["author"]], rows.tags)
    assert model.fitted_.schema.width == 1200
    assert len(model.predict_labels({"author": "somebody new"})) == 1


def test_character_terms_are_scikit_learns():
    texts = [
        "Naïve naïve bayes",
        "",
        "老朋友 a bayes!",
        "a 老朋友\x00 naive",
        "\ud83d \ud83d a",
    ] * 2
    texts[-1] = "once"
    theirs = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, sublinear_tf=True)
    expected = theirs.fit_transform(texts).toarray()
    ours = Characters.fit(texts)
    assert list(ours.places) == list(theirs.get_feature_names_out())
    assert ours.transform(texts).toarray() == pytest.approx(expected)
    assert ours.transform(texts[1:3]).toarray() == pytest.approx(expected[1:3])


def test_each_labels_curve_minimises_the_penalised_log_loss():
    rng = np.random.default_rng(0)
    logits = rng.normal(-2, 2, (600, 5))
    labels = rng.random(logits.shape) < special.expit(
        logits * [2, 0.5, -1, 1, 1] + [1, 0, 0, -9, 9]
    )
    slopes, offsets = label_curves._slopes_and_offsets(sparse.csr_matrix(labels), logits)
    for at in range(5):

        def loss(curve, x=logits[:, at], y=labels[:, at]):
            z = curve[0] * (x + 2) + curve[1] - 2
            return np.sum(np.logaddexp(0, z) - y * z) + 5 * (curve[0] - 1) ** 2 + curve[1] ** 2

        best = optimize.minimize(loss, [1, 0], bounds=[(0.05, None), (None, None)]).x
        assert (slopes[at], offsets[at]) == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(("least", "most"), [(1, None), (0, 2), (2, 3), (9, None)])
def test_bounds_take_each_rows_best_labels_that_may_be_applied(form, least, most):
    scores = np.random.default_rng(0).random((40, 6))
    thresholds = np.array([0.5, 0.9, 0.4, np.inf, 0.7, 0.6])
    chosen = scores > thresholds
    found = Bounds(least, most, np.array([0])).applied_to(form(scores), form(chosen), thresholds)
    for row, applied in enumerate(sparse.csr_matrix(found).toarray()):
        order = sorted({0, 1, 2, 4, 5}, key=lambda at: (~chosen[row, at], -scores[row, at]))
        count = min(max(chosen[row].sum(), least if row else 0), most or 6)
        assert set(np.flatnonzero(applied)) == set(order[:count])


def test_auto_forces_a_tag_only_where_every_row_has_one_and_nothing_forbids_it():
    # Each text has one of six tags, and words that only hint at it.
    rng = np.random.default_rng(0)
    topics = rng.integers(6, size=300)
    texts = [" ".join(f"w{at}" for at in rng.integers(0, 60, 6) + 8 * each) for each in topics]
    tags = [[f"t{each}"] for each in topics]
    asked = ["nothing known", ""]
    forced = Model().fit(texts, tags)
    assert "min_labels: 1" in forced.fitted_.picked
    assert forced.predict(asked).any(axis=1).tolist() == [True, False]
    assert "min_labels" not in Model().fit(texts, [[], *tags[1:]]).fitted_.picked
    assert not Model(min_labels=0).fit(texts, tags).predict(asked).any()
    with pytest.warns(UserWarning, match="min_labels is not used"):
        careful = Model(threshold={"precision": 0.99}, min_labels=1).fit(texts, tags)
    assert not careful.predict(asked).any()


def test_auto_forces_no_tag_where_that_lowers_the_micro_f1():
    tagged = posts(200).query("tags != ''")
    assert "min_labels" not in Model().fit(tagged.body, tagged.tags).fitted_.picked


def test_bounds_in_a_run_refit_nothing_and_are_saved_with_a_model():
    X, Y = problem()
    learners = {"free": {"use": "br"}, "one": {"use": "br", "min_labels": 1, "max_labels": 1}}
    data = {"name": "d", "features": X, "labels": Y}
    run = insdif_cli.run({"datasets": [data], "evaluation": {"folds": 2}, "learners": learners})
    free, one = run.results.query("split == 0").itertuples()
    assert free.fit_seconds == one.fit_seconds and free.micro_recall > one.micro_recall
    assert (np.load(run.folder / f"trials/{one.trial}.npz")["predictions"].sum(axis=1) == 1).all()
    Model("br", min_labels=2, max_labels=2).fit(X, Y).save("m.model")
    assert (load_model("m.model").predict(X).sum(axis=1) == 2).all()
    with pytest.raises(InputError, match="min_labels is 3, which is above max_labels"):
        Model("br", min_labels=3, max_labels=2).fit(X, Y)


def test_the_help_of_train_begins_with_five_flags(insdif):
    first = insdif("train", "--help").stdout.partition("only these:")[2].partition("The model:")[0]
    assert first.count("\n  --") == 5 and "--text-column" in first


def test_curves_by_label_leave_the_probabilities_true_over_all_labels():
    """Many rare labels, of which each has its own offset, and too few rows to show it in full."""
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 1, (3000, 300))
    labels = rng.random(scores.shape) < special.expit(3 * scores - 8 + rng.normal(0, 2, 300))
    truth = sparse.csr_matrix(labels)
    chances = Calibration.fit(truth, scores, by_label=True).transform(scores)
    is_middling = (chances > 0.3) & (chances < 0.7)
    assert chances[is_middling].mean() == pytest.approx(labels[is_middling].mean(), abs=0.01)
    assert (np.diff(np.take_along_axis(chances, scores.argsort(axis=0), 0), axis=0) > 0).all()


def test_all_rows_at_once_are_explained_as_each_term_by_itself(monkeypatch):
    monkeypatch.setattr("insdif_cli.model.explanation._BLOCK", 100)
    rows = posts(120)
    rows["body"] += [f" {tags.replace(';', ', ').title()}" * (len(tags) % 2) for tags in rows.tags]
    rows[["body", "tags"]].to_csv("posts.csv", index=False)
    data = load_dataset("posts.csv", text_column="body", tags_column="tags")
    model = train(data, jobs=1)
    names, _ = LabelNames.fit(data.examples, None)
    model.fitted_ = replace(model.fitted_, names=replace(names, weights=np.array([[0.2], [0.3]])))
    texts = [*rows.body[:20], "", "My CATS, my cats purr; zzkitten fish-tank! purr"]
    found = model.explain(texts, k=None).query("source != '(bias)'")
    assert found.row.nunique() > 12 and found.row.max() == 21
    for (row, label), reasons in found.groupby(["row", "label"]):
        expected = by_word(model.fitted_, texts[row], model.label_names.index(label))
        assert dict(
            zip(reasons.source.str.lower(), reasons.contribution, strict=True)
        ) == pytest.approx(expected)
