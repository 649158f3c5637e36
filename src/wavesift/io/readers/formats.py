"""Telling a file's format by its content, and handing it to the right reader."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import numpy as np

from wavesift.errors import InputError
from wavesift.io.readers import sizes
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.io.readers.tables import read_sheets
from wavesift.io.readers.tables.parquet import parquet_sheet
from wavesift.io.readers.tables.sheet import Sheet
from wavesift.io.readers.tables.text import open_text, unpacked_size
from wavesift.io.readers.tables.workbook import workbook_sheets

# Each module of `instruments`, and how its files start.
SIGNATURES = {
    "opus": rb"\n\n\xfe\xfe",
    "omnic": rb"Spectral Data File",
    "matlab": rb"MATLAB 5",
    "jcamp": rb"(?i)(\xef\xbb\xbf)?\s*(\$\$.*\s*)*##\s*(TITLE|JCAMP.?DX)\s*=(?=[\s\S]*##)",
    "asd": rb"(ASD|as[d2-9])[\s\S]{0,160}\0",
}
ENDINGS = {".spc": "spc", ".nir": "foss", ".cal": "foss"}  # formats without a signature
WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
REFUSED = {
    b"NIRCAL": "a BUCHI NIRCal project. Export the spectra from NIRCal as JCAMP-DX",
    b"PEPE": "a PerkinElmer binary file. Export the spectra from Spectrum as JCAMP-DX or ASCII",
    b"Spectral Exte File": "an OMNIC series. Split it in OMNIC and save the spectra as SPA or SPG",
    b"MATLAB 7.3": "a MATLAB 7.3 file. Save it again in MATLAB with save(name, '-v7')",
}


def read_file(path: Path, options: Options, streamed: bool) -> Iterator[Scans]:
    """Yield a file's spectra. If `streamed`, tables of any length are allowed."""
    start = _start(path)
    for signature, advice in REFUSED.items():
        if start.startswith(signature):
            raise InputError(f"{path} is {advice}, and read that.")
    kind = next((kind for kind, pattern in SIGNATURES.items() if re.match(pattern, start)), None)
    if kind is None and b"\0" in start:
        kind = ENDINGS.get(path.suffix.lower())
    if kind is None:
        with open_sheets(path, options, streamed) as sheets:
            yield from read_sheets(sheets, options)
        return
    sizes.check_size(str(path), path.stat().st_size, sizes.FILE_BYTES)
    reader = import_module(f"wavesift.io.readers.instruments.{kind}")
    with np.errstate(all="ignore"):  # damaged numbers are caught by checks, not by warnings
        scans = reader.read(path, options)
    yield scans


@contextmanager
def open_sheets(path: Path, options: Options, streamed: bool = False) -> Iterator[list[Sheet]]:
    """Yield the tables in a file: its sheets, or the one that it is."""
    start = _start(path)
    if start.startswith(WORKBOOK):
        yield workbook_sheets(path, options.sheets)
    elif start.startswith(b"PAR1"):
        yield [parquet_sheet(path, streamed)]
    else:
        if not streamed:
            sizes.check_size(f"{path}, as text,", unpacked_size(path), sizes.TEXT_BYTES)
        with open_text(path, options) as sheet:
            yield [sheet]


def _start(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1024)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
