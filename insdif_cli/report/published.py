"""The paper's tables and claims, as data."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from insdif_cli.experiment.schema import Evaluation


class Figure(NamedTuple):
    mean: float
    std: float
    tolerance: float


class Claim(NamedTuple):
    learner: str
    relation: Literal["better", "worse", "level", "not_worse"]
    metric: str
    rival: str


class PaperTable(NamedTuple):
    name: str
    number: int
    evaluation: Evaluation
    fingerprints: dict[str, str]  # by data set
    figures: dict[tuple[str, str], Figure]  # by learner and metric; absent where N/A
    settings: dict[str, dict[str, Any]]  # by learner
    calibrated: dict[str, str]  # by learner
    known_gaps: dict[tuple[str, str], str]  # the reason, by learner and metric
    claims: list[Claim]


@cache
def paper_tables() -> dict[str, PaperTable]:
    paper = yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())
    return {name: _table(name, paper) for name in paper["tables"]}


def _table(name: str, paper: dict[str, Any]) -> PaperTable:
    table, metrics, figures = paper["tables"][name], paper["metrics"], {}
    for learner, row in table["rows"].items():
        for place, (metric, cell) in enumerate(zip(metrics, row, strict=True)):
            if cell:
                tolerance = cell[1] if table["tolerance"] == "std" else table["tolerance"][place]
                figures[learner, metric] = Figure(cell[0], cell[1], tolerance)
    claims = [
        Claim(claim["learner"], claim["is"], metric, rival)
        for claim in paper["claims"][name]
        for metric in (metrics if claim["metrics"] == "all" else claim["metrics"])
        for rival in claim["against"]
        if (claim["learner"], metric) in figures and (rival, metric) in figures
    ]
    own = table.get("settings", {})
    settings = {
        learner: usual | own.get(learner, {}) for learner, usual in paper["settings"].items()
    }
    gaps = {
        (gap["learner"], metric): gap["reason"]
        for gap in paper["known_gaps"]
        if gap["table"] == name
        for metric in gap["metrics"]
    }
    evaluation = Evaluation(**table["evaluation"])
    return PaperTable(
        name,
        table["number"],
        evaluation,
        table["data"],
        figures,
        settings,
        paper["calibrated"],
        gaps,
        claims,
    )
