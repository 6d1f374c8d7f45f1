"""Verdicts on any paper's figures."""

import json
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import yaml

import insdif_cli
from insdif_cli.analysis.published import read_papers
from tests.helpers import ROOT, flat, write, write_config


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    learners = "{mlknn: , floor: {use: prior, title: Floor}}"
    with chdir(tmp_path_factory.mktemp("published")):
        return insdif_cli.run(write_config(learners), out=Path("exp").absolute())


def mean(run, learner, metric):
    return float(run.results[run.results.learner == learner][metric].mean())


def paper(results, **keys):
    values = {"citation": "A & B, 2020", "protocol": "three folds", "results": results} | keys
    return write("paper.yaml", yaml.safe_dump(values, sort_keys=False))


def verdicts(*runs, **how):
    cells = insdif_cli.compare(*runs, **how).cells.dropna(subset="verdict")
    return {(c.learner, c.metric): c.verdict for c in cells.itertuples()}


@pytest.mark.slow
@pytest.mark.parametrize("tolerance", ["std", {"coverage": 0.02, "micro_f1": 0.02}])
@pytest.mark.parametrize(
    ("shift", "of_a_gain", "of_a_loss"),
    [(0.019, "reproduced", "reproduced"), (0.021, "worse", "better"), (-0.021, "better", "worse")],
)
def test_each_figure_gets_a_verdict(tolerance, shift, of_a_gain, of_a_loss, done, insdif):
    figures = {m: [mean(done, "mlknn", m) + shift, 0.02] for m in ("coverage", "micro_f1")}
    path = paper(
        {"data": {"ML-kNN": figures, "theirs": {"coverage": [1, 0.1]}}}, tolerance=tolerance
    )
    assert verdicts(done, published=path) == {
        ("mlknn", "micro_f1"): of_a_gain,
        ("mlknn", "coverage"): of_a_loss,
    }
    has_failed = of_a_gain != "reproduced"
    result = insdif("compare", done.folder, "--published", path, "--check", code=int(has_failed))
    assert (
        "is worse than the published" if has_failed else "Check passed: 2 cells"
    ) in result.stderr
    text = flat(result.stdout)
    assert text.index("Of 3 published cells") < text.index("1 not run") < text.index("Metric")
    assert "The paper's ML-kNN is mlknn here" in text and "theirs [1]" in text
    assert "Rank-SVM" not in text and "bags" not in text


@pytest.mark.slow
def test_a_figure_without_a_tolerance_is_counted_and_never_judged(done, insdif):
    figures = {"coverage": mean(done, "floor", "coverage"), "one_error": 0.0}
    path = paper({"data": {"Floor": figures}}, tolerance={"coverage": 0.01})
    assert verdicts(done, published=path) == {("floor", "coverage"): "reproduced"}
    result = insdif("compare", done.folder, "--published", path, "--check")
    assert "1 with no tolerance in the file" in flat(result.stdout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("results", "keys", "reason"),
    [
        ({"data": {"mlknn": {"coverage": 1}}}, {}, "nothing to check"),
        ({"data": {"mlknn": {"coverage": 1}}}, {"tolerance": "std"}, "nothing to check"),
        ({"other": {"mlknn": {"coverage": [1, 9]}}}, {"tolerance": "std"}, "nothing to check"),
        (
            {"data": {"theirs": {"coverage": [1, 9]}}},
            {"tolerance": "std"},
            "methods was run (theirs)",
        ),
        (
            {"data": {"mlknn": {"coverage": [1, 9]}}},
            {"tolerance": "std", "evaluation": {"folds": 5}},
            "the paper uses a 5-fold",
        ),
    ],
)
def test_check_never_passes_without_a_verdict(results, keys, reason, done, insdif):
    path = paper(results, **keys)
    assert verdicts(done, published=path) == {}
    assert reason in insdif("compare", done.folder, "--published", path, "--check", code=2).stderr
    for format_ in ("text", "json"):
        insdif("compare", done.folder, "--published", path, "--format", format_)


@pytest.mark.slow
def test_a_paper_that_gets_no_verdict_still_gets_a_page(done, insdif):
    path = paper({"data": {"theirs": {"coverage": [1, 9]}}}, tolerance="std")
    page = insdif("compare", done.folder, "--published", path, "--format=html").stdout
    assert "A &amp; B, 2020" in page


