"""Scores and predictions that another program made, as trials like any other."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from insdif_cli.arrays import Floats, Indices, Split, as_labels
from insdif_cli.datasets.dataset import Dataset, numbered
from insdif_cli.datasets.formats.matrix import OutputMatrix, read_outputs
from insdif_cli.datasets.formats.tabular.identifiers import is_named_like_one
from insdif_cli.datasets.formats.tabular.layout import loose
from insdif_cli.errors import InputError, listing
from insdif_cli.experiment.config.load import Config
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.outcome import Outcome
from insdif_cli.experiment.storage.manifest import DatasetFacts

_UNTIED = (
    "Nothing ties its files to these splits, and files for another seed would give wrong figures. "
    "Add a `row` column to them, or name their splits with `evaluation: {kind: given}`."
)


class Files(NamedTuple):
    """A method's files for one split."""

    paths: dict[str, Path]  # by the kind of output that each holds
    number: int  # of the split, as their names count
    examples_in: str | None
    warning: str = ""


def files_of(method: Method, config: Config, data: DatasetFacts, split: int) -> Files:
    """The names count from 1, as MATLAB does, if there is no file 0 but one past the last."""
    patterns = {"scores": method.scores, "predictions": method.predictions}

    def numbered_as(number: int) -> dict[str, Path]:
        return {
            kind: config.path(
                pattern.replace("{split}", str(number)).replace("{dataset}", data.name)
            )
            for kind, pattern in patterns.items()
            if pattern
        }

    first, beyond = (next(iter(numbered_as(each).values())) for each in (0, data.n_splits))
    number = split + (beyond.exists() and not first.exists())
    warning = ""
    if first != beyond and first.exists() and beyond.exists():
        warning = f"There are both {first.name} and {beyond.name}, so splits were counted from 0."
    return Files(numbered_as(number), number, method.examples_in, warning)


def outcome_of(files: Files, data: Dataset, split: Split, is_drawn: bool) -> Outcome:
    """The split has its test rows as they were listed. `is_drawn` says that a seed chose them."""
    found = {}
    warnings = [files.warning] if files.warning else []
    matrices: dict[str, tuple[Path, OutputMatrix]] = {}
    tied = set()  # the files that show which rows they are of
    for kind, path in files.paths.items():
        if not path.is_file():
            problem = f"it should hold split {files.number} of {data.name}"
            raise InputError(f"{path} is missing: {problem}.")
        held = read_outputs(path, kind)
        if truth := held.pop("truth", None):
            _check_truth(path, truth, data, split, files.number)
            tied.add(path)
        matrices |= {
            each: (path, held[each]) for each in held if each == kind or each not in files.paths
        }
    for kind, (path, matrix) in matrices.items():
        shape = len(split.test), len(data.label_names)
        frame, doubt = _with_examples_in_rows(path, matrix, shape, files.examples_in)
        warnings += [doubt] if doubt else []
        table = _OutputFile(path, frame, data, files.number, split.test)
        found[kind] = table.values()
        if is_drawn and table.listed_rows is None and path not in tied:
            warnings.append(_UNTIED)
        if table.has_unmatched_names:
            warnings.append(f"{data.name}'s labels have no names, so columns match by position.")
    sets = found.get("predictions")
    predictions = (
        None if sets is None else as_labels(sets, f"{matrices['predictions'][0]}: predictions")
    )
    facts = {
        "n_train": len(split.train),
        "tuned": "",
        "warnings": " ".join(dict.fromkeys(warnings)),
        "diagnostics": "",
    }
    rows = np.sort(split.test)
    labels = data.sparse_labels[rows].toarray()
    observed = None if data.observed is None else data.observed[rows]
    return Outcome(facts, rows, labels, found.get("scores"), predictions, observed=observed)


def _check_truth(path: Path, truth: OutputMatrix, data: Dataset, split: Split, number: int) -> None:
    """The labels that the other program tested on show whether it had the same rows."""
    theirs = truth.frame.to_numpy() > 0
    ours = data.sparse_labels[split.test].toarray()
    fitting = [each for each in (theirs, theirs.T) if each.shape == ours.shape]
    n_wrong = [np.count_nonzero((each != ours).any(axis=1)) for each in fitting]
    if 0 in n_wrong:
        return
    problem = f"it is {theirs.shape[0]} x {theirs.shape[1]}, not {ours.shape[1]} x {len(ours)}"
    if n_wrong:
        problem = f"{min(n_wrong):,} of {len(ours):,} examples differ"
    raise InputError(
        f"{path}: {truth.variable} is not the labels of split {number} of {data.name}: {problem}. "
        "The file is for other splits, or has its rows in another order. Run that program on the "
        "rows that `insdif splits` lists."
    )


def _with_examples_in_rows(
    path: Path, matrix: OutputMatrix, shape: tuple[int, int], examples_in: str | None
) -> tuple[pd.DataFrame, str]:
    """Return the matrix, and any doubt. MATLAB programs usually save labels by examples."""
    frame = matrix.frame
    if examples_in:
        return frame.T.reset_index(drop=True) if examples_in == "columns" else frame, ""
    if matrix.variable is None or frame.shape != shape[::-1]:
        return frame, ""
    if shape[0] != shape[1]:
        return frame.T, ""
    doubt = f"{matrix.variable} is square, so its shape does not show where the examples are"
    way_out = "Give the method `examples_in: columns` or `examples_in: rows`."
    if matrix.is_conventional:
        raise InputError(f"{path}: {doubt}. {way_out}")
    return frame, f"{doubt}, and they were taken to be its rows. {way_out}"


