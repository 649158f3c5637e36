"""Piecewise direct standardisation (Wang, Veltkamp and Kowalski, 1991).

Departure: each window's regression is a ridge shrunk towards plain interpolation rather than
towards zero, so whatever the few transfer samples do not show is left as it was measured.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wavesift.arrays import Index, Matrix, Vector
from wavesift.model.standardisation import Standardisation
from wavesift.spectra.axis import Axis
from wavesift.spectra.matching import converted, on_axis

ANOTHER_UNIT = (
    3.0  # times the spread: percent for a fraction, say, rather than an instrument's gain
)


@dataclass(frozen=True)
class Alignment:
    """Where the model's channels lie among those of the second instrument."""

    axis: Axis  # the second instrument's channels at or beside one of the model's
    channels: Index  # their numbers on its whole axis
    positions: Vector  # (model's channel,), as fractional indices into `axis`

    @classmethod
    def between(cls, dest: Axis, model: Axis) -> Self:
        """An end channel may stand in for positions up to one step beyond it."""
        values = converted(dest, model.unit)[1].values
        inside = model.values.clip(values[0], values[-1])
        near = np.abs(inside - model.values) <= np.ptp(values) / max(len(values) - 1, 1)
        wanted = Axis(np.where(near, inside, model.values), model.unit)
        places = on_axis(np.arange(len(dest), dtype=float)[None], dest, wanted, True)[0]
        channels = np.union1d(np.floor(places), np.ceil(places)).astype(np.intp)
        return cls(dest.take(channels), channels, np.interp(places, channels, range(len(channels))))


@dataclass(frozen=True)
class Piecewise:
    reach: int  # channels on each side
    ridge: float | None  # relative to a window's sum of squares; None leaves only the offsets

    def __str__(self) -> str:
        if self.ridge is None:
            return "an offset for each channel"
        if self.reach == 0:
            return "an offset and a gain for each channel"
        return f"piecewise direct standardisation over {2 * self.reach + 1} channels"

    def fit(self, grid: Alignment, source: Matrix, dest: Matrix) -> Standardisation:
        """Return the map from `dest`, on the grid's axis, to the same samples in `source`."""
        width = min(2 * self.reach + 1 + bool((grid.positions % 1).any()), len(grid.axis))
        starts = (grid.positions.astype(np.intp) - self.reach).clip(0, len(grid.axis) - width)
        windows = starts[:, None] + np.arange(width)
        weights = np.maximum(1 - np.abs(windows - grid.positions[:, None]), 0)
        weights *= _unit_factor(source, dest)
        middle = dest.mean(axis=0)
        if self.ridge is not None:
            near = (dest - middle).T[windows]  # (channel, place in the window, sample)
            missed = (source - source.mean(axis=0)).T - np.einsum("cw,cws->cs", weights, near)
            gram = near @ near.mT
            penalty = self.ridge * (np.trace(gram, axis1=1, axis2=2).mean() or 1.0)
            gram += penalty * np.eye(width)
            weights += np.linalg.solve(gram, near @ missed[:, :, None])[:, :, 0]
        offsets = source.mean(axis=0) - np.vecdot(weights, middle[windows])
        return Standardisation(grid.axis, tuple(starts.tolist()), weights, offsets)


def _unit_factor(source: Matrix, dest: Matrix) -> float:
    """Return what `dest` is multiplied by if its values are in another unit, or else 1."""
    first, second = (float(X.var(axis=0).mean()) ** 0.5 for X in (source, dest))
    return first / second if max(first, second) > ANOTHER_UNIT * min(first, second) > 0 else 1.0


CANDIDATES = (
    Piecewise(0, None),
    *(Piecewise(0, ridge) for ridge in (1e-1, 1e-3)),
    *(Piecewise(reach, ridge) for reach in (2, 5) for ridge in (1e-1, 1e-2, 1e-3, 1e-4)),
)
