"""Listing, fetching, describing and converting data sets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from insdif_cli.api.arguments import tell_how_it_was_read
from insdif_cli.api.descriptions.datasets import describe_catalog as list_data
from insdif_cli.api.descriptions.datasets import describe_dataset
from insdif_cli.api.questions import describe_questions
from insdif_cli.datasets.catalog import download
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.convert import save_dataset
from insdif_cli.datasets.load import load
from insdif_cli.datasets.request import request_of
from insdif_cli.document.blocks import Block
from insdif_cli.errors import InputError, suggest
from insdif_cli.permissions import with_umask

__all__ = ["convert_data", "describe_data", "fetch_data", "list_data"]


def fetch_data(names: Sequence[str]) -> Iterator[Path]:
    groups = {name: [name] for name in CATALOG}
    groups["yahoo"] = [name for name in CATALOG if name.startswith("yahoo-")]
    for name in names:
        if name not in groups:
            raise InputError(f"Unknown data set {name!r}. {suggest(name, groups)}")
    for member in (member for name in names for member in groups[name]):
        yield from download.fetch(CATALOG[member])


def describe_data(source: str, test_path: str | None, **options: Any) -> list[Block]:
    data = load(source, test_path, replace(request_of(**options), returns_dates=True))
    return [*describe_dataset(data, CATALOG.get(source)), *describe_questions(data)]


def convert_data(source: str, target: Path, test_path: str | None, **options: Any) -> list[Path]:
    data = load(source, test_path, request_of(**options))
    tell_how_it_was_read(data)
    with with_umask(data.umask):
        return save_dataset(data, target)
