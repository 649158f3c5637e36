"""Turning a table's measured values into numbers, and naming the cell where that fails."""

import re
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from wavesift.arrays import Matrix
from wavesift.errors import InputError
from wavesift.io.readers.tables.cells import AMBIGUOUS, Cell, clean, is_missing
from wavesift.io.readers.tables.sheet import Parsed, Plan, Row, Sheet

FAILED_FORMULA = re.compile(r"#[A-Z/0]+[!?]")  # such as #NUM! for the logarithm of zero


def parse_rows(sheet: Sheet, rows: list[Row], plan: Plan, header: Sequence[Cell]) -> Parsed:
    """Return the rows parsed. Missing values become NaN; other text is an error."""
    needed = max(plan.measured) + 1
    for row in rows:
        sheet.check_width(row, needed, plan.width)
    values = _as_floats(rows, plan)
    if values is None:
        values = np.array([_row_values(sheet, row, plan, header) for row in rows])
    others: dict[int, Sequence[Cell]] = {c: [row.cell(c) for row in rows] for c in plan.others}
    return Parsed([row.number for row in rows], values.reshape(-1, len(plan.measured)), others)


def _as_floats(rows: list[Row], plan: Plan) -> Matrix | None:
    if plan.decimal.mark != ".":
        return None
    measured = itemgetter(*plan.measured)
    try:
        return np.array([measured(row.cells) for row in rows], dtype=float)
    except ValueError:
        return None


def _row_values(sheet: Sheet, row: Row, plan: Plan, header: Sequence[Cell]) -> Matrix:
    values = _as_floats([row], plan)
    if values is not None:
        return values.ravel()
    values = np.array([plan.decimal.number(row.cells[column]) for column in plan.measured])
    for index in np.flatnonzero(np.isnan(values)).tolist():
        column = plan.measured[index]
        text = clean(row.cells[column])
        if is_missing(text) or FAILED_FORMULA.fullmatch(text):
            continue
        name = clean(header[column]) if column < len(header) else ""
        label = f'"{name}"' if name else column + 1
        fault = "is not a number. Correct it, or leave it empty"
        if AMBIGUOUS.fullmatch(text):
            fault = "could have decimals or thousands. State the decimal mark with --decimal"
        raise InputError(f'{sheet.name}, row {row.number}, column {label}: "{text[:60]}" {fault}.')
    return values
