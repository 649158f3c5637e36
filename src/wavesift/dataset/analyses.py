"""Replicate scans as one observation."""

import numpy as np
from scipy.sparse import csr_array

from wavesift.arrays import Index, Mask, Matrix
from wavesift.dataset.dataset import Samples


class Specimens:
    """Scans that share a group and a reference value share its error too, so they count once."""

    def __init__(self, samples: Samples, apart: Mask | None = None) -> None:
        """The rows marked `apart` are not joined with unmarked ones."""
        keys = np.c_[samples.groups, samples.y, np.zeros(len(samples)) if apart is None else apart]
        _, first, of_row, n_scans = np.unique(keys, True, True, True, axis=0)
        # In the order of the rows, which no change of unit can alter.
        order = np.argsort(first)
        self.first_row, self.n_scans = first[order], n_scans[order]
        self.of_row = np.argsort(order)[of_row]
        self.y, self.groups = samples.y[self.first_row], samples.groups[self.first_row]

    def __len__(self) -> int:
        return len(self.y)

    def mean(self, X: Matrix) -> Matrix:
        """Return each specimen's mean spectrum."""
        shares = 1 / self.n_scans[self.of_row]
        return csr_array((shares, (self.of_row, np.arange(len(X))))) @ X


def at_most(count: int, among: Mask, seed: int) -> Index:
    """Return the marked positions, or a random `count` of them."""
    order = np.random.default_rng([seed, 3]).permutation(len(among))
    return np.sort(order[among[order]][:count])
