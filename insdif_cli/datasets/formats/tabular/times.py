"""A column of dates, as people and programs write them."""

import re
import warnings
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.datasets.origin import Origin
from insdif_cli.errors import InputError, excerpt

_YEAR_LAST = re.compile(r"(?<![\d/.:-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
# Without a year, the parser would take today's.
_HAS_YEAR = re.compile(r"\d{4}|\d\d?[-/ ][A-Za-z]{3,}[-/ ]\d\d\b|[A-Za-z]{3,}\.? \d\d?, \d\d\b")
_ISO_WEEK = re.compile(r"\d{4}-?W\d\d(?:-?\d)?")
_MONTH = r"(0?[1-9]|1[0-2])"
_YEAR = r"((?:19|20)\d\d)"
# A cell that is stored as a number loses the last zeros of 10.2020.
_MONTH_POINT_YEAR = re.compile(rf"{_MONTH}\.(19\d\d?|2(?:0\d\d?)?)")
_MONTH_THEN_YEAR = re.compile(rf"{_MONTH}{_YEAR}")
_DIGITS_YEAR_LAST = re.compile(rf"([0-3]?\d)([0-3]\d){_YEAR}")
_DIGITS_YEAR_FIRST = re.compile(rf"{_YEAR}(?:0[1-9]|1[0-2])(?:[0-3]\d)?")
_OFFSET_FROM_GMT = re.compile(r"(?:GMT|UTC) ?([-+])(\d\d?):?(\d\d)?(?: \(.*\))?")
_NAME_AFTER_OFFSET = re.compile(r"(?<=[-+]\d{4}) [A-Z]{2,5}$|(?<=[-+]\d\d:\d\d) [A-Z]{2,5}$")
_ZONE = re.compile(r"\b[A-Z]{1,3}T\b")
_MONTHS_AND_DAYS = ("OCT", "SEPT", "SAT")  # which look like zones
# Hours from UTC. CST, IST and BST each stand for several zones.
_ZONES = {
    "GMT": 0, "UT": 0, "CDT": -5,
    "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
    "AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}  # fmt: skip
_MOST_BLANK = 0.1  # of the rows
_ADVICE = "Write the dates as 2024-01-31."


def read_times(name: str, cells: list[str], origin: Origin) -> Any:
    """Return dates in UTC, with NaT for a blank. Numbers, such as years, stay numbers."""

    def error(text: str, problem: str) -> InputError:
        return InputError(f"{origin.at(cells.index(text))}, column {name!r}: {problem}")

    if cells.count("") > _MOST_BLANK * len(cells):
        raise error("", "the time is missing, as it is in over a tenth of the rows. Fill them in.")
    codes, distinct = pd.factorize(np.array([cell or None for cell in cells], object))
    try:
        texts = _with_digits_spelt_out(list(distinct))
        numbers = pd.to_numeric(np.array(texts, object), errors="coerce")
        if np.isfinite(numbers).all():
            return np.append(numbers, np.nan)[codes] if "" in cells else numbers[codes]
        dates = _parsed([_with_offset(text) for text in _with_year_first(texts)])
    except ValueError as problem:
        raise InputError(f"{origin.paths[0]}, column {name!r}: {problem}. {_ADVICE}") from None
    if dates.hasnans:
        text = distinct[dates.isna().argmax()]
        raise error(text, f"{excerpt(text)} is not a date. {_ADVICE}")
    known = dates.tz_localize(None).to_numpy("datetime64[us]")
    return np.append(known, np.datetime64("NaT", "us"))[codes]


def blanks_as_oldest(times: Any) -> Any:
    is_blank = np.isnan(times)
    return np.where(is_blank, times[~is_blank].min(), times)


def _parsed(texts: list[str]) -> pd.DatetimeIndex:
    dated = [text if _HAS_YEAR.search(text) else None for text in texts]
    with warnings.catch_warnings(action="ignore"):  # of time zones that it does not know
        return pd.to_datetime(dated, format="mixed", utc=True, errors="coerce")


def _with_digits_spelt_out(texts: list[str]) -> list[str]:
    """Rewrite weeks, and dates that would be in the wrong order as numbers, such as 01.2024."""

    def rewritten(pattern: re.Pattern[str], template: str) -> list[str] | None:
        matches = [pattern.fullmatch(text) for text in texts]
        if not all(matches):
            return None
        return [template.format(*match.groups()) for match in matches if match]

    if all(map(_DIGITS_YEAR_FIRST.fullmatch, texts)):
        return texts
    if any(re.search(r"\.\d{4}", text) for text in texts):
        texts = rewritten(_MONTH_POINT_YEAR, "{1:0<4}-{0:0>2}-01") or texts
    texts = rewritten(_MONTH_THEN_YEAR, "{1}-{0:0>2}-01") or texts
    texts = rewritten(_DIGITS_YEAR_LAST, "{0}/{1}/{2}") or texts
    return [str(date.fromisoformat(t)) if _ISO_WEEK.fullmatch(t) else t for t in texts]


def _with_offset(text: str) -> str:
    """The parser would take GMT+2 as two hours behind, as POSIX does, and knows few zones."""
    if match := _OFFSET_FROM_GMT.search(text):
        sign, hours, minutes = match.groups("00")
        return text.replace(match[0], f"{sign}{hours:0>2}:{minutes}")
    text = _NAME_AFTER_OFFSET.sub("", text)
    if re.search(r"\d:\d\d", text) and not re.search(r":\d\d ?[-+]\d\d", text):
        for zone in _ZONE.findall(text):
            if zone in _ZONES:
                return text.replace(zone, f"{_ZONES[zone]:+03}:00")
            if zone not in _MONTHS_AND_DAYS:
                raise ValueError(f"the time zone of {text!r} is unknown, or stands for several")
    return text


def _with_year_first(texts: list[str]) -> list[str]:
    """The whole column must show whether a date such as 03/04/2024 begins with its day."""
    found = {text: match for text in texts if (match := _YEAR_LAST.search(text))}
    day_first = next((text for text, match in found.items() if int(match[1]) > 12), None)
    month_first = next((text for text, match in found.items() if int(match[3]) > 12), None)
    if day_first and month_first:
        raise ValueError(
            f"{day_first!r} has its day first, but {month_first!r} has its month first"
        )
    either = next((text for text, match in found.items() if int(match[1]) != int(match[3])), None)
    if either and not (day_first or month_first):
        raise ValueError(f"{either!r} is ambiguous, since no date shows which is the day and month")
    if day_first and all(len(match[4]) == 2 for match in found.values()):
        firsts = {match[1] for match in found.values()}
        lasts = {match[4] for match in found.values()}
        if len(firsts) <= len(lasts) and max(map(int, lasts)) <= 31:
            raise ValueError(f"{day_first!r} is ambiguous, since it may begin with its year")
    rewritten = {text: _year_first(match, bool(day_first)) for text, match in found.items()}
    return [rewritten.get(text, text) for text in texts]


def _year_first(match: re.Match[str], is_day_first: bool) -> str:
    """Any time or weekday that stood before the date comes after it."""
    first, _, second, year = match.groups()
    day, month = (first, second) if is_day_first else (second, first)
    century = "" if len(year) == 4 else "19" if int(year) >= 69 else "20"  # as POSIX has it
    before = match.string[: match.start()].rstrip(" ,")
    after = match.string[match.end() :]
    return f"{century}{year}-{month:0>2}-{day:0>2}{' ' if before else ''}{before}{after}"
