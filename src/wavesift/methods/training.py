"""What every method is given: the training scans, with their inner folds and preprocessing."""

from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nsmallest
from typing import Literal, Protocol

import numpy as np

from wavesift.arrays import Vector
from wavesift.dataset.dataset import Dataset
from wavesift.dataset.folds import deal, steady_folds
from wavesift.dataset.partitions import numbered
from wavesift.dataset.response import Response
from wavesift.methods.fit import Fit
from wavesift.model.predictor import Predictor, Term
from wavesift.pls.components import EXACT, count_from
from wavesift.pls.problem import Problem
from wavesift.pls.regression import fit_pls
from wavesift.preprocessing import chain
from wavesift.preprocessing.candidates import candidates

MAX_COMPONENTS = 20  # of full-spectrum PLS
LEADING = 4  # chains worth blending; more cost time and gain nothing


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

    def full_spectrum(self) -> Predictor:
        return self.regress(np.ones(len(self.problem.axis)), count_from(self.mse, self.problem))[0]


@dataclass(frozen=True)
class Training:
    data: Dataset
    response: Response
    preprocess: str = "auto"
    seed: int = 0
    cv: int | Literal["auto"] = "auto"
    for_batch: str | None = None  # the name of the batch that the model is aimed at

    @cached_property
    def raw(self) -> Problem:
        """The raw spectra with their inner folds, dealt as the estimators deal them."""
        data, groups, rng = (
            self.data,
            numbered(self.data.inner_groups),
            np.random.default_rng(self.seed),
        )
        folds = steady_folds(groups, rng) if self.cv == "auto" else deal(groups, int(self.cv), None)
        return Problem(
            data.X, self.response.values, data.axis, groups, folds, self.seed, rough=True
        )

    @property
    def preprocessed(self) -> Preprocessed:
        """After the user's chain, or the candidate under which full-spectrum PLS does best."""
        return self.leading[0]

    @cached_property
    def leading(self) -> list[Preprocessed]:
        """After the user's chain, or each of the few best candidates, the best first."""
        data, exact = self.data, EXACT * self.response.loss_of_guessing
        auto = self.preprocess == "auto"
        chains = candidates(data.X, data.axis) if auto else [chain.parse(self.preprocess)]
        return nsmallest(LEADING, map(self.after, chains), lambda each: max(each.mse.min(), exact))

    def after(self, steps: chain.Chain) -> Preprocessed:
        steps, Z = chain.learn(steps, self.data.X, self.data.axis, self.data.ids)
        problem = replace(self.raw, X=Z)
        return Preprocessed(steps, problem, problem.mse(MAX_COMPONENTS))


class Method(Protocol):
    """A dataclass of settings that makes every other choice from the training scans alone."""

    def train(self, training: Training) -> Fit: ...
