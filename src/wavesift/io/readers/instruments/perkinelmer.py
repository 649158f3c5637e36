"""PerkinElmer Spectrum (.sp): tagged members, numbered as in PerkinElmer's own MATLAB reader."""

import numpy as np

from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.io.readers.wording import scale_in, signal_in, unit_in

SPECTRUM = 120  # the block that holds the members
RANGE, POINTS, X_LABEL, Y_LABEL, VALUES = -29838, -29835, -29833, -29832, -29828


def read(file: Binary, options: Options) -> Scans:
    """Return the file's spectrum."""
    block, size = file.fields("<hi", 44)
    file.check(block == SPECTRUM, "it is an image or a series rather than one spectrum")
    file.bytes_at(50, size)
    at, end, members = 50, 50 + size, {}
    while at < end:
        tag, size = file.fields("<hI", at)
        members[tag] = at + 8  # past the tag, the size and a code for the type
        at += 6 + size
    file.check({RANGE, POINTS, X_LABEL, Y_LABEL, VALUES} <= members.keys(), "a part is missing")
    (points,), (size,) = file.fields("<i", members[POINTS]), file.fields("<i", members[VALUES])
    file.check(0 < 8 * points == size, f"it declares {points} points but holds {size // 8}")
    y = file.array("<f8", members[VALUES] + 4, points)
    first, last = file.fields("<dd", members[RANGE])
    x = np.linspace(first, last, points)
    unit, kind = (
        file.text(members[n] + 2, *file.fields("<H", members[n])) for n in (X_LABEL, Y_LABEL)
    )
    return Scans(
        y[None].copy(), x, unit=unit_in(unit), signal=signal_in(kind), scale=scale_in(kind)
    )
