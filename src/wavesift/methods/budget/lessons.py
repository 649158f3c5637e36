"""Simulated spectra that the method's full model has labelled, for a small model to learn from.

A few dozen lab values cannot tell which 20 of 700 channels to take: some set always fits their
errors. The full model has already averaged those errors out, and labels any number of spectra.
"""

from dataclasses import dataclass

import numpy as np

from wavesift.arrays import Matrix, Vector
from wavesift.dataset.folds import at_most
from wavesift.methods.fit import Fit
from wavesift.methods.training import MAX_COMPONENTS, Training
from wavesift.pls.components import EXACT

N_LESSONS = 1200
STEP = 0.35  # of the difference of two spectra: far enough to be new, too near to be strange
MOST_SURVEYED = 200  # spectra, for the size of the fine detail and of the teacher's errors
MOST_PATTERNS = 30


@dataclass(frozen=True)
class Teacher:
    """A method's model of one target, on the full spectra."""

    fit: Fit
    training: Training
    aimed: Training  # with the batch stressed that the model is for, if there is one


@dataclass(frozen=True)
class Lessons:
    X: Matrix  # (lesson, channel)
    y: Vector
    detail: Matrix  # some real spectra with their main patterns taken out, around their mean
    floor: float  # the teacher's own mean squared error, which no likeness to it can remove

    @classmethod
    def of(cls, teacher: Teacher) -> "Lessons":
        """Mix the training spectra, each with a part of the difference between two others."""
        X, y, seed = teacher.aimed.data.X, teacher.aimed.response.values, teacher.aimed.seed
        rng, mean = np.random.default_rng([seed, 4]), X.mean(axis=0)
        first = np.resize(rng.permutation(len(X)), N_LESSONS)
        plus, minus = rng.integers(len(X), size=(2, N_LESSONS))
        mixed = X[first] - mean + STEP * (X[plus] - X[minus])
        mixed = mean + mixed / np.sqrt(1 + 2 * STEP**2)  # back to the spread of the real ones
        some = at_most(MOST_SURVEYED, np.ones(len(X), dtype=bool), seed)
        detail = _fine_detail(X[some])
        predictor, inner = teacher.fit.predictor, teacher.fit.inner_rmse**2
        if len(inner):
            ceiling, plain = inner.min(), teacher.aimed.preprocessed
            if plain.mse.min() < ceiling:  # the selection dropped something that is needed
                predictor, ceiling = plain.full_spectrum(), plain.mse.min()
        else:
            ceiling = teacher.aimed.raw.mse(MAX_COMPONENTS).min()
        with np.errstate(all="ignore"):
            labels = predictor(np.r_[X[some], mean + detail, mixed])
        fitted, of_detail, labels = np.split(labels, [len(some), 2 * len(some)])
        # With no inner error of its own, it lies between plain PLS's and that on its own samples.
        floor = ceiling if len(inner) else np.sqrt(ceiling * np.mean((fitted - y[some]) ** 2))
        # Detail that moves the predictions by more than their error is signal, not noise.
        if (moved := of_detail.var()) > ceiling:
            detail *= np.sqrt(ceiling / moved)
        usable = np.isfinite(labels)  # a mixture may be negative, say, and have no absorbance
        spectra, labels = (mixed[usable], labels[usable]) if usable.any() else (X[some], fitted)
        return cls(spectra, labels, mean + detail, max(float(floor), EXACT * y.var()))


def _fine_detail(X: Matrix) -> Matrix:
    """Return what the main patterns leave of each spectrum, at the size to expect in a new one."""
    (n, p), X = X.shape, X - X.mean(axis=0)
    rank = min((n - 1) // 2, p // 3, MOST_PATTERNS)
    patterns = np.linalg.eigh(X @ X.T)[1][:, n - rank :]
    fitted_away = n / (n - 1 - rank) * n / (n - rank) * p / (p - rank)
    return (X - patterns @ (patterns.T @ X)) * fitted_away**0.5
