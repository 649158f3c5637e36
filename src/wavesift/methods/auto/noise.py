"""The errors of scans: each scan's own, the lab's, and the offset of a whole batch."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wavesift.arrays import Index, Matrix, Vector
from wavesift.dataset.partitions import means, numbered, sample_weights


@dataclass(frozen=True)
class Noise:
    """The unit is the variance of an analysis: the lab's error plus that of its scans' mean.

    So every sample counts the same, however often it was scanned.
    """

    analyses: Index  # (scan,); scans with one number share the lab's error
    scan_share: float = 1.0  # of that unit; the less, the more closely those scans must agree
    offsets: Matrix | None = None  # (scan, batch): the deviation of its batch's offset, or zero

    @property
    def trust(self) -> Vector:
        return sample_weights(self.analyses)

    @property
    def together(self) -> Matrix:
        """(scan, scan): 1 where they share an analysis."""
        return (self.analyses[:, None] == self.analyses).astype(float)

    def take(self, rows: Index) -> Self:
        offsets = None if self.offsets is None else self.offsets[rows]
        return replace(self, analyses=numbered(self.analyses[rows]), offsets=offsets)

    def covariance(self) -> Matrix:
        result = np.diag(self.scan_share / self.trust)
        if self.scan_share < 1:
            result += (1 - self.scan_share) * self.together
        return result if self.offsets is None else result + self.offsets @ self.offsets.T

    def parted(self, table: Matrix) -> Matrix:
        """Spread the rows about their analyses' means, so that they count as independent."""
        if self.scan_share == 1:
            return table
        middle = means(self.analyses, table)[self.analyses]
        return middle + (table - middle) / self.scan_share**0.5
