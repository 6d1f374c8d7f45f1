"""`--check`, which fails where a report falls short of a paper."""

from collections.abc import Iterator

import pandas as pd

from insdif_cli.analysis.comparison import Comparison
from insdif_cli.analysis.verdicts import Verdicts, regressions
from insdif_cli.errors import InputError, InsdifError, counted, listing
from insdif_cli.report.report import Report


class CheckError(InsdifError):
    """A cell is worse than the paper's. The command still shows the report."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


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
