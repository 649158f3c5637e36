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
    bonds = [bond for bond in chemistry.BONDS if any(each.bond == bond for each in regions)]
    covered = np.zeros((len(bonds), len(axis)), dtype=bool)
    for region in regions:
        covered[bonds.index(region.bond)] |= region.covers(nm)
    rows = [shade(axis, channels, row=row, colour=GREY) for row, channels in enumerate(covered)]
    return [Panel(Scale("Hints", rows=bonds), rows, ROW_HEIGHT * len(rows))]


def hints_caption(axis: Axis) -> str:
    said = "The bars on top show where bonds and pigments often absorb: hints, not findings."
    return said if hints(axis) else ""
