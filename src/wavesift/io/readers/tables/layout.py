"""Deciding from a table's first rows whether its spectra lie in rows or in columns."""

import numpy as np

from wavesift.arrays import Vector
from wavesift.errors import InputError
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import NoSpectraError
from wavesift.io.readers.tables.cells import is_number
from wavesift.io.readers.tables.column_layout import InColumns, find_in_columns, values_beside
from wavesift.io.readers.tables.row_layout import InRows, find_in_rows
from wavesift.io.readers.tables.sheet import Sheet
from wavesift.io.readers.tables.signs import (
    GLANCE,
    is_counting,
    is_physical,
    is_regular,
    is_surely_axis,
    roughness,
)
from wavesift.io.readers.wording import id_rank, names_axis, unit_in


def find_layout(sheet: Sheet, options: Options) -> InRows | InColumns:
    """Return how the spectra lie in the sheet."""
    if not sheet.head:
        raise NoSpectraError(f"{sheet.name} is empty.")
    stated = "rows" if options.channels else options.layout
    in_rows = find_in_rows(sheet, options) if stated != "columns" else None
    in_columns = find_in_columns(sheet, options) if stated != "rows" else None
    if in_rows and in_columns:
        return in_columns if _favours_columns(sheet, in_rows, in_columns) else in_rows
    if layout := in_rows or in_columns:
        return layout
    raise _no_layout(sheet)


def _favours_columns(sheet: Sheet, in_rows: InRows, in_columns: InColumns) -> bool:
    """Weigh the evidence where both the header and a column could be the axis."""

    def weight(positions: Vector, label: str) -> float:
        counts = len(positions) < 2 or np.median(np.abs(np.diff(positions))) == 1
        is_sized = is_physical(positions) or is_surely_axis(positions)
        # Nothing is measured at 1, 2, 3 nm, so a unit over such numbers is about something else.
        is_named = names_axis(label) and not (unit_in(label) and is_counting(positions))
        return 2 * is_sized + 1.5 * (not counts) + 2 * is_named

    assert in_rows.positions is not None
    names_ids = id_rank(in_columns.label) is not None
    is_long = len(in_columns.positions) > GLANCE and not names_ids
    if len(in_rows.channels) < 3 and (is_long or is_surely_axis(in_columns.positions)):
        return True
    for_rows = weight(in_rows.positions, in_rows.affix) + names_ids
    for_rows -= 2 * (len(in_rows.channels) > 4 and not is_regular(np.sort(in_rows.positions)))
    for_columns = weight(in_columns.positions, in_columns.label)
    values = values_beside(sheet, in_columns)
    down, across = roughness(values), roughness(values.T)
    return for_columns + 2 * (2 * down < across) > for_rows + 2 * (2 * across < down)


def _no_layout(sheet: Sheet) -> InputError:
    row = sheet.head[len(sheet.head) // 2]
    if sum(map(is_number, row.cells)) < 12:
        return NoSpectraError(
            f"{sheet.name} holds no spectra that wavesift can find: no header or column of "
            f'wavelengths (it starts "{sheet.head[0].text()[:60]}"). Lab values go after '
            "--reference; --separator, --header and --channels describe an unusual table."
        )
    width = row.extent()
    return InputError(
        f"{sheet.name} has {width} columns but no header or column of wavelengths, so the channels "
        f"cannot be told from lab values. Give --header ROW (0 for none) and --channels "
        f'FIRST-LAST, such as --header 0 --channels 1-{width}. Unnamed columns are called "column '
        f'{width}" and so on, and --axis FIRST-LAST gives the wavelengths.'
    )
