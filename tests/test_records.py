"""The records are what today's code and configs give."""

import json
import os

import pytest

import insdif_cli
from docs.rerun import CONFIGS
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.methods.method import methods_of
from insdif_cli.metrics.definition import stored_metrics
from insdif_cli.model.check import check
from insdif_cli.model.settings import plain
from tests.helpers import RECORD, ROOT, flat, write

pytestmark = pytest.mark.slow


def assert_as_recorded(done, name, slack=3e-3):
    """Another processor may move a last digit, and so flip the odd prediction."""
    theirs = insdif_cli.read_run(name).results.set_index(["dataset", "split", "learner"])
    metrics = theirs.columns.intersection(stored_metrics())
    ours = done.results.set_index(theirs.index.names)[metrics]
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


def test_a_fresh_run_of_insdif_on_yeast_gives_the_record(insdif):
    assert_as_recorded(insdif_cli.run("yeast", learners="insdif"), "yeast", slack=1e-9)
    insdif("compare", "results/yeast", "--check")


def test_a_sample_of_the_benchmark_refits_as_recorded(catalog_data):
    learners = dict.fromkeys(load_config("benchmark").experiment.learners)
    config = {"like": "benchmark", "datasets": ["flags", "birds", "genbase"], "learners": learners}
    assert_as_recorded(insdif_cli.run(config), "benchmark")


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


def test_a_fresh_br_reproduces_the_figure_of_read_et_al(catalog_data):
    br = load_config("read2009").resolved()["learners"]["br"]
    done = insdif_cli.run({"like": "read2009", "datasets": ["medical"], "learners": {"br": br}})
    assert_as_recorded(done, "read2009")
    cells = insdif_cli.compare(done, published="read2009", check=True).cells
    assert list(cells.verdict.dropna()) == ["reproduced"]


def test_a_sample_of_the_journal_record_refits_as_recorded(catalog_data):
    """Another processor's rounding may change a fold's tuned setting, so the means are compared."""
    done = insdif_cli.run({"like": "journal", "datasets": ["flags"]})
    ours, theirs = (
        run.results[run.results.dataset == "flags"].groupby("learner").average_precision.mean()
        for run in (done, insdif_cli.read_run("journal"))
    )
    assert len(ours) == 12 and dict(ours) == pytest.approx(dict(theirs), abs=0.005)
