from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from scipy import linalg
from scipy.linalg import lapack
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from insdif_cli.arrays import Bools, Floats, Matrix
from insdif_cli.errors import InputError
from insdif_cli.learners._core.costs import Cost, Size, require_memory
from insdif_cli.learners._core.parameters import (
    Count,
    Positives,
    Seed,
)
from insdif_cli.learners._geometry.distances import Points, centre_of, centred, distance_blocks
from insdif_cli.learners._geometry.medoids import k_medoids
from insdif_cli.learners.base import Classifier, signed

Blocks = Iterable[tuple[slice, Floats]]
Design = tuple[Floats, Floats, Callable[[], Blocks]]  # the spectrum, the map to Z, and Z
_SAMPLE = 1000
_MATRICES = 6  # of centres x centres, alive at once


@dataclass(eq=False, repr=False)
class KernelRidge(Classifier):
    """Kernel ridge regression: INSDIF with every example a centre, and a penalty.

    The kernel is exp(-2 |x - z| / mean training distance). The penalty with the least
    leave-one-out squared error on the training data is used.

    Args:
        alphas: the penalties to choose from.
        max_centres: above this many examples, as many medoids are centres.
        solver: cholesky is faster on many examples: it chooses the penalty on 1,000 of them, and
            works in single precision. It does not apply to medoids.
        random_state: the seed; a run passes its own.

    Attributes:
        alpha_: the penalty chosen.
        loo_errors_: the mean squared leave-one-out error of each penalty, shape (alphas,).
        dual_coef_: the weight of each centre, shape (centres, labels).
    """

    alphas: Positives = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
    _: KW_ONLY
    max_centres: Count = 4000
    solver: Literal["eigen", "cholesky"] = "eigen"
    random_state: Seed = None

    def _fit(self, features: Matrix, labels: Bools) -> None:
        count = min(len(labels), self.max_centres)
        require_memory(
            self._memory(len(labels)), f"Ridge on {count:,} centres", "Lower `max_centres`."
        )
        rng = check_random_state(self.random_state)
        self.centre_ = centre_of(features)
        points = centres = centred(features, self.centre_)
        if count < len(points):
            centres = points[k_medoids(points, count, rng)]
        self.centre_rows_ = centres.rows
        self.intercept_ = signed(labels).mean(axis=0)
        with_ones = np.column_stack([signed(labels) - self.intercept_, np.ones(len(labels))])
        if self._is_by_cholesky(len(labels)):
            residuals = self._by_cholesky(points, with_ones, rng)
        elif centres is points:
            kernel = self._own_kernel(points, np.float64)
            residuals = self._by_spectrum(*_exact_design(kernel), with_ones)
        else:
            residuals = self._by_spectrum(*self._nystroem_design(points, centres), with_ones)
        self._held_out = signed(labels) - residuals

    def _by_spectrum(
        self, spectrum: Floats, basis: Floats, design: Callable[[], Blocks], with_ones: Floats
    ) -> Floats:
        """The design is features Z with Z'Z = diag(spectrum), on which ridge is a division. Returns
        the leave-one-out residuals."""
        moments: Any = sum(z.T @ with_ones[rows] for rows, z in design())
        shrinkage = 1 / (spectrum + np.asarray(self.alphas)[:, None])
        errors = [
            [np.square(each).sum() for each in _left_out(z, with_ones, rows, moments, shrinkage)]
            for rows, z in design()
        ]
        self.loo_errors_ = np.sum(errors, axis=0) / with_ones[:, :-1].size
        best = int(self.loo_errors_.argmin())
        self.alpha_ = float(self.alphas[best])
        self.dual_coef_ = basis @ (shrinkage[best, :, None] * moments[:, :-1])
        own = (_left_out(z, with_ones, rows, moments, shrinkage[[best]]) for rows, z in design())
        return np.vstack([next(each) for each in own])

    def _by_cholesky(self, points: Points, with_ones: Floats, rng: np.random.RandomState) -> Floats:
        kernel = self._own_kernel(points, np.float32)
        sample = np.sort(rng.choice(len(points), _SAMPLE, replace=False))
        self._by_spectrum(
            *_exact_design(kernel[np.ix_(sample, sample)].astype(float)), with_ones[sample]
        )
        kernel[np.diag_indices(len(kernel))] += self.alpha_
        # One thread, since OpenBLAS's threaded symmetric product can crash when large.
        with threadpool_limits(1) if len(kernel) > 12_000 else nullcontext():
            factor, failed = lapack.spotrf(kernel.T, overwrite_a=True)
        if failed:
            raise InputError(f"A penalty of {self.alpha_:g} is too small for solver cholesky.")
        solution = lapack.spotrs(factor, with_ones)[0].astype(float)
        self.dual_coef_ = solution[:, :-1]
        inverse = lapack.strtri(factor, overwrite_c=True)[0]
        diagonal = np.einsum("ij,ij->i", inverse, inverse)  # of the kernel's inverse
        return _recentred(solution, with_ones, len(with_ones)) / diagonal[:, None]

    def _own_kernel(self, points: Points, dtype: type) -> Floats:
        kernel: Floats = np.empty((len(points), len(points)), dtype)
        total = 0.0
        for rows, block in distance_blocks(points, points):
            kernel[rows], total = block, total + block.sum()
        self.bandwidth_ = _mean_distance(total, len(points), len(points))
        return self._to_kernel(kernel)

    def _is_by_cholesky(self, n_train: int) -> bool:
        return self.solver == "cholesky" and _SAMPLE < n_train <= self.max_centres

    def _memory(self, n_train: int) -> float:
        matrices = 0.6 if self._is_by_cholesky(n_train) else _MATRICES
        return 8 * matrices * min(n_train, self.max_centres) ** 2

    def _scores(self, features: Matrix) -> Floats:
        blocks = self._kernel_blocks(centred(features, self.centre_))
        return self.intercept_ + np.vstack([kernel @ self.dual_coef_ for _, kernel in blocks])

    def _nystroem_design(self, points: Points, centres: Points) -> Design:
        distance_sum = sum(block.sum() for _, block in distance_blocks(points, centres))
        self.bandwidth_ = _mean_distance(distance_sum, len(points), len(centres))
        kernel = np.vstack([block for _, block in distance_blocks(centres, centres)])
        values, whitening = _positive_spectrum(self._to_kernel(kernel))
        whitening /= np.sqrt(values)
        covariance = np.zeros((len(values), len(values)))
        for _, kernel in self._kernel_blocks(points):
            white = kernel @ whitening
            covariance += (
                white.T.copy() @ white
            )  # OpenBLAS's symmetric product can crash when large
        spectrum, rotation = _positive_spectrum(covariance)
        basis = whitening @ rotation
        return spectrum, basis, lambda: ((at, k @ basis) for at, k in self._kernel_blocks(points))

    def _kernel_blocks(self, points: Points) -> Iterator[tuple[slice, Floats]]:
        for rows, distances in distance_blocks(points, Points(self.centre_rows_), cells=1 << 23):
            yield rows, self._to_kernel(distances)

    def _to_kernel(self, distances: Floats) -> Floats:
        distances *= -2 / self.bandwidth_
        return np.exp(distances, out=distances)

    def _cost(self, size: Size) -> Cost:
        count = min(size.n_train, self.max_centres)
        rate = 2e-11 if self._is_by_cholesky(size.n_train) else 1.5e-10
        return Cost(rate * size.n_train * count**2, self._memory(size.n_train))


