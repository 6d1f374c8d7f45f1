"""The keys of a config file."""

import os
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.options import OPTIONS, ReadOptions
from insdif_cli.errors import suggest
from insdif_cli.experiment.studies.change import STUDIES
from insdif_cli.model.settings import (
    Grid,
    MaxLabels,
    MetricName,
    MinLabels,
    Scale,
    Section,
    Select,
    TextFeatures,
    Threshold,
    Tune,
    as_list,
    check_bounds,
)

MAX_SEED = 2**32 - 1
NAMING_DATASETS = ("skip", "skip_tuning")  # of a method's keys


def _printable(name: str) -> str:
    if not name.strip() or any(ord(character) < 32 for character in name):
        raise ValueError("a name cannot be blank or hold a control character.")
    return name


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int or isinstance(value, os.PathLike) else value


def _on_one_line(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value


def _or_empty(value: Any) -> Any:
    return {} if value is None else value


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, AfterValidator(_printable)]
Role = Literal["ours", "variant", "baseline"]
TestName = Literal["paired-t", "corrected-t", "wilcoxon"]


_KEYS_OF_EVERY_KIND = ("kind", "keep_copies_together")
_KEYS_OF_KIND = {
    "cross-validation": ("folds", "repeats", "stratified"),
    "train-test": ("repeats",),
    "holdout": ("test_share", "repeats", "stratified"),
    "given": ("path",),
    "time": ("folds",),
}


class Resampling(Section):
    kind: Literal["cross-validation", "train-test", "holdout", "given", "time"] = "cross-validation"
    folds: int = Field(default=10, ge=2)
    repeats: int = Field(default=1, ge=1, le=1000)
    stratified: bool = False
    test_share: float = Field(default=0.3, gt=0, lt=1)
    path: Name | None = None
    keep_copies_together: bool | None = None  # by default, unless the data is the catalog's

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        foreign = self.model_fields_set - {*_KEYS_OF_EVERY_KIND, *_KEYS_OF_KIND[self.kind]}
        if foreign:
            key = min(foreign)
            owner = next(kind for kind, keys in _KEYS_OF_KIND.items() if key in keys)
            raise ValueError(f"{key} belongs to {owner}, not to {self.kind}.")
        if self.kind == "given" and not self.path:
            raise ValueError("given splits need a `path`, to a file as `insdif splits` writes it.")
        return self

    @property
    def n_splits(self) -> int:
        """For given splits only their file can say, and this is the least."""
        return self.repeats * (self.folds if "folds" in _KEYS_OF_KIND[self.kind] else 1)

    @pydantic.model_serializer
    def resolved(self) -> dict[str, Any]:
        values = {key: getattr(self, key) for key in ("kind", *_KEYS_OF_KIND[self.kind])}
        if self.kind == "train-test" and not self.repeats_seeds:
            del values["repeats"]
        if self.keep_copies_together is not None:
            values["keep_copies_together"] = self.keep_copies_together
        return values

    @property
    def is_drawn(self) -> bool:
        """Whether insdif makes its splits, and does not take them from a file."""
        return self.kind not in ("train-test", "given")

    @property
    def repeats_seeds(self) -> bool:
        """Whether its splits are one and the same, fitted with successive seeds."""
        return self.kind == "train-test" and self.repeats > 1

    def __str__(self) -> str:
        repeats = f"{self.repeats} x " if self.repeats > 1 else ""
        stratified = "stratified " if self.stratified else ""
        seeds = f" with {self.repeats} seeds" if self.repeats > 1 else ""
        return {
            "cross-validation": f"{repeats}{self.folds}-fold {stratified}cross-validation",
            "train-test": f"fixed train/test split{seeds}",
            "holdout": f"{repeats}{stratified}holdout of {100 * self.test_share:.4g}%",
            "given": "given splits",
            "time": f"{self.folds} splits in time order",
        }[self.kind]


def _as_names(value: Any) -> Any:
    if not (isinstance(value, str | None) or (isinstance(value, list) and value)):
        raise ValueError(f"must be a column's name, or a list of them, not {value!r}.")
    return [str(name) for name in value] if isinstance(value, list) else value


