"""A column that lists each row's tags. A cell that is not plainly such a list is refused."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import sparse

from insdif_cli.arrays import Bools, Labels
from insdif_cli.datasets.dataset import numbered
from insdif_cli.datasets.formats.tabular.identifiers import is_named_like_one
from insdif_cli.datasets.formats.tabular.literals import Bare, parse_literal
from insdif_cli.datasets.formats.tabular.table import LABEL_WORDS
from insdif_cli.datasets.origin import Origin
from insdif_cli.errors import InputError, counted, excerpt, listing

_SEPARATORS = ";|,"
_NO_TAG = ("NA", "N/A", "NaN", "nan", "NULL", "null", "None")  # as programs write an empty cell
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)")
_EACH_IN_BRACKETS = re.compile(r"(?:<[^<>]+>\s*)+|(?:\[[^\[\]\",]+\]\s*){2,}")
_NUMBERS = re.compile(r"(?:(?:-?\d++(?:\.\d*+)?(?:e[-+]\d++)?|True|False)(?:\s++|$))+")
_FLAG = re.compile(r"-?1|0|[Tt]rue|[Ff]alse")
_SHARE = re.compile(r"[01]|0\.\d+|\d(?:\.\d+)?e-\d+")
_LIKELY_NAME = re.compile(r"tag|label|categor|topic|genre|class|keyword", re.IGNORECASE)


class Tags(NamedTuple):
    labels: Labels
    names: list[str]
    notes: list[str]
    warnings: list[str]


def read_tags(
    name: str, cells: pd.Series, separator: str | None, origin: Origin, is_known: bool = False
) -> Tags:
    """With `is_known`, a model has the tags already, so how they are written is not in doubt."""
    column = f"{origin.paths[0]}, column {name!r}"
    listed = []
    for row, cell in enumerate(cells):
        try:
            listed.append(_items(cell))
        except ValueError as error:
            problem = f"{excerpt(str(cell))} is not a list of tags: {error}."
            raise InputError(f"{origin.at(row)}, column {name!r}: {problem}") from error
    unsplit = {item for items in listed for item in items if isinstance(item, Bare)}
    mark = separator or _separator(column, unsplit)
    rows = [[tag for item in items for tag in _split(item, mark)] for items in listed]
    if (flags := _as_flags(name, rows, origin)) is not None:
        note = f"each cell of {name!r} has a 0 or a 1 for each of {flags.shape[1]} labels"
        return Tags(sparse.csr_matrix(flags), numbered("label", flags.shape[1]), [note], [])

    tags = labels_of(rows)
    if empty := sorted({cell.strip() for cell in cells if isinstance(cell, str)} & {*_NO_TAG}):
        tags.notes.append(f"a cell that says only {listing(empty)} has no tag")
    if is_known:
        return tags
    if separator and not any(separator in item for item in unsplit):
        tags.warnings.append(f"tags_separator {separator!r} occurs in no cell of {name!r}")
    elif not separator and (tags.labels.getnnz(axis=1) > 1).mean() <= 0.02 and unsplit:
        tags.warnings.extend(_check_joined(column, tags))
    return tags


def labels_of(rows: list[list[str]]) -> Tags:
    """The labels are the distinct tags, in sorted order."""
    counts = Counter(chain.from_iterable(map(set, rows)))
    names = sorted(counts)
    places = {tag: at for at, tag in enumerate(names)}
    by_row = [sorted({places[tag] for tag in tags}) for tags in rows]
    indices = np.fromiter(chain.from_iterable(by_row), int)
    ends = np.cumsum([0, *map(len, by_row)])
    labels = sparse.csr_matrix(
        (np.ones(len(indices), bool), indices, ends), (len(rows), len(names))
    )
    notes = []
    spellings = Counter(map(_plainly, names))
    if alike := sorted((tag for tag in names if spellings[_plainly(tag)] > 1), key=_plainly):
        notes.append(f"tags that differ only in case or form were kept apart: {listing(alike)}")
    if once := [tag for tag in names if counts[tag] == 1]:
        notes.append(f"{counted(len(once), 'tag')} seen only once: {listing(once)}")
    return Tags(labels, names, notes, [])


def _plainly(tag: str) -> str:
    return normalize("NFKC", tag).casefold().rstrip(".")


def likely_column(columns: list[tuple[str, pd.Series]]) -> str | None:
    """Return the one that looks most like tags: short pieces that recur, or a telling name."""
    merits = {}
    for name, cells in columns:
        sample = [] if pd.api.types.is_numeric_dtype(cells) else cells[:200].dropna().tolist()
        pieces = [piece.strip() for cell in sample for piece in re.split("[;|,]", str(cell))]
        has_lists = len(pieces) > len(sample) or any(map(_is_listed, sample))
        if pieces and np.median(list(map(len, pieces))) <= 30:
            recur = len(set(pieces)) <= 0.7 * len(pieces)
            merits[name] = 2 * bool(_LIKELY_NAME.search(name)) + (has_lists and recur)
    return max(merits, key=merits.__getitem__) if any(merits.values()) else None


def _is_listed(cell: Any) -> bool:
    return not isinstance(cell, str) or cell.startswith(("[", "{", "<"))


def _items(cell: Any) -> list[str]:
    """Return the cell's items. A `Bare` one may still hold several tags."""
    if isinstance(cell, str):
        text = cell.strip()
        if _SPREADSHEET_ERROR.fullmatch(text):
            raise ValueError("it is a spreadsheet's error")
        if _EACH_IN_BRACKETS.fullmatch(text):
            return re.findall(r"[<\[]([^<>\[\]]+)", text)
        is_quoted_list = re.fullmatch(r"""(?:(['"])(?:(?!\1).)*\1\s*,?\s*)+""", text)
        cell = parse_literal(f"[{text}]" if is_quoted_list else text)
        if cell is None:
            return [] if text in _NO_TAG else [Bare(text)]
    if isinstance(cell, dict):
        return _of_object(cell)
    items = [_name_in(each) for each in (cell if is_list_like(cell) else [cell])]
    return [_as_text(item) for item in items if not pd.isna(item)]


