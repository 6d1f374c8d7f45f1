"""Whole paragraphs and verdicts, on comparisons that were built by hand."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import yaml

import insdif_cli
from insdif_cli import read_run
from insdif_cli.analysis import significance
from insdif_cli.analysis.comparison import join
from insdif_cli.analysis.evidence import Evidence
from insdif_cli.analysis.published import read_papers, tables_of
from insdif_cli.analysis.verdicts import verdicts_on
from insdif_cli.audits import sections
from insdif_cli.document.text import as_text
from tests.helpers import flat, write
from tests.report.by_hand import WOBBLE, evidence_frames, run_of

BOTH = "average_precision", "ranking_loss"


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr("insdif_cli.export.folder.saved", lambda *_: b"")


def exported(levels, **how):
    """Return the lines of results.tex as they are printed, with no reference to a float."""
    insdif_cli.compare(run_of(levels, **how), export="paper")
    text = re.sub(r"\\insdif\{(.*?)\}", lambda key: macros()[key[1]], page("results"))
    text = re.sub(r" \((?:Table|Figure)s?~.*?\}\)", "", text)
    return [line for line in text.splitlines() if line and "\\" not in line]


def macros():
    return dict(re.findall(r"^\\insdifdefine\{(.*?)\}\{(.*)\}$", page("numbers"), re.MULTILINE))


def page(name):
    return Path(f"paper/{name}.tex").read_text()


def rows(table):
    text = re.sub(r"\\textbf\{(.*?)\}", r"*\1", page(f"tables/{table}"))
    text = re.sub(r"\{\\tiny\$\\pm\$(.*?)\}", r"±\1", text)
    text = text.replace(r"$\bullet$", "•").replace(r"$\circ$", "◦")
    return [line.removesuffix(r" \\").split(" & ") for line in text.splitlines() if " & " in line]


def test_wins_ties_and_losses_are_each_counted_and_named_as_what_they_are():
    levels = {"mine": [0.7, 0.7, 0.7], "weak": [0.6, 0.6, 0.701], "near": [0.6, 0.8, 0.699]}
    assert exported(levels) == [
        "In 6 paired tests against the baselines, mine is significantly better in 3 and worse in "
        "1, and 2 show no difference.",
        "It loses to near on b, in average precision.",
        "The average rank of mine is 1.67 in average precision.",
        "The best average rank is that of mine in average precision.",
        "Friedman's test finds no difference among the methods in average precision.",
    ]
    assert rows("average-precision") == [
        ["Data set", "mine", "weak", "near"],
        ["a", "*0.700±0.004", "0.600±0.004•", "0.600±0.004•"],
        ["b", "0.700±0.004", "0.600±0.004•", "*0.800±0.004◦"],
        ["c", "0.700±0.004", "*0.701±0.004", "0.699±0.004"],
        ["Average rank", "*1.67", "2.17", "2.17"],
    ]
    assert rows("win-tie-loss")[1] == ["Average precision", "2/1/0", "1/1/1", "3/2/1"]
    expected = {"wins/weak": "2", "losses/weak": "0", "losses/near": "1", "ties/near": "1"}
    expected |= {"mean/b/average_precision/near": "0.800", "std/b/average_precision/near": "0.004"}
    assert macros().items() >= expected.items()
    assert (
        r"$\bullet$/$\circ$: mine is significantly better/worse than that method (corrected t-test "
        "at 0.05)." in page("tables/average-precision")
    )


def test_in_a_loss_the_lower_figure_wins():
    lines = exported({"mine": [0.1], "rival": [0.2]}, metrics=["ranking_loss"])
    assert lines == [
        "In 1 paired test against the baselines, mine is significantly better in 1 and worse in 0, "
        "and 0 show no difference.",
        "The best mean is that of mine in ranking loss.",
    ]
    assert rows("ranking-loss")[1] == ["a", "*0.100±0.004", "0.200±0.004•"]


def test_the_critical_difference_says_who_is_ahead_and_who_behind():
    levels = {"mine": 0.5, "top": 0.9, "above": 0.7, "below": 0.3, "last": 0.1}
    assert exported({name: [level] * 10 for name, level in levels.items()}) == [
        "In 40 paired tests against the baselines, mine is significantly better in 20 and worse "
        "in 20, and 0 show no difference.",
        "Its losses are to top (10) and above (10), and fall on a (2), b (2), c (2), d (2), e (2), "
        "f (2), g (2), h (2), i (2) and j (2).",
        "The average rank of mine is 3.00 in average precision.",
        "The best average rank is that of top in average precision.",
        "Friedman's test finds that the methods differ in average precision.",
        "By the critical difference, mine ranks ahead of last, and behind top.",
    ]


def test_friedmans_test_is_reported_for_each_metric():
    mine = dict(zip(BOTH, ([0.8] * 6, [0.2, 0.3] * 3), strict=True))
    rival = dict(zip(BOTH, ([0.7] * 6, [0.3, 0.2] * 3), strict=True))
    assert exported({"mine": mine, "rival": rival}, metrics=BOTH)[2:] == [
        "The average rank of mine is 1.00 in average precision and 1.50 in ranking loss.",
        "The best average rank is that of mine in average precision; and of mine and rival in "
        "ranking loss.",
        "Friedman's test finds no difference among the methods in ranking loss.",
        "Friedman's test finds that the methods differ in average precision.",
        "By the critical difference, mine ranks ahead of rival.",
    ]
    assert macros()["friedman-p/average_precision"] == "0.031"


def test_a_variant_is_counted_apart_on_the_pages_and_in_the_terminal():
    levels = {"mine": [0.7, 0.7], "part": [0.8, 0.7], "rival": [0.6, 0.6]}
    lines = exported(levels, roles={"part": "variant"})
    assert lines[0].startswith("In 2 paired tests against the baselines, mine is significantly")
    assert lines[-2:] == [
        "In 2 paired tests against them, mine is significantly better in 0 and worse in 1, and 1 "
        "show no difference.",
        "It loses to part on a, in average precision.",
    ]
    text = flat(str(insdif_cli.compare("by-hand")))
    assert (
        "In 2 paired tests, mine is significantly better than its rival in 2 and worse in 0" in text
    )
    assert "Not ranked, as variants or sweeps of another method: part." in text


def test_holms_adjustment_takes_a_mark_away():
    levels = {"mine": [0.7], "near": [0.684], "b": [0.7], "c": [0.7], "d": [0.7]}
    plain = insdif_cli.compare(run_of(levels)).cells.set_index("learner")
    adjusted = insdif_cli.compare("by-hand", holm=True).cells.set_index("learner")
    assert (plain.outcome["near"], adjusted.outcome["near"]) == ("worse", "level")
    assert adjusted.p_value["near"] == pytest.approx(4 * plain.p_value["near"])


@pytest.mark.parametrize(
    ("relation", "verdicts"),
    [
        ("better", ["holds", "not significant", "reversed"]),
        ("worse", ["reversed", "not significant", "holds"]),
        ("level", ["reversed", "holds", "reversed"]),
        ("not_worse", ["holds", "holds", "reversed"]),
    ],
)
def test_the_verdict_on_each_kind_of_claim_and_cell(relation, verdicts):
    run = run_of({"mine": [0.7], "weak": [0.6], "same": [0.7], "strong": [0.8]})
    figures = {"mine": 0.709, "weak": 0.62, "same": 0.68, "strong": 0.8}
    paper = {
        "citation": "A",
        "protocol": "B",
        "tolerance": {"average_precision": 0.01},
        "results": {"a": {name: {"average_precision": each} for name, each in figures.items()}},
        "claims": [{"method": "mine", "is": relation, "against": ["weak", "same", "strong"]}],
    }
    Path("paper.yaml").write_text(yaml.safe_dump(paper))
    report = insdif_cli.compare(run, published="paper.yaml")
    assert list(report.cells.verdict.dropna()) == ["reproduced", "worse", "better", "reproduced"]
    report.save("r.json")
    (comparison,) = yaml.safe_load(Path("r.json").read_text())["comparisons"]
    assert [claim["verdict"] for claim in comparison["papers"][0]["claims"]] == verdicts


HOLDS, LEVEL, REVERSED = "holds", "not significant", "reversed"


@pytest.mark.parametrize(
    ("outcomes", "verdict", "cause"),
    [
        ({0: HOLDS, 1: HOLDS, "other": HOLDS}, "robust", "seeds"),
        ({0: HOLDS, 1: HOLDS, "other": LEVEL}, "fragile", "readings"),
        ({0: HOLDS, 1: LEVEL, "other": HOLDS}, "fragile", "seeds"),
        ({0: LEVEL, 1: LEVEL, "other": HOLDS}, "fragile", "readings"),
        ({0: LEVEL, 1: LEVEL, "other": LEVEL}, "unsupported", "seeds"),
        ({0: HOLDS, 1: HOLDS, "other": REVERSED}, "reversed", "readings"),
        ({0: HOLDS, 1: REVERSED, "other": HOLDS}, "reversed", "seeds"),
    ],
)
def test_an_audits_verdict_on_a_claim_and_what_decides_it(outcomes, verdict, cause):
    evidence = Evidence(*evidence_frames(outcomes, dict.fromkeys(outcomes, 0.5)))
    assert evidence.claims[["verdict", "decided_by"]].to_numpy().tolist() == [[verdict, cause]]


@pytest.mark.parametrize(
    ("values", "verdict", "cause", "is_miss"),
    [
        ({0: 0.5, 1: 0.509, "other": 0.491}, "reproduced", "seeds", False),
        ({0: 0.5, 1: 0.5, "other": 0.52}, "within_range", "readings", False),
        ({0: 0.5, 1: 0.48, "other": 0.5}, "within_range", "seeds", False),
        ({0: 0.4, 1: 0.4, "other": 0.6}, "within_range", "readings", True),
        ({0: 0.52, 1: 0.6, "other": 0.7}, "outside", "seeds", True),
        ({0: 0.48, 1: 0.4, "other": 0.3}, "outside", "seeds", True),
    ],
)
def test_an_audits_verdict_on_a_cell_and_what_decides_it(values, verdict, cause, is_miss):
    (cell,) = Evidence(*evidence_frames(dict.fromkeys(values, HOLDS), values)).cells.itertuples()
    assert (cell.verdict, cell.decided_by, cell.is_miss) == (verdict, cause, is_miss)


def test_an_audits_screen():
    frames = evidence_frames({0: HOLDS, 1: HOLDS, "other": LEVEL}, {0: 0.4, 1: 0.5, "other": 0.5})
    assert re.sub(r" -[- ]+", " ", flat(as_text(sections.screen(Evidence(*frames))))) == (
        "Of 1 claim: 0 robust, 1 fragile, 0 unsupported, 0 reversed. That is over 2 seeds and 1 "
        "reading. The seeds alone give 1 robust, 0 fragile, 0 unsupported, 0 reversed. "
        "Claim Metric Seeds Readings Verdict "
        "a: mine beats br Micro F1 2/2 0/1 fragile, by readings "
        "Of 1 published cell: 0 reproduced in every run, 1 only within the range of the runs, 0 "
        "outside it. The headline run reproduces 0."
    )


def test_the_report_on_the_paper_judges_its_footnote():
    cells = insdif_cli.compare("medoid-ratio").cells
    n_better = (cells[cells.dataset == "scene"].outcome == "better").sum()
    assert n_better and (
        f"better on Yeast in 0 of 30 tests, and worse in 0; and on Scene in {n_better} of 30 tests"
        in flat(str(insdif_cli.compare()))
    )


def test_friedmans_test_does_not_reject_just_above_its_level():
    # One method ahead on each of five sets has a p of 2 / 32.
    lines = exported({"mine": [0.8] * 5, "rival": [0.7] * 5})
    assert macros()["friedman-p/average_precision"] in ("0.062", "0.063")
    assert lines[-1].startswith("Friedman's test finds no difference")


@pytest.mark.parametrize("holm", [True, False])
def test_the_protocol_names_the_adjustment_and_the_test_that_were_used(holm):
    exported({"mine": [0.8] * 6, "one": [0.7] * 6, "other": [0.6] * 6}, holm=holm)
    protocol = flat(page("protocol"))
    assert ("with Holm's adjustment" in protocol) == holm
    assert "Bonferroni--Dunn test, with mine as the control" in protocol
    assert "Nemenyi" not in protocol


def test_a_mean_over_some_of_a_papers_data_sets_gets_no_verdict():
    run_of({"mine": [0.7, 0.7, 0.7], "rival": [0.6, 0.6, 0.6]})
    results = pd.read_csv("by-hand/metrics.csv")
    results.query("learner != 'rival' or dataset != 'c'").to_csv("by-hand/metrics.csv", index=False)
    figures = {"mine": {"average_precision": 0.7}, "rival": {"average_precision": 0.6}}
    paper = {"citation": "A", "protocol": "B", "tolerance": {"average_precision": 0.01}}
    paper |= {"results": {"mean": figures}, "means_over": ["a", "b", "c"]}
    (table,) = tables_of(read_papers([write("paper.yaml", yaml.safe_dump(paper))]))
    comparison, *_ = join([read_run("by-hand")], ["average_precision"])
    verdicts = (
        verdicts_on(comparison, table, significance.Testing()).cells.set_index("learner").verdict
    )
    assert verdicts.dropna().to_dict() == {"mine": "reproduced"}


def test_a_split_that_lacks_a_level_has_no_mean_over_the_levels():
    comparison, *_ = join([run_of({"mine": [0.6, 0.8]})], ["average_precision"])
    levels = [comparison.datasets["a"].at_level("kept_features", level) for level in (0.1, 0.2)]
    results = comparison.results.replace({"dataset": {"a": levels[0].name, "b": levels[1].name}})
    study = replace(comparison, datasets={each.name: each for each in levels}, results=results[:-1])
    means = study.over_levels().results.average_precision
    assert list(means) == pytest.approx([*(0.7 + WOBBLE[:-1]), float("nan")], nan_ok=True)