class _OutputFile:
    """One file's matrix, matched to a split's rows and to the data set's labels."""

    def __init__(
        self, path: Path, frame: pd.DataFrame, data: Dataset, split: int, rows: Indices
    ) -> None:
        self._path = path
        self._labels = data.label_names
        self._rows = rows
        self._where = f"split {split} of {data.name}"
        self._frame = frame
        self.has_unmatched_names = False
        self.listed_rows: Indices | None = None
        self._take_other_columns(split)

    def values(self) -> Floats:
        """Return the matrix, with the test rows in rising order and the labels in theirs."""
        frame = self._frame
        wanted = (len(self._rows), len(self._labels))
        for name, cells in frame.items():
            if not is_numeric_dtype(cells):
                raise InputError(f"{self._path}: column {name!r} holds text, not numbers.")
        if frame.shape != wanted:
            turned = " Transpose it, or give `examples_in`." if frame.shape[::-1] == wanted else ""
            raise InputError(
                f"{self._path} is {frame.shape[0]} x {frame.shape[1]}, but {self._where} has "
                f"{wanted[0]} test examples x {wanted[1]} labels.{turned}"
            )
        values = frame.to_numpy(float)
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0] + 1
            raise InputError(
                f"{self._path} has a NaN, infinite or empty value in row {row}, column {column}."
            )
        rows = self._rows if self.listed_rows is None else self.listed_rows
        return values[np.argsort(rows)][:, self._columns()]

    def _take_other_columns(self, split: int) -> None:
        """Check and drop the columns that say which example a row is."""
        frame = self._frame
        kept = []
        for at, (name, cells) in enumerate(frame.items()):
            is_spare = frame.shape[1] > len(self._labels) and name not in self._labels
            role = name.lower() if is_spare and isinstance(name, str) else None
            are_test_rows = set(cells) == set(self._rows) and cells.is_unique
            if role == "row" and not are_test_rows:
                raise InputError(
                    f"{self._path}: its `row` column does not list the test rows of {self._where}, "
                    "counted from 0. It may be for another seed, or for other splits."
                )
            if role == "split" and (cells != split).any():
                raise InputError(f"{self._path}: its `split` column is not {split} throughout.")
            is_index = role is not None and (
                role in ("", "split") or is_named_like_one(name) or not is_numeric_dtype(cells)
            )
            # A frame's own index counts from 0 whatever the rows are, so that shows nothing.
            is_telling = are_test_rows and list(cells) != list(range(len(cells)))
            if not is_index:
                kept.append(at)
            elif role == "row" or (is_telling and self.listed_rows is None):
                self.listed_rows = cells.to_numpy(np.intp)
        self._frame = frame.iloc[:, kept]

    def _columns(self) -> list[int]:
        """Return the position of each label's column."""
        names = list(map(str, self._frame))
        positions = list(range(len(self._labels)))
        has_header = isinstance(self._frame.columns[0], str)
        if has_header and (found := _by_name(names, self._labels)):
            return found
        if _only_numbers_them(names) or len(names) == 1:
            return positions
        if self._labels == numbered("label", len(names)) and not _numbers_in(names):
            self.has_unmatched_names = True
            return positions
        raise InputError(
            f"{self._path}: its columns ({listing(names)}) cannot be matched to the labels "
            f"({listing(self._labels)}). Name each column as its label, or drop the header and put "
            "them in that order."
        )


def _by_name(names: list[str], labels: list[str]) -> list[int] | None:
    """Names may differ from the labels in case and punctuation, and by one prefix and suffix."""
    for spell in (str, _letters):
        theirs = list(map(spell, names))
        ours = list(map(spell, labels))
        places = {name: at for at, name in enumerate(theirs)}
        affixes = {
            (theirs[0][:start], theirs[0][start + len(label) :])
            for label in ours
            for start in range(len(theirs[0]) + 1)
            if theirs[0].startswith(label, start)
        }
        for prefix, suffix in sorted(affixes, key=lambda pair: (len("".join(pair)), pair)):
            wanted = [prefix + label + suffix for label in ours]
            if len(places) == len(ours) and set(wanted) == set(places):
                return [places[name] for name in wanted]
    return None


def _letters(name: str) -> str:
    """R and MATLAB rewrite the punctuation in a column's name."""
    return re.sub(r"[\W_]", "", loose(name))


def _numbers_in(names: list[str]) -> list[int] | None:
    """Return the numbers of names such as V1, V2, V3, which are equal but for those."""
    parts = [re.fullmatch(r"(.*?)(\d+)(\D*)", name) for name in names]
    if all(parts) and len({(each[1], each[3]) for each in parts if each}) == 1:
        return [int(each[2]) for each in parts if each]
    return None


def _only_numbers_them(names: list[str]) -> bool:
    return _numbers_in(names) in (list(range(len(names))), list(range(1, len(names) + 1)))
