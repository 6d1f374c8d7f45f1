"""Our results held against each of the paper's numbers and claims."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from insdif_cli.errors import listing
from insdif_cli.experiment.record import LearnerRecord, read_run
from insdif_cli.files import bundled
from insdif_cli.metrics import METRICS
from insdif_cli.report.comparison import Comparison, merge
from insdif_cli.report.published import Claim, Figure, PaperTable
from insdif_cli.report.significance import Outcome, Testing
from insdif_cli.report.summary import Cell, summarise

Verdict = Literal["reproduced", "better", "worse"]
RECORD = bundled("results/reference")
_ROUNDING = 1e-12
_OPPOSITE: dict[Outcome, Outcome] = {"better": "worse", "worse": "better", "level": "level"}


class CellVerdict(NamedTuple):
    learner: str
    metric: str
    published: Figure
    ours: Cell | None  # None where the learner was not run
    verdict: Verdict | None
    known_gap: str | None


class ClaimVerdict(NamedTuple):
    claim: Claim
    found: Outcome  # of the claim's learner against its rival
    p_value: float
    verdict: Literal["holds", "not significant", "reversed"]


@dataclass(frozen=True)
class Verdicts:
    table: PaperTable
    obstacle: str | None  # why no verdict can be given
    columns: dict[str, str]  # the column that stands for each of the paper's learners
    departures: dict[str, str]  # by learner: settings that are not the paper's
    cells: list[CellVerdict]
    claims: list[ClaimVerdict]


def judge(comparison: Comparison, table: PaperTable, testing: Testing) -> Verdicts:
    obstacle = obstacle_to(comparison, table)
    columns, departures = _stand_ins(comparison, table)
    if not columns:
        return Verdicts(table, obstacle or "it has none of the paper's learners", {}, {}, [], [])
    papers_own = replace(comparison, columns={k: comparison.columns[v] for k, v in columns.items()})
    # By reference learner, metric and learner.
    results = {
        (reference, *key): cell
        for reference in columns
        for key, cell in summarise(papers_own, reference, testing).cells.items()
    }

    cells = []
    for (learner, metric), figure in table.figures.items():
        ours, verdict = results.get((learner, metric, learner)), None
        if ours and not obstacle:
            verdict = _verdict(metric, ours.mean, figure.mean, figure.tolerance)
        gap = table.known_gaps.get((learner, metric))
        cells.append(CellVerdict(learner, metric, figure, ours, verdict, gap))
    claims = []
    for claim in [] if obstacle else table.claims:
        rival = results.get((claim.learner, claim.metric, claim.rival))
        if rival and rival.outcome and rival.p_value is not None:
            claims.append(_claim_verdict(claim, _OPPOSITE[rival.outcome], rival.p_value))
    return Verdicts(table, obstacle, columns, departures, cells, claims)


def obstacle_to(comparison: Comparison, table: PaperTable) -> str | None:
    """How the data or the protocol differs from the paper's, if it does."""
    ours = {data.fingerprint: data.name for data in comparison.datasets}
    if comparison.evaluation.resolved() != table.evaluation.resolved():
        return f"the paper uses a {table.evaluation}, and this is a {comparison.evaluation}"
    if others := [name for mark, name in ours.items() if mark not in table.fingerprints.values()]:
        return f"{listing(others, 3)} is not the paper's data"
    if absent := [name for name, mark in table.fingerprints.items() if mark not in ours]:
        return f"the paper's table also covers {listing(absent, 3)}"
    if len(ours) < len(comparison.datasets):
        return "a data set appears twice"
    return None


def regressions(verdicts: Verdicts) -> list[str]:
    """The cells that fail `--check`. A known gap is held to the committed record instead."""
    failures = []
    for cell in verdicts.cells:
        if cell.verdict != "worse" or not cell.ours:
            continue
        bar, source = cell.published.mean, "published"
        if cell.known_gap:
            bar, source = _recorded_mean(verdicts.table.name, cell.learner, cell.metric), "recorded"
        if _verdict(cell.metric, cell.ours.mean, bar, cell.published.tolerance) == "worse":
            failures.append(
                f"Table {verdicts.table.number}, {cell.learner}, {cell.metric}: "
                f"{cell.ours.mean:.3f} is worse than the {source} {bar:.3f} "
                f"by more than {cell.published.tolerance:.3f}."
            )
    return failures


def _recorded_mean(table: str, learner: str, metric: str) -> float:
    return float(merge([read_run(RECORD / table)])[0].columns[learner].values(metric).mean())


def _verdict(metric: str, ours: float, bar: float, tolerance: float) -> Verdict:
    gain = METRICS[metric].sign * (ours - bar)
    if abs(gain) <= tolerance + _ROUNDING:
        return "reproduced"
    return "better" if gain > 0 else "worse"


def _claim_verdict(claim: Claim, found: Outcome, p_value: float) -> ClaimVerdict:
    if found == claim.relation or (claim.relation == "not_worse" and found != "worse"):
        return ClaimVerdict(claim, found, p_value, "holds")
    return ClaimVerdict(
        claim, found, p_value, "not significant" if found == "level" else "reversed"
    )


def _stand_ins(comparison: Comparison, table: PaperTable) -> tuple[dict[str, str], dict[str, str]]:
    """For each of the paper's learners, the column nearest to it, and how that one departs."""
    columns, departures = {}, {}
    for learner in table.settings:
        candidates = {
            name: _departures(column.record, table)
            for name, column in comparison.columns.items()
            if column.record.use == learner
        }
        if candidates:
            nearest = min(candidates, key=lambda name: (len(candidates[name]), name != learner))
            columns[learner] = nearest
            if candidates[nearest]:
                departures[learner] = listing(candidates[nearest])
    return columns, departures


def _departures(record: LearnerRecord, table: PaperTable) -> list[str]:
    tuned = record.tune["grid"] if record.tune else {}
    found = [f"{name} tuned" for name in tuned]
    found += [
        f"{name}={record.params.get(name)}"
        for name, value in table.settings[record.use].items()
        if name not in tuned and record.params.get(name) != value
    ]
    return found + [f"scale={record.scale}"] * (record.scale != "none")
