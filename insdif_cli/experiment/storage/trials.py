"""A run folder's trials/, where each finished trial is kept under the hash of its inputs."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.archive import DamagedError, read_archive, write_archive
from insdif_cli.arrays import Outputs
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.methods.versions import digest
from insdif_cli.experiment.outcome import Outcome
from insdif_cli.metrics.definition import Metric, measure
from insdif_cli.metrics.outputs import Scores, rankable
from insdif_cli.model.decision import decide, threshold_for

VERSION = 3
_FIT_DIGITS = 24  # of a key. The other eight stand for the threshold and the bounds.


def trial_key(fit: str, method: Method) -> str:
    return fit[:_FIT_DIGITS] + digest(method.decision)[: 32 - _FIT_DIGITS]


def fit_of(key: str) -> str:
    """Return the part of a key that trials share if they differ only in their decision."""
    return key[:_FIT_DIGITS]


class TrialStore:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "trials"
        self.damaged: list[Path] = []

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def keys(self) -> list[str]:
        names = (path.stem for path in self.folder.glob("*.npz"))
        return sorted(name for name in names if re.fullmatch(r"[0-9a-f]{32}", name))

    def save(self, key: str, outcome: Outcome, method: Method) -> None:
        """The file's `predictions` are those that the table uses, after any threshold."""
        arrays = outcome._asdict()
        header = {"version": VERSION, "key": key, "facts": arrays.pop("facts")}
        arrays["cuts"] = arrays.pop("thresholds_by_rule")
        if history := arrays.pop("history"):
            header["history"] = list(history)
            arrays |= {f"history_{at}": curve for at, curve in enumerate(history.values())}
        if method.decision is not None:
            header["threshold"] = method.threshold
            arrays["own_predictions"] = outcome.predictions
            arrays["predictions"] = outputs_of(outcome, method)[1]
        write_archive(self.path(key), header, arrays)

    def load(self, key: str) -> Outcome | None:
        """Return None if the trial is absent or damaged. A damaged one is added to `damaged`."""
        if not self.path(key).exists():
            return None
        try:
            header, arrays = read_archive(self.path(key))
        except DamagedError:
            header = {}
        if header.get("key") != key:
            self.damaged.append(self.path(key))
            return None
        if "threshold" in header:
            arrays["predictions"] = arrays.pop("own_predictions", None)
        arrays["thresholds_by_rule"] = arrays.pop("cuts", None)
        curves = enumerate(header.get("history", ()))
        history = {name: arrays.pop(f"history_{at}") for at, name in curves}
        return Outcome(header["facts"], history=history or None, **arrays)


def row_of(outcome: Outcome, method: Method, metrics: dict[str, Metric]) -> dict[str, Any]:
    """Return a trial's row of metrics.csv, less the columns that name it."""
    assert outcome.labels is not None
    outputs = outputs_of(outcome, method)
    row = outcome.facts | measure(metrics, outcome.labels, *outputs, outcome.observed)
    if method.chooses_threshold or method.calibrate:
        row["fit_seconds"] += outcome.facts["cut_seconds"]
    if sparse.issparse(outcome.scores):
        row["n_unscored"] = int(np.isinf(Scores(outcome.labels, outcome.scores).true_scores).sum())
    n_unranked = int((~rankable(outcome.labels, outcome.observed)).sum())
    return row | {"n_test": len(outcome.test_rows), "n_unranked": n_unranked}


def outputs_of(outcome: Outcome, method: Method) -> Outputs:
    threshold = threshold_for(method.threshold, outcome.thresholds_by_rule)
    bounds = method.bounds(outcome.min_labels_by_rule, outcome.unforced_rows, outcome.lone_labels)
    return decide((outcome.scores, outcome.predictions), threshold, outcome.skipped_rows, bounds)
