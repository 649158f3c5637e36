"""Quick trials that explain an error: is it too good because of a batch, or bad because of a typo?

They cross-validate full-spectrum PLS at its best component count. That flatters a little, but alike
on both sides of a comparison, and none of it reaches the model.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from wavesift.arrays import Index, Matrix, Texts
from wavesift.assessment.nested import HeldOut
from wavesift.assessment.splitters import by_batch, by_sample, outer_folds
from wavesift.assessment.verdict import has_signal
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.folds import Folds, at_most
from wavesift.dataset.labels import as_batches
from wavesift.dataset.partitions import count, numbered
from wavesift.dataset.replicates import marks_batches
from wavesift.dataset.response import Response
from wavesift.errors import InputError
from wavesift.methods.training import MAX_COMPONENTS
from wavesift.pls.compiling import one_blas_thread
from wavesift.pls.problem import Problem

WORSE = 1.5  # times the error: well beyond what a smaller or narrower training set explains
MOST_SCANS = 1500  # a trial on more would only take longer


@dataclass(frozen=True)
class HiddenBatch:
    """A column across whose values a model does not carry over."""

    column: str
    factor: float  # the error on a value left out, over that with samples left out at random
    has_signal: bool  # on a value left out


def hidden_batches(
    data: Dataset, Z: Matrix, response: Response, columns: Mapping[str, Texts], seed: int
) -> Iterator[HiddenBatch]:
    """Try each column that looks like a batch. `Z` holds the preprocessed spectra."""
    order = data.ordered()
    rows = order[at_most(MOST_SCANS, np.ones(len(order), dtype=bool), seed)]
    tried: list[Index] = []
    for name, labels in columns.items():
        names = as_batches(labels)
        marks = numbered(names)
        if not marks_batches(marks, data.samples) or any((marks == old).all() for old in tried):
            continue
        tried.append(marks)
        some, y = replace(data, X=Z, batch_names=names).take(rows), response.take(rows)
        try:
            folds = outer_folds(some, by_batch, seed)
        except InputError:  # one value has nearly every sample
            continue
        across = quick_trial(some, y, folds)
        # Batches of the same sizes, but of samples at random, show what less data alone costs.
        first = np.unique(some.groups, return_index=True)[1]
        mixed = np.random.default_rng([seed, 6]).permutation(names[rows][first])[some.groups]
        shuffled = replace(some, batch_names=mixed)
        splitter = by_batch if count(shuffled.batches) > 1 else by_sample
        within = quick_trial(shuffled, y, outer_folds(shuffled, splitter, seed))
        if across.rmse > WORSE * within.rmse > 0:
            yield HiddenBatch(name, across.rmse / within.rmse, has_signal(across))


def quick_trial(data: Dataset, response: Response, folds: Folds) -> HeldOut:
    """Return PLS's held-out predictions, from the spectra as they are given."""
    with one_blas_thread():
        problem = Problem(data.X, response.values, data.axis, data.groups, folds, 0)
        errors = problem.errors(MAX_COMPONENTS)
    predicted = response.values.copy()
    predicted[np.nonzero(folds.test)[1]] += errors[:, np.sum(errors**2, axis=0).argmin()]
    return HeldOut(data, response, predicted, predicted)
