"""A user's method beside the journal record, against a bare loop over the same sets."""

import re
from collections.abc import Iterator

import joblib

from benchmarks.data import like_yeast
from benchmarks.measure import (
    INSDIF,
    SCRIPT,
    Cost,
    Row,
    at_most,
    cost_of,
    cost_of_run,
    growth,
    scratch,
)
from docs.pages import ROOT
from insdif_cli import load_dataset
from insdif_cli.arrays import dense
from insdif_cli.experiment.config.load import load_config

_MINE = {"mine": {"use": "sklearn.neighbors:KNeighborsClassifier"}}


def rows() -> Iterator[Row]:
    sets = [load_dataset(entry.path or "") for entry in load_config("journal").experiment.datasets]
    arrays = [(dense(data.features), data.labels.astype(int)) for data in sets]
    joblib.dump(arrays, scratch() / "sets")
    ours, floor = _run("mine").seconds, cost_of(*SCRIPT, "cross_validate", "sets").seconds
    yield at_most("`run` on all twelve sets, against a bare loop", ours, floor, 2)
    export = cost_of(*INSDIF, "compare", "results/mine", "--export=paper").seconds
    yield at_most("`compare --export`, against that `run`", export, ours, None)
    large, small = (_run(f"mine-{count}", datasets=[like_yeast(count)]) for count in (24_000, 2400))
    yield from growth("`run` on 24,000 against 2,400 rows", large, small, 12)


def network_rows() -> Iterator[Row]:
    """The manual's network, whose fits take over a second. Both sides import PyTorch once."""
    page = (ROOT / "docs/own-method.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(# network.py\n.*?)```", page, re.DOTALL)
    (scratch() / "network.py").write_text(code)
    data = load_dataset("yeast")
    joblib.dump([(data.features, data.labels.astype(int))], scratch() / "yeast-arrays")
    learners = {"network": {"use": "network.py:Network", "threshold": 0.5}}
    config = {"datasets": ["yeast"], "scale": "minmax", "learners": learners}
    ours = cost_of_run("network", config).seconds
    floor = cost_of(*SCRIPT, "cross_validate_network", "yeast-arrays").seconds
    yield at_most("`run` of a PyTorch network on Yeast, against a bare loop", ours, floor, 1.3)


def _run(name: str, **keys: object) -> Cost:
    return cost_of_run(name, {"like": "journal", "learners": _MINE} | keys)
