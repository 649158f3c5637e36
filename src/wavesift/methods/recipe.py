"""One fit of the whole recipe: preprocess, select, regress."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from wavesift.arrays import Matrix, Vector
from wavesift.dataset.dataset import Samples
from wavesift.dataset.folds import deal, steady_folds
from wavesift.methods import table as methods
from wavesift.methods.auto.ensemble import Auto, Ensemble
from wavesift.methods.budget import Budget, within_budget
from wavesift.methods.selectors.selector import Selection
from wavesift.methods.settings import Count, checked
from wavesift.methods.suspects import Suspect, find_suspects
from wavesift.model.predictor import Predictor, Term
from wavesift.pls.compiling import one_blas_thread
from wavesift.pls.components import EXACT, count_from
from wavesift.pls.problem import Problem
from wavesift.pls.regression import fit_pls
from wavesift.preprocessing import chain
from wavesift.preprocessing.candidates import candidates
from wavesift.spectra.axis import Axis
from wavesift.spectra.matching import on_axis

MAX_COMPONENTS = 20  # of full-spectrum PLS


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

    method: str = methods.DEFAULT
    settings: Mapping[str, Any] = field(default_factory=dict)
    preprocess: str = "auto"
    seed: int = 0
    max_wavelengths: int | None = None
    robust: bool | None = None  # None leaves it to the method

    def __post_init__(self) -> None:
        self.configured()
        choices = {name: getattr(self, name) for name in _Kinds.__annotations__ if name != "cv"}
        checked(_Kinds, choices | {"cv": self.settings.get("cv", "auto")})
        if self.preprocess != "auto":
            chain.parse(self.preprocess)

    @property
    def is_robust(self) -> bool:
        return methods.METHODS[self.method].robust if self.robust is None else self.robust

    def configured(self) -> Any:
        """Return the method with its settings. `cv` belongs to the problem, not to the method."""
        return methods.configure(self.method, {k: v for k, v in self.settings.items() if k != "cv"})

    def problem(self, samples: Samples) -> Problem:
        """Return the raw spectra with their inner folds, dealt as the estimators deal them."""
        cv, groups = self.settings.get("cv", "auto"), samples.groups
        rng = np.random.default_rng(self.seed)
        folds = steady_folds(groups, rng) if cv == "auto" else deal(groups, int(cv), None)
        return Problem(samples.X, samples.y, samples.axis, groups, folds, self.seed)


@dataclass(frozen=True)
class Fit:
    axis: Axis  # of the samples; the selection has one entry for each of its channels
    predictor: Predictor
    baseline: Predictor  # full-spectrum PLS from the same samples
    preprocess: str
    selection: Selection
    n_components: int | None
    # Inner errors by component count. They served the choices, so they flatter the model.
    inner_rmse: Vector
    inner_rmse_baseline: Vector
    budget: Budget | None = None
    suspects: tuple[Suspect, ...] = ()  # among the samples given; only a robust fit looks for them

    @property
    def ensemble(self) -> Ensemble | None:
        """What an `auto` method learned. It has no components, so `inner_rmse` is empty."""
        return self.selection if isinstance(self.selection, Ensemble) else None

    def predict(self, X: Matrix) -> Vector:
        """Predict from raw spectra on `axis`."""
        return self.predictor(on_axis(X, self.axis, self.predictor.axis))


@dataclass(frozen=True)
class Preprocessed:
    """The problem after a chain of steps, with full-spectrum PLS's error by component count."""

    steps: chain.Chain
    problem: Problem
    mse: Vector

    def regress(self, weights: Vector, n_components: int) -> tuple[Predictor, int]:
        """Return PLS with the weights folded into its coefficients, and the components it has."""
        kept, problem = weights > 0, self.problem
        coef, intercept, rank = np.zeros(len(weights)), float(problem.y.mean()), 0
        if kept.any():
            pls = fit_pls(problem.X[:, kept] * weights[kept], problem.y, n_components)
            coef[kept], intercept, rank = pls.coef * weights[kept], pls.intercept, pls.n_components
        return Predictor(problem.axis, intercept, (Term(self.steps, coef),)), rank

    def baseline(self) -> Predictor:
        """Return full-spectrum PLS."""
        return self.regress(np.ones(len(self.problem.axis)), count_from(self.mse, self.problem))[0]


