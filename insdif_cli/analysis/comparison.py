"""Runs joined into one frame, wherever their data and splits are equal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from insdif_cli.arrays import MANY_LABELS
from insdif_cli.errors import InputError, counted, listing, suggest
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.derive import with_metrics
from insdif_cli.experiment.storage.manifest import DatasetFacts
from insdif_cli.experiment.storage.run import PLACE, Run, is_recorded, missing_from
from insdif_cli.experiment.studies.change import STUDIES
from insdif_cli.metrics.definition import DEFAULT, OF_THE_TOP
from insdif_cli.metrics.own import short_name


class Identity(NamedTuple):
    """What makes a data set the same in another run."""

    hash: str
    draw: tuple[object, ...] | None  # of a study
    splits: tuple[str, ...]
    copy: int = 1  # a second one in the same run stays apart


@dataclass
class Comparison:
    runs: list[Run]
    metrics: list[str]
    datasets: dict[str, DatasetFacts] = field(default_factory=dict)
    methods: dict[str, Method] = field(default_factory=dict)
    results: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row per trial
    notes: list[str] = field(default_factory=list)
    names: dict[Identity, str] = field(default_factory=dict)  # of the data sets
    untitled: dict[str, str] = field(default_factory=dict)  # the name of each renamed method

    @property
    def name(self) -> str:
        names = [run.manifest.config.name for run in self.runs]
        return " + ".join(dict.fromkeys([*names, *self.records]))

    @property
    def is_recorded(self) -> bool:
        return all(map(is_recorded, self.runs))

    @property
    def recorded_methods(self) -> set[str]:
        return set(self.results[self.results.is_recorded].learner)

    @property
    def records(self) -> list[str]:
        """The names of those that any of its results are taken from."""
        return list(self.results[self.results.is_recorded].record.unique())

    @property
    def study(self) -> str | None:
        """Data sets under a study join only others under it, so a comparison has at most one."""
        return next((data.study for data in self.datasets.values()), None)

    @property
    def pools_levels(self) -> bool:
        return bool(self.study and STUDIES[self.study].POOLS_LEVELS)

    @property
    def study_title(self) -> str:
        return str(self.study).replace("_", " ").capitalize()

    @property
    def levels(self) -> list[float]:
        return sorted({data.level for data in self.datasets.values() if data.level is not None})

    @property
    def plain_datasets(self) -> dict[str, DatasetFacts]:
        """Each data set once, whatever the levels of a study."""
        return {data.plain_name if data.study else n: data for n, data in self.datasets.items()}

    @property
    def partial(self) -> dict[str, int]:
        """The methods that did not run on every data set, with the number that each ran on."""
        counts = self.results.groupby("learner", sort=False).dataset.nunique()
        return {name: count for name, count in counts.items() if count < len(self.datasets)}

    def untuned_sets(self, method: str) -> list[str]:
        """Return the data sets on which a method that has a grid ran without it."""
        if not self.methods[method].tune:
            return []
        rows = self.results[self.results.learner == method]
        names = (self.datasets[name].plain_name for name in rows[rows.tuned == ""].dataset)
        return list(dict.fromkeys(names))

    def distinct_splits(self, dataset: str) -> list[int]:
        """Return the numbers of a data set's splits, less those that repeat an earlier one."""
        (splits,) = (each.splits for each, name in self.names.items() if name == dataset)
        firsts: dict[str, int] = {}
        for number, rows in enumerate(splits):
            firsts.setdefault(rows, number)
        return list(firsts.values())

    def only(self, datasets: list[str], learners: list[str]) -> "Comparison":
        """Keep these data sets and methods, in this order, as far as it has results for them."""
        rows = self.results[
            self.results.dataset.isin(datasets) & self.results.learner.isin(learners)
        ]
        sets = {name: self.datasets[name] for name in datasets if name in {*rows.dataset}}
        methods = {name: self.methods[name] for name in learners if name in {*rows.learner}}
        return replace(self, datasets=sets, methods=methods, results=rows)

    def over_levels(self) -> "Comparison":
        """Return each split's mean over a study's levels. One that lacks a level has no value."""
        plain = {name: data.plain_name for name, data in self.datasets.items()}
        results = self.results.assign(dataset=self.results.dataset.map(plain))
        groups = results.groupby(PLACE, sort=False)[self.metrics]
        means = groups.transform("mean").where(groups.transform("count") == len(self.levels))
        results = results.assign(**means).drop_duplicates(PLACE)
        one_level = {plain[name]: name for name in self.datasets}
        datasets = {
            name: self.datasets[level].model_copy(
                update={"name": name, "study": None, "level": None}
            )
            for name, level in one_level.items()
        }
        names = {each: plain[n] for each, n in self.names.items() if n in one_level.values()}
        return replace(self, datasets=datasets, results=results, names=names)

    def renamed(self, titles: dict[str, str]) -> "Comparison":
        """`titles` has a distinct name for each method."""
        methods = {titles[name]: method for name, method in self.methods.items()}
        results = self.results.assign(learner=self.results.learner.map(titles))
        untitled = {title: self.untitled.get(name, name) for name, title in titles.items()}
        return replace(self, methods=methods, results=results, untitled=untitled)


