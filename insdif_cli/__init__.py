"""Multi-label experiments: the 2007 INSDIF paper's, and your own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from insdif_cli.errors import InputError, InsdifError

if TYPE_CHECKING:
    from insdif_cli import learners, metrics, selectors
    from insdif_cli.api.audits import audit
    from insdif_cli.api.evaluating import evaluate
    from insdif_cli.api.predicting import load_model
    from insdif_cli.api.reports import compare, read_run
    from insdif_cli.api.runs import run
    from insdif_cli.api.training import train
    from insdif_cli.api.verification import verify
    from insdif_cli.datasets.load import load_dataset
    from insdif_cli.model.model import Model

__version__ = "0.7.0"
__all__ = [
    "InputError", "InsdifError", "Model", "audit", "compare", "evaluate", "learners",
    "load_dataset", "load_model", "metrics", "read_run", "run", "selectors", "train", "verify",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    # On demand, so that `insdif --help` imports no numerical library.
    if name in ("learners", "metrics", "selectors"):
        return import_module(f"{__name__}.{name}")
    if name in __all__:
        home = {"load_dataset": "datasets.load", "Model": "model.model"}.get(name, "api")
        return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
