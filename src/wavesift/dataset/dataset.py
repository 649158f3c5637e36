"""The spectra and reference values of one target, ready to fit."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.spectra.axis import Axis


@dataclass(frozen=True, eq=False)
class Samples:
    X: Matrix  # (sample, channel), raw and finite
    y: Vector
    axis: Axis
    groups: Index  # 0, 1, ...; replicates share a number
    ids: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.y)

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    def take(self, rows: Mask | Index) -> "Samples":
        groups = np.unique(self.groups[rows], return_inverse=True)[1]
        return replace(self, X=self.X[rows], y=self.y[rows], groups=groups, ids=self.ids[rows])
