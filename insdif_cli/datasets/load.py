"""Loading a data set by its catalog name or its path."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from insdif_cli.datasets import download, formats, mulan
from insdif_cli.datasets.catalog import CATALOG
from insdif_cli.datasets.dataset import Dataset, ReadOptions, Schema
from insdif_cli.datasets.layout import positions_of
from insdif_cli.datasets.text import uncompressed_name
from insdif_cli.errors import InputError, suggest
from insdif_cli.files import user_path

Source = str | os.PathLike[str]


def load_dataset(
    source: Source,
    *,
    test_path: Source | None = None,
    label_count: int | None = None,
    label_location: Literal["start", "end"] | None = None,
    label_names: Sequence[str] | None = None,
    ignore_columns: Sequence[str] | None = None,
    features_variable: str | None = None,
    labels_variable: str | None = None,
    first_feature: int | None = None,
    first_label: int | None = None,
) -> Dataset:
    """Load a catalog data set, or an ARFF, LibSVM, MATLAB or CSV file.

    Args:
        source: a catalog name such as "yeast", or a path.
        test_path: a second file, whose rows become the test rows.
        label_count, label_location: the labels are this many columns, at the "end" (the default)
            or the "start".
        label_names: the labels are the columns of these names.
        ignore_columns: columns to leave out.
        features_variable, labels_variable: the matrices in a MATLAB file.
        first_feature, first_label: whether a LibSVM file's indices start at 0 or 1.

    Raises:
        InputError: the file is missing, damaged or ambiguous. The message says where and why.
    """
    options = ReadOptions(
        label_count,
        label_location,
        _as_list(label_names),
        _as_list(ignore_columns),
        features_variable,
        labels_variable,
        first_feature,
        first_label,
    )
    return load(source, test_path, options)


def load(
    source: Source,
    test_path: Source | None,
    options: ReadOptions,
    on_progress: download.OnProgress | None = None,
    expected: Schema | None = None,
) -> Dataset:
    """With `expected`, read only the features of a model with that schema."""
    if not (isinstance(source, str) and source in CATALOG):
        paths = [user_path(path) for path in (source, test_path) if path is not None]
        if isinstance(source, str) and source == paths[0].stem and not paths[0].exists():
            raise InputError(f"{source!r} is not a file or a data set. {suggest(source, CATALOG)}")
        return replace(_read(paths, options, expected), name=uncompressed_name(paths[0]).stem)

    entry = CATALOG[source]
    options.allow_only(("ignore_columns",), f"the catalog's {source}")
    if test_path is not None:
        raise InputError(f"test_path does not apply to the catalog's {source}.")
    paths = [path for path in download.fetch(entry, on_progress) if path.suffix != ".xml"]
    data = _read(paths, options, expected)
    renamed = {f"label{number}": name for number, name in enumerate(entry.label_names, 1)}
    return replace(
        data,
        name=source,
        n_train=data.n_train if entry.keeps_split else None,
        label_names=[renamed.get(name, name) for name in data.label_names],
    )


def files_of(source: str | Path, test_path: Path | None) -> list[Path]:
    """The files on disk that loading this source may read."""
    if isinstance(source, str):
        paths = download.paths_of(CATALOG[source])
    else:
        paths = [path for path in (source, test_path, mulan.find_label_file(source)) if path]
    return [path for path in paths if path.is_file()]


def _read(paths: list[Path], options: ReadOptions, expected: Schema | None) -> Dataset:
    first, *others = map(formats.detect, paths)
    if others and others[0].read is not first.read:
        raise InputError(f"{paths[0]} is {first.title}, but {paths[1]} is {others[0].title}.")
    options.allow_only(first.options, f"{paths[0]}, a {first.title} file")
    data = first.read(paths, options, expected)
    return _as_expected(data, expected, paths[0]) if expected else data


def _as_expected(data: Dataset, expected: Schema, path: Path) -> Dataset:
    """Check the features of any format against a model's, and put named ones in its order."""
    if data.schema.width != expected.width:
        raise InputError(
            f"{path} has {data.schema.width} features, but the model takes {expected.width}. "
            "If some columns are labels or extras, give label_count or ignore_columns."
        )
    if not (data.schema.columns and expected.columns):
        return replace(data, notes=(*data.notes, "features matched by position, for want of names"))
    if data.schema.first_feature is None:
        return data
    # A LibSVM file with names, which its reader took by position.
    wanted = replace(data, schema=expected).feature_names
    order = positions_of(path, data.feature_names, wanted, "the model")
    return replace(data, features=data.features[:, order], schema=expected)


def _as_list(names: Sequence[str] | None) -> list[str] | None:
    if names is None:
        return None
    return [names] if isinstance(names, str) else [str(name) for name in names]
