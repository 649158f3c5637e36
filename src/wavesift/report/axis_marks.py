"""Marks for values that come one a channel."""

from typing import Any

import numpy as np

from wavesift.arrays import Vector
from wavesift.report import chemistry
from wavesift.report.chart import GREY, Line, Panel, Scale, Shade
from wavesift.spectra.axis import Axis

ROW_HEIGHT = 15
AXIS_LABELS = {"nm": "Wavelength (nm)", "um": "Wavelength (µm)", "cm-1": "Wavenumber (cm⁻¹)"}


def axis_scale(axis: Axis) -> Scale:
    label = AXIS_LABELS.get(axis.unit or "", "Channel position")
    starts, stops = _edges(axis)
    return Scale(label, tight=True, include=(starts[0], stops[-1]))


def along(axis: Axis, values: Vector, **style: Any) -> Line:
    """Return a line that is broken at the holes in the axis."""
    x, y = (np.insert(np.asarray(v, float), axis.breaks, np.nan) for v in (axis.values, values))
    return Line(x, y, **style)


def shade(axis: Axis, shares: Any, **style: Any) -> Shade:
    """Return a shade over the width of each channel."""
    return Shade(*_edges(axis), np.asarray(shares, float), **style)


def hints(axis: Axis) -> list[Panel]:
    """Return a panel with a row of likely bands for each bond, if the axis has any."""
    nm = chemistry.nanometres(axis)
    regions = chemistry.regions_at(nm)
    if not regions:
        return []
    bonds = [bond for bond in chemistry.BONDS if any(each.bond == bond for each in regions)]
    covered = np.zeros((len(bonds), len(axis)), dtype=bool)
    for region in regions:
        covered[bonds.index(region.bond)] |= region.covers(nm)
    rows = [shade(axis, channels, row=row, colour=GREY) for row, channels in enumerate(covered)]
    return [Panel(Scale("Hints", rows=bonds), rows, ROW_HEIGHT * len(rows))]


def hints_caption(axis: Axis) -> str:
    said = "The bars on top show where bonds and pigments often absorb: hints, not findings."
    return said if hints(axis) else ""


def _edges(axis: Axis) -> tuple[Vector, Vector]:
    """Return where each channel starts and stops. None reaches into a hole."""
    steps, holes = np.diff(axis.values), np.array(axis.breaks, dtype=int) - 1
    starts = np.r_[0, axis.values[:-1] + steps / 2]
    stops = np.r_[starts[1:], 0]
    usual = np.median(steps) if len(steps) else 1.0
    firsts, lasts = np.r_[0, holes + 1], np.r_[holes, -1]
    starts[firsts], stops[lasts] = axis[firsts] - usual / 2, axis[lasts] + usual / 2
    return starts, stops
