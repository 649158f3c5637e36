"""Learning channel weights from the marginal likelihood, or evidence, of a Gaussian process.

The model is y = constant + linear term + radial term + noise, and both terms see the weighted
spectra. The constant and the noise variance are solved for exactly, so every variance here is a
ratio to the noise. The parameters are logarithms:

    (linear variance, radial variance, 1 / reach^2, squared weight at each knot...)
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, lapack

from wavesift.arrays import Matrix, Vector
from wavesift.methods.auto.kernel_ridge import Kernel
from wavesift.model.radial import distances, matern

LINEAR, RADIAL, SHARPNESS, KNOTS = 0, 1, 2, slice(3, None)

# The Gaussian priors of the parameters.
SIGNAL, SIGNAL_SD = 5.0, 5.0  # from no signal at all to a part in a thousand of noise
SHARPNESS_SD = 2.0  # about a reach as long as the spectra are spread
WEIGHT_SD = 3.0  # weights within a factor of 20 of the typical one
BAND = 0.05  # of the axis; weights this close together move together

MOST_SIGNAL = 1e10  # beyond this the noise would vanish in rounding
LEAST_GAIN = 0.5  # in log evidence; a radial term that adds less has all but vanished
TOLERANCE = 0.1  # of the log evidence
LONGEST_STEP = 3.0
MOST_STEPS = 25


@dataclass(frozen=True)
class Learned:
    kernel: Kernel
    log_evidence: float  # comparable between fits to the same y
    log_evidence_linear: float  # of the best kernel without a radial term


def learn_kernel(X: Matrix, y: Vector, n_knots: int, nonlinear: bool) -> Learned:
    """Return the most probable kernel. It has a radial term only if the evidence asks for one."""
    centre = X.mean(axis=0)
    spread = float(np.sqrt(X.var(axis=0).sum())) or 1.0
    Z, y = (X - centre) / spread, (y - y.mean()) / y.std()
    hats = hat_functions(X.shape[1], n_knots)
    knots = np.linspace(0, 1, hats.shape[1])
    knot_covariance = WEIGHT_SD**2 * np.exp(-np.abs(knots[:, None] - knots) / BAND)
    precision = block_diag(
        SIGNAL_SD**-2, SIGNAL_SD**-2, SHARPNESS_SD**-2, np.linalg.inv(knot_covariance)
    )
    expected = np.r_[SIGNAL, SIGNAL, 0, 0 * knots]

    start = np.r_[_best_ridge(Z, y), expected[1:]]
    best, straight = Evidence(Z, y, hats, expected, precision, bends=False).maximise(start)
    log_evidence = straight
    if nonlinear and Z.any():
        start = best.parameters.copy()
        start[SHARPNESS] = expected[SHARPNESS] = -np.log(best.gram.diagonal().mean() / 3)
        bent, bent_evidence = Evidence(Z, y, hats, expected, precision, bends=True).maximise(start)
        if bent_evidence > straight + LEAST_GAIN:
            best, log_evidence = bent, bent_evidence

    linear, radial, sharpness = np.exp(best.parameters[:3])
    kernel = Kernel(
        centre=centre,
        weights=np.exp(hats @ best.parameters[KNOTS] / 2) * linear**0.5 / spread,
        radial_variance=0.0 if best.distance is None else radial,
        reach=(linear / sharpness) ** 0.5,
    )
    return Learned(kernel, log_evidence, straight)


def hat_functions(n_channels: int, n_knots: int) -> Matrix:
    """Return the (channel, knot) matrix that interpolates linearly between even knots."""
    n_knots = min(n_knots, n_channels)
    positions = np.linspace(0, n_knots - 1, n_channels)
    return np.maximum(1 - np.abs(positions[:, None] - np.arange(n_knots)), 0)


@dataclass(frozen=True)
class Point:
    """The process at one value of the parameters."""

    parameters: Vector
    weighted: Matrix  # (sample, channel)
    gram: Matrix  # of the weighted spectra
    distance: Matrix | None  # in reaches; None without a radial term
    factor: Matrix  # Cholesky's, of the covariance
    constant: Vector  # the covariance solved for a column of ones
    dual: Vector  # and for y less its constant, over the noise's standard deviation
    loss: float  # minus the log posterior


@dataclass(frozen=True)
class Evidence:
    """The posterior of the parameters, for centred spectra of unit total variance."""

    Z: Matrix
    y: Vector
    hats: Matrix
    expected: Vector
    precision: Matrix
    bends: bool

    def maximise(self, start: Vector) -> tuple[Point, float]:
        """Return the best point by Newton's method, and Laplace's estimate of the log evidence."""
        point = self.at(start)
        assert point is not None  # the start is a plain ridge model, or a point reached before
        for _ in range(MOST_STEPS):
            gradient, curvature = self.derivatives(point)
            step = -np.linalg.solve(curvature, gradient)
            if -gradient @ step / 2 < TOLERANCE:
                break
            step *= min(1, LONGEST_STEP / np.abs(step).max())
            trials = (self.at(point.parameters + step / 3**retreat) for retreat in range(5))
            better = next((trial for trial in trials if trial and trial.loss < point.loss), None)
            if better is None:
                break
            point = better
        occam = np.linalg.slogdet(curvature)[1] - np.linalg.slogdet(self.precision)[1]
        return point, float(-point.loss - occam / 2)

    def at(self, parameters: Vector) -> Point | None:
        """Return the process at these parameters, unless they leave it no noise."""
        n = len(self.y)
        linear, radial, sharpness = np.exp(parameters[:3])
        weighted = self.Z * np.exp(self.hats @ parameters[KNOTS] / 2)
        gram = weighted @ weighted.T
        squares = gram.diagonal()
        if max(linear * squares.mean(), radial) > MOST_SIGNAL:
            return None
        covariance, distance = linear * gram, None
        if self.bends:
            distance = distances(gram, squares, squares) * sharpness**0.5
            covariance += radial * matern(distance)
        covariance.flat[:: n + 1] += 1
        factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:
            return None
        dual, constant = lapack.dpotrs(factor, np.c_[self.y, np.ones(n)], lower=True)[0].T
        dual = dual - constant * dual.sum() / constant.sum()
        noise = dual @ self.y / (n - 1)
        offset = parameters - self.expected
        misfit = (n - 1) * np.log(noise) + offset @ self.precision @ offset
        complexity = 2 * np.log(factor.diagonal()).sum() + np.log(constant.sum())
        loss = (misfit + complexity) / 2
        return Point(
            parameters, weighted, gram, distance, factor, constant, dual / noise**0.5, loss
        )

    def derivatives(self, point: Point) -> tuple[Vector, Matrix]:
        """Return the loss's gradient and its average information (Gilmour et al. 1995).

        That stand-in for the Hessian is never indefinite, and needs of each derivative of the
        covariance only its product with the dual vector: a column of `moves`.
        """
        A, dual, hats = point.weighted, point.dual, self.hats
        linear, radial, sharpness = np.exp(point.parameters[:3])
        root = lapack.dtrtri(point.factor, lower=True)[0]
        inverse = root.T @ root - np.outer(point.constant, point.constant / point.constant.sum())
        by_covariance = (inverse - np.outer(dual, dual)) / 2

        gradient, moves = np.zeros(len(self.expected)), np.zeros((len(A), len(self.expected)))
        by_gram = linear * by_covariance
        gradient[LINEAR] = np.vdot(by_gram, point.gram)
        moves[:, KNOTS] = linear * A @ ((dual @ A)[:, None] * hats)
        moves[:, LINEAR] = moves[:, KNOTS].sum(axis=1)
        if point.distance is not None:
            decay = radial * np.exp(-point.distance)
            term = (1 + point.distance) * decay
            gradient[RADIAL], moves[:, RADIAL] = np.vdot(by_covariance, term), term @ dual
            # The term falls by `slope` for each unit of squared distance between weighted spectra.
            slope = sharpness / 2 * decay
            pull = 2 * slope * by_covariance
            pull.flat[:: len(A) + 1] -= pull.sum(axis=1)
            gradient[SHARPNESS] = np.vdot(pull, point.gram)
            by_gram += pull
            slope *= dual
            squares = A**2 @ hats
            bending = 2 * (A * (slope @ A)) @ hats - slope @ squares
            bending -= slope.sum(axis=1)[:, None] * squares
            moves[:, KNOTS] += bending
            moves[:, SHARPNESS] = bending.sum(axis=1)
        gradient[KNOTS] = np.einsum("ij,ij->j", by_gram @ A, A) @ hats

        along_noise = dual @ moves
        information = moves.T @ inverse @ moves - np.outer(along_noise, along_noise) / (len(A) - 1)
        prior = self.precision @ (point.parameters - self.expected)
        return gradient + prior, information / 2 + self.precision


def _best_ridge(Z: Matrix, y: Vector) -> float:
    """Return the log linear variance of unweighted ridge regression, from a coarse grid.

    The evidence can have a second peak at no signal, where Newton's method might otherwise stay.
    """
    eigenvalues, vectors = np.linalg.eigh(Z @ Z.T)
    grid = np.arange(-2.0, 18.0)
    variances = 1 + np.exp(grid)[:, None] * np.maximum(eigenvalues, 0)
    misfit = (len(y) - 1) * np.log(((y @ vectors) ** 2 / variances).sum(axis=1))
    loss = misfit + np.log(variances).sum(axis=1) + ((grid - SIGNAL) / SIGNAL_SD) ** 2
    return float(grid[loss.argmin()])
