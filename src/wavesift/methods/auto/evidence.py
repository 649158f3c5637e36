"""Learning channel weights from the marginal likelihood, or evidence, of a Gaussian process."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.linalg import block_diag

from wavesift.arrays import Matrix, Vector
from wavesift.methods.auto.kernel_ridge import Kernel
from wavesift.methods.auto.posterior import KNOTS, RADIAL, SHARPNESS, Posterior, Rows

# The Gaussian priors of the parameters.
SIGNAL, SIGNAL_SD = 5.0, 5.0  # from no signal at all to a part in a thousand of noise
SHARPNESS_SD = 2.0  # about a reach as long as the spectra are spread
WEIGHT_SD = 3.0  # weights within a factor of 20 of the typical one
BAND = 0.05  # of the axis; weights this close together move together

FIRST_RADIAL = 5.0  # where the search starts: a bend of a dozen times the noise
LEAST_BEND = 0.5  # in log evidence; a radial term that adds less has all but vanished
PATIENCE = 2  # views in a row that a radial term fails to help, before it is given up
MANY_ROWS = 250  # beyond this, time counts
MOST_COLUMNS = 260  # that many rows are learned from: half a dozen to a knot


@dataclass(frozen=True)
class Learned:
    kernel: Kernel
    log_evidence: float  # comparable between fits to the same y
    log_evidence_linear: float  # of the best kernel without a radial term
    converged: bool


def learn_kernels(
    spectra: Iterable[Matrix], y: Vector, n_knots: int, most_bent: int, noise: Matrix | None = None
) -> list[Learned]:
    """Return the most probable kernel of each view. The rows' errors have the covariance `noise`.

    A radial term costs many times what the linear one does. So with many rows it is tried in
    `most_bent` views at most, the best linear ones first, and only for as long as it helps.
    """
    searches = [_Search(X, y, n_knots, noise) for X in spectra]
    in_turn = sorted(searches, key=lambda search: -search.straight.log_evidence)
    hurried, failures = len(y) > MANY_ROWS, 0
    for search in in_turn[:most_bent] if hurried or not most_bent else in_turn:
        failures = 0 if search.bend() else failures + 1
        if hurried and failures == PATIENCE:
            break
    return [search.learned() for search in searches]


def hat_functions(n_channels: int, n_knots: int) -> Matrix:
    """Return the (channel, knot) matrix that interpolates linearly between even knots."""
    n_knots = min(n_knots, n_channels)
    positions = np.linspace(0, n_knots - 1, n_channels)
    return np.maximum(1 - np.abs(positions[:, None] - np.arange(n_knots)), 0)


class _Search:
    """The search in one view. The linear kernel is found at once, and a radial term on request."""

    def __init__(self, X: Matrix, y: Vector, n_knots: int, noise: Matrix | None) -> None:
        self.centre = X.mean(axis=0)
        Z = X - self.centre
        self.spread = float(np.sqrt(np.vdot(Z, Z) / len(Z))) or 1.0
        self.hats = hats = hat_functions(X.shape[1], n_knots)
        if len(y) > MANY_ROWS:
            Z, hats = _binned(Z, hats, max(MOST_COLUMNS, 2 * n_knots))
        self.rows = Rows.of(Z / self.spread, (y - y.mean()) / y.std(), noise)
        expected = np.r_[SIGNAL, SIGNAL, np.zeros(1 + hats.shape[1])]
        few = self.rows.condensed()
        self.posterior = Posterior(few, hats, expected, _precision(hats.shape[1]), bends=False)
        self.best = self.straight = self.posterior.maximise(np.r_[_best_ridge(few), expected[1:]])

    def bend(self) -> bool:
        """Try a radial term, and say whether it is kept."""
        start, expected = self.straight.parameters.copy(), self.posterior.expected.copy()
        extent = self.rows.Z.var(axis=0) @ np.exp(self.posterior.hats @ start[KNOTS])
        if not extent:
            return False
        start[RADIAL] = FIRST_RADIAL
        start[SHARPNESS] = expected[SHARPNESS] = -np.log(extent / 3)
        bent = replace(self.posterior, rows=self.rows, expected=expected, bends=True).maximise(
            start
        )
        if bent.log_evidence > self.straight.log_evidence + LEAST_BEND:
            self.best = bent
        return self.best is bent

    def learned(self) -> Learned:
        best = self.best
        linear, radial, sharpness = np.exp(best.parameters[:3])
        kernel = Kernel(
            centre=self.centre,
            weights=np.exp(self.hats @ best.parameters[KNOTS] / 2) * linear**0.5 / self.spread,
            radial_variance=0.0 if best is self.straight else radial,
            reach=(linear / sharpness) ** 0.5,
        )
        return Learned(kernel, best.log_evidence, self.straight.log_evidence, best.converged)


@lru_cache(maxsize=8)
def _precision(n_knots: int) -> Matrix:
    knots = np.linspace(0, 1, n_knots)
    among_knots = WEIGHT_SD**2 * np.exp(-np.abs(knots[:, None] - knots) / BAND)
    return block_diag(SIGNAL_SD**-2, SIGNAL_SD**-2, SHARPNESS_SD**-2, np.linalg.inv(among_knots))


def _binned(Z: Matrix, hats: Matrix, most: int) -> tuple[Matrix, Matrix]:
    """Join neighbouring channels, so that smooth spectra keep their lengths and distances."""
    if (width := -(-len(hats) // most)) == 1:
        return Z, hats
    starts = np.arange(0, len(hats), width)
    sizes = np.diff(starts, append=len(hats))
    sums = np.add.reduceat(Z, starts, axis=1)
    return sums / sizes**0.5, np.add.reduceat(hats, starts) / sizes[:, None]


def _best_ridge(rows: Rows) -> float:
    """Return the log linear variance of unweighted ridge regression, from a coarse grid.

    The evidence can have a second peak at no signal, where Newton's method might otherwise stay.
    """
    level = rows.ones / np.linalg.norm(rows.ones)
    Z, y = rows.Z - np.outer(level, level @ rows.Z), rows.y - level * (level @ rows.y)
    eigenvalues, vectors = np.linalg.eigh(Z @ Z.T)
    grid = np.arange(-2.0, 18.0)
    variances = 1 + np.exp(grid)[:, None] * np.maximum(eigenvalues, 0)
    misfit = (rows.count - 1) * np.log(((y @ vectors) ** 2 / variances).sum(axis=1))
    loss = misfit + np.log(variances).sum(axis=1) + ((grid - SIGNAL) / SIGNAL_SD) ** 2
    return float(grid[loss.argmin()])
