import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state

from insdif_cli.arrays import (
    Bools,
    Floats,
    Indices,
    Matrix,
    dense,
    row_blocks,
    stored_values,
    used_columns,
)
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.offsets import offsets_of, without_offsets
from insdif_cli.learners._core.validation import Count, Seed, Share
from insdif_cli.learners.base import Classifier, OofScores, Probabilistic, choose_storage

_BYTES = 100  # for each tree and training example
_OOF_BYTES = 24  # for each training example and label, with the copies that thresholds need
_LARGEST = float(np.finfo(np.float32).max)


@dataclass(eq=False, repr=False)
class Forest(Probabilistic, Classifier):
    """One random forest for all labels, splitting on their summed variance (Kocev et al. 2013).

    A label's score is its mean frequency in the leaves that an example reaches. A leaf keeps its
    training rows, not a number for each label, so memory hardly grows with the labels.

    Args:
        n_estimators: the number of trees.
        max_features: the share of the features tried at a split; by default their square root.
        max_samples: each tree's draws, as a share of the training examples.
        min_samples_leaf: the fewest distinct examples in a leaf.
        n_components: with more labels, a tree splits on this many random projections of them.
        random_state: the seed; a run passes its own.
    """

    n_estimators: Count = 100
    _: KW_ONLY
    max_features: Share | None = None
    max_samples: Share = 1.0
    min_samples_leaf: Count = 1
    n_components: Count = 16
    random_state: Seed = None

    _title = "Forest"
    _description = "is a random forest of {n_estimators} multi-label trees"
    _form = staticmethod(choose_storage)
    _bytes_per_cell = 2

    def _fit(self, features: Matrix, labels: Bools) -> OofScores:
        count = len(labels)
        rng = check_random_state(self.random_state)
        what = f"{self.n_estimators:,} trees of {count:,} examples"
        require_memory(_BYTES * self.n_estimators * count, what, "Lower `n_estimators`.")
        self.columns_ = (
            np.flatnonzero(features.any(axis=0))
            if isinstance(features, np.ndarray)
            else used_columns(features)[0]
        )
        self.columns_ = self.columns_ if len(self.columns_) else np.zeros(1, np.intp)
        used = features[:, self.columns_]
        self.offsets_ = offsets_of(used)
        self.scales_ = _scales_of(without_offsets(used, self.offsets_))
        self.labels_ = sparse.csr_matrix(labels, dtype=float)
        inputs = self._inputs(features)
        size = math.ceil(self.max_samples * count)
        draws = [
            np.bincount(rng.randint(count, size=size), minlength=count)
            for _ in range(self.n_estimators)
        ]
        plans = ((weights, self._projection(rng), rng.randint(2**31)) for weights in draws)
        trees = list(threads.mapped(lambda plan: self._tree(inputs, *plan), plans))

        self.roots_ = np.cumsum([0, *(len(tree[0]) for tree in trees)])[:-1]
        self.tested_, self.thresholds_, self.right_ = map(np.concatenate, zip(*trees, strict=True))
        leaves = self._leaves(features)
        weights = np.transpose(draws)
        totals = np.bincount(leaves.ravel(), weights.ravel(), len(self.tested_))
        rows, tree = weights.nonzero()
        reached = leaves[rows, tree]
        shares = weights[rows, tree] / totals[reached]
        self.leaf_rows_ = sparse.csr_matrix((shares, (reached, rows)), (len(totals), count))

        def out_of_bag_scores() -> Floats:
            """An example that is in every bag gets the labels' frequencies."""
            what = f"A matrix of {count:,} x {labels.shape[1]:,} out-of-bag scores"
            require_memory(_OOF_BYTES * labels.size, what, "Give a number as the threshold.")
            scores = self._mean_of(leaves, weights == 0)
            scores[weights.all(axis=1)] = labels.mean(axis=0)
            return scores

        return out_of_bag_scores

    def _projection(self, rng: np.random.RandomState) -> Floats | None:
        """It keeps the distances between label sets (Joly et al. 2014)."""
        shape = self.labels_.shape[1], self.n_components
        return rng.normal(size=shape) if shape[0] > shape[1] else None

    def _tree(
        self, inputs: Matrix, weights: Indices, projection: Floats | None, seed: int
    ) -> tuple[Any, ...]:
        """Return each node's feature, threshold, and how far on its right child is.

        The left is next.
        """
        # The tree would skip the other rows itself, but would still read past them at every node.
        drawn = np.flatnonzero(weights)
        inputs = inputs[drawn]
        labels = self.labels_[drawn]
        inputs = inputs.tocsc() if sparse.issparse(inputs) else np.asfortranarray(inputs)
        targets = labels if projection is None else labels @ projection
        tree = DecisionTreeRegressor(
            max_features=float(self.max_features) if self.max_features else "sqrt",
            min_samples_leaf=self.min_samples_leaf,
            min_impurity_decrease=1e-12,  # rounding must not split examples with the same labels
            random_state=seed,
        )
        with config_context(assume_finite=True, skip_parameter_validation=True):
            nodes = tree.fit(inputs, dense(targets), weights[drawn]).tree_
        right = np.where(
            nodes.children_right < 0, 0, nodes.children_right - np.arange(nodes.node_count)
        )
        return nodes.feature.astype(np.int32), nodes.threshold.copy(), right.astype(np.int32)

    def _scores(self, features: Matrix) -> Floats:
        leaves = self._leaves(features)
        return self._mean_of(leaves, np.ones(leaves.shape, bool))

    def _inputs(self, features: Matrix) -> Matrix:
        """Return the features in single precision, which is how the trees compare them."""
        inputs = without_offsets(features[:, self.columns_], self.offsets_)
        values = stored_values(inputs)
        with np.errstate(over="ignore"):
            values *= self.scales_[inputs.indices] if sparse.issparse(inputs) else self.scales_
        np.clip(values, -_LARGEST, _LARGEST, out=values)
        return inputs.astype(np.float32)

    def _leaves(self, features: Matrix) -> Indices:
        """Return the leaf that each example reaches in each tree, examples x trees."""
        inputs = self._inputs(features)
        nodes = (self.tested_, self.thresholds_, self.right_)

        def descend(rows: slice) -> Indices:
            return _descend(np.ascontiguousarray(dense(inputs[rows])), self.roots_, *nodes)

        blocks = row_blocks(inputs.shape[0], inputs.shape[1], least=256)
        return np.vstack(list(threads.mapped(descend, blocks)))

    def _mean_of(self, leaves: Indices, counts: Bools) -> Floats:
        """Return each example's mean label frequencies, over the trees that count for it."""

        def of(rows: slice) -> Floats:
            sizes = counts[rows].sum(axis=1)
            reached, place = np.unique(leaves[rows][counts[rows]], return_inverse=True)
            parts = np.ones(len(place)), place, np.append(0, sizes.cumsum())
            visits = sparse.csr_matrix(parts, (len(sizes), len(reached)))
            # A large leaf is then summed once, not once for each example that reaches it.
            sums = dense(visits @ (self.leaf_rows_[reached] @ self.labels_))
            return np.minimum(sums / np.maximum(sizes, 1)[:, None], 1)

        blocks = row_blocks(len(leaves), len(self.roots_), cells=1 << 17)
        return np.vstack(list(threads.mapped(of, blocks))).round(12)  # so that equal shares tie

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0.5

    def _memory(self, size: Size) -> float:
        return size.n_train * _BYTES * self.n_estimators