def fit_recipe(samples: Samples, recipe: Recipe) -> Fit:
    """Make every choice from these samples alone. A robust fit's baseline is robust too."""
    suspects = find_suspects(samples, recipe.seed) if recipe.is_robust else ()
    if harmful := [suspect.row for suspect in suspects if suspect.harmful]:
        samples = samples.take(np.delete(np.arange(len(samples)), harmful))
    with one_blas_thread():
        data, method = preprocess(samples, recipe), recipe.configured()
        if isinstance(method, Auto):
            fit = _fit_auto(data, *method.fit(samples, recipe.preprocess, recipe.seed))
        else:
            fit = _fit_selection(data, method.select(data.problem))
        return replace(_budgeted(fit, samples, recipe), suspects=suspects)


def _fit_selection(data: Preprocessed, selection: Selection) -> Fit:
    kept = selection.support if selection.support.any() else ~selection.support
    final = data.problem.scaled(selection.weights).channels(kept)
    predictor, n_components = data.regress(selection.weights, selection.n_components)
    return Fit(
        axis=data.problem.axis,
        predictor=predictor,
        baseline=data.baseline(),
        preprocess=chain.spell(data.steps),
        selection=selection,
        n_components=n_components,
        inner_rmse=np.sqrt(final.mse(max(MAX_COMPONENTS, selection.n_components))),
        inner_rmse_baseline=np.sqrt(data.mse),
    )


def _fit_auto(data: Preprocessed, predictor: Predictor, ensemble: Ensemble) -> Fit:
    return Fit(
        axis=data.problem.axis,
        predictor=predictor,
        baseline=data.baseline(),
        preprocess=ensemble.members[0].preprocess,
        selection=ensemble,
        n_components=None,
        inner_rmse=np.empty(0),
        inner_rmse_baseline=np.sqrt(data.mse),
    )


def _budgeted(fit: Fit, samples: Samples, recipe: Recipe) -> Fit:
    """Return the fit with its model replaced by one within the budget, if there is a budget."""
    if recipe.max_wavelengths is None:
        return fit
    raw, shortlist = recipe.problem(samples), fit.selection.important
    budget = within_budget(raw, shortlist, recipe.preprocess, recipe.max_wavelengths)
    design = budget.designs[-1]
    weights = np.isin(np.arange(len(shortlist)), design.channels).astype(float)
    selection = fit.selection
    if fit.ensemble:  # its members are no part of the small model
        selection = Selection(weights=weights, scores=selection.scores, n_components=0)
    return replace(
        fit,
        predictor=design.predictor,
        preprocess=design.preprocess,
        selection=replace(
            selection, weights=weights, n_components=design.n_components, fallback=False
        ),
        n_components=design.n_components,
        inner_rmse=design.inner_rmse,
        budget=budget,
    )


def preprocess(samples: Samples, recipe: Recipe) -> Preprocessed:
    """Apply the user's chain, or the candidate under which full-spectrum PLS does best."""
    X, axis = samples.X, samples.axis
    raw = recipe.problem(samples)

    def tried(steps: chain.Chain) -> Preprocessed:
        steps, Z = chain.learn(steps, X, axis, samples.ids)
        problem = replace(raw, X=Z)
        return Preprocessed(steps, problem, problem.mse(MAX_COMPONENTS))

    auto = recipe.preprocess == "auto"
    chains = candidates(X, axis) if auto else [chain.parse(recipe.preprocess)]
    return min(map(tried, chains), key=lambda data: max(data.mse.min(), EXACT * raw.y.var()))
