"""Cutting the axis into intervals. None reaches across a hole."""

from itertools import pairwise

import numpy as np

from wavesift.arrays import Index
from wavesift.spectra.axis import Axis


def equal_intervals(axis: Axis, count: int) -> list[Index]:
    """Return about `count` intervals. The segments share them by length; each has one or more."""
    edges = np.round(np.array([0, *axis.breaks, len(axis)]) * min(count, len(axis)) / len(axis))
    intervals = []
    for segment, share in zip(axis.segments, np.diff(edges), strict=True):
        length = segment.stop - segment.start
        parts = max(1, min(int(share), length))
        cuts = [segment.start + part * length // parts for part in range(parts + 1)]
        intervals += [np.arange(*ends) for ends in pairwise(cuts)]
    return intervals


def windows(axis: Axis, width: int, step: int) -> list[Index]:
    """Return windows that start `step` apart. A segment shorter than a window is taken whole."""
    channels, found = np.arange(len(axis)), []
    for segment in axis.segments:
        last = max(segment.stop - width, segment.start)
        starts = [*range(segment.start, last, step), last]
        found += [channels[start : min(start + width, segment.stop)] for start in starts]
    return found


def tiles(axis: Axis, width: int) -> list[Index]:
    """Return intervals of that width side by side; the last of a segment may be narrower."""
    return [
        np.arange(start, min(start + width, segment.stop))
        for segment in axis.segments
        for start in range(segment.start, segment.stop, width)
    ]
