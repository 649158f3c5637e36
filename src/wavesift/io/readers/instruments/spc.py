"""Galactic (GRAMS) SPC, in the new and the old format of Galactic's header file SPC.H."""

import numpy as np

from wavesift.arrays import Vector
from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.instruments.blocks import scans_of
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans

NEW, NEW_BIG_ENDIAN, OLD = 0x4B, 0x4C, 0x4D
SHORT_VALUES, MULTIPLE, OWN_AXES, LISTED_AXIS = 0x01, 0x04, 0x40, 0x80  # flags
FLOATS = -128  # in place of an exponent
SUBHEADER = 32
UNITS = {0: None, 1: "cm-1", 2: "um", 3: "nm", 13: "cm-1"}
SIGNALS = {2: "absorbance", 10: "absorbance", 128: "transmittance", 129: "reflectance"}


def read(file: Binary, options: Options) -> Scans:
    """Return the file's spectra."""
    flags, version = file.fields("BB", 0)
    file.check(version in (NEW, NEW_BIG_ENDIAN, OLD), "Shimadzu and others use its ending too")
    order = ">" if version == NEW_BIG_ENDIAN else "<"
    width = 2 if flags & SHORT_VALUES else 4
    if version == OLD:
        exponent, stated, first, last, x_type, y_type = file.fields("<hfffBB", 2)
        file.check(1 <= stated <= len(file.data) and abs(exponent) < 129, "its header is damaged")
        at, points = 224, int(stated)
        count, spare = divmod(len(file.data) - at, SUBHEADER + width * points)  # not stated
        file.check(not spare or not flags & MULTIPLE, "it ends in the middle of a spectrum")
    else:
        exponent, points, first, last, count, x_type, y_type = file.fields(order + "bIddIBB", 3)
        at = 512
    count = count if flags & MULTIPLE else 1
    file.check(0 < count * SUBHEADER < len(file.data), f"it cannot hold {count} spectra")
    if flags & OWN_AXES:
        x = np.empty(0)
    elif flags & LISTED_AXIS:
        x, at = file.array(order + "f4", at, points).astype(float), at + 4 * points
    else:
        file.bytes_at(at, 2 * points)
        x = np.linspace(first, last, points)
    blocks = []
    for _ in range(count):
        own_exponent, own_points = file.fields(order + "xb14xI12x", at)
        at += SUBHEADER
        if flags & OWN_AXES:
            x, at = file.array(order + "f4", at, own_points).astype(float), at + 4 * own_points
        file.check(len(x), "a spectrum has no points")
        scale = own_exponent if flags & MULTIPLE and exponent != FLOATS else exponent
        size = len(x) * (4 if scale == FLOATS else width)
        y = _values(file.bytes_at(at, size), scale, width, order, version == OLD)
        at += size
        blocks.append(Scans(y[None], x, unit=UNITS.get(x_type, "none"), signal=SIGNALS.get(y_type)))
    return scans_of(file.path, [""] * count, blocks, options)


def _values(data: bytes, exponent: int, width: int, order: str, is_old: bool) -> Vector:
    if exponent == FLOATS:
        return np.frombuffer(data, order + "f4").astype(float)
    if is_old and width == 4:  # the more significant 16-bit word comes first
        data = np.frombuffer(data, "<u2").reshape(-1, 2)[:, ::-1].tobytes()
    return np.frombuffer(data, f"{order}i{width}") * 2.0 ** (exponent - 8 * width)
