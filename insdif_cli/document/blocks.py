"""What a report is made of, before it has a format. All text in it is plain."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    short: str = ""  # for a list of contents


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Cell:
    text: str
    is_best: bool = False
    mark: str = ""  # that it is significantly better or worse than the reference
    tone: str | None = None  # good, weak or bad, where a format has colour


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[Cell]]
    can_wrap: bool = True  # whether its columns may be dealt into several tables
    has_total: bool = False  # whether its last row sums up the others
    n_names: int = 1  # the leading columns, which say what a row is

    @classmethod
    def of_text(
        cls, header: list[str], rows: list[list[str]], can_wrap: bool = True, n_names: int = 1
    ) -> "Table":
        return cls(header, [list(map(Cell, row)) for row in rows], can_wrap, n_names=n_names)

    def wrapped(self, fits: Callable[["Table"], bool]) -> list["Table"]:
        """Return as few even parts as fit, each repeating the rows' names."""
        count = len(self.header) - self.n_names
        parts = [self]
        for number in range(1, count + 1 if self.can_wrap else 0):
            edges = [self.n_names + -(-count * part // number) for part in range(number + 1)]
            parts = [self._columns(*pair) for pair in pairwise(edges)]
            if all(map(fits, parts)):
                break
        return parts

    def _columns(self, start: int, stop: int) -> "Table":
        rows = [row[: self.n_names] + row[start:stop] for row in self.rows]
        return replace(
            self, header=self.header[: self.n_names] + self.header[start:stop], rows=rows
        )


@dataclass(frozen=True)
class Legend:
    """A paragraph that begins with the format's own way of marking the best."""

    text: str


@dataclass(frozen=True)
class Points:
    texts: list[str]


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    draw: Callable[[float], Any]  # from a width in inches to a matplotlib figure
    is_narrow: bool = False  # on a web page
    is_for_print: bool = True
    needs_two_columns: bool = False  # in print


@dataclass(frozen=True)
class Folded:
    """Blocks that a page hides until they are asked for."""

    title: str
    blocks: list["Block"]


class TitledTable(NamedTuple):
    """A table that can stand alone, as a float in a paper does."""

    heading: Heading
    table: Table
    legend: Legend | Paragraph


Block = Heading | Paragraph | Table | TitledTable | Legend | Points | Picture | Folded


def unfolded(blocks: Iterable[Block]) -> Iterator[Heading | Paragraph | Table | Legend | Points]:
    """Yield the blocks that a format of text alone can show."""
    for block in blocks:
        if isinstance(block, Folded):
            yield from unfolded(block.blocks)
        elif isinstance(block, TitledTable):
            yield from block
        elif not isinstance(block, Picture):
            yield block
