"""Regression with a given kernel: a linear and a radial term on weighted spectra."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from wavesift.arrays import Index, Matrix, Vector
from wavesift.methods.auto.noise import Noise
from wavesift.model.radial import distances, matern, similarity

BLOCK = 2048  # spectra compared with the centres at once
JITTER = 1e-11  # keeps the similarities of centres that coincide invertible


@dataclass(frozen=True)
class Kernel:
    """The prior covariance of two spectra's true values, as a ratio to the noise variance."""

    centre: Vector  # (channel,)
    weights: Vector  # (channel,)
    radial_variance: float  # zero for a linear kernel
    reach: float  # of the radial term, as a distance between weighted spectra

    def weigh(self, X: Matrix) -> Matrix:
        return (X - self.centre) * self.weights

    def covariance(self, A: Matrix, B: Matrix) -> Matrix:
        """Return the covariances between the rows of two sets of weighted spectra."""
        products = A @ B.T
        if self.radial_variance:
            apart = distances(products, np.vecdot(A, A), np.vecdot(B, B), self.reach**-2)
            products += self.radial_variance * matern(apart)[0]
        return products


@dataclass(frozen=True)
class Ridge:
    intercept: float
    coef: Vector  # (channel,), of the unweighted spectra
    heights: Vector  # (centre,), of the radial functions; empty for a linear kernel
    offsets: Vector  # (batch,), in their prior deviations; empty if the noise has none


class Solved(NamedTuple):
    """Values with a free constant and a known covariance, solved by generalised least squares."""

    factor: Matrix  # Cholesky's, of the covariance
    ones: Vector  # the covariance solved for a column of ones
    dual: Vector  # and for the values less their constant
    constant: float

    @classmethod
    def of(cls, covariance: Matrix, y: Vector) -> "Solved":
        factor = cholesky(covariance.T, lower=True, check_finite=False)
        targets = np.c_[np.ones(len(y)), y - y.mean()]
        ones, dual = cho_solve((factor, True), targets, check_finite=False).T
        shift = dual.sum() / ones.sum()
        return cls(factor, ones, dual - shift * ones, float(y.mean() + shift))


def fit_ridge(
    kernel: Kernel, X: Matrix, y: Vector, trust: Vector, centres: Index, noise: Noise | None = None
) -> Ridge:
    """Return the posterior mean, each row's noise variance being 1 / `trust`.

    Rows that share errors come with their `noise`, and with its own `trust`. Radial functions stand
    on the rows `centres` alone (Nystrom's method), so memory does not grow with the square of the
    sample count. With every row a centre the result is exact.
    """
    offsets = np.empty((len(X), 0)) if noise is None or noise.offsets is None else noise.offsets
    if np.array_equal(centres, np.arange(len(X))):
        A, errors = kernel.weigh(X), noise.covariance() if noise else np.diag(1 / trust)
        _, _, dual, constant = Solved.of(kernel.covariance(A, A) + errors, y)
        coef = dual @ A * kernel.weights
        heights = kernel.radial_variance * dual if kernel.radial_variance else np.empty(0)
        return Ridge(constant - float(kernel.centre @ coef), coef, heights, dual @ offsets)

    anchors = kernel.weigh(X[centres if kernel.radial_variance else []]) / kernel.reach
    among = similarity(anchors, anchors) + JITTER * np.eye(len(anchors))
    root = cholesky(among, lower=True) / (kernel.radial_variance or 1.0) ** 0.5
    level = np.average(y, weights=trust)
    ends = np.cumsum([1, X.shape[1], len(anchors), offsets.shape[1]])
    normal = np.diag(np.r_[0.0, np.ones(ends[-1])])  # its last row and column are those of y
    # An analysis that straddles two blocks counts as two, each with its part of the weight.
    order = noise.analyses.argsort(kind="stable") if noise else np.arange(len(X))
    for start in range(0, len(X), BLOCK):
        rows = order[start : start + BLOCK]
        A = kernel.weigh(X[rows])
        bumps = solve_triangular(root, similarity(anchors, A / kernel.reach), lower=True)
        features = np.c_[np.ones(len(A)), A, bumps.T, offsets[rows], y[rows] - level]
        features = noise.take(rows).parted(features) if noise else features
        features *= np.sqrt(trust[rows, None])
        normal += features.T @ features
    solution = cho_solve(cho_factor(normal[:-1, :-1]), normal[-1, :-1])

    (constant,), linear, radial, by_batch = np.split(solution, ends[:-1])
    coef = linear * kernel.weights
    heights = solve_triangular(root, radial, lower=True, trans="T")
    return Ridge(float(level + constant - kernel.centre @ coef), coef, heights, by_batch)