_OPTION_TYPES: dict[Any, Any] = {
    list[str] | None: list[Text] | None,
    str | list[str] | None: Annotated[Any, AfterValidator(_as_names)],
}
_OPTION_KEYS: Any = {
    option.name: (_OPTION_TYPES.get(option.type, option.type), None) for option in OPTIONS
}
_Options: Any = pydantic.create_model("_Options", __base__=Section, **_OPTION_KEYS)


class DatasetEntry(_Options):
    path: Name | None = None
    test_path: Name | None = None
    name: Name | None = None
    evaluation: Resampling | None = None
    features: Any = Field(default=None, exclude=True)  # these two only from Python
    labels: Any = Field(default=None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: Any) -> Any:
        if isinstance(value, Dataset):
            return {"name": value.name, "features": value, "labels": value.sparse_labels}
        if isinstance(value, dict) and "name" in value and not value.keys() & {"path", "features"}:
            return value | {"path": value["name"]}
        return {"path": value} if isinstance(value, str | os.PathLike) else value

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        given = {k for k, v in self if v is not None} - {"evaluation"}
        in_memory = {"name", "features", "labels"}
        if given != in_memory and (not self.path or given & {"features", "labels"}):
            raise ValueError(
                "give a `path`, with options such as label_count; or, in Python, only `name`, "
                "`features` and `labels`."
            )
        self.read_options()
        return self

    def read_options(self) -> ReadOptions:
        return ReadOptions(**{name: getattr(self, name) for name in _OPTION_KEYS})


_KEYS_OF_IMPORTED = {
    "scores",
    "predictions",
    "examples_in",
    "threshold",
    "min_labels",
    "max_labels",
    "skip",
    "title",
    "latex_title",
    "role",
    "cite",
    "description",
}


class LearnerEntry(Section):
    use: Any = None  # a name; or, in Python, a class or an estimator
    params: Annotated[dict[str, Any], BeforeValidator(_or_empty)] = {}
    scale: Scale | None = None
    one_vs_rest: bool = False
    raw_text: bool | None = None
    text: TextFeatures | None = None
    encoder: Name | None = None
    calibrate: bool | None = None
    tune: Tune | None = None
    select: Select | None = None
    sweep: Grid | None = None
    threshold: Threshold | None = None
    min_labels: MinLabels | None = None
    max_labels: MaxLabels | None = None
    skip: list[Name] | None = None
    skip_tuning: list[Name] | None = None
    scores: Name | None = None
    predictions: Name | None = None
    examples_in: Literal["rows", "columns"] | None = None
    title: Name | None = None
    latex_title: Name | None = None
    role: Role | None = None
    cite: Name | None = None
    description: Annotated[Name, BeforeValidator(_on_one_line)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, value: Any) -> Any:
        return {"use": value} if hasattr(value, "fit") else _or_empty(value)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (isinstance(self.use, str | None) or callable(self.use) or hasattr(self.use, "fit")):
            raise ValueError(f"use must be a name, a class or an estimator, not {self.use!r}.")
        check_bounds(self.min_labels, self.max_labels)
        if self.scores or self.predictions:
            if (self.min_labels or self.max_labels) and not self.scores:
                raise ValueError("min_labels and max_labels need `scores`.")
            if foreign := self.model_fields_set - _KEYS_OF_IMPORTED:
                key = min(foreign)
                raise ValueError(f"{key} does not apply to outputs that were made elsewhere.")
            is_rule = isinstance(self.threshold, str | dict)
            if is_rule or (self.threshold is not None and not self.scores):
                raise ValueError(
                    "an imported method's threshold must be a number, and needs `scores`: a rule "
                    "chooses on out-of-fold training scores, which the files do not hold."
                )
        elif self.examples_in:
            raise ValueError("examples_in is for the files that `scores` or `predictions` name.")
        if self.skip_tuning and not self.tune:
            raise ValueError("skip_tuning is for a method that has `tune`.")
        names = [*self.params, *(self.sweep or ()), *(self.tune.grid if self.tune else ())]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name} is in more than one of params, sweep and tune.")
        return self


