"""One target's final fit, with the evidence of how good it is."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wavesift.arrays import Mask, Matrix, Vector
from wavesift.assessment.batch_errors import BatchError, batch_bias, batch_errors
from wavesift.assessment.causes import HiddenBatch, hidden_batches, quick_trial
from wavesift.assessment.division import Division
from wavesift.assessment.nested import HeldOut, Nested
from wavesift.assessment.screening import Screening, screen
from wavesift.assessment.splitters import by_sample, outer_folds
from wavesift.assessment.verdict import CLEARLY_LARGER, Verdict, has_signal, judge
from wavesift.dataset.dataset import Dataset
from wavesift.jobs.calibrate.bands import Band, main_bands
from wavesift.methods.fit import Fit
from wavesift.methods.recipe import Fitted, Recipe
from wavesift.methods.suspects import Suspect, find_suspects
from wavesift.model.target import TargetModel
from wavesift.phrasing import phrased
from wavesift.preprocessing import chain
from wavesift.report.colours import Colouring

DOMINATED = 1.5  # times the error; mistakes that add less are as the long tail of any lab's errors
USES = {"measuring": 3.0, "screening": 2.0, "sorting": 1.4, "none": 0.0}


@dataclass(frozen=True)
class Calibration:
    division: Division
    recipe: Recipe
    fitted: Fitted  # on all the calibration scans
    nested: Nested  # leaving out whole batches, if there are any
    within: Nested  # leaving out samples; without batches, that is `nested`
    colouring: Colouring | None = None

    @property
    def target(self) -> str:
        return self.division.response.name

    @property
    def data(self) -> Dataset:
        return self.division.data

    @property
    def fit(self) -> Fit:
        return self.fitted.fit

    @cached_property
    def test(self) -> HeldOut | None:
        if self.division.test is None:
            return None
        data, response = self.division.test
        return HeldOut(data, response, *self.fitted.predict(data.X))

    @cached_property
    def sound(self) -> Mask:
        """The scans but for mistakes so gross that the error would tell of them, not the model."""
        rest = self._without([suspect for suspect in self.suspects if suspect.certain])
        dominated = self.within.rmse > DOMINATED * self.within.among(rest).rmse
        return rest | (not (dominated and (rest & self.nested.folds.tested).sum() > 2))

    @cached_property
    def judged(self) -> HeldOut:
        """The held-out predictions behind the verdict and the saved model's promises."""
        return self.nested.among(self.sound)

    @property
    def verdict(self) -> Verdict:
        return judge(self.judged, None if self.nested.folds.tested.all() else self.has_signal)

    @cached_property
    def has_signal(self) -> bool:
        """False also where the verdict is "hurt" because only the full spectrum has one."""
        if self.nested.folds.tested.all():
            return has_signal(self.judged)
        # One batch's few samples could not show a signal, but they can show that it is lost.
        everyone = self.within.among(self.sound)
        return has_signal(everyone) and everyone.response.explained(self.judged.rmse) > 0

    @property
    def spread(self) -> float:
        """The standard deviation of the lab values; for an aimed model, of its batch's."""
        values = self.judged.response.values
        return float(values.std(ddof=min(1, len(values) - 1)))

    @property
    def error_in_use(self) -> float:
        """The held-out error, or the test set's if that is clearly larger."""
        error = self.judged.rmse
        return self.test.rmse if self.test and self.test.rmse > CLEARLY_LARGER * error else error

    @property
    def use(self) -> str:
        """What the model is good for, by the usual steps of the spread over the error."""
        if not self.has_signal or (self.hidden_batch and not self.hidden_batch.has_signal):
            return "none"
        return next(use for use, least in USES.items() if self.spread >= least * self.error_in_use)

    @cached_property
    def fitted_values(self) -> Vector:
        return self.fit.predict(self.data.X)

    @cached_property
    def batches(self) -> list[BatchError]:
        return batch_errors(self.nested)

    @cached_property
    def hidden_batch(self) -> HiddenBatch | None:
        """Of the columns that the model does not carry across, the worst."""
        division, sound = self.division, self.sound
        if division.batch or not self.has_signal:
            return None
        if not (columns := {name: labels[sound] for name, labels in division.columns.items()}):
            return None
        data, response = self.judged.data, self.judged.response
        found = hidden_batches(data, self._preprocessed(data), response, columns, self.recipe.seed)
        return max(found, key=lambda each: (not each.has_signal, each.factor), default=None)

    @property
    def selected(self) -> Vector:
        """The axis values of the kept channels, or the centres of a sensor's bands."""
        return self.fit.selected

    @property
    def bands(self) -> list[str]:
        """The channels that matter as runs, such as "1702-1738 nm"."""
        fit, axis = self.fit, self.fit.axis
        runs = [(at, at) for at in fit.selected] if fit.sensor else axis.bands(fit.important)
        return [axis.label(*run) for run in runs]

    @cached_property
    def main_bands(self) -> list[Band]:
        """None if every channel matters alike, or if chance chose them."""
        if self.fit.important.all() or not self.fit.important.any() or not self.has_signal:
            return []
        return main_bands(self.fit, self.nested, self.division, self.sound)

    @property
    def frequency(self) -> Vector:
        """The share of the outer folds in which each channel mattered."""
        return np.mean([fit.important for fit in self.nested.fits], axis=0)

    @cached_property
    def rmse_by_budget(self) -> dict[int, float]:
        """The nested error of models within 1, 2, ... channels; empty if there is no budget."""
        data, nested = self.data, self.nested
        predicted = {size: np.empty(len(data)) for size in self.fit.smaller}
        for rows, fit in zip(nested.folds.test, nested.fits, strict=True):
            for size, model in fit.smaller.items():
                predicted[size][rows] = model.predict_as_built(data.X[rows])
        return {
            size: nested.response.error(values[nested.folds.tested])
            for size, values in predicted.items()
        }

    @cached_property
    def suspects(self) -> tuple[Suspect, ...]:
        """Likely mistyped references and bad scans, whether or not the fit set them aside."""
        if self.recipe.is_robust:
            return self.fitted.suspects
        return find_suspects(self.data, self.division.response, self.recipe.seed)

    @property
    def rmse_without_suspects(self) -> float:
        """The nested error over the other samples. It flatters, since errors chose the suspects."""
        rest = self._without(list(self.suspects))
        return self.nested.among(rest).rmse if (rest & self.nested.folds.tested).any() else np.nan

    @cached_property
    def spoilers(self) -> list[Suspect]:
        """The suspects that were fitted and ruined the model, if the rest have a clear signal."""
        harmful = [suspect for suspect in self.suspects if suspect.harmful]
        if self.recipe.is_robust or not harmful or has_signal(self.within.among(self.sound)):
            return []
        rest = self.within.among(self._without(harmful))
        data = replace(rest.data, X=self._preprocessed(rest.data), batch_names=None)
        trial = quick_trial(data, rest.response, outer_folds(data, by_sample, self.recipe.seed))
        return sorted(harmful, key=lambda each: -each.size) if has_signal(trial) else []

    def sets_aside(self, suspect: Suspect) -> bool:
        """Return whether the final model was fitted without this suspect."""
        return self.recipe.is_robust and suspect.harmful

    @cached_property
    def screening(self) -> Screening:
        """The limits for new spectra, and the held-out distances behind them."""
        usual = self._without([s for s in self.suspects if s.certain or self.sets_aside(s)])
        return screen(
            self.fit,
            self.data,
            self.nested,
            self.within,
            self.sound,
            usual,
            self.has_signal,
        )

    def model(self, keywords: dict[str, Any]) -> TargetModel:
        """Return what is saved. `keywords` are those of `calibrate` that would make it again."""
        judged = self.judged
        return TargetModel(
            name=self.target,
            method=self.recipe.method,
            preprocess=self.fit.preprocess,
            recipe=keywords,
            n_samples=len(self.data),
            n_components=self.fit.n_components,
            selected=self.selected,
            rmsecv=judged.rmse,
            n_independent=judged.data.n_groups,
            spread=self.spread,
            batch_bias=batch_bias(judged, aimed=self.recipe.for_batch is not None),
            limits=self.screening.limits,
            sensor=self.fit.sensor,
            predictor=self.fit.predictor,
            domain=self.screening.domain,
            fingerprints=self.screening.fingerprints,
        )

    def record(self) -> dict[str, Any]:
        """Return the findings as plain data."""
        record = {
            "target": self.target,
            "method": self.recipe.method,
            "preprocess": self.fit.preprocess,
            "n_samples": len(self.data),
            "n_channels": len(self.fit.axis),
            "selected": self.selected.tolist(),
            "bands": self.bands,
            "main_bands": [asdict(band) for band in self.main_bands],
            "n_components": self.fit.n_components,
            "rmsecv": self.nested.rmse,
            "rmsecv_full": self.nested.rmse_baseline,
            "q2": self.nested.q2,
            "verdict": self.verdict,
            "use": self.use,
            "has_signal": self.has_signal,
            "fallback": self.fit.fallback,
            "notes": list(map(phrased, self.division.notes)),
            "left_out": [
                {"reason": out.reason, "ids": out.ids.tolist()} for out in self.division.left_out
            ],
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
        record |= self.fit.record()
        if self.batches:
            record["batches"] = [asdict(batch) for batch in self.batches]
            record["rmsecv_within_batches"] = self.within.rmse
        if self.hidden_batch:
            record["does_not_carry_across"] = self.hidden_batch.column
        if self.fit.smaller:
            record["rmsecv_by_budget"] = [
                {"max_wavelengths": size, "rmsecv": rmse}
                for size, rmse in self.rmse_by_budget.items()
            ]
        if self.test:
            record["n_test"] = len(self.test.data)
            record["rmsep"] = self.test.rmse
            record["rmsep_full"] = self.test.rmse_baseline
        return record

    def wavelengths(self) -> pd.DataFrame:
        """Return one row a channel."""
        return pd.DataFrame(
            {
                "target": self.target,
                "wavelength": self.fit.axis.values,
                "selected": self.fit.support.astype(int),
                "frequency": self.frequency,
                "score": self.fit.scores,
                "weight": self.fit.weights,
            }
        )

    def _without(self, suspects: list[Suspect]) -> Mask:
        return ~np.isin(np.arange(len(self.data)), [suspect.row for suspect in suspects])

    def _preprocessed(self, data: Dataset) -> Matrix:
        return chain.apply(self.fitted.baseline.terms[0].steps, data.X, data.axis)
