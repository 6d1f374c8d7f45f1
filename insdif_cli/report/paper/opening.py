"""What a report says before any table: the verdict on each paper."""

from collections.abc import Iterator

import pandas as pd

from insdif_cli.analysis.published import PublishedTable
from insdif_cli.analysis.verdicts import KINDS, Verdicts
from insdif_cli.document.blocks import Block, Heading, Paragraph, Points, Table
from insdif_cli.errors import counted, listing
from insdif_cli.report.paper import sections


def opening(
    tables: list[PublishedTable], verdicts: list[Verdicts], recorded: list[PublishedTable]
) -> Iterator[Block]:
    """`recorded` are the tables that were judged on a bundled record."""
    for citation in dict.fromkeys(table.paper.citation for table in tables):
        own = [table for table in tables if table.paper.citation == citation]
        found = [each for each in verdicts if each.table in own]
        judged = [each for each in found if not each.obstacle]
        points = [*(_points(judged) if judged else ()), *_obstacles(own, found)]
        if not all(table.paper.verified for table in own):
            points.append("The published figures could not be checked against the paper.")
        if titles := [table.title for table in own if table in recorded]:
            subject = "These results are" if len(titles) == len(found) else f"{listing(titles)}:"
            points.append(f"{subject} from the record that ships with insdif, not run here.")
        yield Paragraph(f"A reproduction of {citation.strip().rstrip('.')}.")
        yield Heading("The verdict")
        yield Points(points)
        if judged:
            yield from by_method(judged)


def by_method(judged: list[Verdicts]) -> Iterator[Block]:
    cells = _cells(judged).dropna(subset="verdict")
    rows = []
    for learner, own in cells.groupby("learner", sort=False):
        counts = [len(own), *((own.verdict == kind).sum() for kind in KINDS), own.is_equal.sum()]
        rows.append([learner, *map(str, counts)])
    if rows:
        header = ["Method", "Cells", *map(str.capitalize, KINDS), "Equal in every digit"]
        yield Table.of_text(header, rows)


def _cells(judged: list[Verdicts]) -> pd.DataFrame:
    def is_equal(each: Verdicts) -> pd.Series:
        return (each.cells["mean"] - each.cells.published_mean).abs() <= 0.5 / 10**each.table.digits

    return pd.concat(v.cells.assign(table=v.table.name, is_equal=is_equal(v)) for v in judged)


def _obstacles(tables: list[PublishedTable], verdicts: list[Verdicts]) -> Iterator[str]:
    obstacles = {each.table: each.obstacle for each in verdicts}
    titles: dict[str, list[str]] = {}
    for table in tables:
        if obstacle := obstacles.get(table, "no run here has that data"):
            titles.setdefault(obstacle, []).append(table.title)
    for obstacle, alike in titles.items():
        yield f"No verdict on {listing(alike, 4)}: {obstacle}."


def _points(judged: list[Verdicts]) -> Iterator[str]:
    cells = _cells(judged)
    yield sections.tally_of_cells(cells)
    if all(each.table.paper.strict for each in judged):
        yield from _of_a_rerun(cells)
    yield from sections.of_claims(judged)
    yield from _misses(cells[cells.verdict.isin(["better", "worse"])])
    if matched := list(cells[cells.calibrated.notna() & cells.verdict.notna()].learner.unique()):
        yield (
            f"Agreement is weaker evidence for {listing(matched)}: each rests on a setting that "
            "the paper omits, which we chose by its fit to these tables."
        )


def _of_a_rerun(cells: pd.DataFrame) -> Iterator[str]:
    """A record that is held against its own figures has reproduced nothing."""
    if n_recorded := int(cells.is_recorded.sum()):
        n_refitted = cells["mean"].count() - n_recorded
        yield f"Only {n_refitted} of them were refitted, and {n_recorded} were taken from a record."
    margins = cells.groupby("metric", sort=False).tolerance.max().dropna()
    listed = listing((f"{margin:g} in {metric}" for metric, margin in margins.items()), 30)
    yield f"The tolerance is the file's own: up to {listed}. `insdif verify` uses insdif's."


def _misses(cells: pd.DataFrame) -> Iterator[str]:
    causes = [_cause(cell.departures, cell.known_gap) for cell in cells.itertuples()]
    for (learner, cause), group in cells.assign(cause=causes).groupby(["learner", "cause"]):
        (first, count), *other = group.verdict.value_counts().items()
        rest = "".join(f" and {kind} in {number}" for kind, number in other)
        yield (
            f"{learner} is {first} than published in {counted(count, 'cell')}{rest} on "
            f"{listing(group.table.unique(), 4)}: {cause}"
        )


def _cause(departures: str | None, known_gap: str | None) -> str:
    if pd.notna(departures):
        return f"it does not have the paper's settings ({departures})."
    return str(known_gap).strip() if pd.notna(known_gap) else "the cause is not known."
