"""One target's final fit, with the evidence of how good it is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wavesift.arrays import Vector
from wavesift.assessment.nested import HeldOut, Nested, rms
from wavesift.assessment.screening import Screening, screen
from wavesift.assessment.verdict import Verdict, chance_q2, has_signal, judge
from wavesift.dataset.dataset import Samples
from wavesift.methods.recipe import Fit, Recipe
from wavesift.methods.suspects import Suspect, find_suspects
from wavesift.model.target import TargetModel


@dataclass(frozen=True)
class Calibration:
    target: str
    recipe: Recipe
    fit: Fit  # on all the calibration samples
    nested: Nested
    test: HeldOut | None
    notes: tuple[str, ...]

    @property
    def samples(self) -> Samples:
        return self.nested.samples

    @property
    def verdict(self) -> Verdict:
        return judge(self.nested)

    @property
    def has_signal(self) -> bool:
        """False also where the verdict is "hurt" because only the full spectrum has one."""
        return has_signal(self.nested)

    @property
    def selected(self) -> Vector:
        """The axis values of the kept channels."""
        return self.fit.axis[self.fit.selection.support]

    @property
    def bands(self) -> list[str]:
        """The channels that matter as runs, such as "1702-1738 nm"."""
        axis = self.fit.axis
        return [axis.label(*band) for band in axis.bands(self.fit.selection.important)]

    @property
    def frequency(self) -> Vector:
        """The share of the outer folds in which each channel mattered."""
        return np.mean([fit.selection.important for fit in self.nested.fits], axis=0)

    @property
    def rmse_by_budget(self) -> dict[int, float]:
        """The nested error of models within 1, 2, ... channels; empty if there is no budget."""
        if self.fit.budget is None:
            return {}
        X, y = self.samples.X, self.samples.y
        folds = zip(self.nested.folds, self.nested.fits, strict=True)
        errors = np.hstack([f.budget.predict(X[rows]) - y[rows] for rows, f in folds if f.budget])
        return dict(zip(self.fit.budget.sizes, map(rms, errors), strict=True))

    @cached_property
    def suspects(self) -> tuple[Suspect, ...]:
        """Likely mistyped references and bad scans, whether or not the fit set them aside."""
        recipe = self.recipe
        return self.fit.suspects if recipe.is_robust else find_suspects(self.samples, recipe.seed)

    @property
    def rmse_without_suspects(self) -> float:
        """The nested error over the other samples. It flatters, since errors chose the suspects."""
        return rms(np.delete(self.nested.errors, [suspect.row for suspect in self.suspects]))

    @property
    def suspects_hide_signal(self) -> bool:
        """Whether only the suspects' own errors, such as a -9999's, make the model look useless."""
        if self.has_signal or not self.suspects:
            return False
        others = np.delete(self.samples.y, [suspect.row for suspect in self.suspects])
        unexplained = 1 - chance_q2(self.samples.n_groups)
        return bool(self.rmse_without_suspects**2 < unexplained * others.var())

    def sets_aside(self, suspect: Suspect) -> bool:
        """Return whether the final model was fitted without this suspect."""
        return self.recipe.is_robust and suspect.harmful

    @cached_property
    def screening(self) -> Screening:
        """The limits for new spectra, and the held-out distances behind them."""
        set_aside = [suspect.row for suspect in self.fit.suspects if self.sets_aside(suspect)]
        return screen(self.fit.predictor, self.nested, set_aside)

    def model(self) -> TargetModel:
        return TargetModel(
            name=self.target,
            method=self.recipe.method,
            preprocess=self.fit.preprocess,
            n_samples=len(self.samples),
            n_components=self.fit.n_components,
            selected=self.selected,
            rmsecv=self.nested.rmse,
            n_independent=self.samples.n_groups,
            limits=self.screening.limits,
            predictor=self.fit.predictor,
            domain=self.screening.domain,
        )

    def record(self) -> dict[str, Any]:
        """Return the findings as plain data."""
        record = {
            "target": self.target,
            "method": self.recipe.method,
            "preprocess": self.fit.preprocess,
            "n_samples": len(self.samples),
            "n_channels": len(self.fit.axis),
            "selected": self.selected.tolist(),
            "bands": self.bands,
            "n_components": self.fit.n_components,
            "rmsecv": self.nested.rmse,
            "rmsecv_full": self.nested.rmse_baseline,
            "q2": self.nested.q2,
            "verdict": self.verdict,
            "has_signal": self.has_signal,
            "fallback": self.fit.selection.fallback,
            "notes": list(self.notes),
            "robust": self.recipe.is_robust,
            "suspects": [
                {
                    "id": suspect.id,
                    "kind": suspect.kind,
                    "reason": suspect.reason,
                    "reference": suspect.reference,
                    "expected": suspect.expected,
                    "set_aside": self.sets_aside(suspect),
                }
                for suspect in self.suspects
            ],
            "rmsecv_without_suspects": self.rmse_without_suspects,
        }
        if ensemble := self.fit.ensemble:
            record["views"] = {member.preprocess: member.share for member in ensemble.members}
            record["nonlinear_needed"] = ensemble.needs_nonlinear
        if self.fit.budget:
            record["rmsecv_by_budget"] = [
                {"max_wavelengths": size, "rmsecv": rmse}
                for size, rmse in self.rmse_by_budget.items()
            ]
        if self.test:
            record["n_test"] = len(self.test.samples)
            record["rmsep"] = self.test.rmse
            record["rmsep_full"] = self.test.rmse_baseline
        return record

    def wavelengths(self) -> pd.DataFrame:
        """Return one row a channel."""
        selection = self.fit.selection
        return pd.DataFrame(
            {
                "target": self.target,
                "wavelength": self.fit.axis.values,
                "selected": selection.support.astype(int),
                "frequency": self.frequency,
                "score": selection.scores,
                "weight": selection.weights,
            }
        )
