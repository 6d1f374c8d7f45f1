"""What a model met while it predicted a file, for the warnings at the end."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import joblib
import numpy as np

from insdif_cli.datasets.columns import Inputs
from insdif_cli.errors import counted
from insdif_cli.model import embeddings
from insdif_cli.model.features.categories import unseen_note
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.ranges import Ranges

_LEAST_ROWS = 20  # to judge how many labels a model predicts


class Tally:
    def __init__(
        self,
        features: Features,
        ranges: Ranges | None,
        cardinality: float | None,
        has_threshold: bool,
    ) -> None:
        """`ranges` and `cardinality` are of the training rows. Older model files lack them."""
        self._features = features
        self._ranges = ranges
        self._out_of_range: Any = 0
        self._cardinality = cardinality
        self._has_threshold = has_threshold
        self._unseen = Counter[str]()
        self._counts = Counter[str]()

    def add_columns(self, inputs: Inputs) -> None:
        categories = self._features.categories
        self._counts["rows"] += inputs.values.shape[0]
        self._unseen.update(categories.count_unseen(inputs))
        if self._ranges:
            self._out_of_range += self._ranges.counts_in(categories, inputs)

    def add_inputs(self, inputs: Inputs) -> None:
        self.add_columns(inputs)
        if encoder := self._features.encoder:
            embedded = embeddings.embed(encoder.source, inputs.texts, joblib.cpu_count())
            self._counts["truncated"] += embedded.n_truncated

    def add(self, features: Any, chosen: Any) -> None:
        self._counts["unknown"] += self._features.count_unknown_texts(features)
        if chosen is not None:
            sizes = np.ravel(chosen.sum(axis=1))
            self._counts["decided"] += len(sizes)
            self._counts["labels"] += int(sizes.sum())
            self._counts["untagged"] += int((sizes == 0).sum())

    def warnings(self) -> Iterator[str]:
        counts = self._counts
        if self._unseen:
            yield unseen_note(self._unseen)
        if self._ranges and counts["rows"]:
            categories = self._features.categories
            yield from self._ranges.warnings(categories, self._out_of_range, counts["rows"])
        if counts["unknown"]:
            texts = f"{counts['unknown']:,} of {counted(counts['rows'], 'text')}"
            yield f"{texts} with no term that the model knows."
        if counts["truncated"]:
            yield embeddings.truncation_note(counts["truncated"], counts["rows"])
        if self._cardinality and counts["decided"] >= _LEAST_ROWS:
            yield from self._too_few_labels(counts["labels"] / counts["decided"], self._cardinality)

    def _too_few_labels(self, predicted: float, usual: float) -> Iterator[str]:
        if predicted >= usual / 2:
            return
        untagged = counted(self._counts["untagged"], "row")
        advice = "" if self._has_threshold else " Train it with --threshold micro_f1, or as auto."
        yield (
            f"the model predicts {predicted:.2f} labels a row, where its training rows had "
            f"{usual:.2f}, and gives {untagged} none.{advice}"
        )
