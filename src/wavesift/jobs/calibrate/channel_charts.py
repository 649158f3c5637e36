"""The figures about wavelengths: which were kept, and on what evidence."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wavesift.arrays import Matrix, Vector
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.methods.auto.ensemble import Ensemble
from wavesift.methods.selectors.selector import NoiseTest
from wavesift.methods.table import METHODS
from wavesift.preprocessing import chain
from wavesift.report.axis_marks import ROW_HEIGHT, along, axis_scale, hints, hints_caption, shade
from wavesift.report.chart import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    SKY,
    Chart,
    Dots,
    Level,
    Mark,
    Panel,
    Scale,
)  # fmt: skip

SHOWN_SPECTRA, SHOWN_SUSPECTS, SHOWN_VIEWS = 9, 3, 4
FEW_CHANNELS = 30  # so few would be hard to see as shades alone


def spectra(calibration: Calibration) -> Chart:
    samples, fit, axis = calibration.samples, calibration.fit, calibration.fit.axis
    ranks = np.linspace(0, len(samples) - 1, min(len(samples), SHOWN_SPECTRA)).round().astype(int)
    lowest, *between, highest = samples.y.argsort(kind="stable")[ranks]
    odd = [suspect.row for suspect in calibration.suspects if suspect.kind == "spectrum"]
    styles: dict[int, dict[str, Any]] = {row: {"colour": GREY, "width": 0.6} for row in between}
    styles[lowest] = {"colour": INK, "width": 1.2, "label": "Lowest reference"}
    styles[highest] = {"colour": BLUE, "width": 1.2, "label": "Highest reference"}
    for row in odd[:SHOWN_SUSPECTS]:
        styles.setdefault(row, {"colour": RED, "width": 1, "dashed": True, "label": "Suspect scan"})

    def lines(X: Matrix) -> list[Mark]:
        return _bands(calibration) + [
            along(axis, x, name=f"{samples.ids[row]}: {samples.y[row]:.4g}", **style)
            for x, (row, style) in zip(X, styles.items(), strict=True)
        ]

    raw = samples.X[list(styles)]
    panels = [Panel(Scale("As measured"), lines(raw) + _few(calibration, raw), 210)]
    # A budget's model reads only some channels, and `auto` has a chain for each view.
    if not (fit.budget or fit.ensemble) and (steps := fit.predictor.terms[0].steps):
        panels.append(Panel(Scale("Preprocessed"), lines(chain.apply(steps, raw, axis)), 150))
    caption = (
        f"Shown are {len(ranks)} of the {len(samples):,} spectra, evenly spaced in the order of "
        "their reference values."
    )
    if calibration.has_signal:  # chemistry would lend bands picked by chance a meaning
        panels, caption = [*hints(axis), *panels], f"{caption} {hints_caption(axis)}"
    title = "Spectra and chosen bands" if _bands(calibration) else "Spectra"
    return Chart("spectra", title, caption, axis_scale(axis), panels, wide=True)


def evidence(calibration: Calibration) -> Iterator[Chart]:
    """Yield what the method itself went by."""
    selection = calibration.fit.selection
    if ensemble := calibration.fit.ensemble:
        yield _learned_weights(calibration, ensemble)
    elif selection.noise:
        yield _reliability(calibration, selection.noise)
    else:
        method = calibration.recipe.method
        caption = f"How {method} rates each channel; higher is more useful."
        line, measure = along(calibration.fit.axis, selection.scores), METHODS[method].score
        yield _evidence(calibration, "Score of each channel", measure, caption, [line])
    if selection.input_weights is not None:
        yield _vip_weights(calibration, selection.input_weights)


def _reliability(calibration: Calibration, noise: NoiseTest) -> Chart:
    axis = calibration.fit.axis
    channels = np.linspace(0, len(axis) - 1, len(noise.reliability)).round().astype(int)
    marks = [
        Dots(axis[channels], noise.reliability, colour=GREY, radius=1.3, label="Noise variables"),
        along(axis, calibration.fit.selection.scores, width=1.2, label="Real channels"),
        Level(y=noise.cutoff, colour=RED, label=f"Cut-off, {noise.cutoff:.3g}"),
    ]
    caption = (
        "A channel passes if its coefficient is steadier, over random subsets of the samples, "
        "than the cut-off that artificial noise variables set. Those have no wavelength, and are "
        "only spread along the axis."
    )
    return _evidence(calibration, "Reliability against noise", "Reliability", caption, marks)


def _learned_weights(calibration: Calibration, ensemble: Ensemble) -> Chart:
    axis = calibration.fit.axis
    marks: list[Mark] = [
        along(axis, view.weights, colour=GREY, width=0.6, name=view.preprocess, label="One view")
        for view in ensemble.members[:SHOWN_VIEWS]
    ]
    marks += [
        along(axis, ensemble.weights, width=2, label="Blended"),
        Level(y=1, colour=RED, label="Average"),
    ]
    caption = (
        "The model drops no channel. It learns how much to weigh each, in each view of the "
        f"spectra; up to {SHOWN_VIEWS} leading views are drawn."
    )
    return _evidence(calibration, "Learned weights", "Weight", caption, marks)


def _evidence(
    calibration: Calibration, title: str, measure: str, caption: str, marks: Sequence[Mark]
) -> Chart:
    """Return the marks over the bands that matter, above how often the outer folds chose them."""
    axis = calibration.fit.axis
    panels = [Panel(Scale(measure), [*_bands(calibration), *marks], 190)]
    if calibration.fit.budget:
        caption += " Under a budget this is only a shortlist, and the kept channels may differ."
    if calibration.frequency.min() < 1:
        often = shade(axis, calibration.frequency, row=0)
        panels.append(Panel(Scale(rows=["Folds"]), [often], 1.5 * ROW_HEIGHT))
        caption += (
            f" The darker the strip, the more of the {len(calibration.nested.fits)} outer folds "
            "chose the channel."
        )
    return Chart("evidence", title, caption, axis_scale(axis), panels, wide=True)


def _vip_weights(calibration: Calibration, before: Vector) -> Chart:
    axis, selection = calibration.fit.axis, calibration.fit.selection
    marks = [*_bands(calibration), along(axis, before, colour=ORANGE, label="Before selection")]
    caption = "The total OPLS-VIP, by which each channel is scaled before it is tested."
    if not calibration.fit.budget:
        final = np.where(selection.support, selection.weights, np.nan)
        marks.append(along(axis, final, width=2, label="In the final model"))
        caption += " For the final model it is worked out again, on the kept channels alone."
    panel = Panel(Scale("Weight", include=[0]), marks, 150)
    return Chart("weights", "VIP weights", caption, axis_scale(axis), [panel], wide=True)


def _bands(calibration: Calibration) -> list[Mark]:
    fit = calibration.fit
    label = "Weighted above average" if fit.ensemble else "Kept"
    important = fit.selection.important
    return [] if important.all() else [shade(fit.axis, important, colour=SKY, label=label)]


def _few(calibration: Calibration, X: Matrix) -> list[Mark]:
    axis, support = calibration.fit.axis, calibration.fit.selection.support
    if support.all() or support.sum() > FEW_CHANNELS:
        return []
    places, heights = calibration.selected, np.median(X[:, support], axis=0)
    names = [axis.label(place, place) for place in places]
    return [Dots(places, heights, names=names, colour=ORANGE, radius=4, label="Kept channel")]
