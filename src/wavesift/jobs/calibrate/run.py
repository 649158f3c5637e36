"""The main job."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from wavesift.assessment.division import divide
from wavesift.assessment.nested import fold_tasks, nested, outer_folds, tested
from wavesift.errors import InputError, expect
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.jobs.calibrate.result import Result
from wavesift.jobs.call import remembers_call
from wavesift.jobs.workers import Progress, Task, Workers
from wavesift.methods import table as methods
from wavesift.methods.recipe import Recipe, fit_recipe
from wavesift.model.model import Model
from wavesift.spectra import Spectra


@remembers_call
def calibrate(
    spectra: Spectra,
    target: str | Sequence[str],
    *,
    method: str = methods.DEFAULT,
    settings: Mapping[str, Any] | None = None,
    preprocess: str = "auto",
    ranges: str | None = None,
    max_wavelengths: int | None = None,
    robust: bool | None = None,
    group: str | None = None,
    split: str | None = None,
    test: Spectra | None = None,
    holdout: float | None = None,
    interpolate: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Choose wavelengths, fit and validate a model for each target.

    Parameters
    ----------
    spectra : Spectra
        From `read`. Spectra with no value for a target are left out for that target.
    target : str or list of str
        Columns of `spectra.table`.
    method, settings
        A method's name, and its parameters by name.
    preprocess : str
        "auto", "none", or a chain such as "snv,savgol:15:2:1".
    ranges : str
        The parts of the axis to use, such as "1100-1850,1980-2400".
    max_wavelengths : int
        The finished model reads at most this many raw channels.
    robust : bool
        Set aside mistyped references and bad scans in each fit; by default only for the `auto`
        methods. They are named either way.
    group : str
        A column whose equal values mark rows that must stay together in every split.
    split, test, holdout
        A test set: the rows marked "test" in a column, other spectra, or a Kennard-Stone fraction.
    interpolate : bool
        Resample `test` if it is on another grid.
    seed : int
        Fixes every fold and draw.
    jobs, scheduler
        Local workers (by default every core, if the work is long), or a Dask scheduler's address.
    progress : callable
        Called with the fits done and their total.
    """
    expect(Spectra, "read", spectra, *([] if test is None else [test]))
    recipe = Recipe(method, settings or {}, preprocess, seed, max_wavelengths, robust)
    workers = Workers(jobs, scheduler, progress)
    names = [target] if isinstance(target, str) else target
    if not names:
        raise InputError("Name at least one target.")
    divisions = [
        divide(
            spectra,
            name,
            preprocess=preprocess,
            ranges=ranges,
            group=group,
            split=split,
            test=test,
            holdout=holdout,
            interpolate=interpolate,
        )
        for name in dict.fromkeys(map(spectra.column_name, names))
    ]
    folds = [outer_folds(division.calibration, seed) for division in divisions]
    tasks: list[Task] = []
    for division, held_out in zip(divisions, folds, strict=True):
        tasks.append((fit_recipe, division.calibration, recipe))
        tasks += fold_tasks(recipe, division.calibration, held_out)
    fits = iter(workers.run(tasks))

    calibrations = []
    for division, held_out in zip(divisions, folds, strict=True):
        fit, *fold_fits = islice(fits, 1 + len(held_out))
        validation = nested(division.calibration, held_out, fold_fits)
        on_test = tested(fit, division.test) if division.test else None
        calibrations.append(
            Calibration(division.target, recipe, fit, validation, on_test, division.notes)
        )
    model = Model(signal=spectra.signal, targets=tuple(each.model() for each in calibrations))
    return Result(tuple(calibrations), model)
