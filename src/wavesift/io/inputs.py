"""What the Python functions take as spectra."""

from typing import TypeAlias

import pandas as pd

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
