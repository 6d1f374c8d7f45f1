"""Metrics that a run's metrics.csv lacks, from its stored trials."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import pandas as pd

from insdif_cli.arrays import Bools
from insdif_cli.errors import InputError, listing
from insdif_cli.experiment.config.load import load_entry
from insdif_cli.experiment.config.schema import DatasetEntry
from insdif_cli.experiment.storage.folder import RESULTS
from insdif_cli.experiment.storage.run import Run, is_recorded
from insdif_cli.experiment.storage.trials import TrialStore, row_of
from insdif_cli.metrics.definition import edge_columns, metric_named


def with_metrics(run: Run, metrics: list[str]) -> pd.DataFrame:
    """Return the run's results, with a column for each of these. The folder is not changed."""
    lacking = [name for name in metrics if name not in run.results]
    if not lacking:
        return run.results
    if record := run.home.name if is_recorded(run) else run.results.record.max():
        raise InputError(
            f"The record {record} does not have {listing(lacking)}, and records ship without the "
            f"trials to derive it from. Add it to the `metrics` of a config with `like: {record}`, "
            f"and run that. Or fit them by: insdif run {record}. Then compare {RESULTS / record}."
        )
    store = TrialStore(run.home)
    wanted = {name: metric_named(name) for name in lacking}
    rows = []
    methods = {method.name: method for method in run.manifest.learners}
    labels_of = cache(lambda name: _labels(run, name))
    for trial in run.results.itertuples():
        if not (outcome := store.load(trial.trial)):
            raise InputError(
                f"{run.folder} does not record {listing(lacking)}, and the trial to derive that "
                f"from is missing or damaged (trials/{trial.trial}.npz). Run its config again."
            )
        if outcome.labels is None:
            outcome = outcome._replace(labels=labels_of(trial.dataset)[outcome.test_rows])
        rows.append(row_of(outcome, methods[trial.learner], wanted))
    new = [name for name in (*lacking, *edge_columns(lacking)) if name not in run.results]
    return run.results.join(pd.DataFrame(rows, run.results.index, new).astype(float))


def _labels(run: Run, name: str) -> Bools:
    """Load the labels for trials of version 1.

    Its manifest has paths, but not the folder that they start from.
    """
    from insdif_cli.datasets.hashing import content_hash

    place = [data.name for data in run.manifest.datasets].index(name)
    entry = DatasetEntry(**run.manifest.config.datasets[place])
    for folder in (Path(), *run.folder.absolute().parents[:2]):
        with suppress(InputError):
            data = load_entry(entry, folder)
            if content_hash(data) == run.manifest.datasets[place].hash:
                return data.labels
    raise InputError(
        f"The trials in {run.folder} hold no labels, and {entry.path} is not here or no longer "
        "reads as it did. Run this command in the folder of its config, or run that config again."
    )
