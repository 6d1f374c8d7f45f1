"""All that a fit gives, and the way from inputs to scores and label sets."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from insdif_cli.arrays import Floats, Indices, Outputs, row_blocks, stored_values
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Schema
from insdif_cli.errors import InsdifError
from insdif_cli.learners.base import scores_and_predictions
from insdif_cli.model.bounds import Bounds
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.decision import decide
from insdif_cli.model.evaluation import Evaluation
from insdif_cli.model.external import External
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.label_names import LabelNames
from insdif_cli.model.ranges import Ranges
from insdif_cli.model.settings import MethodSettings, Params
from insdif_cli.model.tally import Tally

_SPARSE_ROWS = 4096  # that are scored at a time, where the labels cost nothing


@dataclass(frozen=True, eq=False)
class Fitted:
    method: MethodSettings  # as the user gave it, so it may be auto
    seed: int
    features: Features
    learner: Any
    best_params: Params = field(default_factory=dict)
    picked: str | None = None  # by auto
    frequencies: Floats | None = None  # of the training labels. Older model files lack them.
    names: LabelNames | None = None  # where auto found that they help
    calibration: Calibration | None = None
    thresholds: Floats | None = None
    min_labels_by_rule: Floats | None = None  # as auto chose
    lone_labels: Indices | None = None  # that auto applies only alone
    skips_empty_texts: bool = False  # whether such a row gets no label
    keeps_copies_together: bool = True
    estimate: Evaluation | None = None
    # What it takes to read other rows, and to know the training rows again. A trial has none.
    schema: Schema = Schema(0)
    label_names: list[str] = field(default_factory=list)
    training_keys: Any = None
    copy_keys: Any = None  # of the training rows whose like would be a copy. Older files lack them.
    ranges: Ranges | None = None
    umask: int = 0  # the permission bits that nothing made from it may have
    # What a fit reports, and a model file does not hold:
    no_estimate: str = ""  # why, if one was asked for
    on_test_part: Evaluation | None = None  # of the source, where it has one
    n_with_a_copy: int = 0  # of the training rows, if any were held out
    n_disagreeing: int = 0  # of those, the rows whose copies do not all have their tags
    thresholds_by_rule: Floats | None = None
    fit_seconds: float = 0.0
    threshold_seconds: float = 0.0

    def outputs(self, inputs: Inputs) -> Outputs:
        """Return the scores, and the learner's own label sets."""
        return self.outputs_of(self.features.transform(inputs), inputs.texts)

    def decided(self, inputs: Inputs) -> Outputs:
        """Return the scores, and the labels that the model applies."""
        return self.decide(self.outputs(inputs), inputs)

    def decide(self, outputs: Outputs, inputs: Inputs) -> Outputs:
        return decide(outputs, self.thresholds, self.skipped_rows(inputs), self.bounds_for(inputs))

    def bounds_for(self, inputs: Inputs) -> Bounds:
        return self.method.bounds(self.min_labels_by_rule, empty_texts_in(inputs), self.lone_labels)

    def outputs_of(self, features: Any, texts: Any) -> Outputs:
        if isinstance(self.learner, External):
            scores, chosen = self.learner.outputs(features)
        else:
            scores, chosen = scores_and_predictions(self.learner, features)
        if scores is None:
            return None, chosen
        if self.names:
            scores = self.names.added_to(scores, texts, features)
        if not np.isfinite(stored_values(scores)).all():
            raise InsdifError("The scores are not finite: the features' values are too large.")
        if self.calibration:
            scores = self.calibration.transform(scores)
        return scores, chosen

    def skipped_rows(self, inputs: Inputs) -> Indices | None:
        """Return the rows that get no label, if there are any."""
        return empty_texts_in(inputs) if self.skips_empty_texts else None

    def new_tally(self) -> Tally:
        # A model that was asked for a precision is meant to predict few labels.
        frequencies = None if self.method.precision else self.frequencies
        cardinality = None if frequencies is None else float(frequencies.sum())
        return Tally(self.features, self.ranges, cardinality, self.thresholds is not None)

    def in_blocks(self, inputs: Inputs, tally: Tally) -> Iterator[tuple[slice, Any, Any]]:
        """Yield rows with their scores and their chosen labels, to bound memory."""
        count = inputs.values.shape[0]
        tally.add_inputs(inputs)
        blocks = row_blocks(count, max(len(self.label_names), 64))
        if getattr(self.learner, "_transductive", False):
            blocks = iter([slice(0, count)])
        elif getattr(self.learner, "_is_sparse", False):
            blocks = row_blocks(count, 1, _SPARSE_ROWS)
        for rows in blocks:
            block = inputs[rows]
            features = self.features.transform(block)
            outputs = self.outputs_of(features, block.texts)
            scores, chosen = self.decide(outputs, block)
            tally.add(features, chosen)
            yield rows, scores, chosen


def empty_texts_in(inputs: Inputs) -> Indices | None:
    texts = () if inputs.texts is None else inputs.texts
    rows = [row for row, text in enumerate(texts) if not text]
    return np.array(rows) if rows else None