def _scales_of(features: Matrix) -> Floats:
    """Return a power of two that brings each column near 1, where it is tiny or huge.

    scikit-learn's trees never split between values that are under 1e-7 apart.
    """
    nonzeros = sparse.csr_matrix(features)
    width = features.shape[1]
    sums = np.bincount(nonzeros.indices, np.frexp(nonzeros.data)[1], width)
    typical = sums // np.maximum(np.bincount(nonzeros.indices, minlength=width), 1)
    is_extreme = (typical < -12) | (typical > 64)
    return np.exp2(np.where(is_extreme, -typical.clip(-1000, 1000), 0))


@compiled
def _descend(
    inputs: Floats, roots: Indices, tested: Indices, thresholds: Floats, right: Indices
) -> Indices:
    """Checks its bounds, since the nodes may come from a model file."""
    leaves = np.empty((len(inputs), len(roots)), np.intp)
    for tree in range(len(roots)):
        for row in range(len(inputs)):
            node = roots[tree]
            while (
                0 <= node < len(right) and right[node] > 0 and 0 <= tested[node] < inputs.shape[1]
            ):
                node += 1 if inputs[row, tested[node]] <= thresholds[node] else right[node]
            if not 0 <= node < len(right):
                raise IndexError("a tree leads to no leaf")
            leaves[row, tree] = node
    return leaves
