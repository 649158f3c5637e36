"""The steps that a chain may name, with the two that only change a spectrum's form."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from wavesift.arrays import Index, Matrix, Vector
from wavesift.preprocessing.baselines import Baseline, Detrend, Splice
from wavesift.preprocessing.filters import Gap, SavitzkyGolay
from wavesift.preprocessing.scatter import EMSC, MSC, SNV, LocalSNV
from wavesift.preprocessing.step import Step
from wavesift.spectra.axis import Axis


class Absorbance(Step, frozen=True, tag="absorbance"):
    """log10(1 / x), from reflectance or transmittance."""

    fails_when = "has a value of zero or less"

    @property
    def title(self) -> str:
        return "conversion to absorbance"

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        return -np.log10(np.where(X > 0, X, np.nan))

    def in_words(self, suffix: str) -> str:
        return "replace x by -log10(x)"


class Bin(Step, frozen=True, tag="bin"):
    """The means of `size` channels at a time. The last bin before a hole or the end may be less."""

    reads_neighbours = True
    size: Annotated[int, Meta(ge=1, le=10_000)] = 2

    @property
    def title(self) -> str:
        return f"binning of {self.size} channels"

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        starts = self._starts(axis)
        return np.add.reduceat(X, starts, axis=1) / np.diff(starts, append=len(axis))

    def moved(self, axis: Axis) -> tuple[Axis, Index]:
        bins = np.searchsorted(self._starts(axis), np.arange(len(axis)), side="right") - 1
        breaks = tuple(bins[list(axis.breaks)].tolist())
        return Axis(self.apply(axis.values[None], axis)[0], axis.unit, breaks), bins

    def absorbed(self, coef: Vector, axis: Axis) -> Vector:
        bins = self.moved(axis)[1]
        return (coef / np.bincount(bins))[bins]

    def in_words(self, suffix: str) -> str:
        return (
            f"replace x by the means of {self.size} channels at a time, starting anew after a hole "
            "of the axis (later steps work on these bins, and at the end each row takes its bin's)"
        )

    def _starts(self, axis: Axis) -> Index:
        return np.concatenate([np.arange(s.start, s.stop, self.size) for s in axis.segments])


class Mix(Step, frozen=True, tag="mix"):
    """Each spectrum times a square matrix. Only a method makes one: no user can name it."""

    learned = ("matrix",)
    matrix: tuple[tuple[float, ...], ...]

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        return X @ np.array(self.matrix)

    def faults(self, axis: Axis) -> Iterator[str]:
        if {len(self.matrix), *map(len, self.matrix)} != {len(axis)}:
            yield f"the matrix of mix is not of {len(axis)} x {len(axis)} numbers"


Scatter = SNV | LocalSNV | MSC | EMSC
NamedStep = Scatter | SavitzkyGolay | Gap | Detrend | Baseline | Splice | Bin | Absorbance
AnyStep = NamedStep | Mix
