"""Files with candidate labels beside the true ones."""

from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

import insdif_cli
from insdif_cli import InputError, Model, load_dataset, metrics
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.storage.trials import TrialStore
from insdif_cli.experiment.studies.change import Change
from tests.helpers import flat, problem

X, TRUTH = problem(n=80)
CANDIDATES = TRUTH | (np.random.default_rng(1).random(TRUTH.shape) < 0.4)
METHOD = {
    "tune": {"grid": {"C": [0.01, 1]}},
    "threshold": "micro_f1",
    "select": {"use": "scls", "keep": 3},
}


def run(evaluation=None, **options):
    datasets = [{"path": "p.mat", **options}]
    evaluation = evaluation or {"folds": 2}
    return insdif_cli.run(
        {"datasets": datasets, "evaluation": evaluation, "learners": {"br": METHOD}}
    )


@pytest.mark.parametrize(
    ("name", "options", "learnt"),
    [
        ("partial_labels", {}, CANDIDATES),
        ("Candidate_Labels", {"train_on": "truth"}, TRUTH),
        ("p_target", {"candidates_variable": "p_target"}, CANDIDATES),
    ],
)
def test_all_that_is_fitted_sees_only_candidates_and_is_tested_on_the_truth(name, options, learnt):
    savemat("p.mat", {"data": X, "target": TRUTH.T * 1, name: np.where(CANDIDATES.T, 1, -1)})
    done = run(**options)
    row = done.results.iloc[0]
    trial = TrialStore(done.folder).load(row.trial)
    test = trial.test_rows
    model = Model("br", **METHOD).fit(np.delete(X, test, 0), np.delete(learnt, test, 0))
    assert trial.scores == pytest.approx(model.decision_function(X[test]))
    assert row.micro_f1 == metrics.micro_f1(TRUTH[test], model.predict(X[test]))
    insdif_cli.compare(done, export="paper")
    said = "an upper bound" if learnt is TRUTH else "trained and tuned on the candidate labels"
    assert said in Path("paper/protocol.tex").read_text()


def test_train_learns_from_the_candidates_and_evaluate_scores_the_truth(insdif):
    savemat("p.mat", {"data": X, "target": TRUTH * 1, "partial_labels": CANDIDATES * 1})
    said = insdif("train", "p.mat", "--learner=br", "--output=m").stderr
    assert "trains on the candidates in partial_labels" in flat(said)
    expected = metrics.micro_f1(TRUTH, Model("br").fit(X, CANDIDATES).predict(X))
    assert insdif_cli.evaluate("m", "p.mat").metrics["micro_f1"] == expected
    assert "no place for candidate" in flat(
        insdif("data", "convert", "p.mat", "a.csv", code=2).stderr
    )


def test_a_test_part_without_candidates_is_never_trained_on():
    parts = {"train_data": X[:50], "train_target": TRUTH[:50] * 1, "test_data": X[50:]}
    savemat("p.mat", parts | {"test_target": TRUTH[50:] * 1, "partial_labels": CANDIDATES[:50] * 1})
    with pytest.raises(InputError, match="these splits would train on the truth"):
        run()
    assert run({"kind": "train-test"}).results.n_train.tolist() == [50]


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({"partial_labels": CANDIDATES[:, :3] * 1}, {}, "has 3 labels, but the truth has 4"),
        ({"partial_labels": CANDIDATES[:9] * 1}, {}, "does not fit features"),
        ({"partial_labels": TRUTH * 1, "candidate_labels": TRUTH * 1}, {}, "candidates_variable"),
        ({}, {"train_on": "candidates"}, "Found no candidates"),
        ({}, {"candidates_variable": "p"}, "Found no candidates named p"),
    ],
)
def test_candidates_that_do_not_fit_are_refused(variables, options, message):
    savemat("p.mat", {"data": X, "target": TRUTH * 1} | variables)
    with pytest.raises(InputError, match=message):
        load_dataset("p.mat", **options)


def test_a_higher_level_contains_a_lower_ones_flips():
    features, labels = problem(n=2000)
    examples = Examples(Inputs(features), labels)
    low, high = (
        Change("flipped_labels", level, 7).applied_to(examples).labels.toarray() != labels
        for level in (0.1, 0.3)
    )
    assert (low <= high).all()
    for part in (labels, ~labels):
        assert (low[part].mean(), high[part].mean()) == pytest.approx((0.1, 0.3), abs=0.025)
