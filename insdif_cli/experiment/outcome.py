"""What comes out of a trial."""

from typing import Any, NamedTuple

from insdif_cli.arrays import Floats, Indices


class Outcome(NamedTuple):
    facts: dict[str, Any]  # the columns of metrics.csv that the arrays cannot give
    test_rows: Indices
    labels: Any = None  # absent from a trial of version 1. These three are CSR if the scores are.
    scores: Any = None
    predictions: Any = None  # the learner's own, before any threshold
    thresholds_by_rule: Floats | None = None
    history: dict[str, Floats] | None = None  # the method's curves, such as its objective
    skipped_rows: Indices | None = None  # places among the test rows, which get no label
    unforced_rows: Indices | None = None  # and those on which none is forced
    min_labels_by_rule: Floats | None = None
    lone_labels: Indices | None = None  # that auto applies only alone
    observed: Any = None  # which of `labels` are known, if not all are


class Failure(NamedTuple):
    message: str
    key: str | None = None  # the parameter at fault
