"""One set of channels for several targets, chosen anew in every outer fold.

A fold's held-out scans are hidden from the other targets too. Their lab values for those are often
closely related to the one being tested, and would help to choose its channels.
"""

from collections.abc import Sequence

import numpy as np

from wavesift.arrays import Index, Mask
from wavesift.assessment.division import Division
from wavesift.assessment.splitters import FEWEST_TO_TRAIN
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.partitions import identical
from wavesift.jobs.workers import Task, Workers
from wavesift.methods.recipe import Fitted, Fitter, Recipe, fit_together


def run_together(
    workers: Workers, tasks: Sequence[Task], divisions: Sequence[Division]
) -> list[Fitted]:
    """Return what these tasks of `fit_recipe` would, had each fitted all the targets at once.

    Targets with the same samples have the same folds, and so share the work.
    """
    sets, known = tuple(divisions), [id(division.data) for division in divisions]
    scans, tested = _scans(divisions)
    joint: dict[tuple[object, ...], Task] = {}
    wanted = []
    for _, data, _, recipe, *fold in tasks:
        own = known.index(id(data))
        train = fold[0] if fold else np.ones(len(data), dtype=bool)
        hidden = np.r_[scans[own][~train], tested]
        rows = [
            _apart_from(hidden, _batches_left_out(data, train), each.data, its)
            for each, its in zip(divisions, scans, strict=True)
        ]
        if fold:
            rows[own] = train
        key = recipe.for_batch, *(mask.tobytes() for mask in rows)
        joint.setdefault(key, (_fit, sets, recipe, rows))
        wanted.append((key, own))
    results = dict(zip(joint, workers.run(list(joint.values())), strict=True))
    return [results[key][own] for key, own in wanted]


def _fit(divisions: Sequence[Division], recipe: Recipe, rows: list[Mask]) -> dict[int, Fitted]:
    """Return the fits by the number of the target. One with too few samples left has no say."""
    fitters = {
        number: Fitter(each.data, each.response, among)
        for number, (each, among) in enumerate(zip(divisions, rows, strict=True))
        if len(np.unique(each.data.groups[among])) >= FEWEST_TO_TRAIN
    }
    return dict(zip(fitters, fit_together(list(fitters.values()), recipe), strict=True))


def _scans(divisions: Sequence[Division]) -> tuple[list[Index], Index]:
    """Number the scans alike for all targets. Return each one's, and those of any test set."""
    sets = [each.data for each in divisions] + [each.test[0] for each in divisions if each.test]
    numbers = identical(np.concatenate([data.X for data in sets]))
    *own, tested = np.split(numbers, np.cumsum([len(each.data) for each in divisions]))
    return own, tested


def _batches_left_out(data: Dataset, train: Mask) -> list[str]:
    names = data.batch_names
    return [] if names is None else list(set(names) - set(names[train]))


def _apart_from(hidden: Index, batches: list[str], data: Dataset, scans: Index) -> Mask:
    """Return the rows that are neither replicates of the hidden scans nor of those batches."""
    apart = ~np.isin(data.groups, data.groups[np.isin(scans, hidden)])
    return apart if data.batch_names is None else apart & ~np.isin(data.batch_names, batches)
