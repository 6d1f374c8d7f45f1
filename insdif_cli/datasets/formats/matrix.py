"""A bare matrix of numbers, in a CSV, .npy or .mat file."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from insdif_cli.arrays import dense
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.formats.detect import FORMATS, detect
from insdif_cli.datasets.formats.matlab.variables import MatFile
from insdif_cli.datasets.formats.tabular.cells import CellReader, is_value
from insdif_cli.datasets.formats.tabular.table import Origin
from insdif_cli.datasets.source import File, damage_reported
from insdif_cli.errors import InputError, listing


def read_matrix(path: Path) -> pd.DataFrame:
    """Return the values. The columns are named by text only if the file has a header."""
    file = File(path)
    if file.content.startswith(b"\x93NUMPY"):
        with damage_reported(path, "a matrix of numbers"):
            values = np.load(io.BytesIO(file.content), allow_pickle=False)
            values = values.astype(np.float64, casting="same_kind")
            return pd.DataFrame(values.reshape(len(values), -1))
    if detect(file) is FORMATS["matlab"]:
        variables = MatFile(file)
        matrices = {n: variables.matrix(n) for n in variables.names if variables.is_numeric(n)}
        # A number saved beside it, such as a time, cannot be the one meant.
        names = [name for name, each in matrices.items() if each.shape != (1, 1)] or [*matrices]
        if len(names) != 1:
            raise InputError(f"{path} must hold one matrix, not {listing(names) or 'none'}.")
        return pd.DataFrame(dense(matrices[names[0]]))
    return _from_csv(file)


def _from_csv(file: File) -> pd.DataFrame:
    """A column of text, such as the rows' names, stays text."""
    sheet = Sheet(file)
    frame = sheet.frame(sheet.may_have_decimal_commas)
    origin = Origin([file.path], sheet.lines, len(frame))
    cells = CellReader(origin, sheet.doubted_marks)
    for at, name in enumerate(sheet.names):
        if is_numeric_dtype(frame[at]) or frame[at].dropna().astype(str).map(is_value).any():
            frame[at] = cells.read(name, frame[at], None, is_label=True)[1]
    cells.check_decimal_marks()
    if sheet.is_named:
        return frame.set_axis(sheet.names, axis=1)
    return frame.drop(columns=[at for at, name in enumerate(sheet.names) if not name])  # an index
