"""The one place where a metric is declared: `@metric` on a function of `Scores` or of `Sets`."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from numbers import Integral
from typing import Any, Literal, NamedTuple

from insdif_cli.errors import InputError, suggest
from insdif_cli.metrics.outputs import Scores, Sets, UndefinedError

DEFAULT = ("hamming_loss", "one_error", "coverage", "ranking_loss", "average_precision")
OF_THE_TOP = ("precision_at_1", "precision_at_3", "precision_at_5", "recall_at_5", "ndcg_at_5")
_STORED_K = (1, 3, 5)
_ARGS = {
    "labels": "the true labels as booleans, 0/1 or -1/+1, shape (examples, labels).",
    "scores": "higher for a likelier label, of the same shape. If sparse, an absent one is last.",
    "predictions": "the predicted sets, of the same shape and kind.",
    "k": "how many of each example's top labels count.",
}


class Edge(NamedTuple):
    """A rule for what a metric's definition does not cover. Each trial counts what it touched."""

    column: str
    rule: str
    count: Callable[[Any], Any]


class Metric(NamedTuple):
    title: str
    sign: int  # multiply a value by this, and more is better
    needs_scores: bool
    edge: Edge | None
    module: str
    compute: Callable[..., Any]

    @property
    def label(self) -> str:
        return f"{self.title} {'↑' if self.sign > 0 else '↓'}"


METRICS: dict[str, Metric] = {}  # a name that ends in _at takes k, and is used as name_K
OWN: dict[str, Metric] = {}  # the users' metrics that have been loaded, or met in a run folder


def metric(
    title: str, best: Literal["low", "high"], edge: Edge | None = None
) -> Callable[[Callable[..., Any]], Callable[..., float]]:
    """Register a metric under its function's name, and give that function the public signature."""

    def register(compute: Callable[..., Any]) -> Callable[..., float]:
        first, *others = inspect.signature(compute).parameters.values()
        view = first.annotation
        sign = 1 if best == "high" else -1
        known = Metric(title, sign, view is Scores, edge, compute.__module__, compute)
        METRICS[compute.__name__] = known
        names = "labels", "scores" if known.needs_scores else "predictions"
        given = (inspect.Parameter(name, first.kind) for name in names)
        signature = inspect.Signature([*given, *others], return_annotation=float)

        def public(*args: Any, **kwargs: Any) -> float:
            labels, output, *k = signature.bind(*args, **kwargs).args
            if k and not (isinstance(k[0], Integral) and int(k[0]) >= 1):
                raise InputError(f"k must be a whole number from 1, not {k[0]!r}.")
            return float(compute(view(labels, output), *k))

        described = "".join(f"\n    {name}: {_ARGS[name]}" for name in signature.parameters)
        public.__doc__ = f"{inspect.getdoc(compute)}\n\nArgs:{described}"
        public.__name__ = public.__qualname__ = compute.__name__
        public.__module__ = "insdif_cli.metrics"
        public.__signature__ = signature  # type: ignore[attr-defined]
        return public

    return register


def stored_metrics() -> list[str]:
    """Return the metrics that metrics.csv has."""
    sizes = {name: _STORED_K if name.endswith("_at") else () for name in (*DEFAULT, *METRICS)}
    return [each for name, ks in sizes.items() for each in [f"{name}_{k}" for k in ks] or [name]]


def metric_named(name: str) -> Metric:
    return OWN.get(name) or built_in_metric(name)


def is_built_in(name: str) -> bool:
    return re.sub(r"(?<=_at)_\d+$", "", name) in METRICS


@cache
def built_in_metric(name: str) -> Metric:
    if (with_k := re.fullmatch(r"(\w+_at)_([1-9]\d{0,8})", name)) and with_k[1] in METRICS:
        known = METRICS[with_k[1]]
        k = int(with_k[2])
        return known._replace(title=f"{known.title}@{k}", compute=partial(known.compute, k=k))
    if name not in METRICS or name.endswith("_at"):
        raise InputError(f"unknown metric {name!r}. {suggest(name, stored_metrics(), most=50)}")
    return METRICS[name]


def edge_columns(names: Iterable[str]) -> list[str]:
    return list({edge.column: 0 for name in names if (edge := metric_named(name).edge)})


def measure(
    names: Iterable[str] | Mapping[str, Metric],
    labels: Any,
    scores: Any,
    predictions: Any,
    observed: Any = None,
) -> dict[str, Any]:
    """Return each metric's value, and the count of each one's edge.

    A value is None where the output that it needs is absent, or where it is undefined.
    """
    views = {
        True: scores if isinstance(scores, Scores | None) else Scores(labels, scores, observed),
        False: None if predictions is None else Sets(labels, predictions, observed),
    }
    values: dict[str, Any] = {}
    for name in names:
        known = names[name] if isinstance(names, Mapping) else metric_named(name)
        view = views[known.needs_scores]
        if known.edge and known.edge.column not in values:
            values[known.edge.column] = view and int(known.edge.count(view))
        try:
            values[name] = view and float(known.compute(view))
        except UndefinedError:
            values[name] = None
    return values
