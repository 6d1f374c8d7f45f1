"""A column that lists each row's tags."""

import ast
import re
from collections import Counter
from itertools import chain
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from insdif_cli.arrays import Bools
from insdif_cli.datasets import limits
from insdif_cli.datasets.formats.tabular.table import Origin
from insdif_cli.errors import InputError, counted, listing

_SEPARATORS = ";|,"
_NO_TAG = ("NA", "N/A", "NaN", "nan", "NULL", "null", "None")  # as programs write an empty cell
_LIST = re.compile(r"\[.*\]|\{.*\}|\(\s*(?:['\"].*)?\)|set\(\)", re.DOTALL)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_LIKELY_NAME = re.compile(r"tag|label|categor|topic|genre|class|keyword", re.IGNORECASE)


def read_tags(
    name: str, cells: pd.Series, separator: str | None, origin: Origin
) -> tuple[Bools, list[str], list[str]]:
    """Return the labels, their names in sorted order, and notes."""
    plain = cells[cells.map(_is_plain)].astype(str)
    used = [mark for mark in _SEPARATORS if plain.str.contains(mark, regex=False).any()]
    if len(used) > 1 and not separator:
        raise InputError(
            f"{origin.paths[0]}, column {name!r}: its tags could be separated by "
            f"{' or '.join(map(repr, used))}. Give tags_separator."
        )
    rows = []
    for row, cell in enumerate(cells):
        try:
            rows.append(_tags(cell, separator or next(iter(used), ";")))
        except (ValueError, SyntaxError) as error:
            raise InputError(f"{origin.at(row)}, column {name!r}: not a list of tags.") from error
    counts = Counter(chain.from_iterable(rows))
    names = sorted(counts)
    limits.check_count(origin.paths[0], len(rows) * len(names), limits.MAX_CELLS, "label values")
    labels = np.zeros((len(rows), len(names)), bool)
    places = {tag: at for at, tag in enumerate(names)}
    for label_row, tags in zip(labels, rows, strict=True):
        label_row[[places[tag] for tag in tags]] = True

    notes = []
    spellings = Counter(tag.casefold() for tag in names)
    if alike := sorted((tag for tag in names if spellings[tag.casefold()] > 1), key=str.casefold):
        notes.append(f"tags that differ only in case were kept apart: {listing(alike)}")
    if once := [tag for tag in names if counts[tag] == 1]:
        notes.append(f"{counted(len(once), 'tag')} seen only once: {listing(once)}")
    if empty := sorted(set(plain.str.strip()) & set(_NO_TAG)):
        notes.append(f"a cell that says only {listing(empty)} has no tag")
    return labels, names, notes


def likely_column(columns: list[tuple[str, pd.Series]]) -> str | None:
    """Return the one that looks most like tags: short pieces that recur, or a telling name."""
    merits = {}
    for name, cells in columns:
        sample = [] if pd.api.types.is_numeric_dtype(cells) else cells[:200].dropna().tolist()
        pieces = [piece.strip() for cell in sample for piece in re.split("[;|,]", str(cell))]
        has_lists = len(pieces) > len(sample) or not all(map(_is_plain, sample))
        if pieces and np.median(list(map(len, pieces))) <= 30:
            recur = len(set(pieces)) <= 0.7 * len(pieces)
            merits[name] = 2 * bool(_LIKELY_NAME.search(name)) + (has_lists and recur)
    return max(merits, key=merits.__getitem__) if any(merits.values()) else None


def _is_plain(cell: Any) -> bool:
    return isinstance(cell, str) and not _LIST.fullmatch(cell.strip())


def _tags(cell: Any, separator: str) -> set[str]:
    items: Any
    if _is_plain(cell):
        items = [] if cell.strip() in _NO_TAG else cell.split(separator)
    elif isinstance(cell, str):
        inside = cell.strip().removeprefix("set")[1:-1]
        # Item by item, since Python would join those of NumPy's ['a' 'b'].
        is_quoted = not re.sub(r"np\.str_\(|[\s,)]", "", _QUOTED.sub("", inside))
        items = map(ast.literal_eval, _QUOTED.findall(inside)) if is_quoted else inside.split(",")
    elif isinstance(cell, dict):
        raise ValueError(cell)
    else:
        items = cell if pd.api.types.is_list_like(cell) else [cell]
    texts = (
        f"{item:.0f}" if isinstance(item, float) and item % 1 == 0 else str(item)
        for item in items
        if not pd.isna(item)
    )
    return {normalize("NFC", text.strip()) for text in texts} - {""}
