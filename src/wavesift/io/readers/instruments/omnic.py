"""Thermo OMNIC spectra (.spa) and groups (.spg), laid out as SpectroChemPy documents them."""

from pathlib import Path

import numpy as np

from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.instruments.blocks import Block, scans_of
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans

HEADER, VALUES, TITLE = 2, 3, 107  # keys in the file's directory
UNITS = {1: "cm-1", 3: "nm", 4: "um", 32: "cm-1"}
SIGNALS = {
    17: "absorbance",
    12: "absorbance",
    16: "transmittance",
    11: "reflectance",
    21: "reflectance",
}


def read(path: Path, options: Options) -> Scans:
    """Return the file's spectra."""
    file = Binary(path, "OMNIC")
    (count,) = file.fields("<H", 294)
    directory = [file.fields("<HII", 304 + 16 * n) for n in range(count)]
    file.bytes_at(
        0, max((offset + size for key, offset, size in directory if key == VALUES), default=0)
    )
    headers, values, titles = (
        [(offset, size) for key, offset, size in directory if key == wanted]
        for wanted in (HEADER, VALUES, TITLE)
    )
    file.check(headers and len(headers) == len(values), "its directory is damaged")
    file.check(sum(size for _, size in values) < len(file.data), "its directory is damaged")
    blocks = []
    for n, ((header, _), (offset, size)) in enumerate(zip(headers, values, strict=True)):
        points, unit, signal, first, last = file.fields("<IB3xB3xff", header + 4)
        file.check(0 < 4 * points == size, f"it declares {points} points but holds {size // 4}")
        title = file.text(titles[n][0] if n < len(titles) else 30, 256)
        y = file.array("<f4", offset, points)
        x = np.linspace(first, last, points)
        blocks.append(Block(title, x, y, UNITS.get(unit, "none"), SIGNALS.get(signal), {}))
    return scans_of(path, blocks, options)
