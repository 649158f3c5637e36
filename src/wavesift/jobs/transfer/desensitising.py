"""Making a model blind to the differences between two instruments that standardisation leaves.

A sharp model magnifies small differences, most of which are the second instrument's own noise. So
its coefficients get a change w that minimises

    mean over the transfer samples of (gap in prediction - difference in spectrum . w)^2
        + penalty x w' (S + floor x I) w

where S is the covariance of the calibration spectra, as the domain keeps it. The second term is the
change in the calibration samples' predictions: what the model knows is the last thing to be moved.
"""

import numpy as np

from wavesift.arrays import Matrix, Vector
from wavesift.model.domain import Domain

FLOORS = 0.1, 1.0, 10.0  # times the variance of a difference outside the domain's components
PENALTIES = 0.1, 1.0, 10.0
ROUNDING = 1e-6
LEAST_SLOPE = 0.1


def updates(domain: Domain, Z: Matrix, Z_dest: Matrix, wanted: Vector, got: Vector) -> Matrix:
    """Return one row for each setting, to multiply `features` of the second instrument by.

    `wanted` and `got` are the predictions from the first instrument's spectra and the second's.
    """
    differences = Z_dest - Z
    differences -= differences.mean(axis=0)
    n, loadings = len(Z), domain.loadings
    inside = differences @ loadings.T
    outside = differences - inside @ loadings
    level = float(max(np.sum(outside**2), ROUNDING * np.sum(differences**2))) / n**2
    level = max(level, ROUNDING**2 * float(domain.spread[0]) ** 2)

    centred = got - got.mean()
    slopes = np.array([1.0, max(centred @ wanted / (centred @ centred or 1.0), LEAST_SLOPE)])
    gaps = wanted - wanted.mean() - slopes[:, None] * centred  # (slope, sample)
    changes = [np.zeros((len(slopes), Z.shape[1]))]
    for floor in FLOORS:
        left, sizes, right = np.linalg.svd(
            _whitened(differences, domain, floor * level), full_matrices=False
        )
        for penalty in PENALTIES:
            solution = gaps @ left * (sizes / (sizes**2 + n * penalty)) @ right
            changes.append(_whitened(solution, domain, floor * level))
    rows = np.c_[
        np.zeros(len(changes) * len(slopes)), np.tile(slopes, len(changes)), np.vstack(changes)
    ]
    rows[:, 0] = wanted.mean() - rows @ features(Z_dest, got).mean(axis=0)
    return rows


def features(Z: Matrix, predicted: Vector) -> Matrix:
    """Return what an update is linear in: 1, the unchanged prediction, and the spectrum."""
    return np.c_[np.ones(len(Z)), predicted, Z]


def _whitened(rows: Matrix, domain: Domain, floor: float) -> Matrix:
    """Multiply by the inverse square root of S + floor x I."""
    inside = rows @ domain.loadings.T
    scales = (domain.spread**2 + floor) ** -0.5 - floor**-0.5
    return rows * floor**-0.5 + (inside * scales) @ domain.loadings
