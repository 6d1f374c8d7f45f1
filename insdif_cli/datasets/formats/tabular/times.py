"""A column of dates, as people and programs write them."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.datasets.origin import Origin
from insdif_cli.errors import InputError, excerpt

_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?!\d)(.*)")
# Without a year, the parser would take today's.
_HAS_YEAR = re.compile(r"\d{4}|\d\d?[-/ ][A-Za-z]{3,}[-/ ]\d\d\b|[A-Za-z]{3,}\.? \d\d?, \d\d\b")
_ADVICE = "Write the dates as 2024-01-31."


def read_times(name: str, cells: list[str], origin: Origin) -> Any:
    """Return dates in UTC. A column of numbers, such as years or Unix times, stays numbers."""
    codes, distinct = pd.factorize(np.array(cells, object))
    texts = list(distinct)

    def error(at: int, problem: str) -> InputError:
        return InputError(f"{origin.at(cells.index(texts[at]))}, column {name!r}: {problem}")

    if "" in texts:
        raise error(texts.index(""), "the time is missing. Fill it in, or remove the row.")
    numbers = pd.to_numeric(distinct, errors="coerce")
    if np.isfinite(numbers).all():
        return numbers[codes]
    try:
        dates = _parsed(_with_year_first(texts))
    except ValueError as problem:
        raise InputError(f"{origin.paths[0]}, column {name!r}: {problem}. {_ADVICE}") from None
    if dates.hasnans:
        at = int(dates.isna().argmax())
        raise error(at, f"{excerpt(texts[at])} is not a date. {_ADVICE}")
    return dates.tz_localize(None).to_numpy("datetime64[us]")[codes]


def _parsed(texts: list[str]) -> pd.DatetimeIndex:
    dated = [text if _HAS_YEAR.search(text) else None for text in texts]
    with warnings.catch_warnings(action="ignore"):  # of time zones that it does not know
        return pd.to_datetime(dated, format="mixed", utc=True, errors="coerce")


def _with_year_first(texts: list[str]) -> list[str]:
    """The whole column must show whether a date such as 03/04/2024 begins with its day."""
    found = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    day_first = next((match[0] for match in found if int(match[1]) > 12), None)
    month_first = next((match[0] for match in found if int(match[2]) > 12), None)
    if day_first and month_first:
        raise ValueError(
            f"{day_first!r} has its day first, but {month_first!r} has its month first"
        )
    either = next((match[0] for match in found if int(match[1]) != int(match[2])), None)
    if either and not (day_first or month_first):
        raise ValueError(f"{either!r} is ambiguous, since no date shows which is the day and month")
    if day_first and all(len(match[3]) == 2 for match in found):
        firsts, lasts = ({match[at] for match in found} for at in (1, 3))
        if len(firsts) <= len(lasts) and max(map(int, lasts)) <= 31:
            raise ValueError(f"{day_first!r} is ambiguous, since it may begin with its year")
    rewritten = {match[0]: _year_first(match, bool(day_first)) for match in found}
    return [rewritten.get(text, text) for text in texts]


def _year_first(match: re.Match[str], is_day_first: bool) -> str:
    first, second, year, time = match.groups()
    day, month = (first, second) if is_day_first else (second, first)
    century = "" if len(year) == 4 else "19" if int(year) >= 69 else "20"  # as POSIX has it
    return f"{century}{year}-{month:0>2}-{day:0>2}{time}"