class UnfinishedError(InputError):
    def __init__(self, run: Run) -> None:
        missing = pd.DataFrame(missing_from(run), columns=["dataset", "split", "learner"])
        places = (missing.dataset + " fold " + missing.split.astype(str)).groupby(missing.learner)
        lines = "".join(f"\n  {learner}: {listing(folds, 4)}" for learner, folds in places)
        self.summary = f"{run.folder} is unfinished, so it is not averaged. Run its config again."
        super().__init__(f"{self.summary} Missing {counted(len(missing), 'trial')}:{lines}")


def identities(run: Run) -> dict[str, Identity]:
    found: dict[str, Identity] = {}
    seen = Counter[Identity]()
    for data in run.manifest.datasets:
        draw = (data.study, data.level, run.manifest.config.seed) if data.study else None
        identity = Identity(data.hash, draw, tuple(run.splits[data.name]))
        seen[identity] += 1
        found[data.name] = identity._replace(copy=seen[identity])
    return found


def join(
    runs: list[Run], metrics: Sequence[str] = (), judged: Sequence[str] = ()
) -> list[Comparison]:
    """Return a comparison for each group of runs that share a data set, directly or through others.

    By default it has the metrics that its runs' configs ask for, and those that are `judged`.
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
    comparisons = [_joined([runs[at] for at in group], metrics, judged) for group in groups]
    for index, comparison in enumerate(comparisons):
        earlier = [c.runs[0] for c in comparisons[:index] if c.study == comparison.study]
        if earlier := [run for run in earlier if run.home != comparison.runs[0].home]:
            comparison.notes.append(_why_apart(earlier, comparison))
    return comparisons


def selected(
    comparisons: list[Comparison], datasets: Sequence[str], learners: Sequence[str]
) -> list[Comparison]:
    """Keep only these, in this order. A sweep's key stands for all its methods, and a data set's
    name for all its levels."""
    known_sets = {n: 0 for each in comparisons for n in (*each.plain_datasets, *each.datasets)}
    known = {k: 0 for each in comparisons for n, m in each.methods.items() for k in (n, m.entry)}
    for kind, names, valid in (("data set", datasets, known_sets), ("learner", learners, known)):
        for name in names:
            if name not in valid:
                hint = suggest(name, valid)
                raise InputError(f"There is no {kind} {name!r} in these runs. {hint}")
    kept = []
    for each in comparisons:
        sweeps = [(n, m.entry if m.swept else n) for n, m in each.methods.items()]
        columns = [name for wanted in learners for name, entry in sweeps if wanted in (name, entry)]
        levels = [(n, data.plain_name if data.study else n) for n, data in each.datasets.items()]
        rows = [name for wanted in datasets for name, plain in levels if wanted in (name, plain)]
        kept.append(
            each.only(
                rows if datasets else [*each.datasets], columns if learners else [*each.methods]
            )
        )
    if not any(each.methods for each in kept):
        raise InputError("None of those learners ran on those data sets.")
    return [each for each in kept if each.methods]


def metrics_of(runs: list[Run]) -> list[str]:
    names = (name for run in runs for name in run.manifest.config.metrics or _usual(run))
    return list(dict.fromkeys(map(short_name, names)))


def _check_own_metrics(runs: list[Run], metrics: list[str]) -> None:
    for name in metrics:
        having = [run for run in runs if name in run.manifest.own_metrics]
        if len({run.manifest.own_metrics[name].hash for run in having}) > 1:
            folders = listing(str(run.folder) for run in having)
            raise InputError(f"{folders} computed {name} with different code. Run them again.")


def _usual(run: Run) -> Sequence[str]:
    """A method that scores only some of many labels has none of the paper's ranking metrics."""
    has_many = any(data.labels > MANY_LABELS for data in run.manifest.datasets)
    return (*OF_THE_TOP, "micro_f1") if has_many and "n_unscored" in run.results else DEFAULT


