"""`Model`, `train` and `evaluate`, from Python."""

import json
import pickle
import random
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info, threadpool_limits

import insdif_cli
from insdif_cli import InputError, Model, evaluate, learners, load_dataset, load_model, train
from insdif_cli.archive import read_archive, write_archive
from insdif_cli.model_report.predictions import frame_of
from tests.helpers import flat, posts, problem, write

X, Y = problem()
POSTS, NEW = posts(90), posts(30, 1)
TEXTS, TAGS = list(POSTS.body), [list(filter(None, cell.split(";"))) for cell in POSTS.tags]
COLUMNS = {"text_column": "body", "tags_column": "tags", "feature_columns": ["score"]}


@pytest.mark.slow
def test_a_file_a_frame_a_data_set_and_the_command_give_one_model(insdif):
    POSTS.to_csv("posts.csv", index=False)
    flags = "--text-column=body", "--tags-column=tags", "--learner=br", "--threshold=micro_f1"
    insdif("train", "posts.csv", *flags, "--feature-columns=score", "--output=m")
    expected, how = load_model("m"), {"learner": "br", "threshold": "micro_f1"}
    for model in (
        train("posts.csv", **how, **COLUMNS),
        train(POSTS, **how, **COLUMNS),
        train(load_dataset("posts.csv", **COLUMNS), **how),
        Model(**how, text_column="body").fit(POSTS[["body", "score"]], TAGS),
    ):
        model.save("again")
        for each in (model, load_model("again"), pickle.loads(pickle.dumps(model))):
            np.testing.assert_allclose(each.decision_function(NEW), expected.decision_function(NEW))
            assert each.predict_labels(NEW) == expected.predict_labels(NEW)


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, iter])
def test_texts_and_tag_lists_need_no_file(form):
    model = Model("br", threshold=0.5).fit(form(TEXTS), TAGS)
    assert model.label_names == ["=dogs", "cats", "fish"]
    assert model.predict_labels(form(["purr kitten", "bark puppy fin tank"])) == [
        ["cats"],
        ["=dogs", "fish"],
    ]
    (top,), (scores,) = (
        model.top_labels(["purr kitten"], k=2),
        model.decision_function(["purr kitten"]),
    )
    assert top[0] == ("cats", scores[1]) and [score for _, score in top] == sorted(scores)[:0:-1]
    assert model.score(TEXTS[:9], TAGS[:9]) > 0.8


def test_a_model_of_texts_in_memory_reads_files(insdif):
    Model("br").fit(TEXTS, TAGS).save("m")
    NEW.to_csv("new.csv", index=False)
    assert "Micro F1" in insdif("evaluate", "m", "new.csv", "--text-column=body").stdout


def test_it_is_a_scikit_learn_estimator():
    model = Model("mlknn", params={"n_neighbors": 3}, scale="standard")
    assert clone(model).get_params() == model.get_params()
    assert cross_val_predict(model, X, Y, cv=3, method="predict_proba").shape == Y.shape
    search = GridSearchCV(Model("prior"), {"learner": ["prior", "br"]}, cv=KFold(3)).fit(
        TEXTS, TAGS
    )
    assert search.best_params_ == {"learner": "br"}
    assert not hasattr(Model("bsvm"), "predict_proba")
    for call in (model.predict, model.save):
        with pytest.raises(NotFittedError):
            call("m")


@pytest.mark.slow
def test_a_users_estimator_is_fitted_but_not_saved():
    base = make_pipeline(TfidfVectorizer(), LogisticRegression(C=100))
    model = Model(base, one_vs_rest=True, raw_text=True, threshold="micro_f1").fit(TEXTS, TAGS)
    assert model.predict_labels(["purr kitten"]) == [["cats"]]
    with pytest.raises(InputError, match="keep it with joblib"):
        model.save("m")
    assert not Path("m").exists()


def test_a_loaded_model_remembers_its_settings():
    tune = {"grid": {"n_neighbors": np.array([3, 5])}}
    model = Model("mlknn", scale="minmax", threshold="macro_f1", tune=tune, random_state=4).fit(
        X, Y
    )
    model.save("m")
    loaded = load_model("m")
    assert loaded.best_params_ == model.best_params_ != {}
    np.testing.assert_array_equal(clone(loaded).fit(X, Y).thresholds_, model.thresholds_)


