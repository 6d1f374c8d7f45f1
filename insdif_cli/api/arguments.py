"""What the api's functions share."""

import logging
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from insdif_cli.datasets.dataset import Dataset
from insdif_cli.document import FORMATS
from insdif_cli.document.blocks import Block

AnyPath = str | os.PathLike[str]
log = logging.getLogger("insdif_cli")
Printed: TypeAlias = Iterable[Block] | str  # blocks for a terminal, or the text of a file format


def listed(names: Any) -> list[Any]:
    return [names] if isinstance(names, str | os.PathLike) else list(names)


def tell_how_it_was_read(data: Dataset) -> None:
    if notes := [note for note in data.notes if note not in data.warnings]:
        log.info(f"{data.name}: {'; '.join(notes)}.")
    for text in data.warnings:
        warnings.warn(f"{data.name}: {text}.", stacklevel=3)


def format_for(given: str | None, output: Path | None) -> str:
    return given or FORMATS.get(output.suffix.lower() if output else "", "text")
