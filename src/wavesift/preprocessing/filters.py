"""Filters along any axis, uneven or with holes: Savitzky-Golay and Norris's gap derivative."""

from collections.abc import Iterator
from functools import lru_cache
from math import factorial
from typing import Annotated

import numpy as np
from msgspec import Meta

from wavesift.arrays import Index, Matrix, Vector
from wavesift.errors import InputError
from wavesift.preprocessing.step import Order, Step
from wavesift.spectra.axis import Axis

BLOCK = 32  # channels filtered by one matrix product
ROWS = 1024  # few enough to stay in the cache from one block to the next
Width = Annotated[int, Meta(ge=1, le=2001)]


class Filter(Step, frozen=True):
    """Each channel becomes a weighted sum of its neighbours in the same segment of the axis."""

    reads_neighbours = True

    def taps(self, positions: Vector) -> tuple[Index, Matrix]:
        """Return each channel's neighbours and their weights. Positions are in median steps."""
        raise NotImplementedError

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        result, blocks = np.empty(X.shape), list(self._blocks(axis))
        for first in range(0, len(X), ROWS):
            given, out = X[first : first + ROWS], result[first : first + ROWS]
            for segment, reads, writes, block in blocks:
                np.matmul(given[:, segment][:, reads], block, out=out[:, segment][:, writes])
        return result

    def absorbed(self, coef: Vector, axis: Axis) -> Vector:
        result = np.zeros(len(coef))
        for segment, reads, writes, block in self._blocks(axis):
            result[segment][reads] += block @ coef[segment][writes]
        return result

    def _blocks(self, axis: Axis) -> Iterator[tuple[slice, slice, slice, Matrix]]:
        step = np.median(np.diff(axis.values)) if len(axis) > 1 else 1.0
        for segment in axis.segments:
            for block in _banded(self, (axis.values[segment] / step).tobytes()):
                yield segment, *block


class SavitzkyGolay(Filter, frozen=True, tag="savgol"):
    """Smoothing or a derivative, from a polynomial fitted in a moving window of channels.

    The polynomials are fitted at the channels' true positions, and derivatives are per median
    channel step. On an even axis this is SciPy's `savgol_filter` with `mode="interp"`. A segment
    shorter than the window is fitted whole.
    """

    window: Annotated[int, Meta(ge=3, le=2001)] = 15
    order: Order = 2
    derivative: Order = 0

    def __post_init__(self) -> None:
        if self.window % 2 == 0 or not self.derivative <= self.order < self.window:
            raise InputError(f"{self} needs an odd window and derivative <= order < window")

    def taps(self, positions: Vector) -> tuple[Index, Matrix]:
        p = len(positions)
        window = min(self.window, p)
        neighbours = np.clip(np.arange(p) - window // 2, 0, p - window)[:, None] + np.arange(window)
        offsets = positions[neighbours] - positions[:, None]
        return neighbours, _taps(offsets, min(self.order, window - 1), self.derivative)

    @property
    def title(self) -> str:
        what = DERIVATIVES.get(self.derivative, f"derivative {self.derivative}")
        return f"Savitzky-Golay {what} ({self.window} channels, order {self.order})"

    def in_words(self, suffix: str) -> str:
        return (
            f"replace each x by derivative {self.derivative}, per median channel step, of the "
            f"polynomial of order {self.order} fitted to the {self.window} channels around it (the "
            f"first or last {self.window}, near an end or a hole of the axis)"
        )


class Gap(Filter, frozen=True, tag="gap"):
    """Norris and Williams's derivative: differences across a gap, between means of segments.

    The gap counts both of its ends. Beyond the axis, the end channel stands in for those missing.
    """

    gap: Width = 5
    segment: Width = 5
    derivative: Annotated[int, Meta(ge=1, le=2)] = 1

    def __post_init__(self) -> None:
        if self.gap < 2 or (self.derivative == 2 and self.gap % 2 == 0):
            raise InputError(f"{self} needs a gap of 2 or more, and an odd one for derivative 2")

    @property
    def weights(self) -> Vector:
        """Of consecutive channels, from the lowest up."""
        across = np.zeros(self.gap)
        if self.derivative == 1:
            across[[0, -1]] = -1, 1
        else:
            across[[0, self.gap // 2, -1]] = 1, -2, 1
        return np.convolve(across, np.ones(self.segment)) / (self.gap * self.segment)

    def taps(self, positions: Vector) -> tuple[Index, Matrix]:
        weights, p = self.weights, len(positions)
        neighbours = np.arange(p)[:, None] + np.arange(len(weights)) - (len(weights) - 1) // 2
        return neighbours.clip(0, p - 1), np.tile(weights, (p, 1))

    @property
    def title(self) -> str:
        return f"Norris {DERIVATIVES[self.derivative]} (gap {self.gap}, segment {self.segment})"

    def in_words(self, suffix: str) -> str:
        weights = " ".join(f"{weight:.15g}" for weight in self.weights)
        return (
            f"replace each x by the sum of the weights {weights} times consecutive channels, "
            f"starting {(len(self.weights) - 1) // 2} below it (repeating the last channel at an "
            "end or a hole of the axis)"
        )


DERIVATIVES = {0: "smoothing", 1: "first derivative", 2: "second derivative"}


@lru_cache(maxsize=64)  # every fold and every chunk of a file asks for the same filters
def _banded(step: Filter, packed: bytes) -> list[tuple[slice, slice, Matrix]]:
    """Return the banded filter matrix as dense blocks, which BLAS applies faster than a loop."""
    neighbours, taps = step.taps(np.frombuffer(packed))
    blocks = []
    for first in range(0, len(taps), BLOCK):
        writes, start = slice(first, first + BLOCK), neighbours[first, 0]
        rows = neighbours[writes] - start
        block = np.zeros((rows.max() + 1, len(rows)))
        np.add.at(block, (rows, np.arange(len(rows))[:, None]), taps[writes])
        blocks.append((slice(start, start + len(block)), writes, block))
    return blocks


def _taps(offsets: Matrix, order: int, derivative: int) -> Matrix:
    """Return, for each row of offsets, the weights that give the fitted derivative at zero."""
    if derivative > order:
        return np.zeros(offsets.shape)
    new = np.r_[True, (offsets[1:] != offsets[:-1]).any(axis=1)]  # an even axis repeats one row
    x = offsets[new] / offsets.shape[1]
    # Orthonormal polynomials for all rows at once: their values at x, and their coefficients.
    values, powers = np.ones(x.shape), np.eye(1, order + 1).repeat(len(x), axis=0)
    taps, earlier = np.zeros(x.shape), list[tuple[Matrix, Matrix]]()
    for _ in range(order + 1):
        for old_values, old_powers in earlier:
            overlap = np.vecdot(values, old_values)[:, None]
            values -= overlap * old_values
            powers -= overlap * old_powers
        length = np.sqrt(np.vecdot(values, values))[:, None]
        values, powers = values / length, powers / length
        taps += values * powers[:, derivative, None]
        earlier.append((values, powers))
        values, powers = values * x, np.roll(powers, 1, axis=1)
    return taps[np.cumsum(new) - 1] * (factorial(derivative) / offsets.shape[1] ** derivative)
