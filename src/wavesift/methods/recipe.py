"""The user's decisions, and one fit of them: set suspects aside, train, keep within a budget."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, structs

from wavesift.arrays import Mask, Matrix, Vector
from wavesift.compiling import one_blas_thread
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.response import Response
from wavesift.dataset.scales import Transform, check_transform, stretch, transformed
from wavesift.methods import table
from wavesift.methods.aiming import levelled, stressed
from wavesift.methods.budget import within_budget
from wavesift.methods.fit import Fit
from wavesift.methods.settings import Count, checked
from wavesift.methods.suspects import Suspect, find_suspects
from wavesift.methods.training import Method, Training
from wavesift.model.predictor import Predictor
from wavesift.preprocessing import chain


@dataclass
class _Kinds:
    """The values that a recipe's own choices may take."""

    preprocess: str
    seed: Annotated[int, Meta(ge=0)]
    max_wavelengths: Count | None
    robust: bool | None
    transform: Transform | None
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
    transform: Transform | None = None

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


class Fitter:
    """Fits recipes to these scans alone, or to the marked ones.

    Recipes that differ only in their method share the suspects and the choice of preprocessing.
    """

    def __init__(self, data: Dataset, response: Response, among: Mask | None = None) -> None:
        self._given = data, response, among
        self._suspects: dict[int, tuple[Suspect, ...]] = {}
        self._trainings: dict[tuple[Any, ...], tuple[Training, Training]] = {}

    def fit(self, recipe: Recipe) -> Fit:
        with one_blas_thread():
            training, aimed = self.training(recipe)
            by_itself, most = table.METHODS[recipe.method].aims, recipe.max_wavelengths
            fit = recipe.configured().train(training if by_itself else aimed)
            if most is not None:
                fit = within_budget(aimed, fit, most)

            def finished(predictor: Predictor) -> Predictor:
                if most is not None or not by_itself:
                    predictor = levelled(predictor, training)
                return structs.replace(predictor, transform=recipe.transform)

            return replace(
                fit,
                predictor=finished(fit.predictor),
                smaller={size: finished(model) for size, model in fit.smaller.items()},
                inner_rmse=fit.inner_rmse * stretch(recipe.transform, self._given[1].values),
            )

    def suspects(self, recipe: Recipe) -> tuple[Suspect, ...]:
        """Return what a robust fit finds. Any other does not look."""
        data, response, among = self._given
        if recipe.is_robust and recipe.seed not in self._suspects:
            self._suspects[recipe.seed] = find_suspects(data, response, recipe.seed, among)
        return self._suspects[recipe.seed] if recipe.is_robust else ()

    def training(self, recipe: Recipe) -> tuple[Training, Training]:
        """Return the scans that are not set aside: as they are, and aimed at the recipe's batch."""
        data, response, among = self._given
        harmful = tuple(suspect.row for suspect in self.suspects(recipe) if suspect.harmful)
        choices = recipe.preprocess, recipe.seed, recipe.cv, recipe.for_batch
        if (key := (harmful, recipe.transform, *choices)) not in self._trainings:
            rows = data.ordered(among)
            if recipe.cv != "auto":  # a count of folds deals the samples in the table's order
                rows.sort()
            rows = rows[~np.isin(rows, harmful)]
            check_transform(recipe.transform, response.values, data.ids)
            values = transformed(recipe.transform, response.values[rows])
            training = Training(data.take(rows), replace(response, values=values), *choices)
            self._trainings[key] = training, stressed(training)
        return self._trainings[key]


def fit_recipe(
    data: Dataset, response: Response, recipe: Recipe, among: Mask | None = None
) -> Fitted:
    """Return the fit beside its baseline."""
    fitter = Fitter(data, response, among)
    with one_blas_thread():
        training, aimed = fitter.training(replace(recipe, robust=bool(recipe.robust)))
        baseline = levelled(aimed.preprocessed.full_spectrum(), training)
    baseline = structs.replace(baseline, transform=recipe.transform)
    inner_rmse = np.sqrt(aimed.preprocessed.mse) * stretch(recipe.transform, response.values)
    return Fitted(fitter.fit(recipe), baseline, inner_rmse, fitter.suspects(recipe))
