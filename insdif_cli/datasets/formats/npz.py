"""NumPy's .npz files: two matrices as in a MATLAB file, or a table. No pickle is ever loaded."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.arrays import Matrix
from insdif_cli.datasets.dataset import Dataset, numbered
from insdif_cli.datasets.formats.matlab.matrices import read_matrices
from insdif_cli.datasets.formats.tabular.frames import read_frames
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


_NO_PICKLE = "An array of objects is a pickle, which is never loaded: save it as numbers or as str."


def read(files: list[File], options: Request) -> Dataset:
    archives = list(map(_Arrays, files))
    tables: list[Any] = [] if options.features_variable else [each.table() for each in archives]
    if tables and all(table is not None for table in tables):
        is_named = tables[0].columns[0] != "column1"
        return read_frames(files, tables, "row", options, is_named)
    options.allow_only(
        ("features_variable", "labels_variable", "label_count"), f"{files[0].path}'s matrices"
    )
    return read_matrices(archives, options)
