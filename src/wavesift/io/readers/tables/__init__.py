"""Spectra and lab values in rows and columns: text files, workbooks and Parquet."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from wavesift.errors import InputError, listing
from wavesift.io.readers.notes import Routine
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import LabTable, NoSpectraError, Scans
from wavesift.io.readers.tables.column_layout import InColumns
from wavesift.io.readers.tables.in_columns import read_columns
from wavesift.io.readers.tables.in_rows import read_rows
from wavesift.io.readers.tables.lab import read_lab_table
from wavesift.io.readers.tables.layout import find_layout
from wavesift.io.readers.tables.row_layout import InRows
from wavesift.io.readers.tables.sheet import Sheet
from wavesift.spectra.column import Column


def read_sheets(sheets: list[Sheet], options: Options) -> Iterator[Scans]:
    """Yield the spectra of the sheets that were asked for or, failing that, of the likeliest."""
    if len(sheets) == 1:
        yield from _read(sheets[0], find_layout(sheets[0], options), options)
    elif options.sheets:
        for sheet in sheets:
            for scans in _read(sheet, find_layout(sheet, options), options):
                scans.columns["sheet"] = Column.of([sheet.title] * len(scans.X), "sheet ")
                yield replace(scans, sheet=sheet.title)
    else:
        yield from _read_workbook(sheets, options)


def _read(sheet: Sheet, layout: InRows | InColumns, options: Options) -> Iterator[Scans]:
    if isinstance(layout, InRows):
        if options.block:
            raise InputError(f"{sheet.name} has a spectrum a row, so --block does not apply.")
        yield from read_rows(sheet, layout, options)
    else:
        yield read_columns(sheet, layout, options)


def _read_workbook(sheets: list[Sheet], options: Options) -> Iterator[Scans]:
    layouts, errors = {}, []
    for index, sheet in enumerate(sheets):
        try:
            layouts[index] = find_layout(sheet, options)
        except InputError as error:
            errors.append(error)
    if not layouts:
        raise min(errors, key=lambda error: isinstance(error, NoSpectraError))
    # A lab table can pass for a few channels, and a later sheet is often a processed copy.
    # Thirty channels, or half the most, are more than a lab has columns.
    widths = {
        n: len(v.channels if isinstance(v, InRows) else v.positions) for n, v in layouts.items()
    }
    spectral = [n for n in widths if widths[n] >= min(max(widths.values()) / 2, 30)]
    sheet = sheets[spectral[0]]
    sheet.notes.append(Routine(f'spectra from sheet "{sheet.title}"'))
    if others := [f'"{sheets[n].title}"' for n in spectral[1:]]:
        sheet.notes.append(f"NOT read, though they hold spectra too: {listing(others)} (--sheet)")
    labs: list[LabTable] = []
    rest = sorted(set(range(len(sheets))).difference(spectral))
    for index in () if options.reference_sheet else rest:
        with suppress(InputError):  # a sheet of notes need not be a table
            labs.append(read_lab_table(sheets[index], options.of_reference()))
    for scans in _read(sheet, layouts[spectral[0]], options):
        yield replace(scans, lab_tables=labs)
