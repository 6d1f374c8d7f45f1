"""A frame's columns of values: which are features, which are labels, and which can be neither."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli.arrays import Floats
from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.dataset import Dataset, Schema, Unsettled, numbered
from insdif_cli.datasets.formats.tabular import identifiers, with_parts
from insdif_cli.datasets.formats.tabular.cells import (
    MISSING,
    CellReader,
    UnusableError,
    is_code,
    is_value,
)
from insdif_cli.datasets.formats.tabular.joining import LABEL_PREFIX, SPLIT_COLUMN
from insdif_cli.datasets.formats.tabular.layout import DeclaredLabels, Layout, lay_out, loose
from insdif_cli.datasets.formats.tabular.table import LABEL_WORDS, ParsedTable, to_dataset
from insdif_cli.datasets.formats.tabular.tags import likely_column
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError, listing
from insdif_cli.files import for_the_shell

PREDICTED = "predicted_labels"  # the first column that `predict` writes, after any that it keeps
_NO_NAME = re.compile(r"|Unnamed: \d+")


class UnusableColumnsError(InputError):
    def __init__(self, message: str, holding: dict[str, str]) -> None:
        super().__init__(message)
        self.holding = holding  # what each of those columns holds

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.holding)


def read_values(
    frame: pd.DataFrame,
    origin: Origin,
    options: Request,
    is_named: bool,
    doubted_marks: str,
) -> Dataset:
    path = origin.paths[0]
    n_train = None
    notes: list[str] = []
    columns = [(str(name), cells) for name, cells in frame.items() if name != "" or cells.count()]
    named = set(map(loose, options.settled_columns))
    roles = {}
    if columns and columns[0][0] == SPLIT_COLUMN:
        n_train = _training_rows(columns.pop(0)[1], origin)
    elif columns and loose(columns[0][0]) not in named and _NO_NAME.fullmatch(columns[0][0]):
        roles[columns.pop(0)[0]] = "row index"
        notes.append("dropped the first column as a saved row index")
    # A column that is asked for by name is kept, whatever it holds.
    dropped = []
    if options.features is None:
        free = ((name, cells) for name, cells in columns if loose(name) not in named)
        dropped = [name for name, cells in free if identifies_rows(name, cells, origin, is_named)]
        columns = [pair for pair in columns if pair[0] not in dropped]
        notes += (identifiers.NOTE.format(repr(name)) for name in dropped)
        roles |= dict.fromkeys(dropped, "identifier")
    names = [name.removeprefix(LABEL_PREFIX) for name, _ in columns]
    if "" in names:
        raise InputError(f"{path}: column {names.index('') + 1} has no name.")

    marked = [place for place, (name, _) in enumerate(columns) if name != names[place]]
    advice = "Give label_count (with label_location, if they come first) or label_names."

    def declared() -> DeclaredLabels:
        if marked:
            return DeclaredLabels(marked, f"labels marked {LABEL_PREFIX!r}")
        likely = likely_column(columns)
        hint = f"If {likely!r} lists each row's tags, give tags_column. Or give"
        return DeclaredLabels([], advice.replace("Give", hint) if likely else advice)

    # Where some columns were left out, only their made-up names can match the rest.
    if options.features is not None and (options.text_column or _has_gaps(options.features)):
        is_named |= all(column.name in names for column in options.features)
    layout = lay_out(
        path, names, options if is_named else replace(options, features=None), declared
    )
    if options.features and not is_named and len(layout.features) == len(options.features):
        layout = layout._replace(requested=list(options.features))

    by_place = [(name, cells) for name, (_, cells) in zip(names, columns, strict=True)]
    unused = []
    is_unasked = options.features is None and options.feature_columns is None
    if options.text_column and is_unasked:
        # A column that was filled in from the tags, such as a queue, would give them away.
        unused = [by_place[at] for at in layout.features]
        layout = layout._replace(features=[])
        roles |= {name: "not used" for name, _ in unused}
        notes += [_note_on_unused(unused, origin, doubted_marks)] if unused else []

    counts = Counter(names)
    for name in (names[at] for at in (*layout.features, *layout.labels) if counts[names[at]] > 1):
        raise InputError(f"{path}: {counts[name]} columns are named {name!r}.")
    ticked = _ticks_of({at: by_place[at][1] for at in layout.labels})
    for at, cells in ticked.items():
        by_place[at] = names[at], cells
    is_blank = None
    if ticked and all(at in ticked or _only_marks(by_place[at][1]) for at in layout.labels):
        is_blank = np.all([by_place[at][1] == 0 for at in layout.labels], axis=0)

    reader = CellReader(origin, doubted_marks)
    table, unusable = _parsed(reader, by_place, layout, origin, options.feature_columns is not None)
    if unusable:
        offered = [p for p in by_place if p[0] in unusable and not _is_no_feature(p[0], names)]
        namable = _namable(offered, origin, doubted_marks)
        raise UnusableColumnsError(_refusal(path, unusable, namable, options), unusable)
    reader.check_decimal_marks()

    features = list(range(len(layout.features)))
    roles |= {columns[at][0]: "label" for at in layout.labels}
    roles |= {columns[at][0]: "feature" for at in layout.features}
    labels = list(range(len(layout.features), len(table.columns)))
    layout = layout._replace(features=features, labels=labels)
    data = replace(to_dataset(table, layout, n_train, notes + reader.notes), roles=roles)
    data = replace(data, unsettled=Unsettled(is_blank=is_blank))
    has_categories = any(each.categories is not None for each in data.schema.columns or ())
    has_left_some_out = dropped or unused or options.feature_columns is not None
    if is_named or has_categories or has_left_some_out:
        return data
    return replace(data, schema=Schema(data.schema.width))


def _ticks_of(labels: dict[int, pd.Series]) -> dict[int, pd.Series]:
    """Return as 0 and 1 the label columns that have only one mark and blanks, as a form's do.

    Beside columns that write a label that is off, one with no mark at all says nothing.
    """
    words = {at: _words_in(cells) for at, cells in labels.items() if _has_blanks(cells)}
    marks = {at: set(each) - MISSING - {""} for at, each in words.items()}
    is_a_form = bool(words) and all(map(_only_marks, labels.values()))
    return {
        at: (each != "").astype(float).mask(each.isin(MISSING - {""}))
        for at, each in words.items()
        if _only_marks(labels[at]) and (marks[at] or is_a_form)
    }


def _words_in(cells: pd.Series) -> pd.Series:
    return cells.astype(object).where(cells.notna(), "").astype(str).str.strip().str.lower()


def _has_blanks(cells: pd.Series) -> bool:
    is_text = not pd.api.types.is_numeric_dtype(cells)
    return cells.hasnans or (is_text and bool((_words_in(cells) == "").any()))


def _only_marks(cells: pd.Series) -> bool:
    words = set(_words_in(cells.drop_duplicates())) - MISSING - {""}
    meanings = {LABEL_WORDS.get(word, word) for word in words}
    return len(meanings) <= 1 and not meanings & {0, -1}


def _has_gaps(columns: tuple[Column, ...]) -> bool:
    return [column.name for column in columns] != numbered("column", len(columns))


def _parsed(
    reader: CellReader,
    columns: list[tuple[str, pd.Series]],
    layout: Layout,
    origin: Origin,
    are_named: bool,
) -> tuple[ParsedTable, dict[str, str]]:
    """Return the features and then the labels; and what each column holds that can be neither."""
    n_features = len(layout.features)
    values = np.zeros((len(origin.lines), n_features + len(layout.labels)), order="F")
    parsed = []
    unusable = {}
    for place, at in enumerate(layout.features + layout.labels):
        name, cells = columns[at]
        wanted = layout.requested[place] if layout.requested and place < n_features else None
        column = Column(name)
        try:
            if wanted and wanted.kind:
                column, values[:, place] = with_parts.read_as(wanted, cells, origin)
            elif are_named and not wanted and place < n_features:
                column, values[:, place] = with_parts.read_named(reader, name, cells, origin)
            else:
                column, values[:, place] = reader.read(name, cells, wanted, place >= n_features)
        except UnusableError as error:
            if place >= n_features:
                problem = f"{origin.paths[0]}, column {name!r} holds {error}"
                raise InputError(f"{problem}. Name it as tags_column.") from None
            unusable[name] = str(error)
        parsed.append(column)
    return ParsedTable(parsed, values, origin), unusable


def _namable(columns: list[tuple[str, pd.Series]], origin: Origin, doubted: str) -> list[str]:
    """Return those that would be features if `feature_columns` named them."""
    usable = []
    for name, cells in columns:
        reader = CellReader(origin, doubted)
        with suppress(UnusableError, InputError):
            with_parts.read_named(reader, name, cells, origin)
            reader.check_decimal_marks()
            usable.append(name)
    return usable


def _note_on_unused(columns: list[tuple[str, pd.Series]], origin: Origin, doubted: str) -> str:
    """The flag names only those that can be features, so that it works as it is pasted."""
    counts = Counter(name for name, _ in columns)
    offered = [
        pair for pair in columns if counts[pair[0]] == 1 and not _is_no_feature(pair[0], counts)
    ]
    usable = _namable(offered, origin, doubted)
    note = f"only the text is used, and not {listing(counts, 40)}"
    if not usable:
        return note
    flag = flag_for("--feature-columns", usable)
    return f"{note} (to use those that are known before a row is tagged, name them: {flag})"


def _is_no_feature(name: str, names: Iterable[str]) -> bool:
    """Whether it is an identifier, or stands among the columns that `predict` wrote."""
    listed = list(names)
    if PREDICTED in listed and listed.index(name) >= listed.index(PREDICTED):
        return True
    return identifiers.is_called_one(name)


def flag_for(flag: str, names: str | list[str]) -> str:
    """Return the flag with its name or names, as a shell takes them."""
    if isinstance(names, str):
        return f"{flag} {for_the_shell(names)}"
    cells = io.StringIO()
    csv.writer(cells, lineterminator="").writerow(names)
    return f"{flag} {for_the_shell(cells.getvalue())}"


def unusable_problem(unusable: dict[str, str]) -> str:
    found = "; ".join(f"column {name!r} holds {holds}" for name, holds in unusable.items())
    return f"a feature is a number or a recurring category, but {found}"


def _refusal(path: Path, unusable: dict[str, str], namable: list[str], options: Request) -> str:
    """Name them all at once, so that one more attempt is enough."""
    problem = f"{path}: {unusable_problem(unusable)}."
    if options.features is not None or options.feature_columns is not None:
        return problem
    text = "To learn from a text, give text_column. " if "text" in unusable.values() else ""
    if namable:
        text += f"To use {listing(namable)}, name every feature in feature_columns. "
    if any("categories" in holds for holds in unusable.values()):
        text += "If rows with one value belong together, as a patient's do, give group_column. "
    those = "them" if len(unusable) > 1 else "it"
    flag = flag_for("--ignore-columns", [*(options.ignore_columns or ()), *unusable])
    return f"{problem} {text}To leave {those} out, give ignore_columns: {flag}"


def identifies_rows(name: str, cells: pd.Series, origin: Origin, has_header: bool = True) -> bool:
    is_numeric = pd.api.types.is_numeric_dtype(cells)
    first_cells = [] if is_numeric else [str(cell) for cell in cells[:20].dropna()]
    # Where a file may have decimal commas, a column of numbers arrives as text.
    if is_numeric or all(map(is_value, first_cells)):
        training = _as_numbers(cells[: origin.n_train])
        # Each of several files may count its own rows, or go on where the last one ended.
        parts = np.split(training, origin.later_starts)
        if any(map(identifiers.counts_the_rows, (training, max(parts, key=len)))):
            return True
    # Among hexadecimal codes, a few look like numbers.
    are_codes = sum(map(is_code, first_cells)) >= 0.7 * len(first_cells) > 0
    if not has_header or not (identifiers.is_named_like_one(name) or are_codes):
        return False
    numbers = _as_numbers(cells)
    is_text = bool(np.isnan(numbers).mean() > 0.5)
    values = (
        np.where(cells.isna(), np.nan, pd.factorize(cells.astype(str))[0]) if is_text else numbers
    )
    return identifiers.identifies(name, values, origin.ends, is_text)


def _as_numbers(cells: pd.Series) -> Floats:
    if not pd.api.types.is_numeric_dtype(cells):
        cells = pd.to_numeric(cells.astype(str).str.replace(",", "."), errors="coerce")
    return cells.to_numpy(float, na_value=np.nan)


def _training_rows(cells: pd.Series, origin: Origin) -> int | None:
    parts = cells.astype(str).str.strip().to_numpy()
    count = int((parts == "train").sum())
    wrong = np.flatnonzero(parts != np.where(np.arange(len(parts)) < count, "train", "test"))
    if wrong.size:
        problem = f"{SPLIT_COLUMN} must be train, and from some row on test."
        raise InputError(f"{origin.at(wrong[0])}: {problem}")
    return count if 0 < count < len(parts) else None
