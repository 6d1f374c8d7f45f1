"""Files of published figures, for `--published`: what is quoted, and what gets a verdict."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from insdif_cli.analysis.significance import Testing
from insdif_cli.errors import InputError, suggest
from insdif_cli.experiment.config.load import explain, find_bundled
from insdif_cli.experiment.config.schema import Name, Resampling, TestName
from insdif_cli.experiment.config.strict_yaml import Location, read_yaml
from insdif_cli.experiment.editions import RECORD
from insdif_cli.metrics.definition import is_built_in, metric_named
from insdif_cli.model.settings import Grid, Scale, Section, Threshold

COLUMNS = ["dataset", "metric", "learner", "mean", "std", "note"]
_CLAIM_COLUMNS = ["learner", "relation", "metric", "rival"]
_Number = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Figure = Annotated[
    list[Annotated[float, Field(allow_inf_nan=False)]],
    Field(min_length=1, max_length=2),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
]


def _known_metric(name: str) -> str:
    """A user's own is known by its function's name, once a run that has it is open."""
    metric_named(name)
    return name


MetricName = Annotated[str, AfterValidator(_known_metric)]


def _margins(value: Any) -> Any:
    """`std` becomes no margins at all, which a file cannot otherwise say."""
    if value != "std" and not (isinstance(value, dict) and value):
        raise ValueError("must be std, or a margin by metric, such as {average_precision: 0.01}.")
    return {} if value == "std" else value


def _check_reading(grid: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Parameters are checked by their learner, once it is known which stands for the method."""
    kinds: dict[str, Any] = {"scale": Scale, "threshold": Threshold | None}
    for name, kind in kinds.items():
        for value in grid.get(name, ()):
            try:
                TypeAdapter(kind).validate_python(value)
            except ValidationError:
                raise ValueError(f"{name} cannot be {value!r}.") from None
    return grid


_Grids = Annotated[
    list[Annotated[Grid, AfterValidator(_check_reading)]],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
]


class _Claim(Section):
    method: Name
    relation: Literal["better", "worse", "level", "not_worse"] = Field(alias="is")
    metrics: list[MetricName] | None = None
    against: list[Name]
    datasets: list[Name] | None = None


class _Gap(Section):
    method: Name
    datasets: list[Name] | None = None
    metrics: list[MetricName] | None = None
    reason: Name

    def covers(self, dataset: str, method: str, metric: str) -> bool:
        is_here = dataset in (self.datasets or [dataset]) and metric in (self.metrics or [metric])
        return is_here and method == self.method


class Paper(Section):
    """One paper's figures, or those of its tables that share a protocol."""

    citation: Name
    protocol: Name
    verified: bool = True
    results: dict[Name, dict[Name, dict[MetricName, _Figure]]]  # by data set, method and metric
    tolerance: Annotated[dict[MetricName, _Number], BeforeValidator(_margins)] | None = None
    table: int | None = None
    evaluation: Resampling | None = None
    test: TestName | None = None  # that its claims rest on, as they do on the next two
    alpha: float | None = Field(default=None, gt=0, lt=1)
    holm: bool | None = None
    strict: bool = False  # for a rerun of the same code, in which no figure may move
    means_over: list[Name] | None = None
    fingerprints: dict[Name, Name] = {}
    settings: dict[Name, dict[str, Any]] = {}
    matched: dict[Name, Name] = {}
    readings: dict[Name, _Grids] = {}
    claims: list[_Claim] = []
    known_gaps: list[_Gap] = []
    record: Name | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for_verdicts = self.model_fields_set & {"means_over", "claims", "known_gaps"}
        if for_verdicts and self.tolerance is None:
            raise ValueError(f"{min(for_verdicts)} is for verdicts, which need a `tolerance`.")
        if self.means_over and len(self.results) != 1:
            raise ValueError("with means_over, `results` has one entry, which names those means.")
        records = sorted(path.name for path in RECORD.iterdir())
        if self.record not in (None, *records):
            raise ValueError(f"{self.record!r} is not a bundled record.")
        known = dict.fromkeys(method for each in self.results.values() for method in each)
        named = [name for claim in self.claims for name in (claim.method, *claim.against)]
        for name in (*named, *self.readings, *(gap.method for gap in self.known_gaps)):
            if name not in known:
                raise ValueError(f"`results` has no method {name!r}. {suggest(name, known)}")
        lists = [grid.get("datasets") for grids in self.readings.values() for grid in grids]
        lists += (claim.datasets for claim in self.claims)
        for name in (name for names in lists for name in names or ()):
            if name not in self.results:
                hint = suggest(str(name), self.results)
                raise ValueError(f"`results` has no data set {name!r}. {hint}")
        return self

    @property
    def testing(self) -> Testing:
        return self.testing_beside(Testing())

    def testing_beside(self, asked: Testing) -> Testing:
        """Its claims are tested in its own way, unless the user names a test."""
        holm = asked.holm if self.holm is None else self.holm
        return Testing(asked.test or self.test, self.alpha or asked.alpha, holm)

    def figures(self) -> Iterator[tuple[str, str, str, float, float | None]]:
        """Yield the data set, method, metric, mean and deviation of each figure."""
        for dataset, methods in self.results.items():
            for method, figures in methods.items():
                for metric, (mean, *std) in figures.items():
                    yield dataset, method, metric, mean, std[0] if std else None


