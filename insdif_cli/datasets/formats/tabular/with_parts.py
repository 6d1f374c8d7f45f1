"""Columns whose cells have parts: lists, names and amounts. Only named columns are read so."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from insdif_cli.arrays import Floats
from insdif_cli.datasets.columns import AMOUNT, LIST, NAMES, Column
from insdif_cli.datasets.formats.tabular import amounts, lists
from insdif_cli.datasets.formats.tabular.cells import (
    MISSING,
    CellReader,
    UnusableError,
    holds_dates,
    is_value,
)
from insdif_cli.datasets.formats.tabular.tag_cells import nesting_of
from insdif_cli.datasets.origin import Origin
from insdif_cli.errors import InputError, excerpt

_FEW_CATEGORIES = 50  # among which two spellings of one are worth a user's look


def read_named(
    reader: CellReader, name: str, cells: pd.Series, origin: Origin
) -> tuple[Column, Floats]:
    """Read a column that `feature_columns` names, as whatever it holds."""
    if pd.api.types.is_numeric_dtype(cells) or holds_dates(cells):
        return reader.read(name, cells, None, is_label=False)
    filled = [cell for cell in map(_tidied, cells) if cell is not None]
    counts = Counter(cell for cell in filled if isinstance(cell, str))
    if any(map(is_list_like, filled)) or (counts and all(map(nesting_of, counts))):
        return read_as(Column(name, None, LIST, lists.USUAL_SEPARATOR), cells, origin)
    if all(map(is_value, counts)):
        return reader.read(name, cells, None, is_label=False)
    if amounts.holds_amounts(counts):
        return read_as(Column(name, None, AMOUNT), cells, origin)
    if separator := lists.separator_of(counts):
        return read_as(Column(name, None, LIST, separator), cells, origin)
    try:
        return reader.read(name, cells, None, is_label=False)
    except UnusableError as error:
        is_plain_fault = len(counts) <= _FEW_CATEGORIES and str(error) != "text"
        if is_plain_fault or not lists.can_be_learnt(counts, None):
            raise
    return read_as(Column(name, None, NAMES), cells, origin)


def read_as(column: Column, cells: pd.Series, origin: Origin) -> tuple[Column, Floats]:
    """Read the cells as that kind of column. One with categories is a fitted model's."""
    tidied = list(map(_tidied, cells))
    filled = list(dict.fromkeys(cell for cell in tidied if cell is not None))

    def where(cell: Any) -> str:
        return f"{origin.at(tidied.index(cell))}, column {column.name!r}"

    if column.kind == AMOUNT:
        if listed := next(filter(is_list_like, filled), None):
            raise InputError(f"{where(listed)}: the model expects an amount, not a list.")
        requested = None if column.categories is None else column
        held, mark = amounts.read_amounts(filled, requested, where)
        column = column._replace(mark=mark)
    else:
        held = []
        for cell in filled:
            try:
                held.append("\n".join(lists.items_in(cell, column.mark)))
            except ValueError as error:
                raise InputError(f"{where(cell)}: {excerpt(str(cell))}: {error}.") from None
    categories = sorted(set(held) - {""})
    codes = {category: code for code, category in enumerate(categories)}
    code_of = {cell: codes.get(each, np.nan) for cell, each in zip(filled, held, strict=True)}
    values = np.array([code_of.get(cell, np.nan) for cell in tidied], float)
    return column._replace(categories=tuple(categories)), values


def _tidied(cell: Any) -> Any:
    """Return something that can be hashed, or None for a blank."""
    if isinstance(cell, dict) or (is_list_like(cell) and any(map(is_list_like, cell))):
        raise UnusableError("objects, or lists within lists")
    if is_list_like(cell):
        return tuple(cell)
    if isinstance(cell, str):
        return None if cell.strip().lower() in MISSING else cell.strip()
    return None if pd.isna(cell) else cell
