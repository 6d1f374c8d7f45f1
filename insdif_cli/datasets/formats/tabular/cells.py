"""A column of cells as numbers or as categories."""

import math
import re
from collections.abc import Callable
from unicodedata import normalize

import numpy as np
import pandas as pd

from insdif_cli.arrays import Floats
from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.formats.tabular.table import TRUTH
from insdif_cli.datasets.origin import Origin
from insdif_cli.errors import InputError, excerpt

MAX_CATEGORIES = 1000
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_COMMA_DECIMAL = re.compile(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[,.]\d{3}")
# A category would hide what these mean.
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE_OR_TIME = re.compile(
    r"(?:[a-z]+,? )?\d+[-/.]\d+[-/.]\d+.*|\d{4}[-/](?:0\d|1[0-2])|\d{4}-W\d\d(?:-\d)?"
    r"|\d\d?/\d{4}|\d\d?:\d\d.*"
    rf"|(?:\w+,? )?(?:\d\d?\w*[-. ]+)?{_MONTH}[-, ]+\d.*|\d\d?[-. ]+{_MONTH}",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"[^\w<>≤≥]*\d[\d.,'\s_]*(?:[^\w+]*|[a-zA-Zµ°/²³]{1,12})")
_BAND = re.compile(r"(?:[<>≤≥]=?\s*\d+|\d+\s*(?:\+|(?:-|\N{EN DASH}|to)\s*\d+|or \w+|and \w+))")
_ORDINAL_OR_GRADE = re.compile(r"\d+(?:st|nd|rd|th|[A-Z]|0s)")
_LONGEST_CATEGORY = 60
_THOUSANDS = re.compile(r"[+-]?\d{1,3}(?:,\d{3})+(?:\.\d+)?")


class UnusableError(Exception):
    """A whole column holds neither numbers nor categories. The message says what it holds."""


def is_value(cell: str) -> bool:
    """Whether a cell reads as data and not as a name. A lone t, f, y or n could be either."""
    text = cell.strip().lower()
    is_word = text in MISSING or (len(text) > 1 and text in TRUTH)
    return is_word or _number(text.replace(",", ".")) is not None


def is_code(cell: str) -> bool:
    """Whether a cell looks like an accession number or a file name, and not like words."""
    is_token = re.fullmatch(r"(?=.*\d)(?=.*[^\W\d])\S+", cell)
    return bool(is_token) and not (is_value(cell) or _is_measure(cell))


def holds_dates(cells: pd.Series) -> bool:
    """Judge by its first cells that are filled. A date need not be one that can be read."""
    if pd.api.types.is_numeric_dtype(cells):
        return False
    words = [str(cell).strip() for cell in cells.dropna()[:50]]
    filled = [word for word in words if word.lower() not in MISSING]
    n_dates = sum(len(word) <= _LONGEST_CATEGORY and _is_date(word) for word in filled)
    return n_dates > len(filled) / 2


def _is_date(word: str) -> bool:
    return bool(_DATE_OR_TIME.fullmatch(word))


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
        self._origin = origin
        self._doubted = doubted  # the marks that may separate thousands
        self._marks: dict[str, dict[str, str]] = {
            ",": {},
            ".": {},
        }  # where each column first has it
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
            raise UnusableError("lists or objects") from None
        texts = [normalize("NFC", str(each).strip()) for each in distinct.tolist()]

        def where(text: str) -> str:
            return self._origin.at(int(np.argmax(codes == texts.index(text))))

        known = [text for text in dict.fromkeys(texts) if text.lower() not in MISSING]
        if requested:
            known += {*texts} & {*(requested.categories or ())} - {*known}
        elif not is_label:
            for word in sorted({*texts} - {*known}):
                if word and (is_category or _is_a_code_here(word, known)):
                    known.append(word)
                    self.notes.append(f"{word!r} in {name!r} is a category, not a missing value")
        is_nominal = is_nominal or (not (requested or is_label) and _are_bands(known))
        words = known if is_nominal else [text for text in known if not _is_number(text)]
        n_filled, n_words = (
            np.append(np.isin(texts, each), False)[codes].sum() for each in (known, words)
        )
        column = Column(name)
        if is_nominal or not all(word.lower() in TRUTH for word in words):
            is_free = not (is_label or requested or is_nominal)  # to be whatever it holds
            if len(words) < len(known) and (n_words <= n_filled / 2 or not is_free):
                word = next(word for word in words if word.lower() not in TRUTH)
                is_slip = n_words <= max(2, n_filled / 20) and not _THOUSANDS.fullmatch(word)
                if is_free and not is_slip:
                    raise UnusableError(f"numbers among words, such as {excerpt(word)}")
                raise InputError(
                    f"{where(word)}, column {name!r}: {excerpt(word)} is not a number. Correct it, "
                    "or leave the column out with ignore_columns."
                )
            if is_free:
                _check_categories(known, n_filled)
                self._check_spellings(name, known, where)
            # Sorted, so that the order of the rows does not decide the order of the features.
            column = Column(name, tuple(sorted(known)) or None)
            numbers = {word: float(code) for code, word in enumerate(sorted(known))}
        else:
            numbers = {text: self._number(name, text, where) for text in known}
        by_code = [*(numbers.get(text, math.nan) for text in texts), math.nan]
        return column, np.array(by_code)[codes]

    def _check_spellings(self, name: str, words: list[str], where: Callable[[str], str]) -> None:
        spellings: dict[str, str] = {}
        for word in words:
            other = spellings.setdefault(normalize("NFKC", word).casefold().rstrip("."), word)
            if other != word and len(word) > 1:
                place = where(word).rpartition(", ")[2]
                raise UnusableError(f"{word!r} on {place} and {other!r}, which may be one category")

    def check_decimal_marks(self) -> None:
        marks = {mark: next(iter(found.values())) for mark, found in self._marks.items() if found}
        fix = "Save it comma-separated, with decimal points and no thousands separator."
        if len(marks) == 2:
            raise InputError(f"{marks[',']} has a comma, but {marks['.']} has a point. {fix}")
        if marks and not self._certain:
            raise InputError(f"{next(iter(marks.values()))} may be a decimal or thousands. {fix}")
        if "," in marks:
            self.notes.append("decimal commas")

    def _number(self, name: str, text: str, where: Callable[[str], str]) -> float:
        mark = "," if "," in text else "." if "." in text else ""
        if mark and mark not in self._certain:
            if name not in self._marks[mark]:
                self._marks[mark][name] = f"{where(text)}: {excerpt(text)}"
            if mark not in self._doubted or not _COULD_BE_THOUSANDS.fullmatch(text):
                self._certain.add(mark)
        number = _number(text.replace(",", "."))
        return TRUTH[text.lower()] if number is None else number


def _is_number(text: str) -> bool:
    has_comma = "," in text and _COMMA_DECIMAL.fullmatch(text.replace("\N{MINUS SIGN}", "-"))
    return bool(has_comma) or _number(text) is not None


def _are_bands(texts: list[str]) -> bool:
    """Whether these are a few whole numbers with ranges beside them, such as 0, 1, 2 and 3+."""
    bands = [text for text in texts if not text.isdecimal()] if len(texts) <= 12 else []
    return 0 < len(bands) < len(texts) and all(map(_BAND.fullmatch, bands))


def _check_categories(words: list[str], n_filled: int) -> None:
    """Words are categories if they are short, are not dates or amounts, and recur."""
    n_dates = sum(bool(_DATE_OR_TIME.fullmatch(word)) for word in words)
    is_long = max(map(len, words)) > _LONGEST_CATEGORY
    is_text = is_long or len(words) > max(2, n_filled / 2)
    if n_dates > (len(words) / 2 if is_text else 0):
        raise UnusableError("dates or times")
    if all(_is_measure(word) or _is_number(word) for word in words):
        raise UnusableError(f"amounts, such as {excerpt(words[0])}")
    if len(words) > MAX_CATEGORIES and len(words) <= n_filled / 2:
        raise UnusableError(f"{len(words):,} categories, above the limit of {MAX_CATEGORIES:,}")
    if is_text:
        raise UnusableError("text")
