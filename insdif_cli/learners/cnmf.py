from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import islice
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state
from sklearn.utils.extmath import safe_sparse_dot

from insdif_cli.arrays import Bools, Floats, Matrix, dense, in_form_of, stored_values
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.sparse_product import times_each
from insdif_cli.learners._core.validation import Count, Positive, Seed
from insdif_cli.learners._geometry.distances import Points
from insdif_cli.learners.base import Ranker, choose_storage

_TINY = 1e-300  # keeps 0 / 0 at 0


@dataclass(eq=False, repr=False)
class CNMF(Ranker):
    """A reconstruction of CNMF, constrained non-negative matrix factorisation (Liu et al. 2006).

    It is transductive: an example's scores depend on the others scored with it. It ranks labels
    and chooses no set, so it has no `predict`.

    In the formulas A is the similarity of examples, B that of labels, and T has a row of label
    scores for each training and test example. The objective is |A - T H|^2 + C |H - B T'|^2.

    Args:
        C: the weight of the constraint H = B T'.
        iterations: multiplicative updates; matched to the paper.
        start: the test rows' first scores: the label frequencies, or uniform draws from 0 to 1.
        similarity: the cosine of the features as they are, or less their training mean.
        random_state: the seed of a random start; a run passes its own.
    """

    C: Positive = 100.0
    _: KW_ONLY
    iterations: Count = 10
    start: Literal["frequencies", "random"] = "frequencies"
    similarity: Literal["cosine", "centred"] = "cosine"
    random_state: Seed = None

    _title = "CNMF"
    _description = (
        "is a constrained matrix factorisation, which we reconstructed without its paper or code"
    )
    _stated_params = ("C",)
    _most_labels = 5000
    _transductive = True
    _caveat = "a reconstruction of CNMF, not its authors' program"
    _tag = "reconstruction"
    _form = staticmethod(partial(choose_storage, share=0.1))  # its products have few columns
    _bytes_per_cell = 46
    _bytes_per_pair = 16

    @property
    def _depends_on_origin(self) -> bool:  # type: ignore[override]
        return self.similarity == "cosine"

    @property
    def _is_random(self) -> bool:
        return self.start == "random"

    def _fit(self, features: Matrix, labels: Bools) -> None:
        self.centre_ = np.asarray(features.mean(axis=0)).ravel()
        self.directions_ = self._directions(features)
        self.labels_ = labels.astype(float)
        # The training rows of T never move, so their share of T'A is all that is kept of A.
        training = self.directions_
        counted = np.column_stack([labels, np.ones(len(labels))])
        step = len(labels) if _no_negative(training) else 256
        blocks = (training[start : start + step] for start in range(0, len(labels), step))
        sums = np.vstack([_similarities(block, training) @ counted for block in blocks])
        self.label_affinity_ = sums[:, :-1].T
        similarity_sum = sums[:, -1].sum()

        columns = Points(self.labels_.T)
        gaps = columns.squared_distances(columns)
        closeness = np.exp(-gaps / (gaps[gaps > 0].mean() if gaps.any() else 1))
        counts = self.labels_.sum(axis=0)
        self.label_similarity_ = closeness * similarity_sum / (counts @ closeness @ counts or 1)

    def _directions(self, features: Matrix) -> Matrix:
        if self.similarity == "cosine":
            return normalize(features)
        needed = 16 * features.shape[0] * features.shape[1]
        require_memory(needed, "Centring these features", "Use `similarity: cosine`.")
        return normalize(dense(features) - self.centre_)

    def _scores(self, features: Matrix) -> Floats:
        T, _ = next(islice(self._factors(features), self.iterations, None))
        return T[len(self.labels_) :]

    def _factors(self, features: Matrix) -> Iterator[tuple[Floats, Floats]]:
        """Yield T and H at the start, and after each update."""
        n_train = len(self.labels_)
        n_test = features.shape[0]
        test = in_form_of(self.directions_, self._directions(features))
        stack = sparse.vstack if sparse.issparse(test) else np.vstack
        A = _similarities(test, stack([self.directions_, test]))  # only its test rows
        to_training = A @ np.pad(self.labels_, [(0, n_test), (0, 0)])
        fixed_share = np.hstack([self.label_affinity_, to_training.T])

        B = self.label_similarity_
        C = self.C
        free = np.tile(self.labels_.mean(axis=0) + 1e-6, (n_test, 1))
        if self.start == "random":
            free = check_random_state(self.random_state).uniform(size=free.shape)
        T = np.vstack([self.labels_, free])
        H = B @ T.T
        constraint = C * B @ B
        while True:
            yield T, H
            H = H * (fixed_share + (A.T @ free).T + C * B @ T.T) / (T.T @ T @ H + C * H + _TINY)
            pull = A @ H.T + C * H[:, n_train:].T @ B
            free = free * pull / (free @ (H @ H.T + constraint) + _TINY)
            T = np.vstack([self.labels_, free])

    def _memory(self, size: Size) -> float:
        return 8 * size.n_test * (size.n_train + size.n_test)


def _no_negative(directions: Matrix) -> bool:
    return bool(stored_values(directions).min(initial=0) >= 0)


def _operator(matrix: Matrix) -> LinearOperator:
    if not sparse.issparse(matrix):
        return aslinearoperator(matrix)
    transposed = matrix.T.tocsr()
    return LinearOperator(
        matrix.shape,
        matrix.dot,
        matmat=lambda columns: times_each(matrix, columns.T).T,
        rmatmat=lambda columns: times_each(transposed, columns.T).T,
        rmatvec=transposed.dot,
        dtype=float,
    )


def _similarities(directions: Matrix, others: Matrix) -> Floats | LinearOperator:
    """Return the cosines, with the negative ones set to 0, as something to multiply by."""
    if _no_negative(directions) and _no_negative(others):
        # Nothing to clip, so the matrix can stay a product of two thin ones.
        return _operator(directions) @ _operator(others).T
    shape = directions.shape[0], others.shape[0]
    require_memory(
        8 * shape[0] * shape[1],
        "The CNMF reconstruction's {:,} x {:,} similarity matrix".format(*shape),
        "Make the features non-negative (`scale: minmax`), or test on fewer examples at a time.",
    )
    cosines = safe_sparse_dot(directions, others.T, dense_output=True)
    return np.maximum(cosines, 0, out=cosines)
