"""One cell of a column of tags, in any of the shapes that programs give it."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_scalar

from insdif_cli.datasets.formats.tabular.identifiers import is_named_like_one
from insdif_cli.datasets.formats.tabular.literals import Bare, parse_literal
from insdif_cli.datasets.formats.tabular.table import LABEL_WORDS

NO_TAG = ("NA", "N/A", "NaN", "nan", "NULL", "null", "None")  # as programs write an empty cell
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)")
_EACH_IN_BRACKETS = re.compile(r"(?:<[^<>]+>\s*)+|(?:\[[^\[\]\",]+\]\s*){2,}")
_QUOTED_ITEMS = re.compile(r"""(?:(['"])(?:(?!\1).)*\1\s*,?\s*)+""")
_EMPTY_LIST = re.compile(r"\[\s*\]|\{\s*\}|character\(0\)|set\(\)|\{.choices.: \[\]\}")
_LIST_OF_LISTS = re.compile(r"\[\s*(?:\[|array\()")


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip() in ("", *NO_TAG)
    return is_scalar(cell) and pd.isna(cell)


def nesting_of(cell: Any) -> Literal["", "empty", "list", "lists"]:
    """Say whether the cell is an empty list, another list, or a list of lists, without parsing."""
    if isinstance(cell, str):
        text = cell.strip()
        if _EMPTY_LIST.fullmatch(text):
            return "empty"
        return "lists" if _LIST_OF_LISTS.match(text) else "list" if text.startswith("[") else ""
    if isinstance(cell, dict) and _wraps_a_list(cell):
        (cell,) = cell.values()
    if not is_list_like(cell):
        return ""
    return "empty" if not len(cell) else "lists" if all(map(_is_list, cell)) else "list"


def value_of(cell: Any) -> Any:
    """Return a list or an object where the cell's text spells one, and else `Bare` text."""
    if isinstance(cell, bytes):
        cell = cell.decode()
    if not isinstance(cell, str):
        return cell
    text = cell.strip()
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError("it is a spreadsheet's error")
    if _EACH_IN_BRACKETS.fullmatch(text):
        return re.findall(r"[<\[]([^<>\[\]]+)", text)
    literal = parse_literal(f"[{text}]" if _QUOTED_ITEMS.fullmatch(text) else text)
    if literal is not None:
        return literal
    return None if text in NO_TAG else Bare(text)


def items_of(value: Any) -> list[str]:
    """Return the items of a cell's value. A `Bare` one may still hold several tags."""
    if (flags := flags_of(value)) is not None:
        return [name for name, flag in flags.items() if flag]
    if isinstance(value, dict):  # as Label Studio wraps its choices
        (value,) = value.values()
    items = list(value) if is_list_like(value) else [value]
    if items and all(map(_lists_names, items)):  # as Argilla lists each annotator's tags
        first, *others = ({*map(_name_in, each)} for each in items)
        if any(other != first for other in others):
            raise ValueError("it has lists within a list, as of annotators who disagree")
        items = list(items[0])
    names = map(_name_in, items)
    return [_as_text(name) for name in names if not pd.isna(name)]


def flags_of(value: Any) -> dict[str, bool] | None:
    """Return the flags that are filled in, if it is an object with one for each tag, as spaCy's."""
    if not isinstance(value, dict) or _wraps_a_list(value):
        return None
    words = {str(name): str(flag).lower() for name, flag in value.items() if not is_blank(flag)}
    if not all(word in LABEL_WORDS for word in words.values()):
        raise ValueError("an object must hold one list, or a 0 or a 1 for each tag")
    return {name: LABEL_WORDS[word] == 1 for name, word in words.items()}


def _is_list(value: Any) -> bool:
    return is_list_like(value) and not isinstance(value, dict)


def _lists_names(value: Any) -> bool:
    """A span of a text, such as [0, 4, "PER"], is a list too."""
    return _is_list(value) and not any(re.fullmatch(r"\d+", str(item).strip()) for item in value)


def _wraps_a_list(value: dict[str, Any]) -> bool:
    return len(value) == 1 and all(map(_is_list, value.values()))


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
    if isinstance(item, bytes):
        return item.decode()
    if isinstance(item, str):
        return item
    return f"{item:.0f}" if isinstance(item, float | np.floating) and item % 1 == 0 else str(item)
