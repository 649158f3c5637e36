"""What the user allows a sensor: how many channels, how wide and noisy, and where."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.errors import InputError
from wavesift.model.sensor import Sensor
from wavesift.spectra.axis import Axis

EVERY_SIZE = 12  # the budgets above this are tried in steps of a half
MOST_UNASKED = 40  # channels, for "auto"
CENTRES_A_WIDTH = 20  # bands that lie closer than this read the same
WHOLE = 2.5  # widths hold 99.7% of a band. A built one also reads what was cut off in its design


@dataclass(frozen=True)
class Budget:
    """The fields are the options of `calibrate`."""

    max_wavelengths: int | Literal["auto"]
    bandwidth: float | None = None
    noise: float | None = None
    spacing: float | None = None
    filters: str | None = None
    signal: str | None = None  # what the spectra's file says that they measure

    def __post_init__(self) -> None:
        self._listed()

    def sizes(self, fewest: int, offered: int) -> list[int]:
        """Return the numbers of channels to report on, ascending."""
        most = MOST_UNASKED if self.max_wavelengths == "auto" else self.max_wavelengths
        if (most := min(most, offered)) < fewest:
            limit = "--filters" if offered < fewest else "--max-wavelengths"
            raise InputError(
                f"This preprocessing leaves nothing of fewer than {fewest} channels. Allow more "
                f"with {limit}, or choose other preprocessing."
            )
        sizes = [fewest]
        while sizes[-1] < most:
            sizes.append(min(most, sizes[-1] + (1 if sizes[-1] < EVERY_SIZE else sizes[-1] // 2)))
        return sizes

    def offer(self, axis: Axis) -> "Offer":
        """Return what there is to choose from, for spectra on this axis."""
        centres, widths = self._listed() or self._anywhere(axis)
        if len(outside := centres[~_measured(axis, centres, widths)]):
            raise InputError(
                f"The filter at {outside[0]:g} reaches beyond the measured spectra, {axis}. "
                "Leave it out of --filters."
            )
        if not widths.any():
            return Offer(self, axis, np.unique(_nearest(axis, centres)), None)
        beside = _nearest(axis, centres)
        steps = np.gradient(axis.values)[beside] if len(axis) > 1 else np.inf
        if len(narrow := widths[(widths < steps) & ~np.isin(beside + 1, axis.breaks)]):
            raise InputError(
                f"A band {narrow[0]:g} wide is narrower than the step between the channels of "
                f"{axis}. Give its width in the unit of the axis, or give none."
            )
        places, absorbance = Axis(centres, axis.unit), self.signal == "absorbance"
        return Offer(self, axis, beside, Sensor(axis, places, widths, absorbance, self.noise or 0))

    def _anywhere(self, axis: Axis) -> tuple[Vector, Vector]:
        """Return the centres and widths of bands all along the axis."""
        if not self.bandwidth:
            return axis.values, np.zeros(len(axis))
        centres = axis[_measured(axis, axis.values, WHOLE * self.bandwidth)]
        if not len(centres):
            raise InputError(
                f"No band {self.bandwidth:g} wide fits into {axis} with its tails. Give "
                "--bandwidth in the unit of the axis."
            )
        slots = (centres - centres[0]) // (self.bandwidth / CENTRES_A_WIDTH)
        centres = centres[np.unique(slots, return_index=True)[1]]
        return centres, np.full(len(centres), float(self.bandwidth))

    def _listed(self) -> tuple[Vector, Vector] | None:
        """Return the centres and widths of the user's filters, ascending."""
        if self.filters is None:
            return None
        listed: dict[float, float] = {}
        for entry in self.filters.split(","):
            centre, colon, own = entry.partition(":")
            try:
                place, width = float(centre), float(own) if colon else self.bandwidth or 0.0
            except ValueError:
                place = width = np.nan
            if not np.isfinite(place + width) or (colon and width <= 0):
                raise InputError(
                    f'"{entry.strip()}" is not a filter. --filters takes centres, each with its '
                    "width if that differs, such as 1200,1450:50,1720."
                )
            if listed.setdefault(place, width) != width:
                raise InputError(f"--filters has {place:g} with two widths. Keep one.")
        centres, widths = np.array(sorted(listed.items())).T
        if widths.any() and not widths.all():
            raise InputError("Some filters have no width. Give each its own, or add --bandwidth.")
        return centres, widths


@dataclass(frozen=True)
class Offer:
    """The candidates: channels as they were measured, or else the bands of a sensor."""

    budget: Budget
    axis: Axis  # of the full spectra
    channels: Index  # (candidate,), the one at or nearest to its centre
    sensor: Sensor | None

    def __len__(self) -> int:
        return len(self.channels)

    @cached_property
    def centres(self) -> Axis:
        return self.sensor.centres if self.sensor else self.axis.take(self.channels)

    @property
    def clearances(self) -> Vector:
        """(candidate,): two may be chosen together if their centres are these two apart."""
        if self.budget.spacing is not None or not self.sensor:
            return np.full(len(self), (self.budget.spacing or 0) / 2)
        return self.sensor.widths / 4  # bands closer than half their width overlap almost wholly

    def read(self, X: Matrix) -> Matrix:
        """Return (spectrum, candidate), from full spectra."""
        return self.sensor(X) if self.sensor else X[:, self.channels]

    def take(self, chosen: Index) -> "Offer":
        if not (old := self.sensor):
            return Offer(self.budget, self.axis, self.channels[chosen], None)
        centres = Axis(old.centres[chosen], old.centres.unit, tuple(range(1, len(chosen))))
        sensor = Sensor(old.axis, centres, old.widths[chosen], old.absorbance, old.noise)
        return Offer(self.budget, self.axis, self.channels[chosen], sensor)


def _nearest(axis: Axis, places: Vector) -> Index:
    return np.interp(places, axis.values, np.arange(len(axis))).round().astype(np.intp)


def _measured(axis: Axis, centres: Vector, widths: Vector | float) -> Mask:
    """Return the bands that lie, down to half their height, within one part of the axis."""
    firsts, lasts = np.array([axis[part][[0, -1]] for part in axis.segments]).T
    part = np.maximum(np.searchsorted(firsts, centres, side="right") - 1, 0)
    return (centres - widths / 2 >= firsts[part]) & (centres + widths / 2 <= lasts[part])
