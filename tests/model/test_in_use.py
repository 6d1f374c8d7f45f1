"""A model that has shipped: against its successor, its columns' importance, and unlike rows."""

import json
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags

from insdif_cli import InputError, InsdifError, Model, evaluate, load_model, train
from insdif_cli.learners import InsDif, InstanceDifferentiation, TwoLevelMIML
from insdif_cli.metrics.outputs import Sets
from insdif_cli.model.difference import Difference, Side
from tests.helpers import ROOT, flat, posts, problem

TAGS = ["hot", "fast", "worn"]


def machines(count, seed=0, tags=TAGS):
    """Each tag follows one column, and `noise` says nothing."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(count, 4))
    is_on = values[:, :3] + 0.3 * rng.normal(size=(count, 3)) > 0.5
    frame = pd.DataFrame(values, columns=["kelvin", "speed", "wear", "noise"])
    listed = [[t for t, on in zip(TAGS, row, strict=True) if on and t in tags] for row in is_on]
    return frame.assign(kelvin=300 + frame.kelvin, tags=listed)


def fitted(rows, **how):
    how = {"learner": "br", "scale": "standard", "threshold": "micro_f1"} | how
    return train(rows, tags_column="tags", blank_labels="absent", jobs=1, **how)


@pytest.fixture(scope="module")
def good():
    return fitted(machines(300))


@pytest.fixture(scope="module")
def blind():
    """It cannot see the wear, and so never applies `worn`."""
    return fitted(machines(300, seed=1).drop(columns="wear"), threshold={"precision": 0.7})


def test_the_change_is_that_of_the_two_models_own_figures(good, blind):
    rows = machines(200, seed=2)
    result = evaluate(good, rows, against=blind)
    alone = [evaluate(each, rows).metrics["micro_f1"] for each in (good, blind)]
    found = result.difference
    assert found.micro_f1 == pytest.approx(alone[0] - alone[1]) and not found.is_worse
    assert [result.metrics["micro_f1"], found.old.metrics["micro_f1"]] == alone
    assert 0 < found.micro_f1_interval[0] < found.micro_f1 < found.micro_f1_interval[1]
    assert found.per_label[["label", "change"]].to_numpy().tolist() == [["worn", "new"]]
    assert evaluate(good, rows).difference is None


def test_a_worse_model_fails_the_check_after_its_figures_are_shown(good, blind, insdif):
    good.save("old.model")
    blind.save("new.model")
    machines(200, seed=2).to_json("later.jsonl", orient="records", lines=True)
    command = "evaluate", "new.model", "later.jsonl", "--against=old.model"
    said = flat(insdif(*command, "--check", code=1).stdout)
    assert (
        said.index("significantly worse")
        < said.index("No longer applied: 1 tag")
        < said.index("Old")
    )
    assert "worn" in said and "Newly applied" not in said
    reverse = insdif("evaluate", "old.model", "later.jsonl", "--against=new.model", "--check")
    assert "significantly better" in flat(reverse.stdout)
    same = insdif("evaluate", "old.model", "later.jsonl", "--against=old.model", "--check")
    assert "do not show which model is better" in flat(same.stdout)
    assert json.loads(insdif(*command, "--format=json").stdout)["difference"]["micro_f1"] < -0.1
    assert "old_value" in insdif(*command, "--format=csv").stdout
    insdif(*command, "--report=page.html")
    assert "significantly worse" in Path("page.html").read_text(encoding="utf-8")
    assert "--check needs --against" in insdif(*command[:3], "--check", code=2).stderr
    assert "--against OLD.model" in flat(insdif("compare", "new.model", "old.model", code=2).stderr)
    with pytest.raises(InsdifError, match="significantly worse"):
        evaluate(blind, machines(200, seed=2), against=good, check=True)


def test_a_tag_that_only_the_old_model_knows_is_no_longer_applied(good):
    fewer = fitted(machines(300, seed=1, tags=["hot", "fast"]))
    found = evaluate(fewer, machines(200, seed=2), against=good).difference
    assert found.is_worse
    assert found.per_label[["label", "change"]].to_numpy().tolist() == [
        ["worn", "no longer applied"]
    ]


def test_rows_that_either_model_was_trained_on_are_left_out(good, blind):
    seen = pd.concat([machines(300)[:30], machines(300, seed=1)[:40]])
    result = evaluate(good, pd.concat([seen, machines(25, seed=2)]), against=blind)
    assert result.n_examples == result.difference.old.n_examples == 25
    assert "left out 70 of the 95 rows" in result.warnings[0]
    with pytest.raises(InputError, match="of these 89 there are 19"):
        evaluate(good, pd.concat([seen, machines(19, seed=2)]), against=blind)


def test_copies_of_a_row_are_no_more_evidence_than_the_row(good, blind):
    rows = machines(40, seed=2)
    once, often = (evaluate(good, pd.concat([rows] * n), against=blind).difference for n in (1, 4))
    assert often.n_units == 40
    assert np.ptp(often.micro_f1_interval) == pytest.approx(np.ptp(once.micro_f1_interval), rel=0.1)
    with pytest.raises(InputError, match="these rows make 2"):
        evaluate(good, rows.assign(plant=[0, 1] * 20), against=blind, group_column="plant")


def test_the_models_own_group_column_counts_in_both_intervals(good):
    grouped = fitted(machines(300).assign(plant=np.arange(300) // 10), group_column="plant")
    rows = machines(100, seed=2)
    in_plants = rows.assign(plant=np.arange(100) // 20)
    for pair in ((grouped, good), (good, grouped)):
        assert evaluate(pair[0], in_plants, against=pair[1]).difference.n_units == 5
    assert (
        evaluate(grouped, in_plants).micro_f1_interval != evaluate(grouped, rows).micro_f1_interval
    )


@pytest.mark.parametrize("path", ["v2/models/br.model", "9fdb1e4/models/auto.model"])
def test_a_model_of_an_earlier_release_can_be_either_side(path):
    old = load_model(ROOT / "tests/stored" / path)
    schema = old.fitted_.schema
    stored = pd.read_csv((ROOT / "tests/stored" / path).parents[1] / "posts.csv")
    rows = stored.sample(frac=1, random_state=0)
    rows[schema.text_column] = [
        f"{text} x{at} y{at}" for at, text in enumerate(rows[schema.text_column])
    ]
    new = train(
        stored, learner="prior", text_column=schema.text_column, tags_column=schema.tags_column
    )
    one, other = (evaluate(a, rows, against=b).difference for a, b in ((old, new), (new, old)))
    assert one.micro_f1 == pytest.approx(-other.micro_f1) and other.is_worse


def simulated(rng, n_groups, size, harm, n_labels=5):
    """Two models that share most of their mistakes. Each has groups that it is worse at."""
    truth = rng.random((n_groups, size, n_labels)) < 0.3
    shared = truth ^ (rng.random(truth.shape) < 0.15)
    outputs = []
    for more in (harm, 0):
        chances = 0.05 * rng.exponential(size=(n_groups, 1, 1)) + more
        outputs.append((shared ^ (rng.random(truth.shape) < chances)).reshape(-1, n_labels))
    return truth.reshape(-1, n_labels), outputs, np.repeat(np.arange(n_groups), size)


def difference_of(truth, outputs, units):
    sides = (Side(None, Sets(truth, each), np.ones(truth.shape[1], bool)) for each in outputs)
    return Difference.of(*sides, list(map(str, range(truth.shape[1]))), units)


@pytest.mark.slow
@pytest.mark.parametrize(("n_groups", "size"), [(200, 1), (25, 20)])
def test_equal_models_fail_the_check_at_about_its_level(n_groups, size):
    rng = np.random.default_rng(0)
    found = [difference_of(*simulated(rng, n_groups, size, harm=0)) for _ in range(400)]
    assert 0.008 < np.mean([each.is_worse for each in found]) < 0.045
    assert np.mean([len(each.per_label) > 0 for each in found]) < 0.07
    assert (
        np.mean([difference_of(*simulated(rng, n_groups, size, 0.1)).is_worse for _ in range(20)])
        > 0.8
    )


def test_the_interval_is_that_of_drawing_the_rows_themselves():
    rng = np.random.default_rng(0)
    truth, outputs, units = simulated(rng, 300, 1, harm=0.02)
    outputs[0][:, 0] = False
    changes = []
    for rows in rng.integers(300, size=(300, 300)):
        new, old = (f1_score(truth[rows].ravel(), each[rows].ravel()) for each in outputs)
        changes.append(new - old)
    found = difference_of(truth, outputs, units)
    assert found.micro_f1_interval == pytest.approx(np.quantile(changes, [0.025, 0.975]), abs=0.008)
    assert found.per_label[["label", "change"]].to_numpy().tolist() == [["0", "worse"]]


@pytest.mark.parametrize("n_more", [0, 40])
def test_the_page_and_the_file_say_which_columns_a_model_rests_on(n_more):
    rows = machines(400, tags=["hot"])
    rows[[f"n{at}" for at in range(n_more)]] = np.random.default_rng(1).normal(size=(400, n_more))
    fitted(rows, report="page.md", output="m.model")
    found = load_model("m.model").validation.importance
    assert list(found) == ["column", "loss"] and len(found) == min(4 + n_more, 30)
    assert found.column[0] == "kelvin" and found.loss[0] > 0.3 > 0.08 > found.loss[1:].abs().max()
    page = Path("page.md").read_text(encoding="utf-8")
    assert f"{found.loss[0]:.3f}" in page and ("30 of 44 columns" in page) == bool(n_more)


def test_importance_is_of_held_out_rows_and_only_for_a_table_with_a_report():
    X, Y = problem(n=200)
    noise = pd.DataFrame(X).add_prefix("x").assign(tags=np.where(Y[::-1, 0], "a", "b"))
    memory = {"learner": "mlknn", "params": {"n_neighbors": 1}}
    assert fitted(noise, **memory, report="a.md").validation.importance.loss.max() < 0.1
    assert fitted(noise, precision=0.5, threshold=None).validation.importance is None
    assert fitted(posts(60), text_column="body", report="a.md").validation.importance is None


def warnings_of(model, rows):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(rows)
    return [str(each.message) for each in caught]


def test_a_column_in_other_units_or_gone_blank_is_named(good, insdif):
    rows = machines(100, seed=2)
    assert not warnings_of(good, rows) and not evaluate(good, rows).warnings
    rows = rows.assign(kelvin=rows.kelvin - 273, wear=rows.wear.where(rows.index < 30))
    good.save("m.model")
    rows.to_json("later.jsonl", orient="records", lines=True)
    predicted = insdif("predict", "m.model", "later.jsonl").stderr
    evaluated = insdif("evaluate", "m.model", "later.jsonl").stdout
    for said in map(flat, (predicted, evaluated, " ".join(warnings_of(good, rows)))):
        assert (
            "in 100 of 100 rows, 'kelvin' lies far outside its usual values in training, 297."
            in said
        )
        assert "'wear' is blank in 70 of 100 rows, against 0% in training" in said
        assert "speed" not in said


def test_what_training_had_too_or_a_few_odd_values_raise_no_alarm():
    def odd(seed):
        rows = machines(400, seed)
        kind = pd.Series(["a", "b", None, None, None] * 80)
        return rows.assign(
            noise=np.exp(3 * rows.noise), speed=rows.speed.where(kind.notna()), kind=kind
        )

    model = fitted(odd(0))
    later = odd(1)
    later.loc[:5, "kelvin"] = 0
    assert not warnings_of(model, later)
    assert not any(warnings_of(model, odd(1)[at : at + 1]) for at in range(30))


def test_a_matrix_without_names_is_watched_too():
    X, Y = problem(n=200)
    model = Model("br").fit(sparse.csr_matrix(X), Y)
    X[:, 2] += 100
    assert ["'feature3' lies far" in text for text in warnings_of(model, X)] == [True]


def test_scikit_learns_conventions(good):
    assert good.feature_names_in_.tolist() == ["kelvin", "speed", "wear", "noise"]
    X, Y = problem()
    assert not hasattr(Model("br").fit(X, Y), "feature_names_in_")
    assert not hasattr(Model("br"), "feature_names_in_")
    assert get_tags(InstanceDifferentiation()).input_tags.sparse
    stages = StandardScaler(), InstanceDifferentiation(), TwoLevelMIML(random_state=0)
    scores = make_pipeline(*stages).set_output(transform="pandas").fit(X, Y).decision_function(X)
    X = StandardScaler().fit_transform(X)
    assert scores == pytest.approx(InsDif(random_state=0).fit(X, Y).decision_function(X), abs=1e-6)


def test_a_label_that_was_never_applied_has_no_precision(blind):
    worn = evaluate(blind, machines(100, seed=2)).per_label.set_index("label").loc["worn"]
    assert np.isnan(worn.precision) and worn.recall == worn.f1 == 0


@pytest.mark.slow
def test_tagging_a_text_imports_nothing_of_experiments_or_of_numba():
    train(posts(60), text_column="body", tags_column="tags", output="m.model")
    code = "import sys, insdif_cli; insdif_cli.load_model('m.model').predict(['purr'])"
    code += "; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numba", "insdif_cli.experiment", "matplotlib"} & set(loaded.stdout.split())
