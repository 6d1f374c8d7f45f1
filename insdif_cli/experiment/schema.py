"""The keys of a config file."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from insdif_cli.datasets.dataset import ReadOptions

Scale = Literal["none", "minmax", "standard", "l2"]
MetricName = Literal["hamming_loss", "one_error", "coverage", "ranking_loss", "average_precision"]
Grid = Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], Field(min_length=1)]
MAX_SEED = 2**32 - 1


def _printable(name: str) -> str:
    if not name.strip() or any(ord(character) < 32 for character in name):
        raise ValueError("a name cannot be blank or hold a control character.")
    return name


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _or_empty(value: Any) -> Any:
    return {} if value is None else value


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, AfterValidator(_printable)]


class Section(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class DatasetEntry(Section):
    path: Name
    test_path: Name | None = None
    name: Name | None = None
    label_count: int | None = None
    label_location: Literal["start", "end"] | None = None
    label_names: list[Text] | None = None
    ignore_columns: list[Text] | None = None
    features_variable: str | None = None
    labels_variable: str | None = None
    first_feature: int | None = None
    first_label: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        self.read_options()
        return self

    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(exclude={"path", "test_path", "name"}))


class Evaluation(Section):
    kind: Literal["cross-validation", "train-test"] = "cross-validation"
    folds: int = Field(default=10, ge=2)
    repeats: int = Field(default=1, ge=1, le=1000)
    stratified: bool = False

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.kind == "train-test" and (extra := sorted(self.model_fields_set - {"kind"})):
            raise ValueError(f"{extra[0]} belongs to cross-validation, not to train-test.")
        return self

    @property
    def n_splits(self) -> int:
        return 1 if self.kind == "train-test" else self.folds * self.repeats

    def resolved(self) -> dict[str, Any]:
        return {"kind": self.kind} if self.kind == "train-test" else self.model_dump()

    def __str__(self) -> str:
        if self.kind == "train-test":
            return "fixed train/test split"
        repeats = f"{self.repeats} x " if self.repeats > 1 else ""
        return f"{repeats}{self.folds}-fold{' stratified' * self.stratified} cross-validation"


class Tune(Section):
    grid: Grid
    metric: MetricName = "average_precision"
    folds: int = Field(default=3, ge=2)


class LearnerEntry(Section):
    use: Name | None = None
    params: Annotated[dict[str, Any], BeforeValidator(_or_empty)] = {}
    scale: Scale | None = None
    one_vs_rest: bool = False
    tune: Tune | None = None
    sweep: Grid | None = None

    @model_validator(mode="after")
    def _check_overlap(self) -> Self:
        names = [*self.params, *(self.sweep or ()), *(self.tune.grid if self.tune else ())]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name} is in more than one of params, sweep and tune.")
        return self


class Experiment(Section):
    name: Name | None = None
    datasets: list[DatasetEntry] = Field(min_length=1)
    evaluation: Evaluation = Evaluation()
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    scale: Scale = "none"
    paper_table: Literal["yahoo", "scene", "yeast"] | None = None
    learners: dict[Name, Annotated[LearnerEntry, BeforeValidator(_or_empty)]] = Field(min_length=1)
