"""A model within a budget, and how it tells of itself."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from zlib import crc32

import numpy as np

from wavesift.arrays import Matrix
from wavesift.dataset.partitions import standard_order
from wavesift.errors import counted
from wavesift.methods.budget.budget import Budget
from wavesift.methods.fit import Fit, Grounds
from wavesift.preprocessing.chain import describe, spell

NOTABLE_TAIL = 0.005


@dataclass(frozen=True, kw_only=True)
class BudgetFit(Fit):
    """With a sensor, `weights` marks the channels nearest to the centres of its bands."""

    teacher: Fit
    skipped: tuple[str, ...]  # the user's steps that it does without
    shared: bool  # other targets read the same channels
    budget: Budget

    @property
    def is_short(self) -> bool:
        """Whether the spacing or the filters on offer left room for fewer than were allowed."""
        most = self.budget.max_wavelengths
        return most != "auto" and len(self.selected) < most

    @property
    def noise(self) -> float:
        return self.budget.noise or 0.0

    def as_built(self, readings: Matrix) -> Matrix:
        """The noise follows from the readings, so each fold has its own, in any order of rows."""
        if not self.noise:
            return readings
        order = standard_order(readings)
        rng = np.random.default_rng(crc32(readings[order].astype(np.float32).tobytes()))
        return readings + rng.normal(0, self.noise, readings.shape)[order.argsort()]

    def facts(self) -> dict[str, str]:
        views = " and ".join(spell(term.steps) for term in self.predictor.terms)
        kept = counted(len(self.selected), "band" if self.sensor else "channel")
        if self.sensor:
            kept += f", {self.axis.label(min(self.sensor.widths), max(self.sensor.widths))} wide"
        if self.noise:
            kept += f", read with noise {self.noise:g}"
        if self.shared:
            kept += "; the same for every target"
        form = "non-linear" if self.predictor.radial else "linear"
        return {"Preprocessing": f"{views}, of what is kept", "Kept": kept, "Model": form}

    def notes(self) -> Iterator[str]:
        yield from super().notes()
        for name in self.skipped:
            yield f"{name} reads neighbours that the budget leaves out, so the model skips it."
        if self.is_short:
            yield (
                f"There is room for only {len(self.selected)}. For more, lower --spacing, or widen "
                "--range or the choice of --filters."
            )
        if not self.sensor:
            yield (
                "The error holds only at this instrument's resolution. For filters or LEDs, give "
                "their --bandwidth and --noise."
            )
            return
        if not self.noise:
            yield "The error holds only for a sensor that adds no noise. Give its --noise."
        if not self.budget.signal:
            yield (
                "The files do not say what the values are, so each band averages them as they are. "
                "A real filter averages the light: if they are absorbances, give "
                "--signal absorbance."
            )
        for centre, share in zip(self.selected, self.sensor.unmeasured, strict=True):
            if share > NOTABLE_TAIL:
                yield (
                    f"{share:.0%} of the band at {centre:g} lies outside the spectra, so the built "
                    "sensor will read differently. Transfer the model to it before use."
                )

    def record(self) -> dict[str, Any]:
        return {"bandwidths": self.sensor.widths.tolist()} if self.sensor else {}

    def table(self) -> list[dict[str, str]]:
        views = [describe(term.steps) for term in self.predictor.terms]
        return [{"Preprocessing of what is kept": view} for view in views if len(views) > 1]

    def grounds(self) -> Iterator[Grounds]:
        remark = "This is the method's work on the full spectra, before the budget."
        for each in self.teacher.grounds():
            yield replace(each, caption=f"{each.caption} {remark}")
