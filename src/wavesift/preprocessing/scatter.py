"""Steps that undo each spectrum's own offset and scale."""

from typing import Self

import numpy as np
from msgspec.structs import replace

from wavesift.arrays import Matrix, Vector
from wavesift.preprocessing.baselines import polynomials
from wavesift.preprocessing.step import Order, Step
from wavesift.spectra.axis import Axis

FLAT = 1e-12  # a spread this small beside the spectrum's level is rounding


class SNV(Step, frozen=True, tag="snv"):
    """Standard normal variate: each spectrum less its mean, over its standard deviation (n - 1)."""

    fails_when = "is flat"
    scales = True

    @property
    def title(self) -> str:
        return "standard normal variate"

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

    @property
    def title(self) -> str:
        return "multiplicative scatter correction"

    @property
    def columns(self) -> dict[str, tuple[float, ...]]:
        return {"reference": self.reference}

    def learn(self, X: Matrix, axis: Axis) -> Self:
        return replace(self, reference=tuple(X.mean(axis=0).tolist()))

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


class EMSC(MSC, frozen=True, tag="emsc"):
    """Extended MSC (Martens and Stark 1991): also undo a polynomial baseline."""

    order: Order = 2

    @property
    def title(self) -> str:
        return f"extended multiplicative scatter correction (order {self.order})"

    @property
    def terms_removed(self) -> int:
        return self.order + 1

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        basis, reference = polynomials(axis, self.order), np.array(self.reference)
        own = reference @ basis
        shape = reference - basis @ own
        spread = shape.std() or 1.0
        found = X @ np.c_[basis, shape / (len(shape) * spread)]
        level, gain = found[:, 0] / len(shape) ** 0.5, found[:, -1]
        shrink = spread * _inverse(gain, level)
        result = (found[:, :-1] - own / shrink) @ basis.T
        np.subtract(X, result, out=result)
        result *= shrink
        return result

    def in_words(self, suffix: str) -> str:
        return (
            f"fit x by least squares as b x reference{suffix} + a polynomial of order {self.order} "
            "in wavelength, and replace x by (x - the polynomial) / b"
        )


def _less_level(X: Matrix) -> tuple[Matrix, Vector]:
    """Return each spectrum less its mean, and the means."""
    level = X @ np.full(X.shape[1], 1 / X.shape[1])
    return X - level[:, None], level


def _inverse(spread: Vector, level: Vector) -> Matrix:
    """Return 1 / spread as a column, NaN for flat spectra."""
    return 1 / np.where(np.abs(spread) > FLAT * np.abs(level), spread, np.nan)[:, None]
