"""A frame's columns of values: which are features, which are labels, and which can be neither."""

import csv
import io
import re
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.formats.tabular import identifiers
from insdif_cli.datasets.formats.tabular.cells import CellReader, UnusableError, is_code
from insdif_cli.datasets.formats.tabular.layout import DeclaredLabels, Layout, lay_out
from insdif_cli.datasets.formats.tabular.table import ParsedTable, to_dataset
from insdif_cli.datasets.formats.tabular.tags import likely_column
from insdif_cli.datasets.origin import Origin
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError, listing

# With these a table can say for itself what its labels and its split are.
LABEL_PREFIX, SPLIT_COLUMN = "label:", "insdif:split"
_NO_NAME = re.compile(r"|Unnamed: \d+")


def read_values(
    frame: pd.DataFrame,
    origin: Origin,
    options: Request,
    is_named: bool,
    doubted_marks: str,
) -> Dataset:
    path, n_train, notes = origin.paths[0], None, []
    columns = [(str(name), cells) for name, cells in frame.items() if name != "" or cells.count()]
    named = {
        *(options.ignore_columns or ()),
        *(options.label_names or ()),
        *(options.feature_columns or ()),
    }
    roles = {}
    if columns and columns[0][0] == SPLIT_COLUMN:
        n_train = _training_rows(columns.pop(0)[1], origin)
    elif columns and columns[0][0] not in named and _NO_NAME.fullmatch(columns[0][0]):
        roles[columns.pop(0)[0]] = "row index"
        notes.append("dropped the first column as a saved row index")
    # A column that is asked for by name is kept, whatever it holds.
    if is_named and options.features is None:
        dropped = [n for n, cells in columns if n not in named and _identifies(n, cells, origin)]
        columns = [pair for pair in columns if pair[0] not in dropped]
        notes += (identifiers.NOTE.format(repr(name)) for name in dropped)
        roles |= dict.fromkeys(dropped, "identifier")
    names = [name.removeprefix(LABEL_PREFIX) for name, _ in columns]
    if "" in names:
        raise InputError(f"{path}: column {names.index('') + 1} has no name.")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{path}: {count} columns are named {name!r}.")

    marked = [place for place, (name, _) in enumerate(columns) if name != names[place]]
    advice = "Give label_count (with label_location, if they come first) or label_names."

    def declared() -> DeclaredLabels:
        if marked:
            return DeclaredLabels(marked, f"labels marked {LABEL_PREFIX!r}")
        likely = likely_column(columns)
        hint = f"If {likely!r} lists each row's tags, give tags_column. Or give"
        return DeclaredLabels([], advice.replace("Give", hint) if likely else advice)

    # Beside a text, some columns were left out, so only their made-up names can match the rest.
    if options.text_column and options.features is not None:
        is_named |= all(column.name in names for column in options.features)
    layout = lay_out(
        path, names, options if is_named else replace(options, features=None), declared
    )
    if options.features and not is_named and len(layout.features) == len(options.features):
        layout = layout._replace(requested=list(options.features))

    is_lenient = bool(
        options.text_column and options.feature_columns is None and not layout.requested
    )
    reader = CellReader(origin, doubted_marks, is_lenient)
    table, unusable = _parsed(
        reader, [(n, c) for n, (_, c) in zip(names, columns, strict=True)], layout, origin
    )
    if unusable and not is_lenient:
        raise InputError(_refusal(path, unusable, options))
    if is_lenient:
        doubted = reader.drop_doubted()
        unusable |= {
            names[at]: doubted[names[at]] for at in layout.features if names[at] in doubted
        }
    reader.check_decimal_marks()
    features = [place for place, at in enumerate(layout.features) if names[at] not in unusable]
    if is_lenient and (features or unusable):
        notes.append(_choice([table.columns[place].name for place in features], unusable))
    roles |= {columns[at][0]: "label" for at in layout.labels}
    roles |= {columns[layout.features[place]][0]: "feature" for place in features}
    roles |= {name: f"left out: {holds}" for name, holds in unusable.items()}

    labels = list(range(len(layout.features), len(table.columns)))
    layout = layout._replace(features=features, labels=labels)
    data = replace(to_dataset(table, layout, options, n_train, notes + reader.notes), roles=roles)
    has_categories = any(each.categories is not None for each in data.schema.columns or ())
    is_by_name = is_named or has_categories or unusable or options.feature_columns is not None
    return data if is_by_name else replace(data, schema=Schema(data.schema.width))


