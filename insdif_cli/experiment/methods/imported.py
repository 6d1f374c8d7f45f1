"""Scores and predictions that another program made, as trials like any other."""

from pathlib import Path

import numpy as np

from insdif_cli.arrays import Floats, Indices, as_labels
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.matrix import read_matrix
from insdif_cli.errors import InputError
from insdif_cli.experiment.config.load import Config
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.outcome import Outcome


def files_of(method: Method, config: Config, dataset: str, split: int) -> dict[str, Path]:
    """By the kind of output that each holds."""
    patterns = {"scores": method.scores, "predictions": method.predictions}
    return {
        kind: config.path(pattern.replace("{split}", str(split)).replace("{dataset}", dataset))
        for kind, pattern in patterns.items()
        if pattern
    }


def outcome_of(files: dict[str, Path], data: Dataset, split: int, rows: Indices) -> Outcome:
    found = {kind: _matrix(path, data, split, len(rows)) for kind, path in files.items()}
    sets = found.get("predictions")
    predictions = None if sets is None else as_labels(sets, f"{files['predictions']}: predictions")
    facts = {
        "n_train": len(data.labels) - len(rows),
        "tuned": "",
        "warnings": "",
        "diagnostics": "",
    }
    return Outcome(facts, rows, data.labels[rows], found.get("scores"), predictions)


def _matrix(path: Path, data: Dataset, split: int, n_test: int) -> Floats:
    if not path.is_file():
        raise InputError(f"{path} is missing: it should hold split {split} of {data.name}.")
    values, names = read_matrix(path)
    if values.shape != (wanted := (n_test, len(data.label_names))):
        turned = " Transpose it." if values.shape[::-1] == wanted else ""
        raise InputError(
            "{} is {} x {}, but split {} of {} has {} test examples x {} labels.{}".format(
                path, *values.shape, split, data.name, *wanted, turned
            )
        )
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0] + 1
        raise InputError(
            f"{path} has a NaN, infinite or empty value in row {row}, column {column}."
        )
    if names and sorted(names) == sorted(data.label_names):
        return values[:, [names.index(name) for name in data.label_names]]
    return values
