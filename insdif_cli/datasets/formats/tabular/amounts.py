"""A column of numbers with units, such as `90 min` or `$1,200`."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from insdif_cli.datasets.columns import Column
from insdif_cli.errors import InputError, excerpt

_CURRENCY = r"(?:[A-Z]{0,3}[$¢£¥₠-₿]|[A-Z]{3}\s)"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?)\s*(?P<before>{_CURRENCY}?)\s*(?P<inner_sign>-?)"
    r"(?P<digits>\d+(?:[,.'\s]\d+)*|\.\d+)(?P<suffix>[KMBkmb](?![^\W\d_]|[/²³]))?\+?\s*"
    rf"(?P<after>{_CURRENCY}|(?:[^\W\d_]|[%‰°/²³]){{1,12}}\.?)?\+?"
)
_ORDINAL_OR_GRADE = re.compile(r"\d+(?:st|nd|rd|th|[A-Z]|0s)")
_WITH_DECIMAL_MARK = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:(?:,\d\d)*[,'\s]\d{3})+)(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.'\s]\d{3})+)(?:,\d+)?"),
}
_SHORTEST_PLURAL = 4  # letters, so that ms is not taken for m
_MILLI_OR_MEGA = re.compile(r"[mM](?:Wh?|V|Ah?|J|Hz|Pa|N|Ω)")  # whose case is all that tells them
_FACTORS = {"k": 1e3, "m": 1e6, "b": 1e9}
_MOST_BANDS = 12  # such as 0, 1, 2 and 3+, which are categories


class Amount(NamedTuple):
    before: str  # a currency
    digits: str
    suffix: str  # a K, an M or a B with no space before it, which may multiply it
    after: str
    is_negative: bool

    def unit(self, is_multiplied: bool, keeps_case: bool = True) -> str:
        written = self.before + ("" if is_multiplied else self.suffix) + self.after
        if keeps_case and _MILLI_OR_MEGA.fullmatch(written):
            return written
        unit = written.casefold().rstrip(". ")
        return unit.removesuffix("s") if len(unit) >= _SHORTEST_PLURAL and unit.isalpha() else unit

    def fits(self, mark: str) -> bool:
        return bool(_WITH_DECIMAL_MARK[mark].fullmatch(self.digits))

    def number(self, mark: str) -> float:
        size = float(re.sub(rf"[^\d{mark}]", "", self.digits).replace(mark, "."))
        return -size if self.is_negative else size


def amount_in(text: str) -> Amount | None:
    is_in_brackets = text.startswith("(") and text.endswith(")")  # as accounts write a loss
    plain = (text[1:-1] if is_in_brackets else text).replace("\N{MINUS SIGN}", "-")
    if not (found := _AMOUNT.fullmatch(plain)):
        return None
    is_negative = is_in_brackets or "-" in found["sign"] + found["inner_sign"]
    amount = Amount(
        found["before"].strip(),
        found["digits"],
        found["suffix"] or "",
        found["after"] or "",
        is_negative,
    )
    return amount if any(map(amount.fits, _WITH_DECIMAL_MARK)) else None


def _multipliers(amounts: Collection[Amount]) -> set[str]:
    """Return the suffixes that multiply: those beside bare numbers, or beside one another.

    A small m or b is a metre or a bit, unless a small k stands beside it.
    """
    suffixes = {each.suffix for each in amounts}
    found = suffixes & ({*"KMBkmb"} if "k" in suffixes else {*"KMB"})
    units = {each.unit(True) for each in amounts if each.suffix in found}
    has_bare = any(not each.suffix and each.unit(True) in (*units, "") for each in amounts)
    is_money = any(each.before for each in amounts if each.suffix in found)
    return found if has_bare or is_money or len(set(map(str.lower, found))) > 1 else set()


def holds_amounts(counts: Counter[str]) -> bool:
    """`counts` has the rows of each text. A few slips among bare numbers are no amounts."""
    amounts = {text: amount_in(text) for text in counts}
    n_amounts = sum(counts[text] for text, amount in amounts.items() if amount)
    multipliers = _multipliers([each for each in amounts.values() if each])
    has_grades = any(
        each and len(each.after) == 1 and each.after.isupper() for each in amounts.values()
    )

    def is_marked(text: str, amount: Amount) -> bool:
        if amount.suffix in multipliers and not has_grades:
            return True
        if text.endswith("+"):
            return len(counts) > _MOST_BANDS or all(each.endswith("+") for each in counts)
        is_plain = re.fullmatch(r"\d*[.,]?\d*", amount.digits) and not amount.unit(False)
        return not (is_plain or _ORDINAL_OR_GRADE.fullmatch(text))

    n_marked = sum(counts[text] for text, each in amounts.items() if each and is_marked(text, each))
    is_mostly = n_amounts >= 0.9 * counts.total()
    return is_mostly and (n_marked > max(2, counts.total() / 20) or n_marked == counts.total())


def read_amounts(
    cells: list[Any], requested: Column | None, where: Callable[[Any], str]
) -> tuple[list[str], str]:
    """Return each cell as a `Column` holds it, and the decimal mark."""
    amounts = {}
    for text in (cell for cell in cells if isinstance(cell, str)):
        if not (amount := amount_in(text)):
            raise InputError(f"{where(text)}: {excerpt(text)} is not an amount. Correct it.")
        amounts[text] = amount
    mark = _decimal_mark(amounts, requested, where)
    is_as_written = not (requested and requested.has_folded_units)
    if not requested:
        multipliers = _multipliers(amounts.values())
    elif is_as_written:  # whatever these rows have, so that a few are read as the many were
        known = set(requested.parts)
        unknown = (each for each in amounts.values() if each.unit(False) not in known)
        multipliers = {each.suffix for each in unknown if each.suffix in "KMBk" or each.before}
    else:
        multipliers = set()
    sizes = {}
    for text, amount in amounts.items():
        is_multiplied = bool(amount.suffix) and amount.suffix in multipliers
        factor = _FACTORS[amount.suffix.lower()] if is_multiplied else 1
        sizes[text] = amount.unit(is_multiplied, is_as_written), amount.number(mark) * factor
    units = set(requested.parts if requested else (unit for unit, _ in sizes.values() if unit))
    # A bare number has the column's unit, if that is beyond doubt.
    usual = units.pop() if len(units) == 1 else ""
    held = []
    for cell in cells:
        unit, number = sizes[cell] if cell in sizes else ("", float(cell))
        held.append(f"{unit or usual}\n{number!r}")
    return held, mark


def _decimal_mark(
    amounts: dict[str, Amount], requested: Column | None, where: Callable[[str], str]
) -> str:
    misfits = {
        mark: next((text for text, amount in amounts.items() if not amount.fits(mark)), None)
        for mark in _WITH_DECIMAL_MARK
    }
    possible = [mark for mark, misfit in misfits.items() if misfit is None]
    if not possible:
        comma, point = (f"{where(text)}: {text!r}" for text in map(str, misfits.values()))
        raise InputError(f"{comma} has a decimal comma, but {point} has a decimal point.")
    if requested and requested.mark in possible:
        return str(requested.mark)
    dotted = next((text for text, amount in amounts.items() if "." in amount.digits), None)
    if len(possible) > 1 and dotted:
        raise InputError(
            f"{where(dotted)}: the point in {dotted!r} may mark decimals or thousands. Save the "
            "column without a thousands separator, or with other than three decimals."
        )
    return possible[0]
