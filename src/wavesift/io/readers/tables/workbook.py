"""The sheets of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from wavesift.errors import InputError
from wavesift.io.readers import sizes
from wavesift.io.readers.tables.cells import Cell
from wavesift.io.readers.tables.sheet import HEAD_ROWS, Row, Sheet, has_content
from wavesift.spectra.spectra import find_name


def workbook_sheets(path: Path, wanted: list[str]) -> list[Sheet]:
    """Return the wanted sheets or, if none is named, all that are visible and not empty."""
    try:
        _check_size(path)
        # From a file object calamine goes by the content, so the name's ending doesn't matter.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [find_name(f"sheet in {path} named", n, book.sheet_names) for n in wanted] or [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
                and sheet.typ == SheetTypeEnum.WorkSheet
            ]
            pages = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(
            f"{path} cannot be opened as a workbook ({error}). Save it again as xlsx or CSV, "
            "without a password; if it is an archive, unpack it."
        ) from None
    sheets = [Sheet.of(f'{path}, sheet "{s.name}"', _blocks(s), s.name) for s in pages]
    return [sheet for sheet in sheets if sheet.head or wanted] or [Sheet.of(str(path), iter([]))]


def _check_size(path: Path) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    sizes.check_size(f"{path}, unpacked,", size, sizes.FILE_BYTES)


def _blocks(page: Any) -> Iterator[list[Row]]:
    # The empty margin is kept so that rows and columns have the numbers that the user sees.
    lines = enumerate(page.to_python(skip_empty_area=False, preserve_errors=True), 1)
    rows = (Row(n, as_cells(values)) for n, values in lines if has_content(values))
    return iter(lambda: list(islice(rows, HEAD_ROWS)), [])


def as_cells(values: Any) -> list[Cell]:
    """Return typed values as cells: floats stay, and all else becomes text."""
    return [value if type(value) is float else _text(value) for value in values]


def _text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(getattr(value, "value", value))  # errors have a value
