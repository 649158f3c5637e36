"""ASD (FieldSpec, LabSpec) files: a header of 484 bytes, the scan, then the white reference."""

import numpy as np

from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.notes import Routine
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.spectra.spectra import find_name

HEADER = 484
FORMATS = {0: "<f4", 2: "<f8"}
RAW, REFLECTANCE, TRANSMITTANCE = 0, 1, 6
SIGNALS = {RAW: "reflectance", REFLECTANCE: "reflectance", TRANSMITTANCE: "transmittance"}


def read(file: Binary, options: Options) -> Scans:
    """Return the scan divided by its white reference where one is stored, and if not the scan."""
    kind, first, step, form, points = file.fields("<B4xffB4xH", 186)
    file.check(form in FORMATS and points and 0 < step < first < 1e5, "its header is damaged")
    scan = file.array(FORMATS[form], HEADER, points).astype(float)
    spectra = {"raw": scan}
    is_first_version = not file.data[2:3].isdigit()  # it ends here, with any ratio already taken
    if not is_first_version:
        at = HEADER + points * np.dtype(FORMATS[form]).itemsize
        has_reference, comment = file.fields("<H16xH", at)
        file.check(has_reference in (0, 1, 0xFFFF), "the white reference is not where it should be")
        white = file.array(FORMATS[form], at + 20 + comment, points).astype(float)
        if has_reference or (kind != RAW and white.any()):
            ratio = {"ratio": np.where(white == 0, np.nan, scan / white)}
            spectra = (ratio if kind in SIGNALS else {}) | spectra | ratio | {"white": white}
    name = find_name(
        f"block in {file.path} named", options.block or next(iter(spectra)), [*spectra]
    )
    is_ratio = name == "ratio" or (is_first_version and kind != RAW)
    note = "ASD scan divided by its white reference" if name == "ratio" else f"ASD {name} values"
    note += " (--block raw, white or ratio)" * (len(spectra) > 1)
    return Scans(
        spectra[name][None],
        first + step * np.arange(points),
        unit="nm",
        signal=SIGNALS.get(kind) if is_ratio else None,
        scale=("fractions" if kind in SIGNALS else None) if is_ratio else "counts",
        notes=[Routine(note) if is_ratio else note],
    )
