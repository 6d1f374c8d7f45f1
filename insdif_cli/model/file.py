"""The model file: named arrays, and a JSON header that says what they belong to."""

import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli import __version__
from insdif_cli.archive import DamagedError, read_archive, write_archive
from insdif_cli.datasets.columns import Column, Inputs
from insdif_cli.datasets.dataset import Schema
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.learners.base import Classifier
from insdif_cli.learners.registry import LEARNERS, learner_class
from insdif_cli.model import calibration, embeddings, migrations
from insdif_cli.model.evaluation import Evaluation
from insdif_cli.model.features.pipeline import STEPS, Features
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.label_names import LabelNames
from insdif_cli.model.ranges import Ranges
from insdif_cli.model.settings import AUTO, SETTINGS, MethodSettings, plain
from insdif_cli.permissions import umask_for, with_umask

FORMAT = "insdif-model"
VERSION = 8
_IN_PYTHON = "and a model file holds no pickle. Fit it in Python, and keep it with joblib."
_OWN_ARRAYS = (
    "thresholds",
    "training_keys",
    "copy_keys",
    "frequencies",
    "min_labels_by_rule",
    "lone_labels",
)
_OWN_VALUES = (
    "seed",
    "best_params",
    "picked",
    "skips_empty_texts",
    "keeps_copies_together",
    "label_names",
)
Arrays = dict[str, Any]  # by owner and attribute, as in "learner.coef_"


def check_savable(method: MethodSettings) -> None:
    if ":" in method.use:
        problem = f"{method.use} is not built in, so it cannot be saved as arrays"
        raise InputError(f"{problem}, {_IN_PYTHON}")
    if not method.is_auto and learner_class(method.use)._transductive:
        raise InputError(
            f"{method.use} is transductive: an example's scores depend on the test batch that it "
            "is in, so there is no model to save. Use it in `insdif run`."
        )
    params = method.params | method.grid
    if any(name.startswith("estimator") and value is not None for name, value in params.items()):
        problem = f"With a base of your own, {method.use} cannot be saved as arrays"
        raise InputError(f"{problem}, {_IN_PYTHON}")


def save(fitted: Fitted, path: Path) -> None:
    method = fitted.method
    check_savable(method)
    steps = {name: step for name in STEPS if (step := getattr(fitted.features, name))}
    settings = method.model_dump(include=set(SETTINGS) - {"one_vs_rest", "raw_text"})
    validation = _fields_of(fitted.estimate)
    validation.pop("context", None)
    validation.pop("difference", None)
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        **_described(fitted.learner),
        "settings": settings,
        **{name: getattr(fitted, name) for name in _OWN_VALUES},
        "validation": {k: v for k, v in validation.items() if not isinstance(v, np.ndarray)},
        "steps": list(steps),
        "schema": fitted.schema._asdict(),
    }
    arrays = _fitted_arrays("learner", fitted.learner)
    arrays |= {f"model.{name}": getattr(fitted, name) for name in _OWN_ARRAYS}
    arrays |= {f"validation.{k}": v for k, v in validation.items() if isinstance(v, np.ndarray)}
    curves = {f"calibration-{name}": each for name, each in _fields_of(fitted.calibration).items()}
    for name, part in (steps | curves | {"names": fitted.names, "ranges": fitted.ranges}).items():
        arrays |= {f"{name}.{key}": value for key, value in _fields_of(part).items()}
    del arrays["categories.columns"]  # the schema has them
    with with_umask(fitted.umask):
        write_archive(path, plain(header), arrays)


