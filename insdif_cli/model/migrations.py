"""From each older model format to today's, in memory. A model gives the outputs that it gave."""

from typing import Any

import numpy as np

_RENAMED = {
    "preprocessor.fill": "numbers.fill",
    "preprocessor.shift": "numbers.shift",
    "preprocessor.divisor": "numbers.divisor",
    "preprocessor.unit_rows": "numbers.unit_rows",
    "preprocessor.terms": "words.terms",
    "preprocessor.idf": "words.idf",
    "model.cuts": "model.thresholds",
}


def bring_up_to_date(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    if header["version"] > 3:
        return
    for old in _RENAMED.keys() & arrays.keys():
        arrays[_RENAMED[old]] = arrays.pop(old)
    schema = header["schema"]
    header["schema"] = {key: schema[key] for key in schema.keys() - {"kept", "label_names"}}
    header["steps"] = ["categories", "numbers", *(["words"] if schema.get("text_column") else [])]
    header["settings"], header["best_params"] = {"text_column": schema.get("text_column")}, {}
    if header["learner"] in ("ecc", "rakel"):  # which predicted above 1/2, and not at it
        arrays.setdefault("model.thresholds", np.full(len(header["label_names"]), 0.5))
    _learner("learner", header, arrays)


def _learner(owner: str, described: dict[str, Any], arrays: dict[str, Any]) -> None:
    if described["learner"] in ("ecc", "rakel"):
        described["params"]["voting"] = "hard"
    elif described["learner"] == "lift":
        arrays[f"{owner}.offsets_"] = np.zeros(arrays[f"{owner}.n_features_in_"])
    elif described["learner"] == "forest":
        arrays[f"{owner}.offsets_"] = np.zeros(len(arrays[f"{owner}.columns_"]))
        arrays[f"{owner}.scales_"] = np.ones(len(arrays[f"{owner}.columns_"]))
    for key, member in described.setdefault("members", {}).items():  # version 1 has none
        _learner(f"{owner}-{key}", member, arrays)
