"""Reports for other programs to read: CSV and JSON, at full precision."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import compress
from typing import Any

from insdif_cli.arrays import Bools, Floats
from insdif_cli.files import escape_formula
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.summary import Ranking, Summary
from insdif_cli.report.tables import RECONSTRUCTION
from insdif_cli.report.verdicts import Verdicts

VERSION = 1
_PAPER_COLUMNS = (
    "published_mean",
    "published_std",
    "tolerance",
    "verdict",
    "calibrated",
    "departures",
    "known_gap",
)
_COLUMNS = (
    *("comparison", "recorded", "dataset", "learner", "metric", "mean", "std", "n", "best"),
    *("against", "test", "p_value", "outcome", *_PAPER_COLUMNS, "note"),
)


def as_csv(analyses: list[Analysis]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for analysis in analyses:
        source = {
            "comparison": analysis.comparison.name,
            "recorded": analysis.comparison.is_recorded,
        }
        for row in _cells(analysis):
            cells = (source | row).items()
            writer.writerow({k: escape_formula(v) if isinstance(v, str) else v for k, v in cells})
    return text.getvalue()


def as_json(analyses: list[Analysis]) -> str:
    report = {"version": VERSION, "comparisons": list(map(_comparison, analyses))}
    return json.dumps(report, indent=1, allow_nan=False) + "\n"


def predictions_as_csv(label_names: list[str], scores: Floats, chosen: Bools) -> str:
    """A row per example: the names of the chosen labels, joined by ";", then every score."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["predicted_labels", *map(escape_formula, label_names)])
    names = [name.replace("\\", "\\\\").replace(";", "\\;") for name in label_names]
    for row, is_chosen in zip(scores.tolist(), chosen.tolist(), strict=True):
        writer.writerow([escape_formula(";".join(compress(names, is_chosen))), *row])
    return text.getvalue()


def _comparison(analysis: Analysis) -> dict[str, Any]:
    comparison, verdicts = analysis.comparison, analysis.verdicts
    return {
        "name": comparison.name,
        "recorded": comparison.is_recorded,
        "datasets": [data.name for data in comparison.datasets],
        "evaluation": comparison.evaluation.resolved(),
        "learners": list(comparison.columns),
        "against": analysis.reference,
        **vars(analysis.testing),
        "notes": comparison.notes,
        "cells": list(_cells(analysis)),
        "ranks": {metric: _ranking(each) for metric, each in analysis.rankings.items()},
        "paper": _paper(verdicts) if verdicts else None,
    }


def _ranking(ranking: Ranking) -> dict[str, Any]:
    ranks = dict(zip(ranking.learners, ranking.result.ranks.tolist(), strict=True))
    return ranking.result._asdict() | {"ranks": ranks}


def _paper(verdicts: Verdicts) -> dict[str, Any]:
    claims = [
        {**claim._asdict(), "found": found, "p_value": p_value, "verdict": verdict}
        for claim, found, p_value, verdict in verdicts.claims
    ]
    return {"table": verdicts.table.number, "no_verdict": verdicts.obstacle, "claims": claims}


def _cells(analysis: Analysis) -> Iterator[dict[str, Any]]:
    published = _beside_paper(analysis.verdicts) if analysis.verdicts else {}
    for summary in [analysis.overall, *analysis.per_dataset]:
        for row in _rows(summary):
            key = row["metric"], row["learner"]
            use = analysis.comparison.columns[row["learner"]].record.use
            paper = published.get(key) if summary is analysis.overall else None
            note = RECONSTRUCTION if use == "cnmf" else None
            yield row | (paper or dict.fromkeys(_PAPER_COLUMNS)) | {"note": note}


def _rows(summary: Summary) -> Iterator[dict[str, Any]]:
    test = summary.testing.test + "+holm" * summary.testing.holm
    for (metric, learner), cell in summary.cells.items():
        yield {
            "dataset": summary.dataset,
            "learner": learner,
            "metric": metric,
            "mean": cell.mean,
            "std": cell.std,
            "n": summary.n_pairs,
            "best": cell.is_best,
            "against": summary.reference,
            "test": test,
            "p_value": cell.p_value,
            "outcome": cell.outcome,
        }


def _beside_paper(verdicts: Verdicts) -> dict[tuple[str, str], dict[str, Any]]:
    """The published figure and the verdict, by metric and column."""
    rows = {}
    for learner, metric, figure, ours, verdict, gap in verdicts.cells:
        if ours:
            flags = verdicts.table.calibrated.get(learner), verdicts.departures.get(learner), gap
            values = zip(_PAPER_COLUMNS, (*figure, verdict, *flags), strict=True)
            rows[metric, verdicts.columns[learner]] = dict(values)
    return rows
