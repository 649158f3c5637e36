"""The figures about the size of the model: error by component count and by channel count."""

from collections.abc import Iterator

import numpy as np

from wavesift.charts.chart import GREY, INK, RED, Chart, Dots, Level, Line, Mark, Panel, Scale
from wavesift.jobs.calibrate.calibration import Calibration

WIDE_RANGE = 8  # errors that span this factor need a logarithmic scale


def by_size(calibration: Calibration) -> Iterator[Chart]:
    if calibration.fit.smaller:
        yield _by_budget(calibration)
    if calibration.fit.n_components:
        yield _by_components(calibration, calibration.fit.n_components)


def _by_components(calibration: Calibration, chosen: int) -> Chart:
    fit, baseline = calibration.fit, calibration.fitted.inner_rmse_baseline
    marks: list[Mark] = [Level(y=calibration.nested.rmse, colour=RED, label="Nested RMSECV")]
    if not np.array_equal(fit.inner_rmse, baseline):
        counts = np.arange(1.0, len(baseline) + 1)
        label = "Full spectrum (inner)"
        marks.append(Line(counts, baseline, colour=GREY, label=label))
    if not calibration.has_signal:
        guess = calibration.division.response.loss_of_guessing**0.5
        marks.append(Level(y=guess, colour=INK, dashed=False, label="Guessing the mean"))
    marks += _curve(dict(enumerate(fit.inner_rmse, 1)), chosen, "This model (inner)")
    caption = (
        "Inner errors are optimistic, since the model was chosen on those same folds. They explain "
        "the choice; the error to quote is the nested one."
    )
    x, panel = Scale("PLS components", whole=True), _errors(calibration, marks)
    return Chart("components", "Error by component count", caption, x, [panel])


def _by_budget(calibration: Calibration) -> Chart:
    errors = calibration.rmse_by_budget
    in_use = min(size for size in errors if size >= len(calibration.selected))
    full = Level(y=calibration.nested.rmse_baseline, colour=GREY, label="Full spectrum")
    panel = _errors(calibration, [full, *_curve(errors, in_use, "Nested RMSECV")])
    caption = (
        "The nested error of a model that may read at most K raw channels. Where the curve levels "
        "off, more filters or LEDs buy little."
    )
    x = Scale("Wavelengths allowed, K", whole=True)
    return Chart("budget", "Error against K", caption, x, [panel])


def _curve(errors: dict[int, float], chosen: int, label: str) -> list[Mark]:
    x, y = np.array(list(errors.items())).T
    names = [f"{size}: {rmse:.4g}" for size, rmse in errors.items()]
    return [
        Line(x, y, label=label),
        Dots(x, y, names=names, radius=2.5),
        Dots(x[x == chosen], y[x == chosen], colour=INK, radius=6, ring=True, label="In use"),
    ]


def _errors(calibration: Calibration, marks: list[Mark]) -> Panel:
    errors = np.concatenate([mark.reach()[1] for mark in marks])
    log = bool(errors.max() > WIDE_RANGE * errors.min() > 0)
    label = f"RMSE of {calibration.target}"
    return Panel(Scale(label, log=log, include=[] if log else [0]), marks)
