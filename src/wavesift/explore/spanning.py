"""Choosing the samples that teach a calibration most."""

import numpy as np

from wavesift.arrays import Index, Matrix, Vector
from wavesift.explore.pca import MOST_SPECTRA, principal_axes

N_COMPONENTS = 20  # about as many as a calibration can use
TAPER = 0.25  # a component counts by this power of its size: minor ones matter, but hold more noise
LAB_ERROR = 0.1  # its variance, over that of the lab values


def features(Z: Matrix, top: float | None = None) -> Matrix:
    """Return tapered principal component scores. `top` is the spread that counts in full."""
    some = Z[:: len(Z) // MOST_SPECTRA + 1]
    centre = some.mean(axis=0)
    loadings, lengths = principal_axes(some - centre, N_COMPONENTS)
    spread = lengths / np.sqrt(len(some))
    return tapered((Z @ loadings.T - centre @ loadings.T) / spread, spread, top)


def tapered(standardised: Matrix, spread: Vector, top: float | None = None) -> Matrix:
    return standardised * (spread / (top or spread.max(initial=0.0))) ** TAPER


def most_telling(
    F: Matrix,
    count: int,
    known: Matrix | None = None,
    weight: float = 1.0,
    batches: Index | None = None,
) -> Index:
    """Return rows of features, each the one whose lab value would most improve all predictions.

    This is greedy I-optimal design for ridge regression. The `known` rows have lab values already,
    `weight` samples' worth each. No batch has a second pick before each has its first.
    """
    size = np.sqrt((F if known is None else known).var(axis=0).sum()) or 1.0
    F = np.c_[F / size, np.ones(len(F))]
    precision = np.eye(F.shape[1])
    if known is not None:
        known = np.c_[known / size, np.ones(len(known))]
        precision += weight * known.T @ known / LAB_ERROR
    covariance, moments = np.linalg.inv(precision), F.T @ F / len(F)
    moved = F @ covariance  # how each lab value would move the coefficients
    variances, gains = np.vecdot(moved, F) + LAB_ERROR, np.vecdot(moved @ moments, moved)
    picks = np.empty(count, dtype=np.intp)
    served = np.zeros(len(F), dtype=bool)
    for number in range(count):
        merits = gains / variances
        merits[picks[:number]] = -np.inf
        if not served.all():
            merits[served] = -np.inf
        picks[number] = best = merits.argmax()
        served |= True if batches is None else batches == batches[best]
        step = covariance @ F[best] / np.sqrt(variances[best])
        felt = moments @ step
        along, across = (F @ np.c_[step, covariance @ felt]).T
        gains += along * (along * (step @ felt) - 2 * across)
        variances -= along**2
        covariance -= np.outer(step, step)
    return picks
