"""Reading a table of lab values."""

import re
from collections import Counter
from itertools import chain, takewhile

import numpy as np

from wavesift.errors import InputError
from wavesift.io.readers.notes import Routine
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import LabTable
from wavesift.io.readers.tables import headers
from wavesift.io.readers.tables.cells import clean, is_number, is_word
from wavesift.io.readers.tables.sheet import Row, Sheet
from wavesift.io.readers.wording import id_rank, summary_rows

UNIT = re.compile(
    r"[-\u2013]|[\[(].*[\])]|(%|°).{0,6}|\w{1,4}/\w{1,5}|units?|pp[mb]|[mk]?g|m?l", re.I
)


def read_lab_table(sheet: Sheet, options: Options) -> LabTable:
    """Return the sheet's named columns, and its ids if it has any."""
    rows = [*sheet.head, *chain.from_iterable(b for b in sheet.rest(None) if isinstance(b, list))]
    if not rows:
        raise InputError(f"{sheet.name} is empty.")
    index = sheet.index_of(options.header) if options.header else -1
    if options.header is None:
        index = _header_index(sheet.head)
    body = [row for row in rows[index + 1 :] if not _is_comment(row)]
    if body and all(UNIT.fullmatch(clean(cell)) for cell in body[0].filled()[1:] or body[0].cells):
        is_sample = len(body[0].filled()) == len(body[0].cells) and not UNIT.match(body[0].text())
        body = body if is_sample else body[1:]
    body = body[: len(body) - summary_rows([clean(row.filled()[0]) for row in body[-10:]])]
    if not body:
        raise InputError(f"{sheet.name} has a header but no values below it.")
    header = headers.aligned(rows[index], body).cells if index >= 0 else []
    sheet.notes += [headers.SHORT] * (len(header) > len(rows[index].cells))
    width = len(header) or max(row.extent() for row in body)
    # A row may stop before a last column of remarks, but not before one of numbers.
    needed = max((c + 1 for r in body for c, v in enumerate(r.cells) if is_number(v)), default=0)
    for row in body:
        sheet.check_width(row, needed if len(row.cells) > 1 else 0, width)
    decimal = sheet.decimal(body, options.decimal)
    names = headers.column_names(header, range(width), body)
    has_ids = len(names) > 1 or options.id
    id_column = headers.id_column(header, names, body, options) if has_ids else None
    id_name = "id" if id_column is None else names.pop(id_column)
    numbers = np.array([row.number for row in body])
    cells = {name: [row.cell(column) for row in body] for column, name in names.items()}
    columns = decimal.columns(cells, sheet.name, numbers)
    if not columns:
        raise InputError(f"{sheet.name} has no named column of lab values.")
    if skipped := len(rows) - index - 1 - len(body):
        sheet.notes.append(f"left out {skipped} row(s) of units, remarks or totals")
    sheet.notes.append(Routine(f"header in row {rows[index].number}" if header else "no header"))
    ids = ["" if id_column is None else clean(row.cell(id_column)) for row in body]
    return LabTable(sheet.name, columns, np.array(ids, object), id_name, id_column is not None)


def _header_index(rows: list[Row]) -> int:
    """Return which row names the columns, or -1 if the values start at once."""
    usual = Counter(len(row.filled()) for row in rows).most_common(1)[0][0]
    wide = [n for n, row in enumerate(rows[:40]) if len(row.filled()) >= usual - 1]
    wordy = [n for n in wide if sum(map(is_word, rows[n].cells)) > len(rows[n].filled()) / 2]
    named = [n for n in wordy if any(id_rank(clean(cell)) is not None for cell in rows[n].cells)]
    # Columns may be named by their years, so a first row that surely names the ids needs no more.
    named = named or [n for n in wide[:1] if id_rank(clean(rows[n].cells[0])) in (0, 1, 2)]
    above_numbers = list(takewhile(lambda n: not any(map(is_number, rows[n].cells)), wide))
    if len(above_numbers) == len(wide):  # a table of nothing but words
        return next(iter(named + wide), 0)

    def likeness(index: int) -> tuple[int, int]:
        names = [cell for cell in rows[index].cells if is_word(cell)]
        return sum(not UNIT.fullmatch(clean(name)) for name in names), index

    return max(named or above_numbers or [n for n in wordy[:1] if n == 0], key=likeness, default=-1)


def _is_comment(row: Row) -> bool:
    return bool(re.match(r"# |```", str(row.cells[0])))
