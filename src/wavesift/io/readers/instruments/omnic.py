"""Thermo OMNIC spectra (.spa) and groups (.spg), laid out as SpectroChemPy documents them."""

import numpy as np

from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.instruments.blocks import scans_of
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans

HEADER, VALUES, TITLE = 2, 3, 107  # keys in the file's directory
UNITS = {1: "cm-1", 3: "nm", 4: "um", 32: "cm-1"}
SIGNALS = {17: "absorbance", 12: "absorbance", 16: "transmittance"}
SIGNALS |= {11: "reflectance", 21: "reflectance"}
SCALES = {16: "percent", 11: "percent"}


def read(file: Binary, options: Options) -> Scans:
    """Return the file's spectra."""
    (count,) = file.fields("<H", 294)
    directory = [file.fields("<HII", 304 + 16 * n) for n in range(count)]
    headers, values, labels = (
        [(offset, size) for key, offset, size in directory if key == wanted]
        for wanted in (HEADER, VALUES, TITLE)
    )
    file.check(headers and len(headers) == len(values), "its directory is damaged")
    file.check(sum(size for _, size in values) < len(file.data), "its directory is damaged")
    titles, blocks = [], []
    for n, ((header, _), (offset, size)) in enumerate(zip(headers, values, strict=True)):
        points, unit, signal, first, last = file.fields("<IB3xB3xff", header + 4)
        file.check(0 < 4 * points == size, f"it declares {points} points but holds {size // 4}")
        titles.append(file.text(labels[n][0] if n < len(labels) else 30, 256))
        y = file.array("<f4", offset, points)
        x = np.linspace(first, last, points)
        about = UNITS.get(unit, "none"), SIGNALS.get(signal), SCALES.get(signal)
        blocks.append(Scans(y[None], x, None, {}, *about))
    return scans_of(file.path, titles, blocks, options)
