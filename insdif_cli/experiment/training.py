"""A model from all of a data set."""

from pathlib import Path
from typing import Any

import joblib
import numpy as np

from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.hashing import feature_keys
from insdif_cli.datasets.options import ReadOptions
from insdif_cli.errors import InputError, listing, suggest
from insdif_cli.experiment.config.load import Config, locate
from insdif_cli.experiment.methods import thresholds
from insdif_cli.experiment.methods.check import check
from insdif_cli.experiment.methods.method import Method, methods_of
from insdif_cli.experiment.outcome import Examples
from insdif_cli.experiment.storage.model_file import Model
from insdif_cli.experiment.trial import fit
from insdif_cli.learners._core import threads
from insdif_cli.learners.registry import learner_class

_IN_PYTHON = "and a model file holds no pickle. Fit it in Python, and keep it with joblib."
_LABEL_OPTIONS = {"label_count", "label_location", "label_names", "tags_column", "tags_separator"}


def column_of(config: Config, name: str) -> Method:
    methods = methods_of(config)
    if name not in methods:
        raise InputError(f"{config.name} has no column {name!r}. {suggest(name, methods)}")
    return methods[name]


def reading_of(config: Config, source: Any, flags: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The source and the options of the config's entry for it, or of its only entry. Flags win."""
    entries, given = config.experiment.datasets, {k: v for k, v in flags.items() if v is not None}
    for entry in entries:
        path, test_path = locate(entry, config.folder)
        is_its_file = Path(source).resolve() == Path(path).resolve()
        if is_its_file or source in (entry.name, entry.path):
            options = dict(vars(entry.read_options()))
            if is_its_file or not Path(source).is_file():
                source, options["test_path"] = path, test_path
            break
    else:
        if len({repr(entry.read_options()) for entry in entries}) > 1 and not given:
            names = listing(entry.name or entry.path for entry in entries)
            raise InputError(
                f"{source} is none of the config's data sets ({names}). Give its options."
            )
        options = vars(ReadOptions() if given and len(entries) > 1 else entries[0].read_options())
    if given.keys() & (_LABEL_OPTIONS - {"tags_separator"}):
        options = {k: v for k, v in options.items() if k not in _LABEL_OPTIONS}
    return source, flags | options | given


def check_trainable(method: Method) -> None:
    if method.is_imported:
        raise InputError(
            f"{method.name}'s outputs were made elsewhere, so there is nothing to fit."
        )
    if ":" in method.use:
        raise InputError(
            f"{method.use} is not built in, so it cannot be saved as arrays, {_IN_PYTHON}"
        )
    if learner_class(method.use)._transductive:
        raise InputError(
            f"{method.use} is transductive: an example's scores depend on the test batch that it "
            "is in, so there is no model to save. Use it in `insdif run`."
        )
    settings = method.params | (method.tune.grid if method.tune else {})
    if any(name.startswith("estimator") and value is not None for name, value in settings.items()):
        raise InputError(
            f"With a base of your own, {method.use} cannot be saved as arrays, {_IN_PYTHON}"
        )
    check(method)


def train(
    method: Method, data: Dataset, seed: int = 0, jobs: int | None = None
) -> tuple[Model, dict[str, Any]]:
    """The model, and any setting that tuning chose."""
    with threads.using(jobs or joblib.cpu_count()):
        fitted, cuts = fit(method, Examples(data.inputs, data.labels), seed), None
    if method.threshold is not None:
        cuts = np.full(
            len(data.label_names), thresholds.cut_for(method.threshold, fitted.cuts), float
        )
    parts = fitted.estimator, fitted.preprocessor, data.schema, data.label_names
    return Model(method.use, *parts, cuts, np.unique(feature_keys(data))), fitted.chosen
