import csv
import json
import re
import shutil
from contextlib import chdir
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import insdif_cli
from insdif_cli.report.insdif2007.tables import paper_tables
from insdif_cli.report.printable import render
from tests.helpers import RECORD, corrected_p, flat, rows_of, write, write_config, write_csv


@pytest.fixture(scope="module")
def papers_report(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("no-runs")):
        return insdif_cli.compare()


def report(insdif, *arguments):
    return json.loads(insdif("compare", *arguments, "--format", "json").stdout)["comparisons"]


def cell(comparison, learner, metric, dataset=...):
    return next(
        each
        for each in comparison["cells"]
        if (each["learner"], each["metric"]) == (learner, metric)
        and dataset in (..., each["dataset"])
    )


def values(folder, learner, metric):
    return np.array([float(row[metric]) for row in rows_of(folder) if row["learner"] == learner])


def own_copy(table, learner=None, metric=None, shift=0):
    """The record as a run of the user's, with one cell moved."""
    folder = shutil.copytree(
        RECORD / table,
        Path("results", table),
        ignore=shutil.ignore_patterns("trials"),
        dirs_exist_ok=True,
    )
    rows = rows_of(folder)
    for row in rows:
        if row["learner"] == learner:
            row[metric] = float(row[metric]) + shift
    with (folder / "metrics.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder


@pytest.mark.slow
def test_means_and_tests_come_from_the_folds(insdif):
    folder = RECORD / "solvers-yeast"
    ours, theirs = (values(folder, name, "coverage") for name in ("insdif", "converged"))
    found = cell(report(insdif, folder)[0], "converged", "coverage")
    assert (found["mean"], found["std"]) == pytest.approx((theirs.mean(), theirs.std(ddof=1)))
    assert found["p_value"] == pytest.approx(corrected_p(ours, theirs))
    assert (found["best"], found["outcome"]) == (True, "better")

    def under(*options):
        return cell(report(insdif, folder, *options)[0], "converged", "coverage")

    t = stats.ttest_rel(ours, theirs).statistic * np.sqrt(0.1 / (0.1 + 1 / 9))
    assert under("--test", "corrected-t")["p_value"] == pytest.approx(2 * stats.t.sf(abs(t), 9))
    assert under("--test", "wilcoxon")["p_value"] == pytest.approx(
        stats.wilcoxon(ours, theirs).pvalue
    )
    plain, holm = (
        cell(report(insdif, folder, *flag)[0], "frank-wolfe", "coverage")["p_value"]
        for flag in ([], ["--holm"])
    )
    assert plain < found["p_value"] and holm == pytest.approx(2 * plain)
    assert under("--alpha", 1e-9)["outcome"] == "level"
    assert under("--against", "converged")["p_value"] is None
    assert "Did you mean 'insdif'" in insdif("compare", folder, "--against", "insdf", code=2).stderr


@pytest.mark.slow
def test_several_data_sets_are_paired_by_their_means(insdif):
    for seed in range(3):
        write_csv(f"{seed}.csv", seed=seed)
    sets = ", ".join(f"{{path: {seed}.csv, label_count: 4}}" for seed in range(3))
    insdif(
        "run",
        write(
            "exp.yaml",
            f"datasets: [{sets}]\nevaluation: {{folds: 4}}\nlearners: {{mlknn: , prior: }}",
        ),
    )
    a, b = (values("results/exp", name, "coverage").reshape(3, 4) for name in ("mlknn", "prior"))
    (found,) = report(insdif, "results/exp")
    assert found["against"] == "mlknn" and found["ranks"]["coverage"]["ranks"] == {
        "mlknn": 1,
        "prior": 2,
    }
    overall, second = (cell(found, "prior", "coverage", dataset) for dataset in (None, "1"))
    assert overall["p_value"] == pytest.approx(stats.wilcoxon(a.mean(1), b.mean(1)).pvalue)
    assert second["p_value"] == pytest.approx(corrected_p(a[1], b[1]))


@pytest.mark.slow
def test_runs_merge_only_on_the_same_data_and_splits(insdif):
    table = insdif("run", write_config()).stdout
    assert table.partition("=\n")[2] in insdif("compare", "results/exp").stdout
    insdif("data", "convert", "data.csv", "copy.svm", "--label-count", 4)
    insdif(
        "run",
        write_config(
            "{prior: , bsvm: , insdif: {params: {ratio: 1}}}", name="new", data="copy.svm"
        ),
    )
    (merged,) = report(insdif, "results/exp", "results/new")
    assert merged["learners"] == ["insdif", "prior", "bsvm", "insdif (new)"]

    insdif("run", "exp.yaml", "--seed", 1, "--out", "seeded")
    write_csv(seed=1)
    insdif("run", "exp.yaml", "--out", "edited")
    _, seeded, edited = report(insdif, "results/exp", "seeded", "edited")
    assert "the splits differ" in seeded["notes"][0] and "seed 1" in seeded["notes"][0]
    assert "the data differ (data has other contents)" in edited["notes"][0]


@pytest.mark.slow
def test_a_split_with_nothing_to_rank_is_not_averaged_away(insdif):
    result = insdif("run", write_config(folds=60))
    assert "Coverage ↓ N/A N/A" in flat(result.stdout) and "undefined on data fold" in flat(
        result.stdout
    )


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("metrics.csv", lambda text: text[: text.rindex("\nyeast")], "bsvm: yeast fold 9"),
        ("metrics.csv", lambda text: text[:-90], "line 61"),
        ("metrics.csv", lambda text: text + text.splitlines()[1], "listed twice"),
        ("manifest.json", lambda text: text[:99], "damaged"),
        (
            "manifest.json",
            lambda text: re.sub(r'"version": \d', '"version": 99', text),
            "Upgrade insdif",
        ),
        ("metrics.csv", lambda text: text.replace(",0,,,", ",0,oops,,", 1), "line 2: tuned is not"),
        ("metrics.csv", lambda text: text.replace(",2175,", ",0,", 1), "line 2: a time or a size"),
        ("metrics.csv", lambda text: text.replace(",2175,", ",,", 1), "n_train is not a number"),
        ("metrics.csv", lambda text: text.replace(",insdif,", ",mine,", 1), "no such trial"),
        ("metrics.csv", lambda text: text.replace("coverage", "cover", 1), "column 'coverage'"),
        ("splits.json", lambda text: "{}", "lacks splits"),
    ],
)
def test_an_unfinished_or_damaged_run_is_refused(file, change, message, insdif):
    path = own_copy("yeast") / file
    path.write_text(change(path.read_text()))
    assert message in insdif("compare", path.parent, code=2).stderr


