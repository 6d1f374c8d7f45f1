"""A column of cells as numbers or as categories."""

import math
import re
from collections.abc import Callable
from unicodedata import normalize

import numpy as np
import pandas as pd

from insdif_cli.arrays import Floats
from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.formats.tabular.table import TRUTH, Origin
from insdif_cli.errors import InputError, excerpt

MAX_CATEGORIES = 1000
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_COMMA_DECIMAL = re.compile(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
# A category would hide what these mean.
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE_OR_TIME = re.compile(
    rf"\d+[-/.]\d+[-/.]\d+.*|\d{{4}}[-/](?:0\d|1[0-2])|\d\d?/\d{{4}}|\d\d?:\d\d.*"
    rf"|(?:\w+,? )?(?:\d\d?\w*[-. ]+)?{_MONTH}[-, ]+\d.*|\d\d?[-. ]+{_MONTH}",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"[^\w<>≤≥]*\d[\d.,'\s_]*(?:[^\w+]*|[a-zA-Zµ°/²³]{1,12})")
_BAND = re.compile(r"(?:[<>≤≥]=?\s*\d+|\d+\s*(?:\+|(?:-|\N{EN DASH}|to)\s*\d+|or \w+|and \w+))")
_ORDINAL_OR_GRADE = re.compile(r"\d+(?:st|nd|rd|th|[A-Z]|0s)")
_LONGEST_CATEGORY = 60

Refusal = Callable[[str, str], InputError]  # from a word of the column and what is wrong


def is_value(cell: str) -> bool:
    """Whether a cell reads as data and not as a name. A lone t, f, y or n could be either."""
    text = cell.strip().lower()
    is_word = text in MISSING or (len(text) > 1 and text in TRUTH)
    return is_word or _number(text.replace(",", ".")) is not None


def is_code(cell: str) -> bool:
    """Whether a cell looks like an accession number or a file name, and not like words."""
    is_token = re.fullmatch(r"(?=.*\d)(?=.*[^\W\d])\S+", cell)
    return bool(is_token) and not (is_value(cell) or _is_measure(cell))


def _is_measure(word: str) -> bool:
    is_amount = _AMOUNT.fullmatch(word) and not _ORDINAL_OR_GRADE.fullmatch(word)
    return bool(is_amount or _DATE_OR_TIME.fullmatch(word))


def _is_a_code_here(word: str, others: list[str]) -> bool:
    """Whether NA, or Na, is one of a column's short codes: North America, Namibia, sodium."""
    if word.lower() != "na" or not others or any(map(is_value, others)):
        return False
    longest, style = (
        (6, str.isupper) if word.isupper() else (2, str.istitle if word.istitle() else str.islower)
    )
    return (
        all(style(each) and len(each) <= longest for each in others)
        and len(max(others, key=len)) > 1
    )


def _number(text: str) -> float | None:
    try:
        return None if "_" in text else float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


class CellReader:
    """Reads the columns of one table, which must agree on their decimal mark."""

    def __init__(self, origin: Origin, doubted: str) -> None:
        self.notes: list[str] = []
        self._origin, self._doubted = origin, doubted  # the marks that may separate thousands
        self._marks: dict[str, str] = {}  # where each decimal mark was first met
        self._certain: set[str] = set()  # the marks met where they cannot separate thousands

    def read(
        self, name: str, cells: pd.Series, requested: Column | None, is_label: bool
    ) -> tuple[Column, Floats]:
        """A word becomes the index of its category. Those of a label, or of a requested
        column, are left for the caller to check."""
        is_category = isinstance(cells.dtype, pd.CategoricalDtype)
        is_nominal = bool(requested.categories) if requested else is_category and not is_label
        if pd.api.types.is_numeric_dtype(cells) and not is_nominal:
            return Column(name), cells.to_numpy(float, na_value=np.nan)
        try:
            codes, distinct = pd.factorize(cells)
        except TypeError:
            problem = f"{self._origin.paths[0]}, column {name!r} holds lists or objects."
            raise InputError(f"{problem} Name it as tags_column, or in ignore_columns.") from None
        texts = [normalize("NFC", str(each).strip()) for each in distinct.tolist()]

        def where(text: str) -> str:
            return self._origin.at(int(np.argmax(codes == texts.index(text))))

        def refusal(text: str, problem: str) -> InputError:
            fix = "Correct it, or leave the column out with ignore_columns."
            return InputError(f"{where(text)}, column {name!r}: {problem} {fix}")

        known = [text for text in dict.fromkeys(texts) if text.lower() not in MISSING]
        if requested:
            known += {*texts} & {*(requested.categories or ())} - {*known}
        elif not is_label:
            for word in sorted({*texts} - {*known}):
                if word and (is_category or _is_a_code_here(word, known)):
                    known.append(word)
                    self.notes.append(f"{word!r} in {name!r} is a category, not a missing value")
        is_nominal = is_nominal or (not (requested or is_label) and _are_bands(known))
        numbers = {} if is_nominal else {text: self._number(text, where) for text in known}
        words = [text for text in known if numbers.get(text) is None]
        column = Column(name)
        if not is_nominal and all(word.lower() in TRUTH for word in words):
            numbers |= {word: TRUTH[word.lower()] for word in words}
        elif len(words) < len(known):
            word = next(word for word in words if word.lower() not in TRUTH)
            raise refusal(word, f"{excerpt(word)} is not a number.")
        elif words:
            if not (is_label or requested or is_nominal):
                filled = np.append(np.isin(texts, words), False)[codes].sum()
                _check_categories(words, filled, refusal)
            # Sorted, so that the order of the rows does not decide the order of the features.
            column = Column(name, tuple(sorted(words)))
            numbers = {word: code for code, word in enumerate(sorted(words))}
        return column, np.array([*(numbers.get(t, math.nan) for t in texts), math.nan], float)[
            codes
        ]

    def check_decimal_marks(self) -> None:
        marks = self._marks
        fix = "Save it comma-separated, with decimal points and no thousands separator."
        if len(marks) == 2:
            raise InputError(f"{marks[',']} has a comma, but {marks['.']} has a point. {fix}")
        if marks and not self._certain:
            raise InputError(f"{next(iter(marks.values()))} may be a decimal or thousands. {fix}")
        if "," in marks:
            self.notes.append("decimal commas")

    def _number(self, text: str, where: Callable[[str], str]) -> float | None:
        mark = "." if "." in text else ""
        if "," in text and _COMMA_DECIMAL.fullmatch(text.replace("\N{MINUS SIGN}", "-")):
            mark = ","
        number = _number(text.replace(",", ".") if mark == "," else text)
        if mark and number is not None and mark not in self._certain:
            if mark not in self._marks:
                self._marks[mark] = f"{where(text)}: {excerpt(text)}"
            if mark not in self._doubted or not _COULD_BE_THOUSANDS.fullmatch(text):
                self._certain.add(mark)
        return number


def _are_bands(texts: list[str]) -> bool:
    """Whether these are a few whole numbers with ranges beside them, such as 0, 1, 2 and 3+."""
    bands = [text for text in texts if not text.isdecimal()] if len(texts) <= 12 else []
    return 0 < len(bands) < len(texts) and all(map(_BAND.fullmatch, bands))


def _check_categories(words: list[str], filled: int, refusal: Refusal) -> None:
    """Words are categories if they are short, are not dates or amounts, and recur."""
    spellings: dict[str, str] = {}
    for word in words:
        other = spellings.setdefault(normalize("NFKC", word).casefold().rstrip("."), word)
        if other != word and len(word) > 1:
            raise refusal(word, f"{word!r} and {other!r} may be one category.")
    if all(map(_is_measure, words)) or any(map(_DATE_OR_TIME.fullmatch, words)):
        raise refusal(words[0], f"{excerpt(words[0])} is a date or an amount, not a plain number.")
    is_long = max(map(len, words)) > _LONGEST_CATEGORY
    if is_long or len(words) > min(MAX_CATEGORIES, max(2, filled / 2)):
        problem = "is text, not a recurring category (text_column learns from text)."
        raise refusal(words[0], f"{excerpt(words[0])} {problem}")
