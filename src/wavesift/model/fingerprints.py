"""Recognising a model's own calibration spectra, by four rounded scores each.

They hold neither ids nor lab values, and survive a file that is saved again with fewer digits.
"""

import numpy as np

from wavesift.arrays import Mask, Matrix

N_SCORES = 4  # two different spectra agree in so many about once in 10^10 pairs
STEPS = 2000  # to a standard deviation
TOLERANCE = 10  # steps
NUMBER = np.dtype("<i2")
SIZE = N_SCORES * NUMBER.itemsize  # bytes a spectrum
BLOCK = 64  # new spectra compared at once


def of(scores: Matrix) -> bytes:
    """Return the fingerprints of spectra with these standardised scores, sorted by the first."""
    return np.unique(_rounded(scores), axis=0).astype(NUMBER).tobytes()


def recognise(fingerprints: bytes, scores: Matrix) -> Mask:
    """Return which spectra, given by their standardised scores, have one of these fingerprints."""
    known = np.frombuffer(fingerprints, NUMBER).reshape(-1, N_SCORES).astype(int)
    new = _rounded(scores)
    found = _near(known, new) & (np.abs(new) < np.iinfo(NUMBER).max).all(axis=1)
    # A model of one or two channels has so few scores that strangers match too. Decoys show it.
    aside = 3 * TOLERANCE * np.eye(N_SCORES, dtype=int)[0]
    by_chance = max(_near(known, new + aside).mean(), _near(known, new - aside).mean())
    sure = found.mean() > 0.9 or (scores.shape[1] > 2 and found.mean() > 3 * by_chance)
    return found & sure


def _rounded(scores: Matrix) -> np.ndarray:
    leading = np.zeros((len(scores), N_SCORES))
    leading[:, : scores.shape[1]] = scores[:, :N_SCORES]
    most = np.iinfo(NUMBER).max
    return np.nan_to_num(leading * STEPS, nan=most).round().clip(-most, most).astype(int)


def _near(known: np.ndarray, new: np.ndarray) -> Mask:
    found, order = np.zeros(len(new), dtype=bool), new[:, 0].argsort()
    for start in range(0, len(new), BLOCK):
        rows = order[start : start + BLOCK]
        ends = new[rows[0], 0] - TOLERANCE, new[rows[-1], 0] + TOLERANCE + 1
        gaps = np.abs(new[rows, None] - known[slice(*np.searchsorted(known[:, 0], ends))])
        found[rows] = (gaps <= TOLERANCE).all(axis=2).any(axis=1)
    return found
