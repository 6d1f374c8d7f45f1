"""Finding the table in a CSV or TSV file: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, tee
from typing import Any, NamedTuple

import pandas as pd

from insdif_cli.datasets import limits
from insdif_cli.datasets.dataset import numbered
from insdif_cli.datasets.formats.delimited.header import (
    SEPARATORS,
    filled_width,
    first_table_row,
    is_header,
    is_numbering,
    lacks_row_names_heading,
    likely_separator,
)
from insdif_cli.datasets.formats.tabular.cells import is_value
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, counted
from insdif_cli.files import unescape_formula

_SAMPLE = 60
_OPEN_QUOTE = re.compile(r'(?<![^\t\n]) *"(?:[^"\n]|"")*+(?:\n|$)')
# Before 3.1, pandas could misread a float's last digit. From 3.1, it warns of this argument.
_IS_INEXACT = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS = {"float_precision": "round_trip"} if _IS_INEXACT else {}


class Row(NamedTuple):
    line: int
    text: str
    width: int
    filled: int  # its width without the empty cells at the end


class Sheet:
    """Attributes: the `names` of the columns, the `lines` that its rows start on, and `notes`."""

    def __init__(self, file: File, keeps_empty: bool = False, wanted: Sequence[str] = ()) -> None:
        """A made-up name among the `wanted`, such as column2, says that there is no header."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE))
        head = list(islice((item for item in file.lines() if item[1].strip()), _SAMPLE))
        if not head:
            raise InputError(f"{file.path} is empty.")
        self.file = file
        self.notes = list(file.notes)
        declared = re.fullmatch(r'"?sep=(.)"?\W*', head[0][1], re.IGNORECASE)
        self.separator = file.separator or (
            declared[1] if declared else likely_separator([line for _, line in head])
        )
        if self.separator != ",":
            self.notes.append(f"separated by {SEPARATORS.get(self.separator, self.separator)}")
        self._quoting: Any = csv.QUOTE_MINIMAL
        if self._has_plain_quotes():
            self._quoting = csv.QUOTE_NONE
            self.notes.append("every line is a row, so quotes are part of the text")
        self._made_up = {name for name in wanted if re.fullmatch(r"column[1-9]\d*", name)}

        every_row, ahead = tee(self._rows(head[0][0] if declared else 0))
        rows = list(islice((row for row in ahead if row.filled), _SAMPLE))
        sample = [self._cells([row.text]) for row in rows]
        if not sample:
            raise InputError(f"{file.path} has no rows.")
        is_even = self._made_up and len(sample[0]) == len(sample[-1])  # a row may be nearly empty
        start = 0 if is_even else first_table_row(sample)
        if start:
            self.notes.append(f"skipped what stands above line {rows[start].line} as a title")
        top = rows[start]
        has_header = self._name_columns(top, *sample[start:])
        first_line = top.line + has_header
        self.header_lines = top.line + top.text.count("\n")
        self.has_worded_header = has_header and not any(map(is_value, filter(None, self.names)))
        below = [row for row in every_row if row.line >= first_line]
        self._body, self.lines = self._checked_rows(below, keeps_empty)

    def _has_plain_quotes(self) -> bool:
        """Whether it is a TSV whose lines have the same tabs, though one leaves a quote open."""
        text = self.file.text
        if self.separator != "\t" or not _OPEN_QUOTE.search(text):
            return False
        return len({line.count("\t") for _, line in self.file.lines() if line.strip()}) == 1

    def _checked_rows(self, below: list[Row], keeps_empty: bool) -> tuple[bytes, list[int]]:
        width = len(self.names)
        # In a table of one column, an empty line is all that an empty row leaves.
        empty = [row for row in below if not row.filled and row.width >= width]
        rows = [row for row in below if row.filled or (keeps_empty and row.width >= width)]
        if empty:
            fate = "kept, with every value missing" if keeps_empty else "skipped"
            self.notes.append(f"{counted(len(empty), 'row')} with no value {fate}")
        if not rows:
            raise InputError(f"{self.file.path} has no rows below its header.")
        self._check_quotes(rows)
        for row in rows:
            if not row.filled <= width <= row.width:  # pandas would pad a short row
                count = row.width if row.width < width else row.filled
                problem = f"{count} values, but the table has {width} columns."
                raise self.file.error(row.line, problem)
        text = "\n".join([*(row.text for row in rows), ""])
        return text.encode(), [row.line for row in rows]

    def _name_columns(self, top: Row, first: list[str], *below: list[str]) -> bool:
        """Sets `names` and `is_named`, and returns whether the first row is a header."""
        names = [unescape_formula(cell.strip()) for cell in first[: top.filled]]
        self.names = names
        self.is_named = True
        if lacks_row_names_heading(names, below):
            self.names = ["", *names]
        elif is_numbering(names, below):
            if len(set(names)) < len(names):  # of several frames, joined
                made_up = iter(numbered("column", len(names)))
                self.names = [name and next(made_up) for name in names]
                self.is_named = False
            self.notes.append(f"line {top.line} only numbers the columns, so it is a header")
        elif not is_header(first, below) or (
            self._made_up and not self._made_up & {*map(str.lower, names)}
        ):
            usual = Counter(map(len, (first, *below))).most_common(1)[0][0]
            self.names = numbered("column", min(usual, max(map(filled_width, (first, *below)))))
            self.notes.append(f"line {top.line} is a row, so the columns are column1 and so on")
            self.is_named = False
            return False
        return True

    def _check_quotes(self, rows: list[Row]) -> None:
        """Refuse a row of several lines, if each of them would be a row without its quotes.

        They would, if they have its number of cells and agree with it in its numbers, or else
        have the words that other rows have in its other columns.
        """
        if not (long := [row for row in rows if "\n" in row.text]):
            return
        plain = islice((row.text for row in rows if "\n" not in row.text), 1000)
        seen = {pair for text in plain for pair in enumerate(self._cells([text]))}
        for row in long:
            lines = [line.replace('"', "").split(self.separator) for line in row.text.split("\n")]
            cells = self._cells([row.text])
            if any(len(each) != len(cells) for each in lines):
                continue
            values = [at for at, cell in enumerate(cells) if cell.strip() and is_value(cell)]
            others = [at for at, cell in enumerate(cells) if "\n" not in cell]
            if values:
                are_rows = all(is_value(each[at]) for each in lines for at in values)
            else:
                hidden = [
                    (at, each[at]) for each in lines for at in others if each[at] != cells[at]
                ]
                known = [pair in seen for pair in hidden if pair[1].strip()]
                are_rows = bool(others) and (self.separator == "\t" or sum(known) > len(known) / 2)
            if are_rows:
                problem = f"a quote opens here and would merge {len(lines)} rows into one."
                raise self.file.error(row.line, f"{problem} Close it, or remove it.")

    @property
    def may_have_decimal_commas(self) -> bool:
        text = self.file.text
        if self.separator == ",":
            return '"' in text and bool(re.search(r'"\W?\d*,\d', text))
        return self.separator == ";" or bool(re.search(r",\d", text))

    @property
    def doubted_marks(self) -> str:
        """The decimal marks that may separate thousands instead."""
        # Semicolons suggest a country that writes a thousand as 1.000.
        return ",." if self.separator == ";" else ","

    def frame(self, as_text: bool, text_columns: Iterable[int] = ()) -> pd.DataFrame:
        """Return the cells, in columns numbered from 0. Only an empty one is missing."""
        return pd.read_csv(
            io.BytesIO(self._body),
            sep=self.separator,
            quoting=self._quoting,
            names=range(len(self.names)),
            usecols=range(len(self.names)),
            index_col=False,
            dtype=object if as_text else dict.fromkeys(text_columns, object),
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,  # or its chunks might take a column for different types
            **_EXACT_FLOATS,
        )

    def _cells(self, lines: Iterable[str], strict: bool = False) -> list[str]:
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=True,
            strict=strict,
            quoting=self._quoting,
        )
        return next(reader, [])

    def _rows(self, skipped: int) -> Iterator[Row]:
        mark = self.separator
        lines = islice(self.file.lines(), skipped, None)

        def continued(taken: list[str]) -> Iterator[str]:
            yield taken[0].strip() if mark == " " else taken[0]
            for _, line in lines:  # reached only inside a quote
                taken.append(line)
                yield "\n" + line
            raise csv.Error("it never closes")

        for number, line in lines:
            if '"' not in line and mark != " ":
                filled = line.rstrip(mark + " \t")
                yield Row(number, line, line.count(mark) + 1, filled.count(mark) + bool(filled))
                continue
            try:
                cells = self._cells(continued(taken := [line]))
                if len(taken) > 1:  # then it must close where a cell ends
                    self._cells([re.sub(r'" +(?=\W|$)', '"', "\n".join(taken))], strict=True)
            except csv.Error as error:
                problem = f"a quote opens here, and runs into the lines below ({error})."
                raise self.file.error(number, f"{problem} Close it, or remove it.") from error
            yield Row(number, "\n".join(taken).strip(" "), len(cells), filled_width(cells))
