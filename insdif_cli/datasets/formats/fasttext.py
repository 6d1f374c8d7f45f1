"""fastText's format: a line's words that begin with __label__ are tags, and the rest is text."""

import re

import numpy as np
import pandas as pd

from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.formats.tabular.frames import as_text
from insdif_cli.datasets.formats.tabular.tags import labels_of
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError

PREFIX = "__label__"
# fastText splits at ASCII spaces alone. People also put a comma between two tags, or after one.
TAG = re.compile(rf'(?<![^\s,;"]){PREFIX}(\S+?)(?:[,;]?(?:\s+|$)|[,;](?={PREFIX}))', re.ASCII)
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_TEXT_COLUMN = "text"  # where a model that was trained on such a file looks in a table


def read(files: list[File], options: Request) -> Dataset:
    """A blank line is no example, but gets a row of predictions."""
    if other := [name for name in options.kept if name != _TEXT_COLUMN]:
        raise InputError(
            f"{files[0].path} has no column {other[0]!r}. Its lines are called {_TEXT_COLUMN!r}."
        )
    parts = [
        [pair for pair in file.lines() if pair[1].strip() or not options.needs_labels]
        for file in files
    ]
    numbers, written = zip(*(pair for part in parts for pair in part), strict=True)
    origin = Origin([file.path for file in files], numbers, len(parts[0]))
    lines = [_unquoted(line, origin, row) for row, line in enumerate(written)]
    texts = np.array([as_text(TAG.sub("", line)) for line in lines], object)
    rows = [list(map(as_text, TAG.findall(line))) if options.needs_labels else [] for line in lines]
    tags = labels_of(rows, folds=options.labels is None)
    return Dataset(
        np.empty((len(lines), 0)),
        tags.labels,
        tags.names,
        Schema(0, (), text_column=_TEXT_COLUMN, tags_column=PREFIX),
        n_train=len(parts[0]) if files[1:] else None,
        notes=(*(note for file in files for note in file.notes), *tags.notes),
        texts=texts,
        origin=origin,
        kept=pd.DataFrame({_TEXT_COLUMN: texts}) if options.kept else None,
    )


def _unquoted(line: str, origin: Origin, row: int) -> str:
    """A writer of CSV quotes each line that has a comma or a quote."""
    if PREFIX in line and (match := _QUOTED.fullmatch(line.strip())):
        return match[1].replace('""', '"')
    if line.startswith(f'"{PREFIX}'):
        raise InputError(
            f"{origin.at(row)}: a quote opens before the first tag, and does not close at the end "
            "of the line. Save the file with no quoting, and with each example on one line."
        )
    return line
