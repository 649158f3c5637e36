"""MATLAB files up to version 7: plain matrices, structs and Eigenvector DataSet objects."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat

from wavesift.arrays import Mask, Matrix, Vector
from wavesift.errors import InputError, listing
from wavesift.io.readers import sizes
from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.notes import Routine
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.io.readers.tables.headers import are_channels, channel_groups
from wavesift.io.readers.tables.signs import differs, is_even, is_physical, is_regular
from wavesift.io.readers.wording import id_rank, names_axis, unit_in
from wavesift.spectra.column import Column
from wavesift.spectra.spectra import find_name

FEWEST_CHANNELS = 16  # a narrower matrix is taken for lab values


@dataclass
class Variable:
    """A matrix or a list of texts, with what a DataSet object says of its rows and columns."""

    values: Any
    row_labels: list[str] | None = None
    column_labels: list[str] | None = None
    positions: Vector | None = None  # NaN for a column that is no channel
    axis_name: str = ""
    included: Any = True, True  # masks of the rows and the columns


def read(file: Binary, options: Options) -> Scans:
    """Return the file's one matrix of spectra, or the one that --block names."""
    variables = dict(_variables(_load(file), ""))
    matrices = {n: v.values for n, v in variables.items() if isinstance(v.values, np.ndarray)}
    name = _choose(file.path, matrices, options)
    chosen = _with_axis(variables.pop(name), variables, options)
    X, positions = chosen.values, chosen.positions
    is_channel = _stated_channels(X.shape[1], options)
    if positions is not None and len(positions) == X.shape[1]:
        is_channel &= bool(options.channels) | np.isfinite(positions)
        positions = positions[is_channel]
    if positions is not None and len(positions) != is_channel.sum():
        raise InputError(
            f'{file.path}: "{name}" has {is_channel.sum()} channels but "{chosen.axis_name}" has '
            f"{len(positions)}. Say which columns are channels with --channels FIRST-LAST."
        )
    notes: list[str] = [Routine(f'spectra from the matrix "{name}"')]
    notes += [Routine(f"positions from {chosen.axis_name or 'its labels'}")] * (
        positions is not None
    )
    scans = Scans(X[:, is_channel], positions, unit=unit_in(chosen.axis_name), notes=notes)
    scans.ids = chosen.row_labels if len(chosen.row_labels or ()) == len(X) else None
    labels = chosen.column_labels or [f"column {n + 1}" for n in range(X.shape[1])]
    for n in np.flatnonzero(~is_channel):
        scans.columns[labels[n]] = Column.of(X[:, n], f'{file.path}, "{labels[n]}", row ')
    for other, variable in variables.items():
        if other != chosen.axis_name:
            _attach(scans, other, variable, file.path)
    if scans.columns:
        notes.append(f"paired by position with {listing(scans.columns)}")
    rows, columns = map(np.broadcast_to, chosen.included, X.shape)
    return scans if rows.all() and columns.all() else _included(scans, rows, columns[is_channel])


