"""Our results held against each of a paper's figures and claims."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.analysis.comparison import Comparison
from insdif_cli.analysis.published import PublishedTable
from insdif_cli.analysis.roles import Roles
from insdif_cli.analysis.significance import Testing
from insdif_cli.analysis.tolerance import deviation_margin, may_tip
from insdif_cli.errors import counted, listing
from insdif_cli.experiment.editions import RECORD
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.manifest import DatasetFacts
from insdif_cli.experiment.storage.run import read_run
from insdif_cli.experiment.studies.change import STUDIES
from insdif_cli.metrics.definition import metric_named

KINDS = ("reproduced", "better", "worse")
ROUNDING = 1e-12
_LEVEL = re.compile(rf"\(({'|'.join(STUDIES)})=[^()]+\)$")
OPPOSITE = {"better": "worse", "worse": "better", "level": "level"}


class Verdicts(NamedTuple):
    table: PublishedTable
    obstacle: str | None  # why no verdict can be given
    datasets: list[str]  # those that were judged, by their names here
    columns: dict[str, str]  # the name here of each of the paper's methods that was run
    methods: dict[str, Method]  # and that method
    cells: pd.DataFrame  # the table's figures, with mean, std, verdict and departures
    claims: pd.DataFrame  # those that could be tested, with found, p_value and verdict
    testing: Testing = Testing()
    test: str = ""  # of those claims


def datasets_for(table: PublishedTable, sets: dict[str, DatasetFacts]) -> list[str]:
    """Return the data sets that the table is about, known by fingerprint or else by name."""
    found = []
    for wanted in table.datasets:
        fingerprint = table.paper.fingerprints.get(wanted)
        alike = []
        for name, data in sets.items():
            is_the_data = wanted in (name, data.source) or data.fingerprint == fingerprint
            # A study's level is known only by its name, such as emotions(missing_labels=0.3).
            is_a_level = data.study or _LEVEL.search(wanted)
            if name == wanted or (is_the_data and not is_a_level):
                alike.append(name)
        alike.sort(key=lambda name: (bool(_other_protocol(sets[name], table)), name != wanted))
        found += alike[:1]
    return found


def obstacle_to(datasets: list[DatasetFacts], table: PublishedTable) -> str | None:
    """Say how the data or the protocol differs from the paper's, as far as its file tells."""
    for data in datasets:
        if difference := _other_protocol(data, table):
            return difference
    fingerprints = {name: table.paper.fingerprints.get(name) for name in table.datasets}

    def is_the_papers(data: DatasetFacts, name: str) -> bool:
        known = fingerprints[name]
        return data.fingerprint == known if known else name in (data.name, data.source)

    if others := [d.name for d in datasets if not any(is_the_papers(d, n) for n in fingerprints)]:
        return f"{listing(others, 3)} is not the paper's data"
    if absent := [n for n in fingerprints if not any(is_the_papers(d, n) for d in datasets)]:
        return f"the paper's table also covers {listing(absent, 3)}"
    return "a data set appears twice" if len(fingerprints) < len(datasets) else None


def _other_protocol(data: DatasetFacts, table: PublishedTable) -> str | None:
    ours = data.evaluation
    theirs = table.paper.evaluation
    if not theirs or str(ours) == str(theirs) or ours.kind == theirs.kind == "train-test":
        return None
    return f"the paper uses a {theirs}, and this is a {ours}"


def regressions(verdicts: Verdicts) -> Iterator[str]:
    """Yield the cells that fail `--check`. A known gap is held to the file's record instead."""
    table = verdicts.table
    if table.paper.strict:
        yield from _departures_from(verdicts)
        return
    for cell in verdicts.cells[verdicts.cells.verdict == "worse"].itertuples():
        bar = cell.published_mean
        source = "published"
        if pd.notna(cell.known_gap):
            if not table.paper.record:
                continue
            record = read_run(RECORD / table.paper.record).results
            record = record[record.dataset.isin(table.datasets) & (record.learner == cell.learner)]
            bar = record[cell.metric].mean()
            source = "recorded"
        if _verdict(cell.metric, cell.mean, bar, cell.tolerance) == "worse":
            mean, bar, margin = (
                f"{each:.{max(table.digits, 3)}f}" for each in (cell.mean, bar, cell.tolerance)
            )
            yield (
                f"{table.title}, {cell.learner}, {cell.metric}: {mean} is worse than the {source} "
                f"{bar} by more than {margin}."
            )


