"""A column that lists each row's tags. A cell that is not plainly such a list is refused."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy import sparse

from insdif_cli.arrays import Bools, Labels
from insdif_cli.datasets.dataset import numbered
from insdif_cli.datasets.formats.tabular.literals import Bare
from insdif_cli.datasets.formats.tabular.tag_cells import (
    NO_TAG,
    flags_of,
    is_blank,
    items_of,
    value_of,
)
from insdif_cli.datasets.origin import Origin
from insdif_cli.errors import InputError, counted, excerpt, listing

_SEPARATORS = ";|,"
_NUMBERS = re.compile(r"(?:(?:-?\d++(?:\.\d*+)?(?:e[-+]\d++)?|True|False)(?:\s++|$))+")
_IN_BRACKETS = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|\uff08[^\uff09]*\uff09")
_FLAG = re.compile(r"-?1|0|[Tt]rue|[Ff]alse")
_SHARE = re.compile(r"[01]|0\.\d+|\d(?:\.\d+)?e-\d+")
_LIKELY_NAME = re.compile(r"tag|label|categor|topic|genre|class|keyword", re.IGNORECASE)


class Tags(NamedTuple):
    labels: Labels
    names: list[str]
    notes: list[str]
    warnings: list[str]
    separator: str | None = None  # that was given or found
    observed: Bools | None = None


def read_tags(
    name: str,
    cells: pd.Series,
    origin: Origin,
    separator: str | None = None,
    is_forced: bool = False,
    known: Sequence[str] | None = None,
) -> Tags:
    """`known` are a model's tags. They show how the cells are written, and are never divided.

    The separator is then the training file's, unless it `is_forced` by the user.
    """
    column = f"{origin.paths[0]}, column {name!r}"
    values = []
    listed = []
    for row, cell in enumerate(cells):
        try:
            values.append(value_of(cell))
            listed.append(items_of(values[-1]))
        except ValueError as error:
            problem = f"{excerpt(str(cell))} is not a list of tags: {error}."
            raise InputError(f"{origin.at(row)}, column {name!r}: {problem}") from error

    if not is_forced:
        listed = _with_whole_names(listed, values, known or ())
    unsplit = {item for items in listed for item in items if isinstance(item, Bare)}
    if known and not is_forced:
        separator = _separator_for(set(known), unsplit, separator)
    mark = separator or _separator(column, unsplit)
    rows = [[tag for item in items for tag in _split(item, mark or "\n")] for items in listed]
    if (flags := _as_flags(name, rows, origin)) is not None:
        note = f"each cell of {name!r} has a 0 or a 1 for each of {flags.shape[1]} labels"
        return Tags(sparse.csr_matrix(flags), numbered("label", flags.shape[1]), [note], [])

    tags = labels_of(rows, folds=known is None)._replace(separator=mark)
    tags = _with_flags_left_out(tags, values)
    if empty := sorted({cell.strip() for cell in cells if isinstance(cell, str)} & {*NO_TAG}):
        tags.notes.append(f"a cell that says only {listing(empty)} has no tag")
    if known is not None:
        return tags
    if separator and not any(separator in item for item in unsplit):
        tags.warnings.append(f"tags_separator {separator!r} occurs in no cell of {name!r}")
    elif not separator and (tags.labels.getnnz(axis=1) > 1).mean() <= 0.02 and unsplit:
        tags.warnings.extend(_check_joined(column, tags))
    return tags


def _with_flags_left_out(tags: Tags, values: list[Any]) -> Tags:
    """Where a tag that is off is written as 0, one that is left out is unknown."""
    by_row = {
        row: flags for row, each in enumerate(values) if (flags := flags_of(each)) is not None
    }
    if all(all(flags.values()) for flags in by_row.values()):
        return tags
    flagged = {normalize("NFC", name.strip()) for flags in by_row.values() for name in flags}
    if all(len(flags) == len(flagged) for flags in by_row.values()):
        return tags
    usual = {folded(name): name for name in (*sorted(flagged), *tags.names)}
    names = sorted({*tags.names, *usual.values()})
    places = {name: at for at, name in enumerate(names)}
    labels = np.zeros((len(values), len(names)), bool)
    labels[:, [places[name] for name in tags.names]] = tags.labels.toarray()
    observed = np.ones_like(labels)
    for row, flags in by_row.items():
        observed[row] = labels[row]
        for name in map(str.strip, flags):
            observed[row, places.get(name, places[usual[folded(name)]])] = True
    observed[[is_blank(value) for value in values]] = False
    return tags._replace(labels=sparse.csr_matrix(labels), names=names, observed=observed)


def _with_whole_names(
    listed: list[list[str]], values: list[Any], known: Sequence[str]
) -> list[list[str]]:
    """Mark as one tag each bare cell that a list or a model has as one, such as "food, drink".

    Label Studio wraps several choices in an object, so beside such objects a bare cell is one.
    """
    whole = {item for items in listed for item in items if not isinstance(item, Bare)} | {*known}
    has_wrapped = any(isinstance(each, dict) and flags_of(each) is None for each in values)

    def is_whole(item: str, value: Any) -> bool:
        return item in whole or (has_wrapped and isinstance(value, Bare))

    return [
        [str(item) if is_whole(item, value) else item for item in items]
        for items, value in zip(listed, values, strict=True)
    ]


def _separator_for(known: set[str], unsplit: set[Bare], usual: str | None) -> str:
    """Return the training file's, unless another one gives more of the model's tags."""

    plain = set(map(folded, known))

    def n_known(mark: str) -> int:
        return sum(folded(tag) in plain for item in unsplit for tag in _split(item, mark))

    return max([usual or "\n", *_SEPARATORS], key=n_known)


def labels_of(rows: list[list[str]], folds: bool) -> Tags:
    """The labels are the distinct tags, in sorted order. A model folds them itself, to its own."""
    usual = _usual_spellings(rows) if folds else {}
    if usual:
        rows = [[usual.get(tag, tag) for tag in tags] for tags in rows]
    counts = Counter(chain.from_iterable(map(set, rows)))
    names = sorted(counts)
    places = {tag: at for at, tag in enumerate(names)}
    by_row = [sorted({places[tag] for tag in tags}) for tags in rows]
    indices = np.fromiter(chain.from_iterable(by_row), int)
    ends = np.cumsum([0, *map(len, by_row)])
    labels = sparse.csr_matrix(
        (np.ones(len(indices), bool), indices, ends), (len(rows), len(names))
    )
    notes = []
    if usual:
        pairs = (f"{tag} as {name}" for tag, name in sorted(usual.items()))
        notes.append(f"read tags that differ only in case or form as one: {listing(pairs)}")
    if once := [tag for tag in names if counts[tag] == 1]:
        notes.append(f"{counted(len(once), 'tag')} seen only once: {listing(once)}")
    return Tags(labels, names, notes, [])


def folded(tag: str) -> str:
    """Return it whatever its case, its width and any final period."""
    return normalize("NFKC", tag).casefold().removesuffix(".")


def _usual_spellings(rows: list[list[str]]) -> dict[str, str]:
    """Return the commonest spelling of each tag that is written otherwise.

    Two that share a row, such as US and us, are different tags.
    """
    counts = Counter(chain.from_iterable(map(set, rows)))
    spellings: dict[str, list[str]] = {}
    for tag in sorted(counts, key=lambda tag: (-counts[tag], tag)):
        spellings.setdefault(folded(tag), []).append(tag)
    usual = {tag: tags[0] for tags in spellings.values() if tags[1:] for tag in tags}
    distinct: set[str] = set()
    for tags in rows if usual else ():
        found = Counter(usual[tag] for tag in set(tags) if tag in usual)
        distinct.update(name for name, count in found.items() if count > 1)
    return {tag: name for tag, name in usual.items() if tag != name and name not in distinct}


def with_names(tags: Tags, classes: list[str], path: Path) -> Tags:
    """Give numbered tags their names."""
    if tags.names == numbered("label", len(classes)):  # each cell had a flag for each
        names = classes
    else:
        by_number = {str(number): name for number, name in enumerate(classes)}
        if unknown := [tag for tag in tags.names if tag not in by_number]:
            raise InputError(
                f"{path} has the tag {unknown[0]}, but names only {len(classes)} from 0."
            )
        names = [by_number[tag] for tag in tags.names]
    if len(set(names)) < len(names):
        return tags
    order = sorted(range(len(names)), key=names.__getitem__)
    return tags._replace(labels=tags.labels[:, order], names=sorted(names))


def likely_column(columns: list[tuple[str, pd.Series]]) -> str | None:
    """Return the one that looks most like tags: short pieces that recur, or a telling name."""
    merits = {}
    for name, cells in columns:
        sample = [] if pd.api.types.is_numeric_dtype(cells) else cells[:200].dropna().tolist()
        pieces = [piece.strip() for cell in sample for piece in re.split("[;|,]", str(cell))]
        has_lists = len(pieces) > len(sample) or any(map(_is_listed, sample))
        if pieces and np.median(list(map(len, pieces))) <= 30:
            recur = len(set(pieces)) <= 0.7 * len(pieces)
            merits[name] = 2 * bool(_LIKELY_NAME.search(name)) + (has_lists and recur)
    return max(merits, key=merits.__getitem__) if any(merits.values()) else None


def _is_listed(cell: Any) -> bool:
    return not isinstance(cell, str) or cell.startswith(("[", "{", "<"))


def _separator(column: str, unsplit: set[Bare]) -> str | None:
    used = [mark for mark in _SEPARATORS if any(_pieces(item, mark)[1:] for item in unsplit)]
    if len(used) > 1:
        marks = " or ".join(map(repr, used))
        raise InputError(f"{column}: its tags could be separated by {marks}. Give tags_separator.")
    return used[0] if used else None


def _pieces(item: str, mark: str) -> list[str]:
    """A comma within brackets, as in `Showers (rain, hail)`, does not end a tag."""
    if mark != "," or not _IN_BRACKETS.search(item):
        return item.split(mark)
    hidden = _IN_BRACKETS.sub(lambda found: found[0].replace(",", "\0"), item)
    return [piece.replace("\0", ",") for piece in hidden.split(mark)]


def _split(item: str, mark: str) -> Iterator[str]:
    pieces = _pieces(item, mark) if isinstance(item, Bare) else [item]
    for piece in filter(None, map(str.strip, pieces)):
        are_numbers = isinstance(item, Bare) and _NUMBERS.fullmatch(piece)  # as NumPy prints them
        yield from piece.split() if are_numbers else [normalize("NFC", piece)]


def _as_flags(name: str, rows: list[list[str]], origin: Origin) -> Bools | None:
    """Return the labels, if each row has a 0 or a 1 for every label rather than tags."""
    cells = {re.sub(r"\.0*$", "", item) for item in set(chain.from_iterable(rows))}
    width = max(map(len, rows), default=0)
    are_flags = all(map(_FLAG.fullmatch, cells))
    if width < 2 or not (are_flags or all(map(_SHARE.fullmatch, cells))):
        return None
    short = [row for row, items in enumerate(rows) if len(items) < width]
    if short and all(len(set(items)) == len(items) for items in rows):
        return None  # the tags 0 and 1
    if short:
        problem = f"it has {counted(len(rows[short[0]]), 'value')}, and other rows have {width}"
        raise InputError(f"{origin.at(short[0])}, column {name!r}: {problem}, one for each label.")
    if not are_flags or {"0", "-1"} <= cells:
        raise InputError(
            f"{origin.paths[0]}, column {name!r} has a number for each of {width} labels, but not "
            "only 0 and 1. Scores and unknown labels are not tags."
        )
    return np.array([[item[0] in "1Tt" for item in items] for items in rows])


def _check_joined(column: str, tags: Tags) -> Iterator[str]:
    """Hardly a row has two tags. If tags are made of others, an unknown separator may join them."""
    names = tags.names
    joiners = Counter(
        run.strip() or run[0] for tag in names for run in {*re.findall(r"\W+|_", tag)}
    )
    doubt = None
    for joiner, count in joiners.most_common(5):
        parts = [{*map(str.strip, tag.split(joiner))} - {""} for tag in names]
        alone = {piece for each in parts if len(each) == 1 for piece in each}
        made = [
            tag for tag, each in zip(names, parts, strict=True) if len(each) > 1 and each <= alone
        ]
        pieces = set().union(*parts)
        if len(made) >= max(2, count / 4) or len(pieces) <= min(len(names) - 3, 0.7 * len(names)):
            example = made[0] if made else max(names, key=lambda tag: tag.count(joiner))
            raise InputError(
                f"{column}: its tags seem to be joined by {joiner!r}, as in {excerpt(example)}. "
                f"Give tags_separator {joiner!r}, or ';' if each cell really is one tag."
            )
        are_mostly_unique = (tags.labels.getnnz(axis=0) == 1).mean() > 0.5 and count > len(
            names
        ) / 2
        doubt = doubt or (joiner if made or are_mostly_unique else None)
    if doubt:
        yield f"hardly a row has two tags. If {doubt!r} separates them, give it as tags_separator"
