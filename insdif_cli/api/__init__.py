"""The one entry, for Python and for the command line. Each command calls one of these."""

from insdif_cli.api.data import convert_data, describe_data, fetch_data, list_data
from insdif_cli.api.models import evaluate, list_learners, load_model, predict, train
from insdif_cli.api.reports import compare
from insdif_cli.api.runs import list_work, prune, read_run, run, run_all, splits

__all__ = [
    "compare", "convert_data", "describe_data", "evaluate", "fetch_data", "list_data",
    "list_learners", "list_work", "load_model", "predict", "prune", "read_run", "run", "run_all",
    "splits", "train",
]  # fmt: skip
