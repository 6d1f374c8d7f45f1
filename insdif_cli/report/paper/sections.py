"""The sections of a report that set our results beside the paper's."""

from collections import Counter
from collections.abc import Iterator
from importlib import import_module

import pandas as pd

from insdif_cli.errors import counted, listing
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.document import Block, Cell, Heading, Paragraph, Picture, Table
from insdif_cli.report.paper.verdicts import Verdicts
from insdif_cli.report.tables import mean_and_std

_TONES = {"worse": "bad", "reversed": "bad", "better": "good", "not significant": "weak"}


def numbers_section(verdicts: Verdicts) -> Iterator[Block]:
    yield Heading(f"Against the paper's Table {verdicts.table.number}", level=2)
    if verdicts.obstacle:
        yield Paragraph(f"No verdict: {verdicts.obstacle}.")
    if verdicts.cells.empty:
        return
    texts = dict.fromkeys(("verdict", "calibrated", "departures", "known_gap"), "")
    cells = verdicts.cells.astype(dict.fromkeys(texts, object)).fillna(texts)
    rows = []
    for cell, is_repeat in zip(cells.itertuples(), cells.learner.duplicated(), strict=True):
        flags = ("†" if cell.calibrated else "") + ("!" if cell.departures else "")
        figures = [
            "" if is_repeat else f"{cell.learner} {flags}".strip(),
            metric_named(cell.metric).title,
            mean_and_std(cell.published_mean, cell.published_std),
            "not run" if pd.isna(cell.mean) else mean_and_std(cell.mean, cell.std),
            f"{cell.tolerance:.3f}",
        ]
        gap = " (gap)" if cell.known_gap and cell.verdict in _TONES else ""
        rows.append([*map(Cell, figures), Cell(cell.verdict + gap, tone=_TONES.get(cell.verdict))])
    yield Table(["Learner", "Metric", "Published", "Ours", "Tol", "Verdict"], rows, can_wrap=False)
    if not verdicts.obstacle:
        yield Paragraph(f"{tally_of_cells(cells)} Reproduced is within the tolerance (Tol).")
    learners = list(cells.drop_duplicates("learner").itertuples())
    matched = ", ".join(f"{c.learner}'s {c.calibrated}" for c in learners if c.calibrated)
    yield Paragraph(
        f"† Rests on a setting that the paper omits, and that we matched to these tables "
        f"({matched}). Agreement there is weaker evidence."
    )
    for cell in (each for each in learners if each.departures):
        name = verdicts.columns[cell.learner]
        yield Paragraph(f"! {name} does not have the paper's settings: {cell.departures}.")
    gaps = cells[(cells.known_gap != "") & cells.verdict.isin(_TONES)].drop_duplicates("learner")
    for cell in gaps.itertuples():
        yield Paragraph(f"Known gap, {cell.learner}: {cell.known_gap}")


def pictures(verdicts: Verdicts) -> Iterator[Picture]:
    if not verdicts.obstacle:
        caption = (
            "The grey band is the published mean with its tolerance. Ours is a blue dot where "
            "it is reproduced, green (▲) where better and red (▼) where worse."
        )
        draw = import_module("insdif_cli.report.paper.figure").draw  # matplotlib is slow to import
        yield Picture("Published against reproduced", caption, lambda width: draw(verdicts, width))


def claims_section(verdicts: Verdicts) -> Iterator[Block]:
    if verdicts.claims.empty:
        return
    yield Heading("The paper's claims", level=2)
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
    yield Paragraph(f"Each cell is what the paper says, then our verdict. {tally}")
    yield from map(Paragraph, reversals(verdicts.claims))


def tally_of_cells(cells: pd.DataFrame) -> str:
    counts = Counter(cells.verdict)
    tally = [f"{counts[kind]} {kind}" for kind in ("reproduced", "better", "worse")]
    if absent := cells["mean"].isna().sum():
        tally.append(f"{absent} not run")
    return f"Of {len(cells)} published cells: {listing(tally)}."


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
