"""What a figure shows, as plain data. `svg` draws it for the pages and `plotting` for Python."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from wavesift.arrays import Vector

# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, SKY, ORANGE, RED = "#0072b2", "#56b4e9", "#e69f00", "#d55e00"
INK, GREY = "#222222", "#8c8c8c"


@dataclass(frozen=True, kw_only=True)
class Mark:
    colour: str = BLUE
    label: str = ""  # in the legend; a mark without one stays out of it

    def reach(self) -> tuple[Any, Any]:
        """Return the x values and the y values that must be in view."""
        raise NotImplementedError


@dataclass(frozen=True)
class Series(Mark):
    x: Vector
    y: Vector

    def reach(self) -> tuple[Any, Any]:
        return self.x, self.y


@dataclass(frozen=True, kw_only=True)
class Line(Series):
    """A value that is not finite breaks it."""

    width: float = 1.5
    dashed: bool = False
    name: str = ""  # on hovering


@dataclass(frozen=True, kw_only=True)
class Dots(Series):
    names: Any = None  # one a dot, on hovering
    radius: float = 3.0
    ring: bool = False  # hollow, and with its name printed where there is room


@dataclass(frozen=True)
class Level(Mark):
    """A line right across the panel, at a value of y or else of x."""

    _: KW_ONLY
    x: float | None = None
    y: float | None = None
    dashed: bool = True

    def reach(self) -> tuple[Any, Any]:
        return [] if self.x is None else [self.x], [] if self.y is None else [self.y]


@dataclass(frozen=True)
class Shade(Mark):
    """Ascending stretches of x, each as dark as its share, over one row or the whole height."""

    starts: Vector
    stops: Vector
    shares: Vector  # from 0 to 1
    row: int | None = None

    @property
    def opacity(self) -> float:
        """Of a share of 1. Without a row of its own, it lies behind other marks."""
        return 0.3 if self.row is None else 1.0

    def reach(self) -> tuple[Any, Any]:
        return np.r_[self.starts, self.stops], []


@dataclass(frozen=True)
class Scale:
    label: str = ""
    _: KW_ONLY
    log: bool = False
    whole: bool = False  # ticks at whole numbers only
    tight: bool = False  # no margin beyond the data
    include: Sequence[float] = ()
    rows: Sequence[str] = ()  # names for the values 0, 1, ..., from the top down


@dataclass(frozen=True)
class Panel:
    y: Scale
    marks: Sequence[Mark]
    height: float = 260  # in pixels


@dataclass(frozen=True)
class Chart:
    """Panels above one another, on one x scale."""

    name: str  # its key among the figures in Python
    title: str
    caption: str
    x: Scale
    panels: Sequence[Panel]
    wide: bool = False  # the width of the page, not half of it

    @property
    def marks(self) -> list[Mark]:
        return [mark for panel in self.panels for mark in panel.marks]

    @property
    def legend(self) -> list[Mark]:
        """One mark for each label."""
        return list({mark.label: mark for mark in self.marks if mark.label}.values())
