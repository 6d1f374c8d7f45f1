"""The paper's tables and claims, as data."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from insdif_cli.experiment.config.schema import Resampling


class PaperTable(NamedTuple):
    name: str
    number: int
    metrics: list[str]
    evaluation: Resampling
    fingerprints: dict[str, str]  # by data set
    settings: dict[str, dict[str, Any]]  # by learner
    figures: pd.DataFrame  # a row per learner and metric, unless the paper has N/A
    claims: pd.DataFrame  # learner, relation, metric, rival


@cache
def paper_tables() -> dict[str, PaperTable]:
    return {name: _table(name, _paper()) for name in _paper()["tables"]}


def citation() -> str:
    return _paper()["citation"]


@cache
def _paper() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())


def _table(name: str, paper: dict[str, Any]) -> PaperTable:
    table, metrics = paper["tables"][name], paper["metrics"]
    own_gaps = [gap for gap in paper["known_gaps"] if gap["table"] == name]
    gaps = {(gap["learner"], each): gap["reason"] for gap in own_gaps for each in gap["metrics"]}
    figures = {
        (learner, metric): {
            "learner": learner,
            "metric": metric,
            "published_mean": cell[0],
            "published_std": cell[1],
            "tolerance": cell[1] if table["tolerance"] == "std" else table["tolerance"][place],
            "calibrated": paper["matched_to_the_paper"].get(learner),
            "known_gap": gaps.get((learner, metric)),
        }
        for learner, row in table["rows"].items()
        for place, (metric, cell) in enumerate(zip(metrics, row, strict=True))
        if cell
    }
    claims = [
        {"learner": claim["learner"], "relation": claim["is"], "metric": metric, "rival": rival}
        for claim in paper["claims"][name]
        for metric in (metrics if claim["metrics"] == "all" else claim["metrics"])
        for rival in claim["against"]
        if (claim["learner"], metric) in figures and (rival, metric) in figures
    ]
    head = name, table["number"], metrics, Resampling(**table["evaluation"]), table["data"]
    return PaperTable(
        *head, paper["settings"], pd.DataFrame(figures.values()), pd.DataFrame(claims)
    )
