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
from insdif_cli.report.summary import Summary
from insdif_cli.report.tables import RECONSTRUCTION
from insdif_cli.report.verdicts import CellVerdict, Verdicts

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
        "ranks": {
            metric: result._asdict()
            | {"ranks": dict(zip(names, result.ranks.tolist(), strict=True))}
            for metric, (names, result) in analysis.rankings.items()
        },
        "paper": verdicts
        and {
            "table": verdicts.table.number,
            "no_verdict": verdicts.obstacle,
            "claims": [
                each.claim._asdict()
                | {"found": each.found, "p_value": each.p_value, "verdict": each.verdict}
                for each in verdicts.claims
            ],
        },
    }


def _cells(analysis: Analysis) -> Iterator[dict[str, Any]]:
    verdicts, columns = analysis.verdicts, analysis.comparison.columns
    published = (
        {
            (cell.metric, verdicts.columns[cell.learner]): _beside_paper(cell, verdicts)
            for cell in verdicts.cells
            if cell.ours
        }
        if verdicts
        else {}
    )
    for summary in [analysis.overall, *analysis.per_dataset]:
        for key, row in _rows(summary):
            paper = published.get(key) if summary is analysis.overall else None
            note = RECONSTRUCTION if columns[key[1]].record.use == "cnmf" else None
            yield row | (paper or dict.fromkeys(_PAPER_COLUMNS)) | {"note": note}


def _rows(summary: Summary) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
    test = summary.testing.test + "+holm" * summary.testing.holm
    for (metric, learner), cell in summary.cells.items():
        row = {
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
        yield (metric, learner), row


def _beside_paper(cell: CellVerdict, verdicts: Verdicts) -> dict[str, Any]:
    calibrated, departures = verdicts.table.calibrated, verdicts.departures
    values = (
        *cell.published,
        cell.verdict,
        calibrated.get(cell.learner),
        departures.get(cell.learner),
        cell.known_gap,
    )
    return dict(zip(_PAPER_COLUMNS, values, strict=True))
