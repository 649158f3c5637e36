"""What a step is: plain data. A spectrum that it cannot handle comes out as NaN."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

from msgspec import Meta, Struct

from wavesift.arrays import Index, Matrix, Vector
from wavesift.spectra.axis import Axis

Order = Annotated[int, Meta(ge=0, le=6)]


class Step(Struct, frozen=True, tag_field="step", forbid_unknown_fields=True):
    """A step learns, applies, checks, prints and exports itself. Its fields are its settings."""

    fails_when: ClassVar[str] = "is not finite"
    learned: ClassVar[tuple[str, ...]] = ()  # the fields that are not, but come from the spectra
    reads_neighbours: ClassVar[bool] = False  # so it needs a curve, not separate channels
    scales: ClassVar[bool] = False  # it divides each spectrum by a number of its own

    @classmethod
    def settings(cls) -> list[str]:
        return [field for field in cls.__struct_fields__ if field not in cls.learned]

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def title(self) -> str:
        """What an analyst calls it."""
        raise NotImplementedError

    @property
    def columns(self) -> dict[str, tuple[float, ...]]:
        """What it learned as one value a channel."""
        return {}

    @property
    def terms_removed(self) -> int:
        """How many terms of a baseline it subtracts. Each uses up a channel's worth."""
        return int(self.scales)

    def learn(self, X: Matrix, axis: Axis) -> Self:
        """Return the step with whatever it takes from the training spectra."""
        return self

    def apply(self, X: Matrix, axis: Axis) -> Matrix:
        raise NotImplementedError

    def moved(self, axis: Axis) -> tuple[Axis, Index | slice]:
        """Return the axis of its output, and which of those channels each input channel feeds."""
        return axis, slice(None)

    def absorbed(self, coef: Vector, axis: Axis) -> Vector | None:
        """Return what gives from its input what `coef` gives from its output, if it is linear."""
        return None

    def in_words(self, suffix: str) -> str:
        """Return how to do it by hand to a spectrum x. Its `columns` end in this suffix."""
        raise NotImplementedError

    def faults(self, axis: Axis) -> Iterator[str]:
        """Yield why it cannot belong to a model on this axis."""
        for field, values in self.columns.items():
            if (n := len(values)) != len(axis):
                yield f"the {field} of {self.name} has {n} numbers, where {len(axis)} are needed"

    def __str__(self) -> str:
        return ":".join([self.name, *(str(getattr(self, field)) for field in self.settings())])
