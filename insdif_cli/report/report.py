"""A report: its sections in their order, in any format."""

import logging
import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from insdif_cli.errors import InputError, InsdifError, counted, listing
from insdif_cli.experiment.storage.run import Run
from insdif_cli.files import as_csv
from insdif_cli.permissions import withholding
from insdif_cli.report import facts, remarks, standings, tables
from insdif_cli.report.analysis import ALL, Analysis, analyse
from insdif_cli.report.comparison import Comparison, join
from insdif_cli.report.document import Block, Folded, Heading, Paragraph, Points
from insdif_cli.report.export.request import ExportRequest
from insdif_cli.report.figures import pictures_of
from insdif_cli.report.findings import findings, solver_line
from insdif_cli.report.gathering import liked_records
from insdif_cli.report.paper import insdif2007, opening
from insdif_cli.report.paper import sections as paper
from insdif_cli.report.paper.verdicts import Verdicts, datasets_for, judge, regressions
from insdif_cli.report.printable import Printable
from insdif_cli.report.published import PublishedTable
from insdif_cli.report.render import for_programs
from insdif_cli.report.render.formats import as_document
from insdif_cli.report.render.latex import latex_titles
from insdif_cli.report.roles import users_methods
from insdif_cli.report.significance import Testing
from insdif_cli.report.titles import titled

_EACH_LEVEL = "Each level"
_MOST_SETS_IN_FULL = 4  # with more, a run ends with a summary


class Report(Printable):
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
        details: bool = False,
    ) -> None:
        if by not in ("dataset", "metric"):
            raise InputError(f"by must be dataset or metric, not {by!r}.")
        self._by = by
        self._details = details
        self._analyses = analyses
        self._runs = [run for each in analyses for run in each.comparison.runs]
        self._request = request or ExportRequest()
        named = insdif2007.paper_tables().values()
        self._published = [next(filter(each.is_same, named), each) for each in published]
        self._parts = [self._judged(each) for each in analyses]

    def _judged(self, analysis: Analysis) -> tuple[Analysis, list[Verdicts]]:
        comparison = analysis.comparison
        subjects = {table: datasets_for(table, comparison.datasets) for table in self._published}
        verdicts = []
        for table, datasets in (subjects | insdif2007.named_by_runs(comparison)).items():
            if datasets:
                narrowed = comparison.only(datasets, list(comparison.methods))
                its_own = table.paper.testing_beside(analysis.testing)
                verdicts.append(judge(narrowed, table, insdif2007.testing_for(narrowed, its_own)))
        testing = insdif2007.testing_for(comparison, analysis.testing)
        return replace(analysis, testing=testing), verdicts

    @property
    def cells(self) -> pd.DataFrame:
        return pd.concat(map(for_programs.cells_of, self._parts), ignore_index=True)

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
            notes = export(
                analyses, list(map(for_programs.cells_of, report._parts)), self._request, folder
            )
        for note in notes:
            logging.getLogger(__name__).warning(note)

    def _screen(self) -> Iterator[Block]:
        if self._published and all(t.paper.strict for t in self._published) and not self._details:
            yield from self._of_a_rerun()
            return
        is_quoting = any(len(analysis.published) for analysis in self._analyses)
        if self._details or self._published or is_quoting or not _is_on_the_paper(self):
            for block in self._blocks():
                is_held_back = isinstance(block, Folded) and block.title == _EACH_LEVEL
                if is_held_back and not self._details:
                    block = Paragraph("For the tables of each level: --details")
                yield block
            return
        yield from _opening(self)
        for named, verdicts in self._parts:
            analysis = titled(named)
            yield from _main_tables(analysis, verdicts, self._by, with_summary=False)
            yield from map(
                Paragraph, [*remarks.of_methods(analysis.comparison), *analysis.comparison.notes]
            )
        yield Paragraph("For every cell and claim beside the paper's, and the notes: --details")

    def _of_a_rerun(self) -> Iterator[Block]:
        yield from _opening(self)
        found = (text for each, _ in self._parts for text in remarks.warnings(each.comparison))
        yield from map(Paragraph, dict.fromkeys(found))
        yield Paragraph("For every figure and claim beside the published one: --details")

    def _blocks(self, with_pictures: bool = False) -> Iterator[Block]:
        is_on_the_paper = _is_on_the_paper(self)
        yield from _opening(self)
        for named, verdicts in self._parts:
            analysis = titled(named)
            yield from _main_tables(analysis, verdicts, self._by, with_summary=not is_on_the_paper)
            yield from _notes(analysis, verdicts, self._by)
            yield from paper.sections(verdicts, with_pictures)
            if _is_pooled(analysis, verdicts, self._by):
                yield from standings.rank_table(analysis)
                yield Folded("A table for each data set", list(tables.dataset_tables(analysis)))
            if not is_on_the_paper:
                yield from facts.time_table(analysis.over_levels)
                yield from facts.selector_time_table(analysis)
                yield from facts.statistics_table(analysis)
            pictures = list(pictures_of(analysis)) if with_pictures else []
            yield from (each for each in pictures if each.is_for_print)
            more: list[Block] = [each for each in pictures if not each.is_for_print]
            yield from [Folded("Each fold of each data set", more)] if len(more) > 2 else more

    def _in_format(self, format_: str) -> str:
        if format_ in ("csv", "json"):
            return as_csv(self.cells) if format_ == "csv" else for_programs.as_json(self._parts)
        names = ", ".join(analysis.comparison.name for analysis, _ in self._parts)
        title = insdif2007.TITLE if _is_on_the_paper(self) else f"Results of {names}"
        methods = {
            n: m for each, _ in self._parts for n, m in titled(each).comparison.methods.items()
        }
        blocks = self._blocks(with_pictures=format_ == "html")
        return as_document(blocks, format_, title, latex_titles(methods))


