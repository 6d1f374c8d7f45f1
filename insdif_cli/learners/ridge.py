from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Indices, Matrix, row_blocks
from insdif_cli.errors import InputError
from insdif_cli.learners._core import threads
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.validation import Count, Positives, Seed
from insdif_cli.learners._geometry import linear_algebra
from insdif_cli.learners._geometry.distances import (
    Points,
    centre_of,
    centred,
    fill_symmetric,
    map_distances,
)
from insdif_cli.learners._geometry.least_squares import normal_equations, tall_blocks
from insdif_cli.learners._geometry.medoids import k_medoids
from insdif_cli.learners.base import Classifier, OofScores, signed

# A solver takes a penalty, and whether to test it on the sample alone. It returns the centres'
# weights, and a function that gives the tested rows' exact leave-one-out residuals.
Solution = tuple[Floats, Callable[[], Floats]]
Solver = Callable[[float, bool], Solution]
_SAMPLE = 1000
_LARGEST_IN_SINGLE = 100


@dataclass(eq=False, repr=False)
class KernelRidge(Classifier):
    """Kernel ridge regression: INSDIF with every example a centre, and a penalty.

    The kernel is exp(-2 |x - z| / mean training distance). The penalty with the least
    leave-one-out squared error on the training data is used.

    Args:
        alphas: the penalties to choose from.
        max_centres: above this many examples, as many medoids are centres.
        solver: sampled is faster on many examples. It chooses the penalty on 1,000 of them, and
            does its largest step in single precision.
        random_state: the seed; a run passes its own.

    Attributes:
        alpha_: the penalty chosen.
        loo_errors_: the mean squared leave-one-out error of each penalty, shape (alphas,).
        dual_coef_: the weight of each centre, shape (centres, labels).
    """

    alphas: Positives = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
    _: KW_ONLY
    max_centres: Count = 4000
    solver: Literal["exact", "sampled"] = "exact"
    random_state: Seed = None

    _title = "Ridge"
    _description = "is kernel ridge regression, with its penalty chosen by leave-one-out error"
    _bytes_per_cell = 40

    def _fit(self, features: Matrix, labels: Bools) -> OofScores:
        count = min(len(labels), self.max_centres)
        require_memory(
            self._bytes_for(len(labels)), f"Ridge on {count:,} centres", "Lower `max_centres`."
        )
        rng = check_random_state(self.random_state)
        self.centre_ = centre_of(features)
        points = centres = centred(features, self.centre_)
        if count < len(points):
            centres = points[k_medoids(points, count, rng)]
        self.centre_rows_ = centres.rows
        self.intercept_ = signed(labels).mean(axis=0)
        with_ones = np.column_stack([signed(labels) - self.intercept_, np.ones(len(labels))])
        is_sampled = self._is_sampled(len(labels))
        sample = np.sort(rng.choice(len(labels), _SAMPLE, replace=False)) if is_sampled else None
        if centres is points:
            kernel = self._own_kernel(points, np.float32 if is_sampled else np.float64)
            solver = _on_examples(kernel, with_ones, sample)
        else:
            solver = self._on_centres(points, centres, with_ones, sample)

        errors: list[float] = []
        for alpha in self.alphas:
            weights, leave_one_out = solver(alpha, is_sampled)
            residuals = leave_one_out()
            del leave_one_out  # which holds a factor of the kernel
            errors.append(np.square(residuals).mean())
            if errors[-1] < min(errors[:-1], default=np.inf):
                self.alpha_ = float(alpha)
                self.dual_coef_ = weights
                best_residuals = residuals
        self.loo_errors_ = np.array(errors)
        if not is_sampled:
            return lambda: signed(labels) - best_residuals
        self.dual_coef_, leave_one_out = solver(self.alpha_, False)
        return lambda: signed(labels) - leave_one_out()

    def _own_kernel(self, points: Points, dtype: type) -> Floats:
        """Return the lower triangle of the points' kernel matrix, in Fortran order."""
        kernel: Floats = np.zeros((len(points), len(points)), dtype, order="F")
        fill_symmetric(kernel, points, Points.distances, mirror=False)
        panels = [kernel[at.start :, at] for at in row_blocks(len(points), 1, 256)]
        sums = threads.mapped(lambda panel: np.tril(panel).sum(dtype=float), panels)
        self.bandwidth_ = _mean_distance(2 * sum(sums), len(points), len(points))
        threads.for_each(self._to_kernel, panels)
        return kernel

    def _on_centres(
        self, points: Points, centres: Points, with_ones: Floats, sample: Indices | None
    ) -> Solver:
        """Use Nystroem's approximation: the least |K w - y|^2 + alpha w' K(centres, centres) w."""
        sums = map_distances(lambda _, distances: distances.sum(), points, centres)
        self.bandwidth_ = _mean_distance(sum(sums), len(points), len(centres))
        centres_kernel = np.zeros((len(centres), len(centres)), order="F")
        fill_symmetric(
            centres_kernel, centres, lambda a, b: self._to_kernel(a.distances(b)), mirror=False
        )
        kernel = ((rows, self._to_kernel(block)) for rows, block in tall_blocks(points, centres))
        gram, moments = normal_equations(kernel, len(centres), with_ones)
        # Just above rounding, since equal centres make the system singular.
        gram[np.diag_indices(len(gram))] += 1e-15 * (len(gram) + 100) * gram.diagonal().max()

        def solver(alpha: float, on_sample: bool) -> Solution:
            system = alpha * centres_kernel
            system += gram
            factor = _factor(system, alpha)
            weights = linear_algebra.solve(factor, moments)
            rows = sample if on_sample and sample is not None else slice(None)
            targets = with_ones[rows]

            def leave_one_out() -> Floats:
                inverse = linear_algebra.invert(factor)
                # The leverages are most of the work, and single precision halves it. Nearly equal
                # centres give huge entries that cancel, which needs double precision.
                if sample is not None and max(inverse.max(), -inverse.min()) < _LARGEST_IN_SINGLE:
                    inverse = inverse.astype(np.float32)

                def of_block(block: slice, distances: Floats) -> Floats:
                    kernel = self._to_kernel(distances)
                    residuals = _recentred(
                        targets[block] - kernel @ weights, targets[block], len(points)
                    )
                    kernel = kernel.astype(inverse.dtype, copy=False)
                    leverages = linear_algebra.quadratic_forms(inverse, kernel)
                    return residuals / (1 - leverages[:, None])

                blocks = map_distances(of_block, points[rows], centres, cells=512 * len(centres))
                return np.vstack(list(blocks))

            return weights[:, :-1], leave_one_out

        return solver

    def _scores(self, features: Matrix) -> Floats:
        blocks = map_distances(
            lambda _, distances: self._to_kernel(distances) @ self.dual_coef_,
            centred(features, self.centre_),
            Points(self.centre_rows_),
        )
        return self.intercept_ + np.vstack(list(blocks))

    def _to_kernel(self, distances: Floats) -> Floats:
        distances *= -2 / self.bandwidth_
        return np.exp(distances, out=distances)

    def _is_sampled(self, n_train: int) -> bool:
        return self.solver == "sampled" and n_train > _SAMPLE

    def _bytes_for(self, n_train: int) -> float:
        """Return the memory needed, with room to spare for the blocks and the threads."""
        matrices = 4 if n_train > self.max_centres else 0.7 if self._is_sampled(n_train) else 3
        return 8 * matrices * min(n_train, self.max_centres) ** 2

    def _memory(self, size: Size) -> float:
        return self._bytes_for(size.n_train)


