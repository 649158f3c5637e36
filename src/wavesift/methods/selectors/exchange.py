"""The few channels that together predict best by least squares."""

import numpy as np

from wavesift.arrays import Index, Matrix, Vector
from wavesift.pls.resampling import centred

SPANNED = 1e-12  # a channel with this little of its sum of squares left adds only rounding
WORTHWHILE = 1e-3  # the share of the residual sum of squares that an exchange must remove
EXACT = 1e-16  # of the sum of squares of y


def exchange_path(X: Matrix, y: Vector, most: int) -> list[Index]:
    """Return a set of 1, 2, ... channels, until there are `most` or nothing is left to explain.

    Sequential replacement (Miller, Subset Selection in Regression, 2002): add the best channel,
    then exchange members for outsiders while that helps. A neighbour of a member adds little and
    is passed over, while a reference channel that only cancels the baseline is found.
    """
    both = centred(np.c_[X, y])
    if len(both) > both.shape[1]:
        both = np.asarray(np.linalg.qr(both, mode="r"))  # the same cross-products, fewer rows
    X, y = np.ascontiguousarray(both[:, :-1]), both[:, -1]
    squares = np.einsum("ij,ij->j", X, X)
    path: list[Index] = []
    members: list[int] = []
    while True:
        addition, exchange = _best_moves(X, y, squares, members)
        if exchange:
            members[exchange[0]] = exchange[1]
            continue
        if members:
            path.append(np.sort(members))
        if addition is None or len(members) == most:
            return path
        members.append(addition)


def _best_moves(
    X: Matrix, y: Vector, squares: Vector, members: list[int]
) -> tuple[int | None, tuple[int, int] | None]:
    """Return the best channel to add, and the best (place, channel) to exchange, if they help."""
    basis, triangle = np.linalg.qr(X[:, members])
    inside = basis.T @ X
    residual = y - basis @ (y @ basis)
    rss, covariance = residual @ residual, residual @ X
    left = squares - np.einsum("kj,kj->j", inside, inside)
    if rss <= EXACT * (y @ y):
        return None, None

    def gains(covariance: Matrix, left: Matrix) -> Matrix:
        return covariance**2 / np.where(left > SPANNED * squares, left, np.inf)

    added = gains(covariance, left)
    addition = int(added.argmax()) if added.max() > 0 else None
    if len(members) < 2:
        return addition, None
    # Dropping a member frees the one direction that is orthogonal to all the others.
    freed = np.linalg.inv(triangle)
    freed /= np.linalg.norm(freed, axis=1, keepdims=True)
    of_x, of_y = freed @ inside, (freed @ (y @ basis))[:, None]
    net = gains(covariance + of_x * of_y, left + of_x**2) - of_y**2
    net[:, members] = 0.0
    place, channel = divmod(int(net.argmax()), X.shape[1])
    if net[place, channel] <= WORTHWHILE * rss:
        return addition, None
    trial = np.linalg.qr(X[:, [*members[:place], channel, *members[place + 1 :]]])[0]
    after = np.sum((y - trial @ (y @ trial)) ** 2)  # measured, so that rounding cannot cycle
    return addition, (place, channel) if after < (1 - WORTHWHILE) * rss else None
