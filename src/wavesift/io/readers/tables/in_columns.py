"""Reading a table that has one spectrum a column, as most files of a single spectrum do."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, compress

import numpy as np

from wavesift.arrays import Matrix, Vector
from wavesift.errors import InputError, listing
from wavesift.io.readers import sizes
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.io.readers.tables import headers
from wavesift.io.readers.tables.body import parse_rows
from wavesift.io.readers.tables.cells import Cell, Decimal, clean, is_blank, is_number
from wavesift.io.readers.tables.column_layout import InColumns
from wavesift.io.readers.tables.long import unfold
from wavesift.io.readers.tables.sheet import Parsed, Plan, Row, Sheet
from wavesift.io.readers.tables.signs import continues, is_regular
from wavesift.io.readers.wording import id_rank, names_axis, signal_in, summary_rows, unit_in
from wavesift.spectra.column import Column
from wavesift.spectra.spectra import find_name

Y_UNITS = re.compile(r"y[\s_-]*(units?|axis)|data\s*(type|format)|mode|\bvalue", re.I)
POINTS = re.compile(r"^\W*(npoints|(nr|no|number)\.? of (data )?points)\b", re.I)
X_UNITS = re.compile(r"x[\s_-]*(units?|axis)|wave", re.I)


def read_columns(sheet: Sheet, layout: InColumns, options: Options) -> Scans:
    """Return the table's spectra."""
    body = sheet.head[layout.first :][: len(layout.positions)]
    header = layout.header.cells if layout.header else []
    width = max(len(row.cells) for row in body)
    used = [
        column
        for column in range(layout.axis_column + 1, width)
        if any(is_number(row.cell(column)) for row in body)
    ]
    empty = [
        f'"{clean(cell)}"'
        for column, cell in enumerate(header)
        if column > layout.axis_column and column not in used and not is_blank(cell)
    ]
    if empty and len(used) > 1:
        sheet.notes.append(f"left out the columns {listing(empty)}, which start without numbers")
    plan = Plan(width, used, sheet.decimal(body, options.decimal))
    parsed, remarks = _parse(sheet, layout, plan)
    labels = parsed.others[layout.axis_column]
    positions = headers.with_decimal(
        headers.channel_groups(labels)[0].positions, labels, plan.decimal
    )
    values = parsed.values
    names = [clean(header[column]) if column < len(header) else "" for column in used]
    chosen = _spectra_among(sheet, names, positions, values, options)
    preamble = [row.text() for row in sheet.head[: layout.first]]
    declared = _stated(preamble, POINTS, lambda line: line.split()[-1].split("=")[-1])
    if declared and declared.isdecimal() and len(positions) < int(declared):
        raise InputError(
            f"{sheet.name} declares {declared} points but holds {len(positions)}. If it was cut "
            "on purpose, remove that line."
        )
    scans = Scans(
        values.T[chosen],
        positions,
        unit=unit_in(layout.label) or _stated(preamble, X_UNITS, unit_in),
        signal=signal_in(names[chosen[0]]) or _stated(preamble, Y_UNITS, signal_in),
        notes=sheet.notes,
    )
    names, columns = [names[n] for n in chosen], [used[n] for n in chosen]
    for row in [*sheet.head[: layout.first][-1:], *remarks]:
        is_unnamed = is_blank(row.cell(layout.axis_column)) and is_number(row.cell(columns[0]))
        if is_unnamed and not (layout.header and row.number == layout.header.number):
            sheet.notes.append(f"left out row {row.number}, which has no position or name")
    if len(chosen) > 1 or (layout.header and id_rank(layout.label) is not None):
        if len(set(names)) == 1 and signal_in(names[0]):
            names = _titles(sheet, layout, columns)
        scans.ids = names if any(names) and options.id != "none" else None
        scans.counted = names[0] in ("0", "V1", "V2") and len(set(names)) == len(names)
        above = [
            r
            for r in sheet.head[: layout.first]
            if layout.header and r.number > layout.header.number
        ]
        scans.columns = _lab_rows(sheet, above + remarks, layout, columns, plan.decimal)
        for name, column in scans.columns.items():
            edges = scans.X[:, :2], scans.X[:, :-3:-1]
            if any(continues(np.column_stack([column.numbers, edge])) for edge in edges):
                sheet.notes.append(headers.LOST_CHANNEL.format(name))
    elif sample := _sample_name(sheet.head[: layout.first]):
        scans.columns = {"sample name": Column.of([sample], f"{sheet.name}, spectrum ")}
    where = f"positions in column {layout.axis_column + 1} from row {parsed.numbers[0]}"
    sheet.notes.append(f"one spectrum a column, {where}")
    if len(chosen) == 1 and layout.axis_column:
        unfold(scans, sheet, layout, parsed, plan.decimal)
    return scans


