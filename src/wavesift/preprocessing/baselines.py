"""Steps that take away what lies under a spectrum: a trend, a background, a detector's step."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from wavesift.arrays import Matrix, Vector
from wavesift.preprocessing.step import Order, Step
from wavesift.spectra.axis import Axis

STIFFNESS = 1e-7  # times the channels^4: it bends over about a tenth of the axis, however dense
ASYMMETRY = 0.01  # the weight of a point above the background
STENCIL = np.array([0.5, -1.5, 1.5, -0.5])  # a difference, less the mean of those beside it
NEARBY = 10  # channels on each side that show how rough the spectra usually are
JUMP = 3.0  # times the roughest of them
HARMLESS = 0.002  # of the spectra's level; interpolated spectra have smaller kinks
MOST_JOINS = 8


class Detrend(Step, frozen=True, tag="detrend"):
    """Each spectrum less its least-squares polynomial in the axis."""

    order: Order = 2

    @property
    def title(self) -> str:
        return f"detrending (order {self.order})"

    @property
    def terms_removed(self) -> int:
        return self.order + 1

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        if len(axis) <= self.order + 1:  # an exact fit, whose rounding would pass for a spectrum
            return X - X
        basis = polynomials(axis, self.order)
        trend = (X @ basis) @ basis.T
        return np.subtract(X, trend, out=trend)

    def absorbed(self, coef: Vector, axis: Axis) -> Vector:
        return self.apply(coef[None], axis)[0]  # a projection is its own transpose

    def in_words(self, suffix: str) -> str:
        return f"subtract from x its least-squares polynomial of order {self.order} in wavelength"


class Baseline(Step, frozen=True, tag="baseline"):
    """Each spectrum less the smooth curve under its peaks (Eilers and Boelens 2005), for Raman."""

    reads_neighbours = True

    @property
    def title(self) -> str:
        return "baseline removal by asymmetric least squares"

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        from wavesift.preprocessing.whittaker import backgrounds  # other models do without numba

        result = np.where(np.isfinite(X).all(axis=1, keepdims=True), X - X[:, :1], np.nan)
        for part in axis.segments:
            if part.stop - part.start < len(STENCIL):
                result[:, part] *= 0
            else:
                stiffness = STIFFNESS * len(axis) ** 4
                result[:, part] -= backgrounds(result[:, part], stiffness, ASYMMETRY)
        return result

    def in_words(self, suffix: str) -> str:
        return (
            "subtract from x its asymmetric least squares baseline, with second differences, "
            f"p = {ASYMMETRY} and lambda = {STIFFNESS} x the number of channels to the power 4"
        )


class Splice(Step, frozen=True, tag="splice"):
    """Shift the other detectors' parts of each spectrum so that they meet the widest one's."""

    reads_neighbours = True
    learned = ("joins",)
    joins: tuple[int, ...] = ()  # the first channel of each detector but the first

    @property
    def title(self) -> str:
        return f"splice correction ({len(self.joins) or 'no'} found)"

    def learn(self, X: Matrix, axis: Axis) -> Self:
        """Find where the spectra jump between two channels. A spike jumps twice, and is no join."""
        sizes = np.zeros(len(axis))
        for part in axis.segments:
            third = np.diff(X[:, part], 3)
            squares = np.einsum("ij,ij->j", third, third) / len(X)
            sizes[part][2 : 2 + len(squares)] = np.sqrt(squares)
        around = np.lib.stride_tricks.sliding_window_view(np.pad(sizes, NEARBY), 2 * NEARBY + 1)
        usual = np.delete(around, [NEARBY - 1, NEARBY, NEARBY + 1], axis=1).max(axis=1)
        beside = around[:, [NEARBY - 1, NEARBY + 1]].max(axis=1)
        found = (sizes > np.maximum(JUMP * usual, HARMLESS * np.abs(X).mean())) & (
            beside < 0.75 * sizes
        )
        found[:NEARBY] = found[-NEARBY:] = False  # no detector is so short
        largest = np.argsort(-sizes * found, kind="stable")[: min(found.sum(), MOST_JOINS)]
        return type(self)(tuple(sorted(largest.tolist())))

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        jumps, sides = self._parts(len(axis))
        shifts = (X @ jumps.T) @ sides
        return np.subtract(X, shifts, out=shifts)

    def absorbed(self, coef: Vector, axis: Axis) -> Vector:
        jumps, sides = self._parts(len(axis))
        return coef - (sides @ coef) @ jumps

    def in_words(self, suffix: str) -> str:
        firsts = ", ".join(str(join + 1) for join in self.joins) or "none"
        return (
            f"before each of the channels numbered {firsts}, take the difference of x less the "
            "mean of the differences beside it, and shift x on the side away from the longest part "
            "between them so as to close that step"
        )

    def faults(self, axis: Axis) -> Iterator[str]:
        if len(self.joins) > MOST_JOINS or not all(1 < j < len(axis) - 1 for j in self.joins):
            yield "the joins of splice are too many, or off the axis"

    def _parts(self, p: int) -> tuple[Matrix, Matrix]:
        """Return, as (join, channel), what measures each jump and what it shifts."""
        jumps, widest = np.zeros((len(self.joins), p)), np.diff([0, *self.joins, p]).argmax()
        sides = np.zeros(jumps.shape)
        for number, join in enumerate(self.joins):
            jumps[number, join - 2 : join + 2] = STENCIL
            sides[number] = (np.arange(p) >= join) - float(number < widest)
        return jumps, sides


def polynomials(axis: Axis, order: int) -> Matrix:
    """Return (channel, term): orthonormal polynomials in the axis, the constant first."""
    position = (axis.values - axis.values.mean()) / (np.ptp(axis.values) or 1.0)
    return np.asarray(np.linalg.qr(np.vander(position, order + 1, increasing=True))[0], float)
