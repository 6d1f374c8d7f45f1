"""The one entry, for Python and for the command line. Each command calls one of these."""

from insdif_cli.api.audits import audit
from insdif_cli.api.data import convert_data, describe_data, fetch_data, list_data
from insdif_cli.api.models import evaluate, list_learners, load_model, predict, train
from insdif_cli.api.printing import (
    print_audit,
    print_comparison,
    print_evaluation,
    print_runs,
    print_training,
    print_verification,
)
from insdif_cli.api.reports import compare, read_run
from insdif_cli.api.runs import list_work, prune, run, splits
from insdif_cli.api.verification import verify
from insdif_cli.document.text import as_text

__all__ = [
    "as_text", "audit", "compare", "convert_data", "describe_data", "evaluate", "fetch_data",
    "list_data", "list_learners", "list_work", "load_model", "predict", "print_audit",
    "print_comparison", "print_evaluation", "print_runs", "print_training", "print_verification",
    "prune", "read_run", "run", "splits", "train", "verify",
]  # fmt: skip
