"""Finding the rows that are scans of one sample."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wavesift.arrays import Index, Vector
from wavesift.dataset.dataset import Samples
from wavesift.spectra import Spectra

FEWEST_SAMPLES = 5  # a column with fewer values is a treatment or a batch
PROBES = 200  # spectra whose nearest neighbour is looked up
OFTEN = 0.3  # of them
BEYOND_CHANCE = 5  # with few reference levels, similar samples share one anyway


def codes(labels: NDArray[np.object_]) -> Index:
    """Number the labels; each empty one is a sample of its own."""
    return np.where(labels == "", -1 - np.arange(len(labels)), pd.factorize(labels)[0])


def replicate_column(spectra: Spectra, y: Vector, target: str) -> str | None:
    """Return the column that marks replicates though the user named none.

    Its rows share a label only where they share the reference value. Of several, the one that joins
    the most rows is taken. Columns of fractions are other lab values, not labels.
    """
    found = {}
    for name, column in spectra.table.items():
        is_measured = column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()
        if name == target or is_measured:
            continue
        _, first, label = np.unique(codes(spectra.labels(name)), True, True)
        if FEWEST_SAMPLES <= len(first) < len(y) and np.array_equal(y[first][label], y):
            found[name] = len(first)
    return min(found, key=found.__getitem__, default=None)


def look_like_replicates(samples: Samples) -> bool:
    """Return whether a spectrum's nearest other sample often has the very same reference value."""
    X, y, groups = samples.X - samples.X.mean(axis=0), samples.y, samples.groups
    rows = np.arange(0, len(y), len(y) // PROBES + 1)
    distances = np.vecdot(X, X) - 2 * X[rows] @ X.T  # squared, less a constant in each row
    others, same = groups[rows, None] != groups, y[rows, None] == y
    twins = np.mean(y[np.where(others, distances, np.inf).argmin(axis=1)] == y[rows])
    return bool(twins > max(OFTEN, BEYOND_CHANCE * np.mean(same & others)))
