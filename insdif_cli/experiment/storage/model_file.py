"""A trained learner with its preprocessing, and the file that holds it."""

import re
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.metaestimators import available_if

from insdif_cli import __version__
from insdif_cli.arrays import Bools, Floats, check_structure
from insdif_cli.datasets.dataset import Column, Inputs, Schema, WithText
from insdif_cli.datasets.memory import from_memory
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.experiment.methods.preprocessing import Preprocessor
from insdif_cli.experiment.storage import migrations
from insdif_cli.experiment.storage.archive import DamagedError, read_archive, write_archive
from insdif_cli.learners.base import Classifier, scores_and_predictions
from insdif_cli.learners.registry import LEARNERS, learner_class

FORMAT, VERSION = "insdif-model", 4
_CSR_PARTS = ("data", "indices", "indptr", "shape")


@dataclass(frozen=True, eq=False)
class Model:
    """A trained learner, with the imputation and scaling that it was trained with.

    Attributes:
        label_names: a name for each column of its outputs.
    """

    name: str
    learner: Classifier
    preprocessor: Preprocessor = field(repr=False)
    schema: Schema = field(repr=False)
    label_names: list[str]
    cuts: Floats | None = field(default=None, repr=False)  # with a threshold, one for each label
    training_keys: Any = field(default=None, repr=False)  # a hash of each training row

    def decision_function(self, X: Any) -> Floats:
        """Scores, shape (examples, labels). A higher score means a likelier label.

        Args:
            X: an array or a sparse matrix, shape (examples, features), with NaN where a value is
                missing; a frame, whose columns are matched by name; or a list of texts.
        """
        return apply(self, from_memory("X", X, None, self.schema).inputs)[0]

    @available_if(lambda self: hasattr(self.learner, "predict_proba"))
    def predict_proba(self, X: Any) -> Floats:
        """Each label's probability, shape (examples, labels). Only some learners have it.

        Args:
            X: as for `decision_function`, shape (examples, features).
        """
        return np.clip(self.decision_function(X), 0, 1)

    def predict(self, X: Any) -> Bools:
        """Whether each label is chosen, shape (examples, labels).

        Args:
            X: as for `decision_function`, shape (examples, features).
        """
        return apply(self, from_memory("X", X, None, self.schema).inputs)[1]


def apply(model: Model, features: Inputs) -> tuple[Floats, Bools]:
    scores, chosen = scores_and_predictions(model.learner, model.preprocessor.transform(features))
    if not np.isfinite(scores).all():
        raise InsdifError("The scores are not finite: the features' values are too large.")
    assert chosen is not None
    return scores, chosen if model.cuts is None else scores > model.cuts


def save_model(model: Model, path: Path) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        **_described(model.learner),
        "schema": model.schema._asdict(),
        "label_names": model.label_names,
    }
    arrays = _fitted("learner", model.learner) | _flatten(
        "preprocessor", asdict(model.preprocessor)
    )
    own = {"cuts": model.cuts, "training_keys": model.training_keys}
    arrays |= _flatten("model", {name: value for name, value in own.items() if value is not None})
    write_archive(path, header, arrays)


def load_model(path: Path) -> Model:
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
        return _restore(header, arrays)
    except InputError:
        raise
    except (InsdifError, DamagedError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is damaged, or is not an insdif model ({error}).") from error


def _described(learner: Any) -> dict[str, Any]:
    members = {key: _described(each) for key, each in getattr(learner, "members_", {}).items()}
    name = next(name for name, known in LEARNERS.items() if known == type(learner).__name__)
    return {"learner": name, "params": learner.get_params(deep=False), "members": members}


def _fitted(owner: str, learner: Any) -> dict[str, Any]:
    own = {name: value for name, value in vars(learner).items() if name.endswith("_")}
    members = own.pop("members_", {})
    inner = (_fitted(f"{owner}-{key}", each).items() for key, each in members.items())
    return _flatten(owner, own) | dict(chain.from_iterable(inner))


def _learner(
    owner: str, described: dict[str, Any], arrays: dict[str, Any], version: int
) -> Classifier:
    fitted = _unflatten(owner, arrays)
    if version <= 3:
        migrations.learner(described["learner"], described["params"], fitted)
    learner = learner_class(described["learner"])(**described["params"])
    if not isinstance(learner, Classifier):
        raise DamagedError("its learner cannot be stored")
    for name, value in fitted.items():
        if not re.fullmatch(r"[a-zA-Z]\w*_", name):
            raise DamagedError(f"{name} is not a fitted attribute")
        setattr(learner, name, value)
    if members := described.get("members"):  # version 1 has none
        learner.members_ = {
            k: _learner(f"{owner}-{k}", each, arrays, version) for k, each in members.items()
        }
    return learner


def _restore(header: dict[str, Any], arrays: dict[str, Any]) -> Model:
    learner = _learner("learner", header, arrays, header["version"])
    if header["version"] <= 3 and header["learner"] in ("ecc", "rakel"):
        arrays.setdefault(
            "model.cuts", np.full(len(header["label_names"]), 0.5)
        )  # above it, not at
    schema = Schema(**header["schema"])
    if schema.columns is not None:
        columns = (Column(name, kinds and tuple(kinds)) for name, kinds in schema.columns)
        schema = schema._replace(columns=tuple(columns))
    preprocessor = Preprocessor(**_unflatten("preprocessor", arrays))
    model = Model(
        header["learner"],
        learner,
        preprocessor,
        schema,
        header["label_names"],
        **_unflatten("model", arrays),
    )
    # One example shows whether the parts fit together.
    example: Inputs = np.zeros((1, schema.width))
    if apply(model, WithText(example, [""]) if schema.text_column else example)[0].shape[1] != len(
        model.label_names
    ):
        raise DamagedError("its labels do not match its weights")
    return model


def _flatten(owner: str, values: dict[str, Any]) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for name, value in values.items():
        if sparse.issparse(value):
            arrays |= {f"{owner}.{name}.{part}": getattr(value, part) for part in _CSR_PARTS}
        else:
            arrays[f"{owner}.{name}"] = value
    return arrays


def _unflatten(owner: str, arrays: dict[str, Any]) -> dict[str, Any]:
    values = {}
    for key, array in arrays.items():
        match key.split("."):
            case [prefix, name] if prefix == owner:
                values[name] = array if array.ndim else array.item()
            case [prefix, name, "shape"] if prefix == owner:
                *parts, shape = (arrays[f"{owner}.{name}.{part}"] for part in _CSR_PARTS)
                values[name] = sparse.csr_matrix(tuple(parts), shape=tuple(shape))
                check_structure(values[name])
    return values