def test_training_leaves_the_callers_random_state_and_threads_alone():
    def state():
        return random.getstate(), np.random.get_state()[1].tolist(), threadpool_info()

    Model("lift").fit(X, Y)  # which may load a library
    random.seed(7), np.random.seed(7)
    with threadpool_limits(2):
        before = state()
        train(POSTS, learner="ridge", threshold="micro_f1", jobs=3, **COLUMNS)
        with pytest.raises(InputError, match="n_medoids"):
            Model("insdif", params={"n_medoids": 999}).fit(X, Y)
        assert state() == before


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (["purr", 7], "row 1: a text must be a string, not 7"),
        (np.array([1.5, 2]), "a text must be a string"),
        ("purr kitten", "a frame, a matrix, a dict or a list of dicts, not str"),
        (7, "not int"),
        ([], "has no rows"),
        ([["purr"], ["bark"]], "must be a list of texts"),
        (pd.DataFrame({"title": ["purr"]}), "has no column 'text'"),
        (pd.DataFrame({"text": [1, 2]}), "a text must be a string"),
    ],
)
def test_input_of_the_wrong_kind_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        Model("prior").fit(TEXTS, TAGS).predict(source)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Model("br").fit(X, Y).predict(TEXTS), "holds texts"),
        (lambda: train(POSTS, learner="br", **COLUMNS).predict(TEXTS), "also takes other"),
        (lambda: Model("br").fit(TEXTS, TAGS[1:]), "90 rows of features, 89 of labels"),
        (lambda: Model("br").fit(X, Y[:, 0]), "examples x labels"),
        (lambda: Model("br", scale="max").fit(X, Y), "scale: Input should be"),
        (lambda: Model("br", threshold="f1").fit(X, Y), "threshold: must be a number or a rule"),
        (lambda: Model("br", params={"k": 1}).fit(X, Y), "has no parameter 'k'"),
        (lambda: Model("br", jobs=0).fit(X, Y), "jobs must be"),
        (lambda: Model("mine.py:Mine").fit(X, Y), "Import its class"),
        (lambda: Model(3).fit(X, Y), "learner must be a name"),
        (lambda: Model("cnmf").fit(X, Y).predict(X), "Give it a threshold"),
        (lambda: train([1, 2], learner="br"), "source must be"),
        (lambda: train(load_dataset("yeast"), learner="br", label_count=3), "does not apply"),
        (lambda: evaluate(Model("br"), "yeast"), "must be a fitted Model"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_an_unseen_category_is_none_of_the_known_ones(insdif):
    frame = pd.DataFrame({"x": X[:, 0], "sky": ["grey", "clear"] * 30})
    (model := Model("ridge").fit(frame, Y)).save("m")
    new = pd.DataFrame({"x": [1.0, 2, 3, 4], "sky": ["fog", "grey", "hail", None]})
    with pytest.warns(
        UserWarning, match=r"2 rows with a category .* not seen.*sky=fog \(1\), sky=hail"
    ):
        scores = model.decision_function(new)
    encoded = [[1, 0, 0], [2, 0, 1], [3, 0, 0], [4, np.nan, np.nan]]
    np.testing.assert_array_equal(scores, model.decision_function(encoded))
    new.assign(label1=1, label2=0, label3=0, label4=1).to_csv("new.csv", index=False)
    assert "2 rows with a category" in insdif("predict", "m", "new.csv").stderr
    assert "2 rows with a category" in flat(insdif("evaluate", "m", "new.csv").stdout)


def test_a_category_that_only_a_header_declares_is_unseen():
    header = "@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute sky {fog,grey,clear}\n@data\n"
    model = train(write("a.arff", header + "1,grey\n0,clear\n" * 3), learner="br")
    assert model.learner_.n_features_in_ == 2
    assert model.predict(load_dataset("a.arff").features).ravel().tolist() == [True, False] * 3
    assert "1 row with a category" in evaluate(model, write("b.arff", header + "1,fog")).warnings[0]


def test_evaluate_takes_a_frame_a_file_or_a_data_set(insdif):
    model = train(POSTS, learner="br", threshold="macro_f1", output="m", **COLUMNS)
    NEW.to_csv("new.csv", index=False)
    truth = NEW.tags.str.get_dummies(";")[model.label_names]
    printed = json.loads(insdif("evaluate", "m", "new.csv", "--all-rows", "--format=json").stdout)
    for which, source in [
        (model, NEW),
        ("m", "new.csv"),
        (model, load_dataset("new.csv", **COLUMNS)),
    ]:
        found = evaluate(which, source, all_rows=True)
        assert found.metrics == printed["metrics"] and found.warnings == []
    assert found.metrics["micro_f1"] == pytest.approx(
        f1_score(truth, model.predict(NEW), average="micro")
    )
    thresholds = found.per_label.set_index("label").threshold[model.label_names]
    assert list(thresholds) == list(model.thresholds_) and "Micro F1" in str(found)


@pytest.mark.parametrize("n_labels", [1, 4])
def test_a_model_and_its_learner_give_the_same_probabilities(n_labels):
    labels = Y[:, :n_labels]
    expected = learners.BinaryRelevance().fit(X, labels).predict_proba(X)
    np.testing.assert_allclose(Model("br").fit(X, labels).predict_proba(X), expected)


def test_a_forest_makes_no_dense_matrix_of_scores_that_nobody_asked_for():
    labels = np.random.default_rng(0).random((1000, 4000)) < 0.001
    features, model = problem(1000)[0], Model("forest", params={"n_estimators": 3})
    model.fit(X, Y)  # which loads its code
    tracemalloc.start()
    model.fit(features, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * labels.size / 2


def test_naming_the_score_columns_is_linear_in_the_labels():
    class Name(str):
        comparisons = 0
        __hash__ = str.__hash__

        def __eq__(self, other):
            Name.comparisons += 1
            return str.__eq__(self, other)

    names, kept = (
        [Name(f"t{at}") for at in range(500)],
        pd.DataFrame({"t1": [1], "t1 (score)": [2]}),
    )
    frame = frame_of(kept, names, np.zeros((1, 500)), np.zeros((1, 500), bool), None)
    assert Name.comparisons < 5000
    assert list(frame)[:5] == ["t1", "t1 (score)", "predicted_labels", "t0", "t1 (score) (score)"]


def test_a_step_from_a_newer_release_is_named():
    Model("prior").fit(X, Y).save("m")
    header, arrays = read_archive(Path("m"))
    write_archive(Path("m"), header | {"steps": [*header["steps"], "images"]}, arrays)
    with pytest.raises(InputError, match="'images', of a newer release"):
        insdif_cli.load_model("m")
