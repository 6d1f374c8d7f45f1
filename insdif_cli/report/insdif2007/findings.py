"""What we found about INSDIF's paper beyond the verdicts, with figures from the records."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.analysis.comparison import join
from insdif_cli.analysis.evidence import Evidence
from insdif_cli.analysis.roles import Roles
from insdif_cli.analysis.significance import Testing
from insdif_cli.analysis.verdicts import Verdicts, verdicts_on
from insdif_cli.document.blocks import Block, Heading, Points
from insdif_cli.errors import counted
from insdif_cli.experiment.editions import RECORD
from insdif_cli.experiment.storage.run import read_run
from insdif_cli.metrics.definition import DEFAULT
from insdif_cli.report.insdif2007.tables import LEARNER, paper_tables


def findings() -> Iterator[Block]:
    bags = (
        "The bags cancel. The Hausdorff distance between two of INSDIF's bags is exactly the "
        "Euclidean distance between their examples, so instance differentiation changes nothing."
    )
    means = _solvers().values("yeast", "average_precision").mean()
    solver = (
        "The published Rank-SVM rows come from a solver that stops after 50 steps, far from the "
        f"optimum. Solved to convergence, its average precision on Yeast goes from "
        f"{means['frank-wolfe']:.3f} to {means['converged']:.3f}, against INSDIF's "
        f"{means['insdif']:.3f}. To see both solvers: insdif compare solvers-yeast"
    )
    yield Heading("Findings")
    yield Points([bags, _scenes_labels(), _fragile_claims(), solver, _medoid_ratio()])


def solver_line() -> str:
    """Return the sentence that stands under each of the paper's tables."""
    yeast = _solvers().cells
    wins = ((yeast.learner == "converged") & (yeast.outcome == "better")).sum()
    return (
        "The paper's Rank-SVM is a weak baseline: a converged one does better, and beats INSDIF on "
        f"Yeast (significantly in {wins} of {len(DEFAULT)} metrics, by the corrected t-test)."
    )


@cache
def _solvers() -> Analysis:
    (comparison,) = join([read_run(RECORD / "solvers-yeast")], list(DEFAULT))
    return Analysis(comparison, Roles(LEARNER), Testing())


def recorded_audit() -> Evidence:
    return Evidence.joined([Evidence.of_record(RECORD / name) for name in paper_tables()])


def on_scene(record: str) -> Verdicts:
    """Judge Table 2 on a record, although its labels may not be the paper's."""
    table = paper_tables()["scene"]
    (comparison,) = join([read_run(RECORD / record)])
    fingerprints = {"scene": comparison.datasets[record].fingerprint}
    paper = table.paper.model_copy(update={"fingerprints": fingerprints})
    return verdicts_on(comparison, replace(table, paper=paper), paper.testing)


def _scenes_labels() -> str:
    usual = on_scene("scene")
    aligned = on_scene("scene-aligned")
    before, after = (
        each.cells.set_index(["learner", "metric"])["mean"][LEARNER, "average_precision"]
        for each in (usual, aligned)
    )
    n_changed = int((usual.claims.verdict != aligned.claims.verdict).sum())
    return (
        "Scene's labels are misaligned. Matching its rows to the public images shows that 217 of "
        "the 2,000 have another image's labels (207 of those matches are sure). Moving them back "
        f"takes INSDIF's average precision from {before:.3f} to {after:.3f}, and changes the "
        f"verdict on {counted(n_changed, 'claim')} of {len(aligned.claims)}. Table 2 stays on the "
        "usual file, which the paper's row is nearer to. To see it: insdif compare scene-aligned"
    )


def _fragile_claims() -> str:
    evidence = recorded_audit()
    claims = evidence.claims
    misses = evidence.cells[evidence.cells.is_miss]
    return (
        f"Of the {len(claims)} claims, {(claims.holding_seeds == claims.seeds).sum()} hold under "
        f"each of {claims.seeds.max()} seeds, and {(claims.verdict == 'robust').sum()} also under "
        "each reading of the omitted settings. The range of those runs covers "
        f"{(misses.verdict == 'within_range').sum()} of the {len(misses)} cells that seed 0 "
        "misses. To see them: insdif audit"
    )


def _medoid_ratio() -> str:
    (comparison,) = join([read_run(RECORD / "medoid-ratio")], list(DEFAULT))
    ratios = {name: method.swept["ratio"] for name, method in comparison.methods.items()}
    lowest = min(ratios, key=ratios.__getitem__)
    cells = Analysis(comparison, Roles(lowest), Testing()).cells
    places = []
    for dataset in comparison.datasets:
        tested = cells[(cells.dataset == dataset) & cells.p_value.notna()]
        counts = Counter(tested.outcome)
        places.append(
            f"{dataset.capitalize()} in {counts['better']} of {len(tested)} tests, and worse in "
            f"{counts['worse']}"
        )
    return (
        "The paper's footnote says that the ratio of medoids, from 20% to 80%, makes no "
        f"significant difference. By the corrected t-test, a ratio above {ratios[lowest]:.0%} is "
        f"better on {'; and on '.join(places)}. To see it: insdif compare medoid-ratio"
    )
