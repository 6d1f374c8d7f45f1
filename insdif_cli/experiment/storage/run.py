"""A run folder's description and results: manifest.json, splits.json and metrics.csv."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.arrays import Indices, Split
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError
from insdif_cli.experiment.editions import RECORD, folder_of_record, next_edition
from insdif_cli.experiment.storage import migrations
from insdif_cli.experiment.storage.like_migration import with_baselines
from insdif_cli.experiment.storage.manifest import (
    MANIFEST,
    VERSION,
    Manifest,
    TrialId,
    read_json,
    read_manifest,
)
from insdif_cli.files import as_csv, escape_formula, write_text
from insdif_cli.metrics import own
from insdif_cli.metrics.definition import DEFAULT, edge_columns, stored_metrics
from insdif_cli.model.settings import plain

SPLITS = "splits.json"
METRICS_FILE = "metrics.csv"
STUDIES_FOLDER = "studies"
PLACE = ["dataset", "split", "learner"]
_TEXTS = ["tuned", "warnings", "trial", "diagnostics", "cpu", "record"]
_FACTS = ["fit_seconds", "predict_seconds", "n_train", "n_test", "n_unranked"]
_ALWAYS = [*PLACE, *DEFAULT, *_FACTS, *_TEXTS[:3]]  # the columns of every version, in their order

Splits = dict[str, list[str]]  # by data set, each split as `describe_split` gives it


@dataclass(frozen=True, eq=False)
class Run:
    """An experiment's results, as far as it got.

    Example:
        >>> from insdif_cli import read_run
        >>> results = read_run("yeast").results
        >>> results.groupby("learner").average_precision.mean().idxmax()
        'insdif'

    Attributes:
        folder: where it is stored.
        results: a frame with a row per trial, and the columns of metrics.csv.
        studies: a `Run` for each of the config's list of studies.
    """

    folder: Path
    manifest: Manifest = field(repr=False)
    splits: Splits = field(repr=False)
    results: pd.DataFrame = field(repr=False)

    @property
    def studies(self) -> list["Run"]:
        folders = (self.folder / STUDIES_FOLDER / name for name in self.manifest.studies)
        return [read_run(folder) for folder in folders if folder.exists()]

    @property
    def home(self) -> Path:
        """The folder that holds its trials."""
        return self.folder.absolute().parents[1] if self.manifest.is_study else self.folder


def missing_from(run: Run) -> list[TrialId]:
    done = set(run.results[PLACE].itertuples(index=False, name=None))
    return [place for place in run.manifest.places() if place not in done]


def as_ranges(rows: Indices) -> str:
    """[0, 1, 2, 7] becomes "0-2,7"."""
    breaks = np.flatnonzero(np.diff(rows) != 1)
    starts = rows[np.r_[0, breaks + 1]].tolist()
    ends = rows[np.r_[breaks, -1]].tolist()
    return ",".join(f"{a}-{b}" if b > a else str(a) for a, b in zip(starts, ends, strict=True))


def describe_split(split: Split) -> str:
    """Return the test rows as ranges. Any listed training rows follow them, after a semicolon."""
    parts = [rows for rows in (split.test, split.listed_train) if rows is not None]
    return ";".join(map(as_ranges, parts))


def split_from(text: str, n_examples: int) -> Split:
    """Undo `describe_split`."""
    parts = []
    for ranges in text.split(";"):
        ends = (list(map(int, each.split("-"))) for each in ranges.split(","))
        parts.append(np.concatenate([np.arange(each[0], each[-1] + 1) for each in ends]))
    return Split(parts[0], n_examples, parts[1] if parts[1:] else None)


def write_description(folder: Path, manifest: Manifest, splits: Splits) -> None:
    """Old metrics go first, so that a kill never leaves them under a new manifest."""
    (folder / METRICS_FILE).unlink(missing_ok=True)
    parts = {
        name: [each.partition(";") for each in of_dataset] for name, of_dataset in splits.items()
    }
    test_rows = {name: [test for test, _, _ in of_dataset] for name, of_dataset in parts.items()}
    train_rows = {
        name: [train or None for _, _, train in of_dataset] for name, of_dataset in parts.items()
    }
    described = {"version": VERSION, "test_rows": test_rows}
    described["train_rows"] = {
        name: of_dataset for name, of_dataset in train_rows.items() if any(of_dataset)
    }
    write_manifest(folder, manifest)
    write_text(folder / SPLITS, json.dumps(described, indent=1) + "\n")


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_text(folder / MANIFEST, json.dumps(manifest.model_dump(), indent=1, default=plain) + "\n")


def write_results(folder: Path, manifest: Manifest, rows: dict[TrialId, Any]) -> pd.DataFrame:
    places = filter(rows.__contains__, manifest.places())
    listed = [dict(zip(PLACE, place, strict=True)) | rows[place] for place in places]
    counts = [name for name in edge_columns(stored_metrics()) if name not in _ALWAYS]
    counts += ["n_unscored"] if any("n_unscored" in row for row in listed) else []
    numbers = [*stored_metrics(), *manifest.own_metrics]
    numbers += ["select_seconds"] if any(method.select for method in manifest.learners) else []
    columns = dict.fromkeys([*_ALWAYS, *numbers, *counts, *_TEXTS])
    results = pd.DataFrame(listed, columns=list(columns))
    if levels := {data.name: data.level for data in manifest.datasets if data.study}:
        results.insert(1, "study", manifest.datasets[0].study)
        results.insert(2, "level", results.dataset.map(levels).astype(float))
    if listed:
        write_text(folder / METRICS_FILE, as_csv(results.astype(dict.fromkeys(counts, "Int64"))))
    results[["cpu", "record"]] = results[["cpu", "record"]].astype(object).fillna("")
    return results.astype(dict.fromkeys([*numbers, *counts, *_FACTS[:2]], float))


def read_run(folder: Path) -> Run:
    manifest = read_manifest(folder)
    for name, metric in manifest.own_metrics.items():
        own.declare(name, metric.sign, metric.needs_scores)
    if not (folder / METRICS_FILE).exists():
        return Run(folder, manifest, {}, pd.DataFrame(columns=_ALWAYS))
    splits = _read_splits(folder / SPLITS, manifest)
    try:
        run = Run(folder, manifest, splits, _read_results(File(folder / METRICS_FILE), manifest))
    except InputError as error:
        raise InputError(f"{error} Run the experiment again to rewrite it.") from error
    if later := next_edition(run.home):
        return _with_shared_rows(
            run, read_run(later / folder.absolute().relative_to(run.home.absolute()))
        )
    if manifest.version <= 5 and not is_recorded(run):
        return with_baselines(run, read_record(manifest.config.like, manifest.release_of_record))
    return run


def _with_shared_rows(earlier: Run, later: Run) -> Run:
    is_shared = later.results.set_index(PLACE).index.isin(missing_from(earlier))
    results = pd.concat([earlier.results, later.results[is_shared]], ignore_index=True)
    return replace(earlier, results=results)


def read_record(name: str | None, release: str | None = None) -> list[Run]:
    """Return a record's main run and its studies, or nothing if there is no such record."""
    if not name or name not in {folder.name for folder in RECORD.iterdir()}:
        return []
    main = read_run(folder_of_record(name, release))
    return [main, *main.studies]


