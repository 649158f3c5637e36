import numpy as np
import pytest

from wavesift import Axis
from wavesift.report.axis_marks import hints
from wavesift.report.chemistry import hint, nanometres, regions_at


@pytest.mark.parametrize(
    ("place", "unit", "expected"),
    [
        (450, "nm", "Colour from absorbed blue (carotenoids"),
        (970, "nm", "O-H second overtone"),
        (1210, "nm", "C-H second overtone"),
        (1450, "nm", "O-H first overtone"),
        (1510, "nm", "N-H first overtone"),
        (1.725, "um", "C-H first overtone"),
        (5155, "cm-1", "O-H combination"),
        (2050, "nm", "N-H combination"),
        (2310, "nm", "C-H combination"),
    ],
)
def test_well_known_bands_get_their_usual_assignment(place, unit, expected):
    (region,) = regions_at(nanometres(Axis.of([place], unit)))
    assert str(region).startswith(expected)


@pytest.mark.parametrize(
    ("low", "high", "unit", "hinted"),
    [
        (1100, 2500, "nm", True),
        (4000, 10_000, "cm-1", True),
        (1100, 2500, None, False),  # channel numbers, for all we know
        (-50, 4300, "cm-1", False),  # Raman shifts
        (400, 700, "nm", True),
        (200, 380, "nm", False),
    ],
)
def test_hints_need_a_known_visible_or_near_infrared_axis(low, high, unit, hinted):
    assert bool(hints(Axis.of(np.linspace(low, high, 200), unit))) == hinted


def test_a_band_gets_no_hint_from_a_region_that_it_only_brushes():
    assert hint(np.arange(1568.0, 1770, 4)) == "C-H first overtone (fat, hydrocarbons)"
