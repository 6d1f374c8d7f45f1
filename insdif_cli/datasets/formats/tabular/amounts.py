"""A column of numbers with units, such as `90 min` or `$1,200`."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from insdif_cli.datasets.columns import Column
from insdif_cli.errors import InputError, excerpt

_CURRENCY = r"(?:[A-Z]{0,3}[$¢£¥₠-₿]|[A-Z]{3}\s)"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?)\s*(?P<before>{_CURRENCY}?)\s*(?P<inner_sign>-?)"
    r"(?P<digits>\d+(?:[,.'\s]\d+)*|\.\d+)\s*"
    rf"(?P<after>{_CURRENCY}|(?:[^\W\d_]|[%‰°/²³]){{1,12}}\.?)?"
)
_ORDINAL_OR_GRADE = re.compile(r"\d+(?:st|nd|rd|th|[A-Z]|0s)")
_WITH_DECIMAL_MARK = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:(?:,\d\d)*[,'\s]\d{3})+)(?:\.\d+)?"),
    ",": re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[.'\s]\d{3})+)(?:,\d+)?"),
}
_SHORTEST_PLURAL = 4  # letters, so that ms is not taken for m


class Amount(NamedTuple):
    unit: str
    digits: str
    is_negative: bool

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
    unit = (found["before"].strip() + (found["after"] or "")).casefold().rstrip(". ")
    if len(unit) >= _SHORTEST_PLURAL and unit.isalpha():
        unit = unit.removesuffix("s")
    is_negative = is_in_brackets or "-" in found["sign"] + found["inner_sign"]
    amount = Amount(unit, found["digits"], is_negative)
    return amount if any(map(amount.fits, _WITH_DECIMAL_MARK)) else None


def holds_amounts(counts: Counter[str]) -> bool:
    """`counts` has the rows of each text. A few slips among bare numbers are no amounts."""
    amounts = {text: amount_in(text) for text in counts}
    n_amounts = sum(counts[text] for text, amount in amounts.items() if amount)
    n_marked = sum(
        counts[text]
        for text, amount in amounts.items()
        if amount and (amount.unit or not re.fullmatch(r"\d*[.,]?\d*", amount.digits))
        if not _ORDINAL_OR_GRADE.fullmatch(text)
    )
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
    units = set(
        requested.parts if requested else (each.unit for each in amounts.values() if each.unit)
    )
    # A bare number has the column's unit, if that is beyond doubt.
    usual = units.pop() if len(units) == 1 else ""
    held = []
    for cell in cells:
        amount = amounts.get(cell)
        unit = amount.unit if amount and amount.unit else usual
        held.append(f"{unit}\n{amount.number(mark) if amount else float(cell)!r}")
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
