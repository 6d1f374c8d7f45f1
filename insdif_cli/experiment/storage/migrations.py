"""From each older format to today's, in memory. The files themselves are never changed."""

from typing import Any

from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.experiment.config.schema import Resampling

_VERSION_1_CAVEATS = {
    "cnmf": {
        "caveat": "a reconstruction of CNMF, not its authors' program",
        "tag": "reconstruction",
    }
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
    return values
