"""A run folder's description and results: manifest.json, splits.json and metrics.csv."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.arrays import Indices
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError
from insdif_cli.experiment.config.schema import plain
from insdif_cli.experiment.storage.manifest import (
    MANIFEST,
    VERSION,
    Manifest,
    Place,
    read_json,
    read_manifest,
)
from insdif_cli.files import as_csv, escape_formula, write_text
from insdif_cli.metrics.definition import DEFAULT, edge_columns, recorded

SPLITS, METRICS_FILE = "splits.json", "metrics.csv"
PLACE, _TEXTS = (
    ["dataset", "split", "learner"],
    ["tuned", "warnings", "trial", "diagnostics", "cpu"],
)
_FACTS = ["fit_seconds", "predict_seconds", "n_train", "n_test", "n_unranked"]
_ALWAYS = [*PLACE, *DEFAULT, *_FACTS, *_TEXTS[:3]]  # the columns of every version, in their order

Splits = dict[str, list[str]]  # by data set, each split's test rows as ranges


@dataclass(frozen=True, eq=False)
class Run:
    """An experiment's results, as far as it got.

    Attributes:
        folder: where it is stored.
        results: a frame with a row per trial, and the columns of metrics.csv.
    """

    folder: Path
    manifest: Manifest = field(repr=False)
    splits: Splits = field(repr=False)
    results: pd.DataFrame = field(repr=False)


def missing_from(run: Run) -> list[Place]:
    done = set(run.results[PLACE].itertuples(index=False, name=None))
    return [place for place in run.manifest.places() if place not in done]


def as_ranges(rows: Indices) -> str:
    """[0, 1, 2, 7] becomes "0-2,7"."""
    breaks = np.flatnonzero(np.diff(rows) != 1)
    starts, ends = rows[np.r_[0, breaks + 1]].tolist(), rows[np.r_[breaks, -1]].tolist()
    return ",".join(f"{a}-{b}" if b > a else str(a) for a, b in zip(starts, ends, strict=True))


def write_description(folder: Path, manifest: Manifest, splits: Splits) -> None:
    """Old metrics go first, so that a kill never leaves them under a new manifest."""
    (folder / METRICS_FILE).unlink(missing_ok=True)
    files = {MANIFEST: manifest.model_dump(), SPLITS: {"version": VERSION, "test_rows": splits}}
    for name, values in files.items():
        write_text(folder / name, json.dumps(values, indent=1, default=plain) + "\n")


def write_results(folder: Path, manifest: Manifest, rows: dict[Place, Any]) -> pd.DataFrame:
    places = filter(rows.__contains__, manifest.places())
    records = [dict(zip(PLACE, place, strict=True)) | rows[place] for place in places]
    counts = [name for name in edge_columns(recorded()) if name not in _ALWAYS]
    columns = dict.fromkeys([*_ALWAYS, *recorded(), *counts, *_TEXTS])
    results = pd.DataFrame(records, columns=list(columns))
    if records:
        write_text(folder / METRICS_FILE, as_csv(results.astype(dict.fromkeys(counts, "Int64"))))
    results["cpu"] = results.cpu.astype(object).fillna("")
    return results.astype(dict.fromkeys([*recorded(), *counts, *_FACTS[:2]], float))


def read_run(folder: Path) -> Run:
    manifest = read_manifest(folder)
    if not (folder / METRICS_FILE).exists():
        return Run(folder, manifest, {}, pd.DataFrame(columns=_ALWAYS))
    splits: Any = read_json(folder / SPLITS).get("test_rows")
    for data in manifest.datasets:
        own = splits.get(data.name) if isinstance(splits, dict) else None
        if not isinstance(own, list) or len(own) != data.n_splits:
            problem = f"{folder / SPLITS} lacks splits of {data.name}."
            raise InputError(f"{problem} Run the experiment again.")
    try:
        return Run(folder, manifest, splits, _read_results(File(folder / METRICS_FILE), manifest))
    except InputError as error:
        raise InputError(f"{error} Run the experiment again to rewrite it.") from error


def _read_results(file: File, manifest: Manifest) -> pd.DataFrame:
    if "\n" not in file.text.strip():  # version 1 wrote the header before any trial
        return pd.DataFrame(columns=_ALWAYS)
    sheet = Sheet(file)
    if wrong := [name for name in (*_ALWAYS, *sheet.names) if sheet.names.count(name) != 1]:
        raise file.error(1, f"there must be one column {wrong[0]!r}.")
    results = sheet.frame(as_text=True).set_axis(sheet.names, axis=1)
    results = results.reindex(columns=list(dict.fromkeys([*results, *_TEXTS])))

    def refuse(is_wrong: Any, problem: str) -> None:
        if is_wrong.any():
            raise file.error(sheet.lines[int(np.argmax(is_wrong))], problem)

    for name, cells in results.drop(columns=["dataset", "learner", *_TEXTS]).items():
        is_wrong = ~np.isfinite(pd.to_numeric(cells, errors="coerce").astype(float))
        is_count = name in ("split", *_FACTS[2:])
        refuse(is_wrong & (cells.notna() | is_count), f"{name} is not a number.")
        results[name] = cells.astype(float).astype(int if is_count else float)
    for name, records in (("dataset", manifest.datasets), ("learner", manifest.learners)):
        names = {escape_formula(each.name).lstrip(" "): each.name for each in records}
        results[name] = results[name].str.lstrip(" ").map(names)
    results[_TEXTS] = results[_TEXTS].astype(object).fillna("").astype(str)
    for name in ("tuned", "diagnostics"):
        refuse(~results[name].map(_is_mapping), f"{name} is not a JSON object.")
    refuse(results[_FACTS].lt([0, 0, 1, 1, 0]).any(axis=1), "a time or a size is too small.")
    refuse(~results.set_index(PLACE).index.isin(manifest.places()), "the run has no such trial.")
    refuse(results.duplicated(PLACE), "this trial is listed twice.")
    return results


def _is_mapping(text: str) -> bool:
    try:
        return isinstance(json.loads(text or "{}"), dict)
    except (ValueError, RecursionError):
        return False