class CheckError(InsdifError):
    """A cell is worse than the paper's. The command still shows the report."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def notes_of(report: Report) -> list[str]:
    return [
        note
        for analysis, _ in report._parts
        for note in (*remarks.warnings(analysis.comparison), *remarks.caveats(analysis))
    ]


def _opening(report: Report) -> Iterator[Block]:
    is_on_the_paper = _is_on_the_paper(report)
    judged = [(analysis.comparison, each) for analysis, found in report._parts for each in found]
    leading = [*(each.table for _, each in judged if is_on_the_paper), *report._published]
    recorded = [each.table for comparison, each in judged if comparison.is_recorded]
    yield from opening.opening(list(dict.fromkeys(leading)), [each for _, each in judged], recorded)
    if is_on_the_paper:
        yield from findings()


def brief(run: Run, failed: Iterable[str]) -> Iterator[Block]:
    """Yield the tables that a run ends with. `failed` names the methods whose trials failed."""
    (comparison,) = join([run])
    if failed := dict.fromkeys(failed):
        comparison.notes.append(f"Left out, because trials failed: {listing(failed)}.")
    if not comparison.methods:
        return
    asked = run.manifest.config.report
    testing = Testing(**{name: asked[name] for name in ("test", "alpha", "holm") if name in asked})
    against = asked.get("against") if asked.get("against") in comparison.methods else None
    analyses = analyse([comparison], testing, insdif2007.LEARNER, against)
    ((named, verdicts),) = Report(analyses)._parts
    analysis = titled(named)
    is_long = len(comparison.datasets) > _MOST_SETS_IN_FULL or run.manifest.is_study
    if is_long and not _is_pooled(analysis, verdicts, "dataset"):
        yield from _summary(analysis)
        yield Paragraph(f"For the full tables: insdif compare {shlex.quote(str(run.folder))}")
    else:
        by = "metric" if len(comparison.datasets) > len(comparison.metrics) else "dataset"
        by = "dataset" if run.manifest.config.paper_table else by
        yield from _main_tables(analysis, verdicts, by, with_summary=False)
        yield from _notes(analysis, verdicts, by)
    for each in verdicts:
        yield from paper.misses_section(each)
    yield from _beside_the_record(run, named)


def _beside_the_record(run: Run, own: Analysis) -> Iterator[Block]:
    if not (records := liked_records([run])):
        return
    comparison = join([run, *records])[0]
    ours = next(iter(users_methods(comparison.methods, comparison.recorded_methods)), None)
    if ours and not run.manifest.is_study:
        rivals = [name for name in comparison.methods if name in comparison.recorded_methods]
        analysis = Analysis(comparison, ours, own.testing).only([ours, *rivals])
        yield Heading(f"Beside the record {records[0].home.name}", level=2)
        yield Points(list(remarks.summary(titled(analysis))))


def _summary(analysis: Analysis) -> Iterator[Block]:
    """Yield the ranks, or else one metric's table, with only the notes that may change a mind."""
    comparison = analysis.comparison
    yield Heading(tables.title_of(comparison))
    yield Points([*remarks.summary(analysis), *remarks.warnings(comparison)])
    yield from map(Paragraph, remarks.of_the_levels(analysis))
    if analysis.over_levels.rankings:
        yield from standings.rank_table(analysis.over_levels)
    elif analysis.lead_metric:
        yield from tables.metric_table(analysis.over_levels, analysis.lead_metric)
    notes = [*remarks.of_methods(comparison), *remarks.of_data(comparison), *comparison.notes]
    for name, trials in comparison.results.groupby("learner", sort=False):
        notes += remarks.of_warnings(name, trials)
    yield from map(Paragraph, notes)


def check(report: Report) -> list[str]:
    """Raise if a cell is worse than the paper's. Otherwise say what was checked."""
    found = [
        (analysis.comparison, each) for analysis, verdicts in report._parts for each in verdicts
    ]
    judged = [(comparison, each) for comparison, each in found if each.columns]
    for comparison, each in judged or found:
        if each.obstacle:
            raise InputError(f"--check cannot judge {comparison.name}: {each.obstacle}.")
    present = {each.table for _, each in judged}
    if absent := [t.title for t in report._published if t.paper.strict and t not in present]:
        raise CheckError(f"--check failed: there are no results for {listing(absent)}.", report)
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
    elif by == "dataset" and (analysis.whole != ALL or _is_pooled(analysis, verdicts, by)):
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
    yield Folded(_EACH_LEVEL, [Heading("At each level"), *at_each_level])


def _insdifs_tables(verdicts: list[Verdicts]) -> list[PublishedTable]:
    return [each.table for each in verdicts if each.table in insdif2007.paper_tables().values()]


def _notes(analysis: Analysis, verdicts: list[Verdicts], by: str) -> Iterator[Block]:
    notes = [*remarks.caveats(analysis), *([solver_line()] if _insdifs_tables(verdicts) else [])]
    if (
        notes
        and (analysis.whole == ALL or by == "metric")
        and not _is_pooled(analysis, verdicts, by)
    ):
        yield Heading("Notes", level=2)
    yield from map(Paragraph, notes)
