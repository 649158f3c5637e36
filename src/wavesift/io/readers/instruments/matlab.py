"""MATLAB files up to version 7: plain matrices, structs and Eigenvector DataSet objects."""

import re
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from wavesift.arrays import Matrix, Vector
from wavesift.errors import InputError, listing
from wavesift.io.readers import sizes
from wavesift.io.readers.instruments.binary import Binary
from wavesift.io.readers.options import Options
from wavesift.io.readers.scans import Scans
from wavesift.io.readers.tables.headers import channel_groups
from wavesift.io.readers.tables.signs import is_physical, is_regular
from wavesift.io.readers.wording import id_rank, names_axis, unit_in
from wavesift.spectra.column import Column
from wavesift.spectra.spectra import find_name

MATRIX, COMPRESSED = 14, 15  # types of data element
CONTAINERS = (1, 2, 3)  # classes of array: cell, struct, object
NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
FEWEST_CHANNELS = 16  # a narrower matrix is taken for lab values


@dataclass
class Variable:
    """A matrix or a list of texts, with what a DataSet object says of its rows and columns."""

    values: Any
    row_labels: list[str] | None = None
    column_labels: list[str] | None = None
    positions: Vector | None = None
    axis_name: str = ""


def read(path: Path, options: Options) -> Scans:
    """Return the file's one matrix of spectra, or the one that --block names."""
    variables = dict(_variables(_load(path), ""))
    matrices = {n: v.values for n, v in variables.items() if isinstance(v.values, np.ndarray)}
    name = _choose(path, matrices, options)
    chosen = variables.pop(name)
    X, positions, notes = chosen.values, chosen.positions, [f'spectra from the matrix "{name}"']
    if options.layout == "columns":
        X, positions = X.T, None
    axes = {n: axis for n, v in variables.items() if (axis := _as_axis(n, v)) is not None}
    if positions is None and not options.axis:
        if not options.layout and {len(a) for a in axes.values()} & {*X.shape} == {len(X)}:
            X = X if X.shape[0] == X.shape[1] else X.T
        fitting = [n for n, axis in axes.items() if len(axis) == X.shape[1]]
        if fitting:
            chosen.axis_name = max(fitting, key=names_axis)
            positions = axes[chosen.axis_name]
            notes.append(f'positions from "{chosen.axis_name}"')
    scans = Scans(X, positions, chosen.row_labels, unit=unit_in(chosen.axis_name), notes=notes)
    scans.ids = scans.ids if len(scans.ids or ()) == len(X) else None
    for other, variable in variables.items():
        if other != chosen.axis_name:
            _attach(scans, other, variable, path)
    if scans.columns:
        notes.append(f"paired by position with {listing(scans.columns)}")
    return scans


def _load(path: Path) -> dict[str, Any]:
    file = Binary(path, "MATLAB")
    order = "little" if file.bytes_at(126, 2) == b"IM" else "big"
    _check_elements(file, memoryview(file.data)[128:], order, [0])
    try:
        with warnings.catch_warnings(action="ignore"):
            return dict(loadmat(BytesIO(file.data)))
    except Exception as error:  # SciPy reports damage with a dozen kinds of exception
        raise InputError(f"{path} cannot be read as a MATLAB file: {error}.") from None


def _check_elements(file: Binary, data: memoryview, order: Any, total: list[int]) -> list[Any]:
    """Return the data elements' contents, checked: SciPy allocates and indexes as they say."""
    parts, at = [], 0
    while at + 8 <= len(data):
        kind, size = (int.from_bytes(data[at + n : at + n + 4], order) for n in (0, 4))
        start, end = at + 8, at + 8 + size + (0 if kind == COMPRESSED else -size % 8)
        if kind >> 16:  # a small element keeps its size in its type, and its content in its size
            kind, size, start, end = kind & 0xFFFF, kind >> 16, at + 4, at + 8
        file.check(start + size <= min(end, len(data)), "it is shorter than it declares")
        content, at = data[start : start + size], end
        if kind == COMPRESSED:
            _check_elements(file, _unpacked(file, content, order, total), order, total)
        elif kind == MATRIX and size:
            inner = _check_elements(file, content, order, total)
            file.check(len(inner) > 2 and len(inner[0]) == 8, "a matrix is damaged")
            flags = int.from_bytes(inner[0][:4], order)
            shape = [int.from_bytes(inner[1][n : n + 4], order) for n in range(0, len(inner[1]), 4)]
            is_dense = flags & 0xFF in (*CONTAINERS, 4, *range(6, 16))
            fits = np.prod(shape, dtype=float) <= size and len(inner) > 3 + bool(flags & 0x800)
            file.check(fits or not is_dense or 0 in shape, "a matrix is smaller than it declares")
        else:
            file.check(kind in NUMBER_TYPES or kind == MATRIX, "it holds an unknown type of data")
        parts.append(content)
    return parts


def _unpacked(file: Binary, content: memoryview, order: Any, total: list[int]) -> memoryview:
    try:
        size = int.from_bytes(zlib.decompressobj().decompress(content, 8)[4:], order)
        total[0] += size
        sizes.check_size(f"{file.path}, unpacked,", total[0], sizes.FILE_BYTES)
        return memoryview(zlib.decompressobj().decompress(content, size + 8))
    except zlib.error as error:
        raise InputError(f"{file.path} is damaged and cannot be unpacked: {error}.") from None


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
    """Return a DataSet. Its labels and scales are cells of (mode, value or name, set)."""

    def first_set(field: str, mode: int, part: int = 0) -> Any:
        cells = np.atleast_3d(fields[field])
        return cells[mode, part, 0] if mode < len(cells) and part < cells.shape[1] else None

    data, scale = fields["data"].astype(float), first_set("axisscale", 1)
    variable = Variable(data, _texts(first_set("label", 0)), _texts(first_set("label", 1)))
    if _is_matrix(scale) and scale.size == data.shape[1]:
        variable.positions = scale.ravel().astype(float)
        variable.axis_name = " ".join(_texts(first_set("axisscale", 1, 1)) or ())
    elif len(variable.column_labels or ()) == data.shape[1]:
        variable.positions = _as_axis("", Variable(variable.column_labels))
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
    values = variable.values
    if isinstance(values, list):
        groups = channel_groups(values)
        values = groups[0].positions if groups and len(groups[0].indices) == len(values) else None
    elif 1 not in values.shape:
        return None
    if values is None or id_rank(name) is not None or not is_regular(values := values.ravel()):
        return None
    is_named = names_axis(name) or re.search(r"axis|freq|^x?var", name, re.I)
    return values if is_named or is_physical(values) else None


def _attach(scans: Scans, name: str, variable: Variable, path: Path) -> None:
    """Add a variable as ids or lab values if it has one row for each spectrum."""
    values, place = variable.values, f'{path}, "{name}", row '
    if isinstance(values, list):
        if len(values) == len(scans.X) and scans.ids is None and len(set(values)) == len(values):
            scans.ids = values
        elif len(values) == len(scans.X):
            scans.columns[name] = Column.of(values, place)
        return
    values = values.T if len(values) == 1 else values
    if len(values) != len(scans.X) or values.shape[1] >= min(scans.X.shape[1], 2 * FEWEST_CHANNELS):
        return
    labels = variable.column_labels or []
    if len(labels) != values.shape[1]:
        labels = (
            [f"{name}{n + 1}" for n in range(values.shape[1])] if values.shape[1] > 1 else [name]
        )
    for label, column in zip(labels, values.T, strict=True):
        scans.columns[f"{name}.{label}" if label in scans.columns else label] = Column.of(
            column, place
        )
