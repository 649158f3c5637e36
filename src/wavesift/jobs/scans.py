"""From Spectra to sound scans, for the jobs that need no lab values."""

from dataclasses import replace

import numpy as np

from wavesift.dataset.choosing import Conditions, Exclusions, LeftOut, chosen, excluded_ids, without
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.labels import batch_labels
from wavesift.errors import InputError
from wavesift.explore.scans import incomplete
from wavesift.preprocessing.candidates import unscalable
from wavesift.spectra import Spectra
from wavesift.spectra.matching import on_axis


def narrowed(
    spectra: Spectra,
    ranges: str | None,
    exclude: Exclusions,
    where: Conditions,
    left_out: list[LeftOut],
) -> Spectra:
    """Return the rows and channels that the user asked for."""
    spectra = chosen(spectra, excluded_ids(exclude, spectra), where, left_out)
    axis = spectra.axis.take(spectra.axis.within(ranges)) if ranges else spectra.axis
    return replace(spectra, X=on_axis(spectra.X, spectra.axis, axis), axis=axis)


def whole(spectra: Spectra, left_out: list[LeftOut]) -> Spectra:
    """Return the spectra that are neither incomplete nor flat."""
    spectra = without(spectra, incomplete(spectra.X), "with a missing value", left_out)
    spectra = without(spectra, unscalable(spectra.X, spectra.axis), "for being flat", left_out)
    if not len(spectra):
        raise InputError(
            "Every spectrum is flat or has a missing value. --range leaves out empty channels."
        )
    return spectra


def as_dataset(spectra: Spectra, group: str | None, batch: str | None) -> Dataset:
    from wavesift.dataset.replicates import find_grouping  # loads SciPy, which a plain look spares

    marks = spectra.labels(group) if group else None
    batches = batch_labels(spectra, batch) if batch else None
    no_values = np.zeros(len(spectra))
    found = find_grouping(spectra.X, no_values, spectra.ids, marks, batches)
    return found.dataset(spectra.X, spectra.axis, spectra.ids)
