"""The tables of a comparison, in the paper's shape, with what a reader needs beside them."""

import json
from collections import Counter
from collections.abc import Iterator

from insdif_cli.errors import counted, listing
from insdif_cli.metrics import METRICS
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.comparison import Comparison
from insdif_cli.report.document import Block, Entry, Heading, Legend, Paragraph, Table
from insdif_cli.report.published import paper_tables
from insdif_cli.report.significance import TEST_TITLES
from insdif_cli.report.summary import Cell, Summary

RECONSTRUCTION = "a reconstruction of CNMF, not its authors' program"
_MARKS = {"better": "+", "worse": "-"}


def metric_label(name: str) -> str:
    return f"{METRICS[name].title} {'↑' if METRICS[name].higher_is_better else '↓'}"


def mean_and_std(mean: float, std: float | None) -> str:
    return f"{mean:.3f}" if std is None else f"{mean:.3f}±{std:.3f}"


def main_table(analysis: Analysis) -> Iterator[Block]:
    comparison = analysis.comparison
    table = paper_tables().get(comparison.paper_table or "")
    names = [data.name for data in comparison.datasets]
    subject = names[0] if len(names) == 1 else counted(len(names), "data set")
    title = comparison.name if subject == comparison.name else f"{comparison.name} on {subject}"
    yield Heading(f"{title}, {comparison.evaluation}{f' (Table {table.number})' if table else ''}")
    if comparison.is_recorded:
        configs = " ".join(folder.name for folder in comparison.folders)
        yield Paragraph(f"Recorded, not run here. To rerun it: insdif run {configs}")
    yield from summary_table(analysis.overall)
    yield from map(Paragraph, [*_caveats(comparison), *comparison.notes])


def summary_table(summary: Summary, with_legend: bool = True) -> Iterator[Block]:
    rows = [
        [Entry(metric_label(metric))]
        + [_entry(summary.cells.get((metric, learner))) for learner in summary.learners]
        for metric in METRICS
    ]
    yield Table(["Metric", *summary.learners], rows)
    records = {rival: summary.record_of_reference(rival) for rival in summary.learners}
    tested = {rival: "/".join(map(str, each)) for rival, each in records.items() if any(each)}
    if with_legend:
        yield _legend(summary, any(tested))
    if tested:
        scores = ", ".join(f"{score} against {rival}" for rival, score in tested.items())
        yield Paragraph(f"Win/tie/loss of {summary.reference}: {scores}.")


def per_dataset_tables(analysis: Analysis) -> Iterator[Block]:
    for index, summary in enumerate(analysis.per_dataset):
        yield Heading(str(summary.dataset), level=2)
        yield from summary_table(summary, with_legend=index == 0)


def rank_table(analysis: Analysis) -> Iterator[Block]:
    if not analysis.rankings:
        return
    learners, rows = list(analysis.comparison.columns), []
    for metric, (ranked, result) in analysis.rankings.items():
        ranks = dict(zip(ranked, result.ranks.tolist(), strict=True))
        entries = [
            Entry(f"{ranks[name]:.2f}", ranks[name] == min(ranks.values()))
            if name in ranks
            else Entry("N/A")
            for name in learners
        ]
        tests = [Entry(f"{result.p_value:.2g}"), Entry(f"{result.critical_difference:.2f}")]
        rows.append([Entry(METRICS[metric].title), *entries, *tests])
    yield Heading("Average ranks", level=2)
    yield Table(["Metric", *learners, "p", "CD"], rows)
    yield Legend(
        "Rank 1 is best. p is from Friedman's test. Two ranks differ where they are more than CD "
        f"apart, Nemenyi's critical difference at {analysis.testing.alpha:g}."
    )


def _entry(cell: Cell | None) -> Entry:
    if cell is None:
        return Entry("N/A")
    return Entry(
        mean_and_std(cell.mean, cell.std), cell.is_best, _MARKS.get(cell.outcome or "", "")
    )


def _legend(summary: Summary, has_tests: bool) -> Block:
    unit = "fold" if summary.dataset else "data set"
    text = f"Mean±std over {counted(summary.n_pairs, unit)}."
    if summary.n_pairs == 1:
        text = "One split, so there is no deviation and no test."
    if has_tests:
        testing = summary.testing
        text += (
            f" +/- significantly better/worse than {summary.reference} "
            f"({TEST_TITLES[testing.test]} at {testing.alpha:g}{', Holm-adjusted' * testing.holm})."
        )
    return Legend(text) if len(summary.learners) > 1 else Paragraph(text)


def _caveats(comparison: Comparison) -> Iterator[str]:
    columns = comparison.columns
    if rebuilt := [name for name, column in columns.items() if column.record.use == "cnmf"]:
        yield f"{listing(rebuilt)}: {RECONSTRUCTION}."
    first = next(iter(columns.values()))
    if unranked := int(first.values("n_unranked").sum()):
        yield (
            f"The ranking metrics leave out {unranked:,} of {int(first.values('n_test').sum()):,} "
            "test examples, which have no label or every label."
        )
    if (first.values("n_unranked") == first.values("n_test")).any():
        yield "A split has nothing to rank, and a mean over the others would mislead: hence N/A."
    for name, column in columns.items():
        trials = [trial for row in column.trials for trial in row]
        if choices := Counter(trial["tuned"] for trial in trials if trial["tuned"]):
            chosen = (f"{_setting(text)} in {count}" for text, count in choices.most_common())
            yield f"{name} chose {listing(chosen, 5)} of {counted(len(trials), 'trial')}."
        if warnings := [trial["warnings"] for trial in trials if trial["warnings"]]:
            yield f"{name} warned in {len(warnings)} of {len(trials)} trials: {warnings[0][:300]}"


def _setting(text: str) -> str:
    return " ".join(f"{name}={value}" for name, value in json.loads(text).items())
