"""A run folder's trials/, where each finished trial is kept under the hash of its inputs."""

from pathlib import Path
from typing import Any, NamedTuple

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.experiment.archive import DamagedError, read_archive, write_archive

VERSION = 1
Facts = dict[str, Any]  # a trial's row of metrics.csv, less its three naming columns


class Outcome(NamedTuple):
    test_rows: Indices
    scores: Floats | None
    predictions: Bools | None
    facts: Facts


class Failure(NamedTuple):
    message: str


class TrialStore:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "trials"
        self.damaged: list[Path] = []

    def save(self, key: str, outcome: Outcome) -> None:
        arrays = {name: getattr(outcome, name) for name in ("test_rows", "scores", "predictions")}
        header = {"version": VERSION, "key": key, "facts": outcome.facts}
        write_archive(self._path(key), header, {k: v for k, v in arrays.items() if v is not None})

    def facts(self, key: str) -> Facts | None:
        """None if the trial is absent, or is damaged; then it is also added to `damaged`."""
        path = self._path(key)
        if not path.exists():
            return None
        try:
            header, _ = read_archive(path)
        except DamagedError:
            header = {}
        if header.get("key") != key:
            self.damaged.append(path)
            return None
        return header["facts"]

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"
