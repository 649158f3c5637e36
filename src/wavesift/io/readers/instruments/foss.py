"""FOSS WinISI spectra (.nir) and calibration sets (.cal), laid out as wai.spectralio has them."""

import numpy as np

from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.spectra.column import Column

SEGMENTS, WAVELENGTHS, NAMES, SAMPLES = 160, 204, 384, 896  # offsets
SAMPLE_HEADER = 256
EQUAL_STEPS = 1


def read(file: Binary, options: Options) -> Scans:
    """Return the samples that are not marked as deleted, with their constituents."""
    count, deleted, points, n_constituents = file.fields("<4H", 2)
    n_segments, *lengths, spacing = file.fields("<22H", SEGMENTS)
    lengths = lengths[:n_segments]
    is_sound = count and points and n_constituents <= 32 and n_segments <= 7
    file.check(is_sound and sum(lengths) == points, "its header is damaged or of another format")
    record = np.dtype(
        [
            ("header", "u1", SAMPLE_HEADER),
            ("values", "<f4", (-(-points // 32) * 32,)),  # padded to a multiple of 128 bytes
            ("constituents", "<f4", 32),
        ]
    )
    records = file.array(record, SAMPLES, count + deleted)
    kept = np.flatnonzero(records["header"][:, 15] == 0)
    file.check(len(kept) == count, f"it declares {count} samples but holds {len(kept)}")
    ids = [file.text(SAMPLES + int(n) * record.itemsize, 13) for n in kept]
    scans = Scans(records["values"][kept, :points].astype(float), None, ids)
    if spacing == EQUAL_STEPS:
        starts, steps, _ = file.array("<f4", WAVELENGTHS, 21).astype(float).reshape(3, 7)
        parts = [starts[n] + steps[n] * np.arange(length) for n, length in enumerate(lengths)]
        scans.positions, scans.unit = np.concatenate(parts), "nm"
    for n in range(n_constituents):
        name = file.text(NAMES + 16 * n, 16) or f"constituent {n + 1}"
        # By way of text, so that a stored 12.3 is not 12.30000019.
        values = records["constituents"][kept, n].astype(str).astype(float)
        scans.columns[name] = Column.of(
            np.where(values == 0, np.nan, values), f"{file.path}, sample "
        )
        if not values.all():
            scans.notes.append(f"zeros in {name} are taken as missing, as the format has no blank")
    return scans
