"""The views of the spectra in which channel weights are learned."""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Index, Matrix, Vector
from wavesift.dataset.dataset import Dataset
from wavesift.methods.selectors.selector import CONSTANT
from wavesift.preprocessing import chain
from wavesift.preprocessing.candidates import FEWEST_CHANNELS, unscalable
from wavesift.preprocessing.steps import SNV, SavitzkyGolay

WINDOWS = 7, 21  # a sharp derivative and a quiet one
MOST_CHANNELS = 1000  # a denser axis is smoothed and thinned to this many


@dataclass(frozen=True)
class View:
    """Preprocessing fitted to some spectra, and the channels worth reading after it."""

    steps: chain.Chain
    channels: Index

    @classmethod
    def learn(cls, steps: chain.Chain, data: Dataset, stride: int = 1) -> "View":
        """Keep every `stride`-th of the channels that vary."""
        steps, Z = chain.learn(steps, data.X, data.axis, data.ids)
        varies = np.ptp(Z, axis=0) > CONSTANT * np.abs(Z).max()
        return cls(steps, np.flatnonzero(varies)[::stride])

    def of(self, data: Dataset) -> Matrix:
        return chain.apply(self.steps, data.X, data.axis)[:, self.channels]

    def widen(self, values: Vector, n_channels: int) -> Vector:
        """Return one value a channel of the axis: zero for those that are not read."""
        wide = np.zeros(n_channels)
        wide[self.channels] = values
        return wide


def views(data: Dataset, windows: tuple[int, ...] = WINDOWS) -> list[View]:
    """Return raw and SNV spectra, each plain and with two derivatives for each window."""
    n_channels = len(data.axis)
    if n_channels < FEWEST_CHANNELS:
        return [View.learn((), data)]
    density = -(-n_channels // MOST_CHANNELS)
    smoothing = (SavitzkyGolay(density | 1 if density > 2 else 3, 0),) if density > 1 else ()
    filters: list[tuple[chain.Chain, int]] = [(smoothing, density)]
    for window in windows:
        width = window * density | 1
        if 2 * width <= n_channels:
            # Filtered channels a quarter of a window apart still overlap, so none is missed.
            stride = max(density, width // 4)
            filters += [((SavitzkyGolay(width, 2, order),), stride) for order in (1, 2)]
    scalings: list[chain.Chain] = [()]
    if not unscalable(data.X, data.axis).any():
        scalings.append((SNV(),))
    if windows == WINDOWS:
        return [View.learn(c, data, s) for c, s in [(a + b, s) for a in scalings for b, s in filters] + EXTRA(data, filters, density)]
    return [
        View.learn(scaling + steps, data, stride)
        for scaling in scalings
        for steps, stride in filters
    ]

EXTRA=lambda *a: []
