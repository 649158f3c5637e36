"""Long tables, as R and pandas make them: a row for each sample and position."""

import numpy as np

from wavesift.io.readers.notes import Routine
from wavesift.io.readers.scans import Scans
from wavesift.io.readers.tables import headers
from wavesift.io.readers.tables.cells import Decimal, clean_all
from wavesift.io.readers.tables.column_layout import InColumns
from wavesift.io.readers.tables.sheet import Parsed, Sheet
from wavesift.io.readers.wording import id_rank


def unfold(scans: Scans, sheet: Sheet, layout: InColumns, table: Parsed, decimal: Decimal) -> None:
    """Part one column of values into spectra, if its positions repeat for one id after another."""
    positions = scans.positions
    assert positions is not None
    count = int((positions == positions[0]).sum())
    if count < 2 or len(positions) % count:
        return
    by_position = positions[1] == positions[0]  # as melt leaves it
    rows = np.arange(len(positions)).reshape((count, -1), order="F" if by_position else "C")
    header = layout.header.cells if layout.header else []
    names = headers.column_names(header, range(layout.axis_column), sheet.head[layout.first :])
    cells = {c: np.array(clean_all(table.others[c]), dtype=object)[rows] for c in names}
    # What is the same all along a spectrum describes its sample.
    names = {c: name for c, name in names.items() if (cells[c] == cells[c][:, :1]).all()}
    if not names or (positions[rows] != positions[rows[0]]).any():
        return
    scans.X, scans.positions = scans.X[0, rows], positions[rows[0]]
    key = next((c for c, name in names.items() if id_rank(name) is not None), min(names))
    scans.ids, scans.id_name = cells[key][:, 0], names.pop(key)
    numbers = np.asarray(table.numbers)[rows[:, 0]]
    named = {name: cells[column][:, 0].tolist() for column, name in names.items()}
    scans.columns = decimal.columns(named, sheet.name, numbers)
    scans.notes.append(Routine(f'a long table, with ids from "{scans.id_name}"'))
