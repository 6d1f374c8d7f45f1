"""Comparisons whose every figure is written out, so that the right sentence is known."""

from pathlib import Path

import numpy as np
import pandas as pd

from insdif_cli.experiment.config.schema import Resampling
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.manifest import DatasetFacts, Manifest, ResolvedConfig
from insdif_cli.experiment.storage.run import read_run, write_description, write_results

FOLDS = 5
# Added to a method's level on each fold. Two methods differ significantly if their levels are .05
# apart, and not if they are .001 apart.
WOBBLE = np.array([0.004, -0.002, 0.0, 0.003, -0.005])


def run_of(levels, metrics=("average_precision",), roles=None, folder="by-hand", **report):
    """`levels` has each method's mean on each data set, or by metric such a list."""
    first = next(iter(levels.values()))
    count = len(first[metrics[0]] if isinstance(first, dict) else first)
    datasets = [_facts(name) for name in "abcdefghijkl"[:count]]
    roles = {next(iter(levels)): "ours"} | (roles or {})
    methods = [Method(name=n, entry=n, use="br", role=roles.get(n)) for n in levels]
    manifest = Manifest(
        config=ResolvedConfig(name="hand", seed=0, datasets=[], metrics=metrics, report=report),
        datasets=datasets,
        learners=methods,
        versions={"insdif": "1.0", "python": "3.11"},
        cpu="An abacus",
        inputs="",
    )
    rows = {}
    for number, (name, own) in enumerate(levels.items()):
        for at, data in enumerate(datasets):
            for split, wobble in enumerate(np.roll(WOBBLE, number)):
                row = {m: (own[m] if isinstance(own, dict) else own)[at] + wobble for m in metrics}
                rows[data.name, split, name] = row | {"n_train": 80, "n_test": 20, "n_unranked": 0}
    splits = {data.name: [f"{20 * k}-{20 * k + 19}" for k in range(FOLDS)] for data in datasets}
    Path(folder).mkdir()
    write_description(Path(folder), manifest, splits)
    write_results(Path(folder), manifest, rows)
    return read_run(Path(folder))


def _facts(name):
    return DatasetFacts(
        name=name,
        examples=100,
        features=8,
        labels=4,
        cardinality=1.5,
        sparse=False,
        hash=name,
        fingerprint=name,
        notes=[],
        evaluation=Resampling(folds=FOLDS),
        n_splits=FOLDS,
    )


def evidence_frames(outcomes, values, published=0.5, tolerance=0.01):
    """Each of `outcomes` and `values` is by a run's name: a seed's number, or a reading's word."""

    def kind(run):
        return "reading" if isinstance(run, str) else "seed" if run else "headline"

    cell = {"dataset": "a", "method": "mine", "metric": "micro_f1"}
    claim = cell | {"against": "br", "relation": "better"}
    cell |= {"published": published, "tolerance": tolerance}
    return (
        pd.DataFrame(
            cell | {"value": v, "run": str(r), "kind": kind(r)} for r, v in values.items()
        ),
        pd.DataFrame(
            claim | {"outcome": v, "run": str(r), "kind": kind(r)} for r, v in outcomes.items()
        ),
    )
