"""The smooth curve under a spectrum's peaks: asymmetric least squares (Eilers and Boelens 2005)."""

import numpy as np

from wavesift.arrays import Matrix, Vector
from wavesift.compiling import compiled

MOST_ROUNDS = 50  # the weights settle in about ten


def backgrounds(X: Matrix, stiffness: float, asymmetry: float) -> Matrix:
    """Return each row's background. `asymmetry` is the weight of a point above it."""
    bends = np.full(X.shape[1] - 2, stiffness)  # the penalty on second differences has five bands
    diagonal, beside = np.convolve(bends, [1.0, 4, 1]), np.convolve(bends, [-2.0, -2, 0])
    result = np.zeros((len(X), X.shape[1] + 2))
    _reweigh(np.ascontiguousarray(X), diagonal, beside, np.r_[bends, 0, 0], asymmetry, result)
    return result[:, :-2]


@compiled
def _reweigh(
    X: Matrix, diagonal: Vector, beside: Vector, beyond: Vector, asymmetry: float, out: Matrix
) -> None:
    p = X.shape[1]
    first, second, weights = np.empty(p), np.empty(p), np.empty(p)
    for row in range(len(X)):
        x, z = X[row], out[row]
        weights[:] = 1.0
        for _ in range(MOST_ROUNDS):
            # Banded elimination. A name's digit says how many channels back its value is from.
            band1 = first1 = far1 = second1 = far2 = second2 = y1 = y2 = 0.0
            for j in range(p):
                inverse = 1 / (diagonal[j] + weights[j] - band1 * first1 - far2 * second2)
                y = weights[j] * x[j] - first1 * y1 - second2 * y2
                band1, far2, second2 = beside[j] - far1 * first1, far1, second1
                far1, y2, y1 = beyond[j], y1, y
                first1, second1 = band1 * inverse, far1 * inverse
                first[j], second[j], z[j] = first1, second1, y * inverse
            changed = False
            for j in range(p - 1, -1, -1):
                z[j] -= first[j] * z[j + 1] + second[j] * z[j + 2]
                weight = asymmetry if x[j] > z[j] else 1 - asymmetry
                changed |= weight != weights[j]
                weights[j] = weight
            if not changed:
                break
