"""Scans that share one lab analysis, as one observation."""

import numpy as np

from wavesift.arrays import Mask, Matrix, Vector
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.partitions import crossed, means


class Analyses:
    """Scans that share a sample and a reference value share its error too, so they count once."""

    def __init__(self, data: Dataset, y: Vector, apart: Mask | None = None) -> None:
        """The rows marked `apart` are not joined with unmarked ones."""
        self.of_row = crossed(data.samples, y)
        if apart is not None:
            self.of_row = crossed(self.of_row, apart)
        _, self.first_row, self.n_scans = np.unique(self.of_row, True, return_counts=True)
        self.y = y[self.first_row]
        self.samples, self.groups = data.samples[self.first_row], data.groups[self.first_row]

    def __len__(self) -> int:
        return len(self.y)

    def mean(self, X: Matrix) -> Matrix:
        """Return the mean spectrum behind each analysis."""
        return X if len(X) == len(self) else means(self.of_row, X)
