"""Cross-validating many subsets of the channels, for the methods that search."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import islice
from typing import Self

import numpy as np
from scipy.linalg import helmert

from wavesift.arrays import Index, Matrix, Vector
from wavesift.compiling import compiled
from wavesift.pls import kernel
from wavesift.pls.components import EXACT
from wavesift.pls.problem import Problem
from wavesift.pls.resampling import centred, chunks, narrowed

AT_A_TIME = 256  # subsets in one compiled call, which Ctrl-C cannot interrupt


@dataclass(frozen=True)
class Search:
    """A problem made ready for many subsets. A row may stand for several samples."""

    X: Matrix  # (row, channel), centred
    y: Vector  # centred, at unit variance
    train: Matrix  # (fold, row), the weight of each row
    test: Matrix
    everyone: Matrix  # (1, row)
    n_components: int

    @classmethod
    def of(cls, problem: Problem, max_components: int) -> Self:
        y = centred(problem.y)
        train, test = problem.folds.train.astype(float), problem.folds.test.astype(float)
        y /= y.std() or 1.0
        count = problem.most_components(max_components)
        return cls(centred(problem.X), y, train, test, np.ones((1, len(y))), count)._condensed()

    def once(self) -> Self:
        """Return the search on the first deal of repeated folds."""
        held = np.cumsum(self.test > 0, axis=0).max(axis=1)
        first = slice(np.count_nonzero(held <= 1))
        return replace(self, train=self.train[first], test=self.test[first])

    def errors(self, subsets: Iterable[Index]) -> Vector:
        """Return each subset's RMSECV at its best component count, over the sd of y."""
        subsets, found = iter(subsets), [np.empty(0)]
        while some := list(islice(subsets, AT_A_TIME)):
            ends = np.cumsum([len(subset) for subset in some])
            found.append(self._errors(np.concatenate(some), ends))
        return np.concatenate(found)

    def errors_of_kin(self, subsets: Sequence[Index]) -> Vector:
        """Return what `errors` does, for subsets that share most channels, narrowing those once."""
        common = np.zeros(self.X.shape[1], dtype=bool)
        common[reduce(np.intersect1d, subsets[1:], subsets[0])] = True
        shared = narrowed(self.X[:, common], len(subsets) * len(self.train) * self.n_components)
        if (n := shared.shape[1]) == common.sum():
            return self.errors(subsets)
        own = [subset[~common[subset]] for subset in subsets]
        others = np.unique(np.concatenate(own))
        search = replace(self, X=np.c_[shared, self.X[:, others]])
        return search.errors(np.r_[:n, n + others.searchsorted(each)] for each in own)

    def error(self, channels: Index) -> float:
        """Return what `errors` does, for one subset."""
        return float(self._errors(channels, np.array([len(channels)]))[0])

    def coefficients(self, channels: Index, n_components: int) -> Vector:
        """Return the PLS coefficients of some channels."""
        return coefficients(self.X, self.y, self.everyone, channels, n_components)

    def _errors(self, channels: Index, ends: Index) -> Vector:
        squares = np.zeros((len(ends), self.n_components))
        for train, test, shares in self._batches:
            _add_squares(self.X, self.y, train, test, shares, channels, ends, squares)
        return np.sqrt(np.maximum(squares.min(axis=1), EXACT))

    @cached_property
    def _batches(self) -> list[tuple[Matrix, Matrix, Vector]]:
        """Some folds at a time, with each held-out row's share of the mean."""
        shares = self.test / self.test.sum()
        parts = chunks(self.X, len(self.train), self.n_components)
        return [
            (self.train[part], self.test[part], shares[part][shares[part] > 0]) for part in parts
        ]

    def _condensed(self) -> Self:
        """Replace the many samples that every fold treats alike by a few weighted rows.

        They have the same mean and cross-products, which are all that PLS and its errors depend on.
        """
        n, p = self.X.shape
        if n < 2 * len(self.train) * (p + 2):
            return self
        roles = np.packbits(np.r_[self.train, self.test] > 0, axis=0)
        _, first, block = np.unique(roles, axis=1, return_index=True, return_inverse=True)
        blocks, weights, like = [], [], []
        for number, row in enumerate(first):
            rows = np.c_[self.X[block.ravel() == number], self.y[block.ravel() == number]]
            weight = max(len(rows) / (p + 2), 1.0)
            if weight > 1:
                spread = helmert(p + 2).T @ np.linalg.qr(centred(rows), mode="r")
                rows = rows.mean(axis=0) + spread / weight**0.5
            blocks.append(rows)
            weights += [weight] * len(rows)
            like += [row] * len(rows)
        both, everyone = np.concatenate(blocks), np.array([weights])
        train, test = (np.ascontiguousarray(w[:, like] * everyone) for w in (self.train, self.test))
        X, y = both[:, :-1].copy(), both[:, -1].copy()
        return replace(self, X=X, y=y, train=train, test=test, everyone=everyone)


@compiled
def _add_squares(
    X: Matrix,
    y: Vector,
    train: Matrix,
    test: Matrix,
    shares: Vector,
    channels: Index,
    ends: Index,
    squares: Matrix,
) -> None:
    """Add the held-out sums of squares to `squares`, which is (subset, component count)."""
    n_components = squares.shape[1]
    for s in range(len(ends)):
        subset = channels[ends[s - 1] if s else 0 : ends[s]]
        count = min(n_components, len(subset))
        errors = kernel.held_out(_gather(X, subset), y, train, test, count)
        for a in range(n_components):
            total = 0.0
            for row in range(len(shares)):
                total += shares[row] * errors[row, min(a, count - 1)] ** 2
            squares[s, a] += total


@compiled
def coefficients(X: Matrix, y: Vector, rows: Matrix, channels: Index, n_components: int) -> Vector:
    """Return the coefficients of one PLS fit to some channels. `rows` is (1, sample) weights."""
    count = min(n_components, len(channels))
    batch = kernel.recur(_gather(X, channels), y, rows, count)
    shares, coef = kernel.mixture(batch, 0, count), np.zeros(len(channels))
    for a in range(count):
        for j in range(len(channels)):
            coef[j] += shares[a] * batch.directions[a, 0, j]
    return coef


@compiled
def _gather(X: Matrix, channels: Index) -> Matrix:
    gathered = np.empty((len(X), len(channels)))
    for i in range(len(X)):
        for j in range(len(channels)):
            gathered[i, j] = X[i, np.uintp(channels[j])]  # unsigned needs no test for wrapping
    return gathered
