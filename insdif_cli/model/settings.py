"""A method: a learner with its settings. Nothing here imports scikit-learn."""

import inspect
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from numbers import Real
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_serializer,
    model_validator,
)

from insdif_cli.arrays import checked_keep
from insdif_cli.errors import InputError, suggest
from insdif_cli.learners.registry import LEARNERS
from insdif_cli.metrics import own
from insdif_cli.metrics.definition import Metric, metric_named
from insdif_cli.model.bounds import Bounds
from insdif_cli.model.decision import RULES, threshold_for

Scale = Literal["none", "minmax", "standard", "l2"]
TextFeatures = Literal["words", "words+characters"]
AUTO = "auto"
Params = dict[str, Any]
# Those of a method, beside its learner and that learner's parameters.
SETTINGS = (
    "scale",
    "threshold",
    "tune",
    "one_vs_rest",
    "raw_text",
    "text",
    "encoder",
    "calibrate",
    "min_labels",
    "max_labels",
    "select",
)
SELECTORS = {"scls": "SCLS", "d2f": "D2F", "lrfs": "LRFS", "rfs": "RFS", "random": "RandomOrder"}
_MAX_COMBINATIONS = 10_000


def as_list(value: Any) -> Any:
    """From Python, a grid may be a tuple, a range or an array."""
    is_listed = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value.tolist() if hasattr(value, "tolist") else value) if is_listed else value


def metric_name_of(value: Any) -> Any:
    """From Python, a metric may be a function."""
    if not inspect.isfunction(value):
        return value
    return value.__name__ if value.__module__ == "insdif_cli.metrics" else plain(value)


def _known_threshold(value: Any) -> Any:
    if isinstance(value, Mapping):
        precision = value.get("precision")
        if len(value) > 1 or precision is None:
            raise ValueError(f"a mapping must be such as {{precision: 0.9}}, not {value!r}.")
        if not (isinstance(precision, Real) and 0 < float(precision) < 1):
            raise ValueError(f"a precision is above 0 and below 1, such as 0.9, not {precision!r}.")
        return {"precision": float(precision)}
    is_number = type(value) is not bool and isinstance(value, int | float) and math.isfinite(value)
    if not (is_number or (isinstance(value, str) and value in RULES)):
        raise ValueError(f"must be a number or a rule, not {value!r}. {suggest(str(value), RULES)}")
    return value


MetricName = Annotated[str, BeforeValidator(metric_name_of), AfterValidator(own.checked_name)]
Threshold = Annotated[Any, AfterValidator(_known_threshold)]
MinLabels = Annotated[int, Field(ge=0, strict=True)]
MaxLabels = Annotated[int, Field(ge=1, strict=True)]
_Values = Annotated[list[Any], Field(min_length=1), BeforeValidator(as_list)]
Grid = Annotated[dict[str, _Values], Field(min_length=1)]


def check_bounds(least: int | None, most: int | None) -> None:
    if least and most and least > most:
        raise ValueError(f"min_labels is {least}, which is above max_labels, {most}.")


