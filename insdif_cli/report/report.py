"""A report: its sections in their order, in any format."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from insdif_cli.errors import InputError, InsdifError, counted, listing, suggest
from insdif_cli.experiment.storage.manifest import MANIFEST
from insdif_cli.experiment.storage.run import METRICS_FILE, SPLITS, Run
from insdif_cli.files import as_csv, check_output, user_path, write_text
from insdif_cli.report import FORMATS, remarks, tables
from insdif_cli.report.analysis import ALL, Analysis, analyse
from insdif_cli.report.comparison import join
from insdif_cli.report.document import Block, Folded, Heading, Paragraph, Points
from insdif_cli.report.figures import pictures_of
from insdif_cli.report.paper import opening
from insdif_cli.report.paper import sections as paper
from insdif_cli.report.paper.verdicts import Verdicts, regressions, testing_for, verdicts_of
from insdif_cli.report.render import records
from insdif_cli.report.render.formats import as_document
from insdif_cli.report.significance import Testing


class Report:
    """Tables, tests and verdicts. `print` gives them as text, and a notebook shows them as HTML.

    Attributes:
        cells: a frame with a row per data set, learner and metric, and the CSV export's columns.
    """

    def __init__(
        self, analyses: list[Analysis], by: str = "dataset", exported: list[Analysis] | None = None
    ) -> None:
        if by not in ("dataset", "metric"):
            raise InputError(f"by must be dataset or metric, not {by!r}.")
        self._by, self._exported = by, exported or analyses
        analyses = [replace(a, testing=testing_for(a.comparison, a.testing)) for a in analyses]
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
        path = user_path(path)
        runs = (run for each, _ in self._parts for run in each.comparison.runs)
        check_output(
            path, (r.folder / n for r in runs for n in (MANIFEST, SPLITS, METRICS_FILE)), FORMATS
        )
        write_text(path, render(self, format or FORMATS.get(Path(path).suffix.lower(), "text")))

    def export(self, folder: str | os.PathLike[str]) -> None:
        """Write an experiments section: LaTeX floats, PDF figures, the cells as CSV, the protocol,
        BibTeX, and a main.tex that includes them.

        Beside a bundled record, it has the data sets and the metrics of your own runs, unless
        `compare` was given others.

        Args:
            folder: a new or empty folder, or an earlier export. Files that you edited are kept.
        """
        from insdif_cli.report.export.folder import export

        report = Report(self._exported)
        analyses = [analysis for analysis, _ in report._parts]
        for note in export(analyses, as_csv(report.cells), user_path(folder)):
            logging.getLogger(__name__).warning(note)

    def __repr__(self) -> str:
        return render(self, "text")

    def _repr_html_(self) -> str:
        from insdif_cli.report.render.html import as_html

        return as_html(blocks_of(self), "", is_page=False)


class CheckError(InsdifError):
    """A cell is worse than the paper's. The command still shows the report."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def render(report: Report, format_: str) -> str:
    if format_ not in FORMATS.values():
        raise InputError(f"Unknown format {format_!r}. {suggest(format_, FORMATS.values())}")
    if format_ in ("csv", "json"):
        return as_csv(report.cells) if format_ == "csv" else records.as_json(report._parts)
    names = ", ".join(analysis.comparison.name for analysis, _ in report._parts)
    title = opening.TITLE if _is_on_the_paper(report) else f"Results of {names}"
    return as_document(blocks_of(report, with_pictures=format_ == "html"), format_, title)


def notes_of(report: Report) -> list[str]:
    return [
        note
        for analysis, _ in report._parts
        for note in (*remarks.warnings(analysis.comparison), *remarks.caveats(analysis))
    ]


