"""Filters or LEDs of a real width, and what they would read from a full spectrum."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from wavesift.arrays import Matrix, Vector
from wavesift.errors import InputError
from wavesift.spectra.axis import Axis
from wavesift.spectra.matching import on_axis, same_grid


class Sensor(Struct, frozen=True, forbid_unknown_fields=True):
    """Each reading is a mean of the channels, weighted by a Gaussian band."""

    axis: Axis  # of the full spectra
    centres: Axis  # of the readings
    widths: Vector  # (band,), full widths at half maximum, in the unit of the axis
    absorbance: bool  # the values are logarithms, while a band averages the light
    noise: Annotated[float, Meta(ge=0)] = 0.0  # of a reading, as the design assumed it

    def __call__(self, X: Matrix) -> Matrix:
        """Return the readings of full spectra on `axis`."""
        shapes = self._shapes()
        shapes /= shapes.sum(axis=0)
        if not self.absorbance:
            return X @ shapes
        clearest = X.min(axis=1, keepdims=True)
        return clearest - np.log10(10 ** (clearest - X) @ shapes)

    @property
    def unmeasured(self) -> Vector:
        """The share of each band that lies beyond the axis, or in a hole of it."""
        return 1 - self._shapes().sum(axis=0) / (self.widths * np.sqrt(np.pi / np.log(16)))

    def _shapes(self) -> Matrix:
        """Return (channel, band): each band's area over each channel, however wide that is."""
        offsets = (self.axis.values[:, None] - self.centres.values) / self.widths
        shapes = 16.0 ** -(offsets**2)  # a half at half the width from the centre
        shapes[shapes < 1e-30] = 0  # subnormal numbers would slow the product
        starts, stops = self.axis.edges
        return shapes * (stops - starts)[:, None]

    def read(self, X: Matrix, axis: Axis, interpolate: bool = False) -> Matrix:
        """Return the readings, from full spectra or from a table that holds just them."""
        if same_grid(axis, self.centres):
            return X
        try:
            return self(on_axis(X, axis, self.axis, interpolate))
        except InputError as error:
            centres = ", ".join(f"{centre:g}" for centre in self.centres)
            raise InputError(
                f"{error} The model also takes a table of its bands' readings, with these "
                f"columns and no other channels: {centres}. Keep those headings even if the built "
                "filters differ a little; transfer corrects for that."
            ) from None
