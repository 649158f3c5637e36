"""The figures in which each dot is a spectrum."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wavesift.arrays import Index, Vector
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.model.domain import Distances
from wavesift.model.limits import Limits
from wavesift.report.chart import (
    GREY,
    INK,
    ORANGE,
    RED,
    Chart,
    Dots,
    Level,
    Line,
    Mark,
    Panel,
    Scale,
)

MANY = 300  # dots, which are then drawn smaller
ERROR = "Predicted \N{MINUS SIGN} reference"


def sample_dots(x: Vector, y: Vector, ids: Any, **style: Any) -> Dots:
    return Dots(x, y, names=ids, radius=3 if len(x) < MANY else 2.2, **style)


def rings(dots: Dots, rows: Index, label: str) -> list[Mark]:
    """Return rings for some of the dots, if there are any."""
    x, y, names = dots.x[rows], dots.y[rows], dots.names[rows]
    ringed = replace(dots, x=x, y=y, names=names, radius=dots.radius + 2, colour=RED, label=label)
    return [replace(ringed, ring=True)] if len(rows) else []


def against_reference(target: str, caption: str, marks: Sequence[Mark]) -> Chart:
    """Return predictions against reference values, on equal scales."""
    values = np.concatenate([side for mark in marks for side in mark.reach()])
    ends = np.array([np.nanmin(values), np.nanmax(values)])
    panel = Panel(Scale(f"Predicted {target}"), [Line(ends, ends, colour=INK, width=0.8), *marks])
    caption = f"{caption} Perfect predictions would lie on the diagonal."
    title = "Predicted against reference"
    return Chart("predicted", title, caption, Scale(f"Reference {target}"), [panel])


def against_predicted(target: str, caption: str, marks: Sequence[Mark]) -> Chart:
    """Return errors against predictions: against the reference they would slope by themselves."""
    panel = Panel(Scale(ERROR), [Level(y=0, colour=INK, dashed=False), *marks])
    caption = f"{caption} A curve suggests a non-linear relation; a funnel, an error that varies."
    return Chart("residuals", "Residuals", caption, Scale(f"Predicted {target}"), [panel])


def predictions(calibration: Calibration) -> Iterator[Chart]:
    nested, test = calibration.nested, calibration.test
    ids, label = nested.samples.ids, "Cross-validated" if test else ""
    dots = sample_dots(nested.samples.y, nested.predicted, ids, label=label)
    errors = sample_dots(nested.predicted, nested.errors, ids, label=label)
    fits, residuals = _with_suspects(calibration, dots), _with_suspects(calibration, errors)
    caption = "Each spectrum is predicted by a model chosen and fitted without it."
    if test:
        style = {"ids": test.samples.ids, "colour": ORANGE, "label": "Test set"}
        fits.insert(1, sample_dots(test.samples.y, test.predicted, **style))
        residuals.insert(1, sample_dots(test.predicted, test.errors, **style))
    yield against_reference(calibration.target, caption, fits)
    yield against_predicted(calibration.target, "The errors of those predictions.", residuals)


def influence(distances: Distances, limits: Limits, ids: Any, ringed: Index, label: str) -> Chart:
    floor = 1e-4  # of the limit; nearer spectra would only stretch the scale
    t2, q = np.maximum(distances.t2 / limits.t2, floor), np.maximum(distances.q / limits.q, floor)
    dots = sample_dots(t2, q, ids)
    marks = [Level(x=1, colour=INK, label="Limits"), Level(y=1, colour=INK), dots]
    marks += rings(dots, ringed, label)
    caption = (
        "Each spectrum's distances from calibration spectra other than itself. To the right of the "
        "limit it is an extreme of the known kind; above, it has features that they lack. New "
        "spectra beyond a limit are flagged."
    )
    if not (q > floor).any():
        caption += " With so few channels the components leave no residual, so Q is zero."
    panel = Panel(Scale("Q residual / its limit", log=True), marks)
    return Chart("influence", "Influence", caption, Scale("T² / its limit", log=True), [panel])


def domain(calibration: Calibration) -> Iterator[Chart]:
    """Yield the influence plot, the scores if there are two components, and their variance."""
    screening, ids = calibration.screening, calibration.samples.ids
    yield influence(screening.held_out, screening.limits, ids, _suspects(calibration), "Suspect")
    percent = 100 * screening.explained
    if len(percent) > 1:
        x, y = (Scale(f"PC {a + 1} ({percent[a]:.3g}%)") for a in range(2))
        dots = sample_dots(screening.scores[:, 0], screening.scores[:, 1], ids)
        caption = (
            "The first two principal components of the spectra. Clusters suggest batches, "
            "instruments or kinds of sample."
        )
        yield Chart("scores", "Scores", caption, x, [Panel(y, _with_suspects(calibration, dots))])
    counts, total = np.arange(1.0, len(percent) + 1), percent.cumsum()
    marks = [
        Line(counts, percent, colour=GREY, label="Each"),
        Dots(counts, percent, names=[f"{share:.3g}%" for share in percent], colour=GREY),
        Line(counts, total, label="Together"),
        Dots(counts, total, names=[f"{share:.4g}%" for share in total]),
    ]
    caption = (
        "The share of the spectra's variance in each principal component. These components serve "
        "the influence plot and the flags, and take no part in predicting."
    )
    panel = Panel(Scale("Variance explained (%)", include=(0, 100)), marks)
    x = Scale("Principal components", whole=True)
    yield Chart("variance", "Explained variance", caption, x, [panel])


def _with_suspects(calibration: Calibration, dots: Dots) -> list[Mark]:
    return [dots, *rings(dots, _suspects(calibration), "Suspect")]


def _suspects(calibration: Calibration) -> Index:
    return np.array([suspect.row for suspect in calibration.suspects], dtype=int)