@dataclass(frozen=True, eq=False)
class PublishedTable:
    """A paper's figures for one data set, or its means over several."""

    paper: Paper
    name: str
    digits: int  # that the paper prints
    figures: pd.DataFrame  # a row per method and metric
    claims: pd.DataFrame

    @property
    def datasets(self) -> list[str]:
        return self.paper.means_over or [self.name]

    @property
    def methods(self) -> list[str]:
        return list(self.paper.results[self.name])

    @property
    def metrics(self) -> list[str]:
        return list(self.figures.metric.unique())

    @property
    def title(self) -> str:
        is_whole = self.paper.table is not None and len(self.paper.results) == 1
        return f"Table {self.paper.table}" if is_whole else self.name

    def is_same(self, other: "PublishedTable") -> bool:
        return (self.name, self.paper) == (other.name, other.paper)


def read_papers(sources: Sequence[str | os.PathLike[str]]) -> list[Paper]:
    """A source is a file, or the name of one that ships with insdif."""
    return [paper for source in sources for paper in _read(find_bundled(source, "published"))]


def quoted_rows(papers: list[Paper]) -> pd.DataFrame:
    """Return a row per figure. Each paper gets a number, which marks its columns."""
    rows: list[tuple[Any, ...]] = []
    for number, paper in enumerate(papers, 1):
        mark = f"[{number}]" if paper.verified else f"[{number}, unverified]"
        note = (
            f"{mark} Quoted from {paper.citation.strip().rstrip('.')}. Its protocol: "
            f"{paper.protocol.strip().rstrip('.')}. Not run here, so neither tested nor ranked."
        )
        if not paper.verified:
            note += " These figures could not be checked against the paper."
        if not (paper.means_over or paper.strict):  # those stand beside ours in their verdicts
            for dataset, method, metric, mean, std in paper.figures():
                rows.append((dataset, metric, f"{method} {mark}", mean, std, note))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"mean": float, "std": float})


def tables_of(papers: list[Paper]) -> list[PublishedTable]:
    """Return the tables that can get verdicts, which are those with a tolerance."""
    judged = (paper for paper in papers if paper.tolerance is not None)
    tables = (_table(paper, name) for paper in judged for name in paper.results)
    return [table for table in tables if len(table.figures)]


def _table(paper: Paper, name: str) -> PublishedTable:
    figures = {}
    for dataset, method, metric, mean, std in paper.figures():
        if dataset == name:
            gaps = (gap.reason for gap in paper.known_gaps if gap.covers(name, method, metric))
            figures[method, metric] = {
                "learner": method,
                "metric": metric,
                "published_mean": mean,
                "published_std": std,
                "tolerance": paper.tolerance.get(metric) if paper.tolerance else std,
                "calibrated": paper.matched.get(method),
                "known_gap": next(gaps, None),
            }
    claims = [
        (claim.method, claim.relation, metric, rival)
        for claim in paper.claims
        if name in (claim.datasets or [name])
        for metric in claim.metrics or list(paper.results[name].get(claim.method, {}))
        for rival in claim.against
        if (claim.method, metric) in figures and (rival, metric) in figures
    ]
    frame = pd.DataFrame(figures.values())
    if figures:
        frame = frame.astype({"published_std": float, "tolerance": float})
    digits = max((_decimals(mean) for *_, mean, _ in paper.figures()), default=0)
    return PublishedTable(paper, name, digits, frame, pd.DataFrame(claims, columns=_CLAIM_COLUMNS))


def _decimals(value: float) -> int:
    return min(-int(Decimal(str(value)).as_tuple().exponent), 6)


def _read(path: Path) -> list[Paper]:
    document = read_yaml(path)
    is_list = isinstance(document.value, list)
    try:
        found = TypeAdapter(list[Paper] if is_list else Paper).validate_python(document.value)
    except ValidationError as error:
        raise explain(document, error, _section) from None
    papers = found if isinstance(found, list) else [found]
    for paper in papers:
        for what, metric, value, is_deviation in _numbers_of(paper):
            # No values from 0 to 1 have a greater deviation than a 0 and a 1 do.
            most = math.sqrt(0.5) if is_deviation else 1
            if value < 0 and (is_deviation or is_built_in(metric)):
                raise InputError(f"{path}: {what} is {value:g}, but cannot be below 0.")
            if value > most and metric != "coverage" and is_built_in(metric):
                raise InputError(
                    f"{path}: {what} is {value:g}, which {metric} cannot have. Give every figure "
                    "as a share from 0 to 1, not in percent."
                )
    return papers


def _numbers_of(paper: Paper) -> Iterator[tuple[str, str, float, bool]]:
    """Yield what each number is, its metric, its value, and whether it is a deviation."""
    for dataset, method, metric, mean, std in paper.figures():
        yield f"{method}'s {metric} on {dataset}", metric, mean, False
        if std is not None:
            yield f"the deviation of {method}'s {metric} on {dataset}", metric, std, True
    for metric, margin in (paper.tolerance or {}).items():
        yield f"the tolerance of {metric}", metric, margin, True


def _section(location: Location) -> type[Section]:
    sections: dict[str, type[Section]] = {
        "claims": _Claim,
        "known_gaps": _Gap,
        "evaluation": Resampling,
    }
    return next((sections[str(key)] for key in location if key in sections), Paper)
