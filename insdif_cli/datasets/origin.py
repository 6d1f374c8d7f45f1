"""Where a data set's rows stand in its files."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple


class Origin(NamedTuple):
    """Where each row stands, in one file or in a training file and a test file."""

    paths: Sequence[Path]
    lines: Sequence[int]
    first_file_rows: int
    unit: str = "line"

    def at(self, row: int) -> str:
        return f"{self._path_of(row)}, {self.unit} {self.lines[row]}"

    def briefly(self, row: int) -> str:
        """Name the file only if there are two, and never its folder."""
        place = f"{self.unit} {self.lines[row]}"
        return f"{place} of {self._path_of(row).name}" if self.paths[1:] else place

    def of_rows(self, rows: Iterable[int]) -> "Origin":
        """The rows must rise."""
        kept = list(rows)
        return self._replace(
            lines=[self.lines[row] for row in kept],
            first_file_rows=sum(1 for row in kept if row < self.first_file_rows),
        )

    def _path_of(self, row: int) -> Path:
        return self.paths[int(row >= self.first_file_rows)]
