"""The tables that sum a comparison up: average ranks, and wins, ties and losses."""

from collections.abc import Iterator

import pandas as pd

from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.analysis import ALL, Analysis
from insdif_cli.report.document import Block, Cell, Heading, Legend, Paragraph, Table
from insdif_cli.report.significance import TOO_FEW
from insdif_cli.report.tables import RECORD, mark_of, marks_explained, rank_cells, test_title


def rank_table(analysis: Analysis) -> Iterator[Block]:
    if not analysis.rankings:
        return
    learners = list(analysis.comparison.methods)
    tests = ["F", "Critical F", "CD"] if analysis.is_for_print else ["p", "F", "Critical F", "CD"]
    rows = []
    for metric, result in analysis.rankings.items():
        figures = {
            "p": f"{result.p_value:.2g}",
            "F": "∞" if result.f_statistic is None else f"{result.f_statistic:.2f}",
            "Critical F": f"{result.f_critical:.2f}",
            "CD": f"{analysis.critical_difference(metric):.2f}",
        }
        title = metric_named(metric).title
        if result.n_datasets < len(analysis.comparison.datasets):
            title += f" ({result.n_datasets} sets)"
        ranks = rank_cells(result.ranks, learners)
        rows.append([Cell(title), *ranks, *(Cell(figures[name]) for name in tests)])
    friedman = "F is Friedman's statistic in Iman and Davenport's form"
    if "p" in tests:
        friedman = "p is from Friedman's test, and F is its statistic in Iman and Davenport's form"
    rule = "Two ranks differ if they are more than CD apart, Nemenyi's"
    if analysis.is_control:
        rule = (
            f"A rank differs from {analysis.reference}'s if they are more than CD apart, the "
            "Bonferroni-Dunn"
        )
    yield Heading("Average ranks", level=2)
    yield Table(["Metric", *learners, *tests], rows)
    yield Legend(
        f"Rank 1 is best. {friedman}. The methods differ if F is above its critical value. {rule} "
        f"critical difference at {analysis.testing.alpha:g}."
    )


def record_table(analysis: Analysis) -> Iterator[Block]:
    """Yield the reference's wins, ties and losses, by metric or by a study's level."""
    rivals = _outcomes(analysis)
    if analysis.whole != ALL or rivals.empty:
        return
    comparison = analysis.comparison
    sets = rivals[rivals.dataset != ALL]
    across = rivals[(rivals.dataset == ALL) & (rivals.n > 1)]
    marks = {(c.metric, c.learner): mark_of(analysis, c.outcome) for c in across.itertuples()}
    names = [name for name in comparison.methods if name != analysis.reference]

    def row(title: str, cases: pd.DataFrame, metric: str = "") -> list[Cell]:
        each = (
            Cell(_count(cases[cases.learner == n]), mark=marks.get((metric, n), "")) for n in names
        )
        return [Cell(title), *each, *([Cell(_count(cases))] if len(names) > 1 else ())]

    if comparison.study:
        levels = sets.dataset.map(lambda name: comparison.datasets[name].level)
        rows = [row(f"{level:g}", sets[levels == level]) for level in comparison.levels]
    else:
        rows = [row(metric_named(m).title, sets[sets.metric == m], m) for m in comparison.metrics]
    has_total = len(rows) > 1
    if has_total:
        rows.append(row("Total", sets))
    header = ["Level" if comparison.study else "Metric", *names, *(["Total"] if names[1:] else ())]
    yield Heading(f"Win/tie/loss of {analysis.reference}", level=2)
    yield Table(header, rows, has_total=has_total)
    yield Paragraph(_explained(analysis, sets, across))


def _outcomes(analysis: Analysis) -> pd.DataFrame:
    """Return the rivals' cells. Where there is no test, the figures shown decide the outcome."""
    cells, reference = analysis.cells, analysis.reference
    merits = cells[cells.learner == reference].set_index(["dataset", "metric"]).merit
    rivals = cells[cells.learner != reference]
    rivals = rivals.join(merits.rename("bar"), ["dataset", "metric"], "inner")
    by_value = (rivals.merit - rivals.bar).map(lambda gain: RECORD[1 + (gain > 0) - (gain < 0)])
    return rivals.assign(outcome=rivals.outcome.astype(object).fillna(by_value))


def _count(cases: pd.DataFrame) -> str:
    counts = [(cases.outcome == outcome).sum() for outcome in RECORD]
    return "/".join(map(str, counts)) if any(counts) else "N/A"


def _explained(analysis: Analysis, sets: pd.DataFrame, across: pd.DataFrame) -> str:
    how = []
    if sets.p_value.notna().any():
        how.append(f"by the {test_title(analysis, next(iter(sets.dataset)))} of its splits")
    if sets.p_value.isna().any():
        how.append("by the figures shown, untested, where it has one split")
    cases = "pairs of a data set and a metric" if analysis.comparison.study else "data sets"
    text = (
        f"The {cases} that {analysis.reference} wins, ties and loses, each decided "
        f"{', or '.join(how)}."
    )
    if analysis.comparison.study:
        return text
    if (across.outcome == TOO_FEW).all():
        return f"{text} The data sets are too few for a test across them."
    return f"{text} {marks_explained(analysis)} across data sets ({test_title(analysis, ALL)})."
