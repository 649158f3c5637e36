"""Regression with a given kernel: a linear and a radial term on weighted spectra."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from wavesift.arrays import Index, Matrix, Vector
from wavesift.model.radial import similarity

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
        return A @ B.T + self.radial_variance * similarity(A / self.reach, B / self.reach)


@dataclass(frozen=True)
class Ridge:
    intercept: float
    coef: Vector  # (channel,), of the unweighted spectra
    heights: Vector  # (centre,), of the radial functions; empty for a linear kernel


def fit_ridge(kernel: Kernel, X: Matrix, y: Vector, trust: Vector, centres: Index) -> Ridge:
    """Return the posterior mean, each row's noise variance being 1 / `trust`.

    Radial functions stand on the rows `centres` alone (Nystrom's method), so memory does not grow
    with the square of the sample count. With every row a centre the result is exact.
    """
    n_channels = X.shape[1]
    anchors = kernel.weigh(X[centres if kernel.radial_variance else []]) / kernel.reach
    among = similarity(anchors, anchors) + JITTER * np.eye(len(anchors))
    root = cholesky(among, lower=True) / (kernel.radial_variance or 1.0) ** 0.5

    level = np.average(y, weights=trust)
    size = 1 + n_channels + len(anchors)
    normal, moment = np.diag(np.r_[0.0, np.ones(size - 1)]), np.zeros(size)
    for start in range(0, len(X), BLOCK):
        rows = slice(start, start + BLOCK)
        A = kernel.weigh(X[rows])
        bumps = solve_triangular(root, similarity(anchors, A / kernel.reach), lower=True)
        features = np.c_[np.ones(len(A)), A, bumps.T] * np.sqrt(trust[rows, None])
        normal += features.T @ features
        moment += (np.sqrt(trust[rows]) * (y[rows] - level)) @ features
    solution = cho_solve(cho_factor(normal.T, overwrite_a=True), moment)

    coef = solution[1 : 1 + n_channels] * kernel.weights
    heights = solve_triangular(root, solution[1 + n_channels :], lower=True, trans="T")
    return Ridge(float(level + solution[0] - kernel.centre @ coef), coef, heights)


def predict_with_spread(kernel: Kernel, X: Matrix, y: Vector, new: Matrix) -> tuple[Vector, Vector]:
    """Return predictions for new spectra, and their standard deviations over that of the noise.

    The deviation grows with the distance from the training spectra, of which there must be few.
    """
    A = kernel.weigh(X)
    root = cholesky(kernel.covariance(A, A) + np.eye(len(A)), lower=True)
    ones, target = solve_triangular(root, np.c_[np.ones(len(A)), y - y.mean()], lower=True).T
    constant = ones @ target / (ones @ ones)
    predicted, variance = np.empty(len(new)), np.empty(len(new))
    for start in range(0, len(new), BLOCK):
        rows = slice(start, start + BLOCK)
        B = kernel.weigh(new[rows])
        known = solve_triangular(root, kernel.covariance(A, B), lower=True).T
        predicted[rows] = y.mean() + constant + known @ (target - constant * ones)
        unknown = np.vecdot(B, B) + kernel.radial_variance - np.vecdot(known, known)
        variance[rows] = 1 + np.maximum(unknown, 0) + (1 - known @ ones) ** 2 / (ones @ ones)
    return predicted, np.sqrt(variance)
