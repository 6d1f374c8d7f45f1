"""Finding the table in a CSV or TSV file: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import pandas as pd

from insdif_cli.datasets import limits
from insdif_cli.datasets.dataset import numbered
from insdif_cli.datasets.formats.tabular.cells import MISSING, is_value
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, counted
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

    def __init__(self, file: File, keeps_empty: bool = False) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE))
        head = list(islice((item for item in file.lines() if item[1].strip()), _SAMPLE))
        if not head:
            raise InputError(f"{file.path} is empty.")
        self.file, self.notes = file, list(file.notes)
        declared = re.fullmatch(r'"?sep=(.)"?\W*', head[0][1], re.IGNORECASE)
        self.separator = file.separator or (
            declared[1] if declared else _separator([line for _, line in head])
        )
        if self.separator != ",":
            self.notes.append(f"separated by {_SEPARATORS.get(self.separator, self.separator)}")

        every_row = list(self._rows(head[0][0] if declared else 0))
        rows = [row for row in every_row if row.filled]
        sample = [self._cells([row.text]) for row in rows[:_SAMPLE]]
        if not sample:
            raise InputError(f"{file.path} has no rows.")
        start = _first_table_row(sample)
        if start:
            self.notes.append(f"skipped what stands above line {rows[start].line} as a title")
        top = rows[start]
        has_header = self._name_columns(top, *sample[start:])
        width, first_line = len(self.names), top.line + has_header
        self.header_lines = top.line + top.text.count("\n")
        self.has_worded_header = has_header and not any(map(is_value, filter(None, self.names)))
        below = [row for row in every_row if row.line >= first_line]
        # In a table of one column, an empty line is all that an empty row leaves.
        empty = [row for row in below if not row.filled and row.width >= width]
        self.rows = [r for r in below if r.filled or (keeps_empty and r.width >= width)]
        if empty:
            fate = "kept, with every value missing" if keeps_empty else "skipped"
            self.notes.append(f"{counted(len(empty), 'row')} with no value {fate}")
        if not self.rows:
            raise InputError(f"{file.path} has no rows below its header.")
        for row in self.rows:
            if "\n" in row.text:
                self._check_quote(row)
            if not row.filled <= width <= row.width:  # pandas would pad a short row
                count = row.width if row.width < width else row.filled
                raise file.error(row.line, f"{count} values, but the table has {width} columns.")

    def _name_columns(self, top: Row, first: list[str], *below: list[str]) -> bool:
        """Sets `names` and `is_named`, and returns whether the first row is a header."""
        names = [unescape_formula(cell.strip()) for cell in first[: top.filled]]
        self.names, self.is_named = names, True
        if _lacks_row_names_heading(names, below):
            self.names = ["", *names]
        elif _is_numbering(names, below):
            if len(set(names)) < len(names):  # of several frames, joined
                made_up = iter(numbered("column", len(names)))
                self.names, self.is_named = [name and next(made_up) for name in names], False
            self.notes.append(f"line {top.line} only numbers the columns, so it is a header")
        elif not _is_header(first, below):
            self.names = numbered("column", max(map(_filled_width, (first, *below))))
            self.notes.append(f"line {top.line} holds values, so there is no header")
            self.is_named = False
            return False
        return True

    def _check_quote(self, row: Row) -> None:
        """Refuse a row of several lines, if each of them would be a row without its quotes."""
        lines = [line.replace('"', "").split(self.separator) for line in row.text.split("\n")]
        cells = self._cells([row.text])
        values = [at for at, cell in enumerate(cells) if cell.strip() and is_value(cell)]
        are_rows = (
            len(own) == len(cells) and all(is_value(own[at]) for at in values) for own in lines
        )
        if values and all(are_rows):
            problem = f"a quote opens here and would merge {len(lines)} rows into one."
            raise self.file.error(row.line, f"{problem} Close it, or remove it.")

    @property
    def may_have_decimal_commas(self) -> bool:
        pattern = r'"\W?\d*,\d' if self.separator == "," else r",\d"
        return self.separator == ";" or bool(re.search(pattern, self.file.text))

    def frame(self, as_text: bool, text_columns: Iterable[int] = ()) -> pd.DataFrame:
        """The cells, in columns numbered from 0. Only an empty one is missing."""
        return pd.read_csv(
            io.BytesIO("\n".join([*(row.text for row in self.rows), ""]).encode()),
            sep=self.separator,
            names=range(len(self.names)),
            usecols=range(len(self.names)),
            index_col=False,
            dtype=object if as_text else dict.fromkeys(text_columns, object),
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
        )

    def _cells(self, lines: Iterable[str], strict: bool = False) -> list[str]:
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        return next(reader, [])

    def _rows(self, skipped: int) -> Iterator[Row]:
        mark, lines = self.separator, islice(self.file.lines(), skipped, None)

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


def _lacks_row_names_heading(names: list[str], below: Sequence[list[str]]) -> bool:
    """R's write.table starts each row with its name, and gives those no heading."""
    is_one_short = all(_filled_width(row) <= len(names) + 1 <= len(row) for row in below)
    if not is_one_short or max(map(_filled_width, below), default=0) <= len(names):
        return False
    firsts = [row[0] for row in below]
    are_names = all(each.isdecimal() or not is_value(each) for each in firsts)
    return are_names and len(set(firsts)) == len(firsts) and not any(map(is_value, names))


def _is_numbering(names: list[str], below: Sequence[list[str]]) -> bool:
    """Whether the row is pandas's 0, 1, 2, ..., once for each frame that was joined."""
    start = int(names[0] == "")  # above a saved index
    numbers = [int(name) if name.isdecimal() and len(name) < 9 else -1 for name in names[start:]]
    if not numbers or any(
        n not in (0, before + 1) or n < 0 for before, n in pairwise([-1, *numbers])
    ):
        return False
    # Zeros and ones alone may well be a row, but hardly above two columns of nothing but fractions.
    are_fractions = len(below) > 2 and all(_has_point(c) for row in below for c in row[start:][:2])
    return max(numbers) > 1 or (numbers[:2] == [0, 1] and are_fractions)


def _has_point(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+[.,]\d+(?:e[-+]\d+)?", cell.strip()))


def _is_header(first: list[str], below: Sequence[list[str]]) -> bool:
    """Whether the row has text that cannot be data: a word that no row below repeats, and that
    stands over values or among nothing but words."""
    rows = [[cell.strip() for cell in row] for row in below if row != first]
    columns = [{row[at] for row in rows if at < len(row)} for at in range(len(first))]
    words = [at for at, cell in enumerate(first) if not is_value(cell)]
    new = [at for at in words if first[at].strip() not in columns[at]]
    if len(words) == sum(bool(cell.strip()) for cell in first) or not rows:
        return bool(new)
    return any(is_value(cell) and cell.lower() not in MISSING for at in new for cell in columns[at])
