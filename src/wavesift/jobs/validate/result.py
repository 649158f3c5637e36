"""What `validate` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from wavesift.errors import unknown
from wavesift.io.output import atomic, refuse_overwrite
from wavesift.jobs.validate.check import Check
from wavesift.jobs.validate.correction import corrected
from wavesift.jobs.validate.page import charts, render
from wavesift.jobs.validate.summary import summarise, verdict_in_words
from wavesift.model.model import Model


@dataclass(frozen=True, repr=False)
class Validation:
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

    __repr__ = summary

    def records(self) -> list[dict[str, Any]]:
        """Return what `validate --json` prints."""
        return [check.record() | {"verdict": verdict_in_words(check)} for check in self.checks]

    def corrected(self, kind: str) -> Model:
        """Return the model with the "bias", or the "slope" and bias, of these samples removed."""
        new = {check.target: corrected(check.judged, kind) for check in self.checks}
        return replace(self.model, targets=tuple(new.get(t.name, t) for t in self.model.targets))

    def figures(self, target: str | None = None) -> dict[str, Any]:
        """Return the page's Matplotlib figures by name; by default, for the first target."""
        from wavesift.report.plotting import figures

        return figures(charts(self[target] if target else self.checks[0]))

    def page(self) -> str:
        """Return the findings as one HTML page."""
        return render(self.checks, self.model, self.command)

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write the findings as one HTML page."""
        refuse_overwrite(Path(path), force=force)
        with atomic(path) as scratch:
            scratch.write_text(self.page(), encoding="utf-8")
