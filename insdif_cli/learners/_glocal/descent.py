"""Steepest descent with backtracking, as Manopt 1.0.7 runs it for GLOCAL's authors."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import Floats

Map = Callable[[Floats], Floats]

# That program's constants. Its descents stop early, so they decide the result.
_MOST_RATES = 25
_SUFFICIENT_FALL = 1e-4
_LEAST_GRADIENT = 1e-6
_LEAST_MOVE = 1e-10
_LEAST_FALL = 1e-5


class Quadratic:
    """A point on the function whose gradient is hessian(point) - linear.

    A step takes one product with the Hessian, however many rates it tries.
    """

    def __init__(self, point: Floats, hessian: Map, linear: Floats | float) -> None:
        self.point = point
        self.gradient = hessian(point) - linear
        self._hessian = hessian

    def falls(self) -> Callable[[float], float]:
        """Return the fall in value for a step of each rate against the gradient."""
        self._bend = self._hessian(self.gradient)
        slope = float(np.vdot(self.gradient, self.gradient))
        curvature = float(np.vdot(self.gradient, self._bend))
        return lambda rate: rate * (slope - rate * curvature / 2)

    def step(self, rate: float) -> None:
        self.point = self.point - rate * self.gradient
        self.gradient = self.gradient - rate * self._bend


class SpectralTerm(NamedTuple):
    """The term weight * |linear(point) - target|^2, in the spectral norm."""

    weight: float
    linear: Map
    target: Floats | float = 0.0


class Spectral(Quadratic):
    """It follows the gradient of two quadratics' sum, but another function judges the steps.

    That is the sum of the spectral terms and of <point, shared(point)>, where `shared` is the
    second quadratic's Hessian.
    """

    def __init__(
        self, point: Floats, hessian: Map, linear: Floats, shared: Map, terms: list[SpectralTerm]
    ) -> None:
        super().__init__(point, hessian, linear)
        self._shared = shared
        self._shared_gradient = shared(point)
        self.gradient += self._shared_gradient
        self._terms = terms
        self._residuals = [term.linear(point) - term.target for term in terms]

    def falls(self) -> Callable[[float], float]:
        self._shared_bend = self._shared(self.gradient)
        self._bend = self._hessian(self.gradient) + self._shared_bend
        slope = np.vdot(self.gradient, self._shared_gradient)
        curvature = np.vdot(self.gradient, self._shared_bend)
        self._changes = [term.linear(self.gradient) for term in self._terms]
        norms = list(map(_spectral_square_along, self._residuals, self._changes))

        def spectral_terms(rate: float) -> float:
            pairs = zip(self._terms, norms, strict=True)
            return sum(term.weight * norm(rate) for term, norm in pairs)

        start = spectral_terms(0.0)
        return lambda rate: start - spectral_terms(rate) + rate * (2 * slope - rate * curvature)

    def step(self, rate: float) -> None:
        super().step(rate)
        self._shared_gradient = self._shared_gradient - rate * self._shared_bend
        for residual, change in zip(self._residuals, self._changes, strict=True):
            residual -= rate * change


def _spectral_square_along(matrix: Floats, change: Floats) -> Callable[[float], float]:
    """Return |matrix - rate * change|^2 as a function of the rate, from small Gram matrices."""
    constant = matrix.T @ matrix
    crossed = matrix.T @ change
    crossed += crossed.T
    square = change.T @ change
    return lambda rate: np.linalg.eigvalsh(constant - rate * (crossed - rate * square))[-1]


class OnUnitRows(Quadratic):
    """The quadratic has no linear part, and each point that is tried has rows of length 1."""

    def __init__(self, point: Floats, hessian: Map) -> None:
        super().__init__(point, hessian, 0.0)

    def falls(self) -> Callable[[float], float]:
        value = np.vdot(self.point, self.gradient) / 2

        def fall(rate: float) -> float:
            moved = self.point - rate * self.gradient
            lengths = np.sqrt(np.vecdot(moved, moved))[:, None]
            moved /= np.where(lengths > 0, lengths, 1)
            self._tried = moved, self._hessian(moved)
            return value - np.vdot(*self._tried) / 2

        return fall

    def step(self, rate: float) -> None:
        """Take the step that was tried last."""
        self.point, self.gradient = self._tried


def descend(position: Quadratic, max_steps: int) -> Floats:
    """Return the point where the descent ends."""
    falls: list[float] = []
    for _ in range(max_steps):
        length = float(np.linalg.norm(position.gradient))
        has_stalled = len(falls) > 3 and max(falls[-4:-1]) < _LEAST_FALL
        if length < _LEAST_GRADIENT or has_stalled:
            break
        rate = 4 * falls[-1] / length**2 if falls else 0.0
        if rate * length <= 2**-52:
            rate = 1 / length
        fall_at = position.falls()
        fall = fall_at(rate)
        for _ in range(_MOST_RATES - 1):
            if fall >= _SUFFICIENT_FALL * rate * length**2:
                break
            rate /= 2
            fall = fall_at(rate)
        if fall < 0:
            break
        position.step(rate)
        falls.append(fall)
        if rate * length < _LEAST_MOVE:
            break
    return position.point
