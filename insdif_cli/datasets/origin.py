"""Where a data set's rows stand in its files."""

from bisect import bisect, bisect_left
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import Indices


class Origin(NamedTuple):
    """Where each row stands: in one training file or several, and then in any test file."""

    paths: Sequence[Path]
    lines: Sequence[int]
    n_train: int  # the rows of the training files
    unit: str = "line"
    later_starts: Sequence[int] = ()  # the first row of each training file but the first

    @property
    def has_test_file(self) -> bool:
        return len(self.paths) > 1 + len(self.later_starts)

    @property
    def ends(self) -> list[int]:
        """The row after each training file's last."""
        return [*self.later_starts, self.n_train]

    @property
    def files(self) -> Indices:
        """The place of each row's file among the paths."""
        return np.searchsorted(self.ends, np.arange(len(self.lines)), "right")

    def at(self, row: int) -> str:
        return f"{self._path_of(row)}, {self.unit} {self.lines[row]}"

    def briefly(self, row: int) -> str:
        """Name the file only if there are several, and never its folder."""
        place = f"{self.unit} {self.lines[row]}"
        return f"{place} of {self._path_of(row).name}" if self.paths[1:] else place

    def of_rows(self, rows: Iterable[int]) -> "Origin":
        """The rows must rise."""
        kept = list(rows)
        *later_starts, n_train = (bisect_left(kept, end) for end in self.ends)
        lines = [self.lines[row] for row in kept]
        return self._replace(lines=lines, n_train=n_train, later_starts=later_starts)

    def _path_of(self, row: int) -> Path:
        return self.paths[bisect(self.ends, row)]
