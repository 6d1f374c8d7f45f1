"""A run keeps copies together, and says so where its splits cannot."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import insdif_cli
from insdif_cli.experiment.storage.run import as_ranges
from tests.helpers import flat, write

DATA = {"path": "a.csv", "label_count": 3}
FOREST = {"forest": {"params": {"n_estimators": 10}}}


def noise(count=80):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(count, 4))).add_prefix("x")
    return frame.join(pd.DataFrame(rng.integers(2, size=(count, 3))).add_prefix("y"))


def run(learners, data=DATA, **evaluation):
    return insdif_cli.run({"datasets": [data], "learners": learners, "evaluation": evaluation})


def plain_folds(count, n_folds):
    folds = KFold(n_folds, shuffle=True, random_state=0).split(range(count))
    return [as_ranges(test) for _, test in folds]


@pytest.mark.slow
@pytest.mark.parametrize("how", [{"folds": 3}, {"kind": "holdout", "stratified": True}])
def test_noise_that_is_saved_three_times_stays_noise(how):
    pd.concat([noise()] * 3).sample(frac=1, random_state=0).to_csv("a.csv", index=False)
    honest = run(FOREST, **how)
    assert honest.results.macro_auc.mean() < 0.6
    assert "Copies of a row are kept together" in flat(str(insdif_cli.compare(honest)))
    leaky = run(FOREST, **how, keep_copies_together=False)
    assert leaky.results.macro_auc.mean() > 0.9
    assert "have a copy or an equal row in training" in flat(str(insdif_cli.compare(leaky)))


@pytest.mark.slow
def test_tuning_holds_copies_out_together():
    pd.concat([noise()] * 3).to_csv("a.csv", index=False)
    knn = {"use": "sklearn.neighbors:KNeighborsClassifier"}
    learners = {"knn": knn | {"tune": {"grid": {"n_neighbors": [1, 25]}}}}
    for keeps, chosen in ((True, 25), (False, 1)):
        (tuned,) = run(learners, kind="holdout", keep_copies_together=keeps).results.tuned
        assert tuned == f'{{"n_neighbors": {chosen}}}'


def test_a_file_with_no_copies_has_plain_folds():
    noise().to_csv("a.csv", index=False)
    done = run({"prior": None}, folds=3)
    assert done.splits["a"] == plain_folds(80, 3) and "cop" not in str(insdif_cli.compare(done))


@pytest.mark.slow
def test_a_fixed_split_stays_and_its_share_of_copies_is_stated():
    noise()[:60].to_csv("a.csv", index=False)
    noise()[55:].to_csv("b.csv", index=False)
    with_test = DATA | {"test_path": "b.csv"}
    done = run({"prior": None}, with_test, kind="train-test")
    assert done.splits["a"] == ["60-84"]
    assert "in training is 20% in a." in flat(str(insdif_cli.compare(done, export="out")))
    assert r"in training is 20\% in a." in Path("out/protocol.tex").read_text()


@pytest.mark.slow
def test_a_catalog_set_keeps_the_fields_folds_under_any_name(catalog_data, insdif):
    insdif("data", "convert", "genbase", "proteins.svm")
    config = write(
        "e.yaml", "datasets: [proteins.svm]\nevaluation: {folds: 3}\nlearners: {prior: }"
    )
    assert "in training is 7" in flat(insdif("run", config).stdout)
    assert insdif_cli.read_run("results/e").splits["proteins"] == plain_folds(662, 3)


@pytest.mark.slow
def test_a_catalog_sets_copies_are_kept_together_when_that_is_asked_for(catalog_data):
    how = {"folds": 3}
    assert run({"prior": None}, "enron", **how).splits["enron"] == plain_folds(1702, 3)
    asked = run({"prior": None}, "enron", keep_copies_together=True, **how)
    assert asked.splits["enron"] != plain_folds(1702, 3)
