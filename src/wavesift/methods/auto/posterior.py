"""The posterior of a Gaussian process's parameters, and Newton's method on it.

The model is y = constant + linear term + radial term + noise, and both terms see the weighted
spectra. The constant and the noise variance are solved for exactly, so every variance here is a
ratio to the noise. The parameters are logarithms:

    (linear variance, radial variance, 1 / reach^2, squared weight at each knot...)
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import blas, cholesky, lapack, solve_triangular

from wavesift.arrays import Matrix, Vector
from wavesift.model.radial import distances, matern

LINEAR, RADIAL, SHARPNESS, KNOTS = 0, 1, 2, slice(3, None)

MOST_SIGNAL = 1e10  # beyond this the noise would vanish in rounding
LONGEST_STEP = 3.0
MOST_STEPS = 25
# The last step is the first to promise under a gain of (rows / this)^2 in log evidence. Many rows
# make a step dear, and the last few hundredths a row do not show in the error.
ROWS_A_GAIN = 170
LEAST_GAIN = 0.1


@dataclass(frozen=True)
class Rows:
    """What is learned from: centred spectra of unit total variance, and their references."""

    Z: Matrix
    y: Vector
    ones: Vector  # what the constant multiplies
    noise: Matrix | None  # its covariance; None is the identity
    count: int  # before any condensing
    log_volume: float  # the log determinant of `noise`

    @classmethod
    def of(cls, Z: Matrix, y: Vector, noise: Matrix | None = None) -> Self:
        log_volume = 0.0 if noise is None else np.linalg.slogdet(noise)[1]
        return cls(Z, y, np.ones(len(y)), noise, len(y), log_volume)

    def condensed(self) -> Self:
        """Return rows with independent noise, hardly more than there are channels.

        A linear model has the same evidence on them, since it sees only their cross products.
        """
        table = np.c_[self.ones, self.Z, self.y]
        if self.noise is not None:
            table = solve_triangular(cholesky(self.noise, lower=True), table, lower=True)
        if len(table) > table.shape[1]:
            table = np.linalg.qr(table, mode="r")
        ones, Z, y = table[:, 0].copy(), table[:, 1:-1].copy(), table[:, -1].copy()
        return replace(self, Z=Z, y=y, ones=ones, noise=None, log_volume=0.0)


class Point(NamedTuple):
    """The process at one value of the parameters."""

    parameters: Vector
    weighted: Matrix  # (row, channel)
    gram: Matrix  # of the weighted spectra
    radial: tuple[Matrix, Matrix] | None  # the radial term's correlations, and exp(-distance)
    factor: Matrix  # Cholesky's, of the covariance
    constant: Vector  # the covariance solved for the ones, scaled so that its square projects
    dual: Vector  # and for y less its constant, over the noise's standard deviation
    loss: float  # minus the log posterior


class Peak(NamedTuple):
    parameters: Vector
    log_evidence: float  # by Laplace's method
    converged: bool  # False if the search ran out of steps


@dataclass(frozen=True)
class Posterior:
    rows: Rows
    hats: Matrix  # (channel, knot); each row adds up to 1
    expected: Vector  # the mean of the Gaussian prior
    precision: Matrix
    bends: bool

    def maximise(self, start: Vector) -> Peak:
        """Climb by Newton's method. A start that leaves no noise has no evidence."""
        if (point := self.at(start)) is None:
            return Peak(start, -np.inf, True)
        tolerance = max(LEAST_GAIN, (len(self.rows.y) / ROWS_A_GAIN) ** 2)
        for _ in range(MOST_STEPS):
            gradient, curvature = self.derivatives(point)
            step = -np.linalg.solve(curvature, gradient)
            promise = -gradient @ step / 2
            step *= LONGEST_STEP / max(np.abs(step).max(), LONGEST_STEP)
            trials = (self.at(point.parameters + step / 3**retreat) for retreat in range(5))
            better = next((trial for trial in trials if trial and trial.loss < point.loss), None)
            point = better or point
            if converged := better is None or promise < tolerance:
                break
        occam = np.linalg.slogdet(curvature)[1] - np.linalg.slogdet(self.precision)[1]
        return Peak(point.parameters, float(-point.loss - occam / 2), bool(converged))

    def at(self, parameters: Vector) -> Point | None:
        """Return the process at these parameters, unless they leave it no noise."""
        rows, freedom = self.rows, self.rows.count - 1
        linear, height, sharpness = np.exp(parameters[:3])
        weighted = rows.Z * np.exp(self.hats @ parameters[KNOTS] / 2)
        gram = weighted @ weighted.T
        if max(linear * gram.trace() / rows.count, height) > MOST_SIGNAL:
            return None
        covariance, radial = linear * gram, None
        if self.bends:
            radial = matern(distances(gram, gram.diagonal(), gram.diagonal(), sharpness))
            blas.daxpy(radial[0].ravel(), covariance.ravel(), a=height)
        if rows.noise is None:
            covariance.flat[:: len(gram) + 1] += 1
        else:
            covariance += rows.noise
        factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:
            return None
        dual, constant = lapack.dpotrs(factor, np.array([rows.y, rows.ones]).T, lower=True)[0].T
        certainty = constant @ rows.ones
        dual = dual - constant * (dual @ rows.ones) / certainty
        noise = dual @ rows.y / freedom
        offset = parameters - self.expected
        misfit = freedom * np.log(noise) + offset @ self.precision @ offset
        complexity = 2 * np.log(factor.diagonal()).sum() + np.log(certainty) - rows.log_volume
        constant, dual = constant / certainty**0.5, dual / noise**0.5
        loss = (misfit + complexity) / 2
        return Point(parameters, weighted, gram, radial, factor, constant, dual, loss)

    def derivatives(self, point: Point) -> tuple[Vector, Matrix]:
        """Return the loss's gradient and its average information (Gilmour et al. 1995).

        That stand-in for the Hessian is never indefinite, and needs of each derivative of the
        covariance only its product with the dual vector: a column of `moves`. The loss's own
        derivatives by symmetric matrices are kept as upper triangles, which halves the work.
        """
        A, dual, hats = point.weighted, point.dual, self.hats
        linear, height, sharpness = np.exp(point.parameters[:3])
        solved = np.array([point.constant, dual]).T
        inverse = lapack.dpotri(point.factor, lower=True)[0]
        by_covariance = blas.dsyrk(-1, solved, 1, inverse, lower=True, overwrite_c=True).T
        by_covariance.flat[:: len(A) + 1] /= 2

        gradient, moves = np.zeros(len(self.expected)), np.zeros((len(A), len(self.expected)))
        gradient[LINEAR] = linear * np.vdot(by_covariance, point.gram)
        moves[:, KNOTS] = A @ (linear * (dual @ A)[:, None] * hats)
        moves[:, LINEAR] = moves[:, KNOTS].sum(axis=1)
        if point.radial is None:
            by_gram = linear * by_covariance
        else:
            term, decay = point.radial
            gradient[RADIAL] = height * np.vdot(by_covariance, term)
            moves[:, RADIAL] = height * (term @ dual)
            # The term falls by slope x decay for each unit of squared distance between the rows.
            slope = height * sharpness / 2
            by_gram = decay * by_covariance
            by_gram *= 2 * slope
            by_gram.flat[:: len(A) + 1] -= (by_gram.sum(axis=0) + by_gram.sum(axis=1)) / 2
            gradient[SHARPNESS] = np.vdot(by_gram, point.gram)
            blas.daxpy(by_covariance.ravel(), by_gram.ravel(), a=linear)
            pull, squares = slope * dual[:, None], A**2 @ hats
            bending = 2 * (A * (decay @ (pull * A))) @ hats - decay @ (pull * squares)
            bending -= decay @ pull * squares
            moves[:, KNOTS] += bending
            moves[:, SHARPNESS] = bending.sum(axis=1)
        by_weighted = blas.dtrmm(1, by_gram.T, A.T, side=True, lower=True)
        gradient[KNOTS] = np.einsum("ji,ij->j", by_weighted, A) @ hats

        whitened = lapack.dtrtrs(point.factor, moves, lower=True)[0]
        along = solved.T @ moves / [[1], [(self.rows.count - 1) ** 0.5]]
        information = whitened.T @ whitened - along.T @ along
        prior = self.precision @ (point.parameters - self.expected)
        return gradient + prior, information / 2 + self.precision
