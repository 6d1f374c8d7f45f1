"""What training and evaluating share: reading any source, and writing a model's page."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from insdif_cli.api.arguments import AnyPath, log
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.catalog.fingerprints import is_in_catalog
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.load import completed, files_of, load
from insdif_cli.datasets.memory import read_memory
from insdif_cli.datasets.options import options_of
from insdif_cli.datasets.request import Request
from insdif_cli.document import FORMATS
from insdif_cli.errors import InputError
from insdif_cli.files import write_text
from insdif_cli.permissions import with_umask

DataSource: TypeAlias = AnyPath | Dataset | pd.DataFrame


def paths_of(source: Any, test_path: AnyPath | None) -> list[Path]:
    return files_of(source, test_path) if isinstance(source, str | os.PathLike | list) else []


def read_source(source: Any, test_path: AnyPath | None, request: Request) -> Dataset:
    if isinstance(source, str | os.PathLike | list):
        return load(source, test_path, request)
    if not isinstance(source, Dataset | pd.DataFrame):
        kinds = "a catalog name, a path, a Dataset or a frame"
        raise InputError(f"source must be {kinds}, not {type(source).__name__}.")
    if test_path is not None:
        raise InputError("test_path applies only to files.")
    if isinstance(source, Dataset):
        request.allow_only((), "a Dataset, which has been read already")
        return source
    request.allow_only(options_of("Parquet"), "a frame")
    return completed(read_memory("frame", source, request), request)


def is_of_the_catalog(source: Any, data: Dataset) -> bool:
    """Whether it has the field's own test part, which must stay whole for results to compare."""
    is_named = isinstance(source, str) and source in CATALOG
    return bool(data.n_train) and (is_named or is_in_catalog(data))


def format_of(report: AnyPath) -> str:
    return FORMATS.get(Path(report).suffix.lower(), "html")


def write_page(text: str, umask: int, path: Path) -> None:
    with with_umask(umask):
        write_text(path, text)
    log.info(f"Wrote {path}")
