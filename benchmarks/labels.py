"""Every learner on 1,000 labels against 100."""

import math
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.measure import Row, allocated_megabytes, medians, verdict
from insdif_cli.arrays import Bools, Floats
from insdif_cli.learners.registry import LEARNERS, learner_class

_TRAIN, _TEST, _FEATURES, _SHARE, _TARGET = 300, 100, 20, 0.03, 12


def rows() -> Iterator[Row]:
    for name in LEARNERS:
        model = learner_class(name)()
        if "random_state" in model.get_params():
            model.set_params(random_state=0)
        if math.isfinite(model._most_labels):  # its work grows with their square, as it warns
            continue
        jobs = [partial(_fit_and_score, model, *_data(count)) for count in (1000, 100)]
        many, few = medians(*jobs, repeats=3)
        time, memory = many / few, np.divide(*map(allocated_megabytes, jobs))
        yield Row(
            name,
            f"{many:.3g} s against {few:.3g} s",
            f"{time:.1f}x time, {memory:.1f}x memory",
            f"at most {_TARGET}x",
            verdict(_TARGET / max(time, memory)),
        )


def _data(n_labels: int) -> tuple[Floats, Bools]:
    """Each label is on for the same share of examples, by a noisy linear rule of its own."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(_TRAIN + _TEST, _FEATURES))
    scores = features @ rng.normal(size=(_FEATURES, n_labels))
    scores += rng.normal(0, scores.std() / 2, scores.shape)
    return features, scores > np.quantile(scores, 1 - _SHARE, axis=0)


def _fit_and_score(model: Any, features: Floats, labels: Bools) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "BSVM predicts at least one label")
        model.fit(features[:_TRAIN], labels[:_TRAIN]).decision_function(features[_TRAIN:])