def _departures_from(verdicts: Verdicts) -> Iterator[str]:
    """A rerun that does better has not reproduced a figure either."""
    title = verdicts.table.title
    digits = max(verdicts.table.digits, 3)
    for cell in verdicts.cells[verdicts.cells.verdict != "reproduced"].itertuples():
        ours = "no value" if pd.isna(cell.mean) else f"{cell.mean:.{digits}f}"
        yield (
            f"{title}, {cell.learner}, {cell.metric}: {ours}, where the published figure is "
            f"{cell.published_mean:.{digits}f} within {cell.tolerance:g}."
        )
    rounding = 0.5 / 10**verdicts.table.digits
    for cell in verdicts.cells.dropna(subset=["std", "published_std", "tolerance"]).itertuples():
        shift = max(abs(cell.mean - cell.published_mean) - rounding, 0)
        margin = deviation_margin(cell.std, shift, cell.tolerance, int(cell.n)) + rounding
        if cell.verdict == "reproduced" and abs(cell.std - cell.published_std) > margin + ROUNDING:
            yield (
                f"{title}, {cell.learner}, {cell.metric}: a deviation of {cell.std:.{digits}f}, "
                f"where the published one is {cell.published_std:.{digits}f}."
            )
    for claim in verdicts.claims[verdicts.claims.verdict != "holds"].itertuples():
        if claim.verdict == "reversed" or not may_tip(claim.p_value, verdicts.testing.alpha):
            yield (
                f"{title}, {claim.learner} against {claim.rival}, {claim.metric}: {claim.verdict} "
                f"(p = {claim.p_value:.2g})."
            )
    if n_untested := len(verdicts.table.claims) - len(verdicts.claims):
        yield f"{title}: {counted(n_untested, 'claim')} could not be tested."


def verdicts_on(comparison: Comparison, table: PublishedTable, testing: Testing) -> Verdicts:
    """The comparison has only the data sets that stand for the table's."""
    datasets = list(comparison.datasets)
    comparison = replace(comparison, metrics=table.metrics)
    obstacle = obstacle_to(list(comparison.datasets.values()), table)
    columns = stand_ins(comparison.methods, table)
    methods = {learner: comparison.methods[name] for learner, name in columns.items()}
    if not columns:
        obstacle = obstacle or f"none of the paper's methods was run ({listing(table.methods)})"
        return Verdicts(table, obstacle, datasets, {}, {}, pd.DataFrame(), pd.DataFrame())
    comparison = comparison.only(datasets, list(columns.values()))
    learner_of = {name: learner for learner, name in columns.items()}
    claimants = [name for name in table.claims.learner.unique() if name in columns]
    tested = []
    for learner in claimants or [next(iter(columns))]:
        analysis = Analysis(comparison, Roles(columns[learner]), testing)
        ours = analysis.cells[analysis.cells.dataset == analysis.whole]
        ours = ours[ours.n >= len(datasets)]  # never a mean over some of the paper's data sets
        ours = ours.assign(learner=ours.learner.map(learner_of))
        tested.append(
            ours.assign(rival=ours.learner, learner=learner, found=ours.outcome.map(OPPOSITE))
        )

    cells = table.figures.merge(ours[["learner", "metric", "mean", "std", "n"]], how="left")
    is_all_recorded = comparison.results.groupby("learner").is_recorded.all()
    cells["is_recorded"] = cells.learner.map(columns).isin(is_all_recorded.index[is_all_recorded])
    departures = {
        learner: listing(found)
        for learner, method in methods.items()
        if (found := _departures(method, table.paper.settings.get(learner, {})))
    }
    cells["departures"] = cells.learner.map(departures)
    judged = [] if obstacle else cells.dropna(subset=["mean", "tolerance"]).itertuples()
    verdicts = {c.Index: _verdict(c.metric, c.mean, c.published_mean, c.tolerance) for c in judged}
    cells["verdict"] = pd.Series(verdicts, dtype=object)
    tests = pd.concat(tested)[["learner", "metric", "rival", "found", "p_value"]].dropna()
    claims = table.claims.merge(tests[:0] if obstacle else tests)
    claims["verdict"] = list(map(claim_verdict, claims.relation, claims.found))
    test = analysis.test_of(analysis.whole)
    return Verdicts(table, obstacle, datasets, columns, methods, cells, claims, testing, test)


def _verdict(metric: str, ours: float, bar: float, tolerance: float) -> str:
    gain = metric_named(metric).sign * (ours - bar)
    if abs(gain) <= tolerance + ROUNDING:
        return "reproduced"
    return "better" if gain > 0 else "worse"


def claim_verdict(relation: str, found: str) -> str:
    if found == relation or (relation == "not_worse" and found != "worse"):
        return "holds"
    return "not significant" if found == "level" else "reversed"


def stand_ins(methods: dict[str, Method], table: PublishedTable) -> dict[str, str]:
    """Return the method that stands for each of the paper's.

    It has that name, title or learner. Of several, the nearest to the paper's settings wins.
    """
    columns: dict[str, str] = {}
    for learner in table.methods:
        settings = table.paper.settings.get(learner, {})
        distances = {
            name: (len(_departures(method, settings)), name != learner, _key(name) != _key(learner))
            for name, method in methods.items()
            if _key(learner) in map(_key, (name, method.title or name, method.use))
            and (name == learner or name not in [*table.methods, *columns.values()])
        }
        if distances:
            columns[learner] = min(distances, key=distances.__getitem__)
    return columns


def _key(name: str) -> str:
    """A paper's ML-kNN is our mlknn."""
    return re.sub(r"[-_. ]", "", name.casefold())


def _departures(method: Method, settings: dict[str, Any]) -> list[str]:
    values = method.params | {"scale": method.scale, "threshold": method.threshold}
    return [
        f"{name} tuned" if name in method.grid else f"{name}={values.get(name)}"
        for name, value in settings.items()
        if name in method.grid or values.get(name) != value
    ]
