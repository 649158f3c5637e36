"""PLS for tall data, where many fits treat whole blocks of rows alike.

A fit then needs of each block only the product with X'X, for which the block is condensed once, and
it skips the blocks that it does not train on. The recurrence is that of Dayal and MacGregor (1997).
Unlike `kernel`, it never forms a score, so its cost need not grow with the rows.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.compiling import compiled

FEWEST_ROWS = 1000  # below this, `kernel` is about as fast
MOST_BLOCKS = 32  # two deals of five folds make 25
FEW_FITS = 10  # BLAS would take longer to repack a block than to multiply it for so few
SCORE_FLOOR = 1e-12  # of the sum of squares of X: a component this small is rounding
SETTLED = 0.01  # of the first covariance: the large steps, whose rounding would last, are over
COVARIANCE_FLOOR = 1e-13  # of the first covariance


def is_tall(shape: tuple[int, ...]) -> bool:
    return shape[0] >= max(FEWEST_ROWS, shape[1])


def row_blocks(X: Matrix, train: Mask) -> list[Index] | None:
    """Return the rows that every fit treats alike, if the data is tall and they are few blocks."""
    if not is_tall(X.shape) or len(_roles(train[:, :FEWEST_ROWS])[0]) > MOST_BLOCKS:
        return None
    roles, block = _roles(train)
    return (
        [np.flatnonzero(block == b) for b in range(len(roles))]
        if len(roles) <= MOST_BLOCKS
        else None
    )


def _roles(train: Mask) -> tuple[np.ndarray, Index]:
    packed = np.ascontiguousarray(np.packbits(train, axis=0).T)
    return np.unique(packed.view(f"S{packed.shape[1]}").ravel(), return_inverse=True)


@dataclass(frozen=True)
class BlockFits:
    """A fit's coefficients are the sum over its components of y loading times rotation."""

    x_means: Matrix  # (fit, channel)
    y_means: Vector  # (fit,)
    rotations: Matrix  # (fit, component, channel); they give orthonormal scores
    y_loadings: Matrix  # (fit, component)
    makeup: Matrix  # (fit, component, component): each rotation, in the covariances of each step

    @classmethod
    def of(
        cls, X: Matrix, y: Vector, train: Mask, blocks: list[Index], n_components: int, rough: bool
    ) -> Self:
        """Fit to roughly centred X and y. `rough` allows single precision where that is faster."""
        (n_fits, _), p = train.shape, X.shape[1]
        member = train[:, [rows[0] for rows in blocks]]
        size = float(np.linalg.norm(X)) or 1.0
        condensed, sums = zip(*(_condensed(X[r], y[r], size) for r in blocks), strict=True)
        x_sums, covariance = np.tensordot(member, sums, 1).transpose(1, 0, 2)
        counts = member @ np.array([len(rows) for rows in blocks])
        x_means = x_sums / counts[:, None]
        y_means = member @ np.array([y[rows].sum() for rows in blocks]) / counts
        covariance = covariance - x_sums * y_means[:, None]
        users = [np.flatnonzero(fits) for fits in member.T]

        def times_gram(W: Matrix, condensed: tuple[Matrix, ...]) -> Matrix:
            kind = condensed[0].dtype
            factor, product = W.astype(kind, copy=False), np.zeros(W.shape, kind)
            for fits, block in zip(users, condensed, strict=True):
                if len(block) == p:
                    _add_rows(factor[fits] @ block, fits, product)
                elif n_fits <= FEW_FITS:
                    _add_through_rows(block, factor, fits, product)
                else:
                    _add_rows((factor[fits] @ block.T) @ block, fits, product)
            return np.float64(size**2) * product - x_sums * np.vecdot(x_means, W)[:, None]

        rotations, loadings = np.zeros((2, n_fits, n_components, p))
        y_loadings, makeup = (
            np.zeros((n_fits, n_components)),
            np.zeros((n_fits, *[n_components] * 2)),
        )
        first = np.linalg.norm(covariance, axis=1)
        rough = rough and all(len(block) < p for block in condensed)  # X'X always needs double
        for a in range(n_components):
            left = np.linalg.norm(covariance, axis=1)
            if rough and (left <= SETTLED * first).all():
                condensed = tuple(block.astype(np.float32) for block in condensed)
                rough = False
            shrink = 1 / np.where(left > COVARIANCE_FLOOR * first, left, np.inf)
            direction = covariance * shrink[:, None]
            overlap = (loadings[:, :a] @ direction[:, :, None]).mT
            rotation = direction - (overlap @ rotations[:, :a])[:, 0]
            makeup[:, a] = -(overlap @ makeup[:, :a])[:, 0]
            makeup[:, a, a] = shrink
            loading = times_gram(rotation, condensed)
            square = np.vecdot(rotation, loading)
            alive = square > SCORE_FLOOR * size**2 * np.vecdot(rotation, rotation)
            scale = np.where(alive, square, np.inf)[:, None] ** -0.5
            np.multiply(rotation, scale, out=rotations[:, a])
            np.multiply(loading, scale, out=loadings[:, a])
            makeup[:, a] *= scale
            y_loadings[:, a] = np.vecdot(rotations[:, a], covariance)
            covariance -= y_loadings[:, a, None] * loadings[:, a]
        return cls(x_means, y_means, rotations, y_loadings, makeup)

    @property
    def coefficients(self) -> Matrix:
        """(fit, channel)"""
        return (self.y_loadings[:, None] @ self.rotations)[:, 0]

    def errors(self, f: int, X: Matrix, y: Vector) -> Matrix:
        """Return fit f's prediction minus reference, as (row, component count)."""
        coefs = np.cumsum(self.rotations[f].T * self.y_loadings[f], axis=1)
        return X @ coefs + (self.y_means[f] - self.x_means[f] @ coefs) - y[:, None]

    def duals(self, X: Matrix, y: Vector, train: Mask) -> Matrix:
        """Return the (fit, row) weights that give the coefficients as `duals @ X`."""
        # Each step's covariance is X' times y less the predictions of the steps before it.
        shares = (self.y_loadings[:, None] @ self.makeup)[:, 0]
        total = shares.sum(axis=1, keepdims=True)
        later = (total - shares.cumsum(axis=1)) * self.y_loadings
        taken = (later[:, None] @ self.rotations)[:, 0]
        duals = -taken @ X.T
        for row, share, mean, offset in zip(
            duals, total, self.y_means, np.vecdot(taken, self.x_means), strict=True
        ):  # a row at a time, since this is the largest array of a fit
            row += share * (y - mean) + offset
        duals *= train
        return duals


