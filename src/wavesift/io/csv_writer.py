"""Writing CSV that is safe to open in a spreadsheet and reads back unchanged."""

import re
from typing import TextIO

import numpy as np
import pandas as pd

# Spreadsheets run a cell that starts with one of =+-@, unless an apostrophe comes first. Text
# that already looks guarded gets one more, so that taking one off always restores it.
FORMULA = re.compile(r"'*\s*[=+@-]")
NUMBER = re.compile(r"-\d+(\.\d+)?(e[+-]?\d+)?", re.A)
NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
NEEDS_CARE = re.compile(r"""[",;\t\r\n]|\0['\s=+@-]""")  # in texts joined by NUL
CELLS_AT_ONCE = 500_000


def write_csv(table: pd.DataFrame, file: TextIO, header: bool = True) -> None:
    """Write a table without its index, numbers in full and missing values as empty cells."""
    if header:
        file.write(",".join(_field(str(name)) for name in table.columns) + "\n")
    columns = [
        column.to_numpy() if column.dtype == float else column.to_numpy(object, na_value="")
        for _, column in table.items()
    ]
    step = CELLS_AT_ONCE // (len(columns) + 1) + 1
    for start in range(0, len(table), step):
        fields = [_fields(column[start : start + step]) for column in columns]
        file.write("\n".join(map(",".join, zip(*fields, strict=True))) + "\n")


def unguarded(text: str) -> str:
    """Return a text without the apostrophe that `write_csv` put before it."""
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def _fields(values: np.ndarray) -> list[str]:
    if values.dtype != float:
        texts = list(map(str, values.tolist()))
        return list(map(_field, texts)) if NEEDS_CARE.search("\0".join(["", *texts])) else texts
    import msgspec  # it spells floats exactly, several times faster than repr

    texts = msgspec.json.encode(values.tolist()).decode()[1:-1].replace("null", "").split(",")
    for row in np.flatnonzero(np.isinf(values)):
        texts[row] = str(values[row])
    return texts


def _field(text: str) -> str:
    if FORMULA.match(text) and not NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
