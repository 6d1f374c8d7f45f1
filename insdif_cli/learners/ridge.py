from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy import linalg
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Matrix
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
_MATRICES = 6  # of centres x centres, alive at once


@dataclass(eq=False, repr=False)
class KernelRidge(Classifier):
    """Kernel ridge regression: INSDIF with every example a centre, and a penalty.

    The kernel is exp(-2 |x - z| / mean training distance). The penalty with the least
    leave-one-out squared error on the training data is used.

    Args:
        alphas: the penalties to choose from.
        max_centres: above this many examples, as many medoids are centres.
        random_state: the seed; a run passes its own.

    Attributes:
        alpha_: the penalty chosen.
        loo_errors_: the mean squared leave-one-out error of each penalty, shape (alphas,).
        dual_coef_: the weight of each centre, shape (centres, labels).
    """

    alphas: Positives = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
    _: KW_ONLY
    max_centres: Count = 4000
    random_state: Seed = None

    def _fit(self, features: Matrix, labels: Bools) -> None:
        count = min(len(labels), self.max_centres)
        require_memory(
            8 * _MATRICES * count**2, f"Ridge on {count:,} centres", "Lower `max_centres`."
        )
        self.centre_ = centre_of(features)
        points = centres = centred(features, self.centre_)
        if count < len(points):
            centres = points[k_medoids(points, count, check_random_state(self.random_state))]
        self.centre_rows_ = centres.rows
        self.intercept_ = signed(labels).mean(axis=0)
        targets = signed(labels) - self.intercept_

        # Both branches give features Z with Z'Z = diag(spectrum), on which ridge is a division.
        kernel = np.vstack([block for _, block in distance_blocks(centres, centres)])
        design: Callable[[], Blocks]
        if centres is points:
            self.bandwidth_ = _mean_distance(kernel.sum(), len(points), count)
            spectrum, vectors = _positive_spectrum(self._to_kernel(kernel))
            basis = vectors / np.sqrt(spectrum)
            vectors *= np.sqrt(spectrum)
            design = lambda: [(slice(None), vectors)]  # noqa: E731
        else:
            distance_sum = sum(block.sum() for _, block in distance_blocks(points, centres))
            self.bandwidth_ = _mean_distance(distance_sum, len(points), count)
            spectrum, basis = self._nystroem_basis(points, self._to_kernel(kernel))
            design = lambda: ((rows, k @ basis) for rows, k in self._kernel_blocks(points))  # noqa: E731

        with_ones = np.column_stack([targets, np.ones(len(targets))])
        moments = np.sum([z.T @ with_ones[rows] for rows, z in design()], axis=0)
        shrinkage = 1 / (spectrum + np.asarray(self.alphas)[:, None])
        self.loo_errors_ = _leave_one_out_errors(design(), with_ones, moments, shrinkage)
        best = int(self.loo_errors_.argmin())
        self.alpha_ = float(self.alphas[best])
        self.dual_coef_ = basis @ (shrinkage[best, :, None] * moments[:, :-1])

    def _scores(self, features: Matrix) -> Floats:
        blocks = self._kernel_blocks(centred(features, self.centre_))
        return self.intercept_ + np.vstack([kernel @ self.dual_coef_ for _, kernel in blocks])

    def _nystroem_basis(self, points: Points, centre_kernel: Floats) -> tuple[Floats, Floats]:
        """The spectrum, and the map from kernel values at the centres to Z."""
        values, whitening = _positive_spectrum(centre_kernel)
        whitening /= np.sqrt(values)
        covariance = np.zeros((len(values), len(values)))
        for _, kernel in self._kernel_blocks(points):
            white = kernel @ whitening
            covariance += (
                white.T.copy() @ white
            )  # OpenBLAS's symmetric product can crash when large
        spectrum, rotation = _positive_spectrum(covariance)
        return spectrum, whitening @ rotation

    def _kernel_blocks(self, points: Points) -> Iterator[tuple[slice, Floats]]:
        for rows, distances in distance_blocks(points, Points(self.centre_rows_), cells=1 << 23):
            yield rows, self._to_kernel(distances)

    def _to_kernel(self, distances: Floats) -> Floats:
        distances *= -2 / self.bandwidth_
        return np.exp(distances, out=distances)

    def _cost(self, size: Size) -> Cost:
        count = min(size.n_train, self.max_centres)
        return Cost(1.5e-10 * size.n_train * count**2, memory=8 * _MATRICES * count**2)


def _mean_distance(distance_sum: float, n_examples: int, n_centres: int) -> float:
    """Between an example and a centre other than itself. 1 where all examples coincide."""
    return float(distance_sum / max(1, (n_examples - 1) * n_centres)) or 1.0


def _positive_spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues and vectors, less the null space that duplicate examples make."""
    values, vectors = linalg.eigh(matrix.T, overwrite_a=True, driver="evd")
    null = np.searchsorted(values, 1e-12 * values[-1])
    return values[null:], vectors[:, null:]


def _leave_one_out_errors(
    design: Blocks, with_ones: Floats, moments: Floats, shrinkage: Floats
) -> Floats:
    """The exact error for each row of `shrinkage`, from the leverages of one fit."""
    errors = np.zeros(len(shrinkage))
    for rows, z in design:
        leverages = np.square(z) @ shrinkage.T
        for index, factors in enumerate(shrinkage):
            residuals = with_ones[rows] - z @ (factors[:, None] * moments)
            # Leaving an example out also moves the mean that the targets were centred on.
            moved_mean = with_ones[rows, :-1] / max(1, len(with_ones) - 1)
            left_out = residuals[:, :-1] + moved_mean * residuals[:, -1:]
            errors[index] += np.square(left_out / (1 - leverages[:, index, None])).sum()
    return errors / with_ones[:, :-1].size
