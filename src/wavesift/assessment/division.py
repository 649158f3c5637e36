"""From Spectra to one target's calibration samples and test samples."""

from dataclasses import dataclass, replace

import numpy as np

from wavesift.arrays import Index, Mask
from wavesift.dataset.dataset import Samples
from wavesift.dataset.folds import replicate_groups
from wavesift.dataset.replicates import codes, look_like_replicates, replicate_column
from wavesift.errors import InputError, listing
from wavesift.explore.kennard_stone import kennard_stone
from wavesift.preprocessing import chain
from wavesift.preprocessing.candidates import unscalable
from wavesift.spectra import Axis, Spectra
from wavesift.spectra.matching import on_axis
from wavesift.spectra.signal import check_signal

FEWEST_SAMPLES = 5  # an outer fold, an inner fold, and three to fit
LARGEST = 1e75  # the fourth power of more overflows; such a number stands for a missing one


@dataclass(frozen=True)
class Division:
    target: str  # as the table spells it
    calibration: Samples
    test: Samples | None
    notes: tuple[str, ...]  # what was left out or kept together, in words


def divide(
    spectra: Spectra,
    target: str,
    *,
    preprocess: str = "auto",
    ranges: str | None = None,
    group: str | None = None,
    split: str | None = None,
    test: Spectra | None = None,
    holdout: float | None = None,
    interpolate: bool = False,
) -> Division:
    """Return the usable samples of a target. The arguments are those of `calibrate`."""
    if sum(option is not None for option in (split, test, holdout)) > 1:
        raise InputError("Give one test set only: --split, --test or --holdout.")
    target, notes = spectra.column_name(target), list[str]()
    axis = spectra.axis.take(spectra.axis.within(ranges)) if ranges else spectra.axis
    usable = _usable(spectra, target, axis, preprocess, notes)
    samples = grouped(usable, target, group, notes)
    if group is None and look_like_replicates(samples):
        notes.append(
            f"Many similar spectra share their {target} value but not an id. If they are scans of "
            "one sample, these errors are too low: mark each sample in a column, and give --group."
        )
    if test is not None:
        check_signal(test.signal, spectra.signal)
        test_notes: list[str] = []
        try:
            test = replace(test, X=on_axis(test.X, test.axis, axis, interpolate), axis=axis)
            others = _usable(test, target, axis, preprocess, test_notes)
            seen = _seen_before(others, usable, target, group)
        except InputError as error:
            raise InputError(f"Test set: {error}") from None
        notes += [f"Test set: {note}" for note in test_notes]
        held = _unseen(grouped(others, target, None, []), seen, notes)
    elif split is not None or holdout is not None:
        rows = _marked(usable, split) if split is not None else _held_out(samples, holdout)
        seen = np.isin(samples.groups[rows], samples.groups[~rows])
        samples, held = samples.take(~rows), _unseen(samples.take(rows), seen, notes)
    else:
        held = None
    n = len(np.unique(samples.groups))
    if n < FEWEST_SAMPLES:
        raise InputError(
            f'"{target}" has {n} independent samples to calibrate on, and validation needs '
            f"{FEWEST_SAMPLES}. Rows with one id, one spectrum or one group count as one sample."
        )
    if np.ptp(samples.y) == 0:
        raise InputError(f'"{target}" is {samples.y[0]:g} in every sample: nothing to predict.')
    return Division(target, samples, held, tuple(notes))


