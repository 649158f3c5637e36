"""The errors of scans: the lab's, which the scans of a sample share, and each scan's own."""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Index, Matrix, Vector
from wavesift.dataset.partitions import means, numbered


@dataclass(frozen=True)
class Noise:
    """The mean of an analysis's scans has a variance of 1, however many they are."""

    analyses: Index  # (scan,)
    scan_share: float = 1.0  # of that variance; the rest is the lab's

    @property
    def trust(self) -> Vector:
        return 1 / np.bincount(self.analyses)[self.analyses]

    def covariance(self) -> Matrix:
        shared = (1 - self.scan_share) * (self.analyses[:, None] == self.analyses)
        return shared + np.diag(self.scan_share / self.trust)

    def parted(self, table: Matrix, rows: Index) -> Matrix:
        """Return these rows' values, spread about their analyses' means so as to err apart."""
        if self.scan_share == 1:
            return table
        analyses = numbered(self.analyses[rows])
        middle = means(analyses, table)[analyses]
        return middle + (table - middle) / self.scan_share**0.5
