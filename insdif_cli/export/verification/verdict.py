"""The verdict on an export, given a rerun of its package.

The pages must be what the authors' own result on each split gives, and those results must be the
rerun's but for rounding. So a p-value that rounding tips over the level changes no page's verdict.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from insdif_cli import __version__
from insdif_cli.analysis.analysis import Analysis
from insdif_cli.analysis.published import Paper
from insdif_cli.analysis.tolerance import TOLERANCE, may_tip
from insdif_cli.document.blocks import Block, Heading, Paragraph, Points
from insdif_cli.errors import counted, listing
from insdif_cli.export.package.claims import papers_of
from insdif_cli.export.package.package import layout_for
from insdif_cli.export.pages import Pages, judged_for_print
from insdif_cli.export.request import ExportRequest
from insdif_cli.export.section import Section, section_of
from insdif_cli.export.verification import trials
from insdif_cli.export.verification.findings import FAILED, ROUNDING, UNCHECKED, Finding
from insdif_cli.export.verification.pages import check_pages, is_checked
from insdif_cli.export.verification.published import check_published
from insdif_cli.export.verification.received import Received
from insdif_cli.report.contents import Contents

_SCOPE = (
    "Checked are the figures, deviations, marks, counts and ranks in {pages}, numbers.tex, "
    "results.tex and published.yaml. Not covered are times, drawings, the captions' wording, "
    "protocol.tex, cells.csv and main.tex."
)


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    facts: list[str]  # of what was rerun and compared
    causes: list[str]  # which may explain a figure that moved

    @classmethod
    def of(
        cls, package: Received, contents: Contents, request: ExportRequest, causes: list[str]
    ) -> Self:
        judged = judged_for_print(contents, request, layout_for(contents.runs))
        pairs = [_pair(package, number, part.analysis) for number, part in enumerate(judged)]
        keeps_all = bool(request.settings.learners)
        reruns = [section_of(rerun, keeps_all) for rerun, _ in pairs]
        claims = [section_of(claimed, keeps_all) for _, claimed in pairs]
        findings = [
            each
            for pair in zip(reruns, claims, strict=True)
            for each in trials.check_section(*pair)
        ]
        cells = pd.concat(trials.paired_cells(*pair) for pair in pairs)
        # What the trials have not used up of the tolerance is left for a page's last digit.
        shifts = (cells["mean"] - cells.mean_claimed).abs() / cells["mean"].abs().clip(lower=1)
        slack = max(TOLERANCE - shifts.max(), 0)
        pages = Pages(claims).texts
        papers = [Paper.model_validate(each) for each in papers_of(claims, "the rerun")]
        of_pages = [
            *check_pages(package.export, pages, slack),
            *check_published(package.papers, papers, pairs[0][0].digits, slack),
        ]
        if not package.has_trials and _may_have_tipped(package, papers, reruns):
            of_pages = [each._replace(kind=UNCHECKED) for each in of_pages]
        n_tables = sum(is_checked(name) and name.startswith("tables/") for name in pages)
        facts = [*_facts(package, cells, pairs), _SCOPE.format(pages=counted(n_tables, "table"))]
        return cls([*findings, *of_pages], facts, causes)

    @property
    def passed(self) -> bool:
        return all(each.kind == ROUNDING for each in self.findings)

    @property
    def summary(self) -> str:
        if self.passed:
            return "Verified: the rerun bears out every figure that was checked."
        counts = (
            f"{count:,} {kind}"
            for kind in (FAILED, UNCHECKED)
            if (count := sum(each.kind == kind for each in self.findings))
        )
        return f"Not verified: {listing(counts)}."

    def blocks(self, most: int | None = None) -> Iterator[Block]:
        """`most` is how many findings of each kind to show."""
        yield Heading("The verdict")
        yield Points([self.summary, *self.facts])
        for kind in (FAILED, UNCHECKED, ROUNDING):
            if found := [f"{f.place}: {f.text}." for f in self.findings if f.kind == kind]:
                yield Heading(kind.capitalize(), level=2)
                yield Points(found[:most])
                if most and found[most:]:
                    yield Paragraph(f"And {len(found) - most:,} more. --output FILE has them all.")
                if kind == FAILED and self.causes:
                    yield Paragraph(" ".join(["This may be the cause.", *self.causes]))


def _pair(package: Received, number: int, rerun: Analysis) -> tuple[Analysis, Analysis]:
    """Without the authors' trials, the pages are held to the rerun itself."""
    rerun = replace(rerun, is_of_old_package=package.description.version <= 2)
    if not package.has_trials:
        return rerun, rerun
    theirs = package.trials[package.trials.part == number]
    return trials.rerun_and_claimed(rerun, theirs)


def _may_have_tipped(package: Received, ours: list[Paper], reruns: list[Section]) -> bool:
    """Whether the claims differ, and some p-value is near enough to the level to be tipped."""
    if [paper.claims for paper in package.papers] == [paper.claims for paper in ours]:
        return False
    tested = [each for section in reruns for each in (section.main, section.ablation) if each]
    return any(may_tip(p, each.testing.alpha) for each in tested for p in each.cells.p_value)


def _facts(
    package: Received, cells: pd.DataFrame, pairs: list[tuple[Analysis, Analysis]]
) -> Iterator[str]:
    refitted = cells[~cells.is_recorded]
    text = f"Of {counted(len(cells), 'cell')}, the rerun fitted {len(refitted):,}"
    if records := dict.fromkeys(name for rerun, _ in pairs for name in rerun.comparison.records):
        text += (
            f", and only took {len(cells) - len(refitted):,} from the record "
            f"{listing(records)}. --refit fits those too"
        )
    yield f"{text}."
    methods = (each for rerun, _ in pairs for each in rerun.comparison.methods.items())
    if imported := dict.fromkeys(name for name, method in methods if method.is_imported):
        yield f"For {listing(imported)}, that means scoring outputs that were made elsewhere."
    if package.has_trials and len(refitted):
        largest = (refitted["mean"] - refitted.mean_claimed).abs().max()
        yield (
            f"No refitted mean is further from the authors' than {largest:.2g}. The tolerance is "
            f"{TOLERANCE}, or on a small data set one example's worth, up to 0.01."
        )
    if package.description.insdif != __version__:
        yield (
            f"The pages are from insdif {package.description.insdif}, and this is {__version__}, "
            "which may word them otherwise."
        )
