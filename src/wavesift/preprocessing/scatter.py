"""Steps that undo each spectrum's own offset and scale."""

from typing import Annotated, Self

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from wavesift.arrays import Matrix, Vector
from wavesift.errors import InputError
from wavesift.preprocessing.baselines import polynomials
from wavesift.preprocessing.step import Order, Step
from wavesift.spectra.axis import Axis

FLAT = 1e-12  # a spread this small beside the spectrum's level is rounding
QUIET = 1e-6  # of a spectrum's mean local variance: so level a stretch is not blown up further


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


class LocalSNV(Step, frozen=True, tag="local-snv"):
    """SNV in a moving window, for scatter that changes along the axis. It keeps a band's shape."""

    reads_neighbours = True
    scales = True
    window: Annotated[int, Meta(ge=3, le=1_000_001)] = 51

    def __post_init__(self) -> None:
        if self.window % 2 == 0:
            raise InputError(f"{self} needs an odd window")

    @property
    def title(self) -> str:
        return f"standard normal variate in a moving window ({self.window} channels)"

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        X = X - X[:, :1]
        X -= self._moving_mean(X, axis)
        variance = self._moving_mean(X**2, axis)
        variance += QUIET * variance.mean(axis=1, keepdims=True) + np.finfo(float).tiny
        X /= np.sqrt(variance, out=variance)
        return X

    def in_words(self, suffix: str) -> str:
        return (
            f"subtract from each x the mean of those within {self.window // 2} channels of it (not "
            "across a hole of the axis), take v, the same moving mean of the squares of the new x, "
            f"and divide x by the square root of (v + {QUIET} x the mean of v)"
        )

    def _moving_mean(self, X: Matrix, axis: Axis) -> Matrix:
        result = np.empty(X.shape)
        for part in axis.segments:
            p = part.stop - part.start
            half, places = min(self.window // 2, p), np.arange(p)
            totals = np.zeros((len(X), half + 1 + p + half))  # running, and level past both ends
            np.cumsum(X[:, part], axis=1, out=totals[:, half + 1 :][:, :p])
            totals[:, half + 1 + p :] = totals[:, half + p, None]
            np.subtract(totals[:, -p:], totals[:, :p], out=result[:, part])
            result[:, part] *= 1 / (1 + np.minimum(places, half) + np.minimum(places[::-1], half))
        return result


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
