"""What the api's functions share."""

import logging
import os
import warnings
from typing import Any

from insdif_cli.datasets.dataset import Dataset

AnyPath = str | os.PathLike[str]
log = logging.getLogger("insdif_cli")


def listed(names: Any) -> list[Any]:
    return [names] if isinstance(names, str | os.PathLike) else list(names)


def tell_how_it_was_read(data: Dataset) -> None:
    if notes := [note for note in data.notes if note not in data.warnings]:
        log.info(f"{data.name}: {'; '.join(notes)}.")
    for text in data.warnings:
        warnings.warn(f"{data.name}: {text}.", stacklevel=3)
