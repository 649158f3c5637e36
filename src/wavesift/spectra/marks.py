"""Marks for values that come one a channel."""

from typing import Any

import numpy as np

from wavesift.arrays import Index, Vector
from wavesift.charts.chart import Line, Scale, Shade
from wavesift.spectra.axis import Axis

AXIS_LABELS = {"nm": "Wavelength (nm)", "um": "Wavelength (µm)", "cm-1": "Wavenumber (cm⁻¹)"}


def axis_scale(axis: Axis) -> Scale:
    label = AXIS_LABELS.get(axis.unit or "", "Channel position")
    starts, stops = axis.edges
    return Scale(label, tight=True, include=(starts[0], stops[-1]))


def along(axis: Axis, values: Vector, **style: Any) -> Line:
    """Return a line that is broken at the holes in the axis."""
    x, y = (np.insert(np.asarray(v, float), axis.breaks, np.nan) for v in (axis.values, values))
    return Line(x, y, **style)


def shade(axis: Axis, shares: Any, **style: Any) -> Shade:
    """Return a shade over the width of each channel."""
    return Shade(*axis.edges, np.asarray(shares, float), **style)


def evenly(n: int, most: int) -> Index:
    """Return the places of at most so many of n spectra to draw, the first and last among them."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)
