"""The positions of the channels."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wavesift.arrays import Index, Mask, Vector
from wavesift.errors import InputError

GAP = 3.0  # a step this many times its neighbours' is a hole in the axis


@dataclass(frozen=True, eq=False)
class Axis:
    """Strictly ascending channel positions. It indexes and converts like its `values`."""

    values: Vector
    unit: str | None = None  # "nm", "um", "cm-1", or None where unknown
    breaks: tuple[int, ...] = ()  # the channels that follow a hole

    @classmethod
    def of(cls, values: ArrayLike, unit: str | None = None) -> Self:
        """Return the axis at these ascending positions, with its holes found."""
        values = np.asarray(values, dtype=float)
        steps = np.diff(values)
        if not (steps > 0).all():
            raise InputError("An axis must ascend strictly: sort it, and the channels with it.")
        if len(steps) < 2:
            return cls(values, unit)
        around = np.lib.stride_tricks.sliding_window_view(np.pad(steps, 2, mode="reflect"), 5)
        holes = np.flatnonzero(steps > GAP * np.median(around, axis=1)) + 1
        return cls(values, unit, tuple(holes.tolist()))

    @classmethod
    def numbered(cls, n_channels: int) -> Self:
        """Return the axis 1, 2, 3, ... for channels whose positions are unknown."""
        return cls(np.arange(1.0, n_channels + 1))

    @property
    def segments(self) -> list[slice]:
        """The contiguous parts. Filters and intervals stay inside one."""
        return [slice(a, b) for a, b in pairwise((0, *self.breaks, len(self)))]

    def take(self, channels: Index | Mask) -> "Axis":
        """Return the axis of some channels; leaving any out between two makes a hole."""
        kept = np.arange(len(self))[channels]
        segment = np.searchsorted(self.breaks, kept, side="right")
        holes = np.flatnonzero((np.diff(kept) > 1) | (np.diff(segment) > 0)) + 1
        return Axis(self.values[kept], self.unit, tuple(holes.tolist()))

    def bands(self, support: Mask) -> list[tuple[float, float]]:
        """Return the first and last position of each run of chosen channels."""
        kept = self.take(support)
        return [(kept[s.start], kept[s.stop - 1]) for s in kept.segments] if len(kept) else []

    def label(self, low: float, high: float) -> str:
        """Return a band as users write it: "1702-1738 nm"."""
        dash = " to " if low < 0 else "-"
        span = f"{low:.6g}" if low == high else f"{low:.6g}{dash}{high:.6g}"
        return f"{span} {self.unit}" if self.unit else span

    @property
    def edges(self) -> tuple[Vector, Vector]:
        """Where each channel starts and stops. None reaches into a hole."""
        steps, holes = np.diff(self.values), np.array(self.breaks, dtype=int) - 1
        starts = np.r_[0, self.values[:-1] + steps / 2]
        stops = np.r_[starts[1:], 0]
        usual = np.median(steps) if len(steps) else 1.0
        firsts, lasts = np.r_[0, holes + 1], np.r_[holes, -1]
        starts[firsts], stops[lasts] = self[firsts] - usual / 2, self[lasts] + usual / 2
        return starts, stops

    def within(self, ranges: str) -> Mask:
        """Return which channels lie in ranges written as "1100-1850,1980-2400"."""
        inside = np.zeros(len(self), dtype=bool)
        for part in ranges.split(","):
            low, high = sorted(ends(part, "--range"))
            here = (self.values >= low) & (self.values <= high)
            if not here.any():
                raise InputError(f"The range {part.strip()} holds no channel; the axis is {self}.")
            inside |= here
        return inside

    def __str__(self) -> str:
        return f"{self.label(self[0], self[-1])} ({len(self)} channel{'s' * (len(self) > 1)})"

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[float]:
        return iter(self.values.tolist())

    def __getitem__(self, key: Any) -> Any:
        return self.values[key]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Vector:
        return np.array(self.values, dtype=dtype, copy=copy)


def ends(text: str, option: str) -> tuple[float, float]:
    """Return the two numbers of an option written as FIRST-LAST."""
    compact = text.replace(" ", "").replace("\N{EN DASH}", "-")
    dash = compact.find("-", 1)  # a leading one is a minus sign
    try:
        return float(compact[: max(dash, 0)]), float(compact[dash + 1 :])
    except ValueError:
        raise InputError(f'"{text}" is not a range; {option} takes FIRST-LAST.') from None
