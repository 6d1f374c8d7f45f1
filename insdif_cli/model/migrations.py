"""From each older model format to today's, in memory. A model gives the outputs that it gave."""

from typing import Any

import numpy as np

from insdif_cli.datasets.columns import AMOUNT
from insdif_cli.model.features.quantile_cosines import FREQUENCIES

_RENAMED_IN_4 = {
    "preprocessor.fill": "numbers.fill",
    "preprocessor.shift": "numbers.shift",
    "preprocessor.divisor": "numbers.divisor",
    "preprocessor.unit_rows": "numbers.unit_rows",
    "preprocessor.terms": "words.terms",
    "preprocessor.idf": "words.idf",
    "model.cuts": "model.thresholds",
}
_RENAMED_IN_7 = {
    "waves.graded": "cosines.graded",
    "waves.quantiles": "cosines.quantiles",
    "calibration.knots": "calibration-shared.knots",
    "calibration.probabilities": "calibration-shared.probabilities",
    "calibration.slopes": "calibration-by_label.slopes",
    "calibration.offsets": "calibration-by_label.offsets",
    "calibration.last_knots": "calibration-last.knots",
    "calibration.last_probabilities": "calibration-last.probabilities",
}
_RIDGE_SOLVERS = {"eigen": "exact", "cholesky": "sampled"}


def bring_up_to_date(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    if header["version"] <= 3:
        _to_version_4(header, arrays)
    if header["version"] <= 4:
        _to_version_5(header, arrays)
    if header["version"] <= 5:
        _to_version_6(header, arrays)
    if header["version"] <= 6:
        _to_version_7(header, arrays)


def rename_ridge_solver(learner: str, params: dict[str, Any]) -> None:
    if learner == "ridge" and params.get("solver") in _RIDGE_SOLVERS:
        params["solver"] = _RIDGE_SOLVERS[params["solver"]]


def _rename(arrays: dict[str, Any], names: dict[str, str]) -> None:
    for old in names.keys() & arrays.keys():
        arrays[names[old]] = arrays.pop(old)


def _to_version_7(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    header["steps"] = ["cosines" if step == "waves" else step for step in header["steps"]]
    _rename(arrays, _RENAMED_IN_7)
    if header["learner"] == "blend":
        arrays["learner.known_shares_"] = np.ones(len(header["label_names"]))
    for column in header["schema"].get("columns") or ():
        if column[2:3] == [AMOUNT]:
            column.append(True)  # `has_folded_units`


def _to_version_6(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    if (present := arrays.pop("learner.medoid_present_", None)) is not None:  # of padded bags
        arrays["learner.medoid_instances_"] = arrays["learner.medoid_instances_"][present]
        arrays["learner.medoid_sizes_"] = present.sum(axis=1)
    if header["learner"] == "text_ridge":
        header["params"]["kernel"] = "exponential"
        _text_ridge_to_version_6(header, arrays)


def _text_ridge_to_version_6(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """It made cosines of the table's numbers itself, and gave the whole table one weight."""
    n_table, n_embedding = arrays["learner.widths_"]
    graded = arrays.pop("learner.graded_")
    quantiles = arrays.pop("learner.quantiles_")
    if len(graded):
        header["steps"].append("cosines")
        arrays |= {"cosines.graded": graded, "cosines.quantiles": quantiles}
    added = (len(FREQUENCIES) - 1) * len(graded)
    n_table += added
    scale = arrays["learner.table_weight_"] ** 0.5
    arrays["learner.n_features_in_"] += added
    arrays |= {
        "learner.widths_": np.array([n_table, n_embedding]),
        "learner.table_scales_": np.full(n_table, scale),
        "learner.column_weights_": np.empty(0),
        "learner.crossing_": 0.0,
        "learner.crossed_": np.empty(0, np.intp),
    }
    if not arrays["learner.is_linear_"]:
        arrays["learner.table_"] = arrays["learner.table_"] * scale
        return
    # A block with no weight had no coefficients.
    n_terms = arrays["learner.n_features_in_"] - n_table - n_embedding
    has_weight = [True, bool(scale), bool(arrays["learner.embedding_weight_"])]
    is_stored = np.repeat(has_weight, [n_terms, n_table, n_embedding])
    coefficients = np.zeros((len(is_stored), arrays["learner.coef_"].shape[1]), np.float32)
    coefficients[is_stored] = arrays["learner.coef_"]
    arrays |= {"learner.coef_": coefficients, "learner.is_single_": True}


def _to_version_5(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    settings = header["settings"]
    header["seed"] = settings.pop("random_state", 0)
    for name in ("learner", "text_column", "time_column", "group_column"):  # held elsewhere too
        settings.pop(name, None)
    header.setdefault("picked", None)
    header.setdefault("validation", {})
    header |= {"skips_empty_texts": False, "keeps_copies_together": True}
    if header["picked"] and settings["scale"] == "none":  # which left the choice to auto
        settings["scale"] = None
    for described in (header, *header["members"].values()):
        rename_ridge_solver(described["learner"], described["params"])
    for name in arrays:
        if name.endswith(".classes_") and len(arrays[name]) == 1:
            arrays[name] = np.arange(2)


def _to_version_4(header: dict[str, Any], arrays: dict[str, Any]) -> None:
    _rename(arrays, _RENAMED_IN_4)
    schema = header["schema"]
    header["schema"] = {key: schema[key] for key in schema.keys() - {"kept", "label_names"}}
    header["steps"] = ["categories", "numbers", *(["words"] if schema.get("text_column") else [])]
    header |= {"settings": {}, "best_params": {}}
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
