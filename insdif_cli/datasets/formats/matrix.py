"""Another program's outputs: bare matrices of numbers, in a CSV, .npy or .mat file."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from insdif_cli.arrays import dense
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.formats.detect import FORMATS, detect
from insdif_cli.datasets.formats.matlab.variables import MatFile
from insdif_cli.datasets.formats.tabular.cells import CellReader, is_value
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.source import File, damage_reported
from insdif_cli.errors import InputError, listing

# As the field's MATLAB programs name them.
_KINDS = {"outputs": "scores", "pre_labels": "predictions"}
_TRUTH = ("test_target", "test_targets")


class OutputMatrix(NamedTuple):
    frame: pd.DataFrame  # its columns are named by text only if the file has a header
    variable: str | None = None  # in a .mat file

    @property
    def is_conventional(self) -> bool:
        return (self.variable or "").lower() in _KINDS


def read_outputs(path: Path, kind: str) -> dict[str, OutputMatrix]:
    """Return the file's "scores" or "predictions".

    A .mat file may hold the other kind too, and the "truth" that its program was given.
    """
    file = File(path)
    if file.content.startswith(b"\x93NUMPY"):
        with damage_reported(path, "a matrix of numbers"):
            values = np.load(io.BytesIO(file.content), allow_pickle=False)
            values = values.astype(np.float64, casting="same_kind")
            return {kind: OutputMatrix(pd.DataFrame(values.reshape(len(values), -1)))}
    if detect(file) is FORMATS["matlab"]:
        return _from_matlab(file, kind)
    return {kind: OutputMatrix(_from_csv(file))}


def _from_matlab(file: File, kind: str) -> dict[str, OutputMatrix]:
    variables = MatFile(file)
    numeric = [name for name in variables.names if variables.is_numeric(name)]
    targets = [name for name in numeric if name.lower() in _TRUTH]
    numeric = [name for name in numeric if name not in targets]
    names = {_KINDS[name.lower()]: name for name in numeric if name.lower() in _KINDS}
    if kind not in names:
        # A number saved beside it, such as a time, cannot be the one meant.
        found = [name for name in numeric if variables.matrix(name).shape != (1, 1)] or numeric
        if len(found) != 1:
            raise InputError(
                f"{file.path} must hold one matrix, or Outputs and Pre_Labels, not "
                f"{listing(found) or 'none'}."
            )
        names = {kind: found[0]}
    if targets:
        names["truth"] = targets[0]
    return {
        each: OutputMatrix(pd.DataFrame(dense(variables.matrix(name))), name)
        for each, name in names.items()
    }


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