@pytest.mark.slow
def test_a_damaged_run_of_the_papers_is_passed_over_and_fails_the_check(insdif):
    (own_copy("yeast") / "splits.json").write_text("{}")
    fallback = report(insdif)[2]
    assert fallback["recorded"] and "Passed over" in fallback["notes"][0]
    insdif("compare", "--check", code=2)


@pytest.mark.slow
def test_bare_compare_prefers_the_users_runs_and_labels_the_record(insdif):
    text = insdif("compare").stdout
    assert [
        f"Recorded, not run here. To rerun it: insdif run {name}" in text for name in paper_tables()
    ] == [True] * 3
    assert max(map(len, text.splitlines())) <= 80
    own_copy("scene")
    assert [each["recorded"] for each in report(insdif)] == [True, False, True]


@pytest.mark.slow
def test_every_published_cell_and_claim_gets_a_verdict(insdif):
    found = report(insdif)
    judged = [each for table in found for each in table["cells"] if each["verdict"]]
    assert len(judged) == 84
    assert {each["learner"] for each in judged if each["calibrated"]} == {
        "boostexter",
        "adtboost",
        "ranksvm",
        "cnmf",
        "bsvm",
    }
    assert not any(each["departures"] for each in judged)
    assert all(each["known_gap"] for each in judged if each["verdict"] != "reproduced")
    assert [len(table["papers"][0]["claims"]) for table in found] == [23, 41, 23]
    assert not [
        c for table in found for c in table["papers"][0]["claims"] if c["verdict"] == "reversed"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("format_", ["text", "markdown", "latex", "html"])
def test_the_papers_report_opens_with_a_verdict_from_the_results(format_, papers_report):
    text = unescape(flat(render(papers_report, format_)))
    assert text.count("a converged one does better, and beats INSDIF on Yeast") == 3
    opening = text[: text.index("0.039")]
    count = (papers_report.cells.verdict == "reproduced").sum()
    cells = f"84 published cells: {count} reproduced"
    parts = ["Zhou", cells, "87 claims", "plain cosine", "bags cancel"]
    assert sorted(parts, key=opening.index) == parts and "Contrary" not in opening


@pytest.mark.slow
def test_the_opening_verdict_follows_a_change_in_the_results(papers_report, insdif):
    count = (papers_report.cells.verdict == "reproduced").sum()
    own_copy("yeast", "insdif", "coverage", 2)
    text = flat(insdif("compare").stdout).partition("0.039")[0]
    assert f"{count - 1} reproduced" in text and "1 cell on yeast: the cause is not known" in text
    assert "Contrary to the paper, bsvm significantly beats insdif" in text


@pytest.mark.slow
@pytest.mark.parametrize("format_", ["text", "markdown", "latex", "html"])
def test_a_report_on_own_runs_has_its_own_summary_and_no_paper(format_, insdif):
    insdif("run", write_config("{mlknn: , prior: }"))
    text = flat(insdif("compare", "results/exp", "--format", format_).stdout)
    assert (
        text.index("2 methods on 1 data set")
        < text.index("Best mean: mlknn")
        < text.index("Metric")
    )
    assert "the paper" not in text.lower() and "Zhou" not in text


@pytest.mark.slow
def test_the_record_bears_out_the_line_on_the_solvers(insdif):
    for table in paper_tables():
        folder = RECORD / f"solvers-{table}"
        old, new = (
            values(folder, name, "average_precision") for name in ("frank-wolfe", "converged")
        )
        assert old == pytest.approx(values(RECORD / table, "ranksvm", "average_precision"))
        assert new.mean() > old.mean()
        assert "frank-wolfe ended at a mean duality gap of" in flat(
            insdif("compare", folder).stdout
        )
    assert cell(report(insdif, "solvers-yeast")[0], "converged", "coverage")["outcome"] == "better"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "learner", "metric", "shift", "verdict", "code"),
    [
        ("yeast", "insdif", "coverage", 0.1, "reproduced", 0),
        ("yeast", "insdif", "coverage", 0.4, "worse", 1),
        ("yeast", "insdif", "coverage", -0.4, "better", 0),
        ("yahoo", "bsvm", "average_precision", -0.01, "worse", 1),
        ("scene", "cnmf", "coverage", 0.1, "worse", 0),  # a known gap, held to the record
        ("scene", "cnmf", "coverage", 0.2, "worse", 1),
    ],
)
def test_verdicts_and_check(table, learner, metric, shift, verdict, code, insdif):
    folder = own_copy(table, learner, metric, shift)
    assert cell(report(insdif, folder)[0], learner, metric)["verdict"] == verdict
    assert (
        f"{learner}, {metric}" in insdif("compare", folder, "--check", code=code).stderr
    ) == code


