"""What survey tools and trackers add to a table: further header rows, and repeated columns."""

import re
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.datasets.formats.tabular.cells import MISSING, holds_dates, is_value
from insdif_cli.datasets.formats.tabular.joining import Table
from insdif_cli.datasets.formats.tabular.layout import loose
from insdif_cli.datasets.formats.tabular.literals import Bare
from insdif_cli.datasets.formats.tabular.tag_cells import is_blank
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError, excerpt, listing

_OF_A_HEADER = re.compile(r'\{"ImportId":.*|Open-Ended Response')  # Qualtrics, SurveyMonkey
_MOST_HEADER_ROWS = 2
_LEAST_ROWS = 5  # below the first, to show what a column holds
_SAMPLE = 200
_NUMBERED = r"[-_. (]*\d+\)?"  # as programs rename a repeated column: Labels.1, Labels (2)


def without_more_headers(table: Table, options: Request) -> Table:
    """A survey writes its questions below the header, where they would be taken for an example."""
    frame = table.frame
    top = frame[:_MOST_HEADER_ROWS].to_numpy(object)
    marked = [at for at, row in enumerate(top) if any(_OF_A_HEADER.match(str(c)) for c in row)]
    count = marked[-1] + 1 if marked else int(_begins_with_questions(table, options))
    if not count:
        return table
    lines = listing(frame.index[:count])
    note = f"skipped {table.unit} {lines} of {table.path.name}, as more of the header"
    return table._replace(frame=frame[count:], notes=(*table.notes, note))


def _begins_with_questions(table: Table, options: Request) -> bool:
    """Whether its first row has words wherever the others have numbers or dates."""
    ignored = set(map(loose, options.ignore_columns or ()))
    worded = []
    for name, cells in table.frame[:_SAMPLE].items():
        first = str(cells.iloc[0]).strip()
        if loose(str(name)) in ignored or is_blank(cells.iloc[0]) or first.lower() in MISSING:
            continue
        if is_value(first) or holds_dates(cells[:1]):
            return False
        below = cells[1:].dropna()
        is_of_values = all(is_value(str(cell)) for cell in below) or holds_dates(below)
        if len(below) >= _LEAST_ROWS and is_of_values and re.search(r"[^\W\d]{2}", first):
            worded.append((name, first))
    if len(worded) == 1:
        ((name, first),) = worded
        raise InputError(
            f"{table.path}, {table.unit} {table.frame.index[0]}, column {name!r}: {excerpt(first)} "
            "is not a number or a date, as the cells below it are. If the row holds a survey's "
            "questions, remove it. Otherwise correct the cell, or ignore its column."
        )
    return bool(worded)


def with_tags_in_one_column(table: Table, options: Request) -> Table:
    """Jira repeats a column once for each of its values."""
    frame = table.frame
    names = [loose(str(name)) for name in frame]
    wanted = loose(options.tags_column or "")
    if not options.tags_column or wanted not in names:
        return table
    first = names.index(wanted)
    places = [at for at, name in enumerate(frame) if name == frame.columns[first]]
    places = places if places[1:] else _continued(frame, first, options)
    if len(places) == 1:
        return table
    lists = [_tags_in(row, options) for row in frame.iloc[:, places].to_numpy(object)]
    merged = frame.copy()
    merged.isetitem(first, pd.Series(lists, frame.index, object))
    merged = merged.iloc[:, [at for at in range(len(names)) if at not in places[1:]]]
    note = f"the tags are those of {len(places)} columns: {listing(frame.columns[places])}"
    return table._replace(frame=merged, notes=(*table.notes, note))


def _continued(frame: pd.DataFrame, first: int, options: Request) -> list[int]:
    """Return it with the numbered columns that go on where it ends.

    A second annotator's column would repeat a row's tag, or be filled where the first is not.
    """
    stem = re.sub(f"{_NUMBERED}$", "", str(frame.columns[first]))
    named = set(map(loose, [*options.named_columns, *options.settled_columns]))
    places = [first]
    for at, name in enumerate(map(str, frame)):
        if at > first and re.fullmatch(re.escape(stem) + _NUMBERED, name):
            places += [] if loose(name) in named else [at]
    if len(places) == 1:
        return places
    cells = frame.iloc[:, places].to_numpy(object)
    is_filled = ~np.vectorize(is_blank, otypes=[bool])(cells)
    rows = ([*map(str, row[filled])] for row, filled in zip(cells, is_filled, strict=True))
    has_repeats = any(len(set(row)) < len(row) for row in rows)
    has_gaps = (is_filled[:, 1:] & ~is_filled[:, :-1]).any()
    return [first] if has_repeats or has_gaps else places


def _tags_in(cells: Any, options: Request) -> list[Any] | None:
    """A cell is one tag, with any comma in it, unless it has a separator."""
    marks = ";", "|", options.tags_separator or ";"
    filled = [
        cell.strip() if isinstance(cell, str) else cell for cell in cells if not is_blank(cell)
    ]
    has_several = [isinstance(cell, str) and any(map(cell.count, marks)) for cell in filled]
    return [Bare(c) if many else c for c, many in zip(filled, has_several, strict=True)] or None
