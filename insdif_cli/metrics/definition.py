"""The one place where a metric is declared: `@metric` on a function of `Scores` or of `Sets`."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from insdif_cli.errors import InputError, suggest
from insdif_cli.metrics.outputs import Scores, Sets, UndefinedError

DEFAULT = ("hamming_loss", "one_error", "coverage", "ranking_loss", "average_precision")
_ARGS = """

Args:
    labels: the true labels as booleans, 0/1 or -1/+1, shape (examples, labels).
    {}: {}, of the same shape.
"""


class Metric(NamedTuple):
    title: str
    sign: int  # multiply a value by this, and more is better
    needs_scores: bool
    compute: Callable[..., Any]

    @property
    def module(self) -> str:
        return self.compute.__module__

    @property
    def label(self) -> str:
        return f"{self.title} {'↑' if self.sign > 0 else '↓'}"


METRICS: dict[str, Metric] = {}


def metric(
    title: str, best: Literal["low", "high"]
) -> Callable[[Callable[..., Any]], Callable[..., float]]:
    """Register a metric under its function's name, and give that function the public signature."""

    def register(compute: Callable[..., Any]) -> Callable[..., float]:
        view = next(iter(inspect.signature(compute).parameters.values())).annotation
        needs_scores = view is Scores
        METRICS[compute.__name__] = Metric(
            title, 1 if best == "high" else -1, needs_scores, compute
        )

        def of_scores(labels: Any, scores: Any) -> float:
            return float(compute(Scores(labels, scores)))

        def of_sets(labels: Any, predictions: Any) -> float:
            return float(compute(Sets(labels, predictions)))

        public: Any = of_scores if needs_scores else of_sets
        second = ("scores", "higher for likelier") if needs_scores else ("predictions", "the sets")
        public.__doc__ = (inspect.getdoc(compute) or "") + _ARGS.format(*second)
        public.__name__ = public.__qualname__ = compute.__name__
        public.__module__ = "insdif_cli.metrics"
        return public

    return register


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise InputError(f"unknown metric {name!r}. {suggest(name, METRICS)}")
    return METRICS[name]


def measure(names: Iterable[str], labels: Any, scores: Any, predictions: Any) -> dict[str, Any]:
    """Each metric's value. None where its output is absent, or where it is undefined."""
    views = {
        True: None if scores is None else Scores(labels, scores),
        False: None if predictions is None else Sets(labels, predictions),
    }
    values: dict[str, Any] = {}
    for name in names:
        known = metric_named(name)
        try:
            values[name] = (view := views[known.needs_scores]) and float(known.compute(view))
        except UndefinedError:
            values[name] = None
    return values
