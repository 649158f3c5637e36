"""The selectors as scikit-learn transformers. Settings and documentation come from the methods."""

from dataclasses import dataclass, field, fields
from inspect import cleandoc
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wavesift.arrays import Mask, Matrix
from wavesift.compiling import one_blas_thread
from wavesift.estimators.base import SpectralEstimator
from wavesift.methods.selectors import (
    cars,
    covsel,
    genetic,
    ipls,
    jackknife,
    mcuve,
    mod_vip_mcuve,
    opls_vip,
    random_frog,
    selectivity_ratio,
    shaving,
    spa,
    vip,
    vissa,
)
from wavesift.methods.selectors.selector import Selector
from wavesift.methods.settings import checked

_SHARED_DOC = """
cv : "auto", int or scikit-learn splitter
    "auto" is five shuffled folds, repeated for a small set; a count puts sample i in fold i mod cv.
random_state : int, RandomState or None
    Fixes the draws and the "auto" folds.

Attributes
----------
scores_ : array
    One a channel; higher is more useful.
weights_ : array
    What `transform` multiplies each channel by; zero for those dropped.
n_components_ : int
    For a PLS model on the transformed spectra.
fallback_ : bool
    No channel passed the method's test, so the best one was kept.
reliability_, noise_reliability_, cutoff_
    Of the methods with noise variables.
"""


@dataclass(eq=False, repr=False)
class _SelectorEstimator(SelectorMixin, SpectralEstimator):
    """A subclass also derives from a method, whose settings then lead its signature."""

    _method: ClassVar[Any]
    cv: Any = "auto"
    random_state: Any = 0

    def __init_subclass__(cls, keyword_only: str = "", **keywords: Any) -> None:
        """`keyword_only` names the settings that the documented order of arguments skips."""
        super().__init_subclass__(**keywords)
        for name in keyword_only.split():
            cls.__annotations__[name] = Any
            setattr(cls, name, field(default=getattr(cls, name), kw_only=True))
        cls._method = next(base for base in cls.__bases__ if issubclass(base, Selector))
        cls.__doc__ = cleandoc(cls._method.__doc__) + _SHARED_DOC
        dataclass(eq=False, repr=False)(cls)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Select; rows that share a group stay together in every fold and draw."""
        settings = {each.name: getattr(self, each.name) for each in fields(self._method)}
        method = checked(self._method, settings)
        with one_blas_thread():
            selection = method.select(self._problem(X, y, groups, self.cv, self.random_state))
        self.scores_ = self._as_given(selection.scores)
        self.weights_ = self._as_given(selection.weights)
        self.n_components_ = selection.n_components
        self.fallback_ = selection.fallback
        if isinstance(method, mcuve.MCUVE | mod_vip_mcuve.ModVIPMCUVE):
            self.reliability_ = self.scores_
        if selection.noise:
            self.noise_reliability_ = selection.noise.reliability
            self.cutoff_ = selection.noise.cutoff
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        """Return the kept channels, each times its weight."""
        spectra, kept = self._new_spectra(X), self.get_support()
        return self._as_given(spectra)[:, kept] * self.weights_[kept]

    def inverse_transform(self, X: ArrayLike) -> Matrix:
        """Undo the weights, and put zeros in the dropped channels."""
        return super().inverse_transform(X) / (self.weights_ + ~self.get_support())

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Any:
        """Return the headers, so that `set_output(transform="pandas")` hands the axis on."""
        return super().get_feature_names_out(self._channel_names(input_features))

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.weights_ > 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class ModVIPMCUVE(
    _SelectorEstimator, mod_vip_mcuve.ModVIPMCUVE, keyword_only="n_noise max_components cv"
): ...


class MCUVE(_SelectorEstimator, mcuve.MCUVE, keyword_only="max_components cv"): ...


class VIP(_SelectorEstimator, vip.VIP): ...


class OPLSVIP(_SelectorEstimator, opls_vip.OPLSVIP): ...


class SelectivityRatio(_SelectorEstimator, selectivity_ratio.SelectivityRatio): ...


class JackKnife(_SelectorEstimator, jackknife.JackKnife): ...


class Shaving(_SelectorEstimator, shaving.Shaving): ...


class CARS(_SelectorEstimator, cars.CARS, keyword_only="subsample"): ...


class RandomFrog(_SelectorEstimator, random_frog.RandomFrog): ...


class IPLS(_SelectorEstimator, ipls.IPLS, keyword_only="max_combined step"): ...


class SPA(_SelectorEstimator, spa.SPA): ...


class CovSel(_SelectorEstimator, covsel.CovSel): ...


class VISSA(_SelectorEstimator, vissa.VISSA): ...


class GA(_SelectorEstimator, genetic.GA): ...
