"""A report: its sections in their order, in any format."""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from insdif_cli.errors import InputError, InsdifError, counted, suggest
from insdif_cli.experiment.storage.manifest import MANIFEST
from insdif_cli.experiment.storage.run import METRICS_FILE, SPLITS
from insdif_cli.files import as_csv, check_output, user_path, write_text
from insdif_cli.report import FORMATS, tables
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Block, Folded, Heading, Paragraph
from insdif_cli.report.figures import pictures_of
from insdif_cli.report.paper import sections as paper
from insdif_cli.report.paper.verdicts import Verdicts, regressions, verdicts_of
from insdif_cli.report.render import latex, records, text


class Report:
    """Tables, tests and verdicts. `print` gives them as text, and a notebook shows them as HTML.

    Attributes:
        cells: a frame with a row per data set, learner and metric, and the CSV export's columns.
    """

    def __init__(self, analyses: list[Analysis]) -> None:
        self._parts = [(each, verdicts_of(each.comparison, each.testing)) for each in analyses]

    @property
    def cells(self) -> pd.DataFrame:
        return pd.concat(map(records.cells_of, self._parts), ignore_index=True)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the report to a file.

        Args:
            path: the file.
            format: text, markdown, latex, csv, json or html. By default, by the file's extension.
        """
        path, runs = (
            user_path(path),
            (run for each, _ in self._parts for run in each.comparison.runs),
        )
        check_output(path, (r.folder / n for r in runs for n in (MANIFEST, SPLITS, METRICS_FILE)))
        write_text(path, render(self, format or FORMATS.get(Path(path).suffix.lower(), "text")))

    def __repr__(self) -> str:
        return render(self, "text")

    def _repr_html_(self) -> str:
        from insdif_cli.report.render.html import as_html

        return as_html(blocks_of(self), "", is_page=False)


def render(report: Report, format_: str) -> str:
    writers = {"text": text.as_text, "markdown": text.as_markdown, "latex": latex.as_latex}
    if format_ in writers:
        return writers[format_](blocks_of(report))
    if format_ == "html":
        from insdif_cli.report.render.html import as_html

        return as_html(blocks_of(report, with_pictures=True), "Multi-label results")
    if format_ not in FORMATS.values():
        raise InputError(f"Unknown format {format_!r}. {suggest(format_, FORMATS.values())}")
    return as_csv(report.cells) if format_ == "csv" else records.as_json(report._parts)


def notes_of(report: Report) -> list[str]:
    return [note for analysis, _ in report._parts for note in analysis.comparison.notes]


def blocks_of(report: Report, with_pictures: bool = False) -> Iterator[Block]:
    for analysis, verdicts in report._parts:
        yield from _main_table(analysis, verdicts)
        if with_pictures:
            yield from (picture for each in verdicts for picture in paper.pictures(each))
            yield from pictures_of(analysis)
        for each in verdicts:
            yield from paper.numbers_section(each)
            yield from paper.claims_section(each)
        yield from tables.rank_table(analysis)
        if own := list(tables.per_dataset_tables(analysis)):
            yield Folded("A table for each data set", own)


def brief(report: Report) -> Iterator[Block]:
    """What a run ends with: the main table, and any others that have tests of their own."""
    for analysis, verdicts in report._parts:
        yield from _main_table(analysis, verdicts)
        if any(data.n_splits > 1 for data in analysis.comparison.datasets.values()):
            yield from tables.per_dataset_tables(analysis)


def check(report: Report) -> list[str]:
    """Raise if a cell is worse than the paper's. Otherwise say what was checked."""
    judged = [(analysis.comparison, each) for analysis, own in report._parts for each in own]
    if not judged:
        raise InputError("--check has nothing to check: no run here has a `paper_table`.")
    passed = []
    for comparison, each in judged:
        if each.obstacle:
            raise InputError(f"--check cannot judge {comparison.name}: {each.obstacle}.")
        source = "recorded, not run here" if comparison.is_recorded else comparison.runs[0].folder
        count = each.cells.verdict.count()
        passed.append(f"Check passed: {count} cells of Table {each.table.number} ({source}).")
    if failures := [failure for _, each in judged for failure in regressions(each)]:
        heading = f"--check failed in {counted(len(failures), 'cell')}:"
        raise InsdifError("\n  ".join([heading, *failures]))
    return passed


def _main_table(analysis: Analysis, verdicts: list[Verdicts]) -> Iterator[Block]:
    comparison = analysis.comparison
    numbers = "".join(f" (Table {each.table.number})" for each in verdicts)
    yield Heading(tables.title_of(comparison) + numbers, short=comparison.name)
    if comparison.is_recorded:
        configs = " ".join(run.folder.name for run in comparison.runs)
        yield Paragraph(f"Recorded, not run here. To rerun it: insdif run {configs}")
    yield from tables.summary_table(analysis, analysis.whole)
    yield from map(Paragraph, tables.caveats(comparison))
