"""Multi-label learning by instance differentiation, reproduced."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from insdif_cli.errors import InputError, InsdifError

if TYPE_CHECKING:
    from insdif_cli import metrics
    from insdif_cli.datasets.load import load_dataset

__version__ = "0.1.0"
__all__ = ["InputError", "InsdifError", "load_dataset", "metrics"]


def __getattr__(name: str) -> Any:
    # On demand, so that `insdif --help` imports no numerical library.
    if name == "metrics":
        return import_module("insdif_cli.metrics")
    if name == "load_dataset":
        return import_module("insdif_cli.datasets.load").load_dataset
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
