"""Finding scans whose shape the other spectra cannot reproduce."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.dataset.folds import at_most, deal
from wavesift.explore.pca import principal_axes
from wavesift.preprocessing.candidates import FEWEST_CHANNELS

MAD_TO_SD = 1.4826
FALSE_ALARM = 0.01  # the chance of any suspect in a clean set with Gaussian errors
MAD_EFFICIENCY = 0.37  # the MAD of n errors is as steady as the deviation of 0.37 n
FEWEST_SAMPLES = 8  # fewer cannot say what is usual
CORE = 0.75  # the share of the spectra taken to be sound
N_DIRECTIONS = 250
MOST_COMPONENTS = 10
SAMPLES_A_COMPONENT = 4
MOST_SPECTRA = 250  # enough to place that many components
# Times the usual misfit. Less than MILD is unremarkable even where misfits hardly differ. Up to
# GROSS, an oddity does a model more good than harm, by teaching it what to ignore.
MILD, GROSS = 3.0, 10.0
FARTHEST_GENUINE = 10.0  # times the usual distance from the mean spectrum
ALIKE = 0.9  # the cosine between two misfits with one cause
ROUNDING = 1e-6  # of the usual distance from the mean spectrum


class Oddness(NamedTuple):
    misfit: Vector  # over the usual one
    odd: Mask
    bad: Mask  # grossly odd, and not as one of a kind of sample
    lone: Mask  # odd in a way that other samples are not

    def take(self, rows: Index) -> "Oddness":
        return Oddness(self.misfit[rows], self.odd[rows], self.bad[rows], self.lone[rows])


def cutoff(n: int) -> float:
    """Return the robust deviations that the largest of n sound values is unlikely to pass."""
    return float(stdtrit(MAD_EFFICIENCY * n, 1 - FALSE_ALARM / (2 * n)))


def odd_spectra(X: Matrix, groups: Index, seed: int) -> Oddness:
    """Judge each spectrum by its misfit, which is odd if its log passes the `cutoff`.

    The misfit is the distance from the principal components of sound spectra in other groups, as in
    ROBPCA (Hubert et al. 2005).
    """
    nothing = Oddness(np.ones(len(X)), *np.zeros((3, len(X)), dtype=bool))
    if X.shape[1] < FEWEST_CHANNELS:
        return nothing
    rng = np.random.default_rng([seed, 4])
    outlying = _outlyingness(X, rng)
    sound = outlying <= np.quantile(outlying, CORE)
    folds = deal(groups, 5, rng).test
    n_groups = int(groups.max()) + 1
    n_components = min(MOST_COMPONENTS, n_groups // SAMPLES_A_COMPONENT, X.shape[1] // 2)
    misfit, extent = np.empty((2, len(X)))
    for _ in range(2):  # the second pass takes back the sound spectra outside the core
        for rows in folds:
            known = at_most(MOST_SPECTRA, sound & ~rows if (sound & ~rows).any() else ~rows, seed)
            residuals, extent[rows] = _project(X[known], X[rows], n_components)
            misfit[rows] = np.linalg.norm(residuals, axis=1)
        usual_extent = np.median(extent)
        if usual_extent == 0:
            return nothing
        misfit = np.maximum(misfit, ROUNDING * usual_extent)
        misfit /= np.median(misfit)
        limit = np.exp(cutoff(len(X)) * MAD_TO_SD * np.median(np.abs(np.log(misfit))))
        # A genuine extreme sample has more of everything, its misfit included.
        in_proportion = 2 * np.minimum(extent / usual_extent, FARTHEST_GENUINE)
        sound = misfit <= np.maximum(np.clip(limit, MILD, GROSS), in_proportion)
    bad, lone = ~sound & (misfit > GROSS), ~sound
    if lone.any():
        residuals, _ = _project(X[at_most(MOST_SPECTRA, sound, seed)], X[lone], n_components)
        if (gross := bad[lone]).any():
            bad[bad] = ~_has_company(residuals[gross], groups[bad])
        lone[~sound] = ~_has_company(residuals, groups[~sound])
    return Oddness(misfit, ~sound, bad, lone)


def _outlyingness(X: Matrix, rng: np.random.Generator) -> Vector:
    """Return the largest robust score along lines through pairs of spectra (Stahel and Donoho).

    Unlike a distance from a fitted model, it is not fooled by a cluster of like outliers.
    """
    first, second = rng.integers(len(X), size=(2, N_DIRECTIONS))
    scores = (X[first] - X[second]) @ (X - X[0]).T
    scores = np.abs(scores - np.median(scores, axis=1, keepdims=True))
    spread = np.median(scores, axis=1, keepdims=True)
    return (scores / np.where(spread > 0, spread, np.inf)).max(axis=0)


def _project(known: Matrix, new: Matrix, n_components: int) -> tuple[Matrix, Vector]:
    """Return what the known spectra's components leave of new ones, and the distance along them."""
    mean = known.mean(axis=0)
    loadings, new = principal_axes(known - mean, n_components)[0].T, new - mean
    scores = new @ loadings
    return new - scores @ loadings.T, np.linalg.norm(scores, axis=1)


def _has_company(residuals: Matrix, groups: Index) -> Mask:
    """Return which residuals recur in two scans of other samples, as an ingredient's would."""
    shapes = residuals / np.linalg.norm(residuals, axis=1, keepdims=True)
    others = slice(None, None, len(shapes) // MOST_SPECTRA + 1)
    alike = (shapes @ shapes[others].T > ALIKE) & (groups[:, None] != groups[others])
    return alike.sum(axis=1) >= 2
