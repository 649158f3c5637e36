"""Folds and random draws of rows. Replicates are never parted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wavesift.arrays import Index, Mask, Matrix

HELD_OUT = 2400  # predictions that make an error curve steady enough to choose from
MOST_REPEATS = 8


@dataclass(frozen=True)
class Folds:
    train: Mask  # (fold, sample)
    test: Mask  # (fold, sample)

    def __len__(self) -> int:
        return len(self.train)


def deal(groups: Index, n_folds: int, rng: np.random.Generator | None, repeats: int = 1) -> Folds:
    """Deal the groups into folds like cards: shuffled, or in their order if there is no `rng`."""
    n_groups = int(groups.max()) + 1
    if n_folds >= n_groups:
        n_folds, repeats = n_groups, 1  # leaving one out is the same every time
    orders = [rng.permutation(n_groups) if rng else np.arange(n_groups) for _ in range(repeats)]
    test = np.concatenate([o[groups] % n_folds == np.arange(n_folds)[:, None] for o in orders])
    return Folds(~test, test)


def steady_folds(groups: Index, rng: np.random.Generator) -> Folds:
    """Return five folds, dealt again and again for a small set so that luck decides little."""
    repeats = min(max(round(HELD_OUT / len(groups)), 1), MOST_REPEATS)
    return deal(groups, 5, rng, repeats)


def draw(groups: Index, n_draws: int, fraction: float, rng: np.random.Generator) -> Mask:
    """Return (draw, sample) subsets of that fraction of the groups, but at least two of them."""
    n_groups = int(groups.max()) + 1
    size = max(2, min(round(fraction * n_groups), n_groups - 1))
    lots = rng.random((n_draws, n_groups))
    return (lots <= np.partition(lots, size - 1)[:, size - 1, None]).take(groups, axis=1)


def replicate_groups(X: Matrix, *labels: ArrayLike) -> Index:
    """Number the samples 0, 1, ... so that rows with one label or one spectrum share a number."""
    first = np.arange(len(X))  # the earliest row known to be the same sample
    partitions = [_identical(X), *(np.unique(x, return_inverse=True)[1] for x in labels)]
    while True:
        before = first
        for codes in partitions:
            earliest = np.full(len(X), len(X))
            np.minimum.at(earliest, codes, first)
            first = earliest[codes]
        first = first[first]
        if np.array_equal(first, before):
            return np.cumsum(first == np.arange(len(X)))[first] - 1


def _identical(X: Matrix) -> Index:
    """Return equal codes for equal rows. Only rows that tie in a channel are compared."""
    _, tie, counts = np.unique(X[:, X.shape[1] // 2], return_inverse=True, return_counts=True)
    codes = np.arange(len(X))
    seen: dict[bytes, int] = {}
    for row in np.flatnonzero(counts[tie] > 1).tolist():
        codes[row] = seen.setdefault(X[row].tobytes(), row)
    return codes
