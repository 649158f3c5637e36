"""Whether there is a signal, and whether the method beat the full spectrum."""

from math import expm1
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from wavesift.arrays import Index, Vector
from wavesift.assessment.nested import HeldOut

Verdict = Literal["no signal", "helped", "no clear difference", "hurt"]

USELESS_Q2 = 0.05
ROUNDING = 1e-12  # of the variance of y


def judge(held_out: HeldOut) -> Verdict:
    """Compare the squared errors with full-spectrum PLS's, sample by sample, at the 95% level."""
    samples = held_out.samples
    if not has_signal(held_out):
        # A second try at the same data needs twice the evidence.
        clear = 1 - (1 - chance_q2(samples.n_groups)) ** 2
        return "hurt" if held_out.explained(held_out.rmse_baseline) > clear else "no signal"
    excess = held_out.errors**2 - (held_out.baseline - samples.y) ** 2
    mean, margin = mean_and_margin(excess, samples.groups)
    if abs(mean) <= max(margin, ROUNDING * samples.y.var()):
        return "no clear difference"
    return "hurt" if mean > 0 else "helped"


def has_signal(held_out: HeldOut) -> bool:
    """Return whether the method itself clearly beats guessing the mean."""
    return held_out.q2 > chance_q2(held_out.samples.n_groups)


def chance_q2(n_samples: int) -> float:
    """Return a Q2 that luck rarely gives.

    Without signal, the correlation of cross-validated predictions with y has a variance of about
    2 / n. Two standard deviations of it explain about 8 / n.
    """
    return max(USELESS_Q2, -expm1(-8 / n_samples))


def mean_and_margin(values: Vector, groups: Index) -> tuple[float, float]:
    """Return the mean and the half-width of its 95% interval, counting replicates as one sample."""
    mean = values.mean()
    totals = np.bincount(groups, values - mean)
    n = len(totals)
    error = np.sqrt(totals @ totals * n / (n - 1)) / len(values)
    return float(mean), float(stdtrit(n - 1, 0.975) * error)