def blocks_of(report: Report, with_pictures: bool = False) -> Iterator[Block]:
    is_on_the_paper = _is_on_the_paper(report)
    if is_on_the_paper:
        recorded = [
            v.table.number
            for a, judged in report._parts
            for v in judged
            if a.comparison.is_recorded
        ]
        yield from opening.opening(
            [each for _, judged in report._parts for each in judged], recorded
        )
    for analysis, verdicts in report._parts:
        is_pooled = _is_pooled(analysis, verdicts, report._by)
        yield from _main_tables(analysis, verdicts, report._by, with_summary=not is_on_the_paper)
        for each in verdicts:
            if with_pictures:
                yield from paper.pictures(each)
            yield from paper.numbers_section(each)
            yield from paper.claims_section(each)
        if is_pooled:
            yield from tables.rank_table(analysis)
            yield Folded("A table for each data set", list(tables.dataset_tables(analysis)))
        if not is_on_the_paper:
            yield from tables.time_table(analysis)
            yield from tables.statistics_table(analysis)
        pictures = list(pictures_of(analysis)) if with_pictures else []
        yield from (each for each in pictures if each.is_for_print)
        more: list[Block] = [each for each in pictures if not each.is_for_print]
        yield from [Folded("Each fold of each data set", more)] if len(more) > 2 else more


def brief(run: Run, failed: Iterable[str]) -> Iterator[Block]:
    """Yield the tables that a run ends with. `failed` names the methods whose trials failed."""
    (comparison,) = join([run])
    if failed := dict.fromkeys(failed):
        comparison.notes.append(f"Left out, because trials failed: {listing(failed)}.")
    if comparison.methods:
        has_many_sets = len(comparison.datasets) > len(comparison.metrics)
        by = "metric" if has_many_sets and not run.manifest.config.paper_table else "dataset"
        ((analysis, verdicts),) = Report(analyse([comparison], Testing()), by)._parts
        yield from _main_tables(analysis, verdicts, by, with_summary=False)


def check(report: Report) -> list[str]:
    """Raise if a cell is worse than the paper's. Otherwise say what was checked."""
    judged = [
        (analysis.comparison, each) for analysis, verdicts in report._parts for each in verdicts
    ]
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
        raise CheckError("\n  ".join([heading, *failures]), report)
    return passed


def _is_on_the_paper(report: Report) -> bool:
    runs = (run for analysis, _ in report._parts for run in analysis.comparison.runs)
    return all(run.manifest.config.paper_table for run in runs)


def _is_pooled(analysis: Analysis, verdicts: list[Verdicts], by: str) -> bool:
    """Only the paper's own table of several data sets averages them, since they are alike."""
    sizes = (len(each.table.fingerprints) for each in verdicts if not each.obstacle)
    return by == "dataset" and analysis.whole == ALL and len(analysis.comparison.datasets) in sizes


def _main_tables(
    analysis: Analysis, verdicts: list[Verdicts], by: str, with_summary: bool
) -> Iterator[Block]:
    comparison = analysis.comparison
    numbers = "".join(f" (Table {each.table.number})" for each in verdicts)
    yield Heading(tables.title_of(comparison) + numbers, short=comparison.name + numbers)
    if comparison.is_recorded:
        configs = " ".join(run.folder.name for run in comparison.runs)
        yield Paragraph(f"Recorded, not run here. To rerun it: insdif run {configs}")
    summary = remarks.summary(analysis) if with_summary else ()
    if points := [*summary, *remarks.warnings(comparison)]:
        yield Points(points)
    if by == "dataset" and (analysis.whole != ALL or _is_pooled(analysis, verdicts, by)):
        yield from tables.dataset_table(analysis, analysis.whole)
    else:
        yield from tables.rank_table(analysis)
        yield from tables.record_table(analysis)
        if by == "dataset":
            yield from tables.dataset_tables(analysis)
        else:
            for metric in comparison.metrics:
                yield from tables.metric_table(analysis, metric)
    notes = [*remarks.caveats(analysis), *([opening.solver_line()] if verdicts else [])]
    if (
        notes
        and (analysis.whole == ALL or by == "metric")
        and not _is_pooled(analysis, verdicts, by)
    ):
        yield Heading("Notes", level=2)
    yield from map(Paragraph, notes)
