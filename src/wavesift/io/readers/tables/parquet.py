"""A Parquet file as a sheet."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wavesift.errors import InputError
from wavesift.extras import require
from wavesift.io.readers import sizes
from wavesift.io.readers.tables.sheet import Row, Sheet
from wavesift.io.readers.tables.workbook import as_cells


def parquet_sheet(path: Path, streamed: bool) -> Sheet:
    """Return the file's sheet, with the column names as row 1."""
    return Sheet.of(str(path), _blocks(path, streamed))


def _blocks(path: Path, streamed: bool) -> Iterator[list[Row]]:
    arrow = require("pyarrow", "parquet", f"Reading {path}")
    try:
        with require("pyarrow.parquet", "parquet", f"Reading {path}").ParquetFile(path) as file:
            names = file.schema_arrow.names
            size = 0 if streamed else file.metadata.num_rows * len(names)
            sizes.check_size(str(path), size, sizes.VALUES, "values")
            header: list[Any] = [re.sub(r"^__index_level_\d+__$", "", name) for name in names]
            block, count = [Row(1, header)], 1
            for part in file.iter_batches(batch_size=500_000 // (len(names) + 1) + 50):
                lines = zip(*(column.to_pylist() for column in part.columns), strict=True)
                yield block + [Row(n, as_cells(v)) for n, v in enumerate(lines, count + 1)]
                block, count = [], count + len(part)
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from None
