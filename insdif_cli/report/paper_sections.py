"""The sections of a report that set our results beside the paper's."""

from collections import Counter
from collections.abc import Iterator

from insdif_cli.errors import counted, listing
from insdif_cli.metrics import METRICS
from insdif_cli.report.document import Block, Heading, Paragraph, Table
from insdif_cli.report.tables import mean_and_std
from insdif_cli.report.verdicts import CellVerdict, ClaimVerdict, Verdicts


def numbers_section(verdicts: Verdicts) -> Iterator[Block]:
    yield Heading(f"Against the paper's Table {verdicts.table.number}", level=2)
    if verdicts.obstacle:
        yield Paragraph(f"No verdict: {verdicts.obstacle}.")
    if not verdicts.cells:
        return
    rows, previous = [], None
    for cell in verdicts.cells:
        flags = "†" * (cell.learner in verdicts.table.calibrated) + "!" * (
            cell.learner in verdicts.departures
        )
        rows.append(
            [
                f"{cell.learner} {flags}".strip() if cell.learner != previous else "",
                METRICS[cell.metric].title,
                mean_and_std(cell.published.mean, cell.published.std),
                mean_and_std(cell.ours.mean, cell.ours.std) if cell.ours else "not run",
                f"{cell.published.tolerance:.3f}",
                _verdict_text(cell),
            ]
        )
        previous = cell.learner
    header = ["Learner", "Metric", "Published", "Ours", "Tol.", "Verdict"]
    yield Table.of_text(header, rows, can_wrap=False)
    if not verdicts.obstacle:
        yield Paragraph(f"{tally_of_cells(verdicts)} Reproduced is within the tolerance (Tol.).")
    calibrated = ", ".join(f"{name}'s {what}" for name, what in verdicts.table.calibrated.items())
    yield Paragraph(
        f"† Rests on a calibrated setting, which the paper omits and we chose by its fit to these "
        f"tables ({calibrated}). Agreement there is weaker evidence. cnmf is a reconstruction."
    )
    for learner, settings in verdicts.departures.items():
        yield Paragraph(
            f"! {verdicts.columns[learner]} does not have the paper's settings: {settings}."
        )
    gaps = {
        (c.learner, c.known_gap) for c in verdicts.cells if c.known_gap and c.verdict == "worse"
    }
    for learner, reason in sorted(gaps):
        yield Paragraph(f"Known gap, {learner}: {reason}")


def claims_section(verdicts: Verdicts) -> Iterator[Block]:
    if not verdicts.claims:
        return
    yield Heading("The paper's claims", level=2)
    for learner in dict.fromkeys(each.claim.learner for each in verdicts.claims):
        own = {
            (c.claim.metric, c.claim.rival): c
            for c in verdicts.claims
            if c.claim.learner == learner
        }
        rivals = [name for name in verdicts.columns if any(rival == name for _, rival in own)]
        rows = [
            [metric.title, *(_claim_text(own.get((name, rival))) for rival in rivals)]
            for name, metric in METRICS.items()
        ]
        yield Table.of_text([f"{learner} against", *rivals], rows)
    yield Paragraph(
        f"Each cell is what the paper says, then our verdict. {tally_of_claims(verdicts)}"
    )
    yield from map(Paragraph, reversals(verdicts))


def tally_of_cells(verdicts: Verdicts) -> str:
    counts = Counter[str](cell.verdict or "not run" for cell in verdicts.cells)
    kinds = ["reproduced", "better", "worse"] + ["not run"] * bool(counts["not run"])
    tally = listing(f"{counts[kind]} {kind}" for kind in kinds)
    return f"Of {len(verdicts.cells)} published cells: {tally}."


def tally_of_claims(verdicts: Verdicts) -> str:
    counts = Counter(each.verdict for each in verdicts.claims)
    untested = len(verdicts.table.claims) - len(verdicts.claims)
    return (
        f"Of {counted(len(verdicts.table.claims), 'claim')}: {counts['holds']} hold, "
        f"{counts['not significant']} not significant, {counts['reversed']} reversed"
        f"{f', {untested} not run' * bool(untested)}."
    )


def reversals(verdicts: Verdicts) -> Iterator[str]:
    beaten: dict[tuple[str, str], list[str]] = {}
    for each in verdicts.claims:
        if each.verdict == "reversed":
            learner, _, metric, rival = each.claim
            pair = (learner, rival) if each.found == "better" else (rival, learner)
            beaten.setdefault(pair, []).append(METRICS[metric].title)
    for (winner, loser), metrics in beaten.items():
        yield f"Contrary to the paper, {winner} significantly beats {loser}: {listing(metrics)}."


def _verdict_text(cell: CellVerdict) -> str:
    return "worse (gap)" if cell.verdict == "worse" and cell.known_gap else cell.verdict or ""


def _claim_text(verdict: ClaimVerdict | None) -> str:
    return f"{verdict.claim.relation.replace('_', ' ')}: {verdict.verdict}" if verdict else ""
