"""What SPA and CovSel share: chains of channels, each orthogonalised against those before it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Index, Matrix, Vector
from wavesift.methods.selectors.shortlist import lowest
from wavesift.pls.components import EXACT
from wavesift.pls.problem import Problem
from wavesift.pls.subsets import Search

# (sums of squares left, covariances with y left), each (chain, channel) -> each channel's merit
Merit = Callable[[Matrix, Matrix], Matrix]
CHUNK = 2**20  # numbers held for the chains that grow together
RIDGE = 1e-13  # on unit-length columns; it only lets a fold that has lost a direction be solved

SPANNED = 1e-12  # a channel with this little of its sum of squares left adds only rounding


@dataclass(frozen=True)
class Chains:
    channels: Index  # (chain, step); -1 once nothing is left to pick
    basis: Matrix  # (chain, step, row): what each channel adds, at unit length


def longest(problem: Problem, max_channels: int) -> int:
    """Return a length at which least squares is still far from passing through every sample."""
    return min(max_channels, max(problem.n_groups // 2, 2))


def best_chain(search: Search, merit: Merit, starts: Index | None = None) -> tuple[Index, Vector]:
    """Return the leading channels with the least error, and scores that fall along their chain."""
    length = search.n_components
    size = max(1, CHUNK // (length * len(search.y) + 4 * search.X.shape[1]))
    parts = [None] if starts is None else np.split(starts, range(size, len(starts), size))
    grown = (_grow(search, merit, length, part) for part in parts)
    judged = [(chains.channels, _errors_by_length(search, chains)) for chains in grown]
    channels, errors = map(np.concatenate, zip(*judged, strict=True))
    last, number = divmod(lowest(errors.T.ravel()), len(errors))
    chain = channels[number][channels[number] >= 0]
    scores = np.zeros(search.X.shape[1])
    scores[chain] = 1 - np.arange(len(chain)) / len(chain)
    return chain[: last + 1], scores


def _grow(search: Search, merit: Merit, length: int, starts: Index | None) -> Chains:
    """Grow a chain from each start, or one from nothing. X is never deflated."""
    roots = np.sqrt(search.everyone[0])
    X, y = search.X * roots[:, None], search.y * roots
    squares = np.einsum("ij,ij->j", X, X)
    n_chains = 1 if starts is None else len(starts)
    left, covariance = np.tile(squares, (n_chains, 1)), np.tile(y @ X, (n_chains, 1))
    channels = np.empty((n_chains, length), dtype=np.intp)
    basis = np.zeros((n_chains, length, len(y)))
    for step in range(length):
        merits = np.where(left > SPANNED * squares, merit(left, covariance), -1.0)
        picked = merits.argmax(axis=1) if step or starts is None else starts
        alive = merits.max(axis=1) >= 0
        new, earlier = X.T[picked, None], basis[:, :step]
        for _ in range(2):  # once leaves too much of the earlier ones in a collinear channel
            new -= new @ earlier.mT @ earlier
        lengths = np.where(alive, np.sqrt(np.vecdot(new, new))[:, 0], np.inf)
        channels[:, step], basis[:, step] = (
            np.where(alive, picked, -1),
            new[:, 0] / lengths[:, None],
        )
        loadings = basis[:, step] @ X
        left -= loadings**2
        covariance -= (basis[:, step] @ y)[:, None] * loadings
    return Chains(channels, basis / roots)


def _errors_by_length(search: Search, chains: Chains) -> Matrix:
    """Return the RMSECV of least squares on the first 1, 2, ... channels, as (chain, step)."""
    squares = np.zeros(chains.channels.shape)
    for train, test in zip(search.train, search.test, strict=True):
        shares, held = train / train.sum(), test > 0
        basis, y = chains.basis - (chains.basis @ shares)[..., None], search.y - search.y @ shares
        gram = (basis * train) @ basis.mT + RIDGE * np.eye(basis.shape[1])
        # The Cholesky factor orthogonalises in order, so one solution serves every length.
        known = np.concatenate([(basis @ (train * y))[..., None], basis[..., held]], axis=2)
        solved = np.linalg.solve(np.linalg.cholesky(gram), known)
        predicted = np.cumsum(solved[..., :1] * solved[..., 1:], axis=1)
        squares += (predicted - y[held]) ** 2 @ test[held]
    rmse = np.sqrt(np.maximum(squares / search.test.sum(), EXACT))
    return np.where(chains.channels >= 0, rmse, np.inf)
