"""NumPy's .npz files: two matrices as in a MATLAB file, or a table. No pickle is ever loaded."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.arrays import Matrix
from insdif_cli.datasets.dataset import Dataset, numbered
from insdif_cli.datasets.formats.matlab.matrices import read_matrices
from insdif_cli.datasets.formats.tabular.frames import read_tables
from insdif_cli.datasets.formats.tabular.joining import LABEL_PREFIX, Table
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File, checked_archive, damage_reported
from insdif_cli.errors import InputError


class _Arrays:
    def __init__(self, file: File) -> None:
        self.path = file.path
        with damage_reported(file.path, "an .npz file"):
            self._archive = checked_archive(file)
        self.names = [name.removesuffix(".npy") for name in self._archive.namelist()]
        if {"format", "shape", "data"} <= set(self.names):
            raise InputError(
                f"{file.path} is one SciPy sparse matrix, with no labels. Save it with them, as in "
                'scipy.io.savemat("data.mat", {"X": X, "Y": Y}), or pass both to Model.fit.'
            )
        self.array = cache(self._unpacked)

    def _unpacked(self, name: str) -> Any:
        with (
            damage_reported(self.path, "an .npz file"),
            self._archive.open(f"{name}.npy") as member,
        ):
            head = member.peek(256)[:256]  # type: ignore[attr-defined]
            if b"'|O'" in head:
                return None
            return np.lib.format.read_array(member, allow_pickle=False)

    def is_numeric(self, name: str) -> bool:
        return (array := self.array(name)) is not None and array.dtype.kind in "biuf"

    def matrix(self, name: str) -> Matrix:
        if not self.is_numeric(name) or (array := self.array(name)).ndim != 2:
            raise InputError(f"{self.path}: {name!r} is not a matrix of numbers. {_NO_PICKLE}")
        return array.astype(np.float64)

    def table(self) -> pd.DataFrame | None:
        """If it has an array for each column, or one record array, or one matrix."""
        arrays = {name: self.array(name) for name in self.names}
        plain = [array for array in arrays.values() if array is not None]
        if len(arrays) == len(plain) == 1 and plain[0].ndim == 2:
            columns: Any = dict(zip(numbered("column", plain[0].shape[1]), plain[0].T, strict=True))
        elif any(array.ndim != 1 or len(array) != len(plain[0]) for array in plain):
            return None
        elif len(plain) < len(arrays) or not plain:
            name = next((name for name, array in arrays.items() if array is None), "")
            raise InputError(f"{self.path}: {name!r} holds no plain array. {_NO_PICKLE}")
        else:
            columns = plain[0] if plain[0].dtype.names else arrays
        with damage_reported(self.path, "a table"):
            return pd.DataFrame(columns).rename(index=lambda row: row + 1)


_OF_MATRICES = (
    "features_variable",
    "labels_variable",
    "candidates_variable",
    "train_on",
    "label_count",
    "label_list",
    "blank_labels",
)
_OF_COLUMNS = (
    "ignore_columns",
    "feature_columns",
    "trusted_columns",
    "time_column",
    "group_column",
)
_NO_PICKLE = "An array of objects is a pickle, which is never loaded: save it as numbers or as str."


def read(files: list[File], options: Request) -> Dataset:
    archives = list(map(_Arrays, files))
    frames: list[Any] = [] if options.features_variable else [each.table() for each in archives]
    if frames and all(frame is not None for frame in frames):
        is_named = frames[0].columns[0] != "column1"
        pairs = zip(files, frames, strict=True)
        return read_tables([Table(f.path, frame, is_named=is_named) for f, frame in pairs], options)
    options.allow_only([*_OF_MATRICES, *_OF_COLUMNS], f"{files[0].path}'s matrices")
    data = read_matrices(archives, options)
    if data.candidates is not None or data.train_on:
        options.allow_only(_OF_MATRICES, f"{files[0].path}, which has candidate labels")
        return data
    return _as_a_table(data, files[0], options)


def _as_a_table(data: Dataset, file: File, options: Request) -> Dataset:
    """A saved frame may have brought its row numbers or its groups along, as columns."""
    columns = numbered("column", data.schema.width)
    frame = pd.DataFrame(data.values, range(1, data.n_examples + 1), columns, copy=False)
    labels = pd.DataFrame(data.labels.astype(np.int8), frame.index, data.label_names)
    table = Table(file.path, frame.join(labels.add_prefix(LABEL_PREFIX)), is_named=False)
    read = read_tables([table], replace(options, label_count=None))
    notes = [note for note in read.notes if LABEL_PREFIX not in note]
    return replace(read, n_train=data.n_train, observed=data.observed, notes=(*data.notes, *notes))
