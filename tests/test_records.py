"""The records are what today's code and configs give."""

import json
import os
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import insdif_cli
from docs.rerun import CONFIGS
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.methods.method import methods_of
from insdif_cli.experiment.plan import Plan
from insdif_cli.experiment.runner import rows_of_trials
from insdif_cli.experiment.storage.run import PLACE
from insdif_cli.experiment.workers.pool import run_locally
from insdif_cli.metrics.definition import stored_metrics
from insdif_cli.model.check import check
from insdif_cli.model.settings import plain
from tests.helpers import RECORD, ROOT, flat, write


def refit_first_split(record, datasets, learners=None):
    listed = learners or load_config(record).experiment.learners
    config = {"like": record, "datasets": datasets, "learners": dict.fromkeys(listed)}
    plan = Plan(load_config(config), Path("workshop")).prepare()
    places = [place for place in plan.keys if place[1] == 0 and place[2] in listed]
    rows = rows_of_trials(plan, places, partial(run_locally, limit=None, folder=plan.folder))
    return pd.DataFrame.from_dict(rows, "index").rename_axis(PLACE).reset_index()


def assert_as_recorded(results, name, slack=3e-3):
    """Another processor may move a last digit, and so flip the odd prediction."""
    theirs = insdif_cli.read_run(name).results.set_index(["dataset", "split", "learner"])
    metrics = theirs.columns.intersection(stored_metrics())
    ours = results.set_index(theirs.index.names)[metrics].astype(float)
    theirs = theirs.loc[ours.index, metrics]
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), abs=slack, rel=slack, nan_ok=True)


@pytest.mark.parametrize("name", CONFIGS)
def test_the_record_is_of_todays_configs_and_defaults(name):
    manifest = json.loads((RECORD / name / "manifest.json").read_text())
    configs = manifest["config"], load_config(name).resolved()
    then, now = ({k: v for k, v in each.items() if v is not None} for each in configs)
    assert then == now
    assert os.fspath(ROOT) not in json.dumps(manifest)
    recorded_params = {method["name"]: method["params"] for method in manifest["learners"]}
    methods = methods_of(load_config(name))
    assert recorded_params == {
        key: plain(check(each).get("params", each.params)) for key, each in methods.items()
    }


@pytest.mark.slow
def test_a_fresh_run_of_insdif_on_yeast_gives_the_record(insdif):
    said = flat(insdif("run", "yeast", "--learner=insdif", "--learner=bsvm").stdout)
    assert "Not significant: insdif against bsvm in one-error on yeast." in said
    results = insdif_cli.read_run("results/yeast").results
    assert_as_recorded(results[results.learner == "insdif"], "yeast", slack=1e-9)
    insdif("compare", "results/yeast", "--check")


@pytest.mark.slow
def test_a_sample_of_the_benchmark_refits_as_recorded(catalog_data):
    assert_as_recorded(refit_first_split("benchmark", ["flags", "birds", "genbase"]), "benchmark")


@pytest.mark.slow
def test_a_method_joins_the_benchmark_on_a_machine_that_has_fitted_none(insdif):
    config = "like: benchmark\ndatasets: [yeast]\nlearners: {mine: {use: mlknn}, br: }"
    insdif("run", write("mine.yaml", config))
    arguments = "benchmark", "results/mine", "--against=mine", "--metric=ndcg_at_3"
    text = flat(insdif("compare", *arguments).stdout)
    assert "Recorded in benchmark, not run here: prior, insdif" in text and "do not compare" in text
    cells = insdif_cli.compare("benchmark", "results/mine", against="mine").cells
    cells = cells[cells.dataset == "yeast"].set_index(["learner", "metric"])
    assert cells.p_value["mlknn", "micro_f1"] == 1 and cells.p_value["prior", "micro_f1"] < 1e-3
    mine, benchmark = (insdif_cli.read_run(each) for each in ("results/mine", "benchmark"))
    assert mine.splits["yeast"] == benchmark.splits["yeast"]


@pytest.mark.slow
def test_a_fresh_br_reproduces_the_figure_of_read_et_al(catalog_data):
    assert_as_recorded(refit_first_split("read2009", ["medical"], ["br"]), "read2009")
    cells = insdif_cli.compare("read2009", published="read2009", datasets="medical").cells
    assert list(cells[cells.learner == "br"].verdict.dropna()) == ["reproduced"]


@pytest.mark.slow
def test_a_sample_of_the_journal_record_refits_as_recorded(catalog_data):
    """Another processor's rounding may change a tuned setting, and glocal's label sets."""
    ours = refit_first_split("journal", ["flags"]).set_index("learner")
    theirs = insdif_cli.read_run("journal").results.query("dataset == 'flags' and split == 0")
    theirs = theirs.set_index("learner").loc[ours.index]
    is_tuned_alike = ours.tuned == theirs.tuned
    assert len(ours) == 12 and is_tuned_alike.sum() >= 11
    assert_as_recorded(
        ours[is_tuned_alike].drop("glocal", errors="ignore").reset_index(), "journal"
    )
    assert ours.average_precision["glocal"] == pytest.approx(
        theirs.average_precision["glocal"], abs=3e-3 if is_tuned_alike["glocal"] else 0.02
    )
