"""Kennard-Stone sampling, in memory that grows with n, not with its square."""

import numpy as np

from wavesift.arrays import Index, Mask, Matrix
from wavesift.pls.resampling import centred

BLOCK = 256


def kennard_stone(X: Matrix, count: int) -> Mask:
    """Choose the two rows farthest apart, then always the row farthest from those chosen."""
    X = centred(X)
    squares = np.vecdot(X, X)

    def distances(rows: Index | slice, columns: Index | slice) -> Matrix:
        products = -2 * X[rows] @ X[columns].T
        products += squares[rows, None]
        products += squares[columns]
        return products

    everything = slice(None)
    blocks = [slice(start, start + BLOCK) for start in range(0, len(X), BLOCK)]
    reach = [distances(block, slice(block.start, None)).max(axis=1) for block in blocks]
    first = np.concatenate(reach).argmax(axis=0, keepdims=True)
    picks = np.union1d(first, distances(first, everything).argmax())

    nearest = np.full(len(X), np.inf)  # squared distance to the chosen rows; -inf for those
    while True:
        nearest = np.minimum(nearest, distances(picks, everything).min(axis=0))
        nearest[picks] = -np.inf
        left = count - np.isneginf(nearest).sum()
        if left <= 0:
            return np.isneginf(nearest)
        # Distances only shrink, so while a leader stays ahead of the first row outside the leaders
        # it is the true next choice. One matrix product then serves many choices.
        order = np.argsort(-nearest, kind="stable")
        leaders, bar = order[:BLOCK], nearest[order[BLOCK:]].max(initial=-np.inf)
        among, gaps, chosen = distances(leaders, leaders), nearest[leaders], list[int]()
        while len(chosen) < left and gaps.max() >= bar:
            chosen.append(int(gaps.argmax()))
            gaps = np.minimum(gaps, among[chosen[-1]])
            gaps[chosen[-1]] = -np.inf
        picks = leaders[chosen]
