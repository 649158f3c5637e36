"""Finding the header of a table that has one spectrum a row."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from wavesift.arrays import Mask, Vector
from wavesift.io.readers.options import Options
from wavesift.io.readers.tables import headers, signs
from wavesift.io.readers.tables.cells import Decimal, clean, is_number, is_word
from wavesift.io.readers.tables.sheet import Row, Sheet
from wavesift.io.readers.tables.signs import GLANCE, glance, is_even, is_physical, is_regular
from wavesift.io.readers.wording import id_rank


@dataclass(frozen=True)
class InRows:
    """One spectrum a row, under a header that gives the positions."""

    header: Row | None
    first: int  # the index in the head of the first row below the header
    channels: list[int]
    positions: Vector | None
    affix: str = ""


def find_in_rows(sheet: Sheet, options: Options) -> InRows | None:
    """Return the layout under the likeliest header, if any row can be one."""
    head = sheet.head
    if options.header == 0:
        filled = [c for c, cell in enumerate(head[0].cells) if is_number(cell)]
        channels = options.channel_columns(sheet.name, sheet.width) or filled
        return InRows(None, 0, channels, None) if channels else None
    indices = [sheet.index_of(options.header)] if options.header else range(len(head))
    widest = max(len(row.cells) for row in head[:: len(head) // GLANCE + 1])
    best, data_rows = None, 0
    for index in indices:
        is_wide = options.header or len(head[index].cells) > widest / 3  # unlike a title
        found = _under_header(sheet, index, options) if is_wide else None
        if found and (not best or len(found.channels) > 2 * len(best.channels)):  # else a title's
            best = found
        # Below a few full rows of numbers there is no header left to find.
        cells = head[index].cells
        data_rows = data_rows + 1 if sum(map(is_number, cells[-8:])) >= min(widest, 5) else 0
        if data_rows > 2 or (best and len(best.channels) > widest / 2):
            break
    return _with_second_header(sheet, best) if best and not options.header else best


def _under_header(sheet: Sheet, index: int, options: Options) -> InRows | None:
    """Return the layout with this row as its header, if it can be one."""
    row, below = sheet.head[index], sheet.head[index + 1 : index + 1 + GLANCE]
    header, stated = headers.aligned(row, below), options.channel_columns(sheet.name, sheet.width)
    groups = headers.channel_groups([*map(header.cell, stated)] or header.cells)
    if stated and (not groups or len(groups[0].indices) < len(stated)):
        named = all(is_word(header.cell(column)) for column in stated)
        return InRows(header, index + 1, stated, None) if named or options.header else None
    if not groups:
        return None
    channels, positions = stated or groups[0].indices, groups[0].positions
    is_kept = ~_are_lab_values(channels, positions, [] if stated else below)
    channels, positions = list(compress(channels, is_kept)), positions[is_kept]
    found = InRows(header, index + 1, channels, positions, groups[0].affix)
    return found if options.header or _is_header(found, header, below) else None


def _are_lab_values(columns: list[int], positions: Vector, below: list[Row]) -> Mask:
    """Return which columns only have a number for a name: a year, or a matrix's corner cell."""
    found = np.zeros(len(columns), dtype=bool)
    if below and (apart := signs.strays(positions)):
        rest = np.delete(columns, apart)
        spectra = glance(below, rest[:: len(rest) // GLANCE + 1].tolist())
        is_sized = is_physical(np.delete(positions, apart))
        for n in apart:
            is_small = positions[n] == 0 or (is_sized and positions[n] < 100)  # no nm or cm-1
            # Among a few chosen channels, one may well be far stronger than the rest.
            values = glance(below, [columns[n]]).ravel()
            found[n] = is_small or (len(rest) > 15 and signs.is_foreign(values, spectra))
    return found


def _is_header(layout: InRows, header: Row, below: list[Row]) -> bool:
    positions = layout.positions
    assert positions is not None
    if not below:
        return len(positions) > 4 and is_regular(positions)
    values = glance(below, layout.channels)
    measured = np.isfinite(values).mean(axis=1) >= 0.5
    if not measured[:4].any() or measured.mean() < 0.2:
        return False  # spectra follow a header soon, after a few rows of units at most
    words = [c for c, cell in enumerate(header.cells) if is_word(cell)]
    if layout.affix:
        return len(positions) > 4 or headers.are_channels(layout.affix, positions)
    if len(positions) < sum(map(is_number, below[int(measured.argmax())].cells)) / 3 - 20:
        return False  # it would leave far more numbers than any table has lab values
    if is_even(positions) or any(id_rank(clean(header.cells[c])) == 0 for c in words):
        return True
    names_numbers = any(all(is_number(row.cell(c)) for row in below[-3:]) for c in words)
    is_sized = is_physical(positions) and signs.differs(positions, values)
    if len(positions) < 3:  # "Scans, 32" above a spectrum is no header
        is_table = all(row.extent() == header.extent() for row in below) and positions.min() > 300
        return bool(is_sized and (names_numbers or is_table))
    if names_numbers:  # unless the word is an "n.d." among lab values
        ordered = np.sort(positions)
        is_micrometres = len(ordered) > 4 and signs.is_surely_axis(ordered)
        return is_physical(ordered) or signs.is_counting(ordered) or is_micrometres
    stands_out = is_regular(positions) and not any(map(is_regular, values[measured]))
    return is_sized or (stands_out and len(positions) > 7)


def _with_second_header(sheet: Sheet, layout: InRows) -> InRows:
    """Pass over further rows of positions, and prefer wavelengths to channel numbers."""
    while len(layout.channels) > 4 and (below := sheet.head[layout.first + 1 :][:GLANCE]):
        row = sheet.head[layout.first]
        positions = np.array([Decimal().number(row.cell(column)) for column in layout.channels])
        values = glance(below, layout.channels)
        is_axis = signs.is_counting(positions) or (is_physical(positions) and is_regular(positions))
        if not is_axis or not (signs.differs(positions, values) or is_even(positions)):
            break
        if is_even(values[0]):  # made-up data can be as even as an axis
            break
        layout = replace(layout, first=layout.first + 1)
        is_numbered = layout.positions is not None and not is_physical(layout.positions)
        if is_numbered and is_physical(positions):
            layout = replace(layout, positions=positions)
        sheet.notes.append(f"row {row.number} gives channel positions too")
    return layout
