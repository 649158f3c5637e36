"""Each sample's error in measurement order, against the error that the calibration promised."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wavesift.arrays import Mask, Vector

RUN = 9


@dataclass(frozen=True)
class ControlChart:
    ids: NDArray[np.object_]  # one an independent sample
    errors: Vector  # predicted - reference, averaged over the sample's scans
    sigma: float  # the model's RMSECV

    @property
    def warning(self) -> float:
        return 2 * self.sigma

    @property
    def action(self) -> float:
        return 3 * self.sigma

    @property
    def alarms(self) -> dict[str, Mask]:
        """The samples at which each of the three usual rules is broken."""
        return {
            "beyond the action limit": self._beyond(self.action, 1, 1),
            "two of three beyond a warning limit": self._beyond(self.warning, 2, 3),
            f"{RUN} in a row on one side": self._beyond(0, RUN, RUN),
        }

    def _beyond(self, limit: float, count: int, window: int) -> Mask:
        """Return the samples that make `count` of the last `window` beyond a limit, on one side."""
        sides = self.errors > limit, self.errors < -limit
        above, below = (
            side & (np.convolve(side, np.ones(window))[: len(side)] >= count) for side in sides
        )
        return above | below