def _mean_distance(distance_sum: float, n_examples: int, n_centres: int) -> float:
    """Between an example and a centre other than itself. 1 where all examples coincide."""
    return float(distance_sum / max(1, (n_examples - 1) * n_centres)) or 1.0


def _exact_design(kernel: Floats) -> Design:
    spectrum, vectors = _positive_spectrum(kernel)
    basis = vectors / np.sqrt(spectrum)
    vectors *= np.sqrt(spectrum)
    return spectrum, basis, lambda: [(slice(None), vectors)]


def _positive_spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and vectors, less the null space that duplicate examples make."""
    values, vectors = linalg.eigh(matrix.T, overwrite_a=True, driver="evd")
    null = np.searchsorted(values, 1e-12 * values[-1])
    return values[null:], vectors[:, null:]


def _left_out(
    z: Floats, with_ones: Floats, rows: slice, moments: Floats, shrinkage: Floats
) -> Iterator[Floats]:
    """These rows' exact leave-one-out residuals for each row of `shrinkage`, from one fit."""
    leverages = np.square(z) @ shrinkage.T
    for index, factors in enumerate(shrinkage):
        residuals = with_ones[rows] - z @ (factors[:, None] * moments)
        yield _recentred(residuals, with_ones[rows], len(with_ones)) / (1 - leverages[:, [index]])


def _recentred(residuals: Floats, with_ones: Floats, n_examples: int) -> Floats:
    """Leaving an example out also moves the mean that the targets were centred on."""
    return residuals[:, :-1] + with_ones[:, :-1] / max(1, n_examples - 1) * residuals[:, -1:]
