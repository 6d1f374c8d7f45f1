"""A run folder's trials/, where each finished trial is kept under the hash of its inputs."""

from pathlib import Path
from typing import Any

from insdif_cli.experiment.methods import thresholds
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.outcome import Outcome
from insdif_cli.experiment.storage.archive import DamagedError, read_archive, write_archive
from insdif_cli.metrics.definition import measure, recorded
from insdif_cli.metrics.outputs import rankable

VERSION = 2


class TrialStore:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "trials"
        self.damaged: list[Path] = []

    def save(self, key: str, outcome: Outcome) -> None:
        arrays = {name: array for name, array in outcome._asdict().items() if array is not None}
        header = {"version": VERSION, "key": key, "facts": arrays.pop("facts")}
        write_archive(self.folder / f"{key}.npz", header, arrays)

    def load(self, key: str) -> Outcome | None:
        """None if the trial is absent, or is damaged; then it is also added to `damaged`."""
        path = self.folder / f"{key}.npz"
        if not path.exists():
            return None
        try:
            header, arrays = read_archive(path)
        except DamagedError:
            header = {}
        if header.get("key") != key:
            self.damaged.append(path)
            return None
        return Outcome(header["facts"], **arrays)


def row_of(outcome: Outcome, method: Method, metrics: list[str] | None = None) -> dict[str, Any]:
    """A trial's row of metrics.csv, less the columns that name it."""
    facts, test_rows, labels, scores, predictions, cuts = outcome
    assert labels is not None
    outputs = thresholds.applied(method.threshold, cuts, scores, predictions)
    row = facts | measure(metrics or recorded(), labels, *outputs)
    if method.needs_cuts:
        row["fit_seconds"] += facts["cut_seconds"]
    return row | {"n_test": len(test_rows), "n_unranked": int((~rankable(labels)).sum())}
