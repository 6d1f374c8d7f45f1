"""`like`, and running a record's methods on a set of one's own."""

import pytest

import insdif_cli
from insdif_cli.experiment.config.load import load_config
from tests.helpers import write_csv

OWN = {"path": "data.csv", "label_count": 4}


def learners(**keys):
    write_csv()
    return load_config({"like": "journal"} | keys).experiment.learners


def test_listed_methods_are_the_only_ones_that_run():
    assert list(learners(datasets=["yeast", OWN], learners={"prior": None})) == ["prior"]


def test_with_none_listed_they_are_the_records_with_their_grids():
    assert learners(datasets=[OWN]) == load_config("journal").experiment.learners


@pytest.mark.parametrize(
    ("keys", "skip"),
    [({}, ["yeast"]), ({"seed": 1}, None), ({"study": {"false_labels": [1]}}, None)],
)
def test_the_records_name_adds_its_methods_where_it_has_no_results(keys, skip):
    listed = {"mine": {"use": "prior"}, "journal": None, "br": {"params": {"C": 3}}}
    found = learners(datasets=["yeast", OWN], learners=listed, **keys)
    assert list(found)[:3] == ["mine", "br", "ecc"] and len(found) == 13
    assert (found["mine"].skip, found["br"].tune, found["camel"].skip) == (None, None, skip)


def test_the_record_and_the_new_set_make_one_whole_table():
    write_csv()
    config = {"like": "mlknn2007", "datasets": ["yeast", OWN]}
    both = insdif_cli.run(config | {"learners": {"prior": None, "mlknn2007": None}})
    assert set(both.results[both.results.dataset == "yeast"].learner) == {"prior"}
    cells = insdif_cli.compare("mlknn2007", both, datasets=["yeast", "data"]).cells
    assert (cells[cells.metric == "coverage"].groupby("dataset").learner.nunique() == 5).all()
    assert cells.learner.nunique() == 5
