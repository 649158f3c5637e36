"""Finding suspects: mistyped reference values and bad scans."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from wavesift.arrays import Mask, Matrix, Vector
from wavesift.dataset.analyses import Specimens, at_most
from wavesift.dataset.dataset import Samples
from wavesift.dataset.folds import deal
from wavesift.explore.odd_spectra import odd_spectra
from wavesift.methods.auto.evidence import learn_kernel
from wavesift.methods.auto.kernel_ridge import predict_with_spread
from wavesift.methods.auto.views import views
from wavesift.methods.selectors.mod_vip_mcuve import MAD_TO_SD
from wavesift.pls.compiling import one_blas_thread

FEWEST_SAMPLES = 12  # fewer cannot say what is usual
MOST_SUSPECTS = 0.25  # of the samples; more are a second population, not exceptions
FALSE_ALARM = 0.01  # the chance of any suspect in a clean set with Gaussian errors
MAD_EFFICIENCY = 0.37  # the MAD of n errors is as steady as the deviation of 0.37 n
DOUBTFUL = 3.0  # deviations; such samples are kept from judging the others
TRUSTED_ALLOWANCE = 2.0  # times the usual error, however far a judge's spectrum is from the rest
WILD = 3.0  # times the range of most references, as when a decimal point slips
TRIVIAL = 0.05  # of the spread of the references: a smaller miss does no harm
NEIGHBOURS = 40  # at most: the samples of a like value that show how large errors are at that level
N_KNOTS, WINDOW, MOST_JUDGES, MOST_ROUNDS = 8, 15, 500, 3


@dataclass(frozen=True)
class Suspect:
    row: int  # among the samples that were searched
    id: str
    kind: Literal["reference", "spectrum"]
    reference: float
    expected: float  # from the other samples
    size: float  # the miss or the spectrum's misfit, over the usual one
    harmful: bool  # a robust fit sets it aside

    @property
    def reason(self) -> str:
        if self.kind == "reference":
            usual = abs(self.reference - self.expected) / self.size
            return (
                f"its reference is {self.reference:.4g} but its spectrum says {self.expected:.4g}, "
                f"where samples like it are usually within {usual:.2g}"
            )
        return f"its spectrum is unlike the others, with {self.size:.0f} times the usual misfit"


def find_suspects(samples: Samples, seed: int) -> tuple[Suspect, ...]:
    """Return the suspects among these samples, judged by them alone, in the order of the rows."""
    if samples.n_groups < FEWEST_SAMPLES:
        return ()
    with one_blas_thread():
        misfit, odd, bad = odd_spectra(samples.X, samples.groups, cutoff(len(samples)), seed)
        specimens = Specimens(samples, apart=bad)
        expected, miss, wrong = _cross_examine(samples, specimens, bad[specimens.first_row], seed)
    expected, miss = expected[specimens.of_row], miss[specimens.of_row]
    harmful = bad | wrong[specimens.of_row]
    if harmful.mean() > MOST_SUSPECTS or np.ptp(samples.y[~harmful]) == 0:
        harmful[:] = False
    return tuple(
        Suspect(
            row=row,
            id=str(samples.ids[row]),
            kind="spectrum" if odd[row] else "reference",
            reference=float(samples.y[row]),
            expected=float(expected[row]),
            size=float(misfit[row] if odd[row] else miss[row]),
            harmful=bool(harmful[row]),
        )
        for row in np.flatnonzero(odd | harmful).tolist()
    )


def cutoff(n: int) -> float:
    """Return the robust deviations that the largest of n sound values is unlikely to pass."""
    return float(stdtrit(MAD_EFFICIENCY * n, 1 - FALSE_ALARM / (2 * n)))


def _cross_examine(
    samples: Samples, specimens: Specimens, bad_scan: Mask, seed: int
) -> tuple[Vector, Vector, Mask]:
    """Return each specimen's value by the others, its miss in deviations, and if it is wrong."""
    y = specimens.y
    spectra = [specimens.mean(v.of(samples)) for v in views(samples, (WINDOW,)) if len(v.channels)]
    folds = deal(specimens.groups, 10, np.random.default_rng([seed, 5])).test
    jury, heard = _Jury(spectra, y, folds, seed), ~_absurd(specimens) & ~bad_scan

    # Wrong values would hide each other, so only trusted samples judge. The doubtful ones are
    # predicted like the rest, and trusted again as soon as they fit.
    offset = np.abs(y - np.median(y))
    trusted = heard & (offset < DOUBTFUL * MAD_TO_SD * (np.median(offset) or np.inf))
    expected, miss, limit = y, np.zeros(len(y)), cutoff(len(y))
    for _ in range(MOST_ROUNDS):
        if not jury.can_judge(trusted):
            return expected, miss, miss > limit
        # A spectrum far from the others is allowed a larger error, so an extreme sample passes.
        expected, spread = jury.predict(trusted)
        spread /= np.median(spread)
        usual = _usual_error(y - expected, spread, expected, y[trusted].std())
        miss = np.abs(y - expected) / usual
        # A wrong judge bends the kernel to widen its own allowance, so little of it earns trust.
        excess = np.maximum(spread / TRUSTED_ALLOWANCE, 1)
        before, trusted = trusted, (miss * excess < DOUBTFUL) & ~bad_scan
        if np.array_equal(before, trusted):
            break

    # Genuine samples of an unusual kind predict each other, so the doubtful ones are heard too.
    # A mistake may do so by chance, so those that stay wrong are then not heard again.
    heard, alone = heard | before, miss
    accused = heard & (alone > limit)
    for _ in range(2):
        if not accused.any() or not jury.can_judge(heard):
            break
        miss = np.minimum(alone, np.abs(y - jury.predict(heard)[0]) / usual)
        if (miss[accused] <= limit).all():
            break
        heard, accused = heard & (miss <= limit), accused & (miss <= limit)
    return expected, alone, miss > limit


