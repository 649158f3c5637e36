"""The sheets of an Excel or OpenDocument workbook."""

import re
import zlib
from datetime import datetime, time
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from wavesift.errors import InputError
from wavesift.io.readers import sizes
from wavesift.io.readers.scans import NoSpectraError, binary_format
from wavesift.io.readers.tables.cells import Cell, Percentage
from wavesift.io.readers.tables.sheet import HEAD_ROWS, Row, Sheet, has_content
from wavesift.io.readers.tables.spreadsheet_xml import mended
from wavesift.spectra.spectra import find_name


def workbook_sheets(path: Path, wanted: list[str]) -> list[Sheet]:
    """Return the wanted sheets or, if none is named, all that are visible and not empty."""
    notes: list[str] = []
    try:
        # From a file object calamine goes by the content, so the name's ending doesn't matter.
        with CalamineWorkbook.from_filelike(_content(path, notes)) as book:
            names = [find_name(f"sheet in {path} named", n, book.sheet_names) for n in wanted]
            shown = SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet
            names = names or [s.name for s in book.sheets_metadata if (s.visible, s.typ) == shown]
            pages = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, BadZipFile, zlib.error, RuntimeError, UnicodeError) as error:
        if not path.suffix.lower().startswith((".xl", ".ods")):
            raise binary_format(path) from None
        raise InputError(
            f"{path} cannot be opened as a workbook ({error}). Save it again as xlsx or CSV, "
            "without a password or cells far from the table."
        ) from None
    sheets = [_sheet(f'{path}, sheet "{page.name}"', page, notes) for page in pages]
    if not (sheets := [sheet for sheet in sheets if sheet.head or wanted]):
        raise NoSpectraError(f"{path} is empty.")
    return sheets


def _content(path: Path, notes: list[str]) -> BytesIO:
    sizes.check_size(str(path), path.stat().st_size, sizes.FILE_BYTES)
    if not (data := path.read_bytes()).startswith(b"PK"):
        return BytesIO(data)
    with ZipFile(BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        sizes.check_size(f"{path}, unpacked,", size, sizes.FILE_BYTES)
        return mended(archive, notes)


def _sheet(name: str, page: Any, notes: list[str]) -> Sheet:
    # The empty margin is kept so that rows and columns have the numbers that the user sees.
    lines = enumerate(page.to_python(skip_empty_area=False, preserve_errors=True), 1)
    rows = (Row(n, as_cells(values)) for n, values in lines if has_content(values))
    blocks = iter(lambda: list(islice(rows, HEAD_ROWS)), [])
    return Sheet(name, next(blocks, []), lambda plan: blocks, None, [*notes], page.name)


def as_cells(values: Any) -> list[Cell]:
    """Return typed values as cells: floats stay, and all but percentages become text."""
    return [value if type(value) is float else _cell(value) for value in values]


def _cell(value: Any) -> Cell:
    if isinstance(value, str) and value and re.fullmatch(r"-?\d+(\.\d+)?%", value):
        return Percentage(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(getattr(value, "value", value))  # errors have a value
