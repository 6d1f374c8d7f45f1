"""The three files that describe a run: manifest.json, splits.json and metrics.csv."""

import csv
import io
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from insdif_cli.arrays import Indices
from insdif_cli.datasets.text import TextFile
from insdif_cli.errors import InputError
from insdif_cli.experiment.schema import Evaluation, Scale
from insdif_cli.experiment.store import Facts
from insdif_cli.files import escape_formula, unescape_formula, write_text
from insdif_cli.metrics import METRICS

FORMAT, VERSION = "insdif-run", 1
MANIFEST, SPLITS, METRICS_FILE = "manifest.json", "splits.json", "metrics.csv"
NUMBERS = (*METRICS, "fit_seconds", "predict_seconds", "n_train", "n_test", "n_unranked")
_COLUMNS = ("dataset", "split", "learner", *NUMBERS, "tuned", "warnings", "trial")

Place = tuple[str, int, str]  # a trial's data set, split and learner
Splits = dict[str, list[str]]  # by data set, each split's test rows as ranges


class DatasetRecord(BaseModel):
    name: str
    examples: int
    features: int
    labels: int
    cardinality: float
    sparse: bool
    hash: str
    fingerprint: str
    notes: list[str]


class LearnerRecord(BaseModel):
    name: str
    entry: str
    use: str
    params: dict[str, Any]
    scale: Scale
    one_vs_rest: bool
    tune: dict[str, Any] | None
    swept: dict[str, Any]
    hash: str  # of its settings and its code


class Settings(BaseModel, extra="allow"):
    """The resolved config. Only these keys are read back."""

    name: str
    evaluation: Evaluation
    seed: int
    paper_table: str | None = None


class Manifest(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    config: Settings
    datasets: list[DatasetRecord]
    learners: list[LearnerRecord]
    versions: dict[str, str]
    cpu: str
    inputs: str  # a hash of the config, the data files and all code

    def places(self) -> list[Place]:
        splits = range(self.config.evaluation.n_splits)
        return [
            (d.name, s, each.name) for d in self.datasets for s in splits for each in self.learners
        ]


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest
    splits: Splits
    results: dict[Place, Facts]

    def missing(self) -> list[Place]:
        return [place for place in self.manifest.places() if place not in self.results]


def as_ranges(rows: Indices) -> str:
    """[0, 1, 2, 7] becomes "0-2,7"."""
    breaks = np.flatnonzero(np.diff(rows) != 1)
    starts, ends = rows[np.r_[0, breaks + 1]].tolist(), rows[np.r_[breaks, -1]].tolist()
    return ",".join(f"{a}-{b}" if b > a else str(a) for a, b in zip(starts, ends, strict=True))


def write_description(folder: Path, manifest: Manifest, splits: Splits) -> None:
    """Old metrics go first, so that a kill never leaves them under a new manifest."""
    (folder / METRICS_FILE).unlink(missing_ok=True)
    values = manifest.model_dump()
    values["config"]["evaluation"] = manifest.config.evaluation.resolved()
    write_text(folder / MANIFEST, json.dumps(values, indent=1) + "\n")
    write_text(
        folder / SPLITS, json.dumps({"version": VERSION, "test_rows": splits}, indent=1) + "\n"
    )


def write_metrics(run: Run) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for place in filter(run.results.__contains__, run.manifest.places()):
        cells = [*place, *(run.results[place][column] for column in _COLUMNS[3:])]
        writer.writerow(escape_formula(cell) if isinstance(cell, str) else cell for cell in cells)
    write_text(run.folder / METRICS_FILE, text.getvalue())


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        inside = next(folder.glob(f"*/{MANIFEST}"), None)
        hint = f" Did you mean a folder in it, such as {inside.parent}?" if inside else ""
        problem = f"has no {MANIFEST}" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {problem}, so it is not a run folder.{hint}")
    values = _read_json(path)
    if values.get("format") != FORMAT:
        raise InputError(f"{path} was not written by insdif.")
    if values.get("version") != VERSION:
        raise InputError(
            f"{path} has format version {values.get('version')}, and this insdif reads version "
            f"{VERSION}. Upgrade insdif."
        )
    try:
        return Manifest.model_validate(values)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{path} is damaged at {where}. Run the experiment again.") from error


def read_run(folder: Path) -> Run:
    """A run as far as it got. `Run.missing` says whether it finished."""
    manifest = read_manifest(folder)
    if not (folder / METRICS_FILE).exists():
        return Run(folder, manifest, {}, {})
    splits = _read_json(folder / SPLITS).get("test_rows")
    count = manifest.config.evaluation.n_splits
    for name in (dataset.name for dataset in manifest.datasets):
        own = splits.get(name) if isinstance(splits, dict) else None
        if not isinstance(own, list) or len(own) != count:
            raise InputError(f"{folder / SPLITS} lacks splits of {name}. Run the experiment again.")
    assert isinstance(splits, dict)
    return Run(folder, manifest, splits, _read_metrics(TextFile(folder / METRICS_FILE)))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        values = json.loads("".join(line for _, line in TextFile(path).lines()))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}.") from error
    return values if isinstance(values, dict) else {}


def _read_metrics(file: TextFile) -> dict[Place, Facts]:
    reader = csv.DictReader(line for _, line in file.lines())
    results: dict[Place, Facts] = {}
    try:
        for row in reader:
            if absent := [column for column in _COLUMNS if row.get(column) is None]:
                raise ValueError(f"no {absent[0]}")
            place = (
                unescape_formula(row["dataset"]),
                int(row["split"]),
                unescape_formula(row["learner"]),
            )
            if place in results:
                raise ValueError("this trial is listed twice")
            results[place] = row | {name: _number(name, row[name]) for name in NUMBERS}
    except (ValueError, csv.Error) as error:
        raise file.error(
            reader.line_num, f"{error}. Run the experiment again to rewrite it."
        ) from error
    return results


def _number(name: str, text: str) -> float | None:
    if not text and name in METRICS:
        return None
    if not math.isfinite(float(text)):
        raise ValueError(f"{name} is {text}")
    return float(text)