def is_recorded(run: Run) -> bool:
    """Whether it is one of the records that ship with insdif."""
    return run.home.resolve().parent == RECORD.resolve() or bool(next_edition(run.home))


def _read_splits(path: Path, manifest: Manifest) -> Splits:
    stored = read_json(path)
    splits = {}
    for data in manifest.datasets:
        try:
            tests = stored["test_rows"][data.name]
            trains = stored.get("train_rows", {}).get(data.name, [None] * data.n_splits)
            pairs = zip(tests, trains, range(data.n_splits), strict=True)
            splits[data.name] = [test + (f";{train}" if train else "") for test, train, _ in pairs]
        except (LookupError, TypeError, ValueError, AttributeError):
            problem = f"{path} lacks splits of {data.name}."
            raise InputError(f"{problem} Run the experiment again.") from None
    return splits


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

    numbers = results.drop(columns=["dataset", "study", "learner", *_TEXTS], errors="ignore")
    cells = numbers.to_numpy(object, na_value=np.nan)
    is_finite = np.isfinite(pd.to_numeric(cells.ravel(), errors="coerce")).reshape(cells.shape)
    counts = ["split", *_FACTS[2:]]
    is_wrong = ~is_finite & (pd.notna(cells) | numbers.columns.isin(counts))
    for name, wrong_rows in zip(numbers, is_wrong.T, strict=True):
        refuse(wrong_rows, f"{name} is not a number.")
    # In one block, since every later selection of rows takes time for each block.
    parsed = pd.DataFrame(cells.astype(float), results.index, numbers.columns)
    parsed[counts] = parsed[counts].astype(int)
    results = results.drop(columns=numbers.columns).join(parsed)[results.columns]
    for name, entries in (("dataset", manifest.datasets), ("learner", manifest.learners)):
        names = {escape_formula(each.name).lstrip(" "): each.name for each in entries}
        results[name] = results[name].str.lstrip(" ").map(names)
    results[_TEXTS] = results[_TEXTS].astype(object).fillna("").astype(str)
    for name in ("tuned", "diagnostics"):
        refuse(~results[name].map(_is_mapping), f"{name} is not a JSON object.")
    refuse(results[_FACTS].lt([0, 0, 1, 1, 0]).any(axis=1), "a time or a size is too small.")
    refuse(~results.set_index(PLACE).index.isin(manifest.places()), "the run has no such trial.")
    refuse(results.duplicated(PLACE), "this trial is listed twice.")
    if "precision_at_1" in results and "n_unlabelled" not in results:
        raise file.error(1, "there must be one column 'n_unlabelled'.")
    return migrations.results(results, manifest.version)


def _is_mapping(text: str) -> bool:
    try:
        return isinstance(json.loads(text or "{}"), dict)
    except (ValueError, RecursionError):
        return False
