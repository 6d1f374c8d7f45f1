"""What a report is made of, before it has a format. All text in it is plain."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Entry:
    text: str
    is_best: bool = False
    mark: str = ""  # "+" or "-": significantly better or worse than the reference


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[Entry]]
    can_wrap: bool = True  # whether its columns may be dealt into several tables

    @classmethod
    def of_text(cls, header: list[str], rows: list[list[str]], can_wrap: bool = True) -> "Table":
        return cls(header, [list(map(Entry, row)) for row in rows], can_wrap)

    def wrapped(self, fits: Callable[["Table"], bool]) -> list["Table"]:
        """As few even parts as fit, each repeating the first column."""
        count, parts = len(self.header) - 1, [self]
        for number in range(1, count + 1 if self.can_wrap else 0):
            edges = [1 + -(-count * part // number) for part in range(number + 1)]
            parts = [self._columns(*pair) for pair in pairwise(edges)]
            if all(map(fits, parts)):
                break
        return parts

    def _columns(self, start: int, stop: int) -> "Table":
        rows = [row[:1] + row[start:stop] for row in self.rows]
        return replace(self, header=self.header[:1] + self.header[start:stop], rows=rows)


@dataclass(frozen=True)
class Legend:
    """A paragraph that begins with the format's own way of marking the best."""

    text: str


Block = Heading | Paragraph | Table | Legend
