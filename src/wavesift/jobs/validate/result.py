"""What `validate` returns."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from wavesift.charts.chart import Chart
from wavesift.errors import unknown
from wavesift.jobs.findings import Findings
from wavesift.jobs.validate.check import Check
from wavesift.jobs.validate.correction import corrected
from wavesift.jobs.validate.page import charts, render
from wavesift.jobs.validate.summary import summarise, verdict_in_words
from wavesift.model.model import Model


@dataclass(frozen=True, repr=False)
class Validation(Findings):
    """One check a target; `validation["oil"]` gives one of them."""

    checks: tuple[Check, ...]
    model: Model
    command: str | None = None  # or the Python call, that made it

    def __getitem__(self, target: str) -> Check:
        for check in self.checks:
            if check.model is self.model[target]:
                return check
        raise unknown("checked target", target, (check.target for check in self.checks))

    @property
    def passed(self) -> bool:
        return all(check.outcome != "failed" for check in self.checks)

    def summary(self) -> str:
        """Return the findings in words."""
        return "\n\n".join(map(summarise, self.checks))

    def records(self) -> list[dict[str, Any]]:
        """Return what `validate --json` prints."""
        return [check.record() | {"verdict": verdict_in_words(check)} for check in self.checks]

    def corrected(self, kind: str) -> Model:
        """Return the model with the "bias", or the "slope" and bias, of these samples removed."""
        new = {check.target: corrected(check.judged, kind) for check in self.checks}
        return replace(self.model, targets=tuple(new.get(t.name, t) for t in self.model.targets))

    def _charts(self, target: str | None) -> list[Chart]:
        return charts(self[target] if target else self.checks[0])

    def page(self) -> str:
        """Return the findings as one HTML page."""
        return render(self.checks, self.model, self.command)
