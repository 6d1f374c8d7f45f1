"""Runs joined into one frame, wherever their data and splits are equal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from insdif_cli.errors import InputError, counted, listing, suggest
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.derive import with_metrics
from insdif_cli.experiment.storage.folder import RECORD
from insdif_cli.experiment.storage.manifest import DatasetRecord
from insdif_cli.experiment.storage.run import Run, missing_from
from insdif_cli.metrics.definition import DEFAULT

Identity = tuple[object, ...]


@dataclass
class Comparison:
    runs: list[Run]
    metrics: list[str]
    datasets: dict[str, DatasetRecord] = field(default_factory=dict)
    methods: dict[str, Method] = field(default_factory=dict)
    results: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row per trial
    notes: list[str] = field(default_factory=list)
    names: dict[Identity, str] = field(default_factory=dict)  # of the data sets

    @property
    def name(self) -> str:
        return " + ".join(dict.fromkeys(run.manifest.config.name for run in self.runs))

    @property
    def is_recorded(self) -> bool:
        return all(map(is_recorded, self.runs))

    @property
    def partial(self) -> dict[str, int]:
        """The methods that did not run on every data set, with the number that each ran on."""
        counts = self.results.groupby("learner", sort=False).dataset.nunique()
        return {name: count for name, count in counts.items() if count < len(self.datasets)}

    def only(self, datasets: list[str], learners: list[str]) -> "Comparison":
        """Keep these data sets and methods, in this order, as far as it has results for them."""
        rows = self.results[
            self.results.dataset.isin(datasets) & self.results.learner.isin(learners)
        ]
        sets = {name: self.datasets[name] for name in datasets if name in {*rows.dataset}}
        methods = {name: self.methods[name] for name in learners if name in {*rows.learner}}
        return replace(self, datasets=sets, methods=methods, results=rows)


class UnfinishedError(InputError):
    def __init__(self, run: Run) -> None:
        missing = pd.DataFrame(missing_from(run), columns=["dataset", "split", "learner"])
        places = (missing.dataset + " fold " + missing.split.astype(str)).groupby(missing.learner)
        lines = "".join(f"\n  {learner}: {listing(folds, 4)}" for learner, folds in places)
        self.summary = f"{run.folder} is unfinished, so it is not averaged. Run its config again."
        super().__init__(f"{self.summary} Missing {counted(len(missing), 'trial')}:{lines}")


def is_recorded(run: Run) -> bool:
    """Whether it is from the record that ships with insdif."""
    return run.folder.resolve().parent == RECORD.resolve()


def identities(run: Run) -> dict[str, Identity]:
    """Return what makes each data set the same in another run.

    A second copy in one run stays apart.
    """
    found = {}
    seen = Counter[Identity]()
    for data in run.manifest.datasets:
        seen[key := (data.hash, *run.splits[data.name])] += 1
        found[data.name] = (*key, seen[key])
    return found


def join(runs: list[Run], metrics: Sequence[str] = ()) -> list[Comparison]:
    """Return a comparison for each group of runs that share a data set, directly or through others.

    By default it has the metrics that its runs' configs ask for.
    """
    datasets_of = [set(identities(run).values()) for run in runs]
    groups: list[list[int]] = []
    for at in range(len(runs)):
        linked = [
            group
            for group in groups
            if any(datasets_of[at] & datasets_of[other] for other in group)
        ]
        merged = sorted([at, *(other for group in linked for other in group)])
        groups = sorted([merged, *(group for group in groups if group not in linked)])
    comparisons = [_joined([runs[at] for at in group], metrics) for group in groups]
    for index, comparison in enumerate(comparisons[1:], 1):
        comparison.notes.append(_why_apart([c.runs[0] for c in comparisons[:index]], comparison))
    return comparisons


def selected(
    comparisons: list[Comparison], datasets: Sequence[str], learners: Sequence[str]
) -> list[Comparison]:
    """Keep only these, in this order. A sweep's key stands for all its methods."""
    known_sets = dict.fromkeys(name for each in comparisons for name in each.datasets)
    known = {k: 0 for each in comparisons for n, m in each.methods.items() for k in (n, m.entry)}
    for kind, names, valid in (("data set", datasets, known_sets), ("learner", learners, known)):
        for name in (each for each in names if each not in valid):
            raise InputError(f"There is no {kind} {name!r} in these runs. {suggest(name, valid)}")
    kept = []
    for each in comparisons:
        sweeps = [(n, m.entry if m.swept else n) for n, m in each.methods.items()]
        columns = [name for wanted in learners for name, entry in sweeps if wanted in (name, entry)]
        kept.append(
            each.only(list(datasets or each.datasets), columns if learners else [*each.methods])
        )
    if not any(each.methods for each in kept):
        raise InputError("None of those learners ran on those data sets.")
    return [each for each in kept if each.methods]


