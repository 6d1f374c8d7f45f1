"""A list of the labels: better names, descriptions, and tags that no row has yet."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.datasets.dataset import Dataset, LabelText
from insdif_cli.datasets.formats.detect import detect
from insdif_cli.datasets.formats.tabular.frames import as_text
from insdif_cli.datasets.formats.tabular.tags import folded
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, counted, listing, suggest
from insdif_cli.files import user_path
from insdif_cli.permissions import umask_for

_KEYS = ("label", "name", "description")


def with_label_list(data: Dataset, source: Any) -> Dataset:
    """`source` is a path, or what a JSON file would hold."""
    if source is None:
        return data
    where = "label_list"
    if isinstance(source, str | os.PathLike):
        path = user_path(source)
        where, source = str(path), _contents_of(path)
        data = replace(data, umask=data.umask | umask_for([path]))
    present = set(data.label_names)
    own = {folded(name): name for name in data.label_names}
    listed: dict[str, LabelText] = {}
    for label, text in _entries_of(source, where):
        name = label if label in present else own.setdefault(folded(label), label)
        if listed.setdefault(name, text) != text and name == label:
            raise InputError(f"{where} lists {label!r} twice, in different words.")
    added = [name for name in listed if name not in present]
    if added and (not data.schema.tags_column or len(added) == len(listed)):
        hint = suggest(added[0], data.label_names)
        raise InputError(f"{where} lists {listing(added)}, which the data does not have. {hint}")
    note = f"{where} lists {counted(len(listed), 'label')}, {len(added):,} of them on no row"
    return replace(_with_labels(data, added), label_list=listed, notes=(*data.notes, note))


def _with_labels(data: Dataset, added: list[str]) -> Dataset:
    """Tags stay in sorted order."""
    if not added:
        return data
    names = [*data.label_names, *added]
    order = sorted(range(len(names)), key=names.__getitem__)
    empty = sparse.csr_matrix((data.n_examples, len(added)), dtype=bool)
    labels = sparse.hstack([data.sparse_labels, empty], "csr")[:, order]
    observed = data.observed
    if observed is not None:  # where a tag that is off is written as such, these never were
        observed = np.hstack([observed, empty.toarray()])[:, order]
    return replace(data, sparse_labels=labels, label_names=sorted(names), observed=observed)


def _contents_of(path: Path) -> Any:
    file = File(path)
    if path.suffix.lower() == ".txt":
        return file.text.splitlines()
    if path.suffix.lower() == ".json":
        try:
            return json.loads(file.text)
        except json.JSONDecodeError as error:
            raise file.error(error.lineno, f"it is not JSON ({error.msg}).") from error
    options = Request(text_column="label")  # so that a label such as 007 stays as it is written
    if not (tables_of := detect(file, options).tables_of):
        raise InputError(f"{path}: a label_list is a table, or a .txt or .json file.")
    return tables_of([file], options)[0].frame.to_dict("records")


def _entries_of(source: Any, where: str) -> Iterator[tuple[str, LabelText]]:
    entries: list[Mapping[Any, Any]]
    if isinstance(source, Mapping):
        entries = [{**_fields_of(each), "label": label} for label, each in source.items()]
    elif isinstance(source, list | tuple) and source:
        entries = [each if isinstance(each, Mapping) else {"label": each} for each in source]
    else:
        raise InputError(f"{where} must list the labels, or give a description for each.")
    for entry in entries:
        cells = {str(key).strip().lower(): as_text(cell) for key, cell in entry.items()}
        if "label" not in cells:
            raise InputError(
                f"{where} needs a column `label`, beside any `name` and `description`."
            )
        label, name, description = (cells.get(key, "") for key in _KEYS)
        if label:
            yield label, LabelText(name or label, description, is_listed=True)


def _fields_of(value: Any) -> Mapping[str, Any]:
    has_fields = isinstance(value, Mapping) and value.keys() <= {*_KEYS}
    return value if has_fields else {"description": ". ".join(_texts_in(value))}


def _texts_in(value: Any) -> Iterator[str]:
    """A description may be nested, as a code book's parts and their examples are."""
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        yield from (text for part in value for text in _texts_in(part))
    elif text := as_text(value):
        yield text
