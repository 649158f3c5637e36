"""Regression with a given kernel: a linear and a radial term on weighted spectra."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, lapack, solve, solve_triangular

from wavesift.arrays import Index, Mask, Matrix, Vector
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


def fit_ridge(
    kernel: Kernel, X: Matrix, y: Vector, trust: Vector, centres: Index, noise: Noise | None = None
) -> Ridge:
    """Return the posterior mean, each row's noise variance being 1 / `trust`.

    Radial functions stand on the rows `centres` alone (Nystrom's method), so memory does not grow
    with the square of the sample count. With every row a centre the result is exact.
    """
    n_channels = X.shape[1]
    if np.array_equal(centres, np.arange(len(X))):
        return _exact(kernel, X, y, noise.covariance() if noise else np.diag(1 / trust))
    anchors = kernel.weigh(X[centres if kernel.radial_variance else []]) / kernel.reach
    among = similarity(anchors, anchors) + JITTER * np.eye(len(anchors))
    root = cholesky(among, lower=True) / (kernel.radial_variance or 1.0) ** 0.5

    level = np.average(y, weights=trust)
    size = 1 + n_channels + len(anchors)
    normal, moment = np.diag(np.r_[0.0, np.ones(size - 1)]), np.zeros(size)
    order = noise.analyses.argsort(kind="stable") if noise else np.arange(len(X))
    for start in range(0, len(X), BLOCK):
        rows = order[start : start + BLOCK]
        A = kernel.weigh(X[rows])
        bumps = solve_triangular(root, similarity(anchors, A / kernel.reach), lower=True)
        features = np.c_[np.ones(len(A)), A, bumps.T]
        features = (noise.parted(features, rows) if noise else features) * np.sqrt(trust[rows, None])
        normal += features.T @ features
        moment += (np.sqrt(trust[rows]) * (y[rows] - level)) @ features
    solution = cho_solve(cho_factor(normal.T, overwrite_a=True), moment)

    coef = solution[1 : 1 + n_channels] * kernel.weights
    heights = solve_triangular(root, solution[1 + n_channels :], lower=True, trans="T")
    return Ridge(float(level + solution[0] - kernel.centre @ coef), coef, heights)


def _exact(kernel: Kernel, X: Matrix, y: Vector, noise: Matrix) -> Ridge:
    A = kernel.weigh(X)
    _, dual, level, _ = _solved(kernel.covariance(A, A) + noise, y)
    coef = dual @ A * kernel.weights
    heights = kernel.radial_variance * dual if kernel.radial_variance else np.empty(0)
    return Ridge(float(level - kernel.centre @ coef), coef, heights)


def _solved(covariance, y):
    factor = cho_factor(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    dual, ones = cho_solve(factor, np.c_[y - y.mean(), np.ones(len(y))], check_finite=False).T
    constant = dual.sum() / ones.sum()
    return factor[0], dual - constant * ones, y.mean() + constant, ones


def held_out_errors(kernel: Kernel, X: Matrix, y: Vector, noise: Noise) -> Vector:
    """Return each scan's error when its whole analysis is left out of the fit."""
    A = kernel.weigh(X)
    factor, dual, _, ones = _solved(kernel.covariance(A, A) + noise.covariance(), y)
    inverse = np.tril(lapack.dpotri(factor, lower=True)[0] - np.outer(ones, ones / ones.sum()))
    return solve((inverse * (noise.analyses[:, None] == noise.analyses)), dual, lower=True, assume_a="sym")


def predict_folds(
    kernel: Kernel, X: Matrix, y: Vector, known: Index, folds: Mask
) -> tuple[Vector, Vector]:
    """Predict the rows of each fold from the `known` rows outside it, of which there must be few.

    The predictions' standard deviations, over that of the noise, are returned too. They grow with
    the distance from the known spectra.
    """
    A = kernel.weigh(X[known])
    covariance = kernel.covariance(A, A) + np.eye(len(A))
    predicted, variance = np.empty((2, len(y)))
    for held in folds:
        kept, values = ~held[known], y[known][~held[known]]
        factor = cholesky(covariance[kept][:, kept], lower=True, check_finite=False)
        whiten = partial(solve_triangular, factor, lower=True, check_finite=False)
        ones, target = whiten(np.c_[np.ones(len(values)), values - values.mean()]).T
        constant = ones @ target / (ones @ ones)
        for rows in np.array_split(np.flatnonzero(held), held.sum() // BLOCK + 1):
            B = kernel.weigh(X[rows])
            seen = whiten(kernel.covariance(B, A)[:, kept].T).T
            predicted[rows] = values.mean() + constant + seen @ (target - constant * ones)
            unseen = np.vecdot(B, B) + kernel.radial_variance - np.vecdot(seen, seen)
            variance[rows] = 1 + np.maximum(unseen, 0) + (1 - seen @ ones) ** 2 / (ones @ ones)
    return predicted, np.sqrt(variance)