def own_part(comparison: Comparison, keep_datasets: bool, keep_metrics: bool) -> Comparison:
    """Beside a bundled record, narrow it to the data sets and the metrics of the user's runs."""
    users_runs = [run for run in comparison.runs if not is_recorded(run)]
    if len(users_runs) in (0, len(comparison.runs)):
        return comparison
    names = {comparison.names[each] for run in users_runs for each in identities(run).values()}
    datasets = [name for name in comparison.datasets if keep_datasets or name in names]
    narrowed = comparison.only(datasets, list(comparison.methods))
    return narrowed if keep_metrics else replace(narrowed, metrics=_metrics_of(users_runs))


def _metrics_of(runs: list[Run]) -> list[str]:
    return list({name: 0 for run in runs for name in run.manifest.config.metrics or DEFAULT})


def _joined(runs: list[Run], asked: Sequence[str]) -> Comparison:
    """Unfinished methods are left out."""
    metrics = list(dict.fromkeys(asked)) or _metrics_of(runs)
    needed = list(dict.fromkeys([*metrics, *DEFAULT]))
    joined = Comparison(runs, metrics)
    columns = dict[str, pd.DataFrame]()
    for run in runs:
        if is_recorded(run) and not joined.is_recorded:
            names = listing((method.name for method in run.manifest.learners), 30)
            joined.notes.append(
                f"Recorded in {run.folder.name}, not run here: {names}. Their times are from "
                "another machine, and do not compare with yours."
            )
        identity_of = identities(run)
        for data in run.manifest.datasets:
            if identity_of[data.name] not in joined.names:
                name = next(n for n in _names(data.name, run.folder) if n not in joined.datasets)
                joined.names[identity_of[data.name]], joined.datasets[name] = name, data
        results = with_metrics(run, metrics)
        results = results.assign(
            dataset=[joined.names[identity_of[name]] for name in results.dataset],
            cpu=results.cpu.replace("", run.manifest.cpu),
            is_recorded=is_recorded(run),
        )
        unfinished = {learner for *_, learner in missing_from(run)}
        for method in (each for each in run.manifest.learners if each.name not in unfinished):
            rows = results[results.learner == method.name].set_index(["dataset", "split"])
            # Two methods of one name both stay, unless they are the same.
            for name in _names(method.name, run.folder):
                if name not in columns:
                    joined.methods[name], columns[name] = method, rows
                    break
                if _is_same(joined.methods[name], columns[name][needed], method, rows[needed]):
                    new = rows[~rows.index.isin(columns[name].index)]
                    columns[name] = pd.concat([columns[name], new])
                    break
    if not columns:
        return joined
    joined.results = pd.concat(r.assign(learner=n) for n, r in columns.items()).reset_index()
    return joined.only([*joined.datasets], [*joined.methods])  # a set may have no finished method


def _names(name: str, folder: Path) -> list[str]:
    place = folder.resolve().name
    return [name, f"{name} ({place})", *(f"{name} ({place} {copy})" for copy in range(2, 1000))]


def _is_same(first: Method, values: pd.DataFrame, second: Method, others: pd.DataFrame) -> bool:
    shared = values.index.intersection(others.index)
    if first.use != second.use or not values.loc[shared].equals(others.loc[shared]):
        return False
    has_same_code = first.hash == second.hash or (first.is_built_in and not shared.empty)
    return len(shared) == len(others) or (
        (first.settings, first.threshold) == (second.settings, second.threshold) and has_same_code
    )


def _why_apart(earlier: list[Run], comparison: Comparison) -> str:
    manifest = comparison.runs[0].manifest
    for run in earlier:
        for theirs in run.manifest.datasets:
            if ours := next((data for data in manifest.datasets if data.hash == theirs.hash), None):
                here = f"{ours.evaluation}, seed {manifest.config.seed}"
                there = f"{theirs.evaluation}, seed {run.manifest.config.seed}"
                return (
                    f"Not paired with {run.folder}: the splits differ ({here} here; {there} there)."
                )
    here, there = (
        listing((d.name for d in m.datasets), 3) for m in (manifest, earlier[0].manifest)
    )
    how = f"{here} has other contents" if here == there else f"{here} here, {there} there"
    return f"Not paired with {earlier[0].folder}: the data differ ({how})."
