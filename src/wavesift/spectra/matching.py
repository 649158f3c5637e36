"""Finding a model's channels in new spectra."""

import numpy as np

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.errors import InputError
from wavesift.spectra.axis import Axis

NANOMETRES = {"nm": 1.0, "um": 1e3}
PRECISION = 1e-4  # relative: closer positions are one position to any spectrometer


def on_axis(X: Matrix, source: Axis, wanted: Axis, interpolate: bool = False) -> Matrix:
    """Return the spectra at the wanted positions, matched by value and never extrapolated."""
    both = f"The spectra cover {source}, but {wanted} is needed."
    if source.unit and wanted.unit and source.unit != wanted.unit:
        if not interpolate:
            raise InputError(f"{both} The units differ; --interpolate converts the spectra.")
        order, source = converted(source, wanted.unit)
        X = X[:, order]
    position, found = _locate(source, wanted)
    nearest = position.round().astype(np.intp)
    if found.all():
        return X if np.array_equal(nearest, np.arange(len(source))) else X[:, nearest]
    unmeasured = ~measured(source, wanted)
    if unmeasured.any():
        first = wanted[unmeasured][0]
        raise InputError(f"{both} Nothing was measured at {wanted.label(first, first)}.")
    if not interpolate:
        raise InputError(f"{both} The grids differ; --interpolate resamples the spectra.")
    below, above = np.floor(position).astype(np.intp), np.ceil(position).astype(np.intp)
    with np.errstate(invalid="ignore"):  # an infinite value gives NaN, which is flagged as well
        return X[:, below] + (X[:, above] - X[:, below]) * (position - below)


def measured(source: Axis, wanted: Axis) -> Mask:
    """Return which wanted positions are channels of the source or lie between two neighbours."""
    source = converted(source, wanted.unit)[1]
    position, found = _locate(source, wanted)
    inside = (wanted.values > source[0]) & (wanted.values < source[-1])
    return found | (inside & ~np.isin(position.astype(np.intp) + 1, source.breaks))


def same_grid(one: Axis, other: Axis) -> bool:
    """Return whether two axes differ by no more than rounding."""
    if one is other:
        return True
    if len(one) != len(other) or (one.unit and other.unit and one.unit != other.unit):
        return False
    return np.array_equal(one.values, other.values) or bool(_locate(one, other)[1].all())


def converted(axis: Axis, unit: str | None) -> tuple[Index, Axis]:
    """Return the order that the channels take in another unit, and their axis in it."""
    if not axis.unit or not unit or unit == axis.unit:
        return np.arange(len(axis)), axis
    if axis[0] <= 0:
        raise InputError(f"The axis {axis} cannot be converted to {unit}.")
    nm = 1e7 / axis.values if axis.unit == "cm-1" else axis.values * NANOMETRES[axis.unit]
    values = 1e7 / nm if unit == "cm-1" else nm / NANOMETRES[unit]
    return values.argsort(), Axis.of(np.sort(values), unit)


def _locate(source: Axis, wanted: Axis) -> tuple[Vector, Mask]:
    """Return each wanted position as a fractional channel, and which of them are channels."""
    position = np.interp(wanted.values, source.values, np.arange(len(source)))
    nearest = position.round().astype(np.intp)
    offset = source.values[nearest] - wanted.values
    gaps = np.diff(source.values, prepend=-np.inf, append=np.inf)
    step = np.minimum(gaps[:-1], gaps[1:])[nearest]
    found = np.abs(offset) <= np.minimum(PRECISION * np.abs(wanted.values), 0.1 * step)
    if found.all():
        return position, found
    # Rounding moves channels both ways. Offsets that all point one way are a real shift.
    if len(offset) < 8 or offset.min() <= 0 <= offset.max():
        rounding = max(_last_digit(source.values), _last_digit(wanted.values)) / 2
        found |= (np.abs(offset) <= np.minimum(1.001 * rounding, 0.35 * step)).all()
    return position, found


def _last_digit(values: Vector) -> float:
    """Return the worth of the last decimal place that the positions were written with."""
    places = (n for n in range(7) if np.allclose(values.round(n), values, rtol=1e-12, atol=0))
    return 10.0 ** -next(places, 7)
