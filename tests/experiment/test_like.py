"""`like`, and running a record's methods on a set of one's own."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

import insdif_cli
from insdif_cli.experiment.config.load import load_config
from tests.helpers import flat, posts, write, write_csv

OWN = {"path": "data.csv", "label_count": 4}


def learners(**keys):
    write_csv()
    return load_config({"like": "journal"} | keys).experiment.learners


def fitted_and_recorded(insdif, *flags, **keys):
    """Return the trials that a dry run would fit and take, by method, and what it says."""
    write_csv()
    config = {"like": "journal", "datasets": ["yeast"], "learners": {"prior": None}} | keys
    said = insdif("run", write("a.yaml", yaml.safe_dump(config)), "--dry-run", *flags).stdout
    rows = re.findall(r"^(\w+(?: \(journal\))?) .* (\d+) +(\d+) *$", said, re.MULTILINE)
    return {name: (int(to_run), int(known)) for name, known, to_run in rows}, flat(said)


def test_the_records_rows_are_taken_and_an_own_set_starts_no_baseline(insdif):
    work, said = fitted_and_recorded(insdif, datasets=["yeast", OWN])
    assert work.pop("prior") == (20, 0) and list(work.values()) == [(0, 10)] * 12
    assert "This run fits" not in said and "not run on data, so it drops out" in said
    assert fitted_and_recorded(insdif, datasets=[OWN])[0] == {"prior": (10, 0)}


@pytest.mark.parametrize(
    "keys", [{"seed": 1}, {"scale": "standard"}, {"study": {"false_labels": [1]}}], ids=str
)
def test_baselines_that_the_record_does_not_cover_are_fitted_and_the_run_says_so(keys, insdif):
    work, said = fitted_and_recorded(insdif, **keys)
    assert list(work.values()) == [(10, 0)] * 13
    assert "This run fits 120 trials of the methods of journal" in said


def test_the_records_name_adds_its_methods_on_an_own_set_and_a_namesake_hides_none(insdif):
    listed = {"journal": None, "br": {"params": {"C": 3}}}
    work, _ = fitted_and_recorded(insdif, datasets=["yeast", OWN], learners=listed)
    assert (work["br"], work["br (journal)"], work["camel"]) == ((20, 0), (0, 10), (10, 10))


def test_force_refits_a_recorded_method_only_if_it_is_named(insdif):
    assert fitted_and_recorded(insdif, "--force")[0]["br"] == (0, 10)
    assert fitted_and_recorded(insdif, "--force", "--learner=br")[0] == {"br": (10, 0)}


@pytest.mark.slow
def test_under_another_seed_the_paper_has_its_rivals(insdif):
    write("a.yaml", "like: mlknn2007\ndatasets: [yeast]\nevaluation: {folds: 2}\nseed: 1\n")
    Path("a.yaml").write_text(Path("a.yaml").read_text() + "learners: {prior: }")
    said = insdif("run", "a.yaml", "--export=paper").stderr
    assert said.index("This run fits 8 trials") < said.index("0/10 trials")
    assert "We compare Prior with ML-kNN, BoosTexter" in Path("paper/protocol.tex").read_text()
    assert set(insdif_cli.read_run("results/a").results.record) == {""}


def test_with_none_listed_they_are_the_records_with_their_grids():
    recorded = load_config("journal").experiment.learners
    as_baselines = {k: each.model_copy(update={"role": "baseline"}) for k, each in recorded.items()}
    assert learners(datasets=[OWN]) == as_baselines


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
    fitted = both.results[both.results.record == ""]
    assert set(fitted[fitted.dataset == "yeast"].learner) == {"prior"}
    cells = insdif_cli.compare("mlknn2007", both, datasets=["yeast", "data"]).cells
    assert (cells[cells.metric == "coverage"].groupby("dataset").learner.nunique() == 5).all()
    assert cells.learner.nunique() == 5
