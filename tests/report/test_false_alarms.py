"""With default settings, a report claims no difference that is not there."""

import json
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import RepeatedKFold

import insdif_cli
from insdif_cli import InputError
from insdif_cli.analysis import friedman as friedmans
from insdif_cli.analysis import significance
from insdif_cli.analysis.friedman import friedman
from insdif_cli.analysis.significance import paired_test
from insdif_cli.report.figures import critical_difference
from tests.helpers import flat, problem, write


def gains_of_equal_methods(rng, splits):
    """Two least-squares classifiers see one each of two equally useful sets of features."""
    features = rng.normal(size=(2, 100, 3))
    truth = np.sign(features.sum(axis=(0, 2)) + rng.normal(size=100))
    accuracies = np.empty((len(splits), 2))
    for at, (train, test) in enumerate(splits):
        for method, X in enumerate(features):
            weights = np.linalg.solve(X[train].T @ X[train], X[train].T @ truth[train])
            accuracies[at, method] = np.mean(np.sign(X[test] @ weights) == truth[test])
    return accuracies[:, 0] - accuracies[:, 1]


@pytest.mark.slow
def test_the_default_tests_false_alarms_are_near_its_level():
    rng = np.random.default_rng(0)
    splits = list(RepeatedKFold(n_splits=5, n_repeats=6, random_state=0).split(range(100)))
    gains = [gains_of_equal_methods(rng, splits) for _ in range(300)]

    def rate(test):
        return np.mean([paired_test(test, each, 1 / 4).p_value < 0.05 for each in gains])

    assert 0.01 < rate(significance.Testing().within) < 0.08
    assert rate("paired-t") > 0.3


def run(learners, count=1, **keys):
    sets = []
    for seed in range(count):
        features, labels = problem(seed=seed)
        sets.append({"name": f"s{seed}", "features": features, "labels": labels})
    config = {"datasets": sets, "learners": learners, "evaluation": {"folds": 3}}
    return insdif_cli.run(config | keys)


@pytest.mark.slow
def test_run_compare_and_the_export_use_the_corrected_test(insdif):
    config = "datasets: [yeast]\nlearners: {prior: , again: {use: prior, threshold: 0.3}}"
    assert "corrected t-test" in flat(insdif("run", write("a.yaml", config)).stdout)
    assert set(insdif_cli.compare("results/a", export="out").cells.test) == {"corrected-t"}
    assert "two-sided corrected t-test" in Path("out/protocol.tex").read_text()


@pytest.mark.slow
def test_the_papers_table_keeps_its_test_and_says_what_the_correction_would_keep():
    paired = insdif_cli.compare("yeast")
    corrected = insdif_cli.compare("yeast", test="corrected-t")
    n_marks, n_kept = (
        each.cells.outcome.isin(["better", "worse"]).sum() for each in (paired, corrected)
    )
    assert set(paired.cells.test) == {"paired-t"} and n_kept < n_marks
    said = f"Of these {n_marks} marks of significance, the corrected t-test would keep {n_kept}."
    assert said in flat(str(paired)) and "would keep" not in flat(str(corrected))
    assert set(insdif_cli.compare("yeast", "beyond-yeast").cells.test) == {"corrected-t"}


@pytest.mark.parametrize(
    ("keys", "test"), [({}, "corrected-t"), ({"test": "paired-t"}, "paired-t")]
)
def test_a_papers_claims_are_judged_by_the_test_that_it_names(keys, test, insdif):
    figures = {"insdif": {"coverage": [6.3, 0.2]}, "converged": {"coverage": [6.2, 0.2]}}
    claims = [{"method": "converged", "is": "better", "against": ["insdif"]}]
    paper = {"citation": "A", "protocol": "B", "tolerance": "std", "claims": claims}
    write("p.yaml", json.dumps(paper | keys | {"results": {"yeast": figures}}))
    printed = insdif("compare", "solvers-yeast", "--published=p.yaml", "--format=json").stdout
    (report,) = json.loads(printed)["comparisons"]
    cells = insdif_cli.compare("solvers-yeast", test=test).cells.set_index(["learner", "metric"])
    expected = cells.p_value["converged", "coverage"]
    assert report["papers"][0]["claims"][0]["p_value"] == pytest.approx(expected)
    assert report["test"] == "corrected-t"


