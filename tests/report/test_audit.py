"""Audits: every run counts, and none is picked."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import insdif_cli
from insdif_cli import InputError, InsdifError, load_dataset
from insdif_cli.analysis.evidence import Evidence
from insdif_cli.learners import InsDif
from tests.helpers import RECORD, flat, write, write_config, write_csv

METRIC = "metrics: [average_precision]"


def mean_of(learner, seed=0, params=None):
    config = yaml.safe_load(Path("exp.yaml").read_text())
    config["learners"] = {learner: {"params": params or {}}}
    results = insdif_cli.run(config, seed=seed, out=f"plain/{learner}{seed}").results
    return results.average_precision.mean()


def paper(figures, **more):
    results = {name: {"average_precision": float(mean)} for name, mean in figures.items()}
    values = {"citation": "A paper", "protocol": "Three folds", "results": {"data": results}}
    values |= {"tolerance": {"average_precision": 0.001}, "test": "paired-t"} | more
    return write("paper.yaml", yaml.safe_dump(values))


def test_the_range_is_that_of_ordinary_runs_under_each_seed():
    config = write_config("{mlknn: , prior: }", extra=METRIC)
    report = insdif_cli.audit(config, seeds=3)
    means = [mean_of("mlknn", seed) for seed in range(3)]
    cell = report.cells.set_index("method").loc["mlknn"]
    assert (cell.low, cell.high) == pytest.approx((min(means), max(means)))
    assert cell.low < cell.high and cell.verdict is None
    (claim,) = report.claims.itertuples()
    assert (claim.method, claim.against, claim.runs) == ("mlknn", "prior", 3)


def test_a_reading_can_cover_a_cell_but_never_reproduces_it():
    config = write_config("{mlknn: , prior: }", extra=METRIC)
    published = paper(
        {"mlknn": mean_of("mlknn", params={"n_neighbors": 1}), "prior": 0.1},
        readings={"mlknn": {"n_neighbors": [1, 10, 20]}},
        claims=[{"method": "mlknn", "is": "not_worse", "against": ["prior"]}],
    )
    report = insdif_cli.audit(config, seeds=2, published=published, check=True)
    assert report.cells.verdict.tolist() == ["within_range", "outside"]
    assert report.claims.runs.tolist() == [4]  # ten neighbours is no other reading
    assert "The headline run reproduces 0." in flat(str(report))
    assert set(insdif_cli.read_run("results/exp").results.learner) == {"mlknn", "prior"}


def test_a_reading_of_a_tuned_parameter_is_fixed_and_not_tuned():
    config = write_config("{mlknn: {tune: {grid: {n_neighbors: [3, 5]}}}}", extra=METRIC)
    published = paper({"mlknn": 0.5}, readings={"mlknn": {"n_neighbors": [1], "scale": ["none"]}})
    insdif_cli.audit(config, seeds=1, published=published)
    results = insdif_cli.read_run("results/exp/audit/readings").results
    assert results.average_precision.mean() == mean_of("mlknn", params={"n_neighbors": 1})


def test_check_fails_on_a_reversed_claim_once_the_report_is_written(insdif):
    write_csv(n=200)
    config = write_config("{prior: , br: }", extra=METRIC)
    result = insdif("audit", config, "--seeds=2", "--check", "--output=audit.json", code=1)
    assert "data, prior against br, average_precision" in result.stderr
    assert re.search(r"data: prior beats br +Average precision +0/2 +reversed", result.stdout)
    (claim,) = json.loads(Path("audit.json").read_text())["claims"]
    assert claim == {
        "dataset": "data", "method": "prior", "against": "br", "metric": "average_precision",
        "holds": 0, "runs": 2, "verdict": "reversed", "decided_by": "seeds",
    }  # fmt: skip
    with pytest.raises(InsdifError, match="reverses 1 claim"):
        insdif_cli.audit(config, seeds=2, check=True)
    insdif("audit", config, "--seeds=2", "--check", "--against=br", "--output=audit.csv")
    rows = pd.read_csv("audit.csv")
    assert rows.list.tolist() == ["claims", "cells", "cells"] and rows.verdict[0] == "robust"


def test_on_a_fixed_split_only_a_learner_that_draws_is_fitted_again():
    write_csv("train.csv")
    write_csv("test.csv", seed=1)
    config = write(
        "exp.yaml",
        """
        datasets: [{path: train.csv, test_path: test.csv, label_count: 4}]
        evaluation: {kind: train-test}
        learners: {insdif: , mlknn: , br: , ranksvm: {params: {solver: frank-wolfe}}}
        """,
    )
    report = insdif_cli.audit(config, seeds=3)
    trials = sorted(Path("results").rglob("*.npz"))
    assert len(trials) == 4 + 2
    assert set(report.cells.query("low < high").method) == {"insdif"}
    assert report.claims.empty and "One split allows no test" in flat(str(report))
    times = [path.stat().st_mtime_ns for path in trials]
    insdif_cli.audit(config, seeds=3)
    assert [path.stat().st_mtime_ns for path in trials] == times


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ({"mlknn": {"k": [1]}}, "A reading.*no parameter 'k'"),
        ({"mlknn": {"scale": ["unit"]}}, "scale cannot be 'unit'"),
        ({"knn": {"k": [1]}}, "no method 'knn'"),
        ({"mlknn": {"n_neighbors": [1], "datasets": ["date"]}}, "Did you mean 'data'"),
    ],
)
def test_a_wrong_reading_is_refused_before_any_trial(readings, message):
    config = write_config("{mlknn: }")
    with pytest.raises(InputError, match=message):
        insdif_cli.audit(config, published=paper({"mlknn": 0.5}, readings=readings))
    assert not list(Path().rglob("*.npz"))


def test_what_cannot_be_audited_says_why():
    with pytest.raises(InputError, match="no rival for mlknn"):
        insdif_cli.audit(write_config("{mlknn: }"))
    with pytest.raises(InputError, match="no figures for its data"):
        insdif_cli.audit("exp.yaml", published="read2009")


@pytest.mark.parametrize(
    ("outcomes", "values", "of_claim", "of_cell"),
    [
        (["holds", "holds"], [0.45, 0.55], "robust", "reproduced"),
        (["holds", "not significant"], [0.5, 0.7], "fragile", "within_range"),
        (["not significant"] * 2, [0.1, 0.9], "unsupported", "within_range"),
        (["holds", "reversed"], [0.61, 0.7], "reversed", "outside"),
    ],
)
def test_the_verdicts(outcomes, values, of_claim, of_cell):
    runs = pd.DataFrame({"run": ["a", "b"], "kind": "seed", "dataset": "d", "method": "m"})
    evidence = Evidence(
        runs.assign(metric="x", published=0.5, tolerance=0.1, value=values),
        runs.assign(metric="x", against="r", relation="better", outcome=outcomes),
    )
    assert (evidence.claims.verdict.item(), evidence.cells.verdict.item()) == (of_claim, of_cell)


@pytest.mark.slow
def test_the_recorded_audit_fits_a_screen_and_its_page_has_every_run(insdif):
    assert len(insdif("audit").stdout.splitlines()) <= 24
    insdif("audit", "--output=audit.html")
    page = Path("audit.html").read_text()
    assert page.count("<img") == 3 and "seed 9" in page and "ranksvm(rounds=16)" in page


@pytest.mark.slow
@pytest.mark.parametrize("name", ["yeast", "scene", "yahoo"])
def test_the_recorded_audits_headline_is_the_record(name):
    figures = Evidence.of_record(RECORD / name).figures.query("kind == 'headline'")
    results = insdif_cli.read_run(name).results.groupby("learner")
    expected = [results[cell.metric].mean()[cell.method] for cell in figures.itertuples()]
    assert len(figures) == 28 and figures.value.tolist() == pytest.approx(expected)


@pytest.mark.slow
def test_bare_compare_is_short_and_details_has_the_rest(insdif):
    short = insdif("compare").stdout
    assert len(short.splitlines()) <= 150 and "Against the paper" not in short
    assert all(text in short for text in ("Table 1", "Table 2", "Table 3", "labels are misaligned"))
    insdif("compare", "--output=all.txt")
    details = insdif("compare", "--details").stdout
    assert "Against the paper" in details and details == Path("all.txt").read_text("utf-8")


@pytest.mark.slow
def test_a_run_of_the_paper_ends_with_its_misses_and_its_count(insdif):
    config = "datasets: [yeast]\npaper_table: yeast\nlearners: {insdif: {params: {n_medoids: 3}}}"
    printed = insdif("run", write("few.yaml", config)).stdout
    assert re.search(r"Average precision +0\.774±0\.019 +0\.\d+±\S+ +0\.019 +worse", printed)
    assert printed.splitlines()[-1].startswith("Of 28 published cells: ")


def test_a_run_of_many_data_sets_ends_with_a_summary(insdif):
    for at in range(5):
        write_csv(f"set{at}.csv", seed=at)
    sets = [{"path": f"set{at}.csv", "label_count": 4} for at in range(5)]
    config = {"datasets": sets, "evaluation": {"folds": 2}, "learners": {"mlknn": {}, "prior": {}}}
    printed = insdif("run", write("many.yaml", yaml.safe_dump(config))).stdout
    assert "2 methods on 5 data sets" in printed and "±" not in printed
    assert printed.endswith(f"For the full tables: insdif compare {Path('results/many')}\n")


@pytest.mark.slow
def test_aligning_scenes_labels_makes_sunsets_learnable_among_the_seas(catalog_data, shared):
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import KFold, cross_val_predict

    images = pd.read_csv(shared / "scene-images.csv")
    is_sea = images.image.between(801, 1200).to_numpy()
    usual, aligned = load_dataset("scene"), load_dataset("scene-aligned")
    assert np.array_equal(usual.features, aligned.features)
    assert np.array_equal(usual.labels.sum(axis=0), aligned.labels.sum(axis=0))
    assert (usual.labels != aligned.labels).sum() == 228

    def auc(data):
        folds = KFold(10, shuffle=True, random_state=0)
        learner = InsDif(random_state=0)
        how = {"cv": folds, "method": "decision_function"}
        scores = cross_val_predict(learner, data.features, data.labels, **how)
        return roc_auc_score(data.labels[is_sea, 3], scores[is_sea, 3])

    assert auc(usual) < 0.6 and auc(aligned) > 0.9


def test_a_method_may_have_several_grids_of_readings_and_they_can_be_skipped(insdif):
    config = write_config("{mlknn: , prior: }", extra=METRIC)
    grids = [{"n_neighbors": [1, 3]}, {"scale": ["standard"]}]
    published = paper({"mlknn": 0.5, "prior": 0.5}, readings={"mlknn": grids})
    arguments = "audit", config, "--seeds=1", "--published", published
    text = flat(insdif(*arguments, "--no-readings").stdout)
    assert (
        "That is over 1 seed." in text and "readings of the omitted settings were skipped" in text
    )
    assert not Path("results/exp/audit").exists()
    assert "over 1 seed and 3 readings" in flat(insdif(*arguments).stdout)


def test_a_converged_solver_is_among_the_readings_that_decide_on_rank_svm():
    claims = insdif_cli.audit().claims.query("dataset == 'yeast' and against == 'ranksvm'")
    assert "robust" not in set(claims.verdict)
    assert set(claims[claims.verdict == "reversed"].decided_by) == {"readings"}
    assert "reversed" not in set(insdif_cli.audit(readings=False).claims.verdict)


def test_a_reading_is_a_run_only_of_the_claims_that_name_its_method():
    config = write_config("{mlknn: , prior: , br: }", extra=METRIC)
    published = paper(
        dict.fromkeys(["mlknn", "prior", "br"], 0.5),
        readings={"mlknn": {"n_neighbors": [1]}},
        claims=[{"method": "br", "is": "better", "against": ["prior", "mlknn"]}],
    )
    claims = insdif_cli.audit(config, seeds=1, published=published).claims
    assert claims.set_index("against").runs.to_dict() == {"prior": 1, "mlknn": 2}
