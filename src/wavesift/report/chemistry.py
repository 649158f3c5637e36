"""Where pigments and bonds commonly absorb. Only hints: the bands are broad and overlap."""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Mask, Vector
from wavesift.spectra.axis import Axis

BONDS = "Colour", "O-H", "C-H", "N-H"
# A Raman or mid-infrared axis is in cm-1 too, and some reach a little past 4000.
LEAST_NIR_WAVENUMBER = 4500
LEAST_OVERLAP = 0.15  # of a band's channels


@dataclass(frozen=True)
class Region:
    low: float  # nm
    high: float
    bond: str
    kind: str
    typical: str

    def __str__(self) -> str:
        return f"{self.bond} {self.kind} ({self.typical})"

    def covers(self, nm: Vector) -> Mask:
        return (nm >= self.low) & (nm <= self.high)


REGIONS = (
    Region(400, 510, "Colour", "from absorbed blue", "carotenoids, chlorophyll, iron oxides"),
    Region(510, 590, "Colour", "from absorbed green", "anthocyanins, haem, iron oxides"),
    Region(630, 710, "Colour", "from absorbed red", "chlorophyll"),
    Region(870, 940, "C-H", "third overtone", "fat, hydrocarbons"),
    Region(950, 1000, "O-H", "second overtone", "water, alcohols"),
    Region(1000, 1060, "N-H", "second overtone", "protein, amines"),
    Region(1130, 1230, "C-H", "second overtone", "fat, hydrocarbons"),
    Region(1350, 1420, "C-H", "combination", "fat, hydrocarbons"),
    Region(1400, 1490, "O-H", "first overtone", "water, alcohols, starch"),
    Region(1480, 1570, "N-H", "first overtone", "protein, amines"),
    Region(1660, 1790, "C-H", "first overtone", "fat, hydrocarbons"),
    Region(1890, 1980, "O-H", "combination", "water"),
    Region(2030, 2080, "N-H", "combination", "protein, amines"),
    Region(2060, 2130, "O-H", "combination", "starch, cellulose, alcohols"),
    Region(2140, 2200, "N-H", "combination", "protein"),
    Region(2250, 2400, "C-H", "combination", "fat, hydrocarbons"),
)


def nanometres(axis: Axis) -> Vector:
    """Return each channel's wavelength; NaN where the axis is not known to give one."""
    if axis.unit == "cm-1" and axis[-1] > LEAST_NIR_WAVENUMBER:
        return 1e7 / np.where(axis.values > 0, axis.values, np.nan)
    return axis.values * {"nm": 1.0, "um": 1000.0}.get(axis.unit or "", np.nan)


def regions_at(nm: Vector) -> list[Region]:
    """Return the regions that hold some of these wavelengths, those that hold most first."""
    counts = {region: int(region.covers(nm).sum()) for region in REGIONS}
    return sorted(filter(counts.get, REGIONS), key=lambda region: -counts[region])


def hint(nm: Vector, compounds: bool = True) -> str:
    """Return the one or two regions that a band lies in, but none that it only brushes.

    A band that merely stands in for others is no reason to think of any `compounds`.
    """
    main = [region for region in regions_at(nm) if region.covers(nm).mean() >= LEAST_OVERLAP]
    return "; ".join(str(each) if compounds else f"{each.bond} {each.kind}" for each in main[:2])
