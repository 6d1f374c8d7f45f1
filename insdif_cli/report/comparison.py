"""Runs on the same data and splits, merged into one set of columns."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from insdif_cli.arrays import Floats
from insdif_cli.errors import InputError, counted, listing
from insdif_cli.experiment.record import NUMBERS, DatasetRecord, LearnerRecord, Run
from insdif_cli.experiment.schema import Evaluation
from insdif_cli.experiment.store import Facts
from insdif_cli.metrics import METRICS


@dataclass(frozen=True)
class Column:
    record: LearnerRecord
    trials: list[list[Facts]]  # data sets x splits

    def values(self, measure: str) -> Floats:
        """Data sets x splits, NaN where the measure does not apply."""
        assert measure in NUMBERS
        return np.array([[trial[measure] for trial in row] for row in self.trials], float)

    def samples(self, measure: str, dataset: int | None = None) -> Floats | None:
        """What is averaged and paired: one data set's splits, or each data set's mean.

        None unless the measure applies to every split: a mean over some of them would mislead.
        """
        values = self.values(measure) if dataset is None else self.values(measure)[[dataset]]
        if np.isnan(values).any():
            return None
        return values[0] if len(values) == 1 else values.mean(axis=1)


@dataclass
class Comparison:
    name: str
    evaluation: Evaluation
    datasets: list[DatasetRecord]
    paper_table: str | None
    is_recorded: bool  # from the committed record, not from a run of the user's
    folders: list[Path] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def check_finished(run: Run) -> None:
    if missing := run.missing():
        by_learner: dict[str, list[str]] = {}
        for dataset, split, learner in missing:
            by_learner.setdefault(learner, []).append(f"{dataset} fold {split}")
        lines = [f"\n  {learner}: {listing(places, 4)}" for learner, places in by_learner.items()]
        raise InputError(
            f"{run.folder} is unfinished, so it is not averaged. Run its config again to finish "
            f"it. Missing {counted(len(missing), 'trial')}:{''.join(lines)}"
        )


def merge(runs: list[Run], recorded: frozenset[Path] = frozenset()) -> list[Comparison]:
    """One comparison for each group of runs that can be paired. Unfinished columns are left out."""
    groups: dict[tuple[tuple[str, ...], ...], list[Run]] = {}
    for run in runs:
        groups.setdefault(tuple(sorted(_identities(run))), []).append(run)
    comparisons = [_merged(group, recorded) for group in groups.values()]
    leaders = [group[0] for group in groups.values()]
    for index, run in enumerate(leaders[1:], 1):
        same_data = (each for each in leaders[:index] if _data_hashes(each) == _data_hashes(run))
        other = next(same_data, leaders[0])
        comparisons[index].notes.append(
            f"Not paired with {other.folder}: {_difference(other, run)}."
        )
    return comparisons


def _identities(run: Run) -> list[tuple[str, ...]]:
    return [(data.hash, *run.splits[data.name]) for data in run.manifest.datasets]


def _data_hashes(run: Run) -> list[str]:
    return sorted(data.hash for data in run.manifest.datasets)


def _merged(runs: list[Run], recorded: frozenset[Path]) -> Comparison:
    settings = [run.manifest.config for run in runs]
    comparison = Comparison(
        " + ".join(dict.fromkeys(each.name for each in settings)),
        settings[0].evaluation,
        runs[0].manifest.datasets,
        next((each.paper_table for each in settings if each.paper_table), None),
        all(run.folder in recorded for run in runs),
    )
    for run in runs:
        comparison.folders.append(run.folder)
        if run.folder in recorded and not comparison.is_recorded:
            comparison.notes.append(f"The columns of {run.folder} are recorded, not run here.")
        # The same data may have another name and place in this run.
        unmatched = list(zip(_identities(run), run.manifest.datasets, strict=True))
        names = [
            unmatched.pop([own for own, _ in unmatched].index(identity))[1].name
            for identity in _identities(runs[0])
        ]
        unfinished = {learner for *_, learner in run.missing()}
        splits = range(comparison.evaluation.n_splits)
        for learner in run.manifest.learners:
            if learner.name not in unfinished:
                trials = [[run.results[name, s, learner.name] for s in splits] for name in names]
                _add(comparison, Column(learner, trials), run.folder)
    return comparison


def _add(comparison: Comparison, column: Column, folder: Path) -> None:
    """Keep both columns of one name, unless they are the same result."""
    name, copies = column.record.name, 1
    while twin := comparison.columns.get(name):
        pairs = ((twin.values(metric), column.values(metric)) for metric in METRICS)
        if twin.record.use == column.record.use and all(
            np.array_equal(*pair, equal_nan=True) for pair in pairs
        ):
            return
        name = f"{column.record.name} ({folder.resolve().name}{f' {copies}' * (copies > 1)})"
        copies += 1
    comparison.columns[name] = column


def _difference(first: Run, second: Run) -> str:
    ours, theirs = first.manifest, second.manifest
    if _data_hashes(first) != _data_hashes(second):
        here, there = (listing((d.name for d in each.datasets), 3) for each in (theirs, ours))
        how = f"{here} has other contents" if here == there else f"{here} here, {there} there"
        return f"the data differ ({how})"
    here, there = (f"{each.config.evaluation}, seed {each.config.seed}" for each in (theirs, ours))
    return f"the splits differ ({here} here; {there} there)"
