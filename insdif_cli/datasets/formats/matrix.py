"""A bare matrix of numbers, in a CSV, .npy or .mat file."""

import io
from pathlib import Path

import numpy as np

from insdif_cli.arrays import Floats, dense
from insdif_cli.datasets.dataset import Schema
from insdif_cli.datasets.formats.detect import FORMATS, detect
from insdif_cli.datasets.formats.matlab.variables import MatFile
from insdif_cli.datasets.options import ReadOptions
from insdif_cli.datasets.source import File, damage_reported
from insdif_cli.errors import InputError, listing


def read_matrix(path: Path) -> tuple[Floats, list[str] | None]:
    """The values, and the columns' names if the file has them."""
    file = File(path)
    if file.content.startswith(b"\x93NUMPY"):
        with damage_reported(path, "a matrix of numbers"):
            values = np.load(io.BytesIO(file.content), allow_pickle=False)
            return values.astype(np.float64, casting="same_kind").reshape(len(values), -1), None
    if detect(file) is FORMATS["matlab"]:
        variables = MatFile(file)
        matrices = {n: variables.matrix(n) for n in variables.names if variables.is_numeric(n)}
        # A number saved beside it, such as a time, cannot be the one meant.
        names = [name for name, each in matrices.items() if each.shape != (1, 1)] or [*matrices]
        if len(names) != 1:
            raise InputError(f"{path} must hold one matrix, not {listing(names) or 'none'}.")
        return dense(matrices[names[0]]), None
    data = FORMATS["csv"].read([file], ReadOptions(), Schema(0))
    if words := [column.name for column in data.schema.columns or () if column.categories]:
        raise InputError(f"{path}: column {words[0]!r} holds text, not numbers.")
    return data.features, data.feature_names if data.schema.columns else None
