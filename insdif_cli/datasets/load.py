"""Loading a data set by its catalog name or its path."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from insdif_cli.datasets.catalog import download
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.arff import mulan
from insdif_cli.datasets.formats.detect import detect
from insdif_cli.datasets.formats.tabular.frames import read_tables
from insdif_cli.datasets.label_list import with_label_list
from insdif_cli.datasets.options import OPTIONS, ReadOptions, options_of
from insdif_cli.datasets.pieces import pieces_of
from insdif_cli.datasets.request import Request, request_of
from insdif_cli.datasets.source import File, uncompressed_name
from insdif_cli.datasets.time_column import with_dates_settled
from insdif_cli.datasets.unknown import with_unknown_settled
from insdif_cli.datasets.warnings import with_warnings
from insdif_cli.errors import InputError, suggest
from insdif_cli.files import user_path
from insdif_cli.permissions import umask_for

PathOrName = str | os.PathLike[str]
Source = PathOrName | list[PathOrName]  # several files are one table
Function = TypeVar("Function", bound=Callable[..., Any])


def spell_out_options(function: Function) -> Function:
    """Make `help` and editors show each reading option."""
    signature = inspect.signature(function)
    *named, _ = signature.parameters.values()
    options = inspect.signature(ReadOptions).parameters.values()
    named += [option.replace(kind=option.KEYWORD_ONLY) for option in options]
    function.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
    lines = (f"\n    {option.name}: {option.metadata['meaning']}." for option in OPTIONS)
    function.__doc__ = (inspect.getdoc(function) or "") + "".join(lines)
    return function


@spell_out_options
def load_dataset(
    source: PathOrName, *, test_path: PathOrName | None = None, **options: Any
) -> Dataset:
    """Load a catalog data set, or a file: ARFF, LibSVM, MATLAB, CSV, Excel, Parquet, JSON,
    fastText or .npz.

    Raises:
        InputError: the file is missing, damaged or ambiguous. The message says where and why.

    Args:
        source: a catalog name such as "yeast", or a path.
        test_path: a second file, whose rows become the test rows.
    """
    data = load(source, test_path, request_of(**options))
    for text in data.warnings:
        warnings.warn(f"{data.name}: {text}.", stacklevel=2)
    return data


def load(source: Source, test_path: PathOrName | None, options: Request) -> Dataset:
    if isinstance(source, list):
        return _load_as_one(source, test_path, options)
    if not (isinstance(source, str) and source in CATALOG):
        paths = [user_path(path) for path in (source, test_path) if path is not None]
        if isinstance(source, str) and source == paths[0].stem and not paths[0].exists():
            raise InputError(f"{source!r} is not a file or a data set. {suggest(source, CATALOG)}")
        return replace(_read(paths, options), name=uncompressed_name(paths[0]).stem)

    entry = CATALOG[source]
    of_partial_labels = ["train_on"] if entry.options.candidates_variable else []
    allowed = "ignore_columns", "feature_columns", "label_list", *of_partial_labels
    options.allow_only(allowed, f"the catalog's {source}")
    if test_path is not None:
        raise InputError(f"test_path does not apply to the catalog's {source}.")
    fetched = download.fetch(entry)
    ignored = [*(entry.options.ignore_columns or ()), *(options.ignore_columns or ())]
    paths = [path for path in fetched if not path.name.endswith((".xml", "-labels.txt"))]
    catalog_options: dict[str, Any] = vars(entry.options) | {
        "ignore_columns": ignored or None,
        "feature_columns": options.feature_columns,
        "train_on": options.train_on,
    }
    data = _read(paths, replace(options, **catalog_options, defaults=()))
    if entry.moved_labels:
        data = replace(data, sparse_labels=data.sparse_labels[entry.rows_with_the_labels()])
    renamed = {f"label{number}": name for number, name in enumerate(entry.label_names, 1)}
    if fetched[-1].name.endswith("-labels.txt"):  # the name of each numbered tag
        renamed = {str(at): name for at, name in enumerate(File(fetched[-1]).text.split())}
    data = replace(
        data,
        name=source,
        unsettled=None,
        n_train=(entry.n_train or data.n_train) if entry.keeps_split else None,
        label_names=[renamed.get(name, name) for name in data.label_names],
    )
    return with_label_list(data, options.label_list)


def _load_as_one(
    sources: list[PathOrName], test_path: PathOrName | None, options: Request
) -> Dataset:
    paths = [user_path(each) for each in (*sources, test_path) if each is not None]
    tables = []
    for path in paths:
        file = File(path, options.encoding)
        if not (tables_of := detect(file, options).tables_of):
            raise InputError(
                f"Several files are one table only if each is CSV, Excel, Parquet or JSON, and "
                f"{path} is not."
            )
        tables += tables_of([file], options)
    options.allow_only([*options_of("CSV"), "sheet"], "these tables")
    data = replace(read_tables(tables, options, len(sources)), umask=umask_for(paths))
    name = " + ".join(uncompressed_name(path).stem for path in paths[: len(sources)])
    return replace(completed(data, options), name=name)


def load_in_pieces(
    source: PathOrName, test_path: PathOrName | None, options: Request
) -> Iterator[Dataset]:
    """Yield the rows of `load` in their order, without holding them all where that is possible."""
    if source in CATALOG or test_path or not (path := user_path(source)).is_file():
        yield load(source, test_path, options)
        return
    for piece in pieces_of(path, options):
        yield replace(_read_files([piece], options), name=uncompressed_name(path).stem)


def files_of(source: Source, test_path: PathOrName | None) -> list[Path]:
    """Return the files on disk that loading this source may read."""
    if isinstance(source, list):
        return [path for each in source for path in files_of(each, test_path)]
    if isinstance(source, str) and source in CATALOG:
        paths = download.paths_of(CATALOG[source])
    else:
        paths = [user_path(path) for path in (source, test_path) if path]
        paths += filter(None, [mulan.find_label_file(path) for path in paths if path.is_file()])
    return [path for path in paths if path.is_file()]


def _read(paths: list[Path], options: Request) -> Dataset:
    return _read_files([File(path, options.encoding) for path in paths], options)


def _read_files(files: list[File], options: Request) -> Dataset:
    paths = [file.path for file in files]
    first, *others = (detect(file, options) for file in files)
    if others and others[0].read is not first.read:
        raise InputError(f"{paths[0]} is {first.title}, but {paths[1]} is {others[0].title}.")
    options.allow_only(options_of(first.title), f"{paths[0]}, a {first.title} file")
    data = replace(first.read(files, options), umask=umask_for(paths))
    if options.kept and data.kept is None:
        raise InputError(f"--keep does not apply to {paths[0]}, which is no table like a CSV file.")
    return completed(data, options)


def completed(data: Dataset, options: Request) -> Dataset:
    """Rows to learn from get their times, and any warnings. Rows for a model need neither."""
    data = with_unknown_settled(data, options.blank_labels)
    if options.labels is not None:
        return data
    return with_warnings(with_dates_settled(with_label_list(data, options.label_list)))
