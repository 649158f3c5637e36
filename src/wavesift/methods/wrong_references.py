"""Finding lab values that their own spectra, or their sample's other scans, contradict."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.dataset.analyses import Analyses
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.folds import at_most, deal
from wavesift.explore.odd_spectra import MAD_TO_SD, cutoff
from wavesift.methods.auto.evidence import learn_kernels
from wavesift.methods.auto.held_out import predict_folds
from wavesift.methods.auto.views import views

MOST_WRONG = 0.25  # of the samples; more are a second population, not exceptions
DOUBTFUL = 3.0  # deviations; such samples are kept out of the model that checks the others
CERTAIN = 2.0  # times the cut-off: no long tail of honest errors reaches so far
SOUND_ALLOWANCE = 2.0  # times the usual error, however far a spectrum is from the rest
WILD = 3.0  # times the range of most references, as when a decimal point slips
BORNE_OUT = 1 / 3  # of an extreme value's distance from the median; a slipped point leaves a tenth
TRIVIAL = 0.05  # of the spread of the references: a smaller miss does no harm
NEIGHBOURS = 40  # at most: the samples of a like value that show how large errors are at that level
N_KNOTS, WINDOW, MOST_FITTED, MOST_ROUNDS = 8, 15, 500, 3


class Findings(NamedTuple):
    """One entry an analysis."""

    expected: Vector
    miss: Vector  # in robust deviations
    wrong: Mask
    certain: Mask
    extreme: Mask  # beyond the other values, with a spectrum that bears it out
    by_replicates: Mask  # it is the sample's other scans that contradict it

    def take(self, rows: Index) -> "Findings":
        return Findings(*(np.take(values, rows) for values in self))  # type: ignore[arg-type]


def check_references(data: Dataset, analyses: Analyses, bad_scan: Mask, seed: int) -> Findings:
    """Predict each value from the other samples, and compare it with its own sample's others."""
    y, limit = analyses.y, cutoff(len(analyses))
    low, middle, high = np.quantile(y, [0.1, 0.5, 0.9])
    rival, outvoted, tied = _disputes(analyses, TRIVIAL * (high - low))
    wild = np.abs(y - middle) > WILD * (high - low or np.inf)

    spectra = [analyses.mean(v.of(data)) for v in views(data, (WINDOW,)) if len(v.channels)]
    folds = deal(analyses.groups, 10, np.random.default_rng([seed, 5])).test
    model = _StiffModel(spectra, y, folds, data.batches[analyses.first_row], seed)
    expected, miss, least_miss, sound = _misses(model, ~wild, ~(bad_scan | outvoted | tied), limit)

    # No model extrapolates well, so a spectrum that points the same way is all that can be asked.
    low, high = (y[sound].min(), y[sound].max()) if sound.any() else (-np.inf, np.inf)
    beyond = ((y > high) & (expected > high)) | ((y < low) & (expected < low))
    reach = np.abs(expected - middle) / np.where(beyond, np.abs(y - middle), np.inf)
    extreme = (reach > BORNE_OUT) & (reach < 1 / BORNE_OUT)

    by_replicates = outvoted | (tied & (np.abs(y - expected) > np.abs(y[rival] - expected)))
    wrong = by_replicates | ((least_miss > limit) & ~extreme)
    certain = by_replicates | (least_miss > CERTAIN * limit)
    expected = np.where(by_replicates, y[rival], expected)
    return Findings(expected, miss, wrong, certain, extreme, by_replicates)


def _disputes(analyses: Analyses, trivial: float) -> tuple[Index, Mask, Mask]:
    """Return each analysis's strongest rival in its sample, and which ones lose to it or tie.

    Where a sample's scans seldom share a value, differing is no sign of a mistake.
    """
    y, n_scans, samples = analyses.y, analyses.n_scans, analyses.samples
    order = np.lexsort((-n_scans, samples))
    starts = np.searchsorted(samples[order], samples)
    leader, second = order[starts], order[np.minimum(starts + 1, len(y) - 1)]
    own = np.arange(len(y))
    rival = np.where((leader == own) & (samples[second] == samples), second, leader)
    differs = np.abs(y - y[rival]) > trivial
    outvoted, tied = differs & (n_scans < n_scans[rival]), differs & (n_scans == n_scans[rival])
    repeated = np.bincount(samples, n_scans)[samples] > 1
    rare = n_scans[outvoted | tied].sum() <= MOST_WRONG * n_scans[repeated].sum()
    return rival, outvoted & rare, tied & rare


