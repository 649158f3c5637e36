"""Recognising a model's own calibration spectra, by four rounded scores each.

They hold neither ids nor lab values, and survive a file that is saved again with fewer digits.
"""

import numpy as np

from wavesift.arrays import Mask, Matrix

N_SCORES = 4  # two different spectra agree in so many about once in 10^10 pairs
STEPS = 2000  # to a standard deviation
TOLERANCES = 10, 40, 160  # in steps; the loose ones are for files saved with fewer digits
MANY = 0.25  # of the spectra: a loose match counts only if so many have one
NUMBER = np.dtype("<i2")
SIZE = N_SCORES * NUMBER.itemsize  # bytes a spectrum


def of(scores: Matrix) -> bytes:
    """Return the fingerprints of spectra with these standardised scores, sorted by the first."""
    return np.unique(_rounded(scores), axis=0).astype(NUMBER).tobytes()


def recognise(fingerprints: bytes, scores: Matrix) -> Mask:
    """Return which spectra, given by their standardised scores, have one of these fingerprints."""
    from scipy.spatial import KDTree  # `predict` does without SciPy

    known = KDTree(np.frombuffer(fingerprints, NUMBER).reshape(-1, N_SCORES))
    new = _rounded(scores)
    inside = (np.abs(new) < np.iinfo(NUMBER).max).all(axis=1)
    for tolerance in TOLERANCES:
        # With few scores or a loose tolerance, strangers match too. Decoys show how often.
        aside = 3 * tolerance * np.eye(N_SCORES, dtype=int)[0]
        gaps, _ = known.query(
            [new, new - aside, new + aside], p=np.inf, distance_upper_bound=tolerance + 0.5
        )
        found, *decoys = np.isfinite(gaps) & inside
        by_chance = max(decoy.mean() for decoy in decoys)
        if tolerance == TOLERANCES[0]:
            sure = found.mean() > 0.9 or (scores.shape[1] > 2 and found.mean() > 3 * by_chance)
            recognised = found & sure
        elif scores.shape[1] >= N_SCORES and found.mean() > MANY + 3 * by_chance:
            recognised = found
    return recognised


def _rounded(scores: Matrix) -> np.ndarray:
    leading = np.zeros((len(scores), N_SCORES))
    leading[:, : scores.shape[1]] = scores[:, :N_SCORES]
    most = np.iinfo(NUMBER).max
    return np.nan_to_num(leading * STEPS, nan=most).round().clip(-most, most).astype(int)
