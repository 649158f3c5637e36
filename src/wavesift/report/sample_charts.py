"""The figures in which each dot is a spectrum."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wavesift.arrays import Index, Vector
from wavesift.charts.chart import (
    INK,
    RED,
    Chart,
    Dots,
    Level,
    Line,
    Mark,
    Panel,
    Scale,
)
from wavesift.model.domain import Distances
from wavesift.model.limits import Limits
from wavesift.report.colours import Colouring, coloured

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


def influence(
    distances: Distances,
    limits: Limits,
    ids: Any,
    ringed: Index,
    label: str,
    colouring: Colouring | None = None,
) -> Chart:
    floor = 1e-4  # of the limit; nearer spectra would only stretch the scale
    t2, q = np.maximum(distances.t2 / limits.t2, floor), np.maximum(distances.q / limits.q, floor)
    dots = sample_dots(t2, q, ids)
    marks = [
        Level(x=1, colour=INK, label="Limits"),
        Level(y=1, colour=INK),
        *coloured(dots, colouring),
    ]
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
