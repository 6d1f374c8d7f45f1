"""What a report on the paper says before any table: the verdict, and the findings."""

from collections.abc import Iterator
from functools import cache

import pandas as pd

from insdif_cli.errors import counted, listing
from insdif_cli.experiment.storage.folder import RECORD
from insdif_cli.experiment.storage.run import read_run
from insdif_cli.metrics.definition import DEFAULT, metric_named
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.comparison import join
from insdif_cli.report.document import Block, Heading, Paragraph, Points
from insdif_cli.report.paper import sections
from insdif_cli.report.paper.published import citation
from insdif_cli.report.paper.verdicts import Verdicts
from insdif_cli.report.significance import Testing

TITLE = "Reproducing INSDIF"


def opening(verdicts: list[Verdicts], recorded: list[int]) -> Iterator[Block]:
    """`recorded` numbers the tables that were not run here."""
    yield Paragraph(f"A reproduction of {citation()}.")
    yield Heading("The verdict")
    points = [
        f"Table {v.table.number} has no verdict: {v.obstacle}." for v in verdicts if v.obstacle
    ]
    if judged := [each for each in verdicts if not each.obstacle]:
        points = [*_verdict(judged), *points]
    if recorded:
        tables = f"Table{'s' if recorded[1:] else ''} {listing(recorded)}"
        points.append(f"{tables}: from the record that ships with insdif, not run here.")
    yield Points(points)
    yield Heading("Findings")
    bags = (
        "The bags cancel. The Hausdorff distance between two of INSDIF's bags is exactly the "
        "Euclidean distance between their examples, so instance differentiation changes nothing."
    )
    yield Points([bags, _solver_finding()])


def solver_line() -> str:
    """Return the sentence that stands under each of the paper's tables."""
    yeast = _solvers().cells
    wins = ((yeast.learner == "converged") & (yeast.outcome == "better")).sum()
    return (
        "The paper's Rank-SVM is a weak baseline: a converged one does better, and beats INSDIF on "
        f"Yeast (significantly in {wins} of {len(DEFAULT)} metrics)."
    )


def _verdict(judged: list[Verdicts]) -> Iterator[str]:
    cells = pd.concat(v.cells.assign(table=v.table.name.capitalize()) for v in judged)
    claims = pd.concat(v.claims.assign(table=v.table.name.capitalize()) for v in judged)
    insdifs = cells[(cells.learner == "insdif") & cells.verdict.notna()].verdict
    of_insdif = f" INSDIF reproduces in {(insdifs == 'reproduced').sum()} of its {len(insdifs)}."
    yield sections.tally_of_cells(cells) + (of_insdif if len(insdifs) else "")
    tally = sections.tally_of_claims(claims, sum(len(v.table.claims) for v in judged))
    weak = claims[claims.verdict == "not significant"]
    which = (
        f"{c.learner} against {c.rival} in {metric_named(c.metric).title.lower()} on {c.table}"
        for c in weak.itertuples()
    )
    yield tally + (f" Not significant: {listing(which, 4)}." if len(weak) else "")
    for table, own_claims in claims.groupby("table", sort=False):
        yield from (f"{table}: {text}" for text in sections.reversals(own_claims))
    missed = cells[cells.verdict.isin(["better", "worse"])]
    for (table, learner, verdict), group in missed.groupby(["table", "learner", "verdict"]):
        first = group.iloc[0]
        why = first.known_gap if group.known_gap.notna().all() else "the cause is not known."
        if pd.notna(first.departures):
            why = f"it does not have the paper's settings ({first.departures})."
        count = counted(len(group), "cell")
        yield f"{learner} is {verdict} than published in {count} on {table}: {why}"
    if matched := list(cells[cells.calibrated.notna() & cells.verdict.notna()].learner.unique()):
        yield (
            f"Agreement is weaker evidence for {listing(matched)}: each rests on a setting that "
            "the paper omits, which we chose by its fit to these tables."
        )


def _solver_finding() -> str:
    means = _solvers().values("yeast", "average_precision").mean()
    return (
        "The published Rank-SVM rows come from a solver that stops after 50 steps, far from the "
        f"optimum. Solved to convergence, its average precision on Yeast goes from "
        f"{means['frank-wolfe']:.3f} to {means['converged']:.3f}, against INSDIF's "
        f"{means['insdif']:.3f}. To see both solvers: insdif compare solvers-yeast"
    )


@cache
def _solvers() -> Analysis:
    (comparison,) = join([read_run(RECORD / "solvers-yeast")], list(DEFAULT))
    return Analysis(comparison, "insdif", Testing())
