"""Our results held against each of the paper's numbers and claims."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from insdif_cli.errors import listing
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.folder import RECORD
from insdif_cli.experiment.storage.manifest import DatasetRecord
from insdif_cli.experiment.storage.run import read_run
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.comparison import Comparison, identities
from insdif_cli.report.paper.published import PaperTable, paper_tables
from insdif_cli.report.significance import Testing

_ROUNDING = 1e-12
_OPPOSITE = {"better": "worse", "worse": "better", "level": "level"}


class Verdicts(NamedTuple):
    table: PaperTable
    obstacle: str | None  # why no verdict can be given
    dataset: str  # that of the cells judged
    columns: dict[str, str]  # the column that stands for each of the paper's learners
    methods: dict[str, Method]  # and its method
    cells: pd.DataFrame  # the table's figures, with mean, std, verdict and departures
    claims: pd.DataFrame  # those that could be tested, with found, p_value and verdict


def verdicts_of(comparison: Comparison, testing: Testing) -> list[Verdicts]:
    """Judge each table that one of the runs names, on that run's data sets."""
    found = {}
    for run in comparison.runs:
        if (table := paper_tables().get(run.manifest.config.paper_table or "")) is not None:
            names = (comparison.names[each] for each in identities(run).values())
            narrowed = comparison.only(
                [n for n in names if n in comparison.datasets], [*comparison.methods]
            )
            if narrowed.datasets and table.name not in found:
                found[table.name] = _judge(replace(narrowed, metrics=table.metrics), table, testing)
    return list(found.values())


def testing_for(comparison: Comparison, testing: Testing) -> Testing:
    """The Yahoo sets are alike, so across those the default is the paper's own t-test."""
    datasets = list(comparison.datasets.values())
    is_papers = any(not obstacle_to(datasets, table) for table in paper_tables().values())
    return replace(testing, test=testing.within) if is_papers else testing


def obstacle_to(datasets: list[DatasetRecord], table: PaperTable) -> str | None:
    """Say how the data or the protocol differs from the paper's, if it does."""
    ours = {data.fingerprint: data.name for data in datasets}
    for data in datasets:
        if data.evaluation.resolved() != table.evaluation.resolved():
            return f"the paper uses a {table.evaluation}, and this is a {data.evaluation}"
    if others := [name for mark, name in ours.items() if mark not in table.fingerprints.values()]:
        return f"{listing(others, 3)} is not the paper's data"
    if absent := [name for name, mark in table.fingerprints.items() if mark not in ours]:
        return f"the paper's table also covers {listing(absent, 3)}"
    return "a data set appears twice" if len(ours) < len(datasets) else None


def regressions(verdicts: Verdicts) -> Iterator[str]:
    """Yield the cells that fail `--check`. A known gap is held to the committed record instead."""
    for cell in verdicts.cells[verdicts.cells.verdict == "worse"].itertuples():
        bar, source = cell.published_mean, "published"
        if pd.notna(cell.known_gap):
            record = read_run(RECORD / verdicts.table.name).results
            bar = record[record.learner == cell.learner][cell.metric].mean()
            source = "recorded"
        if _verdict(cell.metric, cell.mean, bar, cell.tolerance) == "worse":
            yield (
                f"Table {verdicts.table.number}, {cell.learner}, {cell.metric}: {cell.mean:.3f} "
                f"is worse than the {source} {bar:.3f} by more than {cell.tolerance:.3f}."
            )


def _judge(comparison: Comparison, table: PaperTable, testing: Testing) -> Verdicts:
    obstacle = obstacle_to(list(comparison.datasets.values()), table)
    columns, departures = _stand_ins(comparison, table)
    methods = {learner: comparison.methods[name] for learner, name in columns.items()}
    if not columns:
        obstacle = obstacle or "it has none of the paper's learners"
        return Verdicts(table, obstacle, "", {}, {}, pd.DataFrame(), pd.DataFrame())
    narrowed = comparison.only(list(comparison.datasets), list(columns.values()))
    learner_of = {name: learner for learner, name in columns.items()}
    tested = []
    for learner in [name for name in table.claims.learner.unique() if name in columns] or [
        *columns
    ][:1]:
        analysis = Analysis(narrowed, columns[learner], testing_for(narrowed, testing))
        ours = analysis.cells[analysis.cells.dataset == analysis.whole]
        ours = ours.assign(learner=ours.learner.map(learner_of))
        tested.append(
            ours.assign(rival=ours.learner, learner=learner, found=ours.outcome.map(_OPPOSITE))
        )

    cells = table.figures.merge(ours[["learner", "metric", "mean", "std"]], how="left")
    cells["departures"] = cells.learner.map(departures)
    judged = [] if obstacle else cells.dropna(subset="mean").itertuples()
    found = {c.Index: _verdict(c.metric, c.mean, c.published_mean, c.tolerance) for c in judged}
    cells["verdict"] = pd.Series(found, dtype=object)
    tests = pd.concat(tested)[["learner", "metric", "rival", "found", "p_value"]].dropna()
    claims = table.claims.merge(tests[:0] if obstacle else tests)
    claims["verdict"] = list(map(_claim_verdict, claims.relation, claims.found))
    return Verdicts(table, obstacle, analysis.whole, columns, methods, cells, claims)


def _verdict(metric: str, ours: float, bar: float, tolerance: float) -> str:
    gain = metric_named(metric).sign * (ours - bar)
    if abs(gain) <= tolerance + _ROUNDING:
        return "reproduced"
    return "better" if gain > 0 else "worse"


def _claim_verdict(relation: str, found: str) -> str:
    if found == relation or (relation == "not_worse" and found != "worse"):
        return "holds"
    return "not significant" if found == "level" else "reversed"


def _stand_ins(comparison: Comparison, table: PaperTable) -> tuple[dict[str, str], dict[str, str]]:
    """Return, for each of the paper's learners, the nearest method and how it departs."""
    columns, departures = {}, {}
    for learner, settings in table.settings.items():
        methods = comparison.methods.items()
        if candidates := {n: _departures(m, settings) for n, m in methods if m.use == learner}:
            nearest = min(candidates, key=lambda name: (len(candidates[name]), name != learner))
            columns[learner] = nearest
            if candidates[nearest]:
                departures[learner] = listing(candidates[nearest])
    return columns, departures


def _departures(method: Method, settings: dict[str, object]) -> list[str]:
    tuned = method.tune.grid if method.tune else {}
    found = [f"{name} tuned" for name in tuned]
    found += [
        f"{name}={method.params.get(name)}"
        for name, value in settings.items()
        if name not in tuned and method.params.get(name) != value
    ]
    return found if method.scale == "none" else [*found, f"scale={method.scale}"]
