"""A report: its sections in their order, in any format."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from insdif_cli.errors import InputError, InsdifError, counted, listing, suggest
from insdif_cli.experiment.storage.folder import is_recorded
from insdif_cli.experiment.storage.manifest import MANIFEST
from insdif_cli.experiment.storage.run import METRICS_FILE, SPLITS, Run
from insdif_cli.files import as_csv, check_output, user_path, write_text
from insdif_cli.permissions import withheld_by, withholding
from insdif_cli.report import FORMATS, facts, remarks, standings, tables
from insdif_cli.report.analysis import ALL, Analysis, analyse
from insdif_cli.report.comparison import Comparison, join
from insdif_cli.report.document import Block, Folded, Heading, Paragraph, Points
from insdif_cli.report.export.request import ExportRequest
from insdif_cli.report.figures import pictures_of
from insdif_cli.report.paper import insdif2007, opening
from insdif_cli.report.paper import sections as paper
from insdif_cli.report.paper.verdicts import Verdicts, datasets_for, judge, regressions
from insdif_cli.report.published import PublishedTable
from insdif_cli.report.render import for_programs
from insdif_cli.report.render.formats import as_document
from insdif_cli.report.render.latex import latex_titles
from insdif_cli.report.significance import Testing
from insdif_cli.report.titles import titled


class Report:
    """Tables, tests and verdicts. `print` gives them as text, and a notebook shows them as HTML.

    Example:
        >>> from insdif_cli import compare
        >>> report = compare("yeast")
        >>> report.cells.verdict.value_counts().to_dict()
        {'reproduced': 28}

    Attributes:
        cells: a frame with a row per data set, learner and metric, and the CSV export's columns.
    """

    def __init__(
        self,
        analyses: list[Analysis],
        by: str = "dataset",
        published: Sequence[PublishedTable] = (),
        request: ExportRequest | None = None,
    ) -> None:
        if by not in ("dataset", "metric"):
            raise InputError(f"by must be dataset or metric, not {by!r}.")
        self._by = by
        self._analyses = analyses
        self._request = request or ExportRequest()
        named = insdif2007.paper_tables().values()
        self._published = [next(filter(each.is_same, named), each) for each in published]
        self._parts = [self._judged(each) for each in analyses]

    def _judged(self, analysis: Analysis) -> tuple[Analysis, list[Verdicts]]:
        comparison = analysis.comparison
        subjects = {table: datasets_for(table, comparison) for table in self._published}
        verdicts = []
        for table, datasets in (subjects | insdif2007.named_by_runs(comparison)).items():
            if datasets:
                narrowed = comparison.only(datasets, list(comparison.methods))
                its_own = replace(analysis.testing, test=analysis.testing.test or table.paper.test)
                verdicts.append(judge(narrowed, table, insdif2007.testing_for(narrowed, its_own)))
        testing = insdif2007.testing_for(comparison, analysis.testing)
        return replace(analysis, testing=testing), verdicts

    @property
    def cells(self) -> pd.DataFrame:
        return pd.concat(map(for_programs.cells_of, self._parts), ignore_index=True)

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
        text = render(self, format or FORMATS.get(Path(path).suffix.lower(), "text"))
        with withholding(self._withheld):
            write_text(path, text)

    @property
    def _withheld(self) -> int:
        runs = (run for each in self._analyses for run in each.comparison.runs)
        return withheld_by(run.folder / MANIFEST for run in runs if not is_recorded(run))

    def export(self, folder: str | os.PathLike[str]) -> None:
        """Write an experiments section: LaTeX floats, PDF figures, the cells as CSV, the protocol,
        BibTeX, and a main.tex that includes them.

        Your method comes first. Beside a bundled record, it has the data sets and the metrics of
        your own runs, unless `compare` was given others.

        Args:
            folder: a new or empty folder, or an earlier export. Files that you edited are kept.
        """
        from insdif_cli.report.export.folder import export

        report = Report(
            list(map(self._request.narrowed, self._analyses)), published=self._published
        )
        analyses = [analysis for analysis, _ in report._parts]
        with withholding(self._withheld):
            notes = export(analyses, as_csv(report.cells), self._request, folder)
        for note in notes:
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
        return as_csv(report.cells) if format_ == "csv" else for_programs.as_json(report._parts)
    names = ", ".join(analysis.comparison.name for analysis, _ in report._parts)
    title = insdif2007.TITLE if _is_on_the_paper(report) else f"Results of {names}"
    methods = {
        n: m for each, _ in report._parts for n, m in titled(each).comparison.methods.items()
    }
    blocks = blocks_of(report, with_pictures=format_ == "html")
    return as_document(blocks, format_, title, latex_titles(methods))


def notes_of(report: Report) -> list[str]:
    return [
        note
        for analysis, _ in report._parts
        for note in (*remarks.warnings(analysis.comparison), *remarks.caveats(analysis))
    ]


def blocks_of(report: Report, with_pictures: bool = False) -> Iterator[Block]:
    is_on_the_paper = _is_on_the_paper(report)
    judged = [(analysis.comparison, each) for analysis, found in report._parts for each in found]
    leading = [*(each.table for _, each in judged if is_on_the_paper), *report._published]
    recorded = [each.table for comparison, each in judged if comparison.is_recorded]
    yield from opening.opening(list(dict.fromkeys(leading)), [each for _, each in judged], recorded)
    if is_on_the_paper:
        yield from insdif2007.findings()
    for named, verdicts in report._parts:
        analysis = titled(named)
        yield from _main_tables(analysis, verdicts, report._by, with_summary=not is_on_the_paper)
        yield from paper.sections(verdicts, with_pictures)
        if _is_pooled(analysis, verdicts, report._by):
            yield from standings.rank_table(analysis)
            yield Folded("A table for each data set", list(tables.dataset_tables(analysis)))
        if not is_on_the_paper:
            yield from facts.time_table(analysis)
            yield from facts.statistics_table(analysis)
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
        analyses = analyse([comparison], Testing(), insdif2007.LEARNER)
        ((analysis, verdicts),) = Report(analyses, by)._parts
        yield from _main_tables(titled(analysis), verdicts, by, with_summary=False)


def check(report: Report) -> list[str]:
    """Raise if a cell is worse than the paper's. Otherwise say what was checked."""
    found = [
        (analysis.comparison, each) for analysis, verdicts in report._parts for each in verdicts
    ]
    judged = [(comparison, each) for comparison, each in found if each.columns]
    for comparison, each in judged or found:
        if each.obstacle:
            raise InputError(f"--check cannot judge {comparison.name}: {each.obstacle}.")
    if not any(each.cells.verdict.count() for _, each in judged):
        raise InputError(
            "--check has nothing to check: no run here has a `paper_table`, and no --published "
            "file gives a `tolerance` for its figures."
        )
    if failures := [failure for _, each in judged for failure in regressions(each)]:
        heading = f"--check failed in {counted(len(failures), 'cell')}:"
        raise CheckError("\n  ".join([heading, *failures]), report)
    return list(_passed(judged))


