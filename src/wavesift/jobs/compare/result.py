"""What `compare` returns."""

from pathlib import Path

from msgspec import json

from wavesift.charts.chart import Chart
from wavesift.io.csv_writer import write_csv
from wavesift.io.output import all_or_none
from wavesift.jobs.compare.page import charts, render
from wavesift.jobs.compare.standings import Standings
from wavesift.jobs.findings import Findings

FILES = "comparison.json", "wavelengths.csv", "comparison.html"


class Comparison(Standings, Findings):
    """The standings, with their page and files."""

    def _charts(self, target: str | None) -> list[Chart]:
        return charts(self)

    def page(self) -> str:
        """Return the findings as one HTML page."""
        return render(self)

    def save(self, folder: str | Path, force: bool = False) -> None:
        """Write comparison.json, wavelengths.csv and comparison.html: all of them, or none."""
        with all_or_none(folder, FILES, force) as (records, table, page):
            records.write_bytes(json.format(json.encode(self.records())) + b"\n")
            with table.open("w", encoding="utf-8", newline="") as file:
                write_csv(self.wavelengths(), file)
            page.write_text(self.page(), encoding="utf-8")
