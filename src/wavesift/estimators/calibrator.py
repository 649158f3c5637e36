"""The whole recipe as one regressor."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from wavesift.arrays import Index, Mask, Vector
from wavesift.dataset.labels import as_batches, find_batch
from wavesift.dataset.replicates import find_grouping
from wavesift.dataset.response import Amount
from wavesift.dataset.scales import Transform
from wavesift.errors import InputError, listing
from wavesift.estimators.base import SpectralEstimator, check_groups, seed_from
from wavesift.methods import table as methods
from wavesift.methods.recipe import SENSOR, Fitter, Recipe


@dataclass(eq=False, repr=False)
class Calibrator(RegressorMixin, SpectralEstimator):
    """Preprocess, select and regress: one fit of what `calibrate` validates.

    Parameters
    ----------
    method : str
        As for `--method`.
    preprocess : str
        "auto", "none", or a chain such as "snv,savgol:15:2:1".
    max_wavelengths : int, "auto" or None
        The model reads at most this many raw channels, or the fewest that lose next to nothing.
    random_state : int, RandomState or None
    settings : dict or None
        The method's parameters by name.
    robust : bool or None
        Set aside mistyped references and bad scans. None does so for the `auto` methods only.
    for_batch : a value of `batches`, or None
        Aim the model at this batch.
    y_transform : "log", "sqrt" or None
        Fit on that scale, and predict in the unit of y. scikit-learn reserves the name `transform`.
    bandwidth, noise, spacing, filters
        The sensor that a budget is for, as for `calibrate`. A band averages the values as they
        are, and `get_support` marks the channels nearest to the centres.

    Attributes
    ----------
    preprocess_ : str
        The chain used; for the `auto` methods, the one with the largest share.
    n_components_ : int or None
    suspects_ : tuple
        Of a robust fit: records with the `row`, the `reason`, and `harmful` if it was set aside.
    scores_, weights_ : array
        One a channel, as the method gives them.
    """

    method: str = methods.DEFAULT
    preprocess: str = "auto"
    max_wavelengths: int | Literal["auto"] | None = None
    random_state: Any = 0
    settings: dict[str, Any] | None = None
    robust: bool | None = None
    for_batch: Any = None
    y_transform: Transform | None = None
    bandwidth: float | None = None
    noise: float | None = None
    spacing: float | None = None
    filters: str | None = None

    __metadata_request__fit: ClassVar = {"groups": True, "batches": True}

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        batches: ArrayLike | None = None,
    ) -> Self:
        """Fit. `groups` marks the scans of one sample, and `batches` the season or instrument.

        They may cross. Without `groups`, like spectra with one value are kept together unasked.
        """
        spectra, target = self._training_set(X, y, groups, batches)
        names = None if batches is None else as_batches(np.ravel(batches))
        marks = None if groups is None else np.ravel(groups)
        grouping = find_grouping(spectra, target, None, marks, names)
        check_groups(grouping.groups)
        rows = np.arange(len(target)).astype(str).astype(object)
        data = grouping.dataset(spectra, self.axis_, rows)
        aim = None if self.for_batch is None else find_batch(self.for_batch, data.batch_names)
        recipe = Recipe(
            method=self.method,
            settings=self.settings or {},
            preprocess=self.preprocess,
            max_wavelengths=self.max_wavelengths,
            seed=seed_from(self.random_state),
            robust=self.robust,
            for_batch=aim,
            transform=self.y_transform,
            **{name: getattr(self, name) for name in SENSOR},
        )
        fitter = Fitter(data, Amount("y", target))
        self.fit_, self.suspects_ = fitter.fit(recipe), fitter.suspects(recipe)
        self.preprocess_ = self.fit_.preprocess
        self.n_components_ = self.fit_.n_components
        self.scores_ = self._as_given(self.fit_.scores)
        self.weights_ = self._as_given(self.fit_.weights)
        return self

    def predict(self, X: ArrayLike) -> Vector:
        """Predict; a spectrum that the preprocessing cannot handle is named."""
        spectra = self._new_spectra(X)
        predicted = self.fit_.predict(spectra)
        if np.isnan(predicted).any():
            rows = listing(np.flatnonzero(np.isnan(predicted)))
            raise InputError(f"The steps {self.preprocess_} cannot handle row {rows}; is it flat?")
        return predicted

    def get_support(self, indices: bool = False) -> Mask | Index:
        """Return which channels were kept, as a mask or as their numbers."""
        check_is_fitted(self)
        return np.flatnonzero(self.weights_ > 0) if indices else self.weights_ > 0
