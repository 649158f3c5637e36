"""From Spectra to one target's calibration set and test set."""

from dataclasses import dataclass, replace

import numpy as np

from wavesift.arrays import Mask, Texts
from wavesift.dataset.choosing import (
    CONDITION,
    Conditions,
    Exclusions,
    LeftOut,
    chosen,
    excluded_ids,
    meeting,
    without,
)
from wavesift.dataset.dataset import FEW_BATCHES, Dataset
from wavesift.dataset.labels import FILE, batch_labels, label_columns
from wavesift.dataset.partitions import count, crossed, means, numbered
from wavesift.dataset.replicates import Grouping, find_grouping, marks_batches
from wavesift.dataset.response import Amount, Response
from wavesift.errors import InputError, listing
from wavesift.explore.kennard_stone import kennard_stone
from wavesift.explore.scans import LARGEST
from wavesift.preprocessing import chain
from wavesift.preprocessing.candidates import unscalable
from wavesift.spectra import Axis, Spectra
from wavesift.spectra.matching import on_axis
from wavesift.spectra.signal import check_signal

FEWEST_SAMPLES = 5  # an outer fold, an inner fold, and three to fit


@dataclass(frozen=True)
class Division:
    spectra: Spectra  # to calibrate on, with their table
    data: Dataset
    response: Response
    test: tuple[Dataset, Response] | None
    batch: str | None  # the column that names the batches
    guesses: tuple[str, ...]  # what made scans replicates though the user did not say so
    left_out: tuple[LeftOut, ...]
    remarks: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or kept together, in words."""
        return (*map(str, self.left_out), *self.remarks)

    @property
    def columns(self) -> dict[str, Texts]:
        """The calibration scans' other labels."""
        files = {} if self.spectra.files is None else {FILE: self.spectra.files}
        return files | label_columns(self.spectra, self.response.name)


def divide(
    spectra: Spectra,
    target: str,
    *,
    preprocess: str = "auto",
    ranges: str | None = None,
    group: str | None = None,
    batch: str | None = None,
    exclude: Exclusions = None,
    where: Conditions = None,
    split: str | None = None,
    test: Spectra | None = None,
    holdout: float | None = None,
    interpolate: bool = False,
) -> Division:
    """Return the usable scans of a target. The arguments are those of `calibrate`."""
    if sum(option is not None for option in (split, test, holdout)) > 1:
        raise InputError("Give one test set only: --split, --test or --holdout.")
    target, notes = spectra.column_name(target), list[str]()
    axis = spectra.axis.take(spectra.axis.within(ranges)) if ranges else spectra.axis
    excluded, left_out = excluded_ids(exclude, spectra, test), list[LeftOut]()
    usable = _usable(chosen(spectra, excluded, where, left_out), target, axis, preprocess, left_out)
    response = Amount(target, usable.reference(target))
    if group and not batch and marks_batches(numbered(usable.labels(group)), response.values):
        notes.append(f'Each value of "{group}" covers many samples, so it is taken as a batch.')
        group, batch = None, group
    grouping = grouped(usable, target, group, batch, notes)
    data = grouping.dataset(usable.X, axis, usable.ids)

    held = None
    if test is not None:
        check_signal(test, spectra)
        of_test: list[LeftOut] = []
        try:
            test = replace(test, X=on_axis(test.X, test.axis, axis, interpolate), axis=axis)
            others = _usable(
                chosen(test, excluded, None, of_test), target, axis, preprocess, of_test
            )
            seen = _seen_before(others, usable, target, group)
        except InputError as error:
            raise InputError(f"Test set: {error}") from None
        left_out += [replace(each, reason=f"of the test set {each.reason}") for each in of_test]
        tested = grouped(others, target, None, None, []).dataset(others.X, axis, others.ids)
        held = _unseen(tested, Amount(target, others.reference(target)), seen, left_out)
    elif split is not None or holdout is not None:
        rows = _marked(usable, split) if split is not None else _held_out(data, holdout)
        seen = np.isin(data.groups[rows], data.groups[~rows])
        held = _unseen(data.take(rows), response.take(rows), seen, left_out)
        if batch and np.isin(data.batches[rows], data.batches[~rows]).any():
            notes.append("Test samples share batches with the calibration: RMSEP is for those.")
        usable, data, response = usable.take(~rows), data.take(~rows), response.take(~rows)
    _check_enough(data, response, batch)
    return Division(
        usable, data, response, held, batch, grouping.guesses, tuple(left_out), tuple(notes)
    )


def grouped(
    spectra: Spectra, target: str, group: str | None, batch: str | None, notes: list[str]
) -> Grouping:
    """Return which scans belong together, and say so in the notes."""
    found = find_grouping(
        spectra.X,
        spectra.reference(target),
        spectra.ids,
        spectra.labels(group) if group else None,
        batch_labels(spectra, batch) if batch else None,
        label_columns(spectra, target),
    )
    if (n := count(found.groups)) < len(spectra):
        by = ", ".join([*found.guesses, *([f'column "{group}"'] if group else []), "id"])
        kind = "independent samples" if n == count(found.samples) else "groups of related samples"
        notes.append(
            f"The {len(spectra)} spectra are {n} {kind} (by {by} or identical spectrum); "
            "replicates stay together in every split."
        )
    return found


