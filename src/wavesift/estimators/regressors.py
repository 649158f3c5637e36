"""PLS and OPLS regression."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, RegressorMixin, TransformerMixin

from wavesift.arrays import Matrix, Vector
from wavesift.compiling import one_blas_thread
from wavesift.errors import InputError
from wavesift.estimators.base import SpectralEstimator
from wavesift.methods.selectors.full_spectrum import FullSpectrum, autoscaled_mse, unit_variance
from wavesift.methods.settings import checked
from wavesift.pls.components import count_from
from wavesift.pls.opls import fit_opls
from wavesift.pls.problem import Problem
from wavesift.pls.regression import PLSFit, fit_pls


class _LinearRegressor(RegressorMixin, SpectralEstimator):
    max_components: int
    cv: Any

    def predict(self, X: ArrayLike) -> Vector:
        """Return `X @ coef_ + intercept_`."""
        return self._new_spectra(X) @ self.coef_[self._ascending] + self.intercept_

    def _count(self, problem: Problem, wanted: Any, scale: bool = False) -> int:
        """Cross-validate, unless the count is fixed and `cv` is None, and return the count."""
        checked(FullSpectrum, {"n_components": wanted, "max_components": self.max_components})
        if wanted != "auto" and self.cv is None:
            return wanted
        most = self.max_components if wanted == "auto" else wanted
        mse = autoscaled_mse(problem, most) if scale else problem.mse(most)
        self.rmsecv_ = np.sqrt(mse)
        return count_from(mse, problem) if wanted == "auto" else wanted

    def _keep(self, fit: PLSFit, weights: Vector | float = 1.0) -> None:
        self.coef_ = self._as_given(fit.coef * weights)
        self.intercept_ = fit.intercept
        self.n_components_ = fit.n_components


@dataclass(eq=False, repr=False)
class PLS(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _LinearRegressor):
    """Partial least squares regression of one response.

    Parameters
    ----------
    n_components : int or "auto"
        "auto" chooses by cross-validation. A count is cut to the rank of the data.
    max_components : int
        The most that "auto" tries.
    cv : int, scikit-learn splitter, each row's fold number, or None
        A count puts sample i in fold i mod cv. None, with a fixed count, skips cross-validation.
    scale : bool
        Scale the channels to unit variance.

    Attributes
    ----------
    coef_, intercept_
        `X @ coef_ + intercept_` is the prediction.
    n_components_ : int
    rmsecv_ : array
        The cross-validated error with 1, 2, ... components.
    vip_ : array
        Variable importance in projection.
    """

    n_components: int | str = "auto"
    max_components: int = 20
    cv: Any = 10
    scale: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit; rows that share a group stay together in cross-validation."""
        with one_blas_thread():
            problem = self._problem(X, y, groups, 10 if self.cv is None else self.cv, 0)
            count = self._count(problem, self.n_components, self.scale)
            weights = unit_variance(problem.X) if self.scale else 1.0
            fit = fit_pls(problem.X * weights if self.scale else problem.X, problem.y, count)
        self._keep(fit, weights)
        self.vip_ = self._as_given(fit.vip)
        self._fit, self._scale, self._n_features_out = fit, weights, fit.n_components
        self._mean = np.ones(len(problem.X)) @ problem.X / len(problem.X)
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        """Return the scores, one column a component, as NIPALS scales them."""
        return (self._new_spectra(X) - self._mean) * self._scale @ self._fit.rotations.T

    def fit_transform(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Matrix:
        return self.fit(X, y, groups).transform(X)


@dataclass(eq=False, repr=False)
class OPLS(_LinearRegressor):
    """Orthogonal PLS (Trygg and Wold 2002): one predictive component, and orthogonal ones.

    It predicts exactly as PLS with `n_orthogonal + 1` components.

    Parameters
    ----------
    n_orthogonal : int or "auto"
    max_components, cv
        As for `PLS`.

    Attributes
    ----------
    coef_, intercept_, rmsecv_
        As for `PLS`.
    n_orthogonal_ : int
    vip_predictive_, vip_orthogonal_, vip_total_ : array
        OPLS-VIP (Galindo-Prieto, Eriksson and Trygg 2014). The squares of each average 1.
    """

    n_orthogonal: int | str = "auto"
    max_components: int = 20
    cv: Any = 10

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit; rows that share a group stay together in cross-validation."""
        wanted = self.n_orthogonal
        if wanted != "auto" and (isinstance(wanted, str) or wanted < 0):
            raise InputError(f'n_orthogonal={wanted!r} is not valid. Expected "auto" or 0 or more.')
        with one_blas_thread():
            problem = self._problem(X, y, groups, 10 if self.cv is None else self.cv, 0)
            count = self._count(problem, wanted if isinstance(wanted, str) else wanted + 1)
            fit = fit_opls(problem.X, problem.y, count)
        self._keep(fit.pls)
        self.n_orthogonal_ = max(self.n_components_ - 1, 0)
        self.vip_predictive_ = self._as_given(fit.vip_predictive)
        self.vip_orthogonal_ = self._as_given(fit.vip_orthogonal)
        self.vip_total_ = self._as_given(fit.vip_total)
        return self
