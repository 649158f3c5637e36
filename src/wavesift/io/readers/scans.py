"""What every format's reader returns, and the way from there to Spectra."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wavesift.arrays import Index, Matrix, Vector
from wavesift.errors import InputError
from wavesift.io.readers.options import Options
from wavesift.spectra import Axis, Spectra
from wavesift.spectra.axis import ends
from wavesift.spectra.column import Column
from wavesift.spectra.spectra import folded

USUAL_RANGES = {"nm": (180, 2700), "cm-1": (3000, 15000), "um": (0.3, 2.7)}


class NoSpectraError(InputError):
    """The file is something else, such as a lab table or a read-me, rather than damaged."""


@dataclass
class LabTable:
    """Lab values kept apart from the spectra."""

    name: str
    columns: dict[str, Column]
    ids: NDArray[np.object_] | None
    id_name: str = "id"

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).texts)


@dataclass
class Scans:
    """Some spectra as a file has them: the axis in any order, and perhaps no ids."""

    X: Matrix
    positions: Vector | None
    ids: Sequence[str] | NDArray[np.object_] | None = None
    columns: dict[str, Column] = field(default_factory=dict)
    unit: str | None = None  # "none" where the file says that it is none of ours
    signal: str | None = None
    notes: list[str] = field(default_factory=list)
    id_name: str = "id"
    lab_tables: list[LabTable] = field(default_factory=list)  # found elsewhere in the same file
    counted: bool = False  # the ids only count the rows, so other files repeat them


@dataclass
class Part:
    """Spectra on an ascending axis with their ids, while columns can still be joined to them."""

    X: Matrix
    axis: Axis
    ids: NDArray[np.object_]
    files: NDArray[np.object_]
    columns: dict[str, Column]
    signal: str | None
    source: str
    id_name: str = "id"
    has_ids: bool = True  # False where the ids were made up
    n_files: int = 1

    def spectra(self, notes: Sequence[str]) -> Spectra:
        """Return the finished record."""
        values: dict[str, Any] = {name: column.values() for name, column in self.columns.items()}
        table = pd.DataFrame(values, index=pd.RangeIndex(len(self.X)))
        about = self.signal, (*notes,), self.id_name, self.columns, self.files
        return Spectra(self.X, self.axis, self.ids, table, *about)


def stacked(parts: Sequence[Part]) -> Part:
    """Return parts that share an axis as one. A column that one of them lacks is left empty."""
    if len(parts) == 1:
        return parts[0]
    spelling = {folded(name): name for part in reversed(parts) for name in part.columns}
    tables = [
        {
            name if spelling[folded(name)] in part.columns else spelling[folded(name)]: column
            for name, column in part.columns.items()
        }
        for part in parts
    ]
    columns = {
        name: Column.joined(
            [t.get(name) or Column.blank(len(b.X)) for t, b in zip(tables, parts, strict=True)]
        )
        for name in dict.fromkeys(name for table in tables for name in table)
    }
    return replace(
        parts[0],
        X=np.concatenate([part.X for part in parts]),
        ids=np.concatenate([part.ids for part in parts]),
        files=np.concatenate([part.files for part in parts]),
        columns=columns,
        signal=next((part.signal for part in parts if part.signal), None),
        has_ids=any(part.has_ids for part in parts),
    )


def ascending(scans: Scans, source: str, options: Options) -> tuple[Index | None, Axis]:
    """Return the order that sorts the channels (None if they are sorted) and their axis."""
    n_channels = scans.X.shape[1]
    positions = scans.positions
    if options.axis:
        positions = np.linspace(*ends(options.axis, "--axis"), n_channels)
    if positions is None:
        scans.notes.append("the channels are numbered, for want of positions (--axis)")
        return None, Axis.numbered(n_channels)
    if not np.isfinite(positions).all():
        raise InputError(f"{source}: the axis is damaged; some positions are not numbers.")
    order = positions.argsort(kind="stable")
    values = positions[order]
    steps = np.diff(values)
    repeated = values[:-1][steps == 0]
    if len(steps) > 2 and np.median(steps) >= 0.5:  # pandas renames a second 1102 to 1102.1
        repeated = np.append(repeated, values[:-1][np.isclose(steps, 0.1) & (values[:-1] % 1 == 0)])
    if len(repeated):
        raise InputError(
            f"{source}: the channel {repeated[0]:.10g} appears twice. Remove or rename one of them."
        )
    if (np.abs(np.diff(order)) != 1).any():
        scans.notes.append("the channels are out of order, and were sorted by position")
    unit = options.unit or scans.unit
    if unit is None and (unit := _usual_unit(values)):
        scans.notes.append(f"no unit is stated; by its range the axis is in {unit} (--unit)")
    axis = Axis.of(values, None if unit == "none" else unit)
    return None if (np.diff(order) == 1).all() else order, axis


def _usual_unit(values: Vector) -> str | None:
    if values[0] == 1 and values[-1] == len(values):
        return None
    fits = (u for u, (low, high) in USUAL_RANGES.items() if low <= values[0] <= values[-1] <= high)
    return next(fits, None)
