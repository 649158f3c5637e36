"""The preprocessing steps as scikit-learn transformers."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from wavesift.arrays import Matrix
from wavesift.estimators.base import SpectralEstimator
from wavesift.preprocessing import chain
from wavesift.spectra.column import spelled


class _Transformer(OneToOneFeatureMixin, TransformerMixin, SpectralEstimator):
    _spec: ClassVar[str]  # as `--preprocess` spells the step
    _fewest_channels: ClassVar[int] = 1

    def fit(self, X: ArrayLike, y: Any = None, groups: Any = None) -> Self:
        """Note the axis, and whatever else the step takes from the training spectra."""
        self._learn(X)
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        """Return the preprocessed spectra; a warning names any that is too flat to scale."""
        return self._apply(self._new_spectra(X))

    def fit_transform(self, X: ArrayLike, y: Any = None, groups: Any = None) -> Matrix:
        """Fit and transform, checking the input once."""
        return self._apply(self._learn(X))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Any:
        """Return the headers, so that `set_output(transform="pandas")` hands the axis on."""
        return super().get_feature_names_out(self._channel_names(input_features))

    def _learn(self, X: ArrayLike) -> Matrix:
        (step,) = chain.parse(self._spec.format_map(vars(self)))
        spectra = self._spectra(X, ensure_min_features=self._fewest_channels)
        self.step_ = step.learn(spectra, self.axis_)
        return spectra

    def _apply(self, spectra: Matrix) -> Matrix:
        result = self.step_.apply(spectra, self.axis_)
        if failed := chain.failures(self.step_, result):
            # scikit-learn requires a transformer to take any finite input.
            warnings.warn(f"{failed} It comes out as zeros.", stacklevel=2)
            result = np.nan_to_num(result, copy=False)
        return self._as_given(result)


class SNV(_Transformer):
    """Standard normal variate: each spectrum less its mean, over its standard deviation (n - 1)."""

    _spec = "snv"
    _fewest_channels = 2


class MSC(_Transformer):
    """Multiplicative scatter correction against the mean training spectrum."""

    _spec = "msc"
    _fewest_channels = 2


@dataclass(eq=False, repr=False)
class SavitzkyGolay(_Transformer):
    """Smoothing or a derivative, per channel step, that never reaches across a hole in the axis.

    Parameters
    ----------
    window : int
        An odd number of channels.
    order : int
        Of the fitted polynomial.
    derivative : int
        0 smooths.
    """

    _spec = "savgol:{window}:{order}:{derivative}"
    window: int = 15
    order: int = 2
    derivative: int = 0


@dataclass(eq=False, repr=False)
class Detrend(_Transformer):
    """Each spectrum less its least-squares polynomial of that `order` in the axis."""

    _spec = "detrend:{order}"
    order: int = 2


@dataclass(eq=False, repr=False)
class EMSC(_Transformer):
    """Extended MSC against the mean training spectrum, with a baseline of that `order`."""

    _spec = "emsc:{order}"
    _fewest_channels = 2
    order: int = 2


@dataclass(eq=False, repr=False)
class GapDerivative(_Transformer):
    """Norris and Williams's derivative.

    Parameters
    ----------
    gap : int
        The channels that a difference spans, both ends included. Odd for a second derivative.
    segment : int
        The channels averaged at each end.
    derivative : 1 or 2
    """

    _spec = "gap:{gap}:{segment}:{derivative}"
    gap: int = 5
    segment: int = 5
    derivative: int = 1


class Baseline(_Transformer):
    """Each spectrum less the smooth background under its peaks, as of fluorescence in Raman."""

    _spec = "baseline"


class Splice(_Transformer):
    """Close the steps between detectors. They are found in the training spectra."""

    _spec = "splice"


@dataclass(eq=False, repr=False)
class Bin(_Transformer):
    """The means of `size` channels at a time, in ascending order and headed by their centres."""

    _spec = "bin:{size}"
    size: int = 2

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Any:
        super().get_feature_names_out(input_features)  # for its checks
        return np.array(list(map(spelled, self.step_.moved(self.axis_)[0])), dtype=object)

    def _apply(self, spectra: Matrix) -> Matrix:
        return self.step_.apply(spectra, self.axis_)