def _joined(runs: list[Run], asked: Sequence[str], judged: Sequence[str]) -> Comparison:
    """Unfinished methods are left out."""
    metrics = list(dict.fromkeys(asked or [*metrics_of(runs), *judged]))
    needed = list(dict.fromkeys([*metrics, *DEFAULT]))
    _check_own_metrics(runs, metrics)
    joined = Comparison(runs, metrics)
    columns = dict[str, pd.DataFrame]()
    for run in runs:
        identity_of = identities(run)
        for data in run.manifest.datasets:
            if identity_of[data.name] not in joined.names:
                name = next(n for n in _names(data.name, run.folder) if n not in joined.datasets)
                joined.names[identity_of[data.name]] = name
                joined.datasets[name] = data
        results = with_metrics(run, list(dict.fromkeys([*metrics, *judged])))
        results = results.assign(
            dataset=[joined.names[identity_of[name]] for name in results.dataset],
            cpu=results.cpu.replace("", run.manifest.cpu),
            record=run.home.name if is_recorded(run) else results.record,
            is_recorded=is_recorded(run) | (results.record != ""),
            folder=str(run.home),
        )
        unfinished = {learner for *_, learner in missing_from(run)}
        for method in run.manifest.learners:
            if method.name in unfinished:
                continue
            rows = results[results.learner == method.name].set_index(["dataset", "split"])
            # Two methods of one name both stay, unless they are the same.
            for name in _names(method.name, run.folder):
                if name not in columns:
                    joined.methods[name] = method
                    columns[name] = rows
                    break
                if _is_same((joined.methods[name], columns[name]), (method, rows), needed):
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


def _is_same(
    one: tuple[Method, pd.DataFrame], other: tuple[Method, pd.DataFrame], metrics: list[str]
) -> bool:
    first, values = one
    second, others = other
    shared = values.index.intersection(others.index)
    is_equal = values.loc[shared, metrics].equals(others.loc[shared, metrics])
    if first.use != second.use or not is_equal:
        return False
    is_proven = not shared.empty and (first.is_built_in or others.is_recorded[shared].all())
    has_same_code = first.hash == second.hash or is_proven
    has_same_settings = (first.settings, first.decision) == (second.settings, second.decision)
    return len(shared) == len(others) or (has_same_settings and has_same_code)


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
        listing(dict.fromkeys(d.plain_name for d in m.datasets), 3)
        for m in (manifest, earlier[0].manifest)
    )
    how = f"{here} has other contents" if here == there else f"{here} here, {there} there"
    return f"Not paired with {earlier[0].folder}: the data differ ({how})."
