"""One regression problem, as the selection methods see it."""

from dataclasses import dataclass, field, replace

import numpy as np

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.dataset.folds import Folds
from wavesift.pls.resampling import held_out_errors
from wavesift.spectra.axis import Axis


@dataclass(frozen=True)
class Problem:
    X: Matrix  # (sample, channel)
    y: Vector
    axis: Axis
    groups: Index  # 0, 1, ...; replicates share a number
    folds: Folds  # for every choice made by cross-validation
    seed: int
    rough: bool = False  # its errors only steer choices, so single precision will do
    _curves: dict[int, Vector] = field(default_factory=dict, init=False, repr=False)

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    def rng(self) -> np.random.Generator:
        """Return a new generator, so that a result never depends on what ran before it."""
        return np.random.default_rng([self.seed, 1])

    def channels(self, kept: Mask | Index) -> "Problem":
        """Return the problem on some of the channels."""
        return replace(self, X=self.X[:, kept], axis=self.axis.take(kept))

    def scaled(self, weights: Vector) -> "Problem":
        """Return the problem with each channel multiplied by its weight."""
        return replace(self, X=self.X * weights)

    def most_components(self, wanted: int) -> int:
        """Return how many of the wanted components every fold can fit."""
        return max(1, min(wanted, self.X.shape[1], int(self.folds.train.sum(axis=1).min()) - 1))

    def errors(self, max_components: int) -> Matrix:
        """Return the folds' held-out errors, as (held-out row, component count)."""
        count = self.most_components(max_components)
        return held_out_errors(self.X, self.y, self.folds, count, self.rough)

    def mse(self, max_components: int) -> Vector:
        """Return the pooled mean squared held-out error for 1, 2, ... components."""
        count = self.most_components(max_components)
        if count not in self._curves:  # methods that share a problem ask for the same curve
            errors = self.errors(count)
            self._curves[count] = np.einsum("ia,ia->a", errors, errors) / len(errors)
        return self._curves[count]
