"""Partitions of the rows: arrays in which rows that belong together share a number."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from wavesift.arrays import Index, Matrix, Vector


def numbered(labels: ArrayLike) -> Index:
    """Number the labels 0, 1, ... as they first appear. An empty or missing one stands alone."""
    labels = np.ravel(labels)
    codes = pd.factorize(labels)[0]
    alone = (codes < 0) | (labels == "") if labels.dtype.kind in "OU" else codes < 0
    return pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]


def count(partition: Index) -> int:
    return int(partition.max(initial=-1)) + 1


def joined(*partitions: Index) -> Index:
    """Return the partition in which rows are together if any of these puts them together."""
    rows = first = np.arange(len(partitions[0]))  # the earliest row known to belong with each
    while True:
        before = first
        for codes in partitions:
            earliest = np.full(count(codes), len(rows))
            np.minimum.at(earliest, codes, first)
            first = earliest[codes]
        first = first[first]
        if np.array_equal(first, before):
            return np.cumsum(first == rows)[first] - 1


def crossed(first: ArrayLike, second: ArrayLike) -> Index:
    """Return the partition in which rows are together only if both put them together."""
    first, second = numbered(first), numbered(second)
    return numbered(first * count(second) + second)


def identical(X: Matrix) -> Index:
    """Return the partition into equal spectra. Only rows that tie in a channel are compared."""
    _, tie, counts = np.unique(X[:, X.shape[1] // 2], return_inverse=True, return_counts=True)
    codes = np.arange(len(X))
    seen: dict[bytes, int] = {}
    for row in np.flatnonzero(counts[tie] > 1).tolist():
        codes[row] = seen.setdefault(X[row].tobytes(), row)
    return codes


def standard_order(X: Matrix) -> Index:
    """Return an order of the spectra that depends neither on the table's nor on their unit."""
    order = X[:, 0].argsort()
    if np.diff(X[order, 0]).all():
        return order
    # Big-endian doubles of one sign sort as their bytes do, which compares whole rows at once.
    rows = np.subtract(X, X.min(axis=0)).astype(">f8", order="C")
    return rows.view(f"S{8 * X.shape[1]}").ravel().argsort(kind="stable")


def means(partition: Index, X: Matrix) -> Matrix:
    """Return the mean row of each part."""
    sizes = np.bincount(partition)
    totals = np.add.reduceat(X[partition.argsort(kind="stable")], np.cumsum(sizes) - sizes)
    return totals / sizes[:, None]


def sample_weights(partition: Index) -> Vector:
    """Return a weight for each row, such that every part counts once."""
    return 1 / np.bincount(partition)[partition]
