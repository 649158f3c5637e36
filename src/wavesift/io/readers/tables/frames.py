"""A DataFrame, or a Parquet file's batches of rows, as the sheet that its CSV would be."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from wavesift.errors import InputError
from wavesift.extras import require
from wavesift.io.readers import sizes
from wavesift.io.readers.tables.sheet import HEAD_ROWS, Block, Parsed, Plan, Row, Sheet, has_content
from wavesift.io.readers.tables.workbook import as_cells


def frame_sheet(name: str, frame: pd.DataFrame) -> Sheet:
    """Return the frame's sheet. Its index is a column, unless it only counts the rows from 0."""
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        names = [level or "" for level in frame.index.names]
        # A copy joins the columns, of which pandas would otherwise warn.
        frame = frame.copy().reset_index(names=names, allow_duplicates=True)
    return _sheet(name, iter([frame]))


def parquet_sheet(path: Path, streamed: bool) -> Sheet:
    """Return the file's sheet."""
    return _sheet(str(path), _batches(path, streamed))


def _batches(path: Path, streamed: bool) -> Iterator[pd.DataFrame]:
    arrow = require("pyarrow", "parquet", f"Reading {path}")
    try:
        with require("pyarrow.parquet", "parquet", f"Reading {path}").ParquetFile(path) as file:
            names = [re.sub(r"^__index_level_\d+__$", "", n) for n in file.schema_arrow.names]
            size = 0 if streamed else file.metadata.num_rows * len(names)
            sizes.check_size(str(path), size, sizes.VALUES, "values")
            for batch in file.iter_batches(batch_size=500_000 // (len(names) + 1) + 50):
                frame = batch.to_pandas(ignore_metadata=True, integer_object_nulls=True)
                yield frame.set_axis(names, axis=1)
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from None


def _sheet(name: str, frames: Iterator[pd.DataFrame]) -> Sheet:
    first = next(frames, pd.DataFrame())
    header = _rows(first.columns.to_frame().T, 1)  # a row for each level
    head, start = first.iloc[:HEAD_ROWS], first.columns.nlevels + 1

    def rest(plan: Plan | None) -> Iterator[Block]:
        number = start + len(head)
        for frame in chain([first.iloc[HEAD_ROWS:]], frames):
            yield (plan and _parsed(frame, number, plan)) or _rows(frame, number)
            number += len(frame)

    return Sheet(name, header + _rows(head, start), rest)


def _rows(frame: pd.DataFrame, first: int) -> list[Row]:
    lines = enumerate(map(as_cells, frame.astype(object).fillna("").to_numpy().tolist()), first)
    return [Row(number, cells) for number, cells in lines if has_content(cells)]


def _parsed(frame: pd.DataFrame, first: int, plan: Plan) -> Parsed | None:
    """Return the rows parsed if their measured values are numbers already, and none lacks all."""
    measured = frame.iloc[:, list(plan.measured)]
    is_numeric = all(dtype.kind in "fiu" for dtype in measured.dtypes)
    if not is_numeric or measured.isna().all(axis=1).any():
        return None
    cells = (as_cells(frame.iloc[:, column].astype(object).fillna("")) for column in plan.others)
    values, rows = measured.to_numpy(float, copy=True), range(first, first + len(frame))
    return Parsed(rows, values, dict(zip(plan.others, cells, strict=True)))
