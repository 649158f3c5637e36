"""The page of `inspect`: the spectra, their components, and what looks wrong."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wavesift.arrays import Matrix, Vector
from wavesift.charts.chart import BLUE, INK, ORANGE, RED, Chart, Level, Line, Mark, Panel, Scale
from wavesift.jobs.inspect.survey import Survey
from wavesift.report.colours import coloured
from wavesift.report.layout import digest, file_checksums, fill
from wavesift.report.sample_charts import rings, sample_dots
from wavesift.spectra.marks import along, axis_scale, evenly, shade

SHOWN_SPECTRA, SHOWN_ODD, SHOWN_COLUMNS, MOST_ROWS = 40, 5, 6, 50


def render(survey: Survey) -> str:
    misfit = survey.oddness.misfit if survey.oddness else np.empty(0)
    odd = [
        {"Odd scan": survey.data.ids[row], "Misfit, over the usual": f"{misfit[row]:.0f}"}
        for row in survey.odd[:MOST_ROWS]
    ]
    return fill(
        "survey.html",
        survey=survey,
        charts=charts(survey),
        odd=odd,
        files=file_checksums(survey.spectra.sources),
        values=[_spread(name, values) for name, values in _lab_values(survey).items()],
        checksums={"this page": digest([survey.data.axis.values, survey.data.X])},
    )


def charts(survey: Survey) -> list[Chart]:
    values = list(_lab_values(survey).items())[:SHOWN_COLUMNS]
    return [
        _spectra(survey),
        _noise(survey),
        *_scans(survey),
        *(_histogram(number, *column) for number, column in enumerate(values, 1)),
    ]


def _spectra(survey: Survey) -> Chart:
    data, colouring = survey.data, survey.colouring
    order = data.ordered()
    if colouring:  # so that every colour is among them
        order = order[colouring.classes[order].argsort(kind="stable")]
    rows = order[evenly(len(data), SHOWN_SPECTRA)]

    def lines(X: Matrix) -> list[Mark]:
        styles = [colouring.style(row) if colouring else {"colour": BLUE} for row in rows]
        odd = {"colour": RED, "label": "Odd", "dashed": True, "width": 1.4}
        shown = [*zip(rows, styles, strict=True), *((row, odd) for row in survey.odd[:SHOWN_ODD])]
        return [
            along(data.axis, X[row], name=data.ids[row], **{"width": 0.6} | style)
            for row, style in shown
        ]

    panels = [Panel(Scale("As measured"), lines(data.X), 230)]
    if survey.domain.steps:
        panels.append(Panel(Scale("Preprocessed"), lines(survey.Z), 190))
    caption = f"Shown are {len(rows)} of the {len(data):,} spectra, and the oddest ones if any."
    return Chart("spectra", "Spectra", caption, axis_scale(data.axis), panels, wide=True)


def _noise(survey: Survey) -> Chart:
    axis, poor = survey.axis, np.any(list(survey.poor.values()), axis=0)
    marks: list[Mark] = [shade(axis, poor, colour=ORANGE, label="Better left out")] * bool(
        poor.any()
    )
    marks.append(along(axis, survey.noise, colour=INK, width=1.2))
    caption = "How much the spectra jitter from one channel to the next, in their own unit."
    panel = Panel(Scale("Noise", log=bool(survey.noise.any())), marks, 140)
    return Chart("noise", "Noise", caption, axis_scale(axis), [panel], wide=True)


def _scans(survey: Survey) -> Iterator[Chart]:
    domain, ids = survey.domain, survey.data.ids
    scores = domain.scores(survey.Z)
    percent = 100 * scores.var(axis=0) / (survey.Z.var(axis=0).sum() or 1.0)

    def marks(x: Vector, y: Vector, ringed: np.ndarray, label: str) -> list[Mark]:
        dots = sample_dots(x, y, ids)
        return [*coloured(dots, survey.colouring), *rings(dots, ringed, label)]

    for name, first in ("scores", 0), ("later_scores", 2):
        if len(percent) > first + 1:
            x, y = (Scale(f"PC {a + 1} ({percent[a]:.3g}%)") for a in (first, first + 1))
            panel = Panel(y, marks(scores[:, first], scores[:, first + 1], survey.odd, "Odd"))
            caption = (
                "Each dot is a scan. Clusters suggest batches, instruments or kinds of sample."
            )
            yield Chart(name, f"Components {first + 1} and {first + 2}", caption, x, [panel])
    row, order = np.arange(1.0, len(ids) + 1), Scale("Scan, in the order of the table", whole=True)
    if survey.oddness:
        dots = [Level(y=1, colour=INK), *marks(row, survey.oddness.misfit, survey.odd, "Odd")]
        caption = (
            "How much of each scan the other samples' spectra cannot reproduce. The line is the "
            "usual misfit, not a limit: only ringed scans are odd."
        )
        panel = Panel(Scale("Misfit, over the usual", log=True), dots)
        yield Chart("misfit", "Odd scans", caption, order, [panel])
    if not np.isnan(survey.straying).all():
        dots = marks(row, 100 * survey.straying, survey.strays, "Far from its replicates")
        caption = "How far each scan is from its sample's others. Unrelated scans have 100%."
        panel = Panel(Scale("Distance (% of the spread)", include=[0]), dots)
        yield Chart("replicates", "Agreement of replicates", caption, order, [panel])


def _lab_values(survey: Survey) -> dict[str, Vector]:
    """Return one value a sample, of each column of numbers that is no label or counter."""
    numbers = survey.spectra.table.select_dtypes("number").groupby(survey.data.samples).mean()
    columns = {name: column[np.isfinite(column)].to_numpy() for name, column in numbers.items()}
    return {
        name: values
        for name, values in columns.items()
        if (values % 1).any() or 10 < len(np.unique(values)) < max(len(values), np.ptp(values))
    }


def _spread(name: str, values: Vector) -> dict[str, str]:
    figures = pd.Series(values).agg(["min", "median", "max", "mean", "std"])
    texts = (f"{value:.4g}" for value in figures)
    headings = "Lowest", "Median", "Highest", "Mean", "SD"
    return {"Lab value": name, "Samples": str(len(values))} | dict(
        zip(headings, texts, strict=True)
    )


def _histogram(number: int, name: str, values: Vector) -> Chart:
    # Rounded values would heap up in the bins that happen to hold one more of their steps.
    span, n_bins = np.ptp(values) or 1.0, min(max(round(len(values) ** 0.5), 5), 30)
    step = max(np.diff(np.unique(values)).min(initial=span), 1e-6 * span)
    width = step * np.ceil(span / n_bins / step)
    edges = values.min() - step / 2 + width * np.arange((np.ptp(values) + step / 2) // width + 2)
    counts = np.histogram(values, edges)[0]
    outline = Line(edges.repeat(2), np.r_[0, counts.repeat(2), 0].astype(float))
    panel = Panel(Scale("Samples", whole=True, include=[0]), [outline], 150)
    caption = "A calibration holds only where there are samples."
    return Chart(f"values_{number}", f"Spread of {name}", caption, Scale(name), [panel])
