"""The cells of a CSV or TSV file as numbers and categories."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from unicodedata import normalize

import numpy as np

from insdif_cli.arrays import Floats
from insdif_cli.datasets.dataset import Column
from insdif_cli.datasets.table import TRUTH
from insdif_cli.datasets.text import TextFile
from insdif_cli.errors import InputError, excerpt

MAX_CATEGORIES = 50
_MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_COMMA_DECIMAL = re.compile(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
# Dates, times, amounts with units: a category would hide what these mean.
_NOT_A_CATEGORY = re.compile(r"[\W_]*\d|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}")
_IGNORE = "Correct it, or leave the column out with ignore_columns."


def is_value(cell: str) -> bool:
    """Whether a cell reads as data and not as a name. A lone t, f, y or n could be either."""
    text = cell.strip().lower()
    is_word = text in _MISSING or (len(text) > 1 and text in TRUTH)
    return is_word or _number(text.replace(",", ".")) is not None


def _number(text: str) -> float | None:
    try:
        return None if "_" in text else float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


@dataclass
class _Words:
    """The text met in one column."""

    codes: dict[str, int] = field(default_factory=dict)
    first_seen: list[str] = field(default_factory=list)  # where, for each code
    rows: "array[int]" = field(default_factory=lambda: array("q"))


class Cells:
    """Collects rows. A word is stored as its code in its column."""

    def __init__(self, names: list[str], nominal: Collection[int], separator: str) -> None:
        self.notes: list[str] = []
        self._names, self._nominal, self._values = names, nominal, array("d")
        self._words: dict[int, _Words] = defaultdict(_Words)
        self._marks: dict[str, str] = {}  # where each decimal mark was first met
        self._certain: set[str] = set()  # the marks met where they cannot separate thousands
        # Semicolons suggest a country that may write a thousand as 1.000.
        self._doubted = ",." if separator == ";" else ","

    def add(self, file: TextFile, line: int, cells: list[str]) -> None:
        if not self._nominal and "." in self._certain and "_" not in "".join(cells):
            with suppress(ValueError):  # the quick way, for a row of plain numbers
                return self._values.fromlist(list(map(float, cells)))
        where, row = f"{file.path}, line {line}", len(self._values) // len(cells)
        values = [self._value(cell.strip(), row, at, where) for at, cell in enumerate(cells)]
        return self._values.fromlist(values)

    def finish(self, taken_as_is: Collection[int]) -> tuple[list[Column], Floats]:
        """The columns and values. Words in a column `taken_as_is` are checked by the caller."""
        self._check_decimal_marks()
        values = np.frombuffer(self._values).reshape(-1, len(self._names))
        columns = list(map(Column, self._names))
        for place, words in self._words.items():
            cells, rows = values[:, place], np.array(words.rows)
            known, codes = list(words.codes), cells[rows].astype(np.intp)
            if place not in self._nominal and all(word.lower() in TRUTH for word in known):
                cells[rows] = np.array([TRUTH[word.lower()] for word in known])[codes]
                continue
            if len(rows) < np.count_nonzero(~np.isnan(cells)):
                code = next(at for at, word in enumerate(known) if word.lower() not in TRUTH)
                raise self._error(
                    words.first_seen[code], place, f"{excerpt(known[code])} is not a number."
                )
            if place not in taken_as_is and place not in self._nominal:
                self._check_categories(place, words)
            # Sorted, so that the order of the rows does not decide the order of the features.
            columns[place] = Column(self._names[place], tuple(sorted(known)))
            cells[rows] = np.argsort(sorted(range(len(known)), key=known.__getitem__))[codes]
        return columns, values

    def _value(self, text: str, row: int, place: int, where: str) -> float:
        words, text = self._words.get(place), normalize("NFC", text)
        if not (words and text in words.codes):
            if text.lower() in _MISSING:
                return math.nan
            if place not in self._nominal and (number := self._number(text, where)) is not None:
                return number
            words = self._words[place]
            if len(words.codes) == MAX_CATEGORIES and place not in self._nominal:
                raise self._free_text(place, words)
            words.codes[text] = len(words.codes)
            words.first_seen.append(where)
        words.rows.append(row)
        return words.codes[text]

    def _number(self, text: str, where: str) -> float | None:
        mark = "." if "." in text else ""
        if "," in text and _COMMA_DECIMAL.fullmatch(text.replace("\N{MINUS SIGN}", "-")):
            mark = ","
        number = _number(text.replace(",", ".") if mark == "," else text)
        if mark and number is not None and mark not in self._certain:
            self._marks.setdefault(mark, f"{where}: {excerpt(text)}")
            if mark not in self._doubted or not _COULD_BE_THOUSANDS.fullmatch(text):
                self._certain.add(mark)
        return number

    def _check_decimal_marks(self) -> None:
        marks = self._marks
        fix = "Save it comma-separated, with decimal points and no thousands separator."
        if len(marks) == 2:
            raise InputError(f"{marks[',']} has a comma, but {marks['.']} has a point. {fix}")
        if marks and not self._certain:
            raise InputError(f"{next(iter(marks.values()))} may be a decimal or thousands. {fix}")
        if "," in marks:
            self.notes.append("decimal commas")

    def _check_categories(self, place: int, words: _Words) -> None:
        """Words are categories if they are short, do not begin like numbers, and recur."""
        known, spellings = list(words.codes), dict[str, str]()
        for word, where in zip(known, words.first_seen, strict=True):
            other = spellings.setdefault(normalize("NFKC", word).casefold().rstrip("."), word)
            if other != word and len(word) > 1:
                raise self._error(where, place, f"{word!r} and {other!r} may be one category.")
        is_odd = any(_NOT_A_CATEGORY.match(word) or len(word) > 40 for word in known)
        if is_odd or (len(known) > 2 and 2 * len(known) > len(words.rows)):
            raise self._free_text(place, words)

    def _free_text(self, place: int, words: _Words) -> InputError:
        problem = f"{excerpt(next(iter(words.codes)))} is text or a date, not a recurring category."
        return self._error(words.first_seen[0], place, problem)

    def _error(self, where: str, place: int, problem: str) -> InputError:
        return InputError(f"{where}, column {self._names[place]!r}: {problem} {_IGNORE}")
