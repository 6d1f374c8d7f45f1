"""Finding the table in a CSV or TSV file: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import pandas as pd

from insdif_cli.datasets.dataset import numbered
from insdif_cli.datasets.formats.cells import is_value
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError
from insdif_cli.files import unescape_formula

# A comma comes late because it may be a decimal mark.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SAMPLE = 60


class Row(NamedTuple):
    line: int
    text: str
    width: int
    filled: int  # its width without the empty cells at the end


class Sheet:
    """Attributes: the `names` of the columns, the `rows` below them, and `notes`."""

    def __init__(self, file: File) -> None:
        head = list(islice((item for item in file.lines() if item[1].strip()), _SAMPLE))
        if not head:
            raise InputError(f"{file.path} is empty.")
        self.file, self.notes = file, list(file.notes)
        declared = re.fullmatch(r'"?sep=(.)"?\W*', head[0][1], re.IGNORECASE)
        self.separator = declared[1] if declared else _separator([line for _, line in head])
        if self.separator != ",":
            self.notes.append(f"separated by {_SEPARATORS.get(self.separator, self.separator)}")

        rows = [row for row in self._rows(head[0][0] if declared else 0) if row.filled]
        sample = [self._cells([row.text]) for row in rows[:_SAMPLE]]
        if not sample:
            raise InputError(f"{file.path} has no rows.")
        start = _first_table_row(sample)
        if start:
            self.notes.append(f"skipped what stands above line {rows[start].line} as a title")
        first, *below = sample[start:]
        self.is_named = _is_header(first, below)
        if self.is_named:
            self.names = [unescape_formula(cell.strip()) for cell in first[: rows[start].filled]]
        else:
            self.names = numbered("column", max(map(_filled_width, sample[start:])))
            self.notes.append(f"line {rows[start].line} holds values, so there is no header")
        self.rows = rows[start + self.is_named :]
        if not self.rows:
            raise InputError(f"{file.path} has no rows below its header.")
        width = len(self.names)
        for row in self.rows:  # pandas would pad a short row
            if not row.filled <= width <= row.width:
                count = row.width if row.width < width else row.filled
                raise file.error(row.line, f"{count} values, but the table has {width} columns.")

    @property
    def may_have_decimal_commas(self) -> bool:
        pattern = r'"\W?\d*,\d' if self.separator == "," else r",\d"
        return self.separator == ";" or bool(re.search(pattern, self.file.text))

    def frame(self, as_text: bool) -> pd.DataFrame:
        """The cells, in columns numbered from 0. Only an empty one is missing."""
        return pd.read_csv(
            io.BytesIO("\n".join([*(row.text for row in self.rows), ""]).encode()),
            sep=self.separator,
            names=range(len(self.names)),
            usecols=range(len(self.names)),
            index_col=False,
            dtype=object if as_text else None,
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )

    def _cells(self, lines: Iterable[str]) -> list[str]:
        return next(csv.reader(lines, delimiter=self.separator, skipinitialspace=True), [])

    def _rows(self, skipped: int) -> Iterator[Row]:
        mark, lines = self.separator, islice(self.file.lines(), skipped, None)

        def continued(taken: list[str]) -> Iterator[str]:
            yield taken[0].strip() if mark == " " else taken[0]
            for _, line in lines:  # reached only inside a quote
                taken.append(line)
                yield "\n" + line

        for number, line in lines:
            if '"' not in line and mark != " ":
                filled = line.rstrip(mark + " \t")
                yield Row(number, line, line.count(mark) + 1, filled.count(mark) + bool(filled))
                continue
            try:
                cells = self._cells(continued(taken := [line]))
            except csv.Error as error:
                raise self.file.error(number, f"{error}. A quote may be open.") from error
            yield Row(number, "\n".join(taken).strip(" "), len(cells), _filled_width(cells))


def _separator(lines: list[str]) -> str:
    """The separator that the most lines have. Spaces count only where most have no other."""
    bare = [re.sub(r'"[^"]*"', "x", line).strip(" \n") for line in lines]
    counts = {separator: sum(separator in line for line in bare) for separator in _SEPARATORS}
    counts[" "] //= 2
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _filled_width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _first_table_row(sample: list[list[str]]) -> int:
    """Skip titles: rows above the table that hold some text and fill far fewer cells."""
    width = Counter(map(_filled_width, reversed(sample))).most_common(1)[0][0]
    for place, cells in enumerate(sample[:-1]):
        filled = [cell for cell in cells if cell.strip()]
        is_comment = cells[0].startswith("#") and _filled_width(cells) != width
        is_full = len(filled) >= max(min(2, width), 0.6 * width)
        if (is_full and not is_comment) or all(map(is_value, filled)):
            return place
    return 0


def _is_header(first: list[str], below: list[list[str]]) -> bool:
    """Whether text stands over a column of values, or the row is pandas's 0, 1, 2, ..."""
    names = [cell.strip() for cell in first if cell.strip()]
    if len(names) > 2 and names == list(map(str, range(len(names)))):
        return True
    if not any(map(is_value, names)):
        return True
    with_values = {at for row in below for at, cell in enumerate(row) if cell and is_value(cell)}
    return any(
        not is_value(cell) and (at in with_values or not below) for at, cell in enumerate(first)
    )
