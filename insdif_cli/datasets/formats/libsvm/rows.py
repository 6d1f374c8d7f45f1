"""The lines of LibSVM files, before it is known where their indices start."""

import math
import re
from array import array
from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel, Field, ValidationError
from scipy import sparse

from insdif_cli.datasets import limits
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, check_distinct, counted, excerpt

_COUNTS = re.compile(r"(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})")
_LABELS = re.compile(r"\s*+(?:\d{1,18}+(?!:)(?:\s*+,\s*+\d{1,18}+(?!:))*+,?(?!\S))?\s*+")
_PAIR = re.compile(r"\d{1,18}+:[^\s:_]++")
_PAIRS = re.compile(rf"(?:{_PAIR.pattern}\s*+)*+")
COMMENT = "# insdif "


class LibsvmHeader(BaseModel):
    """What a file says of itself: the counts, and more in the comment that `write` leaves."""

    version: int = Field(default=1, ge=1, le=1)
    examples: int = Field(ge=0)
    features: int = Field(ge=0)
    labels: int = Field(ge=0)
    first_feature: int | None = Field(default=None, ge=0, le=1)
    first_label: int | None = Field(default=None, ge=0, le=1)
    n_train: int | None = Field(default=None, ge=1)
    feature_names: list[str] | None = None
    label_names: list[str] | None = None


@dataclass
class _Entries:
    """The indices in each row, of features or of labels."""

    noun: str
    limit: int
    indices: "array[int]" = field(default_factory=lambda: array("q"))
    ends: "array[int]" = field(default_factory=lambda: array("q", [0]))
    highest: int = -1
    highest_at: str = ""
    zero_at: str = ""

    def add(self, indices: list[int], where: str) -> None:
        check_distinct(indices, self.noun)
        if max(indices, default=-1) > self.highest:
            self.highest = max(indices)
            self.highest_at = where
            if self.highest > self.limit:
                raise ValueError(f"{self.noun} {self.highest} is above the limit, {self.limit:,}.")
        if not self.zero_at and 0 in indices:
            self.zero_at = where
        self.indices.extend(indices)
        self.ends.append(len(self.indices))

    def settle(self, first: int | None, count: int | None, has_header: bool) -> tuple[int, int]:
        """Return the first index and the count, from what was given and else from the indices."""
        if first is None:
            # A header's files count from 0 by convention, unless an index then falls outside.
            first = 0 if self.zero_at or (has_header and self.highest != count) else 1
        if first == 1 and self.zero_at:
            raise InputError(f"{self.zero_at}: {self.noun} 0, but first_{self.noun} is 1.")
        if count is not None and self.highest - first >= count:
            raise InputError(
                f"{self.highest_at}: {self.noun} {self.highest} is past the "
                f"{counted(count, self.noun)} expected, counting from {first}."
            )
        return first, max(0, self.highest - first + 1) if count is None else count

    def insert_empty(self, before: list[int]) -> None:
        """Put an empty row before each of these rows."""
        if before:
            ends = np.array(self.ends)
            self.ends = array("q", np.insert(ends, before, ends[before]).tolist())

    def matrix(self, values: np.ndarray, first: int, count: int) -> sparse.csr_matrix:
        indices = np.array(self.indices, np.int64) - first
        return sparse.csr_matrix((values, indices, self.ends), (len(self.ends) - 1, count))


class LibsvmRows:
    """Collects the rows of a file, or of a training file and a test file."""

    def __init__(self) -> None:
        self.features = _Entries("feature", limits.MAX_FEATURES)
        self.labels = _Entries("label", limits.MAX_LABELS)
        self.values = array("d")
        self.headers: list[LibsvmHeader] = []
        self.notes: list[str] = []

    def __len__(self) -> int:
        return len(self.labels.ends) - 1

    def read(self, file: File) -> int:
        """Add a file's examples and return how many it has."""
        header = None
        start = len(self)
        blanks: list[tuple[int, bool]] = []  # the row that follows, and whether it is one space
        for number, line in file.lines():
            text, comment, _ = line.partition("#")
            try:
                if not header and len(self) == start and (header := _header(line, text)):
                    self.headers.append(header)
                    blanks.clear()
                elif text.strip():
                    self._add(text, f"{file.path}, line {number}")
                elif not comment:
                    blanks.append((len(self), text == " "))
            except ValueError as error:
                raise file.error(number, str(error)) from error

        empty = self._empty_examples(file, header, blanks, filled=len(self) - start)
        self.features.insert_empty(empty)
        self.labels.insert_empty(empty)
        self.notes += file.notes
        if len(self) == start:
            raise InputError(f"{file.path} has no examples.")
        return len(self) - start

    def _add(self, text: str, where: str) -> None:
        labels, features, values = _parse(text)
        self.labels.add(labels, where)
        self.features.add(features, where)
        self.values.extend(values)

    def _empty_examples(
        self, file: File, header: LibsvmHeader | None, blanks: list[tuple[int, bool]], filled: int
    ) -> list[int]:
        """Return the blank lines that are examples with no label and no feature."""
        if header:
            wanted = header.examples - filled
            between_rows = sum(row < len(self) for row, _ in blanks)
            if wanted and not between_rows <= wanted <= len(blanks):
                raise InputError(
                    f"{file.path}: the header promises {header.examples} examples, but there are "
                    f"{filled}, and {counted(len(blanks), 'blank line')}. It may be truncated."
                )
            return [row for row, _ in blanks[:wanted]]
        # scikit-learn writes an empty example as a single space.
        examples = [row for row, is_one_space in blanks if is_one_space]
        if blanks:
            self.notes.append(
                f"{file.path.name} has {counted(len(blanks), 'blank line')}, {len(examples)} read "
                'as empty examples; a first line "examples features labels" would settle it'
            )
        return examples


def _header(line: str, text: str) -> LibsvmHeader | None:
    if counts := _COUNTS.fullmatch(text.strip()):
        return LibsvmHeader(examples=int(counts[1]), features=int(counts[2]), labels=int(counts[3]))
    if not line.startswith(COMMENT + "{"):
        return None
    try:
        header = LibsvmHeader.model_validate_json(line.removeprefix(COMMENT))
    except ValidationError as error:
        raise ValueError("the insdif comment is damaged, or from a newer version.") from error
    names = header.feature_names
    if (names and len(names) != header.features) or (header.n_train or 0) >= header.examples:
        raise ValueError("the insdif comment contradicts itself.")
    return header


def _parse(text: str) -> tuple[list[int], list[int], list[float]]:
    labels = _LABELS.match(text)
    assert labels  # the pattern matches an empty text
    rest = text[labels.end() :]
    if rest.lower().startswith("qid:"):
        raise ValueError(
            "qid: marks a learning-to-rank file, where the first number is a grade of relevance "
            "and not a label. If these are labels, remove the qid: entries."
        )
    words = rest.replace(":", " ").split()
    if not _PAIRS.fullmatch(rest):
        wrong = next(word for word in rest.split() if not _PAIR.fullmatch(word))
        raise ValueError(
            f"cannot read {excerpt(wrong)}. A row is label numbers joined by commas, "
            "then index:value pairs."
        )
    values = list(map(float, words[1::2]))
    if math.inf in values or -math.inf in values:
        raise ValueError("a value is infinite.")
    return list(map(int, labels[0].replace(",", " ").split())), list(map(int, words[::2])), values
