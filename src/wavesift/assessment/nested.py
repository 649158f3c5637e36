"""Nested cross-validation: the whole recipe is fitted again without each outer fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Mask, Vector
from wavesift.dataset.dataset import Samples
from wavesift.dataset.folds import deal
from wavesift.jobs.workers import Task
from wavesift.methods.recipe import Fit, Recipe, fit_recipe

OUTER_FOLDS = 10


@dataclass(frozen=True)
class HeldOut:
    """Predictions for samples that took no part in any choice behind them."""

    samples: Samples
    predicted: Vector
    baseline: Vector  # by full-spectrum PLS, from the same training samples

    @property
    def errors(self) -> Vector:
        return self.predicted - self.samples.y

    @property
    def rmse(self) -> float:
        return rms(self.errors)

    @property
    def rmse_baseline(self) -> float:
        return rms(self.baseline - self.samples.y)

    @property
    def q2(self) -> float:
        """The share of the variance of y that is predicted, from the pooled errors."""
        return self.explained(self.rmse)

    def explained(self, rmse: float) -> float:
        return float(1 - (rmse / self.samples.y.std()) ** 2)


@dataclass(frozen=True)
class Nested(HeldOut):
    folds: Mask  # (fold, sample), true where held out
    fits: tuple[Fit, ...]  # one a fold


def outer_folds(samples: Samples, seed: int, repeat: int = 0, count: int = OUTER_FOLDS) -> Mask:
    """Return (fold, sample), true where held out. They depend on neither y nor the method."""
    return deal(samples.groups, count, np.random.default_rng([seed, 2, repeat])).test


def fold_tasks(recipe: Recipe, samples: Samples, folds: Mask) -> list[Task]:
    """Return one task a fold; `nested` takes their results."""
    return [(fit_rows, samples, ~held_out, recipe) for held_out in folds]


def fit_rows(samples: Samples, rows: Mask, recipe: Recipe) -> Fit:
    return fit_recipe(samples.take(rows), recipe)


def nested(samples: Samples, folds: Mask, fits: Sequence[Fit]) -> Nested:
    """Predict each fold by the fit that never saw it."""
    predicted, baseline = np.empty(len(samples)), np.empty(len(samples))
    for rows, fit in zip(folds, fits, strict=True):
        fold = tested(fit, samples.take(rows))
        predicted[rows], baseline[rows] = fold.predicted, fold.baseline
    return Nested(samples, predicted, baseline, folds, tuple(fits))


def tested(fit: Fit, samples: Samples) -> HeldOut:
    """Predict samples that the fit never saw."""
    return HeldOut(samples, fit.predict(samples.X), fit.baseline(samples.X))


def rms(values: Vector) -> float:
    return float(np.sqrt(np.mean(values**2)))
