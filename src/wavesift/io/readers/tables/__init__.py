"""Spectra and lab values in rows and columns: text files, workbooks and Parquet."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from wavesift.errors import InputError, listing
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import LabTable, NoSpectraError, Scans
from wavesift.io.readers.tables.column_layout import InColumns
from wavesift.io.readers.tables.grid import Grid
from wavesift.io.readers.tables.in_columns import read_columns
from wavesift.io.readers.tables.in_rows import read_rows
from wavesift.io.readers.tables.lab import read_lab_table
from wavesift.io.readers.tables.layout import find_layout
from wavesift.io.readers.tables.row_layout import InRows
from wavesift.spectra.column import Column


def read_grids(grids: list[Grid], options: Options) -> Iterator[Scans]:
    """Yield the spectra of the sheets that were asked for or, failing that, of the likeliest."""
    if len(grids) == 1:
        yield from _read(grids[0], find_layout(grids[0], options), options)
    elif options.sheets:
        for grid in grids:
            for scans in _read(grid, find_layout(grid, options), options):
                scans.columns["sheet"] = Column.of([grid.sheet] * len(scans.X), "sheet ")
                yield scans
    else:
        yield from _read_workbook(grids, options)


def _read(grid: Grid, layout: InRows | InColumns, options: Options) -> Iterator[Scans]:
    if isinstance(layout, InRows):
        yield from read_rows(grid, layout, options)
    else:
        yield read_columns(grid, layout, options)


def _read_workbook(grids: list[Grid], options: Options) -> Iterator[Scans]:
    layouts, errors = {}, []
    for index, grid in enumerate(grids):
        try:
            layouts[index] = find_layout(grid, options)
        except InputError as error:
            errors.append(error)
    if not layouts:
        raise min(errors, key=lambda error: isinstance(error, NoSpectraError))
    # A lab table can pass for a few channels, and a later sheet is often a processed copy.
    sizes = {
        n: len(v.channels if isinstance(v, InRows) else v.positions) for n, v in layouts.items()
    }
    spectral = [n for n in sizes if sizes[n] >= min(max(sizes.values()) / 2, 30)]
    grid = grids[spectral[0]]
    grid.notes.append(f'spectra from sheet "{grid.sheet}"')
    if others := [f'"{grids[n].sheet}"' for n in spectral[1:]]:
        grid.notes.append(f"NOT read, though they hold spectra too: {listing(others)} (--sheet)")
    labs: list[LabTable] = []
    rest = sorted(set(range(len(grids))).difference(spectral))
    for index in () if options.reference_sheet else rest:
        with suppress(InputError):  # a sheet of notes need not be a table
            labs.append(read_lab_table(grids[index], options.of_reference()))
    for scans in _read(grid, layouts[spectral[0]], options):
        yield replace(scans, lab_tables=labs)
