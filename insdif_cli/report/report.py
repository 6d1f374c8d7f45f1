"""A report: its sections in their order, in any format."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.analysis.published import PublishedTable
from insdif_cli.analysis.verdicts import Verdicts, datasets_for, judge
from insdif_cli.document.blocks import Block, Folded, Paragraph
from insdif_cli.document.formats import as_document
from insdif_cli.document.latex import latex_titles
from insdif_cli.errors import InputError
from insdif_cli.export.request import ExportRequest
from insdif_cli.files import as_csv
from insdif_cli.permissions import withholding
from insdif_cli.report import facts, for_programs, remarks, standings, tables
from insdif_cli.report.figures import pictures_of
from insdif_cli.report.insdif2007 import tables as insdif2007
from insdif_cli.report.insdif2007.findings import findings
from insdif_cli.report.paper import opening
from insdif_cli.report.paper import sections as paper
from insdif_cli.report.parts import EACH_LEVEL, is_pooled, main_tables, notes_below
from insdif_cli.report.printable import Printable
from insdif_cli.report.titles import titled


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
        from insdif_cli.export.folder import export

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
                is_held_back = isinstance(block, Folded) and block.title == EACH_LEVEL
                if is_held_back and not self._details:
                    block = Paragraph("For the tables of each level: --details")
                yield block
            return
        yield from _opening(self)
        for named, verdicts in self._parts:
            analysis = titled(named)
            yield from main_tables(analysis, verdicts, self._by, with_summary=False)
            notes = [*remarks.of_methods(analysis.comparison), *remarks.of_the_correction(analysis)]
            yield from map(Paragraph, [*notes, *analysis.comparison.notes])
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
            yield from main_tables(analysis, verdicts, self._by, with_summary=not is_on_the_paper)
            yield from notes_below(analysis, verdicts, self._by)
            yield from paper.sections(verdicts, with_pictures)
            if is_pooled(analysis, verdicts, self._by):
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


def _is_on_the_paper(report: Report) -> bool:
    runs = (run for analysis, _ in report._parts for run in analysis.comparison.runs)
    return all(run.manifest.config.paper_table for run in runs)
