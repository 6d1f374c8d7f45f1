"""Selectors, alone and as a step of a method."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse
from sklearn.base import clone
from sklearn.feature_selection import chi2
from sklearn.pipeline import make_pipeline

import insdif_cli
from insdif_cli import InputError, InsdifError, Model, load_model
from insdif_cli.learners import MLkNN
from insdif_cli.model.ranking import rank
from insdif_cli.model.settings import Select
from insdif_cli.selectors import D2F, LRFS, RFS, SCLS, RandomOrder
from tests.helpers import SHARED, flat, posts, problem, write, write_config, write_csv

PICKER = """
import os
import numpy as np


class Picker:
    def fit(self, X, Y):
        with open(os.path.join(os.path.dirname(__file__), "fits.txt"), "a") as log:
            log.write(f"{len(X)} {X.min()} {X.max():.3f}\\n")
        self.scores_ = np.abs((X - X.mean(axis=0)).T @ Y).sum(axis=1)
"""


def entropy(*columns):
    shares = np.array(list(Counter(zip(*columns, strict=True)).values())) / len(columns[0])
    return -np.sum(shares * np.log(shares))


def information(a, b, *given):
    rest = entropy(*given) if given else 0
    return entropy(a, *given) + entropy(b, *given) - entropy(a, b, *given) - rest


def merit(kind, f, chosen, labels):
    relevance = sum(information(f, label) for label in labels)
    shared = [information(f, s) for s in chosen]
    if kind is SCLS:
        return relevance - sum(shared) * relevance / entropy(f)
    if kind is D2F:
        given = sum(information(f, s, label) for s in chosen for label in labels)
        return relevance - len(labels) * sum(shared) + given
    return sum(information(f, a, b) for a in labels for b in labels) - np.mean(shared or 0)


@pytest.mark.parametrize("kind", [SCLS, D2F, LRFS])
@pytest.mark.parametrize("density", [1, 0.4])
def test_each_order_is_that_of_its_formula(kind, density):
    X, Y = problem(n=50, d=7, q=3, density=density)
    X[:, 2] = 4
    X[:, 5] = np.abs(X[:, 5]) > 0.5
    edges = np.linspace(X.min(axis=0), X.max(axis=0), 4)[1:3]
    bins = (edges[0] <= X).astype(int) + (edges[1] <= X)
    order = []
    while left := [at for at in range(7) if at not in (2, *order)]:
        chosen = list(bins.T[order])
        order.append(max(left, key=lambda at: merit(kind, bins[:, at], chosen, list(Y.T))))
    for form in (np.asarray, sparse.csr_matrix):
        assert kind().fit(form(X), Y).order_.tolist() == [*order, 2]
    assert kind(keep=3).fit(X, Y).get_support(indices=True).tolist() == sorted(order[:3])


@pytest.mark.parametrize(("n", "d"), [(25, 5), (6, 9)])
def test_rfs_reaches_the_least_objective(n, d):
    X, Y = problem(n=n, d=d, q=2, density=0.7)

    def objective(flat_weights):
        weights = flat_weights.reshape(d, 2)
        rows = np.vstack([X @ weights - Y, 2 * weights])
        return np.sqrt(np.square(rows).sum(axis=1) + 1e-10).sum()

    least = optimize.minimize(objective, np.zeros(2 * d)).fun
    for form in (np.asarray, sparse.csr_matrix):
        assert RFS(gamma=2).fit(form(X), Y).objective_ == pytest.approx(least, rel=1e-3)


def test_the_orders_are_those_of_other_programs():
    if not (path := SHARED / "reference-outputs/selectors.json").exists():
        pytest.skip("needs ../shared/reference-outputs")
    case = json.loads(path.read_text())
    fitted = {
        k.__name__.lower(): k().fit(case["features"], case["labels"])
        for k in (SCLS, D2F, LRFS, RFS)
    }
    for name, selector in fitted.items():
        count = 5 if name == "rfs" else None
        assert selector.order_[:count].tolist() == case["rankings"][name][:count]
    assert fitted["rfs"].objective_ == pytest.approx(case["rfs_objective"], rel=1e-4)


@pytest.mark.parametrize("kind", [SCLS, D2F, LRFS, RFS, RandomOrder])
def test_a_selector_works_in_a_pipeline_and_on_data_without_a_signal(kind):
    X, Y = problem(d=10)
    pipeline = clone(make_pipeline(kind(keep=0.3), MLkNN())).fit(X, Y)
    assert pipeline[-1].n_features_in_ == 3
    assert sorted(kind().fit(0 * X, 0 * Y).order_) == list(range(10))


@pytest.mark.slow
def test_on_pure_noise_a_trial_and_an_estimate_stay_at_chance():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(120, 1200)), rng.random((120, 2)) < 0.5
    select = {"use": "scls", "keep": 15}
    on_all_rows = SCLS(keep=15).fit_transform(X, Y)
    assert (
        Model("ridge", threshold={"precision": 0.6})
        .fit(on_all_rows, Y)
        .validation.per_label.auc.mean()
        > 0.65
    )
    model = Model("ridge", select=select, threshold={"precision": 0.6}).fit(X, Y)
    assert model.validation.per_label.auc.mean() < 0.6
    learners = {"a": {"use": "ridge", "select": select}}
    data = {"name": "noise", "features": X, "labels": Y}
    run = insdif_cli.run({"datasets": [data], "evaluation": {"folds": 5}, "learners": learners})
    assert run.results.macro_auc.mean() < 0.6


@pytest.mark.slow
def test_a_selector_is_fitted_once_for_a_split_and_its_time_is_apart(insdif):
    X, Y = write_csv(d=10)
    write("mine.py", PICKER)
    select = '{use: "mine.py:Picker", keep: 2}'
    learners = (
        f"{{a: {{use: mlknn, select: {select}}}, b: {{use: br, select: {select}}}, "
        "scls: {use: mlknn, select: {use: scls, keep: 2}}, br: }"
    )
    extra = "scale: minmax\nstudy: [{kept_features: [2, 4, 6]}]"
    result = insdif("run", write_config(learners, extra=extra), "--export", "paper")
    assert Path("fits.txt").read_text() == "40 0.0 1.000\n" * 3
    assert re.findall(r"(\d+) computed", result.stderr) == ["12", "18"]
    (study,) = insdif_cli.read_run("results/exp").studies
    rows = study.results
    assert rows.groupby("learner").select_seconds.count().to_dict() == {
        "a": 9,
        "b": 9,
        "br": 0,
        "scls": 9,
    }

    trial = rows.query("learner == 'scls' and level == 4 and split == 0").iloc[0]
    stored = np.load(f"results/exp/trials/{trial.trial}.npz")
    train = np.delete(np.arange(60), stored["test_rows"])
    model = Model("mlknn", scale="minmax", select=SCLS(keep=4)).fit(X[train], Y[train])
    assert stored["scores"] == pytest.approx(model.decision_function(X[stored["test_rows"]]))

    means = rows[rows.learner == "a"].groupby("split").average_precision.mean()
    table = Path("paper/tables/kept-features-average-precision.tex").read_text()
    assert f"{means.mean():.3f}" in table and f"{means.std():.3f}" in table
    assert Path("paper/tables/kept-features-selector-times.tex").exists()
    assert "mean over these levels: 2, 4, 6" in flat(insdif("compare", "results/exp").stdout)


def test_train_takes_a_users_selector_and_the_model_needs_no_code(insdif):
    X, Y = write_csv(d=10)
    write("mine.py", PICKER)
    flags = "--label-count=4", "--learner=br", "--select=mine.py:Picker", "--keep=0.3"
    insdif("train", "data.csv", *flags, "--output=m.model", "--report=page.md")
    best = np.argsort(-np.abs((X - X.mean(axis=0)).T @ Y).sum(axis=1))[:3]
    assert f"the best first: {', '.join(f'x{at}' for at in best)}\n" in Path("page.md").read_text()
    Path("mine.py").unlink()
    kept = X[:, np.sort(best)]
    expected = Model("br").fit(kept, Y).decision_function(kept)
    frame = pd.DataFrame(X).add_prefix("x")
    assert load_model("m.model").decision_function(frame) == pytest.approx(expected)


@pytest.mark.parametrize("learner", ["auto", "br"])
def test_terms_are_selected_too(learner):
    rows = posts(150)
    model = Model(learner, text="words", select={"use": "scls", "keep": 9}).fit(
        rows.body, rows.tags
    )
    model.save("m.model")
    kept = model.fitted_.features.kept_names()
    assert len(kept) == 9 and "the" not in kept
    scores = load_model("m.model").decision_function(["the", "is", kept[0]])
    assert (scores[0] == scores[1]).all() and (scores[0] != scores[2]).any()


@pytest.mark.parametrize(
    ("select", "extra", "message"),
    [
        ("{use: scsl, keep: 2}", "", "Did you mean 'scls'"),
        ("{use: scls}", "", "it needs `keep`"),
        ("{use: scls, keep: 1.0}", "", "one feature or all"),
        ("{use: scls, keep: 2.5}", "", "or a count, not 2.5"),
        ("{use: rfs, keep: 2, params: {gama: 1}}", "", "Did you mean 'gamma'"),
        ("{use: scls}", "study: {kept_features: [0.5, 1]}", "one feature or all"),
        ("{use: scls}", "study: {kept_features: [0.5, 4]}", "but not both"),
        ("null", "study: {kept_features: [0.5]}", "needs a method with `select`"),
    ],
)
def test_a_mistake_is_refused_before_any_work(select, extra, message):
    with pytest.raises(InputError, match=message):
        insdif_cli.run(write_config(f"{{br: {{select: {select}}}}}", extra=extra))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pass", "must set order_ or scores_"),
        ("self.order_ = [1, 2, 5]", "from 0 to 4, each at most once"),
        ("self.order_ = [1, 1, 2]", "from 0 to 4, each at most once"),
        ("self.order_ = [1]", "ranked 1 features, and 2 are to be kept"),
        ("self.scores_ = [float('nan')] * 5", "all NaN"),
    ],
)
def test_a_selector_that_gives_no_ranking_is_named(line, message):
    write("mine.py", f"class Picker:\n    def fit(self, X, Y):\n        {line}")
    with pytest.raises(InsdifError, match=message):
        Model("br", select={"use": "mine.py:Picker", "keep": 2}).fit(*problem())


def test_methods_that_scale_differently_do_not_share_a_ranking():
    select = "use: br, select: {use: rfs, keep: 2}"
    learners = (
        f"{{a: {{{select}}}, b: {{{select}, scale: standard}}, c: {{{select}, params: {{C: 2}}}}}}"
    )
    run = insdif_cli.run(write_config(learners, folds=2))
    assert len(list((run.folder / "trials/rankings").iterdir())) == 2 * 2


K_BEST = "sklearn.feature_selection:SelectKBest"


def test_scikit_learns_chi2_selects_and_its_nan_ranks_last():
    X, Y = problem(d=6)
    X = np.abs(X)
    X[:, 0] = 0  # which chi2 scores as NaN
    for function in ("chi2", "sklearn.feature_selection:chi2"):
        select = Select(use=K_BEST, params={"score_func": function, "k": "all"})
        order = rank(select, X, sparse.csr_matrix(Y), 0, 6).order
        assert list(order) == [*(1 + np.argsort(-chi2(X[:, 1:], Y)[0])), 0]


def test_a_score_function_for_one_label_is_refused_before_any_work(insdif):
    config = write_config(f"{{mlknn: {{select: {{use: '{K_BEST}', keep: 2}}}}}}")
    assert "f_classif scores features for a single label" in insdif("run", config, code=2).stderr