class Section(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class Tune(Section):
    grid: Grid
    metric: MetricName = "average_precision"
    folds: int = Field(default=3, ge=2)

    def load_metric(self) -> Metric:
        """This runs the file of a user's metric."""
        return own.load(self.metric) if own.is_own(self.metric) else metric_named(self.metric)


def _known_selector(use: Any) -> Any:
    if isinstance(use, str) and ":" not in use and use not in SELECTORS:
        own_form = "For your own, write `use: file.py:Class`."
        raise ValueError(f"unknown selector {use!r}. {suggest(use, SELECTORS)} {own_form}")
    if not (isinstance(use, str) or hasattr(use, "fit")):
        raise ValueError(f"must be a selector's name, a class or an object, not {use!r}.")
    return use


class Select(Section):
    use: Annotated[Any, AfterValidator(_known_selector)]
    keep: Annotated[Any, AfterValidator(checked_keep)] | None = None  # a study may give it
    params: Params = {}

    @model_validator(mode="before")
    @classmethod
    def _from_an_object(cls, value: Any) -> Any:
        is_object = hasattr(value, "fit") and not inspect.isclass(value)
        return {"use": value, "keep": getattr(value, "keep", None)} if is_object else value

    @field_serializer("use")
    def _as_name(self, use: Any) -> str:
        return self.name

    @property
    def name(self) -> str:
        is_named = isinstance(self.use, str) or inspect.isclass(self.use)
        return plain(self.use if is_named else type(self.use))

    @property
    def is_built_in(self) -> bool:
        return self.name in SELECTORS


class MethodSettings(BaseModel, frozen=True):
    use: str  # a built-in learner's name, or `module:Class`
    params: Params = {}
    scale: Scale | None = "none"  # None only for auto, which then picks one
    one_vs_rest: bool = False
    raw_text: bool | None = None
    tune: Tune | None = None
    threshold: Threshold | None = None
    text: TextFeatures | None = None
    encoder: str | None = None
    calibrate: bool | None = None
    min_labels: MinLabels | None = None  # None leaves it to auto
    max_labels: MaxLabels | None = None
    select: Select | None = None
    given: Any = Field(default=None, exclude=True)  # a class or an estimator from Python

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        defaults: dict[str, Any] = {"scale": "none"}
        if values.get("use") == AUTO:
            defaults = {"scale": None, "threshold": "micro_f1", "calibrate": True}
        return values | {key: each for key, each in defaults.items() if values.get(key) is None}

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        check_bounds(self.min_labels, self.max_labels)
        return self

    @property
    def is_auto(self) -> bool:
        return self.use == AUTO

    @property
    def is_built_in(self) -> bool:
        return self.use in LEARNERS or self.is_auto

    @property
    def chooses_threshold(self) -> bool:
        return isinstance(self.threshold, str | dict)

    @property
    def precision(self) -> float | None:
        return self.threshold["precision"] if isinstance(self.threshold, dict) else None

    @property
    def tunes_its_sets(self) -> bool:
        """Whether its threshold has a say in which parameters are chosen."""
        if not self.tune:
            return False
        # Only running a user's metric would tell what it takes.
        by_sets = own.is_own(self.tune.metric) or not metric_named(self.tune.metric).needs_scores
        return by_sets and (self.threshold is not None or self.is_bounded)

    @property
    def is_bounded(self) -> bool:
        return self.min_labels is not None or self.max_labels is not None

    @property
    def decision(self) -> Any:
        """All that turns its scores into label sets."""
        bounded = [self.threshold, self.min_labels, self.max_labels]
        return bounded if self.is_bounded else self.threshold

    def bounds(
        self, min_labels_by_rule: Any, unforced_rows: Any = None, lone_labels: Any = None
    ) -> Bounds:
        """`min_labels_by_rule` is auto's choice under each rule, if it made one."""
        least = self.min_labels or 0
        if self.min_labels is None and self.chooses_threshold and min_labels_by_rule is not None:
            least = int(threshold_for(self.threshold, min_labels_by_rule) or 0)
        return Bounds(0 if self.precision else least, self.max_labels, unforced_rows, lone_labels)

    @property
    def undecided(self) -> Self:
        """The same, with the learner's own scores and label sets."""
        decision = "threshold", "calibrate", "min_labels", "max_labels"
        return self.model_copy(update=dict.fromkeys(decision))

    def keeping(self, keep: float | None) -> Self:
        """Return the same, with any selector keeping this many features."""
        select = self.select and self.select.model_copy(update={"keep": keep})
        return self.model_copy(update={"select": select})

    @property
    def grid(self) -> dict[str, list[Any]]:
        return self.tune.grid if self.tune else {}


def checked_settings(learner: Any, params: Params, **settings: Any) -> MethodSettings:
    """Return the method that a caller in Python describes, or say which argument is wrong."""
    if isinstance(settings.get("encoder"), os.PathLike):
        settings["encoder"] = os.fspath(settings["encoder"])
    try:
        method = MethodSettings(**settings, **learner_fields(learner, params))
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{key}: {problem}" if key else problem, key=key) from None
    if method.select and method.select.keep is None:
        raise InputError("select needs `keep`: a share of the features below 1, or a count.")
    return method


def learner_fields(learner: Any, params: Params) -> dict[str, Any]:
    """Return `use`, `given` and `params` for a learner's name, its class or an estimator."""
    if isinstance(learner, str):
        return {"use": learner, "given": None, "params": params}
    if not (callable(learner) or hasattr(learner, "fit")):
        raise InputError(f"learner must be a name, a class or an estimator, not {learner!r}.")
    kind = learner if hasattr(learner, "__qualname__") else type(learner)
    name = kind.__module__.removeprefix("insdif_cli.learners.")
    if LEARNERS.get(name) != kind.__name__:
        return {"use": f"{kind.__module__}:{kind.__name__}", "given": learner, "params": params}
    set_on_it = {} if learner is kind else learner.get_params(deep=False)
    set_on_it = {key: value for key, value in set_on_it.items() if value is not None}
    return {"use": name, "given": None, "params": set_on_it | params}


def is_nested(value: Any) -> bool:
    """Whether a parameter's value stands for an estimator: {use: ..., params: ...}."""
    return isinstance(value, dict) and "use" in value and value.keys() <= {"use", "params"}


def combinations(grid: dict[str, list[Any]]) -> Iterator[Params]:
    if math.prod(map(len, grid.values())) > _MAX_COMBINATIONS:
        raise InputError(f"its grid has more than the limit of {_MAX_COMBINATIONS:,} settings.")
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))


def plain(value: Any) -> Any:
    """Return what JSON can hold of a value: a class's name, or an object's description."""
    if inspect.isclass(value) or inspect.isfunction(value):
        return f"{value.__module__}:{value.__name__}"
    if isinstance(value, str | int | float | list | tuple | dict | None):
        return json.loads(json.dumps(value, default=plain))
    if hasattr(value, "tolist"):
        return value.tolist()
    return plain(type(value)) if type(value).__repr__ is object.__repr__ else repr(value)
