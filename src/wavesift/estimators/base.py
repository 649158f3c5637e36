"""Input handling shared by the estimators."""

import warnings
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.model_selection import PredefinedSplit, check_cv
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from wavesift.arrays import Index, Matrix, Vector
from wavesift.dataset.folds import Folds, deal, steady_folds
from wavesift.dataset.partitions import identical, joined, numbered, standard_order
from wavesift.errors import InputError
from wavesift.pls.problem import Problem
from wavesift.spectra.axis import Axis
from wavesift.spectra.matching import on_axis

FEWEST_SAMPLES = 3  # one to hold out and two to fit


class SpectralEstimator(BaseEstimator):
    """Computes on an ascending axis, and answers in the order of the columns given to `fit`.

    The axis is a DataFrame's numeric headers, or else the column numbers.
    """

    axis_: Axis
    # With metadata routing on, groups arrive unasked: leaving them out would be a leak.
    __metadata_request__fit: ClassVar = {"groups": True}

    def _spectra(self, X: ArrayLike, **checks: Any) -> Any:
        """Check the training input and note its axis. Return X ascending, with y if given."""
        ready = _ready(X, checks.get("y"))
        found = _axis_of(X)
        checked = validate_data(
            self, _alike_headers(X), dtype=np.float64, skip_check_array=ready, **checks
        )
        self._has_headers = found is not None
        self.axis_, self._ascending = found or (Axis.numbered(self.n_features_in_), slice(None))
        if isinstance(checked, tuple):
            return checked[0][:, self._ascending], checked[1]
        return checked[:, self._ascending]

    def _training_set(self, X: ArrayLike, y: ArrayLike, *labels: Any) -> tuple[Matrix, Vector]:
        """Return X and y, checked. Each of `labels` has one entry a row, or is None."""
        spectra, y = self._spectra(X, y=y, y_numeric=True, ensure_min_samples=FEWEST_SAMPLES)
        target = np.asarray(y, dtype=float)
        if np.ptp(target) == 0:
            raise InputError(f"The target y is constant ({target[0]:g}): nothing to predict.")
        check_consistent_length(spectra, *labels)
        return spectra, target

    def _problem(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, cv: Any, random_state: Any
    ) -> Problem:
        """Return the problem, in which identical spectra are one group unasked."""
        spectra, target = self._training_set(X, y, groups)
        codes = joined(identical(spectra), *([] if groups is None else [numbered(groups)]))
        check_groups(codes)
        seed = seed_from(random_state)
        if isinstance(cv, str) and cv == "auto":
            rows = standard_order(spectra)
            spectra, target, codes = spectra[rows], target[rows], numbered(codes[rows])
            folds = steady_folds(codes, np.random.default_rng(seed))
        elif isinstance(cv, Integral) and int(cv) >= 2:
            folds = deal(codes, int(cv), None)
        else:
            folds = _folds_of(_splitter(cv, len(target)), spectra, target, codes)
        return Problem(spectra, target, self.axis_, codes, folds, seed)

    def _new_spectra(self, X: Any) -> Matrix:
        """Check new input and return it ascending. Numeric headers are matched by value."""
        check_is_fitted(self)
        if self._has_headers and (found := _axis_of(X)):
            axis, ascending = found
            matched = self._as_given(on_axis(X.to_numpy(float)[:, ascending], axis, self.axis_))
            X = pd.DataFrame(matched, columns=getattr(self, "feature_names_in_", None), copy=False)
        return validate_data(self, _alike_headers(X), dtype=np.float64, reset=False)[
            :, self._ascending
        ]

    def _channel_names(self, given: ArrayLike | None) -> ArrayLike | None:
        """Name channels by position where scikit-learn, which keeps only text headers, says x0."""
        check_is_fitted(self)
        if given is None and self._has_headers and not hasattr(self, "feature_names_in_"):
            return [str(value).removesuffix(".0") for value in self._as_given(self.axis_.values)]
        return given

    def _as_given(self, values: Any) -> Any:
        """Put the last dimension back in the order of the columns given to `fit`."""
        if isinstance(self._ascending, slice):
            return values
        return values[..., np.argsort(self._ascending)]


def check_groups(groups: Index) -> None:
    if groups.max() < 1:
        raise InputError("All rows are 1 sample: they share a group or a spectrum.")


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def _ready(X: Any, y: Any) -> bool:
    """Say whether X and y plainly pass scikit-learn's checks, which take as long as a small fit."""
    if not all(type(array) is np.ndarray and array.dtype == np.float64 for array in (X, y)):
        return False
    shaped = X.ndim == 2 and X.size > 0 and y.shape == X.shape[:1] and len(y) >= FEWEST_SAMPLES
    return shaped and bool(np.isfinite(X).all() and np.isfinite(y).all())


def _only_counts(columns: pd.Index) -> bool:
    """Say whether these are the 0, 1, 2, ... that pandas gives a table without headers."""
    return isinstance(columns, pd.RangeIndex) and (columns.start, columns.step) == (0, 1)


def _alike_headers(X: Any) -> Any:
    """Make a mix of 1100 and "1102" all text, since scikit-learn refuses the mix."""
    if isinstance(X, pd.DataFrame) and X.columns.inferred_type.startswith("mixed"):
        return X.rename(columns=str)
    return X


def _axis_of(X: Any) -> tuple[Axis, Index | slice] | None:
    """Return the axis in a DataFrame's headers, and the column order that ascends it."""
    if not isinstance(X, pd.DataFrame) or _only_counts(X.columns):
        return None
    try:
        headers = X.columns.to_numpy(object).astype(float)
    except (TypeError, ValueError):
        return None
    values, order, counts = np.unique(headers, return_index=True, return_counts=True)
    if (counts > 1).any():
        raise InputError(f"The channel {values[counts > 1][0]:g} heads more than one column.")
    return Axis.of(values), slice(None) if np.array_equal(values, headers) else order


def _splitter(cv: Any, n_rows: int) -> Any:
    """Return the splitter that `cv` stands for. It may give each row the label of its fold."""
    if not (isinstance(cv, np.ndarray | pd.Series | list | tuple) and np.isscalar(next(iter(cv)))):
        return check_cv(cv)
    if len(cv) != n_rows:
        raise InputError(f"cv has {len(cv)} fold numbers for {n_rows} rows.")
    labels = np.asarray(cv)
    return PredefinedSplit(labels if labels.dtype.kind in "iu" else numbered(labels))


def _folds_of(splitter: Any, X: Matrix, y: Vector, groups: Index) -> Folds:
    """Return a scikit-learn splitter's folds, never training on a held-out row's replicates."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        splits = list(splitter.split(X, y, groups))
    train, test = np.zeros((2, len(splits), len(y)), dtype=bool)
    held = np.zeros((len(splits), groups.max() + 1), dtype=bool)
    for fold, (train_rows, test_rows) in enumerate(splits):
        train[fold, train_rows] = test[fold, test_rows] = held[fold, groups[test_rows]] = True
    train &= ~held[:, groups]
    if not (test.any() and train.any(axis=1).all()):
        raise InputError("cv leaves a fold no training rows once replicates stay together.")
    return Folds(train, test)
