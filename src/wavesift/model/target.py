"""The model of one reference value, and its use on new spectra."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from wavesift.arrays import Index, Mask, Matrix, Vector
from wavesift.model import fingerprints
from wavesift.model.domain import Distances, Domain
from wavesift.model.limits import Limits
from wavesift.model.predictor import Predictor
from wavesift.model.sensor import Sensor
from wavesift.model.standardisation import Standardisation
from wavesift.preprocessing.candidates import FEWEST_CHANNELS
from wavesift.preprocessing.chain import apply
from wavesift.spectra import Axis, Spectra
from wavesift.spectra.matching import on_axis

Count = Annotated[int, Meta(ge=1, le=10**9)]
BLOCK = 2**18  # values worked on at once: they stay in the cache, and memory stays flat
RADIAL_BLOCK = 2**22  # larger, since a radial term prepares its centres again at every call


class Predictions(NamedTuple):
    """One entry a spectrum; NaN where there is no prediction."""

    predicted: Vector
    margin: Vector  # half the width of the 95% interval
    distances: Distances
    flags: dict[str, Mask]

    def take(self, rows: Index) -> "Predictions":
        distances = Distances(*(values[rows] for values in self.distances))
        flags = {name: raised[rows] for name, raised in self.flags.items()}
        return Predictions(self.predicted[rows], self.margin[rows], distances, flags)


class BatchBias(Struct, frozen=True, forbid_unknown_fields=True):
    """How far off a whole new batch tends to be."""

    spread: Annotated[float, Meta(ge=0)]  # the root mean square of the left-out batches' biases
    n_batches: Count


class TargetModel(
    Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="kind", tag="amount"
):
    """A prediction is `offset` + `slope` x what the predictor gives."""

    name: str
    method: str
    preprocess: str
    recipe: dict[str, Any] | None = None  # the keywords of `calibrate`; version 1 kept none
    n_samples: Count
    n_components: int | None
    selected: Vector  # axis values
    rmsecv: Annotated[float, Meta(ge=0)]  # of held-out predictions, on a new batch if known
    n_independent: Count  # samples behind `rmsecv`
    spread: Annotated[float, Meta(ge=0)]  # of the reference values: the error of guessing
    batch_bias: BatchBias | None = None
    history: tuple[str, ...] = ()  # corrections and transfers, in words
    offset: float = 0.0
    slope: Annotated[float, Meta(gt=0)] = 1.0
    limits: Limits
    sensor: Sensor | None = None  # if its channels are bands of a real width
    standardisation: Standardisation | None = None  # after a transfer
    predictor: Predictor
    domain: Domain
    fingerprints: bytes  # of the calibration spectra

    @property
    def axis(self) -> Axis:
        """The raw channels that it reads."""
        return (self.standardisation or self.predictor).axis

    def read(self, spectra: Spectra, interpolate: bool = False) -> Matrix:
        """Return the raw values on `axis`; with a sensor, its readings."""
        X, axis = spectra.X, spectra.axis
        if self.sensor:
            X, axis = self.sensor.read(X, axis, interpolate), self.sensor.centres
        return on_axis(X, axis, self.axis, interpolate)

    def standardised(self, X: Matrix) -> Matrix:
        """Return raw spectra on `axis` as the calibration's instrument would give them."""
        return self.standardisation(X) if self.standardisation else X

    def value(self, standardised: Matrix) -> Vector:
        return self.offset + self.slope * self.predictor(standardised)

    def preprocessed(self, standardised: Matrix) -> Matrix:
        """Return the spectra as the domain sees them."""
        return apply(self.domain.steps, standardised, self.predictor.axis)

    @np.errstate(all="ignore")
    def recognises(self, spectra: Spectra, interpolate: bool = False) -> Mask:
        """Return which of these spectra it was calibrated on."""
        X = self.standardised(self.read(spectra, interpolate))
        scores = self.domain.scores(self.preprocessed(X)) / self.domain.spread
        return fingerprints.recognise(self.fingerprints, scores)

    def predict(self, spectra: Spectra, interpolate: bool = False) -> Vector:
        """Return the predictions alone."""
        return self.assess(spectra, interpolate).predicted

    @np.errstate(all="ignore")  # a wild scan overflows; it is flagged, and the batch goes on
    def assess(self, spectra: Spectra, interpolate: bool = False) -> Predictions:
        """Return the predictions with their intervals and flags."""
        X = self.read(spectra, interpolate)
        numbers = np.empty((1 + len(Distances._fields), len(X)))
        size = max((RADIAL_BLOCK if self.predictor.radial else BLOCK) // X.shape[1], 1)
        for start in range(0, len(X), size):
            rows = slice(start, start + size)
            block = self.standardised(X[rows])
            numbers[:, rows] = self.value(block), *self.domain.distances(self.preprocessed(block))
        missing, flat = unusable(X)
        bad = (flat | ~np.isfinite(numbers).all(axis=0)) & ~missing
        numbers[:, missing | bad] = np.nan
        predicted, distances = numbers[0], Distances(*numbers[1:])
        flags = {"missing-values": missing, "bad-scan": bad}
        flags |= self.limits.exceeded(distances, predicted)
        margin = self.limits.margin(distances, predicted)
        return Predictions(predicted, margin, distances, flags)


@np.errstate(invalid="ignore")
def unusable(X: Matrix) -> tuple[Mask, Mask]:
    """Return the spectra with a value missing or infinite, and the flat ones."""
    flat = (X[:, 0] == X[:, -1]) & (X.shape[1] >= FEWEST_CHANNELS)  # few rows pass this cheap test
    flat[flat] = np.ptp(X[flat], axis=1) == 0
    return ~np.isfinite(X @ np.full(X.shape[1], 1 / X.shape[1])), flat
