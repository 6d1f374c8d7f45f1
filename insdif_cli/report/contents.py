"""A report's sections in their order, in any format."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import pandas as pd

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.analysis.published import PublishedTable
from insdif_cli.document.blocks import Block, Folded, Paragraph
from insdif_cli.document.formats import as_document
from insdif_cli.errors import InputError
from insdif_cli.experiment.storage.run import Run
from insdif_cli.files import as_csv
from insdif_cli.report import facts, for_programs, remarks, standings, tables
from insdif_cli.report.figures import pictures_of
from insdif_cli.report.insdif2007 import tables as insdif2007
from insdif_cli.report.insdif2007.findings import findings
from insdif_cli.report.judging import Judged, judge
from insdif_cli.report.paper import opening
from insdif_cli.report.paper import sections as paper
from insdif_cli.report.parts import EACH_LEVEL, is_pooled, main_tables, notes_below
from insdif_cli.report.titles import latex_titles, titled


@dataclass(frozen=True)
class Contents:
    parts: list[Judged]  # one for each comparison
    published: list[PublishedTable]
    by: str  # what each table is of
    details: bool

    @classmethod
    def of(
        cls, analyses: list[Analysis], published: list[PublishedTable], by: str, details: bool
    ) -> Self:
        if by not in ("dataset", "metric"):
            raise InputError(f"by must be dataset or metric, not {by!r}.")
        named = insdif2007.paper_tables().values()
        published = [next(filter(each.is_same, named), each) for each in published]
        return cls([judge(each, published) for each in analyses], published, by, details)

    @property
    def analyses(self) -> list[Analysis]:
        return [part.analysis for part in self.parts]

    @property
    def runs(self) -> list[Run]:
        return [run for each in self.analyses for run in each.comparison.runs]

    @property
    def cells(self) -> pd.DataFrame:
        return pd.concat(map(for_programs.cells_of, self.parts), ignore_index=True)

    def screen(self) -> Iterator[Block]:
        if self.published and all(t.paper.strict for t in self.published) and not self.details:
            yield from self._of_a_rerun()
            return
        is_quoting = any(len(analysis.published) for analysis in self.analyses)
        if self.details or self.published or is_quoting or not self._is_on_the_paper:
            for block in self.blocks():
                is_held_back = isinstance(block, Folded) and block.title == EACH_LEVEL
                if is_held_back and not self.details:
                    block = Paragraph("For the tables of each level: --details")
                yield block
            return
        yield from self._opening()
        for named, verdicts in self.parts:
            analysis = titled(named)
            yield from main_tables(analysis, verdicts, self.by, with_summary=False)
            notes = [*remarks.of_methods(analysis.comparison), *remarks.of_the_correction(analysis)]
            yield from map(Paragraph, [*notes, *analysis.comparison.notes])
        yield Paragraph("For every cell and claim beside the paper's, and the notes: --details")

    def _of_a_rerun(self) -> Iterator[Block]:
        yield from self._opening()
        found = (text for each, _ in self.parts for text in remarks.warnings(each.comparison))
        yield from map(Paragraph, dict.fromkeys(found))
        yield Paragraph("For every figure and claim beside the published one: --details")

    def blocks(self, with_pictures: bool = False) -> Iterator[Block]:
        is_on_the_paper = self._is_on_the_paper
        yield from self._opening()
        for named, verdicts in self.parts:
            analysis = titled(named)
            yield from main_tables(analysis, verdicts, self.by, with_summary=not is_on_the_paper)
            yield from notes_below(analysis, verdicts, self.by)
            yield from paper.sections(verdicts, with_pictures)
            if is_pooled(analysis, verdicts, self.by):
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

    def in_format(self, format_: str) -> str:
        if format_ in ("csv", "json"):
            return as_csv(self.cells) if format_ == "csv" else for_programs.as_json(self.parts)
        names = ", ".join(analysis.comparison.name for analysis, _ in self.parts)
        title = insdif2007.TITLE if self._is_on_the_paper else f"Results of {names}"
        methods = {
            n: m for each, _ in self.parts for n, m in titled(each).comparison.methods.items()
        }
        blocks = self.blocks(with_pictures=format_ == "html")
        return as_document(blocks, format_, title, latex_titles(methods))

    def notes(self) -> Iterator[str]:
        for analysis in self.analyses:
            yield from remarks.warnings(analysis.comparison)
            yield from remarks.caveats(analysis)

    def _opening(self) -> Iterator[Block]:
        judged = [(part.analysis.comparison, each) for part in self.parts for each in part.verdicts]
        leading = [*(each.table for _, each in judged if self._is_on_the_paper), *self.published]
        recorded = [each.table for comparison, each in judged if comparison.is_recorded]
        verdicts = [each for _, each in judged]
        yield from opening.opening(list(dict.fromkeys(leading)), verdicts, recorded)
        if self._is_on_the_paper:
            yield from findings()

    @property
    def _is_on_the_paper(self) -> bool:
        return all(run.manifest.config.paper_table for run in self.runs)
