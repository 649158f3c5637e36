"""What the results of all jobs can do: draw themselves, and show themselves in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

from wavesift.charts.chart import Chart
from wavesift.errors import unknown
from wavesift.io.output import atomic, refuse_overwrite


class Findings(ABC):
    @abstractmethod
    def summary(self) -> str:
        """Return the findings in words."""

    @abstractmethod
    def page(self) -> str:
        """Return the findings as one HTML page."""

    @abstractmethod
    def _charts(self, target: str | None) -> Iterable[Chart]: ...

    def figures(self, target: str | None = None) -> dict[str, Any]:
        """Return the page's Matplotlib figures by name; by default, for the first target."""
        from wavesift.charts.plotting import figures

        return figures(self._charts(target))

    def plot(self, name: str | None = None, target: str | None = None) -> Any:
        """Return one of `figures`: by default predicted against reference, or else the first."""
        from wavesift.charts.plotting import figures

        charts = {chart.name: chart for chart in self._charts(target)}
        name = name or ("predicted" if "predicted" in charts else next(iter(charts)))
        if name not in charts:
            raise unknown("figure", name, charts)
        return figures([charts[name]])[name]

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write the page."""
        refuse_overwrite(Path(path), force=force)
        with atomic(path) as scratch:
            scratch.write_text(self.page(), encoding="utf-8")

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        """The summary is for viewers that drop frames. The classes keep $x$ from being typeset."""
        frame = 'sandbox="allow-scripts" style="width: 100%; height: 700px; border: 0"'
        return (
            f'<pre class="tex2jax_ignore mathjax_ignore">{escape(self.summary())}</pre>'
            f'<iframe title="Report" {frame} srcdoc="{escape(self.page())}"></iframe>'
        )
