"""Aiming a blend at one batch, of which a few samples have lab values.

Every batch gets an offset of its own, so the old ones teach the slopes and the new one sets the
level. Its samples also say which views carry over to it.
"""

from dataclasses import replace

import numpy as np

from wavesift.arrays import Mask, Matrix
from wavesift.dataset.dataset import Dataset
from wavesift.methods.auto.kernel_ridge import Solved
from wavesift.methods.auto.parts import Part, Scans, reshared

FREE = 30.0  # times the noise: offsets this large leave the weights to be learned within batches
SIZES = FREE / 2.0 ** np.arange(-2, 9)  # down to an eighth of the noise, which is as good as none
MOST_POWER = 6  # a view whose error there is an eighth larger loses at most half its share


def free_offsets(data: Dataset) -> Matrix:
    """Return `Noise.offsets` that let each batch lie anywhere."""
    batches = data.batches
    return FREE * (batches[:, None] == np.arange(batches.max() + 1))


def offset_scale(scans: Scans, part: Part) -> float:
    """Return the factor by which the evidence would have the free offsets changed."""
    kernel, offsets, y = part.learned.kernel, scans.noise.offsets, scans.y
    assert offsets is not None
    A, within = kernel.weigh(part.view.of(scans.data)), replace(scans.noise, offsets=None)
    covariance = kernel.covariance(A, A) + replace(within, scan_share=part.scan_share).covariance()
    between = offsets @ offsets.T

    def loss(scale: float) -> float:
        factor, ones, dual, constant = Solved.of(covariance + scale**2 * between, y)
        complexity = 2 * np.log(factor.diagonal()).sum() + np.log(ones.sum())
        return float((len(y) - 1) * np.log(dual @ (y - constant)) + complexity)

    return float(min(SIZES / FREE, key=loss))


def favouring(parts: list[Part], scans: Scans, own: Mask) -> list[Part]:
    """Shift the shares to the parts that predict the marked scans best when they are held out."""
    trust = scans.noise.trust * own
    squares = np.array([trust @ scans.errors(part) ** 2 for part in parts])
    # Half the power of Bayes' rule, less the sample that sets the level: errors have long tails.
    power = np.clip((trust.sum() - 1) / 2, 0, MOST_POWER)
    return reshared(parts, (squares / squares.min()) ** (-power / 2)) if squares.all() else parts
