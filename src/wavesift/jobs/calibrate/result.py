"""What `calibrate` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from wavesift.io.csv_writer import write_csv
from wavesift.io.output import all_or_none
from wavesift.jobs.calibrate.calibration import Calibration
from wavesift.jobs.calibrate.page import charts, render, render_summary
from wavesift.jobs.calibrate.summary import summarise
from wavesift.model.model import Model

FILES = "model.json", "wavelengths.csv", "report.html"


@dataclass(frozen=True, repr=False)
class Result:
    """One calibration a target; `result["oil"]` gives one of them."""

    calibrations: tuple[Calibration, ...]
    model: Model
    command: str | None = None  # or the Python call, that made it

    def __getitem__(self, target: str) -> Calibration:
        by_name = {each.target: each for each in self.calibrations}
        return by_name[self.model[target].name]

    def summary(self) -> str:
        """Return the findings in words."""
        return "\n\n".join(map(summarise, self.calibrations))

    __repr__ = summary

    def records(self) -> list[dict[str, Any]]:
        """Return what `calibrate --json` prints."""
        return [calibration.record() for calibration in self.calibrations]

    def wavelengths(self) -> pd.DataFrame:
        """Return the table of wavelengths.csv: one row for each target and channel."""
        return pd.concat([each.wavelengths() for each in self.calibrations], ignore_index=True)

    def figures(self, target: str | None = None) -> dict[str, Any]:
        """Return the report's Matplotlib figures by name; by default, for the first target."""
        from wavesift.report.plotting import figures

        return figures(charts(self[target] if target else self.calibrations[0]))

    def _repr_html_(self) -> str:
        return render_summary(self.calibrations)

    def page(self) -> str:
        """Return the findings as one HTML page."""
        return render(self.calibrations, self.command)

    def save(self, folder: str | Path, force: bool = False) -> None:
        """Write model.json, wavelengths.csv and report.html: all of them, or none."""
        with all_or_none(folder, FILES, force) as (model, table, report):
            self.model.save(model)
            with table.open("w", encoding="utf-8", newline="") as file:
                write_csv(self.wavelengths(), file)
            report.write_text(self.page(), encoding="utf-8")
