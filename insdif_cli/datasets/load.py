"""Loading a data set by its catalog name or its path."""

import inspect
import os
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from insdif_cli.datasets.catalog import download
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.doubts import with_doubts
from insdif_cli.datasets.formats.arff import mulan
from insdif_cli.datasets.formats.detect import detect
from insdif_cli.datasets.formats.tabular.layout import positions_of
from insdif_cli.datasets.options import OPTIONS, ReadOptions, options_of
from insdif_cli.datasets.pieces import pieces_of
from insdif_cli.datasets.source import File, uncompressed_name
from insdif_cli.errors import InputError, suggest
from insdif_cli.files import user_path

Source = str | os.PathLike[str]


def load_dataset(source: Source, *, test_path: Source | None = None, **options: Any) -> Dataset:
    """Load a catalog data set, or a file: ARFF, LibSVM, MATLAB, CSV, Excel, Parquet, JSON Lines
    or .npz.

    Raises:
        InputError: the file is missing, damaged or ambiguous. The message says where and why.

    Args:
        source: a catalog name such as "yeast", or a path.
        test_path: a second file, whose rows become the test rows.
    """
    data = load(source, test_path, ReadOptions(**options))
    for text in data.warnings:
        warnings.warn(f"{data.name}: {text}.", stacklevel=2)
    return data


def _spell_out_options(function: Any) -> None:
    """So that `help` and editors show each reading option."""
    signature = inspect.signature(function)
    *named, _ = signature.parameters.values()
    options = inspect.signature(ReadOptions).parameters.values()
    named += [option.replace(kind=option.KEYWORD_ONLY) for option in options]
    function.__signature__ = signature.replace(parameters=named)
    lines = (f"\n    {option.name}: {option.metadata['meaning']}." for option in OPTIONS)
    function.__doc__ = (inspect.getdoc(function) or "") + "".join(lines)


_spell_out_options(load_dataset)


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
    fetched = download.fetch(entry, on_progress)
    ignored = [*(entry.options.ignore_columns or ()), *(options.ignore_columns or ())]
    paths = [path for path in fetched if path.suffix not in (".xml", ".txt")]
    data = _read(paths, replace(entry.options, ignore_columns=ignored or None), expected)
    renamed = {f"label{number}": name for number, name in enumerate(entry.label_names, 1)}
    if fetched[-1].suffix == ".txt":  # the name of each numbered tag
        renamed = {str(at): name for at, name in enumerate(File(fetched[-1]).text.split())}
    return replace(
        data,
        name=source,
        n_train=data.n_train if entry.keeps_split else None,
        label_names=[renamed.get(name, name) for name in data.label_names],
    )


def load_in_pieces(
    source: str,
    test_path: Source | None,
    options: ReadOptions,
    on_progress: download.OnProgress,
    expected: Schema,
) -> Iterator[Dataset]:
    """The rows of `load`, in their order, without all of them in memory where that is possible."""
    if source in CATALOG or test_path or not (path := user_path(source)).is_file():
        yield load(source, test_path, options, on_progress, expected)
        return
    for piece in pieces_of(path, options.encoding):
        yield replace(_read_files([piece], options, expected), name=uncompressed_name(path).stem)


def files_of(source: Source, test_path: Source | None) -> list[Path]:
    """Return the files on disk that loading this source may read."""
    if isinstance(source, str) and source in CATALOG:
        paths = download.paths_of(CATALOG[source])
    else:
        paths = [user_path(path) for path in (source, test_path) if path]
        paths += filter(None, [mulan.find_label_file(path) for path in paths if path.is_file()])
    return [path for path in paths if path.is_file()]


def _read(paths: list[Path], options: ReadOptions, expected: Schema | None) -> Dataset:
    return _read_files([File(path, options.encoding) for path in paths], options, expected)


def _read_files(files: list[File], options: ReadOptions, expected: Schema | None) -> Dataset:
    paths = [file.path for file in files]
    first, *others = map(detect, files)
    if others and others[0].read is not first.read:
        raise InputError(f"{paths[0]} is {first.title}, but {paths[1]} is {others[0].title}.")
    options.allow_only(options_of(first.title), f"{paths[0]}, a {first.title} file")
    data = first.read(files, options, expected)
    return as_expected(data, expected, paths[0]) if expected else with_doubts(data)


def as_expected(data: Dataset, expected: Schema, path: Path) -> Dataset:
    """Check the features of any format against a model's, and put named ones in its order."""
    if expected.text_column and data.texts is None:
        raise InputError(
            f"{path} is no table with the model's text column, {expected.text_column!r}."
        )
    if expected.kept and data.kept is None:
        raise InputError(f"--keep does not apply to {path}, which is not a table like a CSV file.")
    if data.schema.width != expected.width:
        raise InputError(
            f"{path} has {data.schema.width} features, but the model takes {expected.width}. "
            "If some columns are labels or extras, give label_count or ignore_columns."
        )
    if expected.width and not (data.schema.columns and expected.columns):
        return replace(data, notes=(*data.notes, "features matched by position, for want of names"))
    if data.schema.first_feature is None:
        return data
    # A LibSVM file with names, which its reader took by position.
    wanted = replace(data, schema=expected).feature_names
    order = positions_of(path, data.feature_names, wanted, "the model")
    return replace(data, features=data.features[:, order], schema=expected)
