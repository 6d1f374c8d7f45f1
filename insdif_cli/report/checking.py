"""`--check`, which fails where a report falls short of a paper."""

from collections.abc import Iterator

import pandas as pd

from insdif_cli.analysis.comparison import Comparison
from insdif_cli.analysis.verdicts import Verdicts, regressions
from insdif_cli.errors import InputError, InsdifError, counted, listing
from insdif_cli.report.contents import Contents


def check(contents: Contents) -> list[str]:
    """Raise if a cell is worse than the paper's. Otherwise say what was checked."""
    found = [(part.analysis.comparison, each) for part in contents.parts for each in part.verdicts]
    judged = [(comparison, each) for comparison, each in found if each.columns]
    for comparison, each in judged or found:
        if each.obstacle:
            raise InputError(f"--check cannot judge {comparison.name}: {each.obstacle}.")
    present = {each.table for _, each in judged}
    if absent := [t.title for t in contents.published if t.paper.strict and t not in present]:
        raise InsdifError(f"--check failed: there are no results for {listing(absent)}.")
    if not any(each.cells.verdict.count() for _, each in judged):
        raise InputError(
            "--check has nothing to check: no run here has a `paper_table`, and no --published "
            "file gives a `tolerance` for its figures."
        )
    if failures := [failure for _, each in judged for failure in regressions(each)]:
        is_strict = any(each.table.paper.strict for _, each in judged)
        heading = f"--check failed in {counted(len(failures), 'place' if is_strict else 'cell')}:"
        raise InsdifError("\n  ".join([heading, *failures]))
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
