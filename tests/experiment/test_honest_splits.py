"""No fold, outer or inner, trains on the future or on a tested row's group."""

import numpy as np
import pandas as pd
import pytest

import insdif_cli
from insdif_cli import InputError, Model
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.splits import holdouts, k_folds, time_folds
from tests.helpers import flat, write

ENTRY = {"path": "a.csv", "label_names": ["a", "b"]}


def table(count=120):
    """Each group has its own place and its own labels, so only a leak predicts them."""
    rng = np.random.default_rng(0)
    groups = rng.integers(count // 4, size=count)
    places, labels = rng.normal(size=(count, 3)), rng.integers(2, size=(count, 2))
    frame = pd.DataFrame(places[groups] + 0.01 * rng.normal(size=(count, 3)), columns=list("xyz"))
    frame[["a", "b"]] = labels[groups]
    return frame.assign(who=groups, day=groups // 2 + rng.integers(2, size=count))


def examples_of(frame):
    inputs = Inputs(np.zeros((len(frame), 1)))
    labels = frame[["a", "b"]].to_numpy(bool)
    return Examples(inputs, labels, times=frame.day.to_numpy(), groups=frame.who.to_numpy())


@pytest.mark.parametrize("splitter", [k_folds(4, 0, 2), holdouts(0.3, 0, 3), time_folds(3)])
def test_a_group_stays_on_one_side(splitter):
    examples = examples_of(table())
    for split in splitter(examples):
        assert len(split.test) > 10
        assert not set(examples.groups[split.train]) & set(examples.groups[split.test])


@pytest.mark.parametrize("times", [np.arange(40)[::-1], np.repeat([1, 2, 3, 4], [1, 1, 1, 37])])
def test_each_split_in_time_tests_on_the_stretch_after_all_that_it_trains_on(times):
    examples = Examples(Inputs(np.zeros((40, 1))), np.zeros((40, 1), bool), times=times)
    splits = time_folds(3)(examples)
    for split in splits:
        assert list(split.train) == list(np.flatnonzero(times < times[split.test].min()))
    assert sorted([*splits[0].train, *np.concatenate([s.test for s in splits])]) == [*range(40)]


class Spy:
    """Its features are a row's day and its group."""

    n_checked = 0

    def __init__(self, knob=0):
        self.knob = knob

    def fit(self, X, y):
        self.seen = X

    def decision_function(self, X):
        assert self.seen[:, 0].max() < X[:, 0].min()
        assert not set(self.seen[:, 1]) & set(X[:, 1])
        Spy.n_checked += 1
        return X


def test_inner_folds_respect_both():
    frame = table()
    inputs = frame[["day", "who"]].assign(seen_day=frame.day, seen_who=frame.who)
    settings = {"tune": {"grid": {"knob": [0, 1]}}, "threshold": "micro_f1"}
    Spy.n_checked = 0
    Model(Spy, **settings, time_column="day", group_column="who").fit(inputs, frame[["a", "b"]])
    assert Spy.n_checked == 9


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["auto", "ridge"])
def test_a_leave_one_out_shortcut_is_not_used_where_it_would_leak(learner):
    def estimate(**options):
        options |= {"feature_columns": list("xyz"), "label_names": ["a", "b"], "report": "r.json"}
        options["keep_copies_together"] = False
        return insdif_cli.train(table(), learner=learner, **options).validation.per_label.auc.mean()

    assert estimate() > 0.9
    assert estimate(group_column="who") < 0.7


@pytest.mark.slow
def test_times_decide_a_runs_splits_and_its_file_of_splits_gives_them_back(insdif):
    table().to_csv("a.csv", index=False)
    entry = "{path: a.csv, label_names: [a, b], time_column: day, group_column: who}"
    config = f"datasets: [{entry}]\nlearners: {{mlknn: }}\nevaluation: "
    assert "3 splits in time order" in flat(
        insdif("run", write("e.yaml", config + "{folds: 3}")).stdout
    )
    insdif("splits", "e.yaml", "--output=s.csv")
    insdif("run", write("g.yaml", config + "{kind: given, path: s.csv}"))
    first, second = (insdif_cli.read_run(f"results/{name}") for name in "eg")
    assert first.splits == second.splits and first.results.n_train.is_monotonic_increasing
    shuffled = insdif("run", write("e.yaml", config + "{kind: cross-validation, folds: 3}"))
    assert "train on rows that are newer than their test rows" in flat(shuffled.output)


@pytest.mark.parametrize(
    ("options", "evaluation", "message"),
    [
        ({}, {"kind": "time"}, "needs a time_column"),
        ({"time_column": "day"}, {"folds": 30}, "distinct times, too few for 30 folds"),
        ({"group_column": "who"}, {"folds": 50}, "too few groups"),
        ({"group_column": "whom"}, {}, "no column 'whom', which group_column names"),
    ],
)
def test_splits_that_cannot_be_made_say_why(options, evaluation, message):
    table().to_csv("a.csv", index=False)
    config = {"datasets": [ENTRY | options], "evaluation": evaluation, "learners": {"prior": None}}
    with pytest.raises(InputError, match=message):
        insdif_cli.run(config)