def _of_object(cell: dict[str, Any]) -> list[str]:
    """It wraps one list, as Label Studio's does, or has a flag for each name, as spaCy's does."""
    values = list(cell.values())
    if len(values) == 1 and is_list_like(values[0]) and not isinstance(values[0], dict):
        return _items(values[0])
    flags = [0 if each is None else LABEL_WORDS.get(str(each).lower()) for each in values]
    if None in flags:
        raise ValueError("an object must hold one list, or a 0 or a 1 for each tag")
    return [str(name) for name, flag in zip(cell, flags, strict=True) if flag == 1]


def _name_in(item: Any) -> Any:
    """An object is one tag if it has a name, and otherwise only identifiers."""
    if isinstance(item, dict):
        others = [value for key, value in item.items() if not is_named_like_one(str(key))]
        if len(others) != 1 or not isinstance(others[0], str) or isinstance(others[0], Bare):
            raise ValueError("an object in it must have a name, and at most an id beside that")
        return others[0]
    if is_list_like(item):
        raise ValueError("it has lists within a list")
    return item


def _as_text(item: Any) -> str:
    if isinstance(item, str):
        return item
    return f"{item:.0f}" if isinstance(item, float | np.floating) and item % 1 == 0 else str(item)


def _separator(column: str, unsplit: set[Bare]) -> str:
    used = [mark for mark in _SEPARATORS if any(mark in item for item in unsplit)]
    if len(used) > 1:
        marks = " or ".join(map(repr, used))
        raise InputError(f"{column}: its tags could be separated by {marks}. Give tags_separator.")
    return used[0] if used else "\n"


def _split(item: str, mark: str) -> Iterator[str]:
    pieces = item.split(mark) if isinstance(item, Bare) else [item]
    for piece in filter(None, map(str.strip, pieces)):
        are_numbers = isinstance(item, Bare) and _NUMBERS.fullmatch(piece)  # as NumPy prints them
        yield from piece.split() if are_numbers else [normalize("NFC", piece)]


def _as_flags(name: str, rows: list[list[str]], origin: Origin) -> Bools | None:
    """Return the labels, if each row has a 0 or a 1 for every label rather than tags."""
    cells = {re.sub(r"\.0*$", "", item) for item in set(chain.from_iterable(rows))}
    width = max(map(len, rows), default=0)
    are_flags = all(map(_FLAG.fullmatch, cells))
    if width < 2 or not (are_flags or all(map(_SHARE.fullmatch, cells))):
        return None
    short = [row for row, items in enumerate(rows) if len(items) < width]
    if short and all(len(set(items)) == len(items) for items in rows):
        return None  # the tags 0 and 1
    if short:
        problem = f"it has {counted(len(rows[short[0]]), 'value')}, and other rows have {width}"
        raise InputError(f"{origin.at(short[0])}, column {name!r}: {problem}, one for each label.")
    if not are_flags or {"0", "-1"} <= cells:
        raise InputError(
            f"{origin.paths[0]}, column {name!r} has a number for each of {width} labels, but not "
            "only 0 and 1. Scores and unknown labels are not tags."
        )
    return np.array([[item[0] in "1Tt" for item in items] for items in rows])


def _check_joined(column: str, tags: Tags) -> Iterator[str]:
    """Hardly a row has two tags. If tags are made of others, an unknown separator may join them."""
    names = tags.names
    joiners = Counter(
        run.strip() or run[0] for tag in names for run in {*re.findall(r"\W+|_", tag)}
    )
    doubt = None
    for joiner, count in joiners.most_common(5):
        parts = [{*map(str.strip, tag.split(joiner))} - {""} for tag in names]
        alone = {piece for each in parts if len(each) == 1 for piece in each}
        made = [
            tag for tag, each in zip(names, parts, strict=True) if len(each) > 1 and each <= alone
        ]
        pieces = set().union(*parts)
        if len(made) >= max(2, count / 4) or len(pieces) <= min(len(names) - 3, 0.7 * len(names)):
            example = made[0] if made else max(names, key=lambda tag: tag.count(joiner))
            raise InputError(
                f"{column}: its tags seem to be joined by {joiner!r}, as in {excerpt(example)}. "
                f"Give tags_separator {joiner!r}, or ';' if each cell really is one tag."
            )
        are_mostly_unique = (tags.labels.getnnz(axis=0) == 1).mean() > 0.5 and count > len(
            names
        ) / 2
        doubt = doubt or (joiner if made or are_mostly_unique else None)
    if doubt:
        yield f"hardly a row has two tags. If {doubt!r} separates them, give it as tags_separator"
