"""What `auto` says of itself on a text set's training part, against what its test part shows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from insdif_cli import Model, load_dataset, metrics
from insdif_cli.arrays import Bools, Floats
from insdif_cli.experiment.config.load import load_config

HEADER = (
    "Data",
    "Micro F1: estimate",
    "Test",
    "Calibration gap",
    "Gap by chance",
    "Precision at a target of 0.9",
    "Tags covered",
    "Automatic labels",
)


def rows() -> Iterator[tuple[str, ...]]:
    for entry in load_config("benchmark-text").experiment.datasets:
        data = load_dataset(entry.path or "")
        (texts, asked), (labels, truth) = (
            np.split(each, [data.n_train or 0]) for each in (data.texts, data.labels)
        )
        labels = pd.DataFrame(labels, columns=data.label_names)
        model = Model().fit(texts, labels)
        careful = Model(threshold={"precision": 0.9}).fit(texts, labels)
        assert model.validation and careful.validation
        chances, applied = model.predict_proba(asked), careful.predict(asked)
        rng = np.random.default_rng(0)
        figures: list[Any] = [
            model.validation.metrics["micro_f1"],
            metrics.micro_f1(truth, model.predict(asked)),
            _gap(truth, chances),
            np.mean([_gap(rng.random(chances.shape) < chances, chances) for _ in range(100)]),
            metrics.micro_precision(truth, applied),
        ]
        n_automatic = (careful.validation.per_label.status == "automatic").sum()
        yield (
            data.name,
            *(f"{figure:.3f}" for figure in figures),
            f"{metrics.micro_recall(truth, applied):.0%}",
            f"{n_automatic} of {truth.shape[1]}",
        )


def _gap(truth: Bools, chances: Floats) -> float:
    """Among probabilities of 0.1 or more, the mean gap to the observed share in their tenth."""
    counted = chances >= 0.1
    errors = np.bincount((10 * chances[counted]).astype(int), chances[counted] - truth[counted])
    return float(np.abs(errors).sum() / counted.sum())
