"""An audit's text and tables: what is fragile first, and then everything."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import pandas as pd

from insdif_cli.analysis.evidence import CELL_VERDICTS, CLAIM_VERDICTS, HEADLINE, READING, Evidence
from insdif_cli.analysis.verdicts import ROUNDING
from insdif_cli.document.blocks import Block, Cell, Folded, Heading, Paragraph, Picture, Table
from insdif_cli.errors import counted, listing
from insdif_cli.metrics.definition import metric_named

_SCREEN_ROWS = 9
_VERBS = {"better": "beats", "worse": "loses to", "level": "ties", "not_worse": "keeps up with"}
_TONES = {"reversed": "bad", "outside": "bad", "unsupported": "weak", "fragile": "weak"}
_TONES |= {"within_range": "weak"}


def screen(evidence: Evidence) -> Iterator[Block]:
    weak = _weak_claims(evidence)
    yield Paragraph(f"{tally_of_claims(evidence)} {_extent(evidence)}")
    if len(weak):
        yield claims_table(weak[:_SCREEN_ROWS])
    if len(weak) > _SCREEN_ROWS:
        yield Paragraph(f"Not robust either: {counted(len(weak) - _SCREEN_ROWS, 'more claim')}.")
    if tally := tally_of_cells(evidence):
        yield Paragraph(" ".join([tally, *_outside(evidence.cells)]))


def everything(evidence: Evidence, gaps: list[str], with_pictures: bool) -> Iterator[Block]:
    yield Heading("Claims")
    yield Paragraph(f"{tally_of_claims(evidence)} {_extent(evidence)}")
    if len(weak := _weak_claims(evidence)):
        yield claims_table(weak)
    if len(claims := evidence.claims):
        yield Paragraph(
            "A claim is robust if it holds in every run, fragile if in some, unsupported if in "
            "none, and reversed if any run finds the contrary significant. Seeds and Readings "
            "count the runs in which it holds. A verdict is by seeds if they alone give it."
        )
    if len(robust := claims[claims.verdict == "robust"]):
        yield Folded("The robust claims", [claims_table(robust)])

    yield Heading("Cells")
    if tally := tally_of_cells(evidence):
        yield Paragraph(" ".join([tally, *_outside(evidence.cells)]))
        yield Paragraph(
            "A cell is reproduced if every run is within the tolerance. It is within range if the "
            "span of the runs, with the tolerance, covers the published figure. That only says "
            "that the paper's text does not settle it, and does not count as reproduced."
        )
        yield from map(Paragraph, gaps)
    has_readings = bool((evidence.figures.kind == READING).any())
    for name, cells in evidence.cells.groupby("dataset", sort=False):
        yield Heading(name, level=2)
        if with_pictures:
            yield _picture(name, evidence.figures[evidence.figures.dataset == name])
        yield Folded(f"The cells of {name}", [_cells_table(cells, has_readings)])

    yield Heading("Runs")
    yield Folded("Every run", [_runs_table(evidence)])


def tally_of_claims(evidence: Evidence) -> str:
    if evidence.claims.empty:
        return "There is no claim that can be tested."
    return f"Of {counted(len(evidence.claims), 'claim')}: {_kinds_of(evidence.claims)}."


def tally_of_cells(evidence: Evidence) -> str | None:
    cells = evidence.cells.dropna(subset="verdict")
    if cells.empty:
        return None
    reproduced, within, outside = (int((cells.verdict == kind).sum()) for kind in CELL_VERDICTS)
    return (
        f"Of {counted(len(cells), 'published cell')}: {reproduced} reproduced in every run, "
        f"{within} only within the range of the runs, {outside} outside it. The headline run "
        f"reproduces {(~cells.is_miss).sum()}."
    )


def claims_table(claims: pd.DataFrame) -> Table:
    has_readings = bool((claims.runs > claims.seeds).any())
    rows = []
    for claim in claims.itertuples():
        n_readings = claim.runs - claim.seeds
        readings = f"{claim.holds - claim.holding_seeds}/{n_readings}" if n_readings else ""
        texts = [
            f"{claim.dataset}: {claim.method} {_VERBS[claim.relation]} {claim.against}",
            metric_named(claim.metric).title,
            f"{claim.holding_seeds}/{claim.seeds}",
            *([readings] if has_readings else []),
        ]
        rows.append([*map(Cell, texts), _verdict_of(claim, has_readings)])
    header = ["Claim", "Metric", "Seeds", *(["Readings"] if has_readings else []), "Verdict"]
    return Table(header, rows, can_wrap=False, n_names=2)


def _weak_claims(evidence: Evidence) -> pd.DataFrame:
    """The reversed come first, and then those that the fewest seeds support."""
    weak = evidence.claims[evidence.claims.verdict != "robust"]
    keys = weak.assign(
        is_not_reversed=weak.verdict != "reversed",
        of_seeds=weak.holding_seeds / weak.seeds,
        of_runs=weak.holds / weak.runs,
    )
    return keys.sort_values(["is_not_reversed", "of_seeds", "of_runs"], kind="stable")


def _extent(evidence: Evidence) -> str:
    runs = evidence.figures.drop_duplicates("run")
    n_readings = int((runs.kind == READING).sum())
    seeds = counted(len(runs) - n_readings, "seed")
    if not n_readings:
        return f"That is over {seeds}."
    text = f"That is over {seeds} and {counted(n_readings, 'reading')}."
    if evidence.claims.empty:
        return text
    return f"{text} The seeds alone give {_kinds_of(evidence.of_seeds.claims)}."


def _kinds_of(claims: pd.DataFrame) -> str:
    counts = Counter(claims.verdict)
    return listing(f"{counts[kind]} {kind}" for kind in CLAIM_VERDICTS)


def _outside(cells: pd.DataFrame) -> Iterator[str]:
    outside = cells[cells.verdict == "outside"].groupby("method", sort=False).dataset
    places = [f"{method} in {len(sets)} ({listing(sets.unique(), 2)})" for method, sets in outside]
    if places:
        yield f"Outside, and so unexplained by any run: {listing(places, 5)}."


def _verdict_of(row: Any, has_readings: bool) -> Cell:
    """What holds in every run has nothing that decides it."""
    text = (row.verdict or "").replace("_", " ")
    if has_readings and row.verdict in _TONES:
        text += f", by {row.decided_by}"
    return Cell(text, tone=_TONES.get(row.verdict))


def _cells_table(cells: pd.DataFrame, has_readings: bool) -> Table:
    is_published = bool(cells.published.notna().any())
    numbers = [*(["published"] if is_published else []), "headline", "low", "high"]
    rows = []
    for cell in cells.itertuples():
        figures = (f"{getattr(cell, name):.3f}" for name in numbers)
        row = [*map(Cell, (cell.method, metric_named(cell.metric).title, *figures))]
        if is_published:
            row.append(_verdict_of(cell, has_readings))
        rows.append(row)
    header = ["Method", "Metric", *map(str.capitalize, numbers)]
    return Table(header + (["Verdict"] if is_published else []), rows, n_names=2)


def _runs_table(evidence: Evidence) -> Table:
    """A reading counts only its own method's cells and claims."""
    rows = []
    for name, figures in evidence.figures.groupby("run", sort=False):
        judged = figures.dropna(subset="tolerance")
        is_near = (judged.value - judged.published).abs() <= judged.tolerance + ROUNDING
        outcomes = evidence.outcomes.outcome[evidence.outcomes.run == name]
        rows.append(
            [
                f"{name} (the headline)" if (figures.kind == HEADLINE).any() else name,
                f"{is_near.sum()}/{len(judged)}" if len(judged) else "",
                f"{(outcomes == 'holds').sum()}/{len(outcomes)}" if len(outcomes) else "",
            ]
        )
    return Table.of_text(["Run", "Cells reproduced", "Claims that hold"], rows, can_wrap=False)


def _picture(dataset: str, figures: pd.DataFrame) -> Picture:
    caption = "Each blue dot is a seed, and the ring is the headline run."
    if (figures.kind == READING).any():
        caption += " Each orange tick is a reading."
    if figures.published.notna().any():
        caption += " The black line is the published figure, and the grey band its tolerance."
    draw = import_module("insdif_cli.audits.figure").draw  # matplotlib is slow to import
    return Picture(f"The spread of each cell: {dataset}", caption, partial(draw, figures))
