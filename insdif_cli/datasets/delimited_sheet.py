"""Finding the table in a CSV or TSV file: its separator, its header and its rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from insdif_cli.datasets.dataset import numbered
from insdif_cli.datasets.delimited_cells import is_value
from insdif_cli.datasets.text import TextFile
from insdif_cli.errors import InputError
from insdif_cli.files import unescape_formula

Row = tuple[int, list[str]]  # the line number and the cells

# A comma comes late because it may be a decimal mark.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SAMPLE = 60


class Sheet:
    """Attributes: `names` of the columns, whether the file `has_header`, and `notes`."""

    def __init__(self, file: TextFile) -> None:
        self.file, self.notes = file, list(file.notes)
        head = list(islice((item for item in file.lines() if item[1].strip()), _SAMPLE))
        if not head:
            raise InputError(f"{file.path} is empty.")
        declared = re.fullmatch(r'"?sep=(.)"?\W*', head[0][1].rstrip("\n"), re.IGNORECASE)
        self._skipped = head[0][0] if declared else 0
        self.separator = declared[1] if declared else _separator([line for _, line in head])
        if self.separator != ",":
            self.notes.append(f"separated by {_SEPARATORS.get(self.separator, self.separator)}")

        sample = list(islice(self._filled_rows(), _SAMPLE))
        if not sample:
            raise InputError(f"{file.path} has no rows.")
        start = _first_table_row(sample)
        if start:
            self.notes.append(f"skipped what stands above line {sample[start][0]} as a title")
        (line, first), below = sample[start], [cells for _, cells in sample[start + 1 :]]
        self.has_header = _is_header(first, below)
        width = _filled_width(first)
        if self.has_header:
            self.names = [unescape_formula(cell.strip()) for cell in first[:width]]
        else:
            self.names = numbered("column", max(map(_filled_width, chain([first], below))))
            self.notes.append(f"line {line} holds values, so there is no header")
        self.header_line, self._skipped = line, line if self.has_header else line - 1

    def rows(self) -> Iterator[Row]:
        """The rows below the header, each with a cell for every name."""
        width = len(self.names)
        for line, cells in self._filled_rows():
            if len(cells) < width or "".join(cells[width:]).strip():
                count = len(cells) if len(cells) < width else _filled_width(cells)
                raise self.file.error(line, f"{count} values, but the table has {width} columns.")
            yield line, cells[:width]

    def _filled_rows(self) -> Iterator[Row]:
        lines = (line for _, line in self.file.lines())
        if self.separator == " ":
            lines = (line.strip() for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        try:
            for cells in reader:
                if reader.line_num > self._skipped and "".join(cells).strip():
                    yield reader.line_num, cells
        except csv.Error as error:
            raise self.file.error(reader.line_num, f"{error}. A quote may be open.") from error


def _separator(lines: list[str]) -> str:
    """The separator that the most lines have. Spaces count only where most have no other."""
    bare = [re.sub(r'"[^"]*"', "x", line).strip(" \n") for line in lines]
    counts = {separator: sum(separator in line for line in bare) for separator in _SEPARATORS}
    counts[" "] //= 2
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _filled_width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _first_table_row(sample: list[Row]) -> int:
    """Skip titles: rows above the table that hold some text and fill far fewer cells."""
    width = Counter(_filled_width(cells) for _, cells in reversed(sample)).most_common(1)[0][0]
    for place, (_, cells) in enumerate(sample[:-1]):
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
