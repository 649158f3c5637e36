"""Charts as Matplotlib figures, with every point, for use from Python."""

from collections.abc import Iterable
from io import BytesIO

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from wavesift.charts.chart import Chart, Dots, Level, Line, Mark, Shade
from wavesift.charts.ruler import Ruler, rulers, tags

PIXELS_AN_INCH = 96
POINTS_A_PIXEL = 0.75
STYLE = {"text.parse_math": False, "text.usetex": False, "font.size": 9}  # "$x$" stays text


class ShownFigure(Figure):
    """A notebook shows it without pyplot, which would keep every figure alive."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png")
        return file.getvalue()


def figures(charts: Iterable[Chart]) -> dict[str, Figure]:
    """Return each chart's figure under its name."""
    with rc_context(STYLE):  # type: ignore[arg-type]
        return {chart.name: _figure(chart) for chart in charts}


def _figure(chart: Chart) -> Figure:
    heights = [panel.height for panel in chart.panels]
    size = 8.5 if chart.wide else 4.8, sum(heights) / PIXELS_AN_INCH + 1.3
    figure = ShownFigure(size, layout="constrained")
    column = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    x, ys = rulers(chart)
    legend: dict[str, Artist] = {}
    for axes, panel, y in zip(column, chart.panels, ys, strict=True):
        legend |= {mark.label: _draw(axes, mark, y) for mark in panel.marks}
        for tag in tags(panel, x, y):
            offset, side = ((-6, -3), "right") if tag.left else ((6, -3), "left")
            axes.annotate(tag.text, (tag.x, tag.y), offset, textcoords="offset points", ha=side)
        axes.set(xscale="log" if x.log else "linear", yscale="log" if y.log else "linear")
        axes.set_xticks(list(x.ticks), list(x.ticks.values()))
        axes.set_yticks(list(y.ticks), list(y.ticks.values()))
        axes.set(xlim=(x.start, x.end), ylim=(y.start, y.end), ylabel=panel.y.label)
        axes.minorticks_off()
    column[0].set_title(chart.title, loc="left")
    column[-1].set_xlabel(chart.x.label)
    if labels := [mark.label for mark in chart.legend]:
        handles, columns = [legend[label] for label in labels], 4 if chart.wide else 2
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def _draw(axes: Axes, mark: Mark, y: Ruler) -> Artist:
    """Draw the mark, and return what stands for it in the legend."""
    match mark:
        case Dots():
            fill, edge = ("none", mark.colour) if mark.ring else (mark.colour, "none")
            area = (2 * mark.radius * POINTS_A_PIXEL) ** 2
            return axes.scatter(
                mark.x, mark.y, area, facecolors=fill, edgecolors=edge, alpha=0.75, zorder=3
            )
        case Line():
            style, width = "--" if mark.dashed else "-", mark.width * POINTS_A_PIXEL
            return axes.plot(mark.x, mark.y, style, color=mark.colour, linewidth=width)[0]
        case Level():
            place, across = (mark.x, axes.axvline) if mark.y is None else (mark.y, axes.axhline)
            style = "--" if mark.dashed else "-"
            return across(place or 0, color=mark.colour, ls=style, linewidth=POINTS_A_PIXEL)
        case Shade():
            colours = to_rgba_array([mark.colour] * len(mark.shares), mark.shares * mark.opacity)
            low, high = (y.start, y.end) if mark.row is None else (mark.row - 0.4, mark.row + 0.4)
            stretches = np.c_[mark.starts, mark.stops - mark.starts].tolist()
            axes.broken_barh(stretches, (low, high - low), facecolors=colours, antialiased=False)
            return Patch(color=mark.colour, alpha=mark.opacity, linewidth=0)
    raise TypeError(mark)
