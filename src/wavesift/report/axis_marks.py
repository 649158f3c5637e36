"""The panel that shows where bonds often absorb."""

import numpy as np

from wavesift.charts.chart import GREY, Panel, Scale
from wavesift.report import chemistry
from wavesift.spectra.axis import Axis
from wavesift.spectra.marks import shade

ROW_HEIGHT = 15


def hints(axis: Axis) -> list[Panel]:
    """Return a panel with a row of likely bands for each bond, if the axis has any."""
    nm = chemistry.nanometres(axis)
    regions = chemistry.regions_at(nm)
    if not regions:
        return []
    covered = np.zeros((len(chemistry.BONDS), len(axis)), dtype=bool)
    for region in regions:
        covered[chemistry.BONDS.index(region.bond)] |= region.covers(nm)
    rows = [shade(axis, channels, row=row, colour=GREY) for row, channels in enumerate(covered)]
    return [Panel(Scale("Hints", rows=chemistry.BONDS), rows, ROW_HEIGHT * len(rows))]


def hints_caption(axis: Axis) -> str:
    said = "The bars on top show where these bonds often absorb: hints, not findings."
    return said if hints(axis) else ""