def _usable(spectra: Spectra, target: str, axis: Axis, spec: str, notes: list[str]) -> Spectra:
    """Return the spectra that have a reference value and can be preprocessed, on `axis`."""
    missing = np.isnan(spectra.reference(target))
    if missing.all():
        raise InputError(f'No sample has a value for "{target}".')
    X = on_axis(np.asarray(spectra.X, dtype=float), spectra.axis, axis)
    spectra = replace(spectra, X=X, axis=axis)
    if missing.any():
        notes.append(f"Left out {missing.sum()} of {len(missing)} spectra with no {target} value.")
        spectra = spectra.take(~missing)
    rows, channels = np.nonzero(~((spectra.X >= -LARGEST) & (spectra.X <= LARGEST)))
    if len(rows):
        place = axis[channels[0]]
        names = listing(f'"{name}"' for name in spectra.ids[np.unique(rows)])
        raise InputError(
            f"A value is missing, infinite or beyond {LARGEST:g} in the spectrum of sample "
            f"{names}, first at {axis.label(place, place)}. Remove the sample, or leave channels "
            "out with --range."
        )
    if spec != "auto":
        chain.learn(chain.parse(spec), spectra.X, axis, spectra.ids)  # names the scans that fail
    elif (flat := unscalable(spectra.X, axis)).any():
        names = listing(f'"{name}"' for name in spectra.ids[flat])
        if flat.all():
            raise InputError(f"Every spectrum is flat: {names}.")
        notes.append(f"Left out flat scans, which the step snv cannot scale: {names}.")
        spectra = spectra.take(~flat)
    return spectra


def grouped(spectra: Spectra, target: str, group: str | None, notes: list[str]) -> Samples:
    y = spectra.reference(target)
    if huge := listing(spectra.ids[np.abs(y) > LARGEST]):
        raise InputError(f'"{target}" is beyond {LARGEST:g} in sample {huge}.')
    column = group or replicate_column(spectra, y, target)
    labels = [spectra.ids, spectra.labels(column)] if column else [spectra.ids]
    groups = replicate_groups(spectra.X, *map(codes, labels))
    samples = Samples(spectra.X, y, spectra.axis, groups, spectra.ids)
    if samples.n_groups < len(samples):
        by = f'column "{column}", id' if column else "id"
        notes.append(
            f"The {len(samples)} spectra are {samples.n_groups} independent samples (by {by} or "
            "identical spectrum); replicates stay together in every split."
        )
    return samples


def _marked(spectra: Spectra, column: str) -> Mask:
    labels = spectra.labels(column)
    rows = np.array([label.strip().casefold() == "test" for label in labels])
    if not rows.any():
        found = listing(dict.fromkeys(labels))
        raise InputError(f'No usable row of column "{column}" says "test". It holds: {found}.')
    return rows


def _held_out(samples: Samples, fraction: float | None) -> Mask:
    """Leave for testing the samples that Kennard-Stone picks last."""
    if fraction is None or not 0 < fraction < 1:
        raise InputError(f"--holdout is a fraction between 0 and 1, not {fraction}.")
    means = np.zeros((samples.n_groups, len(samples.axis)))
    np.add.at(means, samples.groups, samples.X)
    means /= np.bincount(samples.groups)[:, None]
    n_test = max(1, round(fraction * len(means)))
    return ~kennard_stone(means, len(means) - n_test)[samples.groups]


def _seen_before(test: Spectra, calibration: Spectra, target: str, group: str | None) -> Mask:
    """Find a test file's replicates of calibration samples.

    Two files may each number their samples from 1, so an id or a guessed label counts only with the
    same reference. The user's own group column always counts.
    """
    both = calibration, test
    y = np.concatenate([part.reference(target) for part in both])
    column = group or replicate_column(calibration, y[: len(calibration)], target)

    def with_reference(labels: Index) -> Index:
        return np.unique(np.c_[labels, y], axis=0, return_inverse=True)[1].ravel()

    marks = [with_reference(codes(np.concatenate([part.ids for part in both])))]
    is_label = column and calibration.column_name(column) in calibration.table  # not the ids
    if column and is_label and (group or column in test.table):
        labels = codes(np.concatenate([part.labels(column) for part in both]))
        marks.append(labels if group else with_reference(labels))
    groups = replicate_groups(np.concatenate([part.X for part in both]), *marks)
    return np.isin(groups[len(calibration) :], groups[: len(calibration)])


def _unseen(test: Samples, seen: Mask, notes: list[str]) -> Samples:
    if seen.all():
        raise InputError(
            "Every test sample is also a calibration sample, so the test would flatter the model. "
            "`wavesift validate` checks a saved model on any samples."
        )
    if seen.any():
        names = listing(test.ids[seen])
        notes.append(f"Not tested, being replicates of calibration samples: {names}.")
    return test.take(~seen)
