"""The limits and ticks of a scale, and the places of values on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np

from wavesift.arrays import Vector
from wavesift.charts.chart import Chart, Dots, Panel, Scale

MARGIN = 0.05
PIXELS_A_TICK = 36
FEWEST_STEPS = 5  # before rounding up, which leaves at least two ticks
MOST_TAGS, LONGEST_TAG = 12, 14
NARROWEST = 280  # pixels across a panel


class Tag(NamedTuple):
    text: str
    x: float
    y: float
    left: bool


@dataclass(frozen=True)
class Ruler:
    start: float  # the value at the left or the bottom
    end: float
    ticks: dict[float, str]
    log: bool = False

    def place(self, values: Any) -> Vector:
        """Return 0 at the start and 1 at the end; NaN for a value that has no place."""
        start, end = _spread([self.start, self.end], self.log)
        return (_spread(values, self.log) - start) / (end - start)


def rulers(chart: Chart) -> tuple[Ruler, list[Ruler]]:
    """Return the ruler of x, and that of y for each panel."""
    x = ruler(chart.x, (mark.reach()[0] for mark in chart.marks), 12 if chart.wide else 7)
    return x, [
        ruler(panel.y, (mark.reach()[1] for mark in panel.marks), panel.height / PIXELS_A_TICK)
        for panel in chart.panels
    ]


def ruler(scale: Scale, series: Iterable[Any], most_ticks: float) -> Ruler:
    """Return a ruler that holds every finite value of every series."""
    if scale.rows:
        return Ruler(len(scale.rows) - 0.5, -0.5, dict(enumerate(scale.rows)))
    values = _spread(np.concatenate([scale.include, *series]), scale.log)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    size = max(abs(low), abs(high))
    margin = (high - low) * MARGIN * (not scale.tight)
    if high - low <= 1e-12 * size:
        margin = size / 10 or 1.0
    low, high = low - margin, high + margin
    if scale.log:
        return Ruler(10**low, 10**high, _log_ticks(low, high, most_ticks), log=True)
    return Ruler(low, high, _even_ticks(low, high, most_ticks, scale.whole))


def tags(panel: Panel, x: Ruler, y: Ruler) -> list[Tag]:
    """Return the names of the first ringed dots that have room beside them, clear of other dots."""
    dots = [mark for mark in panel.marks if isinstance(mark, Dots)]
    size = np.array([NARROWEST, panel.height])
    pixels = [size * np.c_[x.place(each.x), y.place(each.y)] for each in dots]
    taken, found = np.concatenate([np.empty((0, 2)), *pixels]), list[Tag]()
    for each, places in zip(dots, pixels, strict=True):
        for row in range(
            min(len(places), MOST_TAGS) if each.ring and each.names is not None else 0
        ):
            text = str(each.names[row])
            text = text if len(text) <= LONGEST_TAG else f"…{text[1 - LONGEST_TAG :]}"
            for side in 1, -1:
                letters = places[row] + np.outer(12 + 7 * np.arange(len(text)), [side, 0])
                crowded = (np.abs(taken[:, None] - letters) < (7, 10)).all(axis=2).any()
                if not crowded and 0 < letters[-1, 0] < NARROWEST:
                    found.append(Tag(text, each.x[row], each.y[row], left=side < 0))
                    taken = np.r_[taken, letters]
                    break
    return found


def _spread(values: Any, log: bool) -> Vector:
    values = np.asarray(values, dtype=float)
    usable = np.where(np.isfinite(values) & ((values > 0) | (not log)), values, np.nan)
    return np.log10(usable) if log else usable


def _even_ticks(low: float, high: float, most: float, whole: bool = False) -> dict[float, str]:
    least = max((high - low) / max(most, FEWEST_STEPS), whole)
    power = floor(log10(least))
    step = next(k * 10.0**power for k in (1, 2, 5, 10) if k * 10.0**power >= least)
    decimals = -floor(log10(step) + 1e-9)
    size = max(abs(low), abs(high))
    plain = decimals <= 4 and size < 1e7
    form = f".{max(decimals, 0)}f" if plain else f".{max(ceil(log10(size)) + decimals, 1)}g"
    ticks = [k * step for k in range(ceil(low / step), floor(high / step) + 1)]
    return {tick: f"{tick:{form}}".replace("-", "\N{MINUS SIGN}") for tick in ticks}


def _log_ticks(low: float, high: float, most: float) -> dict[float, str]:
    """`low` and `high` are powers of ten."""
    if high - low < 1:
        return _even_ticks(10**low, 10**high, most - 1)
    factors = (1, 2, 5) if high - low <= most / 3 else (1, 3) if high - low <= most / 2 else (1,)
    powers = range(floor(low), ceil(high) + 1, ceil((high - low) / most))
    ticks = [factor * 10.0**power for power in powers for factor in factors]
    return {tick: f"{tick:g}" for tick in ticks if low <= log10(tick) <= high}