def load(path: Path) -> Fitted:
    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    try:
        header, arrays = read_archive(path)
        if header["format"] != FORMAT:
            raise DamagedError("it is another kind of archive")
        if header["version"] not in range(1, VERSION + 1):
            raise InputError(
                f"{path} has format version {header['version']}, and this insdif reads up to "
                f"version {VERSION}. It is from a newer release: upgrade insdif."
            )
        migrations.bring_up_to_date(header, arrays)
        if unknown := [name for name in header["steps"] if name not in STEPS]:
            raise InputError(
                f"{path} has the step {unknown[0]!r}, of a newer release: upgrade insdif."
            )
        return replace(_restore(header, arrays), umask=umask_for([path]))
    except InputError:
        raise
    except (InsdifError, DamagedError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is damaged, or is not an insdif model ({error}).") from error


def _fields_of(part: Any) -> dict[str, Any]:
    return {each.name: getattr(part, each.name) for each in fields(part)} if part else {}


def _described(learner: Any) -> dict[str, Any]:
    members = {key: _described(each) for key, each in getattr(learner, "members_", {}).items()}
    name = next(name for name, known in LEARNERS.items() if known == type(learner).__name__)
    params = learner.get_params(deep=False)
    if isinstance(params.get("random_state"), np.random.RandomState):  # which fitting has used up
        params["random_state"] = None
    return {"learner": name, "params": params, "members": members}


def _fitted_arrays(owner: str, learner: Any) -> Arrays:
    arrays = {f"{owner}.{name}": value for name, value in vars(learner).items() if name[-1] == "_"}
    for key, member in arrays.pop(f"{owner}.members_", {}).items():
        arrays |= _fitted_arrays(f"{owner}-{key}", member)
    return arrays


def _owned_by(owner: str, arrays: Arrays) -> Arrays:
    prefix = f"{owner}."
    return {
        key.removeprefix(prefix): each for key, each in arrays.items() if key.startswith(prefix)
    }


def _learner(owner: str, described: dict[str, Any], arrays: Arrays) -> Classifier:
    learner = learner_class(described["learner"])(**described["params"])
    if not isinstance(learner, Classifier):
        raise DamagedError("its learner cannot be stored")
    for name, value in _owned_by(owner, arrays).items():
        if not re.fullmatch(r"[a-zA-Z]\w*_", name):
            raise DamagedError(f"{name} is not a fitted attribute")
        setattr(learner, name, value)
    if members := described["members"].items():
        learner.members_ = {key: _learner(f"{owner}-{key}", each, arrays) for key, each in members}
    return learner


def _restore(header: dict[str, Any], arrays: Arrays) -> Fitted:
    schema = Schema(**header["schema"])
    if schema.columns is not None:
        columns = []
        for column in (Column(*each) for each in schema.columns):
            parts = column.categories
            columns.append(column._replace(categories=None if parts is None else tuple(parts)))
        schema = schema._replace(columns=tuple(columns))
    arrays["categories.columns"] = schema.columns
    steps = {name: STEPS[name](**_owned_by(name, arrays)) for name in header["steps"]}
    if header["picked"]:
        method = MethodSettings(use=AUTO, **header["settings"])
    else:
        params = {name: value for name, value in header["params"].items() if value is not None}
        method = MethodSettings(use=header["learner"], params=params, **header["settings"])
    curves = {
        name: step(**its_arrays)
        for name, step in calibration.STEPS.items()
        if (its_arrays := _owned_by(f"calibration-{name}", arrays))
    }
    validation = header["validation"] | _owned_by("validation", arrays)
    own = {name: header[name] for name in _OWN_VALUES}
    own |= {name: arrays.get(f"model.{name}") for name in _OWN_ARRAYS}
    fitted = Fitted(
        method,
        features=Features(**steps),
        learner=_learner("learner", header, arrays),
        names=LabelNames(**names) if (names := _owned_by("names", arrays)) else None,
        ranges=Ranges(**ranges) if (ranges := _owned_by("ranges", arrays)) else None,
        calibration=calibration.Calibration(**curves) if curves else None,
        estimate=Evaluation(**validation) if validation else None,
        schema=schema,
        **own,
    )
    _check_parts(fitted)
    return fitted


def _check_parts(fitted: Fitted) -> None:
    """One example shows whether the parts fit together. An encoder is not loaded for that."""
    schema = fitted.schema
    example = Inputs(np.zeros((1, schema.width)), None, [""] if schema.text_column else None)
    features = replace(fitted.features, encoder=None, selection=None).transform(example)
    if encoder := fitted.features.encoder:
        embeddings.check_unchanged(encoder.source)
        features = sparse.hstack([features, sparse.csr_matrix((1, len(encoder.centre)))], "csr")
    scores, _ = fitted.outputs_of(fitted.features.selected(features), example.texts)
    fitted.new_tally().add_columns(example)
    if np.shape(scores) != (1, len(fitted.label_names)):
        raise DamagedError("its labels do not match its weights")
