"""The one entry, for Python and for the command line. Each command calls one of these.

They are imported on demand, so that tagging a text does not wait for the code of experiments.
"""

from importlib import import_module
from typing import Any

_NAMES = {
    "api.audits": ["audit"],
    "api.data": ["convert_data", "describe_data", "fetch_data", "list_data"],
    "api.descriptions.learners": ["describe_learners"],
    "api.evaluating": ["evaluate"],
    "api.predicting": ["load_model", "predict"],
    "api.printing": ["print_audit", "print_comparison", "print_runs", "print_verification"],
    "api.printing_models": ["print_evaluation", "print_training"],
    "api.reports": ["compare", "read_run"],
    "api.runs": ["list_work", "prune", "run", "splits"],
    "api.training": ["train"],
    "api.verification": ["verify"],
    "document.text": ["as_text"],
}


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"insdif_cli.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
