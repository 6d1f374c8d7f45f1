"""Which of a file's named columns are features and which are labels."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.options import ReadOptions
from insdif_cli.datasets.request import Request
from insdif_cli.errors import InputError, listing, suggest


class Layout(NamedTuple):
    features: list[int]
    labels: list[int]
    notes: list[str]
    requested: list[Column] | None = None  # what each feature was asked for as


class DeclaredLabels(NamedTuple):
    """The labels that the file itself names, or else how the user can name them."""

    positions: list[int]
    note: str
    is_stale: bool = False  # then `note` says why, and the user must settle it


def lay_out(
    path: Path, names: list[str], options: Request, declared: Callable[[], DeclaredLabels]
) -> Layout:
    if options.features is not None:
        wanted = () if options.tags_column else options.labels or ()
        found = positions_of(path, names, wanted, "the model")
        positions, columns = match_by_name(path, names, options.features)
        return Layout(positions, found, [], columns)
    with_labels = options.needs_labels and not options.tags_column
    ignored = set(positions_of(path, names, options.ignore_columns or [], "ignore_columns"))
    ignored_names = {names[position] for position in ignored}  # which several columns may have
    kept = [position for position, name in enumerate(names) if name not in ignored_names]
    notes: list[str]
    if options.tags_column:
        labels = list[int]()
        notes = []
    elif options.label_names:
        labels = positions_of(path, names, options.label_names, "label_names")
        notes = []
    elif options.label_count and options.label_location:
        at_start = options.label_location == "start"
        labels = outer_positions(
            path, kept, options.label_count, at_start, bool(options.text_column)
        )
        notes = []
    else:
        labels, notes = _as_declared(path, kept, options, declared(), with_labels)
    is_label = set(labels) - ignored
    features = [position for position in kept if position not in is_label]
    if options.feature_columns is not None:
        chosen = positions_of(path, names, options.feature_columns, "feature_columns")
        if clash := [names[position] for position in chosen if position not in features]:
            raise InputError(
                f"{path}: feature_columns names {clash[0]!r}, a label or an ignored column."
            )
        features = sorted(set(chosen))
    if not (features or options.text_column):
        raise InputError(f"{path} has no feature column left.")
    if with_labels and not is_label:
        raise InputError(f"{path} has no label column left.")
    return Layout(features, sorted(is_label) if with_labels else [], notes)


def _as_declared(
    path: Path, kept: list[int], options: ReadOptions, declared: DeclaredLabels, are_needed: bool
) -> tuple[list[int], list[str]]:
    """A count alone does not overrule the file, since it does not say where the labels are."""
    count = options.label_count
    settle = "Give label_count with label_location, or label_names."
    if declared.is_stale:
        raise InputError(f"{path}: {declared.note}. {settle}")
    if declared.positions:
        if count not in (None, found := len(set(declared.positions) & set(kept))):
            problem = f"label_count is {count}, but it has {found} {declared.note}."
            raise InputError(f"{path}: {problem} {settle}")
        return declared.positions, [declared.note]
    if count:
        last = f"the last {count} columns were" if count > 1 else "the last column was"
        note = f"{last} taken as labels (if they come first, give label_location: start)"
        return outer_positions(path, kept, count, False, bool(options.text_column)), [note]
    if are_needed:
        raise InputError(f"{path} does not say which columns are labels. {declared.note}")
    return [], []


def outer_positions(
    path: Path, positions: list[int], count: int, at_start: bool, has_text: bool = False
) -> list[int]:
    if count >= len(positions) + has_text:
        raise InputError(
            f"{path} has {len(positions)} columns, too few for {count} labels and a feature."
        )
    return positions[:count] if at_start else positions[-count:]


def positions_of(path: Path, names: list[str], wanted: Iterable[str], asker: str) -> list[int]:
    index = _index(names)
    positions = []
    for name in wanted:
        position = _find(index, name)
        if position is None:
            raise InputError(
                f"{path} has no column {name!r}, which {asker} names. {suggest(name, names)}"
            )
        positions.append(position)
    return positions


def match_by_name(
    path: Path | str, names: list[str], columns: tuple[Column, ...]
) -> tuple[list[int], list[Column]]:
    """Return the positions of these columns among the names, and the column at each."""
    index = _index(names)
    wanted: list[Column] = []
    for column in columns:
        # A converted file holds a nominal column already encoded.
        is_absent = _find(index, column.name) is None
        encoded = is_absent and any(name in index for name in column.encoded_names[:1])
        wanted += map(Column, column.encoded_names) if encoded else [column]
    found = [_find(index, column.name) for column in wanted]
    missing = [repr(column.name) for column, at in zip(wanted, found, strict=True) if at is None]
    if missing:
        raise InputError(
            f"{path} lacks {len(missing)} of the model's {len(wanted)} columns: "
            f"{listing(missing)}. Its columns are {listing(names)}."
        )
    return [position for position in found if position is not None], wanted


def loose(name: str) -> str:
    return "\0" + normalize("NFKC", name).casefold().strip()


def _index(names: list[str]) -> dict[str, int | None]:
    """Index positions by exact name, and regardless of case and spacing where that is unique."""
    index: dict[str, int | None] = {}
    for position, name in enumerate(names):
        index[loose(name)] = None if loose(name) in index else position
        index[name] = position
    return index


def _find(index: dict[str, int | None], name: str) -> int | None:
    return index[name] if name in index else index.get(loose(name))