@dataclass
class _StiffModel:
    """A small `auto`, too stiff to bend its weights round a wrong value."""

    spectra: list[Matrix]  # (analysis, channel), one a view
    y: Vector
    folds: Mask  # (fold, analysis), true where held out
    batches: Index
    seed: int

    def can_fit(self, sound: Mask) -> bool:
        values = np.unique(self.y[at_most(MOST_FITTED, sound, self.seed)])
        return bool(self.spectra and len(values) > 1 and (sound & ~self.folds).any(axis=1).all())

    def predict(self, sound: Mask) -> tuple[Vector, Vector]:
        """Predict each fold from the sound analyses outside it, with the relative spread."""
        y, rows = self.y, at_most(MOST_FITTED, sound, self.seed)
        learned = learn_kernels((X[rows] for X in self.spectra), y[rows], N_KNOTS, most_bent=2)
        ranks = np.argsort([-each.log_evidence for each in learned], kind="stable")
        self.spectra = [self.spectra[rank] for rank in ranks[:2]]  # the rest will not catch up
        kernel, X = learned[ranks[0]].kernel, self.spectra[0]
        expected, spread = predict_folds(kernel, X, y, rows, self.folds)
        if self.batches.any():  # what a whole batch misses by is its bias, and nobody's mistake
            by_batch = pd.Series(y - expected).groupby(self.batches)
            expected += np.where(by_batch.transform("size") >= 3, by_batch.transform("median"), 0)
        return expected, spread


def _misses(
    model: _StiffModel, plausible: Mask, usable: Mask, limit: float
) -> tuple[Vector, Vector, Vector, Mask]:
    """Return the expected values, the misses, the least miss under any fit, and who is sound."""
    # Wrong values would hide each other, so the model is fitted to the sound samples alone. The
    # doubtful ones are predicted like the rest, and count as sound again as soon as they fit.
    y = model.y
    offset = np.abs(y - np.median(y))
    sound = usable & plausible & (offset < DOUBTFUL * MAD_TO_SD * (np.median(offset) or np.inf))
    expected, miss = y, np.zeros(len(y))
    for _ in range(MOST_ROUNDS):
        if not model.can_fit(sound):
            return expected, miss, miss, sound
        # A spectrum far from the others is allowed a larger error, so an extreme sample passes.
        expected, spread = model.predict(sound)
        spread /= np.median(spread)
        usual = _usual_error(y - expected, spread, expected, y[sound].std())
        miss = np.abs(y - expected) / usual
        # A wrong value bends the kernel to widen its own allowance, so little of that counts here.
        excess = np.maximum(spread / SOUND_ALLOWANCE, 1)
        fitted, sound = sound, (miss * excess < DOUBTFUL) & usable
        if np.array_equal(fitted, sound):
            break

    # Genuine samples of an unusual kind predict each other, so fit again with the doubtful ones.
    # A mistake may clear another by chance, so once more without those that are still missed.
    wider, least = (usable & plausible) | fitted, miss
    missed = wider & (miss > limit)
    for _ in range(2):
        if not missed.any() or not model.can_fit(wider):
            break
        least = np.minimum(miss, np.abs(y - model.predict(wider)[0]) / usual)
        if (least[missed] <= limit).all():
            break
        wider, missed = wider & (least <= limit), missed & (least <= limit)
    return expected, miss, least, sound


def _usual_error(errors: Vector, spread: Vector, level: Vector, y_spread: float) -> Vector:
    """Return each error's robust deviation: the overall one, or that at its level if larger."""
    sizes = np.abs(errors) / spread
    order = np.argsort(level, kind="stable")
    width = min(NEIGHBOURS, len(sizes) // 4)
    running = np.median(np.lib.stride_tricks.sliding_window_view(sizes[order], width), axis=1)
    local = running[np.clip(np.argsort(order) - width // 2, 0, len(running) - 1)]
    # A sample with close neighbours has the same lab error, so it is held to no stricter standard.
    usual = MAD_TO_SD * np.maximum(local, np.median(sizes)) * np.maximum(spread, 1)
    return np.maximum(usual, TRIVIAL * y_spread / cutoff(len(sizes)))
