"""Reports for other programs to read: a frame, and JSON, at full precision."""

import json
from typing import Any

import pandas as pd

from insdif_cli.analysis.analysis import ALL
from insdif_cli.document.formats import plain_rows
from insdif_cli.report import remarks
from insdif_cli.report.judging import Judged

VERSION = 2
_PAPERS = "published_mean published_std tolerance verdict calibrated departures known_gap"
_COLUMNS = f"dataset learner metric mean std n best against test p_value outcome {_PAPERS} note"


def cells_of(part: Judged) -> pd.DataFrame:
    analysis, verdicts = part
    comparison = analysis.comparison
    cells = analysis.shown
    published = [
        each.cells.drop(columns=["mean", "std", "n"]).assign(
            dataset=ALL if each.datasets[1:] else each.datasets[0],
            learner=each.cells.learner.map(each.columns).astype(str),
        )
        for each in verdicts
        # Means over some of the data sets have no row to stand in.
        if each.columns and len(each.datasets) in (1, len(comparison.datasets))
    ]
    if published:  # a cell that several papers judge has a row for each
        cells = cells.merge(pd.concat(published), how="left", on=["dataset", "metric", "learner"])
    notes = {name: method.caveat for name, method in comparison.methods.items() if method.caveat}
    cells = cells.assign(
        comparison=comparison.name,
        recorded=comparison.is_recorded,
        dataset=cells.dataset.mask(cells.dataset == ALL),
        note=cells.learner.map(notes).astype(object).fillna(cells.note),
        n=cells.n.astype("Int64"),
    )
    if comparison.study:
        levels = {name: data.level for name, data in comparison.datasets.items()}
        cells = cells.assign(study=comparison.study, level=cells.dataset.map(levels))
    of_study = ["study", "level"] if comparison.study else []
    return cells.reindex(columns=["comparison", "recorded", *_COLUMNS.split(), *of_study])


def as_json(parts: list[Judged]) -> str:
    report = {"version": VERSION, "comparisons": list(map(_comparison, parts))}
    return json.dumps(report, indent=1, allow_nan=False) + "\n"


def _comparison(part: Judged) -> dict[str, Any]:
    analysis, verdicts = part
    comparison = analysis.comparison
    papers = [
        {
            "citation": each.table.paper.citation,
            "table": each.table.paper.table,
            "dataset": each.table.name,
            "no_verdict": each.obstacle,
            "test": each.test or None,
            "claims": plain_rows(each.claims),
        }
        for each in verdicts
    ]
    evaluations = [data.evaluation.resolved() for data in comparison.datasets.values()]
    return {
        "name": comparison.name,
        "recorded": comparison.is_recorded,
        "datasets": list(comparison.datasets),
        "evaluations": evaluations,
        "learners": list(comparison.methods),
        "against": analysis.reference,
        **vars(analysis.testing),
        "test": analysis.testing.within,
        "test_across_datasets": analysis.testing.across,
        "notes": [
            *remarks.of_records(comparison),
            *comparison.notes,
            *remarks.of_data(comparison),
            *remarks.of_stale_runs(comparison),
        ],
        "cells": plain_rows(cells_of(part).drop(columns=["comparison", "recorded"])),
        "ranks": {metric: each._asdict() for metric, each in analysis.over_levels.rankings.items()},
        "papers": papers,
    }