def p_by_every_order(merits):
    ranks = stats.rankdata(merits, axis=1)
    observed = np.square(ranks.sum(axis=0)).sum()
    tables = np.array(list(product(*map(permutations, ranks))))
    return np.mean(np.square(tables.sum(axis=1)).sum(axis=1) >= observed)


@pytest.mark.parametrize("shape", [(4, 2), (9, 2), (4, 3), (3, 4)])
@pytest.mark.parametrize("levels", [3, 1000])
def test_friedmans_p_on_few_sets_is_that_of_every_order(shape, levels, monkeypatch):
    merits = np.random.default_rng(0).integers(levels, size=shape) + np.arange(shape[1])
    expected = p_by_every_order(merits)
    assert friedman(pd.DataFrame(merits), 0.05).p_value == pytest.approx(expected)
    monkeypatch.setattr(friedmans, "_MOST_STATES", 0)
    sampled = friedman(pd.DataFrame(merits), 0.05)
    assert sampled.p_method == "permutation"
    assert sampled.p_value == pytest.approx(expected, abs=0.015)


def test_four_wins_are_no_difference_and_get_no_diagram():
    sets = ["yeast", "scene", "enron", "medical"]
    report = insdif_cli.compare(
        "benchmark", learners=["blend", "prior"], datasets=sets, metrics="micro_f1", export="out"
    )
    analysis = report._contents.analyses[0]
    assert analysis.rankings["micro_f1"].p_value == 0.125
    assert not list(critical_difference.pictures(analysis))
    assert not list(Path("out").glob("figures/critical*"))
    text = flat(str(report))
    assert "finds no difference" in text and "Best average rank" not in text and "∞" not in text


def test_wilcoxons_test_splits_ties_between_the_sides():
    # Demšar 2006, Table 2: two ties, rank sums of 93 and 12, and so significant among 14 sets.
    gains = np.array([5, -8, 17, 33, 6, -5, 7, 0, 63, 22, 47, 9, 21, 0]) / 1000
    result = paired_test("wilcoxon", gains)
    assert result.direction == 93 - 12 and result.p_value == 32 / 2**12
    mostly_ties = np.array([*range(1, 7), *[0] * 30], float)
    assert paired_test("wilcoxon", mostly_ties).p_value == 2 / 2**6
    assert paired_test("wilcoxon", np.append(mostly_ties, 0)) == paired_test(
        "wilcoxon", mostly_ties
    )


@pytest.mark.slow
def test_a_split_that_is_drawn_again_is_no_more_evidence():
    rows = pd.DataFrame({"split": np.arange(60) % 3, "row": np.arange(60)})
    p_values = []
    for times in (1, 10):
        copies = (rows.assign(split=rows.split + 3 * each) for each in range(times))
        pd.concat(copies).to_csv("splits.csv", index=False)
        done = run(
            {"prior": None, "ridge": None}, evaluation={"kind": "given", "path": "splits.csv"}
        )
        report = insdif_cli.compare(done)
        p_values.append(report.cells.p_value.dropna().tolist())
    assert p_values[0] == pytest.approx(p_values[1])
    assert "Only 3 of s0's 30 splits are distinct" in flat(str(report))


@pytest.mark.parametrize(
    ("figure", "tolerance", "message"),
    [
        ([0.774, 1.9], "std", "the deviation of INSDIF's average_precision on yeast is 1.9"),
        ([0.774, 0.8], "std", "the deviation"),
        ([77.4, 1.9], "std", "INSDIF's average_precision on yeast is 77.4"),
        (0.774, {"average_precision": 1}, "the tolerance of average_precision is 1"),
    ],
)
def test_a_published_figure_outside_its_range_is_refused(figure, tolerance, message):
    results = {"yeast": {"INSDIF": {"average_precision": figure}}}
    paper = {"citation": "A", "protocol": "B", "tolerance": tolerance, "results": results}
    with pytest.raises(InputError, match=message):
        insdif_cli.compare("yeast", published=write("p.yaml", json.dumps(paper)))


def test_a_record_says_that_it_has_no_trials_and_what_to_run(insdif):
    error = flat(insdif("compare", "yeast", "--metric=precision_at_7", code=2).stderr)
    assert "records ship without" in error and "insdif run yeast" in error
    assert "damaged" not in error
