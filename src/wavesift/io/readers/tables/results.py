"""Choosing the spectra among the columns beside an axis, as instruments export more than those."""

import re

import numpy as np

from wavesift.errors import InputError
from wavesift.io.readers.options import Options
from wavesift.io.readers.roles import left_out, requested, roles_of
from wavesift.io.readers.scans import NoSpectraError, Scans
from wavesift.io.readers.tables.signs import is_even, is_physical, is_regular
from wavesift.io.readers.wording import names_axis, scale_in, signal_in, summary_rows

# What shows in the preamble that a file is one measurement, and the columns if it names none.
VENDORS = {
    r"Spectra Vista SIG Data": ["reference", "target", "reflectance %"],
    r">>>>>Begin Processed Spectral Data": [],  # Ocean Optics, which names them by LETTERS
    r"(?m)^Data:\n(Chan.# )?Wvl ": [],  # Spectral Evolution
    r"(?m)^Data measured with spectrometer": [],  # Avantes
}
LETTERS = {"D": "dark", "R": "reference", "S": "sample counts", "P": "processed"}
RAW = re.compile(r"signal|ref|dark|white|raw|count|intens|rad|back|sample$|target", re.I)


def keep_samples(
    scans: Scans, file: str, names: list[str], kinds: list[str], preamble: str, options: Options
) -> list[int]:
    """Leave only samples in the scans, and return which they were. `kinds` are names with units."""
    vendor = next((own for mark, own in VENDORS.items() if re.search(mark, preamble)), None)
    if vendor and len(vendor) == len(names):
        names = kinds = vendor
    elif vendor is not None and set(names) <= LETTERS.keys():
        names = kinds = [LETTERS[name] for name in names]
    elif vendor is not None:
        names = [re.sub(r"(?<=\)).*", "", name) for name in names]  # "Rad. (Ref.) W/m^2/sr/nm"
    columns = [n for n, name in enumerate(names) if not _is_axis(scans, n, name, file)]
    X, roles, signals = scans.X, roles_of(names), list(map(signal_in, kinds))
    kept = [n for n in columns if roles[n] in ("sample", "target")]
    found = [signals[n] for n in kept if signals[n]]
    if options.block:
        columns = kept = requested(names, options.block, file)
    elif not kept:
        raise NoSpectraError(f"{file} holds wavelengths but no sample. --block reads any column.")
    elif signal := "absorbance" if "absorbance" in found else next(iter(found), None):
        kept = [n for n in kept if signals[n] == signal or not (signals[n] or RAW.search(names[n]))]
        kept = [n for n in kept if signals[n]][:1] if vendor is not None else kept
    elif vendor is not None and "processed" in names:
        kept = [names.index("processed")]
    elif roles[kept[0]] == "target" and (vendor is not None or len(kept) == 1):
        kept = kept[:1]
        if "white" in roles and X[white := roles.index("white")].any():
            X = X - (X[roles.index("dark")] if "dark" in roles else 0)
            X, kinds[kept[0]] = X / np.where(X[white] == 0, np.nan, X[white]), "fraction"
            scans.notes.append("it holds no result, so the target was divided by the reference")
    kept = kept if options.block else kept[: len(kept) - summary_rows([names[n] for n in kept])]
    scans.notes += left_out([names[n] for n in columns if n not in kept])
    scales = [scale_in(kinds[n]) if signals[n] or roles[n] != "sample" else None for n in kept]
    if len(set(scales) - {None}) > 1:
        raise InputError(f"{file} has columns on different scales. Choose some with --block.")
    scans.X, scans.signal, scans.scale = X[kept], signals[kept[0]], scales[0]
    return kept


def _is_axis(scans: Scans, index: int, name: str, file: str) -> bool:
    """Return whether a column is the axis again. Refuse one that starts spectra on another."""
    values = scans.X[index, is_filled := np.isfinite(scans.X[index])]
    if scans.positions is None or np.array_equal(values, scans.positions[is_filled]):
        return scans.positions is not None
    # No signal stays within a tenth of the wavelengths all the way.
    is_like = names_axis(name) or np.allclose(values, scans.positions[is_filled], rtol=0.1)
    if not (is_regular(values) if is_like else is_even(values) and is_physical(values)):
        return False
    if index:
        raise InputError(
            f'{file}: the column "{name or index + 2}" is a second, different axis. Save spectra '
            "on different grids as separate files."
        )
    return names_axis(name)  # the same channels in another unit