@dataclass
class _Jury:
    """A small `auto`, too stiff to bend its weights round a wrong value."""

    spectra: list[Matrix]  # (specimen, channel), one a view
    y: Vector
    folds: Mask  # (fold, specimen), true where held out
    seed: int

    def can_judge(self, trusted: Mask) -> bool:
        values = np.unique(self.y[at_most(MOST_JUDGES, trusted, self.seed)])
        return bool(self.spectra and len(values) > 1 and (trusted & ~self.folds).any(axis=1).all())

    def predict(self, trusted: Mask) -> tuple[Vector, Vector]:
        """Predict each fold from the trusted specimens outside it, with the relative spread."""
        y, rows = self.y, at_most(MOST_JUDGES, trusted, self.seed)
        learned = [learn_kernel(X[rows], y[rows], N_KNOTS, nonlinear=True) for X in self.spectra]
        ranks = np.argsort([-each.log_evidence for each in learned], kind="stable")
        self.spectra = [self.spectra[rank] for rank in ranks[:2]]  # the rest will not catch up
        kernel, X = learned[ranks[0]].kernel, self.spectra[0]
        expected, spread = np.empty((2, len(y)))
        for held in self.folds:
            rows = at_most(MOST_JUDGES, trusted & ~held, self.seed)
            expected[held], spread[held] = predict_with_spread(kernel, X[rows], y[rows], X[held])
        return expected, spread


def _absurd(specimens: Specimens) -> Mask:
    """Return the references that are wildly off, or outvoted by their own replicates."""
    low, middle, high = np.quantile(specimens.y, [0.1, 0.5, 0.9])
    wild = np.abs(specimens.y - middle) > WILD * (high - low or np.inf)
    most_scans = np.zeros(specimens.groups.max() + 1, dtype=int)
    np.maximum.at(most_scans, specimens.groups, specimens.n_scans)
    outvoted = (specimens.n_scans == 1) & (most_scans[specimens.groups] > 1)
    return wild | (outvoted & (outvoted.mean() <= MOST_SUSPECTS))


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
