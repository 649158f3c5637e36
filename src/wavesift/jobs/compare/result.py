"""What `compare` returns."""

from pathlib import Path
from typing import Any

from msgspec import json

from wavesift.io.csv_writer import write_csv
from wavesift.io.output import all_or_none
from wavesift.jobs.compare.page import charts, render
from wavesift.jobs.compare.standings import Standings

FILES = "comparison.json", "wavelengths.csv", "comparison.html"


class Comparison(Standings):
    """The standings, with their page and files."""

    def figures(self) -> dict[str, Any]:
        """Return the page's Matplotlib figures by name."""
        from wavesift.report.plotting import figures

        return figures(charts(self))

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