@pytest.mark.slow
def test_claims_settings_and_known_gaps_are_any_files(done, insdif):
    figures = {name: {"coverage": [0.1, 0.01]} for name in ("mlknn", "floor")}
    keys = {
        "tolerance": "std",
        "test": "paired-t",
        "settings": {"mlknn": {"n_neighbors": 7}},
        "claims": [{"method": "floor", "is": "better", "against": ["mlknn"]}],
        "known_gaps": [{"method": name, "reason": "it is a toy."} for name in figures],
    }
    arguments = "compare", done.folder, "--published", paper({"data": figures}, **keys)
    text = flat(insdif(*arguments, "--check").stdout)
    assert "mlknn significantly beats floor" in text and "(n_neighbors=10)" in text
    assert "floor is worse than published in 1 cell on data: it is a toy." in text
    (found,) = json.loads(insdif(*arguments, "--format=json").stdout)["comparisons"][0]["papers"]
    assert [claim["verdict"] for claim in found["claims"]] == ["reversed"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tolerance": 0.01}, "must be std, or a margin by metric"),
        ({"tolerance": "stdev"}, "must be std"),
        ({"tolerance": {}}, "must be std"),
        ({"tolerance": {"coverage": -1}}, "greater than or equal to 0"),
        ({"tolerance": {"covrage": 1}}, "Did you mean 'coverage'"),
        ({"tolerence": "std"}, "Did you mean 'tolerance'"),
        ({"claims": []}, "need a `tolerance`"),
        ({"tolerance": "std", "record": "../x"}, "not a bundled record"),
        ({"tolerance": "std", "known_gaps": [{"method": "b", "reason": "c"}]}, "no method 'b'"),
    ],
)
def test_a_wrong_file_is_refused(keys, message, insdif):
    path = paper({"yeast": {"a": {"coverage": 1}}}, **keys)
    assert message in insdif("compare", "yeast", "--published", path, code=2).stderr


@pytest.mark.slow
def test_insdifs_paper_is_one_such_file():
    by_config = verdicts("yahoo")
    assert len(by_config) == 28 and verdicts("yahoo", published="insdif2007") == by_config
    # This record's config names no table.
    by_file = verdicts("solvers-yahoo", published="insdif2007")
    assert by_file["frank-wolfe", "coverage"] == by_config["ranksvm", "coverage"] == "better"
    text = flat(str(insdif_cli.compare("benchmark", published="insdif2007")))
    assert "No verdict on Table 1: the paper's table also covers yahoo-business" in text


@pytest.mark.slow
def test_the_record_of_mlknns_paper_is_as_the_manual_says():
    cells = insdif_cli.compare("mlknn2007", published="mlknn2007", check=True).cells
    yahoo = cells[cells.verdict.notna() & cells.dataset.str.startswith("yahoo")]
    counts = pd.crosstab(yahoo.learner, yahoo.verdict).reproduced.to_dict()
    assert counts == {"mlknn": 55, "boostexter": 55, "adtboost": 34, "ranksvm": 18}
    boostexter = yahoo[yahoo.learner == "boostexter"]
    assert (boostexter["mean"].round(4) == boostexter.published_mean).sum() == 50


def figures_in(name):
    papers = read_papers([ROOT / "published" / f"{name}.yaml"])
    return {figure[:3]: figure[3:] for each in papers for figure in each.figures()}


def figures_of(results, metrics):
    return {
        (dataset, method, metric): tuple(cell) if isinstance(cell, list) else (cell, None)
        for dataset, methods in results.items()
        for method, row in methods.items()
        for metric, cell in zip(metrics, row, strict=True)
        if cell is not None
    }


@pytest.mark.parametrize(
    ("name", "key"),
    [("mlknn2007", "mlknn"), ("read2009", "classifier_chains"), ("camel2019", "camel")],
)
def test_the_bundled_figures_are_the_reference_files(name, key, shared):
    source = yaml.safe_load((shared / "published-more.yaml").read_text())[key]
    metrics = [metric.removesuffix("_accuracy") for metric in source["metrics"]]
    assert figures_in(name) == figures_of(source["results"], metrics)


def test_insdifs_figures_and_claims_are_the_reference_files(shared):
    source = yaml.safe_load((shared / "published.yaml").read_text())
    rows = {name: table["rows"] for name, table in source["tables"].items()}
    assert figures_in("insdif2007") == figures_of(rows, source["metrics"])
    for each in read_papers(["insdif2007"]):
        claims = [
            {
                "learner": c.method,
                "is": c.relation,
                "metrics": c.metrics or "all",
                "against": c.against,
            }
            for c in each.claims
        ]
        assert claims == source["claims"][each.record]
        margins = list(each.tolerance.values()) or "std"
        assert margins == source["tables"][each.record]["tolerance"]
