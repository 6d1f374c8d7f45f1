from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from insdif_cli.arrays import (
    Bools,
    Floats,
    Indices,
    Matrix,
    Split,
    dense,
    row_blocks,
    rows_of_entries,
    unit_rows,
    values_at,
    with_values,
)
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.out_of_fold import cross_val_predict, shuffled_folds
from insdif_cli.learners._core.validation import Count, Positive, Positives, Seed
from insdif_cli.learners._text import exponential, solvers
from insdif_cli.learners._text.blocks import Blocks, crossed
from insdif_cli.learners._text.choice import Choice, Setting, crossable
from insdif_cli.learners._text.products import InnerProducts
from insdif_cli.learners.base import Classifier, OofScores, size_of

_SAMPLE = 1500  # rows, on which the penalty and the weights are chosen
_FOLDS = 3
_ALPHAS = {"linear": (0.1, 0.3, 1.0, 3.0), "exponential": (0.03, 0.1, 0.3, 1.0)}
_LEAST_WEIGHT = 0.01  # of a term
Evidence = Callable[[Indices], Iterable[Floats]]  # of each kind for these rows, as rows x labels

Errors = Callable[[], Floats]  # each training row's, from a fit without it


@dataclass(eq=False, repr=False)
class TextRidge(Classifier):
    """Ridge regression for rows of TF-IDF. Labels that score above 1/2 are predicted.

    In a `Model`, each other column and any embedding is a block beside the terms. Their weights,
    zero included, are chosen with the penalty, by the leave-one-out error on 1,500 examples. So is
    any category whose values get weights of their own.

    Args:
        alphas: the penalties to choose from; by default 0.1 to 3, or 0.03 to 1 if exponential.
        kernel: linear keeps a weight for each term and label. exponential is exp(cosine - 1), and
            keeps the training rows.
        max_exact: above this many examples the kernel is linear, and is solved in linear time.
        linear_alpha: the penalty above that many.
        random_state: the seed; a run passes its own.

    Attributes:
        alpha_: the penalty chosen.
        column_weights_: the weight chosen for each other column, shape (columns,).
        table_weight_, embedding_weight_: the sum of those, and the embedding's weight.
    """

    alphas: Positives | None = None
    _: KW_ONLY
    kernel: Literal["linear", "exponential"] = "linear"
    max_exact: Count = 16_000
    linear_alpha: Positive = 3.0
    random_state: Seed = None

    _title = "Text ridge"
    _description = "is ridge regression with {kernel} kernel, penalised by leave-one-out error"
    _depends_on_origin = True
    _takes = ("widths", "groups", "columns", "observed", "evidence")
    _form = staticmethod(sparse.csr_matrix)

    def _fit(
        self,
        features: Matrix,
        labels: Bools,
        widths: Any = (0, 0),
        groups: Indices | None = None,
        columns: Indices | None = None,
        observed: Bools | None = None,
        evidence: Evidence | None = None,
    ) -> OofScores:
        """`widths` are those of the table before the terms, and of the embedding after them.

        `columns` says which of a file's columns each of the table's features comes from. The
        linear kernel fits each label on its `observed` rows, and to what the `evidence` leaves of
        it. The caller adds that evidence to new rows' scores, by `evidence_weights_`.
        """
        count = len(labels)
        size = size_of(features, labels)
        way_out = "Lower `max_exact`." if self._is_exact(size) else "Use fewer labels."
        require_memory(self._memory(size), f"Ridge on {count:,} texts", way_out)
        groups = np.arange(count) if groups is None else groups
        rng = check_random_state(self.random_state)
        self.is_linear_ = self.kernel == "linear" or count > self.max_exact
        self.widths_ = np.array(widths)
        observed = observed if self.is_linear_ else None
        is_large = count > _SAMPLE  # Single precision then halves the time and the memory.
        self.is_single_ = is_large and not self.is_linear_
        blocks = self._blocks(features, np.float32 if is_large else np.float64)
        columns = np.zeros(widths[0], int) if columns is None else columns
        sample = np.sort(rng.permutation(count)[:_SAMPLE])
        self._choose(blocks, columns, labels, groups, sample, observed, evidence)
        prior: Any = 0
        if evidence and self.evidence_weights_.any():
            kinds = zip(self.evidence_weights_, evidence(np.arange(count)), strict=True)
            prior = sum(weight * kind for weight, kind in kinds if weight)
        self.intercept_, targets = solvers.centred(labels - prior if evidence else labels, observed)
        if not self.is_linear_:
            errors = self._fit_exponential(self._weighted(blocks), targets, groups)
            return lambda: labels - errors()

        design = self._design(blocks, with_constant=True)
        sets = [] if observed is None else solvers.known_together(observed)
        if self._is_exact(size) and solvers.are_factors_cheaper(sets, count):
            errors = self._fit_by_kernels(design, targets, groups, sets)
        else:
            splits = shuffled_folds(groups, _FOLDS, rng)
            errors = self._fit_by_steps(design, targets, observed, splits)

        def oof_scores() -> Floats:
            if observed is None:
                return labels - errors()
            # No fit has seen an unknown label, so there the model's own score is held out.
            own = dense(design[:, :-1] @ self.coef_) + self.intercept_ + prior
            return np.where(observed, labels - errors(), own)

        return oof_scores

    def _is_exact(self, size: Size) -> bool:
        if size.n_train > self.max_exact:
            return False
        return self.kernel != "linear" or solvers.is_kernel_cheaper(size)

    def _choose(
        self,
        blocks: Blocks,
        columns: Indices,
        labels: Bools,
        groups: Indices,
        sample: Indices,
        observed: Bools | None,
        evidence: Evidence | None,
    ) -> None:
        present, owners = np.unique(columns, return_inverse=True)
        features_of = [np.flatnonzero(owners == at) for at in range(len(present))]
        alphas = _ALPHAS[self.kernel] if self.alphas is None else self.alphas
        alphas = (self.linear_alpha,) if len(labels) > self.max_exact else tuple(alphas)
        best = Setting(alphas[0], ())
        if len(alphas) > 1 or self.widths_.any() or evidence:
            rows = blocks.rows(sample)
            known = None if observed is None else observed[sample]
            choice = Choice(
                rows, features_of, labels[sample], groups[sample], self.is_linear_, known
            )
            categories = crossable(blocks.table, features_of) if self.is_linear_ else []
            best = choice.best(alphas, categories)
            if evidence:
                self.evidence_weights_ = choice.weights_of(list(evidence(sample)), best)
        self.alpha_ = float(best.alpha)
        self.column_weights_ = np.zeros(columns.max(initial=-1) + 1)
        self.column_weights_[present] = best.column_weights
        self.table_weight_ = float(self.column_weights_.sum())
        self.embedding_weight_ = best.embedding_weight
        self.crossing_ = best.crossing
        self.crossed_ = features_of[best.crossed] if best.crossing else np.empty(0, np.intp)
        self.table_scales_ = np.sqrt(self.column_weights_[columns])

    def _fit_by_kernels(
        self, design: Matrix, targets: Floats, groups: Indices, sets: list[tuple[Indices, Indices]]
    ) -> Errors:
        """Labels that are known on the same rows share a factor. With no sets, all are known."""
        columns = design.T.tocsr()
        if not sets:
            dual, errors = self._by_inner_products(design, columns, targets, groups)
        else:
            dual = np.zeros(targets.shape)
            found = np.zeros(targets.shape)
            for rows, labels in (each for each in sets if len(each[0])):
                cells = np.ix_(rows, labels)
                part = design[rows]
                dual[cells], its = self._by_inner_products(
                    part, part.T.tocsr(), targets[cells], groups[rows]
                )
                found[cells] = its()  # now, so that one factor is held at a time
            errors = found.copy
        self._store_pruned(design, lambda batch: columns @ dual[:, batch].astype(design.dtype))
        return errors

    def _by_inner_products(
        self, design: Matrix, columns: Matrix, targets: Floats, groups: Indices
    ) -> tuple[Floats, Errors]:
        products = InnerProducts(columns, len(targets))
        return self._solved(
            lambda rows: products.of(design[rows], rows.start), design.dtype, targets, groups
        )

    def _fit_by_steps(
        self, design: Matrix, targets: Floats, observed: Bools | None, splits: list[Split]
    ) -> Errors:
        self._store_pruned(design, solvers.linear_ridge(design, targets, self.alpha_, observed))

        def fit_and_score(split: Split) -> Floats:
            known = None if observed is None else observed[split.train]
            means, own = solvers.centred(targets[split.train], known)
            weights_for = solvers.linear_ridge(design[split.train], own, self.alpha_, known)
            tested = design[split.test]
            scores = threads.mapped(
                lambda at: tested @ weights_for(at), solvers.batches(len(means))
            )
            return np.hstack(list(scores)) + means

        return lambda: targets - cross_val_predict(fit_and_score, splits)[1]

    def _store_pruned(self, design: Matrix, weights_for: Callable[[slice], Floats]) -> None:
        """Drop the terms' small weights. Their mean effect, and the constant's, go to the bias."""
        means = np.ravel(design.sum(axis=0, dtype=float)) / design.shape[0]
        features = self._features_of_design()
        is_term = (features >= self.widths_[0]) & (features < self.n_features_in_ - self.widths_[1])

        def pruned(batch: slice) -> tuple[sparse.csc_matrix, Floats]:
            weights = weights_for(batch)
            is_kept = np.zeros(weights.shape, bool)
            is_kept[:-1] = (np.abs(weights[:-1]) >= _LEAST_WEIGHT) | ~is_term[:, None]
            kept = np.where(is_kept, weights, 0)
            return sparse.csc_matrix(kept[:-1], dtype=np.float32), means @ (weights - kept)

        parts, shifts = zip(*threads.mapped(pruned, solvers.batches(self._n_labels)), strict=True)
        self.coef_ = sparse.hstack(parts).tocsr()
        self.intercept_ = self.intercept_ + np.concatenate(shifts)

    def _fit_exponential(self, blocks: Blocks, targets: Floats, groups: Indices) -> Errors:
        self.terms_ = blocks.terms.T.tocsr()
        self.table_ = sparse.csr_matrix(blocks.table.T)
        self.embedding_ = blocks.embedding
        kernel = self._exponential_kernel(len(targets))
        dtype = blocks.terms.dtype
        dual, errors = self._solved(
            lambda rows: kernel.of(blocks.rows(rows), rows.start), dtype, targets, groups
        )
        self.dual_coef_ = dual.astype(dtype, order="C")
        return errors

    def _solved(
        self, kernel_of: Callable[[slice], Floats], dtype: Any, targets: Floats, groups: Indices
    ) -> tuple[Floats, Errors]:
        factor, dual = solvers.kernel_ridge(kernel_of, dtype, targets, self.alpha_)
        return dual, lambda: solvers.held_out_residuals(factor, dual, groups)

    def _scores(self, features: Matrix) -> Floats:
        blocks = self._blocks(features, np.float32 if self.is_single_ else np.float64)
        count = features.shape[0]
        if self.is_linear_:
            design = self._design(blocks)
            if count == 1:  # a product would first convert every weight to double precision
                return (design.data @ self.coef_[design.indices] + self.intercept_)[None]
            return dense(design @ self.coef_) + self.intercept_
        blocks = self._weighted(blocks)
        kernel = self._exponential_kernel(count)
        parts = threads.mapped(
            lambda rows: kernel.of(blocks.rows(rows)) @ self.dual_coef_, row_blocks(count, 1, 512)
        )
        return np.vstack(list(parts)) + self.intercept_

    def _exponential_kernel(self, n_queries: int) -> exponential.Kernel:
        training = Blocks(self.terms_, self.table_, self.embedding_)
        return exponential.Kernel(training, self.embedding_weight_, n_queries)

    def _blocks(self, features: Matrix, dtype: Any) -> Blocks:
        n_table, n_embedding = self.widths_
        if not self.widths_.any():  # slicing would double the time for a single text
            empty = np.empty((features.shape[0], 0), dtype)
            return Blocks(unit_rows(features.astype(dtype)), empty, empty)
        end = features.shape[1] - n_embedding
        return Blocks(
            unit_rows(features[:, n_table:end].astype(dtype)),
            features[:, :n_table].astype(dtype),
            features[:, end:].toarray().astype(dtype),
        )

    def _weighted(self, blocks: Blocks) -> Blocks:
        table = sparse.csr_matrix(blocks.table)
        scales = self.table_scales_.astype(table.dtype)
        return blocks._replace(table=with_values(table, table.data * scales[table.indices]))

    def _design(self, blocks: Blocks, with_constant: bool = False) -> sparse.csr_matrix:
        """Return the rows whose inner products are the linear kernel."""
        parts = [blocks.terms]
        if self.widths_.any():
            embedding = sparse.csr_matrix(blocks.embedding) * self.embedding_weight_**0.5
            parts += [self._weighted(blocks).table, embedding]
        shared = (1 - self.crossing_) ** 0.5
        if self.crossing_:
            rows = sparse.hstack(parts, "csr")
            indicators = blocks.table[:, self.crossed_]  # which give each value its own bias
            own = self.crossing_**0.5
            parts = [rows * shared, crossed(rows, indicators) * own, indicators * own]
        if with_constant:
            constant = np.full((blocks.terms.shape[0], 1), shared, blocks.terms.dtype)
            parts.append(sparse.csr_matrix(constant))
        return sparse.hstack(parts, "csr") if parts[1:] else parts[0]

    def _features_of_design(self) -> Indices:
        """Return the feature that each of the design's columns comes from."""
        n_table, n_embedding = self.widths_
        table, terms, embedding = np.split(
            np.arange(self.n_features_in_), [n_table, self.n_features_in_ - n_embedding]
        )
        one_set = np.concatenate([terms, table, embedding])
        return np.append(np.tile(one_set, 1 + len(self.crossed_)), self.crossed_)

    def _contributions(self, features: Matrix, labels: Indices) -> sparse.csr_matrix:
        """Return what each feature adds to a row's score. `labels` has one for each row."""
        design = self._design(self._blocks(features, np.float64))
        weights = values_at(self.coef_, design.indices, labels[rows_of_entries(design)])
        owners = self._features_of_design()[design.indices]
        added = sparse.csr_matrix((design.data * weights, owners, design.indptr), features.shape)
        added.sum_duplicates()  # A crossed feature has two columns of the design.
        return added

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0.5

    @property
    def _calibrates_by_label(self) -> bool:  # type: ignore[override]
        return self.is_linear_

    @property
    def _diagnostics(self) -> dict[str, float]:
        weights = {"table_weight": self.table_weight_, "embedding_weight": self.embedding_weight_}
        used = {
            name: weights[name] for name, width in zip(weights, self.widths_, strict=True) if width
        }
        return {"penalty": self.alpha_} | used

    def _memory(self, size: Size) -> float:
        linear = 32 * size.n_train * size.n_labels + 600 * size.n_features + 40 * size.nonzeros
        return linear + (5 * size.n_train**2 if self._is_exact(size) else 0)
