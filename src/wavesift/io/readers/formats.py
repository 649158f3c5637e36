"""Telling a file's format by its content, and handing it to the right reader."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module

import numpy as np

from wavesift.io.readers import sizes
from wavesift.io.readers.folders import Source
from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import NoSpectraError, Scans
from wavesift.io.readers.tables import read_sheets
from wavesift.io.readers.tables.frames import frame_sheet, parquet_sheet
from wavesift.io.readers.tables.sheet import Sheet
from wavesift.io.readers.tables.text import Lines, open_text, unpacked_size
from wavesift.io.readers.tables.workbook import workbook_sheets

TABLE = {"decimal", "header", "layout", "channels", "block"}
LAB = {"by_position", *(name for name in vars(Options()) if name.startswith("reference_"))}
JCAMP = rb"(?i)(\xef\xbb\xbf)?\s*(\$\$.*\s*)*##\s*(TITLE|JCAMP.?DX)\s*=(?=[\s\S]*##)"

# How a format's files start, and the options that only some formats can obey.
FORMATS: dict[str, tuple[bytes | None, set[str]]] = {
    "OPUS": (rb"\n\n\xfe\xfe", {"block"}),
    "OMNIC": (rb"Spectral Data File", {"block"}),
    "PerkinElmer": (rb"PEPE", set()),
    "MATLAB": (rb"MATLAB 5|(?s:.{124})(\0\x01IM|\x01\0MI)", {"block", "layout", "channels"}),
    "JCAMP": (JCAMP, {"block", "encoding"}),
    "ASD": (rb"(ASD|as[d2-9])[\s\S]{0,160}\0", {"block"}),
    "SPC": (None, {"block"}),
    "FOSS": (None, set()),
    "workbook": (rb"PK\x03\x04|\xd0\xcf\x11\xe0", TABLE | LAB | {"sheet"}),
    "Parquet": (rb"PAR1", TABLE),
    "DataFrame": (None, TABLE),
    "text": (None, TABLE | {"encoding", "separator"}),
}
ENDINGS = {".spc": "SPC", ".nir": "FOSS", ".cal": "FOSS"}  # binary formats without a signature
REFUSED = {  # by how the file starts, or for containers that many programs use, how its name ends
    r"NIRCAL": "a BUCHI NIRCal project. Export the spectra from NIRCal as JCAMP-DX",
    r"Spectral Exte File": "an OMNIC series. Split it in OMNIC and save the spectra as SPA",
    r"MATLAB 7\.3": "a MATLAB 7.3 file. Save it again in MATLAB with save(name, '-v7')",
    r"ENVI[\r\n]|\.sli$": "an ENVI image or library. Export the spectra as ASCII",
    r"\.jws$": "a JASCO binary file. Export the spectra from Spectra Manager as JCAMP-DX or CSV",
    r"\.procspec$": "an Ocean Optics archive. Save the spectrum as tab-delimited text",
    r"\x93NUMPY|\.npz$": "a NumPy file. Save the arrays with scipy.io.savemat",
}


def read_file(source: Source, options: Options, streamed: bool) -> Iterator[Scans]:
    """Yield a file's spectra. If `streamed`, tables of any length are allowed."""
    path, kind = source.path, _format(source)
    for mark, advice in REFUSED.items():
        if re.match(mark.encode(), source.start) or re.match(mark, path.suffix.lower()):
            raise NoSpectraError(f"{path} is {advice}, and read that.")
    if FORMATS[kind][1] >= TABLE:
        with open_sheets(source, options, streamed) as sheets:
            yield from read_sheets(sheets, options)
        return
    sizes.check_size(str(path), path.stat().st_size, sizes.FILE_BYTES)
    reader = import_module(f"wavesift.io.readers.instruments.{kind.lower()}")
    with np.errstate(all="ignore"):  # damaged numbers are caught by checks, not by warnings
        scans = reader.read(Binary(path, kind), options)
    yield scans


@contextmanager
def open_sheets(source: Source, options: Options, streamed: bool = False) -> Iterator[list[Sheet]]:
    """Yield the tables in a file: its sheets, or the one that it is."""
    path, kind = source.path, _format(source)
    if source.frame is not None:
        yield [frame_sheet(str(path), source.frame)]
    elif kind == "workbook":
        yield workbook_sheets(path, options.sheets)
    elif kind == "Parquet":
        yield [parquet_sheet(path, streamed)]
    else:
        if not streamed:
            sizes.check_size(f"{path}, as text,", unpacked_size(path), sizes.TEXT_BYTES)
        with open_text(path, options) as file:
            yield [Lines(str(path), file).sheet(options)]


def unfit_options(sources: Iterable[Source], options: Mapping[str, object]) -> list[str]:
    """Return the stated options that the format of none of these files can obey."""
    unfit = {name for name, value in options.items() if value is not None and value is not False}
    unfit &= FORMATS["workbook"][1] | FORMATS["text"][1]
    return sorted(unfit.difference(*(FORMATS[_format(source)][1] for source in sources if unfit)))


def _format(source: Source) -> str:
    start = source.start
    by_ending = ENDINGS.get(source.path.suffix.lower()) if b"\0" in start else None
    start = start[2::2] if start.startswith(b"\xff\xfe") else start  # Notepad's UTF-16
    known = (kind for kind, (mark, _) in FORMATS.items() if mark and re.match(mark, start))
    other = by_ending or ("text" if source.frame is None else "DataFrame")
    return next((kind for kind in known if kind != "workbook" or not by_ending), other)
