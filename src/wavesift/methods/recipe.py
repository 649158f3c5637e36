"""The user's decisions, and one fit of them: set suspects aside, train, keep within a budget."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from wavesift.arrays import Mask, Matrix, Vector
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.response import Response
from wavesift.methods import table
from wavesift.methods.aiming import levelled, stressed
from wavesift.methods.budget import within_budget
from wavesift.methods.fit import Fit
from wavesift.methods.settings import Count, checked
from wavesift.methods.suspects import Suspect, find_suspects
from wavesift.methods.training import Method, Training
from wavesift.model.predictor import Predictor
from wavesift.pls.compiling import one_blas_thread
from wavesift.preprocessing import chain


@dataclass
class _Kinds:
    """The values that a recipe's own choices may take."""

    preprocess: str
    seed: Annotated[int, Meta(ge=0)]
    max_wavelengths: Count | None
    robust: bool | None
    cv: Annotated[int, Meta(ge=2)] | Literal["auto"]


@dataclass(frozen=True)
class Recipe:
    """Everything that the user decides. Whatever the data decides is in the `Fit`."""

    method: str = table.DEFAULT
    settings: Mapping[str, Any] = field(default_factory=dict)
    preprocess: str = "auto"
    seed: int = 0
    max_wavelengths: int | None = None
    robust: bool | None = None  # None leaves it to the method
    for_batch: str | None = None

    def __post_init__(self) -> None:
        self.configured()
        checked(_Kinds, {name: getattr(self, name) for name in _Kinds.__annotations__})
        if self.preprocess != "auto":
            chain.parse(self.preprocess)

    @property
    def cv(self) -> Any:
        """The inner folds. They are given as a setting, but belong to no one method."""
        return self.settings.get("cv", "auto")

    @property
    def is_robust(self) -> bool:
        return table.METHODS[self.method].robust if self.robust is None else self.robust

    def configured(self) -> Method:
        return table.configure(self.method, {k: v for k, v in self.settings.items() if k != "cv"})


@dataclass(frozen=True)
class Fitted:
    """A fit, beside what the method "pls" gives with the same options."""

    fit: Fit
    baseline: Predictor
    inner_rmse_baseline: Vector  # by component count
    suspects: tuple[Suspect, ...]  # only a robust fit looks for them

    def predict(self, X: Matrix) -> tuple[Vector, Vector]:
        """Return the fit's predictions and the baseline's."""
        return self.fit.predict(X), self.baseline(X)


def fit_recipe(
    data: Dataset, response: Response, recipe: Recipe, among: Mask | None = None
) -> Fitted:
    """Make every choice from these scans alone, or from the marked ones."""
    with one_blas_thread():
        everyone, sound, suspects = _trainings(data, response, recipe, among)
        aimed = stressed(sound)
        plain = aimed if recipe.robust or sound is everyone else stressed(everyone)
        baseline = levelled(plain.preprocessed.full_spectrum(), plain)
        fit = _train(sound, aimed, recipe)
        return Fitted(fit, baseline, np.sqrt(plain.preprocessed.mse), suspects)


def fit_alone(
    data: Dataset, response: Response, recipe: Recipe, among: Mask | None = None
) -> tuple[Fit, tuple[Suspect, ...]]:
    """Return the fit and suspects of `fit_recipe`, without the work of the baseline."""
    with one_blas_thread():
        _, sound, suspects = _trainings(data, response, recipe, among)
        return _train(sound, stressed(sound), recipe), suspects


def _trainings(
    data: Dataset, response: Response, recipe: Recipe, among: Mask | None
) -> tuple[Training, Training, tuple[Suspect, ...]]:
    """Return the scans in their standard order: all, and those that are not set aside."""
    rows = data.ordered(among)
    if recipe.cv != "auto":  # a count of folds deals the samples in the table's order
        rows.sort()
    everyone = Training(
        data.take(rows),
        response.take(rows),
        recipe.preprocess,
        recipe.seed,
        recipe.cv,
        recipe.for_batch,
    )
    suspects = find_suspects(data, response, recipe.seed, among) if recipe.is_robust else ()
    if not (harmful := [suspect.row for suspect in suspects if suspect.harmful]):
        return everyone, everyone, suspects
    rows = rows[~np.isin(rows, harmful)]
    return everyone, replace(everyone, data=data.take(rows), response=response.take(rows)), suspects


def _train(training: Training, aimed: Training, recipe: Recipe) -> Fit:
    by_itself = table.METHODS[recipe.method].aims
    fit, most = recipe.configured().train(training if by_itself else aimed), recipe.max_wavelengths
    if most is not None:
        fit = within_budget(aimed, fit, most)
    elif by_itself:
        return fit
    smaller = {size: levelled(model, training) for size, model in fit.smaller.items()}
    return replace(fit, predictor=levelled(fit.predictor, training), smaller=smaller)
