"""Aiming any method at one batch, of which only a few samples have lab values."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from wavesift.arrays import Mask
from wavesift.methods.training import Training
from wavesift.model.predictor import Predictor
from wavesift.spectra.matching import on_axis

MOST_WEIGHT = 4  # scans; more would let the few samples' own lab errors steer the model


def stressed(training: Training) -> Training:
    """Return the training scans with that batch's repeated, but never to outweigh the rest."""
    own = _own(training)
    weight = min(MOST_WEIGHT, np.count_nonzero(~own) // own.sum()) if own.any() else 1
    if weight < 2:
        return training
    rows = np.arange(len(own)).repeat(np.where(own, weight, 1))
    return replace(training, data=training.data.take(rows), response=training.response.take(rows))


def levelled(predictor: Predictor, training: Training) -> Predictor:
    """Return the predictor less the bias that it still has on that batch's scans."""
    if not (own := _own(training)).any():
        return predictor
    X = on_axis(training.data.X[own], training.data.axis, predictor.axis)
    bias = float(np.mean(predictor(X) - training.response.values[own]))
    return structs.replace(predictor, intercept=predictor.intercept - bias)


def _own(training: Training) -> Mask:
    names = training.data.batch_names
    if names is None or training.for_batch is None:
        return np.zeros(len(training.data), dtype=bool)
    return names == training.for_batch
