"""Rows of cells, whichever kind of file they came from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from wavesift.arrays import Matrix
from wavesift.errors import InputError
from wavesift.io.readers.notes import Routine
from wavesift.io.readers.tables.cells import Cell, Decimal, clean, is_blank

HEAD_ROWS = 300  # the layout is judged from these


class Row(NamedTuple):
    """A row that is not blank."""

    number: int  # as an editor or spreadsheet counts
    cells: list[Cell]

    def cell(self, column: int) -> Cell:
        """Return a cell, blank if the row ends before it."""
        return self.cells[column] if 0 <= column < len(self.cells) else ""

    def filled(self) -> list[Cell]:
        """Return the cells that are not blank."""
        return [cell for cell in self.cells if not is_blank(cell)]

    def extent(self) -> int:
        """Return the number of cells up to the last that is not blank."""
        count = len(self.cells)
        while count and is_blank(self.cells[count - 1]):
            count -= 1
        return count

    def text(self) -> str:
        """Return the first few cells as one text."""
        return " ".join(clean(cell) for cell in self.cells[:20] if not is_blank(cell))


@dataclass(frozen=True)
class Plan:
    """Which columns of a table hold the measured values, and how these are written."""

    width: int
    measured: Sequence[int]
    decimal: Decimal

    @cached_property
    def others(self) -> list[int]:
        """The columns that are not measured."""
        return sorted(set(range(self.width)).difference(self.measured))


@dataclass
class Parsed:
    """Rows whose measured values have become numbers."""

    numbers: Sequence[int]
    values: Matrix  # (row, measured column)
    others: dict[int, Sequence[Cell]]  # the remaining columns, by their index

    def rows(self, plan: Plan) -> list[Row]:
        """Return the rows as cells again."""
        columns = self.others | dict(zip(plan.measured, self.values.T.tolist(), strict=True))
        lines = zip(*(columns[column] for column in range(plan.width)), strict=True)
        return [Row(n, list(cells)) for n, cells in zip(self.numbers, lines, strict=True)]


Block: TypeAlias = list[Row] | Parsed


@dataclass
class Sheet:
    """A table's first rows, and a way to the rest. Given a plan, that may come ready parsed."""

    name: str
    head: list[Row]
    rest: Callable[[Plan | None], Iterator[Block]]
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    title: str = ""  # in a workbook

    @cached_property
    def width(self) -> int:
        """The most cells in any of the first rows."""
        return max(len(row.cells) for row in self.head)

    def index_of(self, header: int) -> int:
        """Return the index in the head of the header row that the user named."""
        for index, row in enumerate(self.head):
            if row.number == header:
                return index
        raise InputError(f"{self.name}: row {header} is empty, so it cannot be the header.")

    def check_width(self, row: Row, needed: int, width: int) -> None:
        """Raise if a row ends before a column that is needed, or goes on beyond the last."""
        if len(row.cells) < needed:
            raise InputError(
                f"{self.name}, row {row.number} has {len(row.cells)} cells where {needed} are "
                "needed. Leave an empty cell for a missing value, and check that the file is not "
                "cut short and keeps to one separator."
            )
        if len(row.cells) > width and row.extent() > width:
            raise InputError(
                f"{self.name}, row {row.number} has {row.extent()} cells, but the header has "
                f"{width}. Look for a missing name, or a separator inside a value."
            )

    def decimal(self, rows: list[Row], stated: str | None) -> Decimal:
        """Return the decimal mark, judged from a spread of cells in these rows."""
        sample = rows[:: len(rows) // 40 + 1]
        cells = (c for r in sample for c in r.cells[:12] + r.cells[12 :: len(r.cells) // 25 + 1])
        decimal = Decimal.judge(cells, self.separator, stated)
        if decimal.mark == "," and not stated:
            self.notes.append(Routine("decimal commas"))
        return decimal


def has_content(cells: Sequence[Cell]) -> bool:
    """Return whether any cell is filled."""
    return not all(map(is_blank, cells))