@compiled
def _add_rows(rows: Matrix, fits: Index, product: Matrix) -> None:
    """Do `product[fits] += rows` without its two copies."""
    for i, f in enumerate(fits):
        for j in range(rows.shape[1]):
            product[f, j] += rows[i, j]


@compiled
def _add_through_rows(X: Matrix, W: Matrix, fits: Index, product: Matrix) -> None:
    """Add W X'X for these fits. Four rows at a time serve them all while in the nearest cache."""
    n, p = X.shape
    nothing = np.zeros(p, X.dtype)
    for i in range(0, n, 4):
        a, b = X[i], X[i + 1] if i + 1 < n else nothing
        c, d = X[i + 2] if i + 2 < n else nothing, X[i + 3] if i + 3 < n else nothing
        for f in fits:
            w, out = W[f], product[f]
            sa = sb = sc = sd = nothing[0]
            for j in range(p):
                sa, sb = sa + a[j] * w[j], sb + b[j] * w[j]
                sc, sd = sc + c[j] * w[j], sd + d[j] * w[j]
            for j in range(p):
                out[j] += sa * a[j] + sb * b[j] + sc * c[j] + sd * d[j]


def _condensed(X: Matrix, y: Vector, size: float) -> tuple[Matrix, Matrix]:
    """Return X'X or, if they are fewer than the channels, the rows; and X' times 1 and y."""
    sums = np.array([np.ones(len(y)), y]) @ X
    return X.T @ X / size**2 if len(X) >= X.shape[1] else X / size, sums