def _check_enough(data: Dataset, response: Response, batch: str | None) -> None:
    if data.n_groups < FEWEST_SAMPLES:
        raise InputError(
            f'"{response.name}" has {data.n_groups} independent samples to calibrate on, and '
            f"validation needs {FEWEST_SAMPLES}. Rows with one id, one spectrum or one group count "
            "as one sample."
        )
    if np.ptp(response.values) == 0:
        value = response.values[0]
        raise InputError(f'"{response.name}" is {value:g} in every sample: nothing to predict.')
    if count(data.batches) > 0.75 * data.n_samples and count(data.batches) > FEW_BATCHES:
        raise InputError(
            f'"{batch}" has {count(data.batches)} values for {data.n_samples} samples, so it marks '
            "no batches. If it holds times, write them as 2024-03-01 14:30."
        )
    if data.batch_names is not None and count(data.batches) < 2:
        raise InputError(
            f'"{batch}" is "{data.batch_names[0]}" in every calibration sample, and leaving a '
            "batch out takes two. Name another column, or none."
        )


def _usable(
    spectra: Spectra, target: str, axis: Axis, spec: str, left_out: list[LeftOut]
) -> Spectra:
    """Return the spectra that have a reference value and can be preprocessed, on `axis`."""
    y = spectra.reference(target)
    if (missing := np.isnan(y)).all():
        raise InputError(f'No sample has a value for "{target}".')
    if huge := listing(spectra.ids[np.abs(y) > LARGEST]):
        raise InputError(f'"{target}" is beyond {LARGEST:g} in sample {huge}.')
    X = on_axis(np.asarray(spectra.X, dtype=float), spectra.axis, axis)
    spectra = replace(spectra, X=X, axis=axis)
    spectra = without(spectra, missing, f"with no {target} value", left_out)
    rows, channels = np.nonzero(~((spectra.X >= -LARGEST) & (spectra.X <= LARGEST)))
    if len(rows):
        place = axis[channels[0]]
        names = listing(f'"{name}"' for name in spectra.ids[np.unique(rows)])
        raise InputError(
            f"A value is missing, infinite or beyond {LARGEST:g} in the spectrum of sample "
            f"{names}, first at {axis.label(place, place)}. Drop it with --exclude, or leave "
            "channels out with --range."
        )
    if spec != "auto":
        chain.learn(chain.parse(spec), spectra.X, axis, spectra.ids)  # names the scans that fail
    elif (flat := unscalable(spectra.X, axis)).any():
        if flat.all():
            raise InputError(f"Every spectrum is flat: {listing(spectra.ids)}.")
        spectra = without(
            spectra, flat, "for being flat, which the step snv cannot scale", left_out
        )
    return spectra


def _marked(spectra: Spectra, column: str) -> Mask:
    """Return the test rows: those that meet a condition, or that say "test" in a column."""
    if column not in spectra.table and CONDITION.fullmatch(column):
        if (rows := meeting(spectra, [column])).all() or not rows.any():
            raise InputError(f"--split {column} must mark some of the samples, but not all.")
        return rows
    labels = spectra.labels(column)
    rows = np.array([label.strip().casefold() == "test" for label in labels])
    if not rows.any():
        found = listing(dict.fromkeys(labels))
        raise InputError(f'No usable row of column "{column}" says "test". It holds: {found}.')
    return rows


def _held_out(data: Dataset, fraction: float | None) -> Mask:
    """Leave for testing the samples that Kennard-Stone picks last."""
    if fraction is None or not 0 < fraction < 1:
        raise InputError(f"--holdout is a fraction between 0 and 1, not {fraction}.")
    n_test = max(1, round(fraction * data.n_groups))
    return ~kennard_stone(means(data.groups, data.X), data.n_groups - n_test)[data.groups]


def _seen_before(test: Spectra, calibration: Spectra, target: str, group: str | None) -> Mask:
    """Find a test file's replicates of calibration samples.

    Two files may each number their samples from 1, so an id or a guessed label counts only with the
    same reference. The user's own group column always counts.
    """
    both = calibration, test
    X = np.concatenate([part.X for part in both])
    y = np.concatenate([part.reference(target) for part in both])
    ids = np.concatenate([part.ids for part in both])
    if group is None:
        first, second = (label_columns(part, target) for part in both)
        shared = {name: np.r_[first[name], second[name]] for name in first if name in second}
        groups = find_grouping(X, y, ids, columns=shared).samples
    elif calibration.column_name(group) in calibration.table:
        labels = np.concatenate([part.labels(group) for part in both])
        groups = find_grouping(X, y, crossed(ids, y), labels).groups
    else:  # the ids
        groups = find_grouping(X, y, group=crossed(ids, y)).groups
    return np.isin(groups[len(calibration) :], groups[: len(calibration)])


def _unseen(
    test: Dataset, response: Response, seen: Mask, left_out: list[LeftOut]
) -> tuple[Dataset, Response]:
    if seen.all():
        raise InputError(
            "Every test sample is also a calibration sample, so the test would flatter the model."
        )
    if seen.any():
        reason = "of the test set for being replicates of calibration samples"
        left_out.append(LeftOut(reason, test.ids[seen], len(seen)))
    return test.take(~seen), response.take(~seen)
