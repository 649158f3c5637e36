"""Leaving out what the eye could not tell apart, so that a page stays small.

Places run from 0 to 1. Only neighbours merge, so no outlier or spike is lost.
"""

import numpy as np

from wavesift.arrays import Index, Vector

MOST_DOTS = 1500
CELLS = 60  # a side of the grid; a cell is about as large as a dot
COLUMNS = 800
MOST_CHANNELS = 2 * COLUMNS


def merge_dots(x: Vector, y: Vector) -> tuple[Index, Index]:
    """Return the dots to draw and how many each stands for: if they are many, one a grid cell."""
    rows = np.flatnonzero(np.isfinite(x + y))
    if len(rows) <= MOST_DOTS:
        return rows, np.ones_like(rows)
    rows = np.random.default_rng(0).permutation(rows)  # or ordered dots would line up on the grid
    cells = (x[rows] * CELLS).astype(int) * (CELLS + 1) + (y[rows] * CELLS).astype(int)
    _, first, counts = np.unique(cells, return_index=True, return_counts=True)
    return rows[first], counts


def outline(x: Vector, y: Vector) -> Index:
    """Return the points of a line to draw: if many, each column's lowest, highest and a break."""
    if len(x) <= MOST_CHANNELS:
        return np.arange(len(x))
    present = np.isfinite(x + y)
    rows = np.flatnonzero(present)
    columns = (x[rows] * COLUMNS).astype(int)
    order = np.lexsort((y[rows], columns))
    ends = np.diff(columns[order], prepend=-1, append=COLUMNS + 1) != 0
    kept = rows[order[ends[:-1] | ends[1:]]]
    breaks = np.flatnonzero(~present)
    one_a_gap = np.unique(np.searchsorted(np.sort(kept), breaks), return_index=True)[1]
    return np.union1d(kept, breaks[one_a_gap])


def merge_stretches(starts: Vector, stops: Vector, shares: Vector) -> tuple[Vector, Vector, Vector]:
    """Return the stretches to draw: if they are many, one a column, with its mean share."""
    if len(starts) <= MOST_CHANNELS:
        return starts, stops, shares
    _, first, counts = np.unique(
        (starts * COLUMNS).astype(int), return_index=True, return_counts=True
    )
    return starts[first], stops[first + counts - 1], np.add.reduceat(shares, first) / counts
