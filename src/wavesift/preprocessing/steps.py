"""The steps. Each is plain data; a spectrum that a step cannot handle comes out as NaN."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

import numpy as np
from msgspec import Meta, Struct

from wavesift.arrays import Matrix, Vector
from wavesift.errors import InputError
from wavesift.preprocessing.savgol import savgol, savgol_absorbed
from wavesift.spectra.axis import Axis

FLAT = 1e-12  # a spread this small beside the spectrum's level is rounding
Order = Annotated[int, Meta(ge=0, le=6)]


class Step(Struct, frozen=True, tag_field="step", forbid_unknown_fields=True):
    """A step learns, applies, checks, prints and exports itself. Its fields are its settings."""

    fails_when: ClassVar[str] = "is not finite"
    learned: ClassVar[tuple[str, ...]] = ()  # the fields that are not: one value a channel each
    reads_neighbours: ClassVar[bool] = False  # so it needs a curve, not separate channels
    scales: ClassVar[bool] = False  # it divides each spectrum by a number of its own

    @classmethod
    def settings(cls) -> list[str]:
        return [field for field in cls.__struct_fields__ if field not in cls.learned]

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def terms_removed(self) -> int:
        """How many terms of a baseline it subtracts. Each uses up a channel's worth."""
        return int(self.scales)

    def learn(self, X: Matrix) -> Self:
        """Return the step with whatever it takes from the training spectra."""
        return self

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        raise NotImplementedError

    def absorbed(self, coef: Vector, axis: Axis) -> Vector | None:
        """Return what gives from its input what `coef` gives from its output, if it is linear."""
        return None

    def in_words(self, suffix: str) -> str:
        """Return how to do it by hand to a spectrum x. Columns hold `learned`, with this suffix."""
        raise NotImplementedError

    def faults(self, axis: Axis) -> Iterator[str]:
        """Yield why it cannot belong to a model on this axis."""
        for field in self.learned:
            if (n := len(getattr(self, field))) != len(axis):
                yield f"the {field} of {self.name} has {n} numbers, where {len(axis)} are needed"

    def __str__(self) -> str:
        return ":".join([self.name, *(str(getattr(self, field)) for field in self.settings())])


class SNV(Step, frozen=True, tag="snv"):
    """Standard normal variate: each spectrum less its mean, over its standard deviation (n - 1)."""

    fails_when = "is flat"
    scales = True

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        X, level = _less_level(X)
        spread = np.sqrt(np.vecdot(X, X) / max(X.shape[1] - 1, 1))
        X *= _inverse(spread, level)
        return X

    def in_words(self, suffix: str) -> str:
        return "replace x by (x - mean of x) / standard deviation of x (with n - 1)"


class MSC(Step, frozen=True, tag="msc"):
    """Multiplicative scatter correction: undo each spectrum's offset and slope on the mean one."""

    fails_when = "is flat"
    scales = True
    learned = ("reference",)
    reference: tuple[float, ...] = ()

    def learn(self, X: Matrix) -> Self:
        return type(self)(tuple(X.mean(axis=0).tolist()))

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        reference = np.array(self.reference)
        shape = reference - reference.mean()
        spread = shape.std() or 1.0
        X, level = _less_level(X)
        X *= spread * _inverse(X @ shape / (len(shape) * spread), level)
        X += reference.mean()
        return X

    def in_words(self, suffix: str) -> str:
        return (
            f"replace x by (x - mean of x) / b + mean of reference{suffix}, where b is the "
            f"least-squares slope of x on the column reference{suffix}"
        )


class SavitzkyGolay(Step, frozen=True, tag="savgol"):
    """Smoothing or a derivative, from a polynomial fitted in a moving window of channels."""

    reads_neighbours = True
    window: Annotated[int, Meta(ge=3, le=2001)] = 15
    order: Order = 2
    derivative: Order = 0

    def __post_init__(self) -> None:
        if self.window % 2 == 0 or not self.derivative <= self.order < self.window:
            raise InputError(f"{self} needs an odd window and derivative <= order < window")

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        return savgol(X, axis, self.window, self.order, self.derivative)

    def absorbed(self, coef: Vector, axis: Axis) -> Vector:
        return savgol_absorbed(coef, axis, self.window, self.order, self.derivative)

    def in_words(self, suffix: str) -> str:
        return (
            f"replace each x by derivative {self.derivative}, per median channel step, of the "
            f"polynomial of order {self.order} fitted to the {self.window} channels around it (the "
            f"first or last {self.window}, near an end or a hole of the axis)"
        )


class Detrend(Step, frozen=True, tag="detrend"):
    """Each spectrum less its least-squares polynomial in the axis."""

    order: Order = 2

    @property
    def terms_removed(self) -> int:
        return self.order + 1

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        if len(axis) <= self.order + 1:  # an exact fit, whose rounding would pass for a spectrum
            return X - X
        position = (axis.values - axis.values.mean()) / (np.ptp(axis.values) or 1.0)
        basis, _ = np.linalg.qr(np.vander(position, self.order + 1, increasing=True))
        trend = (X @ basis) @ basis.T
        return np.subtract(X, trend, out=trend)

    def absorbed(self, coef: Vector, axis: Axis) -> Vector:
        return self.apply(coef[None], axis)[0]  # a projection is its own transpose

    def in_words(self, suffix: str) -> str:
        return f"subtract from x its least-squares polynomial of order {self.order} in wavelength"


class Absorbance(Step, frozen=True, tag="absorbance"):
    """log10(1 / x), from reflectance or transmittance."""

    fails_when = "has a value of zero or less"

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        return -np.log10(np.where(X > 0, X, np.nan))

    def in_words(self, suffix: str) -> str:
        return "replace x by -log10(x)"


class Mix(Step, frozen=True, tag="mix"):
    """Each spectrum times a square matrix. Only a method makes one: no user can name it."""

    learned = ("matrix",)
    matrix: tuple[tuple[float, ...], ...]

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        return X @ np.array(self.matrix)

    def faults(self, axis: Axis) -> Iterator[str]:
        if {len(self.matrix), *map(len, self.matrix)} != {len(axis)}:
            yield f"the matrix of mix is not of {len(axis)} x {len(axis)} numbers"


NamedStep = SNV | MSC | SavitzkyGolay | Detrend | Absorbance
AnyStep = NamedStep | Mix


def _less_level(X: Matrix) -> tuple[Matrix, Vector]:
    """Return each spectrum less its mean, and the means."""
    level = X @ np.full(X.shape[1], 1 / X.shape[1])
    return X - level[:, None], level


def _inverse(spread: Vector, level: Vector) -> Matrix:
    """Return 1 / spread as a column, NaN for flat spectra."""
    return 1 / np.where(np.abs(spread) > FLAT * np.abs(level), spread, np.nan)[:, None]