def _parsed(
    reader: CellReader, columns: list[tuple[str, pd.Series]], layout: Layout, origin: Origin
) -> tuple[ParsedTable, dict[str, str]]:
    """Return the features and then the labels; and what each column holds that can be neither."""
    n_features = len(layout.features)
    values = np.zeros((len(origin.lines), n_features + len(layout.labels)), order="F")
    parsed, unusable = [], {}
    for place, at in enumerate(layout.features + layout.labels):
        name, cells = columns[at]
        wanted = layout.requested[place] if layout.requested and place < n_features else None
        column = Column(name)
        try:
            column, values[:, place] = reader.read(name, cells, wanted, place >= n_features)
        except UnusableError as error:
            if place >= n_features:
                problem = f"{origin.paths[0]}, column {name!r} holds {error}"
                raise InputError(f"{problem}. Name it as tags_column.") from None
            unusable[name] = str(error)
        parsed.append(column)
    return ParsedTable(parsed, values, origin), unusable


def _choice(used: list[str], unusable: dict[str, str]) -> str:
    left_out = listing((f"{name} ({holds})" for name, holds in unusable.items()), 40)
    note = (
        f"beside the text, the features are {listing(used, 40)}"
        if used
        else "only the text is used"
    )
    return f"{note}, and these are left out: {left_out}" if unusable else note


def _refusal(path: Path, unusable: dict[str, str], options: Request) -> str:
    """Name them all at once, so that one more attempt is enough."""
    found = "; ".join(f"column {name!r} holds {holds}" for name, holds in unusable.items())
    problem = f"{path}: a feature is a number or a recurring category, but {found}."
    if options.features is not None or options.feature_columns is not None:
        return problem
    names = io.StringIO()
    csv.writer(names, lineterminator="").writerow([*(options.ignore_columns or ()), *unusable])
    text = "To learn from a text, give text_column. " if "text" in unusable.values() else ""
    flag = f"--ignore-columns {shlex.quote(names.getvalue())}"
    those = "them" if len(unusable) > 1 else "it"
    return f"{problem} {text}To leave {those} out, give ignore_columns: {flag}"


def _identifies(name: str, cells: pd.Series, origin: Origin) -> bool:
    is_numeric = pd.api.types.is_numeric_dtype(cells)
    is_named = identifiers.is_named_like_one(name)
    # Among hexadecimal codes, a few look like numbers.
    if not is_named and (is_numeric or cells[:20].astype(str).fillna("").map(is_code).mean() < 0.7):
        return False
    if cells.isna().any():
        return False
    # With decimal commas, a column of numbers arrives as text.
    texts = cells if is_numeric else cells.astype(str).str.replace(",", ".")
    numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float, na_value=np.nan)
    is_text = bool(np.isnan(numbers).mean() > 0.5)
    values = pd.factorize(cells)[0] if is_text else numbers
    return identifiers.identifies(name, values, origin.first_file_rows, is_text)


def _training_rows(cells: pd.Series, origin: Origin) -> int | None:
    parts = cells.astype(str).str.strip().to_numpy()
    count = int((parts == "train").sum())
    wrong = np.flatnonzero(parts != np.where(np.arange(len(parts)) < count, "train", "test"))
    if wrong.size:
        problem = f"{SPLIT_COLUMN} must be train, and from some row on test."
        raise InputError(f"{origin.at(wrong[0])}: {problem}")
    return count if 0 < count < len(parts) else None
