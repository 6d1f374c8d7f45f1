"""The tables of a comparison, with what a reader needs beside them."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from insdif_cli.errors import counted, listing
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.analysis import ALL, Analysis
from insdif_cli.report.comparison import Comparison
from insdif_cli.report.document import Block, Entry, Heading, Legend, Paragraph, Table
from insdif_cli.report.significance import TEST_TITLES

_MARKS = {"better": "+", "worse": "-"}


def mean_and_std(mean: float, std: float) -> str:
    return f"{mean:.3f}" if pd.isna(std) else f"{mean:.3f}±{std:.3f}"


def title_of(comparison: Comparison) -> str:
    names = list(comparison.datasets)
    subject = names[0] if len(names) == 1 else counted(len(names), "data set")
    title = comparison.name if subject == comparison.name else f"{comparison.name} on {subject}"
    protocols = dict.fromkeys(str(data.evaluation) for data in comparison.datasets.values())
    return f"{title}, {' or '.join(protocols)}"


def summary_table(analysis: Analysis, dataset: str, with_legend: bool = True) -> Iterator[Block]:
    """Metrics down and learners across, as in the paper."""
    cells, learners = analysis.cells[analysis.cells.dataset == dataset], analysis.comparison.methods
    found = {(cell.metric, cell.learner): cell for cell in cells.itertuples()}
    rows = [
        [Entry(metric_named(metric).label), *(_entry(found.get((metric, n))) for n in learners)]
        for metric in analysis.comparison.metrics
    ]
    yield Table(["Metric", *learners], rows)
    outcomes = Counter(zip(cells.learner, cells.outcome, strict=True))
    records = {n: [outcomes[n, each] for each in ("worse", "level", "better")] for n in learners}
    tested = [f"{'/'.join(map(str, each))} against {n}" for n, each in records.items() if any(each)]
    if with_legend:
        yield _legend(analysis, dataset, max(cells.n, default=0), bool(tested))
    if tested:
        yield Paragraph(f"Win/tie/loss of {analysis.reference}: {', '.join(tested)}.")


def per_dataset_tables(analysis: Analysis) -> Iterator[Block]:
    for index, name in enumerate(analysis.comparison.datasets if analysis.whole == ALL else ()):
        yield Heading(name, level=2)
        yield from summary_table(analysis, name, with_legend=index == 0)


def rank_table(analysis: Analysis) -> Iterator[Block]:
    if not analysis.rankings:
        return
    learners, rows = list(analysis.comparison.methods), []
    for metric, result in analysis.rankings.items():
        ranks = {
            n: Entry(f"{r:.2f}", r == min(result.ranks.values())) for n, r in result.ranks.items()
        }
        tests = [Entry(f"{result.p_value:.2g}"), Entry(f"{result.critical_difference:.2f}")]
        entries = (ranks.get(name, Entry("N/A")) for name in learners)
        rows.append([Entry(metric_named(metric).title), *entries, *tests])
    yield Heading("Average ranks", level=2)
    yield Table(["Metric", *learners, "p", "CD"], rows)
    yield Legend(
        "Rank 1 is best. p is from Friedman's test. Two ranks differ where they are more than CD "
        f"apart, Nemenyi's critical difference at {analysis.testing.alpha:g}."
    )


def caveats(comparison: Comparison) -> Iterator[str]:
    for caveat in dict.fromkeys(each.caveat for each in comparison.methods.values() if each.caveat):
        names = (name for name, method in comparison.methods.items() if method.caveat == caveat)
        yield f"{listing(names)}: {caveat}."
    splits = comparison.results.drop_duplicates(["dataset", "split"])
    if unranked := splits.n_unranked.sum():
        yield (
            f"The ranking metrics leave out {unranked:,} of {splits.n_test.sum():,} "
            "test examples, which have no label or every label."
        )
    if (splits.n_unranked == splits.n_test).any():
        yield "A split has nothing to rank, and a mean over the others would mislead: hence N/A."
    for name, trials in comparison.results.groupby("learner", sort=False):
        if choices := Counter(filter(None, trials.tuned)):
            chosen = (f"{_setting(text)} in {count}" for text, count in choices.most_common())
            yield f"{name} chose {listing(chosen, 5)} of {counted(len(trials), 'trial')}."
        if warnings := list(filter(None, trials.warnings)):
            yield f"{name} warned in {len(warnings)} of {len(trials)} trials: {warnings[0][:300]}"
    yield from comparison.notes


def _entry(cell: Any) -> Entry:
    if cell is None:
        return Entry("N/A")
    return Entry(mean_and_std(cell.mean, cell.std), cell.best, _MARKS.get(cell.outcome, ""))


def _legend(analysis: Analysis, dataset: str, count: int, has_tests: bool) -> Block:
    text = f"Mean±std over {counted(count, 'fold' if dataset else 'data set')}."
    if count == 1:
        text = "One split, so there is no deviation and no test."
    if has_tests:
        test, adjusted = (
            analysis.test_of(dataset),
            ", Holm-adjusted" if analysis.testing.holm else "",
        )
        text += (
            f" +/- significantly better/worse than {analysis.reference} "
            f"({TEST_TITLES[test]} at {analysis.testing.alpha:g}{adjusted})."
        )
    return Legend(text) if len(analysis.comparison.methods) > 1 else Paragraph(text)


def _setting(text: str) -> str:
    return " ".join(f"{name}={value}" for name, value in json.loads(text).items())
