"""OPLS and its three kinds of variable importance."""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Matrix, Vector
from wavesift.pls.regression import PLSFit, fit_pls, root_mean_one
from wavesift.pls.resampling import centred


@dataclass(frozen=True)
class OPLSFit:
    """One predictive component, then the orthogonal ones. It predicts exactly as `pls` does."""

    pls: PLSFit
    scores: Matrix  # (component, sample), orthonormal
    loadings: Matrix  # (component, channel); the squares are the sums of squares of X explained

    @property
    def vip_predictive(self) -> Vector:
        return root_mean_one(self._predictive)

    @property
    def vip_orthogonal(self) -> Vector:
        return root_mean_one(self._orthogonal)

    @property
    def vip_total(self) -> Vector:
        """Silalahi et al., eq. 3."""
        return root_mean_one(self._predictive + self._orthogonal)

    @property
    def _predictive(self) -> Vector:
        # The predictive component explains all of the y that the model does: SSY / SSYcum = 1.
        squares = (self.loadings[:1] ** 2).sum(axis=0)
        return squares / self._ssx + squares / (squares.sum() or 1.0)

    @property
    def _orthogonal(self) -> Vector:
        return (self.loadings[1:] ** 2).sum(axis=0) / self._ssx

    @property
    def _ssx(self) -> float:
        return float((self.loadings**2).sum()) or 1.0


def fit_opls(X: Matrix, y: Vector, n_components: int) -> OPLSFit:
    """Fit one predictive and `n_components - 1` orthogonal components to centred, unscaled X.

    With one response OPLS is a rotation of PLS: the orthogonal weights are the PLS weights after
    the first, and the predictive score is the first weight's once those are taken out.
    """
    pls = fit_pls(X, y, n_components)
    X = centred(X)
    basis, triangle = np.linalg.qr(X @ np.roll(pls.weights, -1, axis=0).T)
    scores = np.roll((basis * np.sign(triangle.diagonal())).T, 1, axis=0)
    return OPLSFit(pls, scores, scores @ X)
