from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Indices, Matrix, Split, row_blocks, unit_rows
from insdif_cli.errors import InputError
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.out_of_fold import cross_val_predict, shuffled_folds
from insdif_cli.learners._core.validation import Count, Positive, Positives, Seed
from insdif_cli.learners._geometry import linear_algebra
from insdif_cli.learners._text.blocks import Blocks, expanded, graded_columns
from insdif_cli.learners._text.products import InnerProducts
from insdif_cli.learners._text.solvers import held_out_residuals, linear_ridge
from insdif_cli.learners.base import Classifier, OofScores, size_of
from insdif_cli.metrics.outputs import Scores

_SAMPLE = 1500  # rows, on which the penalty and the weights are chosen
_FOLDS = 3
_TABLE_WEIGHTS = (0.003, 0.03, 0.3)
_EMBEDDING_WEIGHTS = (0.1, 0.25, 0.5)


class _Setting(NamedTuple):
    alpha: float
    table_weight: float = 0
    embedding_weight: float = 0


@dataclass(eq=False, repr=False)
class TextRidge(Classifier):
    """Kernel ridge regression for rows of TF-IDF, with the kernel exp(cosine - 1).

    In a `Model`, any other columns and any embedding add kernels of their own. Their weights, zero
    included, are chosen with the penalty, by the leave-one-out error on 1,500 examples. Labels
    that score above 1/2 are predicted.

    Args:
        alphas: the penalties to choose from.
        max_exact: above this many examples the kernel is linear, and is solved in linear time.
        linear_alpha: the penalty of the linear kernel.
        random_state: the seed; a run passes its own.

    Attributes:
        alpha_: the penalty chosen.
        table_weight_, embedding_weight_: the weights chosen for those kernels.
    """

    alphas: Positives = (0.03, 0.1, 0.3, 1.0)
    _: KW_ONLY
    max_exact: Count = 16_000
    linear_alpha: Positive = 3.0
    random_state: Seed = None

    _title = "Text ridge"
    _description = "is kernel ridge regression, with its penalty chosen by leave-one-out error"
    _depends_on_origin = True
    _takes = ("widths", "groups")
    _form = staticmethod(sparse.csr_matrix)

    def _fit(
        self, features: Matrix, labels: Bools, widths: Any = (0, 0), groups: Indices | None = None
    ) -> OofScores:
        """`widths` are those of the table before the terms, and of the embedding after them."""
        count = len(labels)
        size = size_of(features, labels)
        way_out = "Lower `max_exact`." if count <= self.max_exact else "Use fewer labels."
        require_memory(self._memory(size), f"Ridge on {count:,} texts", way_out)
        groups = np.arange(count) if groups is None else groups
        rng = check_random_state(self.random_state)
        self.is_linear_ = count > self.max_exact
        self.is_single_ = count > _SAMPLE  # precision, which halves the time and the memory
        self.widths_ = np.array(widths)
        self.graded_, self.quantiles_ = graded_columns(features[:, : widths[0]])
        self.intercept_ = labels.mean(axis=0)
        blocks = self._blocks(features)
        sample = np.sort(rng.permutation(count)[:_SAMPLE])
        self._choose(blocks.rows(sample), labels[sample], groups[sample])
        if self.is_linear_:
            splits = shuffled_folds(groups, _FOLDS, rng)
            return self._fit_linear(self._side_by_side(blocks), labels, splits)
        return self._fit_exact(blocks, labels, groups)

    def _choose(self, sample: Blocks, labels: Bools, groups: Indices) -> None:
        """Improve on the penalty and each weight in turn."""
        targets = labels - labels.mean(axis=0)
        terms, table = (
            InnerProducts(b.T.tocsr(), len(labels)).of(b)
            for b in map(sparse.csr_matrix, sample[:2])
        )
        embedding = sample.embedding @ sample.embedding.T
        if not self.is_linear_:
            terms = _of_terms(terms)
            embedding = _of_embedding(embedding)

        @cache
        def residuals(setting: _Setting) -> Floats:
            alpha, table_weight, embedding_weight = setting
            kernel = terms + table_weight * table + embedding_weight * embedding
            factor = _factor(kernel.T, alpha)
            return held_out_residuals(factor, linear_algebra.solve(factor, targets), groups)

        def with_least_error(setting: _Setting, name: str, values: Any) -> _Setting:
            settings = [setting._replace(**{name: value}) for value in values]
            if len(settings) == 1:
                return settings[0]
            return min(settings, key=lambda each: np.square(residuals(each)).sum())

        def with_weight(unweighted: _Setting, name: str, weights: Any) -> _Setting:
            weighted = with_least_error(unweighted, name, (0, *weights))
            if weighted == unweighted:
                return unweighted
            # A smooth kernel can lower the squared error and yet blur the decisions.
            pair = unweighted, weighted
            return max(pair, key=lambda each: _best_f1(labels, labels - residuals(each)))

        alphas = (self.linear_alpha,) if self.is_linear_ else self.alphas
        best = with_least_error(_Setting(alphas[0]), "alpha", alphas)
        if table.any():
            best = with_weight(best, "table_weight", _TABLE_WEIGHTS)
        if sample.embedding.size:
            best = with_weight(best, "embedding_weight", _EMBEDDING_WEIGHTS)
        best = with_least_error(best, "alpha", alphas)
        self.alpha_, self.table_weight_, self.embedding_weight_ = map(float, best)

    def _fit_exact(self, blocks: Blocks, labels: Bools, groups: Indices) -> OofScores:
        count = len(labels)
        self.terms_ = blocks.terms.T.tocsr()
        self.table_ = sparse.csr_matrix(blocks.table.T)
        self.embedding_ = blocks.embedding
        kernel = np.zeros((count, count), blocks.terms.dtype, order="F")
        kernel_of = self._kernel(count)

        def fill(rows: slice) -> None:
            kernel[rows.start :, rows] = kernel_of(blocks.rows(rows), rows.start).T

        threads.for_each(fill, row_blocks(count, 1, 512))
        factor = _factor(kernel, self.alpha_)
        dual = linear_algebra.solve(factor, labels - self.intercept_)
        self.dual_coef_ = dual.astype(factor.dtype, order="C")
        return lambda: labels - held_out_residuals(factor, dual, groups)

    def _fit_linear(self, rows: Matrix, labels: Bools, splits: list[Split]) -> OofScores:
        self.coef_ = linear_ridge(rows, labels, self.intercept_, self.alpha_)

        def fit_and_score(split: Split) -> Floats:
            mean = labels[split.train].mean(axis=0) if len(split.train) else self.intercept_
            weights = linear_ridge(rows[split.train], labels[split.train], mean, self.alpha_)
            return rows[split.test] @ weights + mean

        return lambda: cross_val_predict(fit_and_score, splits)[1]

    def _scores(self, features: Matrix) -> Floats:
        blocks = self._blocks(features)
        if self.is_linear_:
            return self._side_by_side(blocks) @ self.coef_ + self.intercept_
        count = features.shape[0]
        kernel_of = self._kernel(count)

        def of_rows(rows: slice) -> Floats:
            is_whole = rows.stop - rows.start == count  # slicing is slow beside a single text
            return kernel_of(blocks if is_whole else blocks.rows(rows), 0) @ self.dual_coef_

        return np.vstack(list(threads.mapped(of_rows, row_blocks(count, 1, 512)))) + self.intercept_

    def _blocks(self, features: Matrix) -> Blocks:
        dtype = np.float32 if self.is_single_ or self.is_linear_ else np.float64
        n_table, n_embedding = self.widths_
        if not self.widths_.any():  # slicing would double the time for a single text
            empty = np.empty((features.shape[0], 0), dtype)
            return Blocks(unit_rows(features.astype(dtype)), empty, empty)
        end = features.shape[1] - n_embedding
        return Blocks(
            unit_rows(features[:, n_table:end].astype(dtype)),
            expanded(features[:, :n_table], self.graded_, self.quantiles_).astype(dtype),
            features[:, end:].toarray().astype(dtype),
        )

    def _kernel(self, n_queries: int) -> Any:
        """Return what gives some rows' kernel with the training rows, from one of those on."""
        terms = InnerProducts(self.terms_, n_queries)
        table = InnerProducts(self.table_, n_queries) if self.table_weight_ else None

        def kernel_of(rows: Blocks, start: int) -> Any:
            kernel = _of_terms(terms.of(rows.terms, start))
            if table:
                kernel += self.table_weight_ * table.of(rows.table, start)
            if self.embedding_weight_:
                kernel += self.embedding_weight_ * _of_embedding(
                    rows.embedding @ self.embedding_[start:].T
                )
            return kernel

        return kernel_of

    def _side_by_side(self, blocks: Blocks) -> Matrix:
        weights = self.table_weight_, self.embedding_weight_
        others = [
            sparse.csr_matrix(b) * w**0.5 for b, w in zip(blocks[1:], weights, strict=True) if w
        ]
        return sparse.hstack([blocks.terms, *others], "csr") if others else blocks.terms

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0.5

    @property
    def _diagnostics(self) -> dict[str, float]:
        weights = {"table_weight": self.table_weight_, "embedding_weight": self.embedding_weight_}
        used = {
            name: weights[name] for name, width in zip(weights, self.widths_, strict=True) if width
        }
        return {"penalty": self.alpha_} | used

    def _memory(self, size: Size) -> float:
        scores = 32 * size.n_train * size.n_labels
        if size.n_train > self.max_exact:
            return scores + 16 * size.n_features * size.n_labels + 40 * size.nonzeros
        return scores + 5 * size.n_train**2 + 40 * size.nonzeros


def _best_f1(labels: Bools, scores: Floats) -> float:
    ranks = Scores(labels, scores).pooled
    return float(np.max(2 * ranks.true_rank / (ranks.rank + len(ranks.rank)), initial=0))


def _of_terms(cosines: Any) -> Any:
    cosines -= 1
    return np.exp(cosines, out=cosines)


def _of_embedding(cosines: Any) -> Any:
    return np.exp(2 * (cosines - 1))


def _factor(kernel: Any, alpha: float) -> Any:
    kernel[np.diag_indices(len(kernel))] += alpha
    if (factor := linear_algebra.cholesky(kernel)) is None:
        raise InputError(f"A penalty of {alpha:g} is too small for these examples.", key="alphas")
    return factor