def _load(file: Binary) -> dict[str, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            size = sum(prod(shape) for _, shape, _ in whosmat(BytesIO(file.data)))
            sizes.check_size("unpacked, it", 8 * size, sizes.FILE_BYTES)
            return dict(loadmat(BytesIO(file.data)))
    except Exception as error:  # SciPy reports damage with a dozen kinds of exception
        raise InputError(f"{file.path} cannot be read as a MATLAB file: {error}") from None


def _with_axis(chosen: Variable, others: dict[str, Variable], options: Options) -> Variable:
    """Return the matrix with a spectrum a row, and positions: its own, a variable's or a row's."""
    axes = {n: axis for n, v in others.items() if (axis := _as_axis(n, v)) is not None}
    X, lengths = chosen.values, {len(axis) for axis in axes.values()}
    is_turned = lengths & {*X.shape} == {len(X)} != {X.shape[1]} or _leads(X.T)
    may_turn = not (options.layout or options.channels) and chosen.positions is None
    if options.layout == "columns" or (may_turn and is_turned):
        chosen = Variable(X := X.T, chosen.column_labels, included=chosen.included[::-1])
    if chosen.positions is not None:
        return chosen
    X = np.roll(X, 1, axis=0) if _leads(X[::-1]) else X  # the axis may come last
    if _leads(X) and X.shape[1] not in lengths:
        positions = np.where(X[0] > 0, X[0], np.nan)  # a lab column has 0 or NaN there
        return Variable(X[1:], positions=positions, axis_name="its first row or column")
    # An axis a little shorter than the matrix is wide shows that lab values stand among them.
    widths = X.shape[1], _stated_channels(X.shape[1], options).sum()
    fitting = [n for n, axis in axes.items() if len(axis) in widths] or [
        n for n, axis in axes.items() if names_axis(n) and 0 < widths[0] - len(axis) < len(axis)
    ]
    if not fitting:
        return chosen
    name = max(fitting, key=names_axis)
    labels = others[name].values
    labels = labels if isinstance(labels, list) and len(labels) == widths[0] else None
    return replace(chosen, positions=axes[name], axis_name=name, column_labels=labels)


def _leads(X: Matrix) -> bool:
    """Return whether the first row is the axis of the others."""
    first = X[0][X[0] > 0]
    is_axis = len(X) > 1 and len(first) >= FEWEST_CHANNELS and is_regular(first)
    is_sized = is_axis and is_physical(first) and differs(first, X[1:4])
    return is_sized or (is_axis and is_even(first) and not is_even(X[1]))


def _stated_channels(width: int, options: Options) -> Mask:
    return np.isin(np.arange(width), options.channel_columns("The matrix", width) or range(width))


def _included(scans: Scans, rows: Mask, channels: Mask) -> Scans:
    positions = np.arange(len(channels)) + 1.0 if scans.positions is None else scans.positions
    count = f"{(~rows).sum()} spectra and {(~channels).sum()} channels"
    scans.notes.append(f"left out {count}, which the DataSet excludes")
    scans.X, scans.positions = scans.X[rows][:, channels], positions[channels].astype(float)
    scans.ids = None if scans.ids is None else np.array(scans.ids, dtype=object)[rows]
    scans.columns = {name: column.take(rows) for name, column in scans.columns.items()}
    return scans


def _variables(fields: dict[str, Any], prefix: str) -> Iterator[tuple[str, Variable]]:
    for name, value in fields.items():
        if name.startswith("__") or not isinstance(value, np.ndarray) or not value.size:
            continue
        inner = {field: value.flat[0][field] for field in value.dtype.names or ()}
        if {"data", "label", "axisscale"} <= inner.keys() and _is_matrix(inner["data"]):
            yield prefix + name, _dataset(inner)
        elif inner and value.size == 1:
            yield from _variables(inner, f"{prefix}{name}.")
        elif _is_matrix(value):
            yield prefix + name, Variable(value.astype(float))
        elif texts := _texts(value):
            yield prefix + name, Variable(texts)


def _dataset(fields: dict[str, Any]) -> Variable:
    """Return a DataSet. Its labels, scales and includes are cells of (mode, value or name, set)."""

    def first_set(field: str, mode: int, part: int = 0) -> Any:
        cells = np.atleast_3d(fields.get(field, []))
        return cells[mode, part, 0] if mode < len(cells) and part < cells.shape[1] else None

    def included(mode: int) -> Mask | bool:
        numbers = first_set("include", mode)
        return not _is_matrix(numbers) or np.isin(np.arange(data.shape[mode]) + 1, numbers)

    data, scale = fields["data"].astype(float), first_set("axisscale", 1)
    variable = Variable(data, _texts(first_set("label", 0)), included=(included(0), included(1)))
    if len(labels := _texts(first_set("label", 1)) or []) == data.shape[1]:
        variable.column_labels, variable.positions = labels, _as_axis("", Variable(labels))
    if _is_matrix(scale) and scale.size == data.shape[1]:
        variable.positions = scale.ravel().astype(float)
        variable.axis_name = " ".join(_texts(first_set("axisscale", 1, 1)) or ())
    return variable


def _is_matrix(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.ndim == 2


def _texts(value: Any) -> list[str] | None:
    """Return the rows of a character matrix, or the texts in a cell array."""
    if not isinstance(value, np.ndarray) or not value.size:
        return None
    if value.dtype.kind == "U":
        return [text.strip(" \0") for text in value.ravel().tolist()]
    if all(isinstance(cell, np.ndarray) and cell.dtype.kind == "U" for cell in value.flat):
        return ["".join(cell.ravel().tolist()).strip() for cell in value.flat]
    return None


def _choose(path: Path, matrices: dict[str, Matrix], options: Options) -> str:
    if options.block:
        return find_name(f"matrix in {path} named", options.block, list(matrices))
    wide = [n for n, m in matrices.items() if m.shape[1] >= FEWEST_CHANNELS and len(m) > 1]
    tall = [n for n, m in matrices.items() if len(m) >= FEWEST_CHANNELS and m.shape[1] > 1]
    if len(wide or tall) == 1:
        return (wide or tall)[0]
    shapes = [f"{name} ({m.shape[0]} x {m.shape[1]})" for name, m in matrices.items()]
    raise InputError(
        f"{path} holds the matrices {listing(shapes, 30)}. Name the spectra with --block."
        if shapes
        else f"{path} holds no plain matrix. Save the spectra as one, or export them as CSV."
    )


def _as_axis(name: str, variable: Variable) -> Vector | None:
    """Return the positions that a vector or labels give, with NaN for labels such as "fat"."""
    values = known = variable.values
    if isinstance(values, list):
        group = next(iter(channel_groups(values)), None)
        if not group or len(group.indices) <= len(values) / 2:
            return None
        values, known = np.full(len(values), np.nan), group.positions
        values[group.indices] = known
        if len(known) < len(values) and are_channels(group.affix, known):
            return values
    if (
        id_rank(name) is not None
        or max(values.shape) < values.size
        or not is_regular(known.ravel())
    ):
        return None
    is_named = names_axis(name) or re.search(r"axis|freq|^x?var", name, re.I)
    return values.ravel() if is_named or is_physical(known.ravel()) else None


def _attach(scans: Scans, name: str, variable: Variable, path: Path) -> None:
    """Add a variable as ids or lab values if it has one row for each spectrum."""
    values, place = variable.values, f'{path}, "{name}", row '
    if isinstance(values, list):
        if len(values) == len(scans.X) and scans.ids is None and len(set(values)) == len(values):
            scans.ids, scans.id_name = values, name
        elif len(values) == len(scans.X):
            scans.columns[name] = Column.of(values, place)
        return
    values = values.T if len(values) == 1 and variable.included[0] is True else values
    if len(values) != len(scans.X) or values.shape[1] >= min(scans.X.shape[1], 2 * FEWEST_CHANNELS):
        return
    numbered = [f"{name}{n + 1}" for n in range(values.shape[1])] if values.shape[1] > 1 else [name]
    labels = variable.column_labels or []
    labels = labels if len(labels) == len(numbered) else numbered
    for n in np.flatnonzero(np.broadcast_to(variable.included[1], len(labels))):
        label = f"{name}.{labels[n]}" if labels[n] in scans.columns else labels[n]
        scans.columns[label] = Column.of(
            np.where(variable.included[0], values[:, n], np.nan), place
        )
