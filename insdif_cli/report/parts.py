"""The main tables of one comparison, and the notes below them."""

from collections.abc import Iterator

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.analysis.published import PublishedTable
from insdif_cli.analysis.verdicts import Verdicts
from insdif_cli.document.blocks import Block, Folded, Heading, Paragraph, Points
from insdif_cli.report import facts, remarks, standings, tables
from insdif_cli.report.insdif2007 import tables as insdif2007
from insdif_cli.report.insdif2007.findings import solver_line

EACH_LEVEL = "Each level"


def is_pooled(analysis: Analysis, verdicts: list[Verdicts], by: str) -> bool:
    """Only the paper's own table of several data sets averages them, since they are alike."""
    sizes = (len(each.table.datasets) for each in verdicts if not each.obstacle)
    return by == "dataset" and analysis.whole == ALL and len(analysis.comparison.datasets) in sizes


def main_tables(
    analysis: Analysis, verdicts: list[Verdicts], by: str, with_summary: bool
) -> Iterator[Block]:
    comparison = analysis.comparison
    numbers = "".join(f" ({table.title})" for table in _insdifs_tables(verdicts))
    yield Heading(tables.title_of(comparison) + numbers, short=comparison.name + numbers)
    if comparison.is_recorded:
        configs = " ".join(dict.fromkeys(run.home.name for run in comparison.runs))
        yield Paragraph(f"Recorded, not run here. To rerun it: insdif run {configs}")
    summary = remarks.summary(analysis) if with_summary else ()
    if points := [*summary, *remarks.warnings(comparison)]:
        yield Points(points)
    if analysis.over_levels is not analysis:
        yield from _tables_of_selectors(analysis)
    elif by == "dataset" and (analysis.whole != ALL or is_pooled(analysis, verdicts, by)):
        yield from tables.dataset_table(analysis, analysis.whole)
    else:
        yield from standings.rank_table(analysis)
        yield from standings.win_tie_loss_table(analysis)
        if by == "dataset" and not comparison.study:
            yield from tables.dataset_tables(analysis)
        else:
            for metric in comparison.metrics:
                yield from tables.metric_table(analysis, metric)
    if analysis.whole == ALL:
        yield from facts.tuned_table(analysis)


def _tables_of_selectors(analysis: Analysis) -> Iterator[Block]:
    means = analysis.over_levels
    yield from map(Paragraph, remarks.of_the_levels(analysis))
    yield from standings.rank_table(means)
    yield from standings.win_tie_loss_table(means)
    at_each_level: list[Block] = []
    for metric in analysis.comparison.metrics:
        yield from tables.metric_table(means, metric)
        at_each_level += tables.metric_table(analysis, metric)
    yield Folded(EACH_LEVEL, [Heading("At each level"), *at_each_level])


def _insdifs_tables(verdicts: list[Verdicts]) -> list[PublishedTable]:
    return [each.table for each in verdicts if each.table in insdif2007.paper_tables().values()]


def notes_below(analysis: Analysis, verdicts: list[Verdicts], by: str) -> Iterator[Block]:
    notes = [*remarks.caveats(analysis), *([solver_line()] if _insdifs_tables(verdicts) else [])]
    if (
        notes
        and (analysis.whole == ALL or by == "metric")
        and not is_pooled(analysis, verdicts, by)
    ):
        yield Heading("Notes", level=2)
    yield from map(Paragraph, notes)