def _passed(judged: list[tuple[Comparison, Verdicts]]) -> Iterator[str]:
    by_source: dict[tuple[str, int | None], list[Verdicts]] = {}
    for comparison, each in judged:
        source = (
            "recorded, not run here" if comparison.is_recorded else str(comparison.runs[0].folder)
        )
        by_source.setdefault((source, each.table.paper.table), []).append(each)
    for (source, _), alike in by_source.items():
        cells = pd.concat(each.cells for each in alike)
        count = counted(cells.verdict.count(), "cell")
        titles = listing((each.table.title for each in alike), 3)
        n_gaps = (cells.verdict == "worse").sum()
        gaps = f" Known gaps account for {counted(n_gaps, 'worse cell')}." if n_gaps else ""
        yield f"Check passed: {count} of {titles} ({source}).{gaps}"


def _is_on_the_paper(report: Report) -> bool:
    runs = (run for analysis, _ in report._parts for run in analysis.comparison.runs)
    return all(run.manifest.config.paper_table for run in runs)


def _is_pooled(analysis: Analysis, verdicts: list[Verdicts], by: str) -> bool:
    """Only the paper's own table of several data sets averages them, since they are alike."""
    sizes = (len(each.table.datasets) for each in verdicts if not each.obstacle)
    return by == "dataset" and analysis.whole == ALL and len(analysis.comparison.datasets) in sizes


def _main_tables(
    analysis: Analysis, verdicts: list[Verdicts], by: str, with_summary: bool
) -> Iterator[Block]:
    comparison = analysis.comparison
    insdifs = [each.table for each in verdicts if each.table in insdif2007.paper_tables().values()]
    numbers = "".join(f" ({table.title})" for table in insdifs)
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
        yield from standings.rank_table(analysis)
        yield from standings.win_tie_loss_table(analysis)
        if by == "dataset" and not comparison.study:
            yield from tables.dataset_tables(analysis)
        else:
            for metric in comparison.metrics:
                yield from tables.metric_table(analysis, metric)
    if analysis.whole == ALL:
        yield from facts.tuned_table(analysis)
    notes = [*remarks.caveats(analysis), *([insdif2007.solver_line()] if insdifs else [])]
    if (
        notes
        and (analysis.whole == ALL or by == "metric")
        and not _is_pooled(analysis, verdicts, by)
    ):
        yield Heading("Notes", level=2)
    yield from map(Paragraph, notes)
