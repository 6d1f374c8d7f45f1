"""GLOCAL's objective, one block of unknowns at a time. The letters are the paper's.

    (|J o (V U' - Y)|^2 + a |V - X W|^2 + r_U |U|^2 + r_V |V|^2 + r_W |W|^2 + T) / 2
    T = the sum over groups of tr(Z' U W' C W U' Z)

J marks the observed labels. A group's C is a weighted sum of X'X and of the same for its own rows.
"""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import Bools, Floats, Indices, Matrix
from insdif_cli.learners._geometry.products import Products
from insdif_cli.learners._glocal.descent import Map, OnUnitRows, Quadratic, Spectral, SpectralTerm


class Weights(NamedTuple):
    """The terms' weights, before they are scaled to the size of the data."""

    fit: float
    ridge: float
    global_correlation: float
    local_correlation: float


class Start(NamedTuple):
    groups: Indices  # of each example
    U: Floats  # labels x components
    V: Floats  # examples x components
    Z: list[Floats]  # for each group, labels x factors


class Problem:
    """It holds the unknowns. The methods named after one return the descent's position in it."""

    def __init__(
        self, X: Matrix, Y: Floats, observed: Bools, weights: Weights, start: Start
    ) -> None:
        n_examples, n_features = X.shape
        per_component = observed.sum() / start.U.shape[1]
        self.X = Products(X)
        self.Y = Y * observed
        self.J = None if observed.all() else observed.astype(float)
        self.a = weights.fit * per_component / n_examples
        self.r_U = weights.ridge * per_component / Y.shape[1]
        self.r_V = weights.ridge * per_component / n_examples
        self.r_W = weights.ridge * per_component / n_features

        per_pair = observed.sum() / n_examples**2
        members = [np.flatnonzero(start.groups == group) for group in range(len(start.Z))]
        shares = np.array([len(rows) / n_examples for rows in members])
        self._global_weights = weights.global_correlation * per_pair * shares
        self._local_weight = weights.local_correlation * per_pair * len(members) ** 2
        self._members = members

        self.U = start.U
        self.V = start.V
        self.Z = start.Z
        self.W = np.zeros((n_features, start.U.shape[1]))

    def in_V(self) -> Quadratic:
        fit = _fit_hessian(self.U, self.J)
        linear = self.Y @ self.U + self.a * self.X.times(self.W)
        return Quadratic(self.V, lambda V: fit(V) + (self.a + self.r_V) * V, linear)

    def in_U(self, with_correlations: bool) -> Quadratic:
        fit = _fit_hessian(self.V, None if self.J is None else self.J.T)
        linear = self.Y.T @ self.V

        def hessian(U: Floats) -> Floats:
            return fit(U) + self.r_U * U

        if not with_correlations:
            return Quadratic(self.U, hessian, linear)
        pairs = list(zip(self.Z, self._covariances(), strict=True))

        def correlations(U: Floats) -> Floats:
            return reduce(add, (Z @ (Z.T @ U @ covariance) for Z, covariance in pairs))

        # Here the authors' program has spectral norms and no halves, unlike the objective.
        terms = [SpectralTerm(1, self._fitted, self.Y), SpectralTerm(self.r_U, np.asarray)]
        return Spectral(self.U, hessian, linear, correlations, terms)

    def in_W(self, with_correlations: bool) -> Quadratic:
        linear = self.a * self.X.transposed_times(self.V)

        def hessian(W: Floats) -> Floats:
            return self.a * self.X.gram_times(W) + self.r_W * W

        if not with_correlations:
            return Quadratic(self.W, hessian, linear)
        laplacians = np.array([self.U.T @ Z @ Z.T @ self.U for Z in self.Z])
        shared = np.tensordot(self._global_weights, laplacians, 1)
        by_group = shared + self._local_weight * laplacians

        def correlations(W: Floats) -> Floats:
            latent = self.X.times(W)
            for rows, laplacian in zip(self._members, by_group, strict=True):
                latent[rows] = latent[rows] @ laplacian
            return self.X.transposed_times(latent)

        terms = [SpectralTerm(self.a, self.X.times, self.V), SpectralTerm(self.r_W, np.asarray)]
        return Spectral(self.W, hessian, linear, correlations, terms)

    def in_each_Z(self) -> list[Quadratic]:
        hessians = (self.U @ covariance @ self.U.T for covariance in self._covariances())
        return [OnUnitRows(Z, hessian.dot) for Z, hessian in zip(self.Z, hessians, strict=True)]

    def loss(self) -> float:
        """Return the objective's two terms of fit, by which the authors' program stops."""
        latent_errors = self.V - self.X.times(self.W)
        return (_square(self._fitted(self.U) - self.Y) + self.a * _square(latent_errors)) / 2

    def penalty(self, with_correlations: bool) -> float:
        """Return the rest of the objective."""
        total = self.r_U * _square(self.U) + self.r_V * _square(self.V) + self.r_W * _square(self.W)
        if with_correlations:
            for Z, covariance in zip(self.Z, self._covariances(), strict=True):
                total += np.vdot(self.U.T @ Z, covariance @ self.U.T @ Z)
        return total / 2

    def _fitted(self, U: Floats) -> Floats:
        return self.V @ U.T if self.J is None else self.J * (self.V @ U.T)

    def _covariances(self) -> list[Floats]:
        """Return W' C W for each group."""
        latent = self.X.times(self.W)
        whole = latent.T @ latent
        return [
            weight * whole + self._local_weight * (latent[rows].T @ latent[rows])
            for weight, rows in zip(self._global_weights, self._members, strict=True)
        ]


def _fit_hessian(other: Floats, mask: Floats | None) -> Map:
    """Return the Hessian of |mask o (block other')|^2 / 2 in the block."""
    if mask is None:
        gram = other.T @ other
        return lambda block: block @ gram
    return lambda block: (mask * (block @ other.T)) @ other


def _square(matrix: Floats) -> float:
    return float(np.vdot(matrix, matrix))