def _on_examples(kernel: Floats, with_ones: Floats, sample: Indices | None) -> Solver:
    """With a sample, the kernel is too large to copy, so its one full solve overwrites it."""
    part = kernel if sample is None else kernel.T[np.ix_(sample, sample)].T

    def solver(alpha: float, on_sample: bool) -> Solution:
        system = part.astype(float, "F") if on_sample or sample is None else kernel
        targets = with_ones[sample] if on_sample else with_ones
        system[np.diag_indices(len(system))] += alpha
        factor = _factor(system, alpha)
        weights = linear_algebra.solve(factor, targets)

        def leave_one_out() -> Floats:
            inverse = linear_algebra.invert(factor)
            diagonal = np.einsum("ij,ij->j", inverse, inverse)  # of the inverse of the system
            return _recentred(weights, targets, len(factor)) / diagonal[:, None]

        return weights[:, :-1], leave_one_out

    return solver


def _factor(system: Floats, alpha: float) -> Floats:
    if (factor := linear_algebra.cholesky(system)) is None:
        raise InputError(f"A penalty of {alpha:g} is too small for these examples.", key="alphas")
    return factor


def _mean_distance(distance_sum: float, n_examples: int, n_centres: int) -> float:
    """Return the mean distance from an example to another centre, or 1 where all coincide."""
    return float(distance_sum / max(1, (n_examples - 1) * n_centres)) or 1.0


def _recentred(residuals: Floats, with_ones: Floats, n_examples: int) -> Floats:
    """Leaving an example out also moves the mean that the targets were centred on."""
    return residuals[:, :-1] + with_ones[:, :-1] / max(1, n_examples - 1) * residuals[:, -1:]
