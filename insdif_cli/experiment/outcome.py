"""What goes into a trial, and what comes out."""

from typing import Any, NamedTuple

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.datasets.dataset import Inputs

Outputs = tuple[Floats | None, Bools | None]  # scores and predictions


class Examples(NamedTuple):
    features: Inputs
    labels: Bools

    def split(self, test_rows: Indices) -> tuple["Examples", "Examples"]:
        parts = np.delete(np.arange(len(self.labels)), test_rows), test_rows
        train, test = (Examples(self.features[rows], self.labels[rows]) for rows in parts)
        return train, test


class Outcome(NamedTuple):
    facts: dict[str, Any]  # the columns of metrics.csv that the arrays cannot give
    test_rows: Indices
    labels: Bools | None = None  # absent from a trial of version 1
    scores: Floats | None = None
    predictions: Bools | None = None  # the method's own, before any threshold
    cuts: Floats | None = None


class Failure(NamedTuple):
    message: str
    key: str | None = None  # the parameter at fault
