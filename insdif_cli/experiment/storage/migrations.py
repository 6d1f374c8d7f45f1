"""From each older format to today's, in memory. The files themselves are never changed."""

from typing import Any

import pandas as pd

from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.experiment.config.schema import Resampling
from insdif_cli.model.migrations import rename_ridge_solver

_VERSION_1_CAVEATS = {
    "cnmf": {
        "caveat": "a reconstruction of CNMF, not its authors' program",
        "tag": "reconstruction",
    }
}


# Parameters that an earlier release lacked, with the values that it had built in.
_ADDED_PARAMS: dict[str, dict[str, Any]] = {
    "ranksvm": {"rounds": 50},
    "cnmf": {"start": "frequencies", "similarity": "cosine"},
}


def manifest(values: dict[str, Any]) -> dict[str, Any]:
    if values["version"] == 1:
        evaluation = values["config"]["evaluation"]
        for data, entry in zip(values["datasets"], values["config"]["datasets"], strict=True):
            data["source"] = entry["path"] if entry["path"] in CATALOG else None
            data |= {"evaluation": evaluation, "n_splits": Resampling(**evaluation).n_splits}
        for learner in values["learners"]:
            learner |= _VERSION_1_CAVEATS.get(learner["use"], {})
            if learner["use"] == "ranksvm":
                learner["params"]["solver"] = "coordinate"
    if values["version"] <= 2:
        for learner in values["learners"]:
            if learner["use"] in ("ecc", "rakel"):
                learner["params"].setdefault("voting", "hard")
    if values["version"] <= 3:
        for learner in values["learners"]:
            rename_ridge_solver(learner["use"], learner["params"])
            if learner["use"] == "auto" and learner["scale"] == "none":  # which left it the choice
                learner["scale"] = None
    if values["version"] <= 4:
        for learner in values["learners"]:
            if learner["use"] == "text_ridge":
                learner["params"]["kernel"] = "exponential"
    origin = values.get("origin")
    if values["version"] == 5 and origin and not values["versions"]["python"].startswith("3.11."):
        # Its hashes of code were in that Python's own form, so they say nothing now.
        for hashes in (origin["code"], origin["loaded"]):
            hashes |= {name: "" for name in hashes if name.endswith(".py")}
    for learner in values["learners"]:
        tuned = (learner.get("tune") or {}).get("grid", {})
        for name, value in _ADDED_PARAMS.get(learner["use"], {}).items():
            if name not in tuned:
                learner["params"].setdefault(name, value)
    return values


def results(frame: pd.DataFrame, version: int) -> pd.DataFrame:
    """Up to version 3, precision at K was a mean over the rows with a label. The others add 0."""
    names = [name for name in frame if name.startswith("precision_at_")]
    if version > 3 or not names:
        return frame
    labelled = 1 - frame.n_unlabelled / frame.n_test
    return frame.assign(**{name: (frame[name] * labelled).mask(labelled == 0, 0) for name in names})
