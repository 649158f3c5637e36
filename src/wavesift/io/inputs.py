"""What the Python functions take as spectra."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wavesift.io.readers import read
from wavesift.spectra import Spectra

Table: TypeAlias = Spectra | pd.DataFrame


def as_spectra(table: Table) -> Spectra:
    """Return Spectra as they are, and a DataFrame as its CSV would be read."""
    if isinstance(table, Spectra):
        return table
    if isinstance(table, pd.DataFrame):
        return read(table)
    raise TypeError(
        f"Expected a DataFrame or Spectra, not {type(table).__name__}. wavesift.read takes files, "
        "and wavesift.Spectra(X, axis) arrays."
    )


def ids_like(given: object, spectra: Spectra) -> NDArray[Any]:
    """Return the ids; as whole numbers if a DataFrame gave them so, or they would not join it."""
    if isinstance(given, pd.DataFrame):
        column = given.index if given.index.name == spectra.id_name else given.get(spectra.id_name)
        if pd.api.types.is_integer_dtype(column) and pd.Series(spectra.ids).str.isdecimal().all():
            return spectra.ids.astype(np.int64)
    return spectra.ids
