"""`like`, and running a record's methods on a set of one's own."""

import pandas as pd
import pytest

import insdif_cli
from insdif_cli.experiment.config.load import load_config
from tests.helpers import posts, write_csv

OWN = {"path": "data.csv", "label_count": 4}


def learners(**keys):
    write_csv()
    return load_config({"like": "journal"} | keys).experiment.learners


def test_listed_methods_are_the_only_ones_that_run():
    assert list(learners(datasets=["yeast", OWN], learners={"prior": None})) == ["prior"]


def test_with_none_listed_they_are_the_records_with_their_grids():
    recorded = load_config("journal").experiment.learners
    as_baselines = {k: each.model_copy(update={"role": "baseline"}) for k, each in recorded.items()}
    assert learners(datasets=[OWN]) == as_baselines


@pytest.mark.parametrize(
    ("keys", "skip"),
    [({}, ["yeast"]), ({"seed": 1}, None), ({"study": {"false_labels": [1]}}, None)],
)
def test_the_records_name_adds_its_methods_where_it_has_no_results(keys, skip):
    listed = {"mine": {"use": "prior"}, "journal": None, "br": {"params": {"C": 3}}}
    found = learners(datasets=["yeast", OWN], learners=listed, **keys)
    assert list(found)[:3] == ["mine", "br", "ecc"] and len(found) == 13
    assert (found["mine"].skip, found["br"].tune, found["camel"].skip) == (None, None, skip)


@pytest.mark.parametrize("entry", [None, {}, {"title": "Mine"}])
def test_a_bare_name_is_the_records_tuned_method(entry):
    recorded = load_config("journal").experiment.learners["mlknn"]
    found = learners(datasets=[OWN], learners={"mlknn": entry, "br": {"use": "br"}})
    assert found["mlknn"].tune == recorded.tune is not None
    assert found["br"].tune is None


@pytest.mark.slow
def test_a_data_sets_times_decide_over_the_records_folds():
    days = pd.date_range("2024-01-01", periods=60)
    posts(60).assign(day=days).to_csv("a.csv", index=False)
    data = {"path": "a.csv", "text_column": "body", "tags_column": "tags", "time_column": "day"}
    config = {"datasets": [data], "learners": {"prior": None}}
    alone = insdif_cli.run(config, out="alone")
    assert insdif_cli.run(config | {"like": "journal"}, out="alike").splits == alone.splits


@pytest.mark.slow
def test_the_record_and_the_new_set_make_one_whole_table():
    write_csv()
    config = {"like": "mlknn2007", "datasets": ["yeast", OWN]}
    both = insdif_cli.run(config | {"learners": {"prior": None, "mlknn2007": None}})
    assert set(both.results[both.results.dataset == "yeast"].learner) == {"prior"}
    cells = insdif_cli.compare("mlknn2007", both, datasets=["yeast", "data"]).cells
    assert (cells[cells.metric == "coverage"].groupby("dataset").learner.nunique() == 5).all()
    assert cells.learner.nunique() == 5
