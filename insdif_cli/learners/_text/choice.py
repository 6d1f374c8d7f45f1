"""Choosing text_ridge's penalty and the weights of its blocks, by leave-one-out error."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.learners._geometry import linear_algebra
from insdif_cli.learners._text import exponential
from insdif_cli.learners._text.blocks import Blocks, category_of
from insdif_cli.learners._text.products import InnerProducts
from insdif_cli.learners._text.solvers import centred, factor_of, held_out_residuals
from insdif_cli.metrics.outputs import Scores

_WEIGHTS = (0.0, 0.03, 0.1, 0.3, 1.0)
_EXPONENTIAL_EMBEDDING_WEIGHTS = (0.0, 0.1, 0.25, 0.5)
_CROSSINGS = (0.5, 0.9)
_MOST_CROSSED_VALUES = 20
_MOST_COLUMNS = 20  # that get a weight of their own. More share one.
_PASSES = 2


class Setting(NamedTuple):
    alpha: float
    column_weights: tuple[float, ...]
    embedding_weight: float = 0.0
    crossed: int = 0  # the column whose values have weights of their own
    crossing: float = 0.0  # the share of the kernel that is only among rows of one value


def crossable(table: sparse.csr_matrix, features_of: Sequence[Indices]) -> list[int]:
    """Return the columns that give each row at most one of a few values."""
    found = []
    for column, features in enumerate(features_of):
        block = table[:, features]
        is_category = (block.data == 1).all() and block.getnnz(axis=1).max() == 1
        if is_category and 1 < np.count_nonzero(block.getnnz(axis=0)) <= _MOST_CROSSED_VALUES:
            found.append(column)
    return found


class Choice:
    """A sample of the training rows, on which settings are compared."""

    def __init__(
        self,
        sample: Blocks,
        features_of: Sequence[Indices],
        labels: Bools,
        groups: Indices,
        is_linear: bool,
        observed: Bools | None,
    ) -> None:
        """`features_of` has the table's features for each of its columns."""
        self._sample = sample
        self._features_of = features_of
        self._labels = labels
        self._groups = groups
        self._observed = observed
        self._targets = centred(labels, observed)[1]
        self._is_linear = is_linear
        terms = _gram(sample.terms)
        embedding = sample.embedding @ sample.embedding.T
        self._terms = terms + 1 if is_linear else exponential.of_terms(terms)
        self._embedding = embedding if is_linear else exponential.of_embedding(embedding)
        if len(features_of) > _MOST_COLUMNS:
            self._columns = [_gram(sample.table) / len(features_of)]
        else:
            self._columns = [_gram(sample.table[:, features]) for features in features_of]
        self._errors: dict[Setting, float] = {}

    def best(self, alphas: Sequence[float], categories: list[int]) -> Setting:
        """Improve on each weight in turn, and then try crossing all with one of the categories."""
        best = self._with_alpha(Setting(alphas[0], (0.0,) * len(self._columns)), alphas)
        for _ in range(_PASSES):
            for column in range(len(self._columns)):
                best = self._with_column_weight(best, column)
            if self._sample.embedding.size:
                best = self._with_embedding_weight(best)
            best = self._with_alpha(best, alphas)
        crossings = [
            best._replace(crossed=column, crossing=share)
            for column in categories
            for share in _CROSSINGS
        ]
        best = self._with_alpha(self._least([best, *crossings]), alphas)
        if (count := len(self._features_of)) > _MOST_COLUMNS:
            return best._replace(column_weights=(best.column_weights[0] / count,) * count)
        return best

    def weights_of(self, evidence: list[Floats], setting: Setting) -> Floats:
        """Return the weights of some evidence that all labels share, or zeros if it does not help.

        Held-out errors are linear in the targets, so this is non-negative least squares.
        """
        targets = [self._targets, *(centred(each, self._observed)[1] for each in evidence)]
        errors, *of_evidence = np.hsplit(self._residuals(setting, np.hstack(targets)), len(targets))
        design = np.column_stack([each.ravel() for each in of_evidence])
        triangle: Any = np.linalg.qr(np.column_stack([design, errors.ravel()]), "r")
        weights, _ = optimize.nnls(triangle[:, :-1], triangle[:, -1])
        left = errors - (design @ weights).reshape(errors.shape)
        return weights if self._f1_with(left) > self._f1_with(errors) else 0 * weights

    def _with_alpha(self, setting: Setting, alphas: Sequence[float]) -> Setting:
        return self._least(setting._replace(alpha=alpha) for alpha in alphas)

    def _with_column_weight(self, setting: Setting, column: int) -> Setting:
        before = setting.column_weights[:column]
        after = setting.column_weights[column + 1 :]
        return self._least(setting._replace(column_weights=(*before, w, *after)) for w in _WEIGHTS)

    def _with_embedding_weight(self, setting: Setting) -> Setting:
        weights = _WEIGHTS if self._is_linear else _EXPONENTIAL_EMBEDDING_WEIGHTS
        weighted = self._least(setting._replace(embedding_weight=weight) for weight in weights)
        # A smooth kernel can lower the squared error and yet blur the decisions.
        return max(setting._replace(embedding_weight=0.0), weighted, key=self._best_f1)

    def _least(self, candidates: Iterable[Setting]) -> Setting:
        settings = list(candidates)
        if len(settings) == 1:
            return settings[0]
        for setting in settings:
            if setting not in self._errors:
                self._errors[setting] = np.square(self._residuals(setting)).sum()
        return min(settings, key=self._errors.__getitem__)

    def _best_f1(self, setting: Setting) -> float:
        return self._f1_with(self._residuals(setting))

    def _f1_with(self, errors: Floats) -> float:
        ranks = Scores(self._labels, self._labels - errors, self._observed).pooled
        return float(np.max(2 * ranks.true_rank / (ranks.rank + len(ranks.rank)), initial=0))

    def _residuals(self, setting: Setting, targets: Floats | None = None) -> Floats:
        """An unknown label stands at its mean in the fit, and has no error."""
        kernel = self._terms + setting.embedding_weight * self._embedding
        for weight, column in zip(setting.column_weights, self._columns, strict=True):
            if weight:
                kernel += weight * column
        if setting.crossing:
            values = category_of(self._sample.table[:, self._features_of[setting.crossed]])
            kernel *= 1 - setting.crossing * ((values[:, None] != values) | (values < 0))
        factor = factor_of(kernel.T, setting.alpha)
        dual = linear_algebra.solve(factor, self._targets if targets is None else targets)
        errors = held_out_residuals(factor, dual, self._groups)
        if self._observed is None:
            return errors
        return errors * np.tile(self._observed, errors.shape[1] // self._observed.shape[1])


def _gram(rows: sparse.csr_matrix) -> Any:
    return InnerProducts(rows.T.tocsr(), rows.shape[0]).of(rows)