def _parse(sheet: Sheet, layout: InColumns, plan: Plan) -> tuple[Parsed, list[Row]]:
    """Return the channels' rows parsed, and the rows that follow them."""
    blocks: list[Parsed] = []
    below: list[Row] = []
    size, column = 0, layout.axis_column
    header = layout.header.cells if layout.header else []
    for block in chain([sheet.head[layout.first :]], sheet.rest(plan)):
        if not isinstance(block, Parsed):
            is_channel = _are_positions([row.cell(column) for row in block], layout.affix)
            below += [row for row, kept in zip(block, is_channel, strict=True) if not kept]
            block = parse_rows(sheet, list(compress(block, is_channel)), plan, header)
        blocks.append(block)
        size += block.values.size
        sizes.check_size(sheet.name, size, sizes.VALUES, "values")
    numbers = [number for block in blocks for number in block.numbers]
    others = {c: [cell for b in blocks for cell in b.others[c]] for c in blocks[0].others}
    is_channel = _are_positions(others[column], layout.affix)
    stray = [n for n, kept in zip(numbers, is_channel, strict=True) if not kept]
    stray += [r.number for r in below if r.number < numbers[-1] and any(map(is_number, r.cells))]
    if stray:
        raise InputError(
            f"{sheet.name}, row {min(stray)} stands among the channels, but has no position in "
            f"column {column + 1}. Correct or remove it."
        )
    return Parsed(numbers, np.concatenate([block.values for block in blocks]), {**others}), below


def _are_positions(cells: Sequence[Cell], affix: str) -> list[bool]:
    with suppress(ValueError):
        return np.isfinite(np.array(cells, dtype=float)).tolist()
    return [found is not None and found[0] == affix for found in map(headers.position, cells)]


def _spectra_among(
    sheet: Sheet, names: list[str], positions: Vector, values: Matrix, options: Options
) -> list[int]:
    """Return which columns are spectra, rather than the axis again, raw counts or a mean."""
    if options.block:
        return [names.index(find_name(f"column in {sheet.name} named", options.block, names))]
    chosen = []
    for index, name in enumerate(names):
        if np.array_equal(values[:, index], positions):
            continue
        if names_axis(name) and is_regular(values[:, index]):
            if index:
                raise InputError(
                    f'{sheet.name}: the column "{name}" is a second, different axis. Save spectra '
                    "on different grids as separate files."
                )
            continue  # the same channels in another unit
        chosen.append(index)
    if not chosen:
        raise InputError(f"{sheet.name} holds wavelengths but no spectra.")
    # An instrument's export has one result beside its raw signals; samples have other names.
    signals = [signal_in(names[index]) for index in chosen]
    signal = "absorbance" if "absorbance" in signals else next(filter(None, signals), None)
    raw = re.compile(r"signal|ref|dark|white|raw|count|intens|rad|back|sample$|target", re.I)
    kept = [
        index
        for index, named in zip(chosen, signals, strict=True)
        if not signal or named == signal or not (named or raw.search(names[index]))
    ]
    kept = kept[: len(kept) - summary_rows([names[index] for index in kept])]
    if left := [f'"{names[index]}"' for index in sorted(set(chosen) - set(kept))]:
        sheet.notes.append(f"left out the columns {listing(left)} (--block reads one)")
    return kept


def _titles(sheet: Sheet, layout: InColumns, columns: list[int]) -> list[str]:
    """Return the names in the row above a header that only says "Wavelength, Abs" many times."""
    above = [row for row in sheet.head[: layout.first] if len(row.filled()) == len(columns)]
    return [clean(cell) for cell in above[-1].filled()] if above else [""] * len(columns)


def _lab_rows(
    sheet: Sheet, rows: list[Row], layout: InColumns, columns: list[int], decimal: Decimal
) -> dict[str, Column]:
    """Return the named rows above and below the channels as columns of the table."""
    rows = [row for row in rows if any(not is_blank(row.cell(column)) for column in columns)]
    labels = [row.cell(layout.axis_column) for row in rows]
    names = headers.column_names(labels, range(len(rows)), [])
    numbers = np.array(columns) + 1
    return {
        name: decimal.column(
            [rows[n].cell(column) for column in columns],
            f'{sheet.name}, row {rows[n].number} ("{name}"), column ',
            numbers,
        )
        for n, name in names.items()
    }


def _stated(
    preamble: list[str], topic: re.Pattern[str], reading: Callable[[str], str | None]
) -> str | None:
    """Return what the preamble's lines on a topic say, if they agree."""
    said = {reading(line) for line in preamble if topic.search(line)} - {None}
    return said.pop() if len(said) == 1 else None


def _sample_name(preamble: list[Row]) -> str | None:
    for row in preamble:
        match = re.match(r"\W*sample[\s_]*(?:id|name)[\s:=]+(.+)", row.text(), re.I)
        if match:
            return match[1]
    return None
