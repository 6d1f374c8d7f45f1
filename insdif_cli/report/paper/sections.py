"""The sections of a report that set our results beside the paper's."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib import import_module

import pandas as pd

from insdif_cli.analysis.significance import TEST_TITLES
from insdif_cli.analysis.verdicts import KINDS, Verdicts
from insdif_cli.document.blocks import Block, Cell, Folded, Heading, Paragraph, Picture, Table
from insdif_cli.errors import counted, listing
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.tables import mean_and_std

_TONES = {"worse": "bad", "reversed": "bad", "better": "good", "not significant": "weak"}


def sections(verdicts: list[Verdicts], with_pictures: bool) -> Iterator[Block]:
    for citation in dict.fromkeys(each.table.paper.citation for each in verdicts):
        own = [each for each in verdicts if each.table.paper.citation == citation]
        drawn: list[Block] = [p for each in own if with_pictures for p in pictures(each)]
        yield from [Folded("Published against reproduced", drawn)] if len(drawn) > 2 else drawn
        yield from numbers_section(own)
        for each in own:
            yield from claims_section(each)


def numbers_section(verdicts: list[Verdicts]) -> Iterator[Block]:
    """Yield a table for each of these, which are from one paper, and then the notes they share."""
    shown = [each for each in verdicts if each.columns]
    if len(shown) > 1 and len({metric for each in shown for metric in each.table.metrics}) == 1:
        yield Heading(f"Against the paper: {metric_named(shown[0].table.metrics[0]).title}", 2)
        cells = pd.concat(_rows(each).assign(subject=each.table.name) for each in shown)
        order = {name: at for at, name in enumerate(cells.learner.unique())}
        yield _numbers(cells.sort_values("learner", key=lambda c: c.map(order), kind="stable"))
    else:
        for each in shown:
            of = "'s" if each.table.title != each.table.name else " on"
            yield Heading(f"Against the paper{of} {each.table.title}", level=2)
            yield _numbers(_rows(each))
    for each in verdicts:
        if each.obstacle:
            yield Paragraph(f"No verdict on {each.table.title}: {each.obstacle}.")
    if judged := [each.cells for each in shown if not each.obstacle]:
        tally = tally_of_cells(pd.concat(judged))
        yield Paragraph(f"{tally} Reproduced is within the tolerance (Tol).")
    if shown:
        yield from map(Paragraph, dict.fromkeys(_notes(shown)))


def misses_section(verdicts: Verdicts) -> Iterator[Block]:
    """Yield the cells that are not reproduced, and the claims that do not hold."""
    title = verdicts.table.title
    if verdicts.obstacle:
        yield Paragraph(f"No verdict on {title}: {verdicts.obstacle}.")
        return
    cells = _rows(verdicts)
    if len(misses := cells[cells.verdict.isin(["better", "worse"])]):
        yield Heading(f"Not as in the paper's {title}", level=2)
        yield _numbers(misses.assign(calibrated="", departures="", known_gap=""))
    yield Paragraph(tally_of_cells(verdicts.cells))
    if len(verdicts.claims):
        yield from map(Paragraph, of_claims([verdicts]))


def _rows(verdicts: Verdicts) -> pd.DataFrame:
    texts = dict.fromkeys(("verdict", "calibrated", "departures", "known_gap"), "")
    cells = verdicts.cells.astype(dict.fromkeys(texts, object)).fillna(texts)
    return cells.assign(digits=max(verdicts.table.digits, 3))


def _numbers(cells: pd.DataFrame) -> Table:
    """With a column `subject`, the cells are of one metric on several data sets."""
    is_by_dataset = "subject" in cells
    rows = []
    for cell, is_repeat in zip(cells.itertuples(), cells.learner.duplicated(), strict=True):
        flags = ("†" if cell.calibrated else "") + ("!" if cell.departures else "")
        figures = [
            "" if is_repeat else f"{cell.learner} {flags}".strip(),
            cell.subject if is_by_dataset else metric_named(cell.metric).title,
            mean_and_std(cell.published_mean, cell.published_std, cell.digits),
            "not run" if pd.isna(cell.mean) else mean_and_std(cell.mean, cell.std, cell.digits),
            "none" if pd.isna(cell.tolerance) else f"{cell.tolerance:.{cell.digits}f}",
        ]
        gap = " (gap)" if cell.known_gap and cell.verdict in _TONES else ""
        rows.append([*map(Cell, figures), Cell(cell.verdict + gap, tone=_TONES.get(cell.verdict))])
    subject = "Data set" if is_by_dataset else "Metric"
    return Table(["Method", subject, "Published", "Ours", "Tol", "Verdict"], rows, can_wrap=False)


def _notes(verdicts: list[Verdicts]) -> Iterator[str]:
    cells = pd.concat(map(_rows, verdicts))
    learners = cells[cells.calibrated != ""].drop_duplicates("learner").itertuples()
    if matched := ", ".join(f"{cell.learner}'s {cell.calibrated}" for cell in learners):
        yield (
            f"† Rests on a setting that the paper omits, and that we matched to these tables "
            f"({matched}). Agreement there is weaker evidence."
        )
    for each in verdicts:
        for learner, name in each.columns.items():
            if name != learner:
                yield f"The paper's {learner} is {name} here."
        for cell in each.cells.dropna(subset="departures").itertuples():
            name = each.columns[cell.learner]
            yield f"! {name} does not have the paper's settings: {cell.departures}."
    for cell in cells[(cells.known_gap != "") & cells.verdict.isin(_TONES)].itertuples():
        yield f"Known gap, {cell.learner}: {cell.known_gap.strip()}"


def pictures(verdicts: Verdicts) -> Iterator[Picture]:
    if not verdicts.obstacle:
        caption = (
            "The grey band is the published mean with its tolerance. Ours is a blue dot where "
            "it is reproduced, green (▲) where better and red (▼) where worse."
        )
        draw = import_module("insdif_cli.report.paper.figure").draw  # matplotlib is slow to import
        where = f": {verdicts.table.name}" if len(verdicts.table.paper.results) > 1 else ""
        yield Picture(f"Published against reproduced{where}", caption, partial(draw, verdicts))


def claims_section(verdicts: Verdicts) -> Iterator[Block]:
    if verdicts.claims.empty:
        return
    where = f" on {verdicts.table.name}" if len(verdicts.table.paper.results) > 1 else ""
    yield Heading(f"The paper's claims{where}", level=2)
    for learner, claims in verdicts.claims.groupby("learner", sort=False):
        entries = {
            (c.metric, c.rival): Cell(
                f"{c.relation.replace('_', ' ')}: {c.verdict}", tone=_TONES.get(c.verdict)
            )
            for c in claims.itertuples()
        }
        rivals = [name for name in verdicts.columns if name in {*claims.rival}]
        rows = [
            [Cell(metric_named(m).title), *(entries.get((m, r), Cell("")) for r in rivals)]
            for m in verdicts.table.metrics
        ]
        yield Table([f"{learner} against", *rivals], rows)
    tally = tally_of_claims(verdicts.claims, len(verdicts.table.claims))
    test = TEST_TITLES[verdicts.test]
    yield Paragraph(f"Each cell is what the paper says, then our verdict by the {test}. {tally}")
    yield from map(Paragraph, reversals(verdicts.claims))


def tally_of_cells(cells: pd.DataFrame) -> str:
    counts = Counter(cells.verdict)
    tally = [f"{counts[kind]} {kind}" for kind in KINDS]
    if absent := cells["mean"].isna().sum():
        tally.append(f"{absent} not run")
    if unjudged := (cells["mean"].notna() & cells.tolerance.isna()).sum():
        tally.append(f"{unjudged} with no tolerance in the file")
    return f"Of {counted(len(cells), 'published cell')}: {listing(tally)}."


def of_claims(judged: list[Verdicts]) -> Iterator[str]:
    """Count the claims, and name those that do not hold."""
    if not (total := sum(len(each.table.claims) for each in judged)):
        return
    claims = pd.concat(each.claims.assign(table=each.table.name) for each in judged)
    weak = [
        f"{c.learner} against {c.rival} in {metric_named(c.metric).title.lower()} on {c.table}"
        for c in claims[claims.verdict == "not significant"].itertuples()
    ]
    tally = tally_of_claims(claims, total)
    yield tally + (f" Not significant: {listing(weak, 4)}." if weak else "")
    for table, own in claims.groupby("table", sort=False):
        yield from (f"{table}: {text}" for text in reversals(own))


def tally_of_claims(claims: pd.DataFrame, total: int) -> str:
    counts = Counter(claims.verdict)
    untested = f", {total - len(claims)} not run" if total > len(claims) else ""
    return (
        f"Of {counted(total, 'claim')}: {counts['holds']} hold, "
        f"{counts['not significant']} not significant, {counts['reversed']} reversed{untested}."
    )


def reversals(claims: pd.DataFrame) -> Iterator[str]:
    reversed_ = claims[claims.verdict == "reversed"].groupby(["learner", "rival", "found"])
    for (learner, rival, found), metrics in reversed_.metric:
        winner, loser = (learner, rival) if found == "better" else (rival, learner)
        titles = listing(metric_named(metric).title for metric in metrics)
        yield f"Contrary to the paper, {winner} significantly beats {loser}: {titles}."
