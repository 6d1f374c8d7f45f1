"""A user's metric, `file.py:name`. Results and reports call it by its function's name."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from insdif_cli.arrays import Bools, dense, mask_for
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.metrics.definition import OWN, Metric, built_in_metric, is_built_in
from insdif_cli.metrics.outputs import Scores, Sets, UndefinedError
from insdif_cli.named_code import loaded

OUTPUTS = ("scores", "predictions")  # what a metric's second argument may be called
_COLUMNS = (
    "dataset split learner study level metric value tuned warnings trial diagnostics cpu record"
)
_USUAL_LABELS = 5
_PROBE_ROWS = 20


def is_own(name: str) -> bool:
    return ":" in name


def short_name(name: str) -> str:
    return name.rpartition(":")[2]


def checked_name(name: str) -> str:
    """This runs no code."""
    short = short_name(name)
    if not is_own(name):
        built_in_metric(name)
    elif not short.isidentifier():
        raise InputError(f"a metric of your own is written as file.py:function, not {name!r}.")
    elif is_built_in(short) or short in _COLUMNS.split() or short.endswith("_seconds"):
        raise InputError(f"the results already have a column {short}. Rename your function.")
    return name


def load(use: str, folder: Path = Path()) -> Metric:
    """Run the user's file, and make the metric known by its short name."""
    function, files = loaded(checked_name(use), folder)
    arguments = list(inspect.signature(function).parameters)
    if len(arguments) < 2 or arguments[1] not in OUTPUTS:
        raise InputError(
            f"{use} must take (labels, scores) or (labels, predictions), with the second argument "
            f"under that name. It takes ({', '.join(arguments)})."
        )
    sign = 1 if getattr(function, "greater_is_better", True) else -1
    measure = _Measure(use, function, files, sign, needs_scores=arguments[1] == "scores")
    measure.check_direction(_USUAL_LABELS)
    return _register(short_name(use), sign, measure.needs_scores, measure)


def files_of(metric: Metric) -> list[str]:
    return metric.compute.files if isinstance(metric.compute, _Measure) else []


def check_takes(metric: Metric, observed: Bools | None) -> None:
    """Refuse a user's metric that would count unknown labels."""
    if isinstance(metric.compute, _Measure):
        metric.compute.check_takes(observed)


def declare(name: str, sign: int, needs_scores: bool) -> None:
    """Make a stored column known, without the code that computed it."""
    _register(name, sign, needs_scores, partial(_refuse, name))


def _register(name: str, sign: int, needs_scores: bool, compute: Callable[..., Any]) -> Metric:
    OWN[name] = Metric(name, sign, needs_scores, None, __name__, compute)
    return OWN[name]


def _refuse(name: str, _: object) -> None:
    raise InputError(
        f"Not every run here has the metric {name}. To compute it from their trials, name its "
        f"file, as in --metric mine.py:{name}."
    )


@dataclass
class _Measure:
    """A user's function, which gets dense arrays of its own."""

    use: str
    function: Callable[..., Any]
    files: list[str]  # that ran as it was loaded
    sign: int
    needs_scores: bool
    _tried_widths: set[int] = field(default_factory=set)

    def __call__(self, view: Scores | Sets) -> float:
        labels = dense(view.truth).astype(int)
        if isinstance(view, Sets):
            output = dense(view.chosen).astype(int)
        elif isinstance(view.values, np.ndarray):
            output = view.values.astype(float)
        else:  # only the likeliest labels have a score
            raise UndefinedError(f"{self.use} needs a score for every label.")
        self.check_direction(labels.shape[1])
        self.check_takes(view.observed)
        return self._value(labels, output, view.observed)

    def check_takes(self, observed: Bools | None) -> None:
        if observed is not None and "observed" not in inspect.signature(self.function).parameters:
            raise InputError(
                f"Some labels are unknown, and {self.use} would count them as off. Give it an "
                "argument `observed`, which is true where a label is known."
            )

    def check_direction(self, n_labels: int) -> None:
        """Refuse a metric by which outputs that are all wrong beat perfect ones."""
        if n_labels in self._tried_widths:
            return
        self._tried_widths.add(n_labels)
        half = np.random.default_rng(0).integers(0, 2, (_PROBE_ROWS, n_labels))
        # With each row's opposite, a figure of the outputs alone is the same for both.
        labels = np.vstack([half, 1 - half])
        perfect = labels.clip(0.01, 0.99) if self.needs_scores else labels
        try:
            best = self._value(labels.copy(), perfect.copy())
            worst = self._value(labels.copy(), 1 - perfect)
        except InsdifError:  # It may need the real number of labels. Real outputs show any fault.
            return
        if self.sign * (best - worst) < 0 and not math.isclose(best, worst):
            taken, right = ("higher", False) if self.sign > 0 else ("lower", True)
            raise InputError(
                f"{self.use} is {best:.3g} for perfect outputs and {worst:.3g} for wrong ones, but "
                f"{taken} is taken to be better. Below the function, write: "
                f"{short_name(self.use)}.greater_is_better = {right}"
            )

    def _value(self, labels: Any, output: Any, observed: Bools | None = None) -> float:
        """NaN means that it has no value on these labels."""
        mask = mask_for(self.function, labels, observed)
        try:
            value = self.function(labels, output, **mask)
        except Exception as error:  # a user's code may raise anything
            problem = f"{type(error).__name__}: {error}"
            raise InsdifError(f"The metric {self.use} raised {problem}") from error
        if not isinstance(value, Real) or math.isinf(value):
            raise InsdifError(
                f"The metric {self.use} must return one finite number, not {value!r}."
            )
        if math.isnan(value):
            raise UndefinedError(f"{self.use} has no value on these labels.")
        return float(value)
