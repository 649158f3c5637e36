"""The width of the 95% interval: conformal prediction, by distance and by level."""

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtri, stdtrit

from wavesift.arrays import Index, Vector
from wavesift.assessment.nested import HeldOut
from wavesift.assessment.quantiles import COVERAGE, error_limit, pooled_degrees
from wavesift.dataset.partitions import count, sample_weights
from wavesift.dataset.response import rms
from wavesift.model.domain import Distances
from wavesift.model.limits import Limits

FEWEST_FOR_LEVELS = 40  # samples; fewer cannot show how errors change along the range
N_LEVELS = 33  # of the stored curve; enough to follow a long upper tail
REACH = 0.1  # of the samples, by rank: the neighbours that tell of the errors at a level
PRIOR = 20  # samples' worth of the overall errors, which steady each level's own
LEAST = 0.5  # of the overall width


def with_interval(limits: Limits, held: HeldOut, distances: Distances) -> Limits:
    """Return the limits with the interval for new samples like these held-out ones."""
    sizes, samples = np.abs(held.errors) / limits.widening(distances), held.data.samples
    limits = replace(limits, half_width=error_limit(sizes, samples))
    if count(samples) < FEWEST_FOR_LEVELS or not np.median(sizes):
        return limits
    levels = np.linspace(limits.low, limits.high, N_LEVELS)
    growth = _by_level(sizes, held.predicted, samples, levels) / limits.half_width
    return replace(limits, growth=tuple(np.maximum(growth, LEAST).tolist()))


def widened(limits: Limits, held: HeldOut, distances: Distances) -> Limits:
    """Return the limits with an interval that also holds these errors, from batches left out."""
    # A new batch may err as much as a flagged one did, and yet look ordinary.
    caps = limits.t2, limits.q, limits.neighbour
    capped = Distances(*map(np.minimum, distances, caps))
    relative = held.errors / replace(limits, half_width=1.0).margin(capped, held.predicted)
    needed = error_limit(relative, held.data.samples)
    if held.data.batch_names is not None:  # a few batches tell little of the next one's bias
        batches = held.data.batches
        biases = np.bincount(batches, relative) / np.bincount(batches)
        inside = rms(relative - biases[batches]), held.data.n_samples
        degrees, level = (
            pooled_degrees((rms(biases), max(len(biases), 2)), inside),
            (1 + COVERAGE) / 2,
        )
        needed *= stdtrit(degrees, level) / ndtri(level)
    return replace(limits, half_width=max(limits.half_width, float(needed)))


def _by_level(sizes: Vector, predicted: Vector, samples: Index, levels: Vector) -> Vector:
    """Return the size that 95% of the errors stay within at each level of the prediction."""
    weights, order = sample_weights(samples), predicted.argsort()
    ranks = np.cumsum(weights[order]) / weights.sum()
    gaps = np.interp(levels, predicted[order], ranks)[:, None] - ranks[order.argsort()]
    near = weights * (np.exp(-0.5 * (gaps / REACH) ** 2) + PRIOR / weights.sum())
    usual = near @ sizes / near.sum(axis=1)
    relative = sizes / np.interp(predicted, levels, usual)
    # The tail may be longer at one level, but too few samples are there to show it shorter.
    order = relative.argsort()
    counts = np.cumsum(near[:, order], axis=1)
    tails = [np.interp(COVERAGE * row[-1] + 1, row, relative[order]) for row in counts]
    return usual * np.maximum(tails, error_limit(relative, samples))