@pytest.mark.parametrize(
    ("shift", "verdict"), [(0, "holds"), (-1, "reversed"), (None, "not significant")]
)
def test_a_claim_follows_the_results(shift, verdict, insdif):
    gap = (
        values(RECORD / "yeast", "insdif", "coverage")
        - values(RECORD / "yeast", "bsvm", "coverage")
    ).mean()
    folder = own_copy("yeast", "bsvm", "coverage", gap if shift is None else 2 * shift)
    claims = report(insdif, folder)[0]["papers"][0]["claims"]
    assert [c["verdict"] for c in claims if (c["rival"], c["metric"]) == ("bsvm", "coverage")] == [
        verdict
    ]


@pytest.mark.slow
def test_a_verdict_needs_the_papers_data_and_protocol(insdif):
    insdif("run", write_config(folds=10, extra="paper_table: yeast"))
    insdif(
        "run",
        write(
            "five.yaml",
            "datasets: [yeast]\npaper_table: yeast\nevaluation: {folds: 2}\nlearners: {insdif: }",
        ),
    )
    for folder, reason in [
        ("results/exp", "data is not the paper's data"),
        ("results/five", "this is a 2-fold"),
    ]:
        (found,) = report(insdif, folder)
        assert reason in found["papers"][0]["no_verdict"] and not any(
            each["verdict"] for each in found["cells"]
        )
        assert reason in insdif("compare", folder, "--check", code=2).stderr
    assert report(insdif)[2]["recorded"]


@pytest.mark.slow
def test_a_copy_of_the_data_gets_a_verdict_and_other_settings_a_flag(insdif):
    insdif("data", "convert", "yeast", "mine.svm")
    learners = "{insdif: , cnmf: {scale: minmax, params: {iterations: 2}}}"
    insdif(
        "run", write("exp.yaml", f"datasets: [mine.svm]\npaper_table: yeast\nlearners: {learners}")
    )
    (found,) = report(insdif, "results/exp")
    assert [each["verdict"] for each in found["cells"] if each["learner"] == "insdif"] == [
        "reproduced"
    ] * 5
    text = flat(insdif("compare", "results/exp", "--details").stdout)
    assert "cnmf does not have the paper's settings: iterations=2, scale=minmax" in text


@pytest.mark.slow
def test_runs_are_joined_per_data_set(insdif):
    for seed in range(3):
        write_csv(f"{seed}.csv", seed=seed)
    for name, seeds, learners in [
        ("a", "012", "{insdif: , prior: }"),
        ("b", "21", "{mlknn: , prior: }"),
    ]:
        sets = ", ".join(
            f"{{path: {seed}.csv, label_count: 4, name: {name}{seed}}}" for seed in seeds
        )
        insdif("run", write(f"{name}.yaml", f"datasets: [{sets}]\nlearners: {learners}"))
    (found,) = report(insdif, "results/a", "results/b")
    assert (found["datasets"], found["learners"]) == (
        ["a0", "a1", "a2"],
        ["insdif", "prior", "mlknn"],
    )
    ours = values("results/a", "insdif", "coverage").reshape(3, 10)
    theirs = values("results/b", "mlknn", "coverage").reshape(2, 10)
    paired = cell(found, "mlknn", "coverage", "a2")
    assert paired["p_value"] == pytest.approx(corrected_p(ours[2], theirs[0]))
    # Over several sets, only those count that every learner ran on.
    overall = cell(found, "insdif", "coverage", None)
    assert (overall["n"], overall["mean"]) == (2, pytest.approx(ours[1:].mean()))
    assert not [c for c in found["cells"] if (c["dataset"], c["learner"]) == ("a0", "mlknn")]
