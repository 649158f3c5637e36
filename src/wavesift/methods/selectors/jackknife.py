"""Martens' uncertainty test."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from wavesift.methods.selectors.mcuve import ROUNDING
from wavesift.methods.selectors.selector import Selection, Selector, passing
from wavesift.methods.selectors.shortlist import keeping
from wavesift.methods.settings import Count, CountOrAuto, Fraction
from wavesift.pls.components import count_components, sparing
from wavesift.pls.problem import Problem
from wavesift.pls.regression import fit_pls
from wavesift.pls.resampling import resampled_fits


@dataclass(eq=False, repr=False)
class JackKnife(Selector):
    """Keep the channels whose coefficient passes a t-test on its spread over the folds of `cv`.

    After Martens and Martens, Food Quality and Preference 11:5, 2000: the spread is taken about the
    coefficient from all the samples. The scores are abs(t). Their factor (g - 1) / g for g segments
    is written as the delete-d jack-knife's, so that repeated folds also work.

    Parameters
    ----------
    n_components : int or "auto"
        Of the fits that are tested, and of the final one.
    alpha : float
        The two-sided level of each channel's test.
    max_components : int
        The most that "auto" tries.
    """

    n_components: CountOrAuto = "auto"
    alpha: Fraction = 0.05
    max_components: Count = 20

    measure = "|t| of the coefficient"

    def choose(self, problem: Problem) -> Selection:
        X, y, train = problem.X, problem.y, problem.folds.train
        count = count_components(problem, self.n_components, self.max_components, sparing)
        coef = fit_pls(X, y, count).coef
        shifts = resampled_fits(X, y, train, count)[0] - coef[:, None]
        error = np.sqrt(np.mean(shifts**2, axis=1) * train.sum() / max(int((~train).sum()), 1))
        scores = np.abs(coef) / np.maximum(error, ROUNDING * np.abs(coef).max() or 1.0)
        freedom = max(min(len(train), problem.n_groups) - 1, 1)
        kept, fallback = passing(scores, stdtrit(freedom, 1 - self.alpha / 2))
        return keeping(problem, kept, scores, self.max_components, self.n_components, fallback)
