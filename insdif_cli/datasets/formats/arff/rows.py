"""The rows of an ARFF file, dense or sparse, as numbers."""

import math
import re
from array import array
from collections.abc import Callable, Collection
from contextlib import suppress
from operator import call

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Matrix
from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.formats.arff.syntax import tokens_of, unquote
from insdif_cli.errors import check_distinct, excerpt, listing


class ArffRows:
    """Collects rows. A nominal value is stored as the index of its category."""

    def __init__(self, columns: list[Column], used: Collection[int]) -> None:
        self.is_sparse = False
        self._columns = columns
        self._omitted = dict[int, float]()
        self._converters = [
            _converter(column) if position in used else _unused
            for position, column in enumerate(columns)
        ]
        self._values = array("d")
        self._positions = array("q")
        self._ends = array("q", [0])
        self._is_dense = array("b")

    def follow(self, columns: list[Column]) -> None:
        """The next rows are of a file with this header, whose lists may be in another order.

        A sparse row then omits another value than it would in the first file.
        """
        for at, theirs in enumerate(columns):
            if theirs.categories and (omitted := self._converters[at](theirs.categories[0])):
                self._omitted[at] = omitted

    def add(self, line: str) -> bool:
        """Add the line's row, if it has one. A ValueError says what is wrong with it."""
        positions = None
        values = self._plain_values(line)
        if values is None:
            tokens = _without_weight(tokens_of(line))
            if not tokens:
                return False
            positions, cells = (
                self._sparse_cells(tokens)
                if tokens[0] == "{"
                else (None, self._dense_cells(tokens))
            )
            values = list(map(self._value, positions or range(len(cells)), cells))
        if positions is not None:
            self.is_sparse = True
            if self._omitted:
                for position in self._omitted.keys() - positions:
                    positions.append(position)
                    values.append(self._omitted[position])
            self._positions.extend(positions)
        self._is_dense.append(positions is None)
        self._values.extend(values)
        self._ends.append(len(self._values))
        return True

    def matrix(self) -> Matrix:
        """Return an array, or a CSC matrix if any row was sparse. Written zeros stay stored."""
        values = np.frombuffer(self._values)
        width = len(self._columns)
        if not self.is_sparse:
            return values.reshape(-1, width)
        is_dense = np.array(self._is_dense, bool)
        in_dense_row = np.repeat(is_dense, np.diff(self._ends))
        positions = np.empty(len(values), np.int64)
        positions[in_dense_row] = np.tile(np.arange(width), is_dense.sum())
        positions[~in_dense_row] = self._positions
        return sparse.csr_matrix((values, positions, self._ends), (len(is_dense), width)).tocsc()

    def _plain_values(self, line: str) -> list[float] | None:
        """Read the usual row, of bare values between commas, the quick way."""
        cells = line.strip().replace(", ", ",").split(",")
        if len(cells) == len(self._columns) and not any(mark in line for mark in "%{'\"_?"):
            with suppress(ValueError, KeyError):  # the slow way finds out what it was
                return list(map(call, self._converters, cells))
        return None

    def _dense_cells(self, tokens: list[str]) -> list[str]:
        if any(a == b == "," for a, b in zip([",", *tokens], tokens, strict=False)):
            raise ValueError("a value is empty. Write ? for a missing one.")
        cells = [token for token in tokens if token != ","]
        if len(cells) != len(self._columns):
            raise ValueError(f"{len(cells)} values for {len(self._columns)} attributes.")
        return cells

    def _sparse_cells(self, tokens: list[str]) -> tuple[list[int], list[str]]:
        if tokens[-1] != "}":
            raise ValueError("the sparse row has no closing brace. The file may be truncated.")
        words = [token for token in tokens[1:-1] if token != ","]
        if len(words) % 2 or not all(map(str.isdecimal, words[::2])):
            raise ValueError("a sparse row is {index value, index value, ...}.")
        positions = list(map(int, words[::2]))
        if max(positions, default=0) >= len(self._columns):
            raise ValueError(f"index {max(positions)} is past the {len(self._columns)} attributes.")
        check_distinct(positions, "index")
        return positions, words[1::2]

    def _value(self, position: int, token: str) -> float:
        name, categories, *_ = self._columns[position]
        convert = self._converters[position]
        if token in ("?", "<null>"):  # the second is KEEL's
            return math.nan
        text = unquote(token)
        with suppress(ValueError, KeyError):
            if convert is not float or "_" not in text:  # Python alone reads 1_0 as 10
                return convert(text)
        allowed = f"one of {listing(categories)}" if categories else "a number"
        raise ValueError(f"attribute {name!r} must be {allowed}, not {excerpt(text)}.")


def _converter(column: Column) -> Callable[[str], float]:
    if column.categories is None:
        return float
    return {category: float(code) for code, category in enumerate(column.categories)}.__getitem__


def _unused(_: str) -> float:
    return 0.0


def _without_weight(tokens: list[str]) -> list[str]:
    """Drop trailing commas, and an instance weight if it is 1."""
    while tokens and tokens[-1] == ",":
        tokens.pop()
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        if not re.fullmatch(r"1(\.0*)?", tokens[-2]):
            raise ValueError(f"the row has weight {excerpt(tokens[-2])}; only 1 is supported.")
        return tokens[:-4] if tokens[-4] == "," else tokens[:-3]
    return tokens