def _one_study(levels: dict[str, list[float]]) -> dict[str, list[float]]:
    if len(levels) != 1:
        raise ValueError("give one study, such as {missing_labels: [0, 0.3, 0.6]}.")
    ((name, values),) = levels.items()
    if name not in STUDIES:
        raise ValueError(f"there is no study {name!r}. {suggest(name, STUDIES)}")
    STUDIES[name].check(values)
    if len({f"{level:g}" for level in values}) < len(values):
        raise ValueError("a level is given twice.")
    return levels


_Level = Annotated[float, Field(allow_inf_nan=False)]
_Levels = Annotated[list[_Level], Field(min_length=1), BeforeValidator(as_list)]


_Study = Annotated[dict[str, _Levels], AfterValidator(_one_study)]
_Metrics = Annotated[list[MetricName], Field(min_length=1), BeforeValidator(as_list)]
_Names = Annotated[list[Name], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])]


def _check_study_list(entries: list[Any]) -> None:
    """Its entries' contents are checked as the configs that they stand for."""
    for number, entry in enumerate(entries, 1):
        example = "such as {missing_labels: [0, 0.3], datasets: [emotions], learners: [br]}"
        if not isinstance(entry, dict):
            raise ValueError(f"entry {number} must be a mapping, {example}.")
        for key, kinds in (("datasets", list), ("learners", list | dict)):
            if key in entry and not (isinstance(entry[key], kinds) and entry[key]):
                raise ValueError(f"the {key} of entry {number} must be a list, {example}.")
        if not all(isinstance(name, str) for name in entry.get("learners", ())):
            raise ValueError(f"the learners of entry {number} must be names, {example}.")


class ReportSettings(Section):
    """The arguments of `compare`."""

    metrics: _Metrics | None = None
    by: Literal["dataset", "metric"] | None = None
    datasets: _Names | None = None
    learners: _Names | None = None
    digits: int | None = Field(default=None, ge=0, le=12)
    published: _Names | None = None
    against: Name | None = None
    test: TestName | None = None
    alpha: float | None = Field(default=None, gt=0, lt=1)
    holm: bool | None = None
    check: bool | None = None
    details: bool | None = None
    export: Name | None = None


class Experiment(Section):
    name: Name | None = None
    datasets: list[DatasetEntry] = Field(min_length=1)
    evaluation: Resampling = Resampling()
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    scale: Scale = "none"
    metrics: _Metrics | None = None
    timeout: float | None = Field(default=None, gt=0, le=1e6)
    like: Name | None = None
    paper_table: Literal["yahoo", "scene", "yeast"] | None = None
    study: _Study | None = None  # a list of studies is no part of the main comparison
    learners: dict[Name, LearnerEntry] = Field(min_length=1)
    report: ReportSettings = ReportSettings()
    _inherits_evaluation: bool = False

    @pydantic.field_validator("study", mode="before")
    @classmethod
    def _without_a_list(cls, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        _check_study_list(value)
        return None

    @property
    def named_metrics(self) -> list[str]:
        return list(dict.fromkeys([*(self.metrics or ()), *(self.report.metrics or ())]))

    @property
    def levels(self) -> list[tuple[str, float]]:
        """The study's name with each of its levels."""
        return [(name, level) for name, each in (self.study or {}).items() for level in each]

    @property
    def study_sets_keep(self) -> bool:
        return any(STUDIES[name].CHANGES_METHOD for name in self.study or ())

    @property
    def written_scale(self) -> Scale | None:
        """None where the config names none, and so leaves the choice to auto."""
        return self.scale if "scale" in self.model_fields_set else None

    def evaluation_of(self, entry: DatasetEntry, has_times: bool = False) -> Resampling:
        """Data with times is split by them, unless the config itself asks for shuffling."""
        evaluation = entry.evaluation or self.evaluation
        has_times = has_times or bool(entry.time_column)
        asked = evaluation.model_fields_set if self.states_evaluation_of(entry) else set()
        if has_times and asked <= {"folds", "keep_copies_together"} and evaluation.is_drawn:
            keeps = evaluation.keep_copies_together
            return Resampling(kind="time", folds=evaluation.folds, keep_copies_together=keeps)
        return evaluation

    def states_evaluation_of(self, entry: DatasetEntry) -> bool:
        """One that `like` brings does not count, since it was chosen for other data."""
        is_own = "evaluation" in self.model_fields_set and not self._inherits_evaluation
        return is_own or entry.evaluation is not None
